import { Frame } from "../shared/Frame";
import { whole } from "../shared/format";
import { mount } from "../shared/mount";
import { Details } from "./Bridge";
import { BridgeMap, Capacity, Curve } from "./Catch";
import { List } from "./List";
import type { Parts } from "./parts";

function AttentionTriage({ parts }: { parts: Parts }) {
  const { about, line, curve, list, dots, colours, bridge } = parts;
  return (
    <Frame
      name="rn-triage"
      summary={about.summary + (line.inspected ? `, ${whole(line.inspected)} inspected here` : "")}
      hint="Set how many bridges you can visit. Click one to ask “what if”, or to enter its inspection."
    >
      <Capacity line={line} total={list.size} />
      <div class="rn-halves">
        <List {...{ about, list, line }} selected={bridge?.id ?? null} />
        <div>
          <Curve {...{ curve, line }} height={dots ? 150 : 320} />
          {dots && colours && <BridgeMap {...{ dots, colours, line, bridge }} />}
        </div>
      </div>
      {bridge && <Details {...{ bridge, about, line }} />}
    </Frame>
  );
}

const { live, snapshot } = mount(AttentionTriage, [
  "about",
  "line",
  "curve",
  "list",
  "dots",
  "colours",
  "bridge",
]);

export { snapshot };
export default live;
