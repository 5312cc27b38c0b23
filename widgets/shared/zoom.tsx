// Panning and zooming. The wheel zooms only with Ctrl, so that the notebook still scrolls.
import { select } from "d3-selection";
import { type ZoomTransform, zoom, zoomIdentity } from "d3-zoom";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Icon, type IconName } from "./Icon";

export interface Zoom {
  view: ZoomTransform;
  /** Whether the user has moved the view since it was last fitted. */
  isMoved: RefObject<boolean>;
  set: (k: number, x: number, y: number) => void;
  scale: (factor: number) => void;
  onKeyDown: (event: KeyboardEvent) => void;
}

const PAN: Record<string, [number, number]> = {
  ArrowLeft: [40, 0],
  ArrowRight: [-40, 0],
  ArrowUp: [0, 40],
  ArrowDown: [0, -40],
};

export function useZoom(
  stage: RefObject<HTMLDivElement | null>,
  extent: [number, number],
  pans: (press: MouseEvent) => boolean = () => true,
): Zoom {
  const [view, setView] = useState(zoomIdentity);
  const [isMoved, mayPan] = [useRef(false), useRef(pans)];
  mayPan.current = pans;
  const behaviour = useMemo(
    () =>
      zoom<HTMLDivElement, unknown>()
        .scaleExtent(extent)
        .clickDistance(3)
        .wheelDelta((event) => Math.max(-0.4, Math.min(-event.deltaY * 0.01, 0.4)))
        .filter((event) =>
          event.type === "wheel"
            ? event.ctrlKey || event.metaKey
            : event.type !== "dblclick" &&
              !event.button &&
              !event.target.closest("button, input") &&
              mayPan.current(event),
        )
        .on("zoom", (event) => {
          if (event.sourceEvent) isMoved.current = true;
          setView(event.transform);
        }),
    [],
  );
  const selection = () => select(stage.current as HTMLDivElement);
  useLayoutEffect(() => void selection().call(behaviour), []);
  const scale = (factor: number) => {
    isMoved.current = true;
    behaviour.scaleBy(selection(), factor);
  };
  return {
    view,
    isMoved,
    scale,
    set: (k, x, y) => behaviour.transform(selection(), zoomIdentity.translate(x, y).scale(k)),
    onKeyDown(event) {
      const step = PAN[event.key];
      if (event.target !== stage.current || !(step || /^[-+=]$/.test(event.key))) return;
      event.preventDefault();
      if (!step) return scale(event.key === "-" ? 1 / 1.4 : 1.4);
      isMoved.current = true;
      behaviour.translateBy(selection(), step[0] / view.k, step[1] / view.k);
    },
  };
}

/** They need no kernel, so they work in a snapshot too. */
export function ZoomButtons({ zoom, fit }: { zoom: Zoom; fit: () => void }) {
  const buttons: [IconName, string, () => void][] = [
    ["minus", "Zoom out", () => zoom.scale(1 / 1.4)],
    ["plus", "Zoom in (Ctrl+wheel)", () => zoom.scale(1.4)],
    ["fit", "Show all", fit],
  ];
  return (
    <div class="rn-zoom">
      {buttons.map(([icon, label, onClick]) => (
        <button
          type="button"
          key={icon}
          class="rn-button rn-bare"
          data-repeats
          title={label}
          aria-label={label}
          onClick={onClick}
        >
          <Icon name={icon} />
        </button>
      ))}
    </div>
  );
}
