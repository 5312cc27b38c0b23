import { useState } from "preact/hooks";
import { Button, Chip } from "../shared/controls";
import { useLink } from "../shared/link";
import { Meanings } from "../shared/Meanings";
import type { Parts } from "./parts";
import { RuleForm } from "./RuleForm";

type Panel = "filter" | "meanings" | null;

/** Which assets are ranked, and what their columns are taken to mean. */
export function Scope({ about, columns, meanings }: Pick<Parts, "about" | "columns" | "meanings">) {
  const link = useLink();
  const [panel, setPanel] = useState<Panel>(null);
  const toggle = (wanted: Panel) => ({
    expanded: panel === wanted,
    onClick: () => setPanel(panel === wanted ? null : wanted),
  });
  return (
    <div class="rn-scope">
      <div class="rn-line-of">
        {about.ticked && <span class="rn-tag rn-ticked">{about.ticked}</span>}
        {about.filters.map((text) => (
          <Chip
            key={text}
            label={`Remove the filter ${text}`}
            onRemove={() => link.act("remove_filter", { text })}
          >
            Only if {text}
          </Chip>
        ))}
        {columns && (
          <div class="rn-tools">
            {columns.length > 0 && (
              <Button label="Rank only some of the assets" {...toggle("filter")}>
                Filter
              </Button>
            )}
            <Button label="See and correct what each column means" {...toggle("meanings")}>
              Meanings
            </Button>
          </div>
        )}
      </div>
      {panel === "filter" && columns && (
        <RuleForm
          {...{ columns }}
          lead="Rank an asset only if"
          button="Add filter"
          gesture="add_filter"
          onSent={() => setPanel(null)}
        />
      )}
      {panel === "meanings" && meanings && <Meanings {...{ meanings }} />}
    </div>
  );
}
