import { useRef } from "preact/hooks";
import { chance, clamp, css } from "../shared/format";
import { drag } from "../shared/hooks";
import { useLink } from "../shared/link";
import type { Network } from "./network";
import type { Variable } from "./parts";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10 };
const NOTICEABLE = 0.005;

interface Props extends Network {
  variable: number;
  states: number[];
}

/** A bar a state. Click to set it, Shift-click to rule it out, drag for soft evidence. */
export function States({ graph, beliefs, variable, states }: Props) {
  const link = useLink();
  const wasDragged = useRef(false);
  const node = graph.nodes[variable] as Variable;
  const finding = beliefs.findings.find((each) => each.variable === variable);
  const isSet = finding && !finding.soft && finding.out.length === node.states.length - 1;

  return states.map((state, place) => {
    const key = `belief ${variable} ${state}`;
    const belief = beliefs.chances[node.start + state] ?? 0;
    const prior = graph.priors[node.start + state] ?? 0;
    const share = link.held(key, belief);
    const isOut = finding?.out.includes(state);
    const change = finding || Math.abs(share - prior) < NOTICEABLE ? "" : share > prior ? "▲" : "▼";

    const lean = (wanted: number, dragging: boolean) => {
      const percent = clamp(Math.round(wanted), 1, 99);
      link.act("belief", { variable, state, percent }, { key, value: percent / 100, dragging });
    };
    const choose = (ruleOut: boolean) =>
      link.act(ruleOut ? "rule_out" : "state", { variable, state });

    function onPointerDown(press: PointerEvent) {
      const { left, width } = (press.currentTarget as Element).getBoundingClientRect();
      let percent: number | undefined;
      wasDragged.current = false;
      drag(
        press,
        ({ clientX }) => {
          if (!wasDragged.current && Math.abs(clientX - press.clientX) < 6) return;
          wasDragged.current = true;
          percent = (100 * (clientX - left)) / width;
          lean(percent, true);
        },
        () => percent === undefined || lean(percent, false),
      );
    }

    function onKeyDown(event: KeyboardEvent) {
      const [row, step] = [event.currentTarget as HTMLElement, STEPS[event.key]];
      if (step) lean(Math.round(link.held(key, belief) * 100) + step, false);
      else if (event.key === "Enter" || event.key === " ") choose(event.shiftKey);
      else if (event.key === "ArrowDown") (row.nextElementSibling as HTMLElement | null)?.focus();
      else if (event.key === "ArrowUp") (row.previousElementSibling as HTMLElement | null)?.focus();
      else return;
      event.preventDefault();
    }

    return (
      <div
        key={state}
        class={`rn-state${isOut ? (isSet ? " rn-other" : " rn-out") : finding ? (finding.soft ? " rn-soft" : isSet ? " rn-set" : "") : ""}`}
        role="slider"
        tabIndex={place === 0 ? 0 : -1}
        aria-label={`${node.name}: ${node.states[state]}`}
        aria-valuenow={Math.round(share * 100)}
        aria-valuetext={chance(share)}
        title={`${node.states[state]}: ${chance(share)}, and ${chance(prior)} with no evidence`}
        style={{
          "--share": share > 0 ? `max(${css(share)}, 2px)` : "0%",
          "--prior": beliefs.findings.length && !isSet ? css(prior) : "0%",
        }}
        onClick={(event) => wasDragged.current || choose(event.shiftKey)}
        onPointerDown={onPointerDown}
        onKeyDown={onKeyDown}
      >
        <span class="rn-cut">{node.states[state]}</span>
        <i class={change === "▲" ? "rn-rise" : undefined}>{change}</i>
        <span>{chance(share)}</span>
      </div>
    );
  });
}
