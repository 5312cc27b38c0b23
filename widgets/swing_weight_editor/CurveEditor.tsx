import { scaleLinear } from "d3-scale";
import { Axes } from "../shared/Axes";
import { Button, Choice, NumberField } from "../shared/controls";
import { clamp, whole } from "../shared/format";
import { drag, useWidth } from "../shared/hooks";
import { useLink } from "../shared/link";
import type { CurveFunction, Point } from "./parts";

const HEIGHT = 150;
const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** Up is always riskier, so a falling swing's values are drawn from the top. */
export const asRisk = (value: number, falling: boolean) =>
  falling ? +(1 - value).toFixed(6) : value;

/** A numeric value function over its data's histogram, with handles on its ends or points. */
export function CurveEditor({ opened, falling }: { opened: CurveFunction; falling: boolean }) {
  const link = useLink();
  const [ref, width] = useWidth<HTMLDivElement>();
  const { column, shape, domain, bins, beyond } = opened;
  const isPiecewise = shape === "piecewise";
  const x = scaleLinear(domain, [44, Math.max(width - 14, 45)]);
  const y = scaleLinear([0, 1], [HEIGHT - 36, 10]);
  const heightOf = (value: number) => y(asRisk(value, falling));
  const [span, tallest] = [domain[1] - domain[0], Math.max(...bins, 1)];
  const grain = 10 ** Math.floor(Math.log10(span / 100));
  const key = `curve${column}`;
  const handles = link.held<Point[]>(
    key,
    isPiecewise ? opened.points : opened.scale.map((end, at) => [end, at]),
  );
  const ends = [handles[0]?.[0] ?? 0, handles.at(-1)?.[0] ?? 1] as const;

  // A change of range rescales the scores and the axis, so it waits for the drag's end.
  function send(points: Point[], dragging = false) {
    const hold = { key, value: points, dragging };
    const [low, high] = [points[0]?.[0], points.at(-1)?.[0]];
    if (dragging && (!isPiecewise || low !== opened.scale[0] || high !== opened.scale[1]))
      link.preview(hold);
    else if (isPiecewise) link.act("points", { column, points }, hold);
    else link.act("scale", { column, low, high }, hold);
  }

  function movedTo(at: number, [number, value]: Point): Point[] {
    const isEnd = at === 0 || at === handles.length - 1;
    const least = (handles[at - 1]?.[0] ?? -Infinity) + grain;
    const most = (handles[at + 1]?.[0] ?? Infinity) - grain;
    const rounded = +(Math.round(clamp(number, least, most) / grain) * grain).toPrecision(12);
    const [oldNumber = 0, oldValue = 0] = handles[at] ?? [];
    if (!isPiecewise) return handles.with(at, [rounded, oldValue]);
    return handles.with(at, [isEnd ? oldNumber : rounded, +clamp(value, 0, 1).toFixed(2)]);
  }

  function carry(press: PointerEvent, at: number) {
    const box = ref.current?.getBoundingClientRect();
    let points: Point[] | undefined;
    if (!box || link.frozen) return;
    drag(
      press,
      ({ clientX, clientY }) => {
        points = movedTo(at, [
          clamp(x.invert(clientX - box.left), ...domain),
          asRisk(y.invert(clientY - box.top), falling),
        ]);
        send(points, true);
      },
      () => points && send(points),
    );
  }

  function onKeyDown(event: KeyboardEvent, at: number, [number, value]: Point) {
    const arrow = ARROWS[event.key];
    if (arrow)
      send(
        movedTo(at, [number + (arrow[0] * span) / 50, value + arrow[1] * (falling ? -0.05 : 0.05)]),
      );
    else if (event.key === "Delete" && isPiecewise && handles.length > 2)
      send(handles.toSpliced(at, 1));
    else return;
    event.preventDefault();
  }

  function addPoint() {
    const gaps = handles.slice(1).map(([number], at) => number - (handles[at]?.[0] ?? 0));
    const at = gaps.indexOf(Math.max(...gaps));
    const [a, b] = handles.slice(at) as [Point, Point];
    send(handles.toSpliced(at + 1, 0, [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2]));
  }

  const setScale = (low: number, high: number) => link.act("scale", { column, low, high });
  const barWidth = (x(domain[1]) - x(domain[0])) / bins.length;
  return (
    <>
      <div class="rn-setting">
        <span>Shape</span>
        <Choice
          label="Shape"
          value={shape}
          options={[
            ["linear", "Linear"],
            ["log", "Log"],
            ["clipped", "Clipped"],
            ["piecewise", "Points"],
          ]}
          onChange={(next) => link.act("shape", { column, shape: next })}
        />
      </div>
      <div ref={ref} class="rn-function">
        <svg
          width={width}
          height={HEIGHT}
          role="img"
          aria-label={`Value function over a histogram of ${opened.axis}`}
        >
          <Axes
            {...{ x, y }}
            xTicks={x.ticks(4)}
            yTicks={[0, 0.5, 1]}
            xLabel={opened.axis}
            yLabel="risk"
          />
          {bins.map((count, at) => {
            // Even one far outlier stays visible.
            const height = count && Math.max((count / tallest) * (y(0) - y(1)), 3);
            return (
              <rect
                key={at}
                x={x(domain[0]) + at * barWidth}
                y={y(0) - height}
                width={barWidth * 0.88}
                height={height}
              >
                <title>{whole(count)}</title>
              </rect>
            );
          })}
          <svg height={y(0) + 2} aria-hidden="true">
            <polyline
              points={opened.curve
                .map(([number, value]) => `${x(number)},${heightOf(value)}`)
                .join(" ")}
            />
          </svg>
        </svg>
        {handles.map((point, at) => (
          <button
            type="button"
            key={at}
            class="rn-handle"
            style={{ left: `${x(point[0])}px`, top: `${heightOf(point[1])}px` }}
            aria-label={`Point at ${point[0]}, risk ${asRisk(point[1], falling)}. Arrow keys move it`}
            title={isPiecewise ? "Drag to move; Delete removes" : "Drag to change the scale"}
            disabled={link.frozen}
            onPointerDown={(press) => carry(press, at)}
            onKeyDown={(event) => onKeyDown(event, at, point)}
          />
        ))}
      </div>
      <div class="rn-setting rn-scale">
        <span>Scale</span>
        <NumberField
          label="Low end of the scale"
          value={+ends[0].toPrecision(7)}
          onCommit={(low) => setScale(low, ends[1])}
        />
        to
        <NumberField
          label="High end of the scale"
          value={+ends[1].toPrecision(7)}
          onCommit={(high) => setScale(ends[0], high)}
        />
        {isPiecewise && <Button icon="plus" label="Add a point" onClick={addPoint} />}
        {beyond > 0 && <span class="rn-note">{whole(beyond)} beyond it</span>}
      </div>
    </>
  );
}
