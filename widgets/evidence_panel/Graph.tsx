import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button } from "../shared/controls";
import { clamp, percent } from "../shared/format";
import { drag, useUniqueId } from "../shared/hooks";
import { useLink } from "../shared/link";
import { useZoom, ZoomButtons } from "../shared/zoom";
import { FAR, type Fit } from "./fit";
import type { Box, Point } from "./layout";
import { Node } from "./Node";
import type { Network } from "./network";
import type { Arc } from "./parts";

interface Props extends Network {
  /** The node to bring into view. A new object moves the view again. */
  sought: { variable: number } | null;
  opened: number | undefined;
  fitted: Fit;
}

export function Graph({ graph, beliefs, sought, opened, fitted }: Props) {
  const { layout, width, height } = fitted;
  const link = useLink();
  const arrow = useUniqueId();
  const stage = useRef<HTMLDivElement>(null);
  const zoom = useZoom(stage, [0.03, 2], ({ target }) => !(target as Element).closest(".rn-node"));
  const [picked, pick] = useState<Arc | null>(null);
  const [drawn, setDrawn] = useState<string | null>(null);
  const canEdit = graph.rows !== null && !link.frozen;
  const { k, x, y } = zoom.view;

  const centre = (on: Point, scale: number) =>
    zoom.set(scale, width / 2 - on.x * scale, height / 2 - on.y * scale);
  const fit = () => {
    zoom.isMoved.current = false;
    centre({ x: layout.width / 2, y: layout.height / 2 }, fitted.scale);
  };
  const visit = (box: Box | undefined, always: boolean) => {
    if (!box) return;
    const isOutside =
      Math.abs(box.x * k + x - width / 2) > (width - box.width * k) / 2 ||
      Math.abs(box.y * k + y - height / 2) > (height - box.height * k) / 2;
    if (!isOutside && k >= (always ? 0.7 : FAR)) return;
    zoom.isMoved.current = true;
    centre(box, Math.max(k, 0.9));
  };
  useLayoutEffect(
    () => void (width && !zoom.isMoved.current && fit()),
    [layout, width, fitted.scale],
  );
  useLayoutEffect(() => visit(layout.boxes[sought?.variable ?? -1], true), [sought]);

  function onPort(press: PointerEvent, parent: number) {
    let child: number | undefined;
    pick(null);
    drag(
      press,
      ({ clientX, clientY }) => {
        const { left = 0, top = 0 } = stage.current?.getBoundingClientRect() ?? {};
        const to = { x: (clientX - left - x) / k, y: (clientY - top - y) / k };
        child = layout.boxes.findIndex(
          (box) =>
            Math.abs(box.x - to.x) < box.width / 2 && Math.abs(box.y - to.y) < box.height / 2,
        );
        setDrawn(`M${layout.boxes[parent]?.x},${layout.boxes[parent]?.y}L${to.x},${to.y}`);
      },
      () => {
        setDrawn(null);
        if (child !== undefined && child >= 0 && child !== parent)
          link.act("arc", { parent, child, present: true });
      },
    );
  }

  const arcs = useMemo(
    () =>
      graph.arcs.map((arc, at) => {
        const [parent, child, strength] = arc;
        const d = layout.routes[at]?.path;
        const found = strength === null ? "" : `, in ${percent(strength)} of the bootstrap samples`;
        return (
          // biome-ignore lint/a11y: a node's table has the same actions for the keyboard
          <g
            key={`${parent} ${child}`}
            class={arc === picked ? "rn-arc rn-is-chosen" : "rn-arc"}
            onClick={() => canEdit && pick(arc)}
          >
            <title>{`${graph.nodes[parent]?.name} → ${graph.nodes[child]?.name}${found}`}</title>
            <path class="rn-reach" d={d} />
            <path
              d={d}
              marker-end={`url(#${arrow})`}
              stroke-width={strength === null ? 1.3 : 0.9 + 1.7 * strength}
              stroke-dasharray={strength !== null && strength <= 0.5 ? "4 3" : undefined}
            />
          </g>
        );
      }),
    [graph, layout, picked],
  );
  const middle = picked && layout.routes[graph.arcs.indexOf(picked)]?.middle;
  const change = (parent: number, child: number, present: boolean) => {
    link.act("arc", { parent, child, present });
    pick(null);
    stage.current?.focus();
  };

  return (
    // biome-ignore lint/a11y: the keys pan and zoom
    <div
      ref={stage}
      class={`rn-stage rn-computed${k < FAR ? " rn-far" : ""}${canEdit ? " rn-editable" : ""}`}
      role="group"
      aria-label="The network. Arrow keys pan; plus and minus zoom."
      // biome-ignore lint/a11y: it takes the focus for those keys
      tabIndex={0}
      style={{ height: `${height}px`, "--scale": k }}
      onKeyDown={(event) => (event.key === "Escape" ? pick(null) : zoom.onKeyDown(event))}
      onClick={({ target }) => (target as Element).closest(".rn-arc, .rn-menu") || pick(null)}
      onFocusIn={({ target }) => {
        const node = (target as Element).closest<HTMLElement>(".rn-node:has(:focus-visible)");
        if (node) visit(layout.boxes[Number(node.dataset.variable)], false);
      }}
    >
      <div
        class={layout.isDown ? "rn-sheet" : "rn-sheet rn-narrow"}
        style={{ transform: `translate(${x}px, ${y}px) scale(${k})` }}
      >
        <svg width={layout.width} height={layout.height} aria-hidden="true">
          <marker
            id={arrow}
            viewBox="0 0 9 8"
            refX="8"
            refY="4"
            markerWidth="9"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 0 9 4 0 8Z" />
          </marker>
          {arcs}
          {drawn && <path class="rn-drawn" d={drawn} marker-end={`url(#${arrow})`} />}
        </svg>
        {layout.boxes.map((box, variable) => (
          <Node
            key={variable}
            {...{ graph, beliefs, variable, box }}
            isMarked={variable === opened || variable === sought?.variable}
            onPort={canEdit ? onPort : undefined}
          />
        ))}
      </div>
      {picked && middle && (
        <div
          class="rn-menu"
          style={{
            left: `${clamp(middle.x * k + x, 130, width - 130)}px`,
            top: `${middle.y * k + y}px`,
          }}
        >
          {picked[2] !== null && <span class="rn-note">strength {percent(picked[2])}</span>}
          <Button onClick={() => change(picked[1], picked[0], true)}>Reverse</Button>
          <Button onClick={() => change(picked[0], picked[1], false)}>Remove</Button>
        </div>
      )}
      <ZoomButtons {...{ zoom, fit }} />
    </div>
  );
}
