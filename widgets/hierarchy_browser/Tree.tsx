import { useLayoutEffect, useRef } from "preact/hooks";
import { whole } from "../shared/format";
import { useWidth } from "../shared/hooks";
import { Icon } from "../shared/Icon";
import { useLink } from "../shared/link";
import { heatOf, shade, worded } from "./heat";
import type { Parts } from "./parts";

type Props = Pick<Parts, "tree" | "icicle"> & { selected: number };

export function Tree({ tree: { rows, found }, icicle, selected }: Props) {
  const link = useLink();
  const [list, width] = useWidth<HTMLDivElement>();
  const field = useRef<HTMLInputElement>(null);
  const select = (node: number) => link.act("select", { node });
  // The rows on screen may be those of an earlier text, so Python is asked.
  const find = (text: string) => text.trim() && link.act("find", { text });
  useLayoutEffect(() => {
    const [box, row] = [list.current, list.current?.querySelector<HTMLElement>("[aria-current]")];
    if (field.current && found === null && !link.isPending("search")) field.current.value = "";
    if (!box || !row) return;
    const margin = Math.min(box.clientHeight / 3, 90);
    if (row.offsetTop < box.scrollTop || row.offsetTop > box.scrollTop + box.clientHeight - margin)
      box.scrollTop = row.offsetTop - margin;
  }, [selected, found === null, width]);

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const buttons = [...(list.current?.querySelectorAll("button") ?? [])];
    if (!step) return;
    event.preventDefault();
    buttons[buttons.indexOf(event.target as HTMLButtonElement) + step]?.focus();
  }

  return (
    <div class="rn-browse">
      {!link.frozen && (
        <input
          ref={field}
          class="rn-field"
          placeholder="Find…"
          aria-label="Find a node"
          onInput={({ currentTarget }) => link.look("search", { text: currentTarget.value })}
          onKeyDown={(event) =>
            event.key === "Enter" ? find(event.currentTarget.value) : onKeyDown(event)
          }
        />
      )}
      {found !== null && (
        <div class="rn-note" role="status">
          {whole(found)} found{found > rows.length && ", the riskiest first"}
        </div>
      )}
      {/* biome-ignore lint/a11y: the arrow keys move between its buttons */}
      <div ref={list} class="rn-tree" role="group" aria-label="The hierarchy" onKeyDown={onKeyDown}>
        {rows.map((row, at) => {
          if ("more" in row)
            return (
              <div key={`more ${row.depth}`} class="rn-note" style={{ "--depth": row.depth + 1.4 }}>
                {whole(row.more)} more, less risky
              </div>
            );
          const { node, name, depth, value, heat, open, within } = row;
          return (
            <button
              type="button"
              key={node}
              style={{ "--depth": depth, "--colour": shade(heatOf(icicle, heat)) }}
              title={within ? `${within} / ${name}` : name}
              tabIndex={node === selected || at === 0 ? 0 : -1}
              aria-current={node === selected || undefined}
              aria-expanded={open ?? undefined}
              aria-disabled={link.frozen || undefined}
              onClick={() => select(node)}
            >
              <Icon name="chevron" />
              <i class="rn-swatch" />
              <span class="rn-cut">
                {name}
                {within && <span class="rn-note"> {within.split(" / ").reverse().join(", ")}</span>}
              </span>
              <span class="rn-note rn-computed">{worded(icicle.measure, value)}</span>
            </button>
          );
        })}
      </div>
    </div>
  );
}
