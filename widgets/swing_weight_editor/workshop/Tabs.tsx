import { useLayoutEffect, useRef } from "preact/hooks";
import { NumberField } from "../../shared/controls";
import { useLink } from "../../shared/link";
import { useReveal } from "../../shared/reveal";
import type { Parts, Tab, WorkshopPicture } from "../parts";
import { Budget } from "./Budget";
import { Rules } from "./Rules";
import { Stability } from "./Stability";
import { Stakeholders } from "./Stakeholders";
import { Uncertainty } from "./Uncertainty";

type Props = Pick<Parts, "analysis" | "reach" | "why" | "columns"> & {
  workshop: WorkshopPicture;
  vote: () => void;
  /** The tabs are back from the ballot's form, which had the focus. */
  hasVoted: boolean;
};

/** One line until a tab is opened. */
export function Tabs({ workshop, analysis, reach, why, columns, vote, hasVoted }: Props) {
  const link = useLink();
  const { tab, top, ballots, rules } = workshop;
  const openTab = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (hasVoted) openTab.current?.focus({ preventScroll: true });
  }, []);
  const ref = useReveal(tab);
  if (link.frozen && !tab) return null;
  const tabs: [Tab, string, number?][] = [
    ["stability", "Stability"],
    ["uncertainty", "Uncertain weights"],
    ["stakeholders", "Stakeholders", ballots.length],
    ["rules", "Must-fix", rules],
    ["budget", "Budget"],
  ];
  const props = {
    workshop,
    columns: columns ?? [],
    found: analysis?.value as never,
    fade: analysis?.stale ? "rn-stale" : "",
  };
  return (
    <div ref={ref} class="rn-below rn-workshop">
      <div class="rn-heading">
        <strong>Workshop</strong>
        {tabs.map(([name, text, count]) => (
          <button
            type="button"
            key={name}
            ref={name === tab ? openTab : undefined}
            class="rn-tab"
            aria-expanded={name === tab}
            disabled={link.frozen}
            onClick={() => link.act("set", { workshop: name === tab ? null : name })}
          >
            {text}
            {!!count && <span class="rn-tag">{count}</span>}
          </button>
        ))}
        {tab && (
          <div class="rn-tools">
            <span class="rn-note" role="status">
              {analysis?.stale && "Working…"}
            </span>
            Top
            <NumberField
              label="Size of the top"
              value={top}
              onCommit={(top) => link.act("set", { top })}
            />
          </div>
        )}
      </div>
      {tab && (
        <div class="rn-tab-body">
          {tab === "stability" && <Stability {...props} {...{ reach, why }} />}
          {tab === "uncertainty" && <Uncertainty {...props} />}
          {tab === "stakeholders" && <Stakeholders {...props} vote={vote} />}
          {tab === "rules" && <Rules {...props} />}
          {tab === "budget" && <Budget {...props} />}
          {analysis?.error && (
            <div class="rn-message rn-error" role="alert">
              {analysis.error}
            </div>
          )}
        </div>
      )}
    </div>
  );
}
