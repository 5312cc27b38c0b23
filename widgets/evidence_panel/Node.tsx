import { useDraft } from "../shared/controls";
import { chance, css } from "../shared/format";
import { Icon } from "../shared/Icon";
import { useLink } from "../shared/link";
import type { Box } from "./layout";
import type { Network } from "./network";
import type { Variable } from "./parts";
import { States } from "./States";

interface Props extends Network {
  variable: number;
  box: Box;
  isMarked: boolean;
  /** Begins to draw an arc from this node. */
  onPort?: (press: PointerEvent, variable: number) => void;
}

export function Node({ graph, beliefs, variable, box, isMarked, onPort }: Props) {
  const link = useLink();
  const node = graph.nodes[variable] as Variable;
  const finding = beliefs.findings.find((each) => each.variable === variable);
  const open = () => link.act("open", { variable });
  return (
    <div
      class={`rn-node${finding ? " rn-known" : ""}${isMarked ? " rn-marked" : ""}`}
      data-variable={variable}
      style={{
        translate: `${box.x - box.width / 2}px ${box.y - box.height / 2}px`,
        width: `${box.width}px`,
        height: `${box.height}px`,
      }}
    >
      <div class="rn-node-head">
        <button
          type="button"
          class="rn-cut rn-node-name"
          title={`Open the table of ${node.name}`}
          disabled={link.frozen}
          onClick={open}
        >
          {node.name}
        </button>
        {node.unit !== null && <Typed {...{ node, variable }} number={finding?.number ?? null} />}
        <button
          type="button"
          class="rn-aim"
          title="Make it a target"
          aria-label={`${node.name} is a target`}
          aria-pressed={beliefs.targets.includes(variable)}
          disabled={link.frozen}
          onClick={() => link.act("target", { variable })}
        >
          <Icon name="target" />
        </button>
      </div>
      <States {...{ graph, beliefs, variable }} states={node.shown} />
      {node.shown.length < node.states.length && (
        <Rest {...{ node, open }} chances={beliefs.chances} />
      )}
      {onPort && (
        <span
          class="rn-port"
          title="Drag to another node to add an arc"
          onPointerDown={(press) => onPort(press, variable)}
        />
      )}
    </div>
  );
}

function Typed({
  node,
  variable,
  number,
}: {
  node: Variable;
  variable: number;
  number: number | null;
}) {
  const link = useLink();
  const send = (text: string) =>
    link.act("number", { variable, number: text ? Number(text) : null });
  return (
    <input
      type="number"
      step="any"
      class="rn-field rn-number"
      placeholder={node.unit ? `? ${node.unit}` : "value"}
      title="Type a number"
      aria-label={`${node.name}, typed`}
      {...useDraft(`${number ?? ""}`, send, true)}
    />
  );
}

/** The states that have no row of their own, named by the likeliest if that is worth knowing. */
function Rest({
  node,
  chances,
  open,
}: {
  node: Variable;
  chances: Float64Array;
  open: () => void;
}) {
  const rest = node.states
    .map((name, state) => ({ name, state, share: chances[node.start + state] ?? 0 }))
    .filter(({ state }) => !node.shown.includes(state))
    .sort((a, b) => b.share - a.share);
  const share = rest.reduce((sum, each) => sum + each.share, 0);
  const leader = rest[0] && rest[0].share > 0.1 ? rest[0].name : null;
  return (
    <button
      type="button"
      class="rn-state rn-rest"
      title="Show all states"
      style={{ "--share": css(share) }}
      disabled={useLink().frozen}
      onClick={open}
    >
      <span class="rn-cut">
        {leader ? `${leader}, +${rest.length - 1}` : `${rest.length} more…`}
      </span>
      <span>{chance(share)}</span>
    </button>
  );
}
