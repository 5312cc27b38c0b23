import { useMemo } from "preact/hooks";
import { Button, Chip, Menu } from "../shared/controls";
import { percent, whole } from "../shared/format";
import { useLink } from "../shared/link";
import { useReveal } from "../shared/reveal";
import { ShareCell, Table } from "../shared/Table";
import type { Network } from "./network";
import type { Parts, Variable } from "./parts";
import { States } from "./States";

type Props = Network & { table: NonNullable<Parts["table"]> };

/** One variable: its parents, all its states, and its probability table. */
export function Details({ graph, beliefs, table }: Props) {
  const link = useLink();
  const { variable, parents, given, chances, counts, size } = table;
  const node = graph.nodes[variable] as Variable;
  const ref = useReveal(variable);

  const rows = useMemo(
    () =>
      chances.map((row, at) => (
        <tr key={at}>
          {parents.map((parent, column) => (
            <th key={parent}>{graph.nodes[parent]?.states[given[at]?.[column] ?? 0]}</th>
          ))}
          {row.map((share, state) => (
            <ShareCell key={state} share={share} />
          ))}
          {counts && <td class="rn-figure rn-muted">{whole(counts[at] ?? 0)}</td>}
        </tr>
      )),
    [table],
  );

  return (
    <div ref={ref} class="rn-below">
      <div class="rn-heading">
        <strong>{node.name}</strong>
        <span class="rn-note">
          {parents.length ? "its probabilities for each state of its parents" : "it has no parents"}
          {size > rows.length && `: the first ${whole(rows.length)} of ${whole(size)} rows`}
        </span>
        <div class="rn-tools">
          <Button
            icon="close"
            label="Close the table"
            onClick={() => link.act("open", { variable: null })}
          />
        </div>
      </div>
      {graph.rows !== null && <Parents {...{ graph, variable }} />}
      {node.shown.length < node.states.length && (
        <div class="rn-all-states">
          <States {...{ graph, beliefs, variable }} states={[...node.states.keys()]} />
        </div>
      )}
      <div class="rn-computed">
        <Table
          label={`Table of ${node.name}`}
          heads={[
            ...parents.map((parent) => `if ${graph.nodes[parent]?.name}`),
            ...node.states.map((label) => `>${label}`),
            ...(counts ? [">rows seen"] : []),
          ]}
        >
          {rows}
        </Table>
      </div>
    </div>
  );
}

function Parents({ graph, variable }: { graph: Parts["graph"]; variable: number }) {
  const link = useLink();
  const arcs = graph.arcs.filter(([, child]) => child === variable);
  const change = (parent: number, child: number, present: boolean) =>
    link.act("arc", { parent, child, present });
  const others = graph.nodes
    .map(({ name }, at): [number, string] => [at, name])
    .filter(([at]) => at !== variable && arcs.every(([parent]) => parent !== at));
  return (
    <div class="rn-line-of rn-parents">
      {arcs.map(([parent, , strength]) => {
        const name = graph.nodes[parent]?.name;
        return (
          <Chip
            key={parent}
            label={`Remove the arc from ${name}`}
            onRemove={() => change(parent, variable, false)}
          >
            <span class="rn-line-of">
              {name} →
              {strength !== null && <span class="rn-note">strength {percent(strength)}</span>}
              <Button
                icon="undo"
                label={`Reverse the arc from ${name}`}
                onClick={() => change(variable, parent, true)}
              />
            </span>
          </Chip>
        );
      })}
      <Menu<number | null>
        label="Add a parent"
        value={null}
        options={[[null, "Add a parent…"], ...others]}
        onChange={(parent) => parent !== null && change(parent, variable, true)}
        waitsForEnter
      />
    </div>
  );
}
