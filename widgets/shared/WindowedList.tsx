import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { clamp } from "./format";
import { useUniqueId, useWidth } from "./hooks";
import { useLink } from "./link";

const ROW = 21;
const VISIBLE = 15;
const OVERSCAN = 3;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

interface Props<Row> {
  label: string;
  window: { rows: Row[]; start: number; size: number };
  selected: number | null;
  classOf: (row: Row) => string;
  children: (row: Row) => ComponentChildren;
}

/** The kernel keeps the list; this draws the window that it sends, and asks for another on scroll. */
export function WindowedList<Row extends { id: number }>(props: Props<Row>) {
  const link = useLink();
  const id = useUniqueId();
  const [viewport, width] = useWidth<HTMLDivElement>();
  const { rows } = props.window;
  const start = link.frozen ? 0 : props.window.start;
  const size = link.frozen ? rows.length : props.window.size;
  const selected = link.held("selected", props.selected);
  const place = rows.findIndex((row) => row.id === selected);
  const startFor = (top: number) =>
    clamp(Math.floor(top / ROW / OVERSCAN - 1) * OVERSCAN, 0, size - rows.length);
  const select = (row: number | null) =>
    link.act("select", { row }, { key: "selected", value: row });

  // The window moves on its own after a search, or when another view scrolls.
  useLayoutEffect(() => {
    const element = viewport.current;
    if (
      element &&
      !link.isPending("scroll") &&
      Math.abs(startFor(element.scrollTop) - start) > OVERSCAN
    ) {
      element.scrollTop = start && (start + OVERSCAN) * ROW;
    }
  }, [start, width]); // A list that is not on the page yet has no width, and cannot scroll.

  useLayoutEffect(() => {
    const element = viewport.current;
    const top = (start + place) * ROW;
    if (element && place >= 0)
      element.scrollTop = clamp(element.scrollTop, top - (VISIBLE - 1) * ROW, top);
  }, [selected, width > 0]);

  function onScroll(event: Event) {
    const wanted = startFor((event.target as HTMLElement).scrollTop);
    if (wanted !== start || link.isPending("scroll")) link.look("scroll", { start: wanted });
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (step === undefined || link.frozen) return;
    event.preventDefault();
    const firstVisible = Math.ceil((viewport.current?.scrollTop ?? 0) / ROW) - start;
    const next = rows[place < 0 ? firstVisible : place + step];
    if (next) select(next.id);
  }

  return (
    <div
      ref={viewport}
      class="rn-list"
      role="listbox"
      tabIndex={0}
      aria-label={props.label}
      aria-activedescendant={place < 0 ? undefined : `${id}-${selected}`}
      style={{ height: `${Math.min(size, VISIBLE) * ROW}px`, "--length": `${size * ROW}px` }}
      {...{ onScroll, onKeyDown }}
    >
      {rows.map((row, at) => (
        // biome-ignore lint/a11y: the list takes the keys, through aria-activedescendant
        <div
          key={row.id}
          id={`${id}-${row.id}`}
          class={`rn-row ${props.classOf(row)}`}
          role="option"
          aria-selected={row.id === selected}
          aria-posinset={start + at + 1}
          aria-setsize={size}
          style={{ top: `${(start + at) * ROW}px` }}
          onClick={() => select(row.id === selected ? null : row.id)}
        >
          {props.children(row)}
        </div>
      ))}
    </div>
  );
}
