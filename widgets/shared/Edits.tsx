// What the user has to know about their edits: those set aside, and that they are not being kept.
import { useState } from "preact/hooks";
import { Button } from "./controls";
import { useLink } from "./link";
import { useReveal } from "./reveal";

const MOST_ROWS = 200;

export function NotKept() {
  const link = useLink();
  const { edits } = link.parts;
  if (!edits?.needsHost || link.isKept) return null;
  return (
    <div class="rn-message rn-warning rn-not-kept">
      <span>
        These edits are not saved with the notebook here, and end with the kernel. To keep them in a
        file, add <code>remember="edits.json"</code> to the widget's arguments and run its cell.
      </span>
    </div>
  );
}

export function SetAside() {
  const link = useLink();
  const [isOpen, setOpen] = useState(false);
  const list = useReveal<HTMLUListElement>(isOpen);
  const rows = link.parts.edits?.aside ?? [];
  const [first] = rows;
  if (!first) return null;
  const actions = (numbers: number[], what: string, all = "") => (
    <>
      <Button label={`Restore ${what}`} onClick={() => link.act("restore", { numbers })}>
        Restore{all}
      </Button>
      <Button label={`Delete ${what}`} onClick={() => link.act("discard", { numbers })}>
        Delete{all}
      </Button>
    </>
  );
  return (
    <div class="rn-message rn-warning rn-aside">
      <div class="rn-aside-row">
        <span class="rn-cut">
          <b>{rows.length === 1 ? "1 edit is" : `${rows.length} edits are`} set aside.</b>{" "}
          {!isOpen && first[2]}
        </span>
        {isOpen && rows.length > 1 && actions([], "all that are set aside", " all")}
        <Button expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Hide" : "Review"}
        </Button>
      </div>
      {isOpen && (
        <ul ref={list} aria-label="Edits set aside">
          {rows.slice(0, MOST_ROWS).map(([number, words, reason]) => (
            <li key={number} class="rn-aside-row">
              <span>
                {words}
                <div class="rn-note">{reason}</div>
              </span>
              {actions([number], words)}
            </li>
          ))}
          {rows.length > MOST_ROWS && (
            <li class="rn-note">
              <code>set_aside</code> lists the other {rows.length - MOST_ROWS}.
            </li>
          )}
        </ul>
      )}
    </div>
  );
}
