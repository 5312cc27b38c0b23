import { useMemo } from "preact/hooks";
import { Choice } from "../shared/controls";
import { colour, whole } from "../shared/format";
import { useLink } from "../shared/link";
import { Badge } from "../shared/marks";
import { type Point, Scatter, usePointer } from "../shared/Scatter";
import type { Parts } from "./parts";
import type { Selection } from "./selection";

const HEIGHT = 210;
const BADGE = 19;

type Props = Pick<Parts, "dots" | "colours" | "choice"> & Selection;

/** The nearest spot beside a medoid where its number covers no other. */
function freeSpot([x, y]: Point, taken: Point[], width: number): Point {
  for (let step = 0; step < 48; step++) {
    const [reach, angle] = [14 + 9 * Math.floor(step / 8), ((step - 1) * Math.PI) / 4];
    const spot: Point = [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
    const isInside = spot[0] > 10 && spot[0] < width - 10 && spot[1] > 10 && spot[1] < HEIGHT - 10;
    if (isInside && taken.every(([a, b]) => Math.hypot(a - spot[0], b - spot[1]) > BADGE))
      return spot;
  }
  return [x, y];
}

export function MemberMap({
  dots,
  colours: { clusters, medoids },
  choice,
  selected,
  toggle,
}: Props) {
  const link = useLink();
  const { hovered, onHover, name } = usePointer(choice.pointedAt);
  const isLit = (cluster: number) => selected.length === 0 || selected.includes(cluster);
  const lit = useMemo(
    () => (selected.length ? clusters.map((cluster) => +isLit(cluster)) : null),
    [clusters, selected.join()],
  );
  function onPick(dot: number | null) {
    const cluster = clusters[dot ?? -1];
    if (cluster !== undefined) toggle(cluster);
  }

  const twins = (dots.counts[hovered ?? -1] ?? 1) - 1;
  return (
    <div>
      <div class="rn-heading">
        <strong>Members</strong>
        {choice.mapBy && (
          <div class="rn-tools">
            <Choice
              label="Map by"
              value={choice.mapBy}
              options={[
                ["similarity", "Similarity"],
                ["location", "Location"],
              ]}
              onChange={(map_by) => link.act("set", { map_by })}
            />
          </div>
        )}
      </div>
      <Scatter
        label={`Map of the members. ${dots.caption}`}
        height={HEIGHT}
        codes={clusters}
        palette={medoids.map((_, cluster) => colour(cluster))}
        keepsShape={choice.mapBy === "location"}
        {...{ dots, lit, hovered, onHover, onPick }}
      >
        {(place, width) => {
          const taken: Point[] = [];
          return medoids.map((dot, cluster) => {
            if (dot < 0) return null;
            const medoid = place(dots.x[dot] ?? 0, dots.y[dot] ?? 0);
            const spot = freeSpot(medoid, taken, width);
            const hue = isLit(cluster) ? colour(cluster) : "#8886";
            taken.push(spot);
            return (
              <g key={cluster}>
                <path d={`M${medoid}L${spot}`} stroke={hue} />
                <Badge at={spot} hue={hue}>
                  {cluster}
                </Badge>
              </g>
            );
          });
        }}
      </Scatter>
      <div class="rn-note rn-caption">
        {hovered === null || hovered >= dots.x.length
          ? `Numbers mark the medoids. ${dots.caption}`
          : `Cluster ${clusters[hovered]}${name ? `: ${name}` : ""}${twins ? ` and ${whole(twins)} more just like it` : ""}`}
      </div>
    </div>
  );
}
