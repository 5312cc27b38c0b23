import { Button, Menu, Toggles, useDraft } from "../shared/controls";
import { percent, whole } from "../shared/format";
import { useLink } from "../shared/link";
import { Stack } from "../shared/marks";
import { useReveal } from "../shared/reveal";
import { classColour } from "./classes";
import type { Bridge, FieldPicture, Parts, Step } from "./parts";

const BRANCHES = new Set(["hazard", "vulnerability", "exposure", "attention"]);

export function Details({
  bridge,
  about,
  line,
}: { bridge: Bridge } & Pick<Parts, "about" | "line">) {
  const link = useLink();
  const { id, name, beside, rank, chances, supposed, changed, results, result, path } = bridge;
  const odds = (label: string, shares: number[]) => (
    <div class="rn-odds rn-computed">
      <span class="rn-note">{label}</span>
      <Stack shares={shares} colourOf={classColour} />
      <span>
        {shares
          .flatMap((share, at) => (share >= 0.005 ? `${about.classes[at]} ${percent(share)}` : []))
          .join(", ")}
      </span>
    </div>
  );
  return (
    <div ref={useReveal(id)} class="rn-below rn-bridge">
      <div class="rn-heading">
        <strong>{name}</strong>
        {beside && <span>{beside}</span>}
        <span class="rn-muted">
          rank {whole(rank)}, {rank <= line.size ? "on the plan" : "not on the plan"}
        </span>
        <div class="rn-tools">
          <span class="rn-note">Defects found</span>
          <Toggles
            label="The inspection's result"
            options={results.map((each) => [each, each === result])}
            onPress={(at) => link.act("inspect", { row: id, result: results[at] })}
          />
          <Button
            icon="close"
            label="Close the bridge"
            onClick={() => link.act("select", { row: null })}
          />
        </div>
      </div>
      <div class="rn-halves">
        <div>
          {odds("As it is", chances)}
          {odds("What if", supposed)}
          <div class="rn-form">
            {about.fields.map((field) => (
              <Entry key={field.name} {...{ field, bridge }} />
            ))}
          </div>
          <div class="rn-line-of rn-under">
            <span class="rn-note">
              A what-if keeps the defects as found or as guessed. It changes neither the table nor
              the plan.
            </span>
            <div class="rn-tools">
              <Button
                disabled={changed.length === 0}
                onClick={() => link.act("set", { what_if: {} })}
              >
                Back to as it is
              </Button>
            </div>
          </div>
        </div>
        <div>
          <ol class="rn-steps rn-computed" aria-label="The rules' steps">
            {path.map((step) => (
              <PathStep key={step[0]} {...{ step, path }} />
            ))}
          </ol>
          <div class="rn-note">{about.source}</div>
        </div>
      </div>
    </div>
  );
}

function Entry({
  field: { name, label, unit, choices },
  bridge,
}: {
  field: FieldPicture;
  bridge: Bridge;
}) {
  const link = useLink();
  const value = bridge.values[name] ?? null;
  const suppose = (next: unknown) => link.act("suppose", { field: name, value: next });
  const typed = useDraft(
    typeof value === "number" ? `${+value.toPrecision(7)}` : "",
    (text) => suppose(text ? Number(text) : null),
    true,
  );
  const own: [string, string][] =
    typeof value === "string" && !choices?.some(([each]) => each === value) ? [[value, value]] : [];
  return (
    <div class={bridge.changed.includes(name) ? "rn-changed" : undefined}>
      <span class="rn-note rn-cut" title={unit}>
        {label}
        {unit && ` (${unit})`}
      </span>
      {choices ? (
        <Menu<unknown>
          label={label}
          value={value}
          options={[[null, "unknown"], ...choices, ...own]}
          onChange={suppose}
        />
      ) : (
        <input
          type="number"
          step="any"
          class="rn-field"
          placeholder={own[0]?.[1] ?? "unknown"}
          aria-label={label}
          {...typed}
        />
      )}
    </div>
  );
}

function PathStep({ step, path }: { step: Step; path: Step[] }) {
  const [name, label, inputs, outcome, lowest, highest] = step;
  // What an earlier step gave stands just above, so only the bridge's own inputs are spelt out.
  const own = inputs.filter(([source]) => path.every((each) => each[1] !== source));
  return (
    <li
      class={BRANCHES.has(name) ? "rn-branch" : undefined}
      title={inputs.map((pair) => pair.join(": ")).join("\n")}
    >
      <span>
        {label} <span class="rn-note">{own.map((pair) => pair.join(": ")).join(" · ")}</span>
      </span>
      <span class="rn-pips" aria-hidden="true">
        {[0, 1, 2, 3, 4].map((at) => (
          <i
            key={at}
            style={{ background: at >= lowest && at <= highest ? classColour(at) : "" }}
          />
        ))}
      </span>
      <span>{outcome}</span>
    </li>
  );
}
