import { useMemo } from "preact/hooks";
import { colour, css, fixed, percent, whole } from "../shared/format";
import { useLink } from "../shared/link";
import type { Cell, Parts, ProfileColumn } from "./parts";
import type { Selection } from "./selection";

export function Profiles({ profiles, selected, toggle }: Pick<Parts, "profiles"> & Selection) {
  const { frozen } = useLink();
  const largest = Math.max(...profiles.rows.map(({ size }) => size));
  // Hundreds of pictures, which a change of selection leaves as they are.
  const pictures = useMemo(
    () =>
      profiles.rows.map((_, cluster) =>
        profiles.columns.map(({ kind, cells }, position) => (
          <Picture key={position} kind={kind} cell={cells[cluster] as Cell} />
        )),
      ),
    [profiles],
  );

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="rn-profiles rn-computed" tabIndex={0}>
      <table aria-label="Cluster profiles">
        <thead>
          <tr>
            <th scope="col">Cluster</th>
            <th scope="col">Members</th>
            {profiles.columns.map(({ name, note }, position) => (
              <th key={position} scope="col">
                {name} {note && <span class="rn-note">({note})</span>}
              </th>
            ))}
            <th scope="col" class="rn-figure" title="The members’ mean distance to the medoid">
              Spread
            </th>
            <th scope="col" class="rn-figure" title="The members’ mean silhouette width">
              Width
            </th>
            <th scope="col" title="The most central member">
              Medoid
            </th>
          </tr>
        </thead>
        <tbody>
          {profiles.rows.map(({ size, spread, width, medoid, beside }, cluster) => (
            <tr
              key={cluster}
              class={selected.includes(cluster) ? "rn-is-chosen" : ""}
              style={{ "--colour": colour(cluster) }}
              onClick={() => toggle(cluster)}
            >
              <th scope="row">
                <div class="rn-picture">
                  <input
                    type="checkbox"
                    aria-label={`Select cluster ${cluster}`}
                    checked={selected.includes(cluster)}
                    disabled={frozen}
                  />
                  <span class="rn-number-of">{cluster}</span>
                </div>
              </th>
              <td>
                <div class="rn-picture">
                  <span class="rn-size">
                    <i style={{ width: css(size / largest) }} />
                  </span>
                  {whole(size)}
                </div>
              </td>
              {pictures[cluster]}
              <td class="rn-figure">{fixed(spread, spread < 10 ? 3 : 0)}</td>
              <td class="rn-figure">{width === null ? "–" : fixed(width, 2)}</td>
              <td class="rn-muted" title={beside}>
                <div class="rn-cut rn-medoid">
                  {medoid} <span class="rn-note">{beside}</span>
                </div>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Picture({ kind, cell }: { kind: ProfileColumn["kind"]; cell: Cell }) {
  const { text, detail, missing, box, share = 0, levels } = cell;
  const gaps = missing > 0 && `${percent(missing)} missing`;
  return (
    <td title={[detail, gaps].filter(Boolean).join("; ")}>
      <div class="rn-picture">
        {box && (
          <span class="rn-box">
            <i class="rn-whisker" style={{ left: css(box[0]), right: css(1 - box[4]) }} />
            <i class="rn-quartiles" style={{ left: css(box[1]), right: css(1 - box[3]) }} />
            <i class="rn-median" style={{ left: css(box[2]) }} />
          </span>
        )}
        {levels && (
          <span class="rn-levels">
            {levels.map((level, position) => (
              <i key={position} style={{ height: css(level) }} />
            ))}
          </span>
        )}
        {(kind === "binary" || kind === "nominal") && (
          <span class="rn-pie" style={{ "--share": css(share) }} />
        )}
        <span class={text === "no" || text === "missing" ? "rn-cut rn-muted" : "rn-cut"}>
          {text}
        </span>
      </div>
    </td>
  );
}
