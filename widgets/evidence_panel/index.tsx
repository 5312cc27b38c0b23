import { useMemo, useState } from "preact/hooks";
import { SearchField } from "../shared/controls";
import { Frame } from "../shared/Frame";
import { signed, whole } from "../shared/format";
import { useUniqueId, useWidth } from "../shared/hooks";
import { mount } from "../shared/mount";
import { useReveal } from "../shared/reveal";
import { Evidence, Likeliest, Next } from "./Answers";
import { Cases, SaveCase } from "./Cases";
import { Details } from "./Details";
import { bestFit } from "./fit";
import { Graph } from "./Graph";
import { layouts } from "./layout";
import type { Parts } from "./parts";

function EvidencePanel({ parts }: { parts: Parts }) {
  const { graph, beliefs, answers, cases, table } = parts;
  const list = useUniqueId();
  const [sought, setSought] = useState<{ variable: number } | null>(null);
  const seek = (variable: number) => setSought({ variable });
  const find = (text: string) => {
    const [wanted, names] = [text.toLowerCase(), graph.nodes.map(({ name }) => name.toLowerCase())];
    seek(
      names.includes(wanted)
        ? names.indexOf(wanted)
        : names.findIndex((name) => name.includes(wanted)),
    );
  };
  const suggestions = useMemo(
    () => graph.nodes.map(({ name }, at) => <option key={at} value={name} />),
    [graph],
  );
  const [columns, width] = useWidth<HTMLDivElement>();
  const options = useMemo(() => layouts(graph), [graph]);
  const fitted = bestFit(options, width);
  const [score, change] = answers.score ?? [];

  return (
    <Frame
      name="rn-panel"
      summary={graph.summary}
      hint="Click a state to set it, and again to retract. Shift-click rules it out; a drag gives soft evidence."
    >
      <div ref={columns} class={fitted.isBeside ? "rn-columns rn-beside" : "rn-columns"}>
        <div ref={useReveal(sought)} class="rn-network">
          <div class="rn-heading">
            <strong>Beliefs</strong>
            {score !== undefined && (
              <span
                class="rn-note rn-score"
                title="Higher is better. Click an arc, or drag from a node’s dot."
              >
                BIC {whole(Math.round(score))}
                {!!change && (
                  <b class={change < 0 ? "rn-warned" : "rn-better"}>
                    {" "}
                    {signed(change, 1)}, {change < 0 ? "worse" : "better"} than at first
                  </b>
                )}
              </span>
            )}
            <span class="rn-note rn-warned" role="status">
              {sought?.variable === -1 && "No such variable"}
            </span>
            <SearchField label="Find a variable" list={list} onFind={find} />
            <datalist id={list}>{suggestions}</datalist>
          </div>
          <Graph {...{ graph, beliefs, sought, fitted }} opened={table?.variable} />
          <div class="rn-note rn-key">
            <span>Click a name for its table.</span>
            {beliefs.findings.length > 0 && (
              <span>
                <i class="rn-tick" /> the belief with no evidence
              </span>
            )}
            {graph.arcs.some((arc) => arc[2] !== null) && (
              <span>Thick arcs are strong, dashed ones weak.</span>
            )}
          </div>
        </div>
        <div class="rn-side">
          <Likeliest {...{ graph, beliefs, answers }} />
          <Next {...{ graph, beliefs, answers, seek }} />
          <div>
            <Evidence {...{ graph, beliefs, answers }} />
            <SaveCase />
          </div>
        </div>
      </div>
      {table && <Details {...{ graph, beliefs, table }} />}
      {cases.length > 0 && <Cases {...{ graph, beliefs, cases }} />}
    </Frame>
  );
}

const { live, snapshot } = mount(EvidencePanel, ["graph", "beliefs", "answers", "cases", "table"]);

export { snapshot };
export default live;
