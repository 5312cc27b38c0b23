import { scaleLinear } from "d3-scale";
import { useState } from "preact/hooks";
import { Axes } from "../shared/Axes";
import { clamp, fixed } from "../shared/format";
import { useWidth } from "../shared/hooks";
import { useLink } from "../shared/link";
import type { Parts } from "./parts";

const HEIGHT = 210;
const STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  Home: -Infinity,
  End: Infinity,
};

/** Kaufman and Rousseeuw's reading of a mean width. */
function verdict(width: number): string {
  if (width > 0.7) return "strong structure";
  if (width > 0.5) return "reasonable structure";
  return width > 0.25 ? "weak structure" : "no real structure; try fewer columns";
}

export function SilhouetteCurve({ curve, k: fromPython }: { curve: Parts["curve"]; k: number }) {
  const link = useLink();
  const [ref, width] = useWidth<HTMLDivElement>();
  const [hovered, setHovered] = useState<number | null>(null);
  const k = link.held("k", fromPython);
  const ks = curve.widths.map(([each]) => each);
  const widths = new Map(curve.widths);
  const [first = 2, last = 2] = [ks[0], ks.at(-1)];
  const x = scaleLinear([first - 0.6, last + 0.6], [54, width - 4]);
  const y = scaleLinear(
    [Math.min(0, ...widths.values()), Math.min(1, Math.max(...widths.values()) + 0.1)],
    [HEIGHT - 36, 14],
  ).nice(5);
  const band = Math.min(x(1) - x(0), 40);
  const read = widths.get(hovered ?? k);

  const choose = (next = k) =>
    next !== k && link.act("set", { k: next }, { key: "k", value: next });
  const nearest = (event: MouseEvent) => {
    const at = x.invert(event.clientX - (ref.current?.getBoundingClientRect().left ?? 0));
    return ks.reduce((a, b) => (Math.abs(b - at) < Math.abs(a - at) ? b : a));
  };
  function onKeyDown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    choose(ks[clamp(ks.indexOf(k) + step, 0, ks.length - 1)]);
  }

  return (
    <div>
      <div class="rn-heading">
        <strong>How many clusters?</strong>
      </div>
      <div
        ref={ref}
        class="rn-curve rn-computed"
        role="slider"
        tabIndex={0}
        aria-label="Number of clusters"
        aria-valuemin={first}
        aria-valuemax={last}
        aria-valuenow={k}
        aria-disabled={link.frozen}
        onKeyDown={onKeyDown}
        onClick={(event) => choose(nearest(event))}
        onPointerMove={(event) => setHovered(nearest(event))}
        onPointerLeave={() => setHovered(null)}
      >
        <svg width={width} height={HEIGHT} aria-hidden="true">
          {[hovered, k].map(
            (each, isChosen) =>
              each !== null && (
                <rect
                  key={isChosen}
                  class={isChosen ? "rn-band rn-is-chosen" : "rn-band"}
                  x={x(each) - band / 2}
                  width={Math.max(band, 0)}
                  y={2}
                  height={HEIGHT - 18}
                  rx={4}
                />
              ),
          )}
          <Axes
            {...{ x, y }}
            xTicks={ks.filter((each) => each % Math.ceil(17 / Math.max(band, 1)) === 0)}
            yTicks={y.ticks(5)}
            xLabel="number of clusters, k"
            yLabel="mean silhouette width"
          />
          <polyline points={curve.widths.map(([each, at]) => `${x(each)},${y(at)}`).join(" ")} />
          {curve.widths.map(([each, at]) => (
            <circle key={each} data-k={each} cx={x(each)} cy={y(at)} r={each === k ? 5.5 : 3} />
          ))}
          <text
            class="rn-best"
            x={Math.min(x(curve.best), width - 14)}
            y={y(widths.get(curve.best) ?? 0) - 10}
          >
            best
          </text>
        </svg>
      </div>
      <div class="rn-note rn-caption rn-computed">
        {read !== undefined && `k = ${hovered ?? k}: width ${fixed(read, 3)}, ${verdict(read)}.`}
        {curve.sampled && " Estimated from a sample."}
      </div>
    </div>
  );
}
