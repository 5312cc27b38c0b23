import { scaleLinear } from "d3-scale";
import { useMemo } from "preact/hooks";
import { Axes } from "../shared/Axes";
import { percent, whole } from "../shared/format";
import { useWidth } from "../shared/hooks";
import { useLink } from "../shared/link";
import { Scatter, usePointer } from "../shared/Scatter";
import { Slider } from "../shared/Slider";
import { classColour, HIGH } from "./classes";
import type { Parts } from "./parts";

const PALETTE = Array.from({ length: HIGH + 1 }, (_, at) => classColour(at));
const roughly = (count: number) => (count < 9.95 ? count.toFixed(1) : whole(Math.round(count)));

export function Capacity({ line, total }: Pick<Parts, "line"> & { total: number }) {
  const { capacity, size, known_poor, caught, missed, share_caught } = line;
  return (
    <div class="rn-capacity">
      <div>
        <strong>Capacity</strong>
        <Slider
          label="Capacity"
          value={capacity}
          max={total}
          step={1}
          colour="var(--rn-accent)"
          gesture={["set", {}, "capacity"]}
        />
      </div>
      <p class="rn-computed">
        {whole(size)} {size === 1 ? "visit" : "visits"} should catch <b>{percent(share_caught)}</b>{" "}
        of the High bridges: about <b>{roughly(caught)}</b>, with <b>{roughly(missed)}</b> missed.
        {known_poor > 0 && (
          <span class={size > capacity ? "rn-warned" : "rn-muted"}>
            {" "}
            {whole(known_poor)} known poor {known_poor === 1 ? "stays" : "stay"} on
            {size > capacity && ", beyond the capacity"}.
          </span>
        )}
      </p>
    </div>
  );
}

export function Curve({ curve, line, height }: Pick<Parts, "curve" | "line"> & { height: number }) {
  const [ref, width] = useWidth<HTMLDivElement>();
  const total = curve.at(-1)?.[0] ?? 1;
  const [x, y] = [
    scaleLinear([0, total], [42, width - 16]),
    scaleLinear([0, 100], [height - 36, 8]),
  ];
  const at = [x(Math.min(line.capacity, total)), y(100 * line.share_caught)];
  return (
    <div ref={ref} class="rn-computed">
      <svg
        class="rn-plot"
        {...{ width, height }}
        role="img"
        aria-label="The share of High bridges caught, by capacity"
      >
        <Axes
          {...{ x, y }}
          xTicks={x.ticks(4).filter(Number.isInteger)}
          yTicks={[0, 50, 100]}
          xLabel="visits"
          yLabel="caught (%)"
        />
        <path class="rn-random" d={`M${x(0)},${y(0)}L${x(total)},${y(100)}`} />
        <text class="rn-aside" x={x(0.72 * total)} y={y(72) + 16}>
          at random
        </text>
        <polyline
          stroke={classColour(HIGH)}
          points={curve.map(([visits, share]) => `${x(visits)},${y(100 * share)}`).join(" ")}
        />
        <path class="rn-here" d={`M${at[0]},${y(0)}V${at[1]}`} />
        <circle class="rn-here" cx={at[0]} cy={at[1]} r={4} />
      </svg>
    </div>
  );
}

type MapProps = Pick<Parts, "line" | "bridge"> & {
  dots: NonNullable<Parts["dots"]>;
  colours: NonNullable<Parts["colours"]>;
};

export function BridgeMap({ dots, colours, line, bridge }: MapProps) {
  const link = useLink();
  const { hovered, onHover, name } = usePointer(line.pointedAt);
  const lit = useMemo(
    () => Uint8Array.from(colours.ranks, (rank) => +(rank <= line.size)),
    [colours, line.size],
  );
  return (
    <>
      <Scatter
        label={`Map of the bridges. ${dots.caption}`}
        height={220}
        codes={colours.codes}
        palette={PALETTE}
        keepsShape
        onPick={(dot) => link.act("pick", { dot })}
        {...{ dots, lit, hovered, onHover }}
      >
        {(place) => {
          if (bridge?.dot == null) return null;
          const [x, y] = place(dots.x[bridge.dot] ?? 0, dots.y[bridge.dot] ?? 0);
          return <circle class="rn-ring" cx={x} cy={y} r={8} />;
        }}
      </Scatter>
      <div class="rn-note rn-caption">{name ?? `Visits are in colour. ${dots.caption}`}</div>
    </>
  );
}
