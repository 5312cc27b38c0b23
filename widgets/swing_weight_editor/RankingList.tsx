import { ExportButtons } from "../shared/controls";
import { css, fixed, tick, whole } from "../shared/format";
import { useLink } from "../shared/link";
import { WindowedList } from "../shared/WindowedList";
import type { Ranking, Row } from "./parts";

interface Props {
  ranking: Ranking;
  selected: number | null;
  colourOf: (slot: number) => string;
}

export function RankingList({ ranking, selected, colourOf }: Props) {
  const { rows, most } = ranking;
  const { frozen } = useLink();
  const size = frozen ? rows.length : ranking.size;
  return (
    <div
      class={
        rows[0]?.beside === undefined ? "rn-table rn-computed" : "rn-table rn-named rn-computed"
      }
      style={{ "--digits": whole(ranking.ranked).length, "--name": ranking.nameLength }}
    >
      <div class="rn-row rn-note rn-column-heads">
        <span class="rn-rank">#</span>
        <span />
        <span class="rn-axis">
          <span>0</span>
          <span>risk</span>
          <span>{tick(+most.toPrecision(3))}</span>
        </span>
        <span class="rn-total">total</span>
      </div>
      <WindowedList
        label="Ranking, riskiest first"
        window={ranking}
        selected={selected}
        classOf={(row) => (row.dominated ? "rn-dominated" : "")}
      >
        {(row) => <Cells {...{ row, ranking, colourOf }} />}
      </WindowedList>
      <div class="rn-foot">
        <div class="rn-note rn-key">
          <span>
            <b class="rn-move rn-up">▲</b>
            <b class="rn-move">▼</b> since the last change
          </span>
          <span title={`Another row is at least as risky in all ${ranking.basis}`}>
            <i class="rn-mark">○</i> dominated
          </span>
          {ranking.level === "clusters" && <span>└─┘ its members’ range</span>}
          {ranking.level === "assets" && rows[0]?.lowest !== undefined && (
            <span>└─┘ what gaps allow</span>
          )}
          {ranking.remarks.length > 0 && (
            <span>
              <i class="rn-mark rn-warning">!</i> see the remarks
            </span>
          )}
          {size < ranking.size && (
            <span>
              the first {size} of {whole(ranking.size)}
            </span>
          )}
        </div>
        {!frozen && <ExportButtons label="Export the assets’ ranking" />}
      </div>
    </div>
  );
}

function Cells({ row, ranking, colourOf }: Omit<Props, "selected"> & { row: Row }) {
  const { rank, move, name, total, hidden, members, lowest = 0, highest = 0 } = row;
  const share = (value: number) => css(Math.max(value, 0) / ranking.most);
  // What is negative shortens the bar from its start, so that it ends at the total.
  let reach = row.parts.reduce((sum, part) => sum + Math.min(part, 0), ranking.baseline);
  const stops = row.parts.map((part, slot) => {
    reach += Math.max(part, 0);
    return `${colourOf(slot)} 0 ${share(reach)}`;
  });
  const warnings = [
    row.flagged && "Has an entry that is missing, beyond its scale or in doubt",
    hidden &&
      (members ? `Hides ${hidden} of the riskiest assets` : "Hidden by its cluster’s median"),
  ].filter(Boolean);
  return (
    <>
      <span class="rn-rank">{whole(rank)}</span>
      <span class="rn-name">
        <span class="rn-identity rn-cut" title={name}>
          {row.short ?? name}
        </span>
        {row.beside && (
          <span class="rn-beside rn-cut rn-note" title={row.beside}>
            {row.beside}
          </span>
        )}
        {members !== undefined && <span class="rn-note">×{whole(members)}</span>}
        {row.must && (
          <span class="rn-tag" title="A must-fix rule applies">
            fix
          </span>
        )}
        {row.funded && (
          <span
            class={ranking.isFundingStale ? "rn-tag rn-funded rn-stale" : "rn-tag rn-funded"}
            title="The budget funds its repair"
          >
            funded
          </span>
        )}
        {row.dominated && (
          <i class="rn-mark" title="Dominated">
            ○
          </i>
        )}
        {warnings.length > 0 && (
          <i class="rn-mark rn-warning" title={warnings.join(". ")}>
            !
          </i>
        )}
        {move !== 0 && (
          <b class={move > 0 ? "rn-move rn-up" : "rn-move"}>
            {move > 0 ? "▲" : "▼"}
            {tick(Math.abs(move))}
          </b>
        )}
      </span>
      <span
        class="rn-bar"
        style={{ backgroundImage: `linear-gradient(90deg,${stops},transparent 0)` }}
      >
        {(members !== undefined || highest > lowest) && (
          <i style={{ left: share(lowest), width: share(highest - Math.max(lowest, 0)) }} />
        )}
      </span>
      <span class="rn-total">{fixed(total, 3)}</span>
    </>
  );
}
