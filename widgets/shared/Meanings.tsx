// What each column is taken to mean, as risknb/widgets/meanings_picture.py draws it.
// A widget that uses these imports meanings.css, and answers the gesture `meaning`.
import { Button, Menu, useDraft } from "./controls";
import { useLink } from "./link";
import type { ColumnMeaning, Suspect } from "./parts";
import { useReveal } from "./reveal";
import { Table } from "./Table";

const ROLES: [role: ColumnMeaning["role"], text: string][] = [
  ["condition", "Condition"],
  ["measure", "Measure or state"],
  ["identifier", "Identifier"],
  ["name", "Name"],
  ["position", "Position"],
  ["text", "Free text"],
  ["result", "Result"],
];
const HEADS = ["Column", "Role", "Unit", "Worse end", "Codes for unknown", "Cap (“or more”)"];

/** A row a column. Every entry can be overruled. */
export function Meanings({ meanings }: { meanings: ColumnMeaning[] }) {
  return (
    <div ref={useReveal()} class="rn-meanings">
      <Table label="What the columns mean" heads={HEADS}>
        {meanings.map((meaning, column) => (
          <Row key={column} {...{ meaning, column }} />
        ))}
      </Table>
    </div>
  );
}

function Row({ meaning, column }: { meaning: ColumnMeaning; column: number }) {
  const link = useLink();
  const { name, label, ends, isDate } = meaning;
  const describes = ["condition", "measure"].includes(meaning.role);
  const isNumeric = describes && meaning.isNumeric;
  function control<Part extends keyof ColumnMeaning>(part: Part, title: string) {
    const key = `meaning-${column}-${part}`;
    return {
      label: `${title} of ${name}`,
      value: link.held(key, meaning[part]),
      onChange: (value: ColumnMeaning[Part]) =>
        link.act("meaning", { column, part, value }, { key, value }),
    };
  }
  return (
    <tr>
      <th scope="row" title={name}>
        <div class="rn-cut">{label}</div>
      </th>
      <td>
        <Menu {...control("role", "Role")} options={ROLES} waitsForEnter />
      </td>
      <td>{isNumeric && <Typed {...control("unit", "Unit")} />}</td>
      <td>
        {describes && ends && (
          <Menu<ColumnMeaning["worse"]>
            {...control("worse", "Worse end")}
            options={[
              [null, "–"],
              ["low", ends[0]],
              ["high", ends[1]],
            ]}
          />
        )}
      </td>
      <td>{describes && !isDate && <Typed {...control("unknown", "Unknown codes")} />}</td>
      <td>{isNumeric && <Typed {...control("cap", "Cap")} />}</td>
    </tr>
  );
}

interface TypedProps {
  label: string;
  value: string;
  onChange: (text: string) => void;
}

/** A text field that may be emptied. */
function Typed({ label, value, onChange }: TypedProps) {
  const draft = useDraft(value, onChange, true);
  return <input type="text" class="rn-field" aria-label={label} placeholder="–" {...draft} />;
}

/** Numbers that look like codes, each with the one click that settles it. */
export function Suspects({ suspects }: { suspects: Suspect[] }) {
  const link = useLink();
  const settle = (column: number, value: number[]) => () =>
    link.act("meaning", { column, part: "unknown", value });
  return (
    <>
      {suspects.map(({ column, codes, text }) => (
        <div key={column} class="rn-message rn-suspect">
          <span>{text}</span>
          <Button onClick={settle(column, codes)}>Treat as unknown</Button>
          <Button onClick={settle(column, [])}>Keep as a number</Button>
        </div>
      ))}
    </>
  );
}
