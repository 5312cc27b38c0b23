import { Choice, SearchField } from "../shared/controls";
import { colour, whole } from "../shared/format";
import { useLink } from "../shared/link";
import { Legend } from "../shared/marks";
import { Explanation } from "./Explanation";
import type { Ranking, View, Why } from "./parts";
import { RankingList } from "./RankingList";
import { Remarks } from "./Remarks";

const VIEWS = { all: "All", funded: "Funded", "must-fix": "Must-fix", "needs data": "Need data" };

interface Props {
  ranking: Ranking;
  why: Why | null;
  hasClusters: boolean;
}

export function RankingPanel({ ranking, why, hasClusters }: Props) {
  const link = useLink();
  const { level, split, legend, remarks, view, views } = ranking;
  return (
    <div class="rn-ranking">
      <div class="rn-heading">
        <strong>Ranking</strong>
        {hasClusters && (
          <Choice
            label="Rank"
            value={level}
            options={[
              ["assets", "Assets"],
              ["clusters", "Clusters"],
            ]}
            onChange={(next) => link.act("set", { level: next })}
          />
        )}
        {!link.frozen && (
          <Choice
            label="Split the bars by"
            value={split}
            options={[
              ["attribute", "By attribute"],
              ["scenario", "By scenario"],
            ]}
            onChange={(by) => link.act("split", { by })}
          />
        )}
        {!link.frozen && (
          <SearchField label="Find an asset" onFind={(text) => link.act("find", { text })} />
        )}
      </div>
      <Remarks remarks={remarks.filter(({ urgent }) => urgent)} />
      {views.length > 0 && (
        <div class="rn-views">
          <Choice<View>
            label="Assets in the list"
            value={view}
            options={[
              ["all", "All"],
              ...views.map(([name, size]): [View, string] => [
                name,
                `${VIEWS[name]} (${whole(size)})`,
              ]),
            ]}
            onChange={(next) => link.act("set", { view: next })}
          />
        </div>
      )}
      <Legend names={legend} colourOf={(slot) => partColour(split, slot)} />
      <RankingList
        key={level + view}
        {...{ ranking }}
        selected={why?.id ?? null}
        colourOf={(slot) => partColour(split, slot)}
      />
      {why && <Explanation why={why} />}
      <Remarks remarks={remarks.filter(({ urgent }) => !urgent)} />
    </div>
  );
}

/** Scenarios start further along the palette, so that they are not taken for attributes. */
const partColour = (split: Ranking["split"], slot: number) =>
  colour(split === "scenario" ? slot + 5 : slot);
