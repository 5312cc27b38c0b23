// When the focused control goes, the focus stays in the widget.

/** The control that opened each panel. It has the focus back when the panel closes. */
export const openers = new WeakMap<Element, HTMLElement>();

/** An element, and its place among its siblings. */
type Step = [element: HTMLElement, parent: HTMLElement, place: number];

function trailTo(element: HTMLElement, view: HTMLElement): Step[] {
  const parent = element.parentElement;
  if (element === view || !parent) return [];
  return [[element, parent, [...parent.children].indexOf(element)], ...trailTo(parent, view)];
}

const tabStops = (elements: Element[]) =>
  elements
    .flatMap((each) => [each, ...each.querySelectorAll("*")] as HTMLElement[])
    .filter((each) => each.tabIndex >= 0);

/** The control itself if it has only moved, then its panel's opener, then its neighbours. */
function* heirs(trail: Step[]): Generator<HTMLElement | undefined> {
  yield trail[0]?.[0];
  for (const [element] of trail) if (!element.isConnected) yield openers.get(element);
  for (const [, parent, place] of trail) {
    if (!parent.isConnected) continue;
    const siblings = [...parent.children];
    yield* tabStops(siblings.slice(place));
    yield* tabStops(siblings.slice(0, place)).reverse();
  }
}

export function keepFocus(view: HTMLElement, signal: AbortSignal): void {
  let trail: Step[] = [];
  const hasFocus = () => view.contains(document.activeElement);

  function follow({ target }: FocusEvent) {
    trail = trailTo(target as HTMLElement, view);
  }
  /** A control that is removed may report this too, but by the next task it has an heir. */
  function onLeave() {
    setTimeout(() => {
      if (!hasFocus()) trail = [];
    });
  }
  const observer = new MutationObserver(() => {
    if (document.activeElement !== document.body) return;
    for (const heir of heirs(trail)) {
      heir?.focus({ preventScroll: true });
      if (hasFocus()) return;
    }
  });

  observer.observe(view, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
  view.addEventListener("focusin", follow, { signal });
  view.addEventListener("focusout", onLeave, { signal });
}
