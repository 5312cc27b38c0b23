import { Button, Chip } from "../shared/controls";
import { useLink } from "../shared/link";
import { Meanings } from "../shared/Meanings";
import { useReveal } from "../shared/reveal";
import type { Parts } from "./parts";
import { RuleForm } from "./RuleForm";

export type Panel = "filter" | "meanings" | null;

type Props = Pick<Parts, "about" | "columns" | "meanings"> & {
  panel: Panel;
  setPanel: (panel: Panel) => void;
};

export function ScopeButtons({ columns, panel, setPanel }: Omit<Props, "about" | "meanings">) {
  const toggle = (wanted: Panel) => ({
    expanded: panel === wanted,
    onClick: () => setPanel(panel === wanted ? null : wanted),
  });
  return (
    <>
      {!!columns?.length && (
        <Button label="Rank only some of the assets" {...toggle("filter")}>
          Filter
        </Button>
      )}
      <Button label="See and correct what each column means" {...toggle("meanings")}>
        Meanings
      </Button>
    </>
  );
}

/** Which assets are ranked, and what their columns are taken to mean. */
export function Scope({ about, columns, meanings, panel, setPanel }: Props) {
  const link = useLink();
  const form = useReveal(panel);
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
      </div>
      {panel === "filter" && columns && (
        <div ref={form}>
          <RuleForm
            {...{ columns }}
            lead="Rank an asset only if"
            button="Add filter"
            gesture="add_filter"
            onSent={() => setPanel(null)}
          />
        </div>
      )}
      {panel === "meanings" && meanings && <Meanings {...{ meanings }} />}
    </div>
  );
}
