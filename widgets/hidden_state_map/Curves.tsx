import { scaleLinear, scaleLog } from "d3-scale";
import { useMemo, useState } from "preact/hooks";
import { Axes } from "../shared/Axes";
import { Menu } from "../shared/controls";
import { clamp, colour } from "../shared/format";
import { useWidth } from "../shared/hooks";
import { ShareCell, Table } from "../shared/Table";
import type { Parts } from "./parts";

interface PlotProps {
  label: string;
  xs: number[];
  curves: number[][];
  yLabel: string;
  /** The top of the axis, and the factor on the curves. */
  most?: number;
  isLog: boolean;
  mark: number | null;
  filled?: boolean;
}

const HEIGHT = 128;

/** A curve a state. */
function Plot({ label, xs, curves, yLabel, most, isLog, mark, filled }: PlotProps) {
  const [ref, width] = useWidth<HTMLDivElement>();
  const [low = 1, high = 1] = [xs[0], xs.at(-1)];
  const x = (isLog ? scaleLog : scaleLinear)([low, high], [44, width - 12]);
  const drawing = useMemo(() => {
    const y = scaleLinear([0, most ?? Math.max(...curves.flat())], [HEIGHT - 36, 8]).nice(4);
    const round = x.ticks().filter((tick) => /^[0.]*[125]0*$/.test(`${+tick.toPrecision(6)}`));
    const ticks = !isLog
      ? x.ticks(6).filter(Number.isInteger)
      : round.length > 1
        ? round
        : x.ticks(4);
    return (
      <>
        <Axes
          {...{ x, y, yLabel }}
          xTicks={ticks.filter((_, at) => at % Math.ceil(ticks.length / 8) === 0)}
          yTicks={y.ticks(3)}
          xLabel={isLog ? "intensity (log scale)" : "step"}
        />
        {curves.map((curve, state) => {
          const points = curve
            .map((value, at) => `${x(xs[at] ?? low)},${y(value * (most ?? 1))}`)
            .join(" ");
          return (
            <g key={state}>
              {filled && (
                <polygon
                  fill={colour(state)}
                  opacity={0.16}
                  points={`${x(low)},${y(0)} ${points} ${x(high)},${y(0)}`}
                />
              )}
              <polyline stroke={colour(state)} points={points} />
            </g>
          );
        })}
      </>
    );
  }, [xs, JSON.stringify(curves), width]);
  return (
    <div ref={ref} class="rn-computed">
      <svg class="rn-plot" width={width} height={HEIGHT} role="img" aria-label={label}>
        {drawing}
        {mark !== null && (
          <path class="rn-mark" d={`M${x(clamp(mark, low, high))},4V${HEIGHT - 36}`} />
        )}
      </svg>
    </div>
  );
}

export function Fragility({
  curves,
  intensity,
}: Pick<Parts, "curves"> & { intensity: number | null }) {
  const { intensities, levels, chances, outcome } = curves;
  const [wanted, setLevel] = useState(Math.floor((levels.length - 2) / 2));
  const level = clamp(wanted, 0, levels.length - 2);
  return (
    <div>
      <div class="rn-heading">
        <strong>Fragility</strong>
        <span class="rn-note">by prior state</span>
        {intensities && levels.length > 2 && (
          <div class="rn-tools">
            <Menu
              label="Level of damage"
              value={level}
              options={levels.slice(1).map((name, at) => [at, `${outcome} ≥ ${name}`])}
              onChange={setLevel}
            />
          </div>
        )}
      </div>
      {intensities ? (
        <Plot
          label="Fragility curves"
          xs={intensities}
          curves={chances.map((state) => state[level] ?? [])}
          yLabel="chance (%)"
          most={100}
          isLog
          mark={intensity}
        />
      ) : (
        <Table label="Fragility" heads={["State", ...levels.slice(1).map((name) => `>≥ ${name}`)]}>
          {chances.map((row, state) => (
            <tr key={state}>
              <th>{state}</th>
              {row.map(([share = 0], at) => (
                <ShareCell key={at} share={share} />
              ))}
            </tr>
          ))}
        </Table>
      )}
    </div>
  );
}

export function Mixture({
  mixture,
  intensity,
}: Pick<Parts, "mixture"> & { intensity: number | null }) {
  const { step, x, curves } = mixture;
  const isLog = intensity !== null;
  return (
    <div>
      <div class="rn-heading">
        <strong>{isLog ? `All sequences at event ${step}` : "All sequences"}</strong>
        <span class="rn-note">{isLog ? "a curve for each state" : "each state’s share"}</span>
      </div>
      <Plot
        label="The mixture of states"
        xs={x}
        curves={curves}
        yLabel={isLog ? "density" : "share (%)"}
        most={isLog ? undefined : 100}
        isLog={isLog}
        mark={isLog ? null : step}
        filled={isLog}
      />
    </div>
  );
}
