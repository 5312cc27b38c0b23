import { colour, percent } from "../shared/format";
import type { Criterion, ScenarioPicture } from "./parts";

const CRITERIA: Criterion[] = ["probability", "both", "consequence"];

interface Props {
  scenarios: ScenarioPicture[];
  chosen: number;
  choose: (position: number) => void;
}

/** The tree from top to bottom: scenarios, criteria, attributes. A node is as wide as its weight. */
export function ValueTree({ scenarios, chosen, choose }: Props) {
  return (
    <div class="rn-tree rn-computed">
      {scenarios.map((scenario, position) => (
        <button
          type="button"
          key={scenario.name}
          class="rn-branch"
          style={{ flexGrow: scenario.weight }}
          aria-pressed={position === chosen}
          tabIndex={-1}
          onClick={() => choose(position)}
        >
          <Node name={scenario.name} weight={scenario.weight} />
          <span class="rn-level">
            {CRITERIA.map((criterion) => (
              <Branch key={criterion} {...{ scenario, criterion }} />
            ))}
          </span>
        </button>
      ))}
    </div>
  );
}

function Branch({ scenario, criterion }: { scenario: ScenarioPicture; criterion: Criterion }) {
  // In a fixed order, so that leaves do not swap places during a drag.
  const swings = scenario.swings
    .filter((swing) => swing.criterion === criterion && swing.weight > 0)
    .sort((a, b) => a.slot - b.slot);
  const weight = swings.reduce((sum, swing) => sum + swing.weight, 0);
  const isAlone = swings.length === scenario.swings.filter((swing) => swing.weight > 0).length;
  return (
    weight > 0 && (
      <span class="rn-branch" style={{ flexGrow: weight }}>
        <Node
          name={criterion === "both" && isAlone ? "probability and consequence" : criterion}
          weight={weight}
        />
        <span class="rn-level">
          {swings.map((swing) => (
            <span
              key={swing.column}
              class="rn-branch rn-leaf"
              style={{ flexGrow: swing.weight / weight, "--colour": colour(swing.slot) }}
            >
              <Node name={swing.name} weight={swing.weight} />
            </span>
          ))}
        </span>
      </span>
    )
  );
}

/** The weight wraps out of sight where there is no room for it. */
function Node({ name, weight }: { name: string; weight: number }) {
  return (
    <span class="rn-node" title={`${name}: ${percent(weight)}`}>
      <span class="rn-cut">{name}</span>
      <span>{percent(weight)}</span>
    </span>
  );
}
