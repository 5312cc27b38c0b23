// Lays a page out for paper, just before it is printed. A browser runs no script once it has begun
// to print, so what is drawn to a measured width has to be drawn again before that.

const PRINTING = "data-rn-printing";
const UNROLLED = "data-rn-unrolled";
const SPLIT = "data-rn-split";
const BLOCK = "data-rn-block";
const WHOLE = "data-rn-whole";
/** What fits between the margins of A4 and of US Letter. */
const PAGE_HEIGHT = 940;

const all = <Found extends Element>(selector: string) => [
  ...document.querySelectorAll<Found>(selector),
];

function toPaper(): void {
  // Each widget's bundle has this listener, and the first one to be called does the whole page.
  if (document.documentElement.hasAttribute(PRINTING)) return;
  document.documentElement.toggleAttribute(PRINTING);
  const scrolling = all(".risknb *, .rn-rows").filter((box) =>
    /auto|scroll/.test(getComputedStyle(box).overflow),
  );
  for (const box of scrolling) box.toggleAttribute(UNROLLED);
  for (const table of all<HTMLTableElement>(`[${UNROLLED}] table`)) {
    const room = table.closest(`[${UNROLLED}]`)?.clientWidth ?? 0;
    if (table.offsetWidth > room + 1) split(table, room);
  }
  // A part that cannot fit would be moved to a new page, only to be broken there.
  const parts = all(`.risknb, .rn-below, .rn-captioned, [${BLOCK}]`);
  for (const part of parts.filter((each) => each.getBoundingClientRect().height < PAGE_HEIGHT))
    part.toggleAttribute(WHOLE);
}

function toScreen(): void {
  for (const block of all(`[${BLOCK}]`)) block.remove();
  for (const mark of [PRINTING, UNROLLED, SPLIT, WHOLE])
    for (const element of all(`[${mark}]`)) element.removeAttribute(mark);
}

const cellsOf = (table: HTMLTableElement) => [...table.rows].flatMap((row) => [...row.cells]);

/** Stand in for a wide table with blocks of its columns, each led by the rows' names. */
function split(table: HTMLTableElement, room: number): void {
  table.style.width = "max-content";
  const cells = cellsOf(table);
  const lefts = [...new Set(cells.map((cell) => cell.offsetLeft))].sort((a, b) => a - b);
  const edges = [...lefts, table.offsetWidth];
  const starts = cells.map((cell) => lefts.indexOf(cell.offsetLeft));
  table.style.width = "";
  const firstRow = [...(table.tBodies[0]?.rows[0]?.cells ?? [])];
  const names = Math.max(firstRow.findLastIndex((cell) => cell.tagName === "TH") + 1, 1);
  const span = (from: number, to: number) => (edges[to] ?? 0) - (edges[from] ?? 0);

  for (let from = names, to = from + 1; from < lefts.length; from = to++) {
    while (to < lefts.length && span(0, names) + span(from, to + 1) <= room) to++;
    const isKept = (column: number) => column < names || (from <= column && column < to);
    const block = table.cloneNode(true) as HTMLTableElement;
    cellsOf(block).forEach((cell, at) => {
      const columns = Array.from({ length: cell.colSpan }, (_, step) => (starts[at] ?? 0) + step);
      const kept = columns.filter(isKept).length;
      if (kept) cell.colSpan = kept;
      else cell.remove();
    });
    block.toggleAttribute(BLOCK);
    table.before(block);
  }
  table.toggleAttribute(SPLIT);
}

addEventListener("beforeprint", toPaper);
addEventListener("afterprint", toScreen);

/** Call back whenever the page has been laid out for paper, or for the screen again. */
export function onPrintLayout(callback: () => void): () => void {
  const listening = new AbortController();
  for (const event of ["beforeprint", "afterprint"])
    addEventListener(event, callback, { signal: listening.signal });
  return () => listening.abort();
}
