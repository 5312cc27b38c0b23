import { ExportButtons, Menu, SearchField } from "../shared/controls";
import { percent, whole } from "../shared/format";
import { useLink } from "../shared/link";
import { Legend, Stack } from "../shared/marks";
import { WindowedList } from "../shared/WindowedList";
import { classColour, HIGH } from "./classes";
import type { Parts, Row } from "./parts";

type Props = Pick<Parts, "about" | "list" | "line"> & { selected: number | null };

export function List({ about, list, line, selected }: Props) {
  const link = useLink();
  const { sortBy, descending } = list;
  const feature = about.features.find(([name]) => name === sortBy);
  const sort = (by: string) =>
    link.act("set", {
      sort_by: by,
      descending: by === sortBy ? !descending : by !== "rank" && by !== "name",
    });
  const head = (by: string, text: string, name = "") => (
    <button
      type="button"
      class={`rn-cut ${name}`}
      aria-label={`Sort by ${text}`}
      aria-pressed={by === sortBy}
      disabled={link.frozen}
      onClick={() => sort(by)}
    >
      {text}
      {by === sortBy && (descending ? " ↓" : " ↑")}
    </button>
  );
  const classOf = ({ rank }: Row) =>
    `${rank > line.size ? "rn-waits" : "rn-visited"}${rank === line.size + +descending && sortBy === "rank" ? " rn-last" : ""}`;

  return (
    <div>
      <div class="rn-heading">
        <strong>Bridges</strong>
        <Menu
          label="Sort by a feature"
          value={feature?.[0] ?? "rank"}
          options={[["rank", "Sort by…"], ...about.features]}
          onChange={sort}
        />
        {!link.frozen && (
          <SearchField label="Find a bridge" onFind={(text) => link.act("find", { text })} />
        )}
      </div>
      <div
        class={`rn-table rn-computed${feature ? " rn-featured" : ""}${about.isNamed ? " rn-named" : ""}`}
        style={{ "--digits": whole(list.size).length }}
      >
        <div class="rn-row rn-note rn-column-heads">
          {head("rank", "#", "rn-figure")}
          {head("name", "Bridge")}
          {feature && head(...feature)}
          {head("class", "Class")}
          {head("chance", "High", "rn-figure")}
        </div>
        <WindowedList label="Bridges" window={list} {...{ selected, classOf }}>
          {({ rank, name, short, beside, chances, level, settled, feature }) => (
            <>
              <span class="rn-figure">{whole(rank)}</span>
              <span class="rn-name">
                <span class="rn-cut" title={name}>
                  {short}
                </span>
                {beside && (
                  <span class="rn-cut rn-note rn-beside" title={beside}>
                    {beside}
                  </span>
                )}
                {level === HIGH ? (
                  <span class="rn-tag rn-warned" title="It is known to have High defects">
                    poor
                  </span>
                ) : (
                  (level >= 0 || settled >= 0) && (
                    <span class="rn-tag">{settled >= 0 ? "settled" : "inspected"}</span>
                  )
                )}
              </span>
              {feature !== null && <span class="rn-cut">{feature}</span>}
              <span
                title={chances
                  .map((share, at) => `${about.classes[at]} ${percent(share)}`)
                  .join(", ")}
              >
                <Stack shares={chances} colourOf={classColour} />
              </span>
              <span class="rn-figure">{percent(chances[HIGH] ?? 0)}</span>
            </>
          )}
        </WindowedList>
      </div>
      <div class="rn-under">
        <Legend names={about.classes} colourOf={classColour} />
      </div>
      <div class="rn-line-of rn-under">
        <span class="rn-note">
          <span class="rn-tag">settled</span> its class is certain
        </span>
        {!link.frozen && <ExportButtons label="Export the plan" />}
      </div>
    </div>
  );
}
