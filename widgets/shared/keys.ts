// Which keys are the widget's, and which the notebook's.
import type { Link } from "./link";

/** Whether it holds an entry that Python has not been given. */
function isDraft(control: Element): boolean {
  const marked = control.closest("[data-draft]");
  if (marked) return marked.matches("[data-draft=true]");
  return control.matches("[placeholder]:not(:placeholder-shown)");
}

export function takeKeys(view: HTMLElement, link: Link, signal: AbortSignal): void {
  function onKeyDown(event: KeyboardEvent) {
    const target = event.target as Element;
    if (event.key === "Escape") {
      if (link.parts.frame.error) link.act("dismiss", { notice: null });
      return;
    }
    event.stopPropagation(); // JupyterLab would take the arrow keys from a slider.
    // Held on a cross, it would go on to remove each neighbour that the focus moves to.
    if (event.key === "Enter" && event.repeat) event.preventDefault();
    const command = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (command === "s") {
      // The notebook ignores every key that comes from inside the widget.
      const isTaken = !view.parentElement?.dispatchEvent(new KeyboardEvent("keydown", event));
      if (isTaken) event.preventDefault();
    } else if ((command === "z" || command === "y") && !isDraft(target)) {
      event.preventDefault();
      link.act(event.shiftKey || command === "y" ? "redo" : "undo");
    }
  }

  /** A page has one history of typing, so the browser's own undo would go on into a code cell. */
  function keepUndoInside(event: InputEvent) {
    const isOutside = !view.contains(event.target as Node);
    if (event.inputType.startsWith("history") && isOutside && view.matches(":focus-within")) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  /** Notebook 7 takes keys before they get here, unless the focused element itself opts out. */
  function optOut({ target }: FocusEvent) {
    (target as Element).setAttribute("data-lm-suppress-shortcuts", "true");
  }

  view.addEventListener("keydown", onKeyDown, { signal });
  view.addEventListener("focusin", optOut, { signal });
  window.addEventListener("beforeinput", keepUndoInside, { signal, capture: true });
}
