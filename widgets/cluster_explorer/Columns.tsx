import { useState } from "preact/hooks";
import { Button } from "../shared/controls";
import { useLink } from "../shared/link";
import { Meanings } from "../shared/Meanings";
import { useReveal } from "../shared/reveal";
import { Slider } from "../shared/Slider";
import type { Parts } from "./parts";

type Panel = "Columns" | "Meanings";

/** Which columns the distance uses, how much each weighs, and what each is taken to mean. */
export function Columns({ columns, meanings }: Pick<Parts, "columns" | "meanings">) {
  const [open, setOpen] = useState<Panel | null>(null);
  const list = useReveal(open);
  const opener = (panel: Panel) => (
    <Button
      icon="chevron"
      expanded={open === panel}
      onClick={() => setOpen(open === panel ? null : panel)}
    >
      {panel}
    </Button>
  );
  const used = columns.filter(({ weight }) => weight > 0);
  const names = used.map(({ name, weight }) => (weight === 1 ? name : `${name} ×${weight}`));
  const unused = columns.length - used.length;
  return (
    <div class="rn-columns">
      <div class="rn-chosen-columns">
        {opener("Columns")}
        <span class="rn-cut" title={names.join(", ")}>
          {names.join(", ")}
        </span>
        {unused > 0 && <span class="rn-tag">{unused} left out</span>}
        <div class="rn-tools">{opener("Meanings")}</div>
      </div>
      {open === "Meanings" && meanings && <Meanings meanings={meanings} />}
      {open === "Columns" && (
        <div ref={list} class="rn-column-list">
          {columns.map((column, position) => (
            <Column key={position} {...{ column, position }} />
          ))}
        </div>
      )}
    </div>
  );
}

function Column({ column, position }: { column: Parts["columns"][0]; position: number }) {
  const link = useLink();
  const details = { column: position };
  const key = `use${position}`;
  const isUsed = link.held(key, column.weight > 0);
  return (
    <div class="rn-column">
      <label title={column.name}>
        <input
          type="checkbox"
          checked={isUsed}
          onChange={() =>
            link.act("weight", { ...details, weight: +!isUsed }, { key, value: !isUsed })
          }
        />
        <span class="rn-cut">{column.name}</span>
      </label>
      <button
        type="button"
        class="rn-only"
        aria-label={`Use only ${column.name}`}
        onClick={() => link.act("only", details)}
      >
        only
      </button>
      {column.weight > 0 ? (
        <Slider
          label={`Weight of ${column.name}`}
          value={column.weight}
          max={4}
          step={0.25}
          gesture={["weight", details, "weight"]}
          colour="var(--rn-accent)"
          onRelease
        />
      ) : (
        <span class="rn-note">{column.doubt}</span>
      )}
    </div>
  );
}
