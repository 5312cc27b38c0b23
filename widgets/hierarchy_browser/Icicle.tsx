import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { css, whole } from "../shared/format";
import { penFor, useWidth } from "../shared/hooks";
import { useLink } from "../shared/link";
import { GRADIENT, heatOf, shade, worded } from "./heat";
import type { IcicleRow, Parts } from "./parts";

const [ROW, GAP] = [17, 5];
const PITCH = ROW + GAP;

export function Icicle({ icicle }: Pick<Parts, "icicle">) {
  const link = useLink();
  const { rows, measure, top, decades } = icicle;
  const [ref, width] = useWidth<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [hovered, setHovered] = useState<[row: number, cell: number] | null>(null);
  const height = rows.length * PITCH - GAP;

  useLayoutEffect(() => {
    const pen = penFor(canvas.current, width, height);
    if (!pen) return;
    const snap = (share: number) => Math.round(share * width * devicePixelRatio) / devicePixelRatio;
    rows.forEach(({ edges, values, anchor }, at) => {
      values.forEach((value, cell) => {
        const [left, right] = [snap(edges[cell] ?? 0), snap(edges[cell + 1] ?? 1)];
        pen.fillStyle = shade(heatOf(icicle, value));
        pen.fillRect(left, at * PITCH, Math.max(right - left - (right - left > 6 ? 1 : 0), 1), ROW);
      });
      // A funnel, where this row spreads out a part of the one above.
      const above = rows[at - 1];
      if (!above?.chosen || above.anchor === anchor) return;
      const [start, span] = above.chosen;
      pen.fillStyle = "#88888858";
      pen.fill(
        new Path2D(
          `M${start * width},${at * PITCH - GAP}h${span * width}L${width},${at * PITCH}H0Z`,
        ),
      );
    });
  }, [icicle, width]);

  function cellAt({ offsetX, offsetY }: MouseEvent): [number, number] | null {
    const at = Math.floor(offsetY / PITCH);
    const cell = rows[at]?.edges.findLastIndex(
      (edge) => edge <= Math.min(offsetX / width, 0.99999),
    );
    return cell === undefined || cell < 0 ? null : [at, cell];
  }
  function onClick(event: MouseEvent) {
    const [at = -1, cell = 0] = cellAt(event) ?? [];
    const nodes = rows[at]?.nodes;
    if (nodes) link.act("select_worst", { first: nodes[cell], stop: nodes[cell + 1] });
  }

  const [row, cell] = [rows[hovered?.[0] ?? -1], hovered?.[1] ?? 0];
  return (
    <>
      <div class="rn-icicle">
        <div class="rn-note rn-levels">
          {rows.map(({ level }) => (
            <div key={level}>{level}</div>
          ))}
        </div>
        <div
          ref={ref}
          class="rn-cells rn-computed"
          role="img"
          aria-label="The inventory by level. The tree below has the same nodes."
        >
          <canvas
            ref={canvas}
            style={{ height: `${height}px` }}
            onPointerMove={(event) => setHovered(cellAt(event))}
            onPointerLeave={() => setHovered(null)}
            {...{ onClick }}
          />
          {rows.map(({ names, edges, values, chosen, level }, at) => (
            <div key={level} style={{ top: `${at * PITCH}px` }}>
              {names.map((name, cell) => {
                const [left, right] = [edges[cell] ?? 0, edges[cell + 1] ?? 1];
                const isDark = heatOf(icicle, values[cell] ?? 0) > 0.84;
                return (
                  (right - left) * width > 30 && (
                    <span
                      key={cell}
                      class="rn-cut"
                      style={{
                        left: css(left),
                        width: css(right - left),
                        color: isDark ? "#fff" : "",
                      }}
                    >
                      {name}
                    </span>
                  )
                );
              })}
              {chosen && at > 0 && <i style={{ left: css(chosen[0]), width: css(chosen[1]) }} />}
            </div>
          ))}
        </div>
      </div>
      <div class="rn-note rn-legend">
        <span class="rn-cut">
          {row && cell < row.values.length
            ? `${describe(row, cell)}: ${worded(measure, row.values[cell] ?? 0)}`
            : "Each row spreads out what is chosen above it."}
        </span>
        <span>
          {measure === "expected_loss" && "a structure: "}≤ {worded(measure, top / 10 ** decades)}
        </span>
        <i style={{ background: GRADIENT }} />
        <span>{worded(measure, top)}</span>
      </div>
    </>
  );
}

function describe({ names, nodes, level }: IcicleRow, cell: number): string {
  const count = (nodes[cell + 1] ?? 0) - (nodes[cell] ?? 0);
  return names[cell] ?? (count > 1 ? `The worst of ${whole(count)} ${level}s` : `One ${level}`);
}
