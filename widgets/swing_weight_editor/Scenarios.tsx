import { Button } from "../shared/controls";
import { percent } from "../shared/format";
import { useUniqueId } from "../shared/hooks";
import { useLink } from "../shared/link";
import { Slider } from "../shared/Slider";
import type { Parts } from "./parts";
import type { BandOf } from "./workshop/props";

interface Props {
  tree: NonNullable<Parts["tree"]>;
  canRescale: boolean;
  bandOf: BandOf;
  chosen: number;
  choose: (position: number) => void;
}

export function Scenarios({ tree, canRescale, chosen, choose, bandOf }: Props) {
  const link = useLink();
  const group = useUniqueId();
  const { scenarios, rescaled } = tree;
  const add = () => {
    link.act("add_scenario", { like: scenarios[chosen]?.name });
    choose(scenarios.length);
  };
  return (
    <div class="rn-scenarios">
      <div class="rn-heading">
        <strong>Failure scenarios</strong>
        <div class="rn-tools">
          {(canRescale || rescaled) && (
            <label
              class="rn-note rn-check"
              title="Stretch each scenario’s risk to 0–1 over the model’s reference profiles"
            >
              <input
                type="checkbox"
                checked={link.held("rescale", rescaled)}
                disabled={link.frozen}
                onChange={() =>
                  link.act("rescale", { on: !rescaled }, { key: "rescale", value: !rescaled })
                }
              />
              Rescale scenarios
            </label>
          )}
          <Button icon="plus" label="Add a scenario" onClick={add} />
        </div>
      </div>
      {scenarios.length > 1 &&
        scenarios.map(({ name, description, rating, weight }, position) => (
          <div key={name} class={position === chosen ? "rn-scenario rn-is-chosen" : "rn-scenario"}>
            <label class="rn-check" title={description || name}>
              <input
                type="radio"
                name={group}
                checked={position === chosen}
                onChange={() => choose(position)}
              />
              <span class="rn-cut">
                {name} <span class="rn-note">{description}</span>
              </span>
            </label>
            <Slider
              label={`Rating of ${name}`}
              value={rating}
              max={100}
              step={1}
              gesture={["rating", { scenario: name }, "rating"]}
              band={bandOf(name, null)}
            />
            <span class="rn-weight rn-computed">{percent(weight)}</span>
          </div>
        ))}
      {scenarios.length === 1 && (
        <div class="rn-note">
          Only one. Add another if assets can fail in ways with different causes.
        </div>
      )}
    </div>
  );
}
