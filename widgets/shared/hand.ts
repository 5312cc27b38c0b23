// Notes which control the hand is on, and makes a double click on a button one click.
import type { Link } from "./link";

/** One use of a control. */
export interface Touch {
  control: Element;
  /** Where the control was. That of a large one, such as a map, is the spot that was pressed. */
  box: () => DOMRect;
  isByArrow: boolean;
}

const CONTROLS = "button, input, select, textarea, [role=option], [tabindex]";
const ONCE = "button:not([data-repeats]), [role=option]";
const TALL = 60;

function touchOf(event: Event): Touch {
  const control = (event.target as Element).closest(CONTROLS) as Element;
  const then = control.getBoundingClientRect();
  // A click that a key has made has no place.
  const press = event instanceof MouseEvent && (event.clientX || event.clientY) ? event : null;
  return {
    control,
    isByArrow: event instanceof KeyboardEvent && event.key.startsWith("Arrow"),
    box() {
      const now = control.isConnected ? control.getBoundingClientRect() : then;
      if (!press || now.height < TALL) return now;
      const [x, y] = [press.clientX + now.x - then.x, press.clientY + now.y - then.y];
      return new DOMRect(x - 8, y - 8, 16, 16);
    },
  };
}

export function followHand(view: HTMLElement, link: Link, signal: AbortSignal): void {
  const options = { capture: true, signal };

  // The second click is dropped wherever it lands: by then another control may be in that place.
  let isOnce = false;
  function dropRepeat(event: MouseEvent) {
    if (event.detail < 2) isOnce = !!(event.target as Element).closest(ONCE);
    else if (isOnce) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }
  for (const type of ["mousedown", "click", "dblclick"] as const)
    view.addEventListener(type, dropRepeat, options);

  function note(event: Event) {
    link.touch = touchOf(event);
  }
  for (const type of ["pointerdown", "click", "keydown", "change"])
    view.addEventListener(type, note, options);
}
