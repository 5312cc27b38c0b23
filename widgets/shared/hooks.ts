import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { onPrintLayout } from "./print";

/** An element's width, also when it is first drawn in a hidden tab and revealed later. */
export function useWidth<Target extends HTMLElement>(): [RefObject<Target | null>, number] {
  const ref = useRef<Target>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => element.clientWidth && setWidth(element.clientWidth);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    const stopListening = onPrintLayout(measure);
    measure();
    return () => {
      observer.disconnect();
      stopListening();
    };
  }, []);
  return [ref, width];
}

/** A cleared canvas of this size in CSS pixels, sharp on any screen. */
export function penFor(canvas: HTMLCanvasElement | null, width: number, height: number, least = 1) {
  const [pen, ratio] = [canvas?.getContext("2d"), Math.max(devicePixelRatio, least)];
  if (!canvas || !pen || !width) return null;
  const size = { width: Math.round(width * ratio), height: Math.round(height * ratio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

/** Follow the pointer from a press to its release, wherever it goes. */
export function drag(
  press: PointerEvent,
  move: (event: PointerEvent) => void,
  release: () => void,
): void {
  if (press.button !== 0) return;
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  const end = () => {
    listening.abort();
    release();
  };
  window.addEventListener("pointermove", move, options);
  window.addEventListener("pointerup", end, options);
  window.addEventListener("pointercancel", end, options);
}

let made = 0;

/** An id that is unique on the page, across views and bundles. */
export function useUniqueId(): string {
  return useState(() => `rn-${Math.random().toString(36).slice(2)}-${++made}`)[0];
}
