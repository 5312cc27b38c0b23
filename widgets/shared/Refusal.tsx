import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./controls";
import { clamp } from "./format";
import type { Touch } from "./hand";
import { useLink } from "./link";
import { boxesAround } from "./reveal";

const GAP = 6;

/** Under the control, or over it where the window ends; always in the widget's visible part. */
function place(note: HTMLElement, view: HTMLElement, cause: Touch | undefined): void {
  const frame = view.getBoundingClientRect();
  const boxes = [frame, ...boxesAround(view)];
  const top = Math.max(...boxes.map((box) => box.top));
  const bottom = Math.min(...boxes.map((box) => box.bottom));
  const { offsetWidth: width, offsetHeight: height } = note;
  const control = cause?.box() ?? new DOMRect(frame.x, top);
  const [below, above] = [control.bottom + GAP, control.top - GAP - height];
  const inSight = clamp(below + height > bottom ? above : below, top, bottom - height);
  note.style.top = `${clamp(inSight - frame.top, 0, frame.height - height)}px`;
  note.style.left = `${clamp(control.left - frame.left, GAP, frame.width - width - 2 * GAP)}px`;
}

/** An error, by the control that caused it. It lies over the widget, so that nothing moves. */
export function Refusal({ text }: { text: string }) {
  const link = useLink();
  const ref = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const note = ref.current as HTMLElement;
    const view = note.closest(".risknb") as HTMLElement;
    // It is placed before the next paint, and again if a panel that opens moves the control.
    const observer = new ResizeObserver(() => place(note, view, link.cause));
    observer.observe(view);
    return () => observer.disconnect();
  }, [text]);

  return (
    <div ref={ref} class="rn-message rn-error rn-refusal">
      <span role="alert">{text}</span>
      <Button icon="close" label="Dismiss" onClick={() => link.act("dismiss", { notice: null })} />
    </div>
  );
}
