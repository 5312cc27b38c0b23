import { Button } from "../shared/controls";
import type { Topic } from "./parts";

interface Props {
  topics: Topic[];
  /** The columns that are not on offer. */
  used?: number[];
  onChoose: (column: number) => void;
}

/** The columns that can be attributes, by topic. They are buttons: a <select> would add one at each arrow key. */
export function Candidates({ topics, used = [], onChoose }: Props) {
  return (
    <div class="rn-candidates">
      {topics.map(({ topic, columns }) => {
        const unused = columns.filter(({ column }) => !used.includes(column));
        return (
          unused.length > 0 && (
            <fieldset key={topic} aria-label={topic}>
              <span class="rn-muted">{topic}</span>
              <div class="rn-line-of">
                {unused.map(({ column, name, header }) => (
                  <Button key={column} label={`Column ${header}`} onClick={() => onChoose(column)}>
                    {name}
                  </Button>
                ))}
              </div>
            </fieldset>
          )
        );
      })}
    </div>
  );
}
