import { Button, Choice } from "../shared/controls";
import { css, whole } from "../shared/format";
import { useLink } from "../shared/link";
import { useReveal } from "../shared/reveal";
import { Slider } from "../shared/Slider";
import { asRisk, CurveEditor } from "./CurveEditor";
import type { CurveFunction, StatesFunction, SwingPicture } from "./parts";

interface Props {
  scenario: string;
  swing: SwingPicture;
  opened: StatesFunction | CurveFunction;
}

/** A swing's direction and criterion in this scenario, and the value function that all share. */
export function AttributeDetails({ scenario, swing, opened }: Props) {
  const link = useLink();
  const { column } = swing;
  return (
    <div ref={useReveal()} class="rn-details">
      <Direction {...{ scenario, swing, opened }} />
      <div class="rn-setting">
        <span>Affects</span>
        <Choice
          label="Criterion"
          value={swing.criterion}
          options={[
            ["probability", "probability"],
            ["consequence", "consequence"],
            ["both", "both"],
          ]}
          onChange={(criterion) => link.act("swing", { scenario, column, criterion })}
        />
      </div>
      {opened.shape === "categorical" ? (
        <States {...{ opened }} falling={swing.falling} />
      ) : (
        <CurveEditor {...{ opened }} falling={swing.falling} />
      )}
      {opened.missing > 0 && (
        <div class="rn-setting">
          <span>Gaps</span>
          <Choice
            label="How a missing entry counts"
            value={opened.gaps}
            options={[
              ["mean", "mean"],
              ["worst", "worst"],
              ["middle", "middle"],
              ["best", "best"],
            ]}
            onChange={(gaps) => link.act("gaps", { column, gaps })}
          />
          <span class="rn-note">{whole(opened.missing)} missing</span>
        </div>
      )}
      <div class="rn-line-of">
        <span class="rn-note">All scenarios share the value function.</span>
        <div class="rn-tools">
          <Button
            label="Take this swing out of the scenario"
            onClick={() => link.act("remove_swing", { scenario, column })}
          >
            Remove
          </Button>
        </div>
      </div>
    </div>
  );
}

/** The assets that lead in each direction. A click on the other end flips it. */
function Direction({ scenario, swing, opened }: Props) {
  const link = useLink();
  return (
    <fieldset class="rn-ends" aria-label="Direction" disabled={link.frozen}>
      {[false, true].map((falling, at) => (
        <button
          type="button"
          key={at}
          aria-pressed={falling === swing.falling}
          onClick={() => link.act("swing", { scenario, column: swing.column, falling })}
        >
          <b>Risk {falling ? "falls" : "rises"} with it</b>
          {opened.ends[at]?.map(([entry, name]) => (
            <span key={name} class="rn-cut" title={`${entry}: ${name}`}>
              {entry} <span class="rn-muted">{name}</span>
            </span>
          ))}
        </button>
      ))}
    </fieldset>
  );
}

function States({ opened, falling }: { opened: StatesFunction; falling: boolean }) {
  const most = Math.max(...opened.states.map(({ count }) => count), 1);
  return (
    <div class="rn-states">
      <span class="rn-note">State</span>
      <span class="rn-note">Assets</span>
      <span class="rn-note">Risk, 0 to 1</span>
      {opened.states.map(({ name, value, count }, state) => (
        <div key={state}>
          <span class="rn-cut" title={name}>
            {name}
          </span>
          <span class="rn-count" style={{ "--share": css(count / most) }}>
            {whole(count)}
          </span>
          <Slider
            label={`Risk of ${name}`}
            value={asRisk(value, falling)}
            max={1}
            step={0.05}
            gesture={["state", { column: opened.column, state, falling }, "value"]}
          />
        </div>
      ))}
    </div>
  );
}
