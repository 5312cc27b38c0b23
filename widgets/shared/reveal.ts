// Brings what a click opens into view.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { openers } from "./focus";
import { useLink } from "./link";

const MARGIN = 12;

/** The window, and the boxes that cut off what an element shows beyond them. */
export function boxesAround(element: Element): DOMRect[] {
  const boxes = [new DOMRect(0, 0, innerWidth, innerHeight)];
  for (let at = element.parentElement; at && at !== document.body; at = at.parentElement)
    if (getComputedStyle(at).overflowY !== "visible") boxes.push(at.getBoundingClientRect());
  return boxes;
}

/** Scroll as little as will show the panel or, if it is too tall, its top. */
function show(panel: HTMLElement, most: number): void {
  const room = Math.min(...boxesAround(panel).map(({ height }) => height)) - 2 * MARGIN;
  const beyond = Math.max(panel.offsetHeight - Math.min(room, most), 0);
  const isCalm = matchMedia("(prefers-reduced-motion)").matches;
  panel.style.scrollMarginBlock = `${MARGIN}px ${MARGIN - beyond}px`;
  panel.scrollIntoView({ block: "nearest", behavior: isCalm ? "instant" : "smooth" });
}

/**
 * A ref for a panel that comes into view when the user opens it, or gives it another `subject`.
 * Only its first `most` pixels have to show. A change from code never scrolls the notebook.
 */
export function useReveal<Panel extends HTMLElement = HTMLDivElement>(
  subject: unknown = true,
  most = Infinity,
): RefObject<Panel | null> {
  const link = useLink();
  const ref = useRef<Panel>(null);
  useLayoutEffect(() => {
    const panel = ref.current;
    if (subject === null || !panel) return;
    // It may grow as its charts and answers arrive, so it is followed until the hand moves on.
    const observer = new ResizeObserver(() => {
      const focused = document.activeElement as HTMLElement;
      if (!panel.closest(".risknb")?.contains(focused)) return stop();
      if (!panel.contains(focused)) openers.set(panel, focused);
      if (!link.touch?.isByArrow) show(panel, most); // A list stays in view while keys step in it.
    });
    const listening = new AbortController();
    const stop = () => {
      observer.disconnect();
      listening.abort();
    };
    observer.observe(panel);
    for (const type of ["pointerdown", "keydown", "wheel"])
      addEventListener(type, stop, { signal: listening.signal, capture: true, passive: true });
    return stop;
  }, [subject]);
  return ref;
}
