import { useState } from "preact/hooks";
import { Button, Menu, NumberField } from "../shared/controls";
import { useLink } from "../shared/link";
import type { Column } from "./parts";

const COMPARISONS: [string, string][] = [
  ["==", "is"],
  ["!=", "is not"],
  ["<", "<"],
  ["<=", "≤"],
  [">", ">"],
  [">=", "≥"],
];

interface Props {
  columns: Column[];
  /** The words before the condition, and those on the button. */
  lead: string;
  button: string;
  gesture: string;
  onSent?: () => void;
}

/** A condition on one column, for a must-fix rule or a filter. */
export function RuleForm({ columns, lead, button, gesture, onSent }: Props) {
  const link = useLink();
  const [draft, setDraft] = useState({ at: 0, comparison: "==", value: 0 });
  const { at, comparison, value } = draft;
  const { column, states, ordered } = (columns[at] ?? columns[0]) as Column;
  const setValue = (next: number) => setDraft({ ...draft, value: next });
  function choose(next: number) {
    // Who picks a column of yes and no mostly means yes.
    const yes = columns[next]?.states?.indexOf("yes") ?? -1;
    setDraft({ at: next, comparison: "==", value: Math.max(yes, 0) });
  }
  function send() {
    link.act(gesture, { column, comparison, number: value, state: states && value });
    onSent?.();
  }
  return (
    <div class="rn-line-of rn-rule-form">
      {lead}
      <Menu
        label="Column"
        value={at}
        options={columns.map(({ name }, each) => [each, name])}
        onChange={choose}
      />
      <Menu
        label="Comparison"
        value={comparison}
        options={COMPARISONS.slice(0, ordered ? 6 : 2)}
        onChange={(next) => setDraft({ ...draft, comparison: next })}
      />
      {states ? (
        <Menu label="State" value={value} options={[...states.entries()]} onChange={setValue} />
      ) : (
        <span class="rn-wide">
          <NumberField label="Number" value={value} onCommit={setValue} />
        </span>
      )}
      <Button icon="plus" onClick={send}>
        {button}
      </Button>
    </div>
  );
}
