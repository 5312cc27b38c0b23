import { Chip, GestureLink } from "../shared/controls";
import { useLink } from "../shared/link";
import { useReveal } from "../shared/reveal";
import { ShareCell } from "../shared/Table";
import type { Network } from "./network";
import type { Parts } from "./parts";

/** So much of the table comes into view. With more, the network would leave the window. */
const FIRST_ROWS = 220;

export function SaveCase() {
  const link = useLink();
  if (link.frozen) return null;
  function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    link.act("save", { name: new FormData(form).get("name") });
    form.reset();
  }
  return (
    <form class="rn-save" onSubmit={onSubmit}>
      <input
        name="name"
        class="rn-field"
        placeholder="Case name"
        aria-label="Name of the case"
        autocomplete="off"
      />
      <button type="submit" class="rn-button">
        Save as a case
      </button>
    </form>
  );
}

/** The targets' beliefs, a column a case. */
export function Cases({ graph: { nodes }, beliefs, cases }: Network & Pick<Parts, "cases">) {
  const link = useLink();
  return (
    <div ref={useReveal(cases.length, FIRST_ROWS)} class="rn-below">
      <div class="rn-heading">
        <strong>Cases</strong>
        <span class="rn-note">click a name to bring its evidence back</span>
      </div>
      {/* biome-ignore lint/a11y: a region that scrolls must take the focus */}
      <div class="rn-scroll rn-tall" role="group" aria-label="Cases" tabIndex={0}>
        <table class="rn-grid rn-cases rn-computed">
          <thead>
            <tr>
              <th>Target</th>
              <th>State</th>
              {cases.map(({ name, text, current }) => (
                <th key={name} class="rn-case">
                  <div class="rn-chips">
                    <Chip
                      label={`Delete ${name}`}
                      isCurrent={current}
                      onRemove={() => link.act("forget", { name })}
                    >
                      <GestureLink gesture="recall" details={{ name }}>
                        {name}
                      </GestureLink>
                    </Chip>
                  </div>
                  {text || "no evidence"}
                </th>
              ))}
            </tr>
          </thead>
          {beliefs.targets.map((target, at) => (
            <tbody key={target}>
              {nodes[target]?.states.map((label, state) => (
                <tr key={state}>
                  <th class="rn-muted">{state === 0 && nodes[target]?.name}</th>
                  <th>{label}</th>
                  {cases.map(({ name, chances }) => (
                    <ShareCell key={name} share={chances[at]?.[state] ?? 0} />
                  ))}
                </tr>
              ))}
            </tbody>
          ))}
        </table>
      </div>
    </div>
  );
}
