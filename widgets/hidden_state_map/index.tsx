import { Frame } from "../shared/Frame";
import { mount } from "../shared/mount";
import { Fragility, Mixture } from "./Curves";
import { Moves } from "./Moves";
import type { Parts } from "./parts";
import { StateMap } from "./StateMap";
import { Timeline } from "./Timeline";

function HiddenStateMap({ parts }: { parts: Parts }) {
  const { choice, moves, curves, mixture, journey } = parts;
  return (
    <Frame
      name="rn-states"
      summary={choice.summary}
      hint="Draw a lasso to select rows, or click a dot to follow its sequence. Shift-drag pans."
    >
      <div class="rn-halves">
        <div>
          <StateMap parts={parts} />
          <Timeline {...{ journey, choice, mixture, curves }} />
        </div>
        <div>
          <Moves {...{ moves, choice }} />
          <Fragility curves={curves} intensity={moves.intensity} />
          <Mixture mixture={mixture} intensity={moves.intensity} />
        </div>
      </div>
    </Frame>
  );
}

const { live, snapshot } = mount(HiddenStateMap, [
  "choice",
  "dots",
  "colours",
  "lit",
  "moves",
  "curves",
  "mixture",
  "journey",
]);

export { snapshot };
export default live;
