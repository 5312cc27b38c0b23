import { Button } from "../shared/controls";
import { Frame } from "../shared/Frame";
import { whole } from "../shared/format";
import { useLink } from "../shared/link";
import { Suspects } from "../shared/Meanings";
import { mount } from "../shared/mount";
import { Columns } from "./Columns";
import { MemberMap } from "./MemberMap";
import { Profiles } from "./Profiles";
import type { Parts } from "./parts";
import { SilhouetteCurve } from "./SilhouetteCurve";

function ClusterExplorer({ parts }: { parts: Parts }) {
  const link = useLink();
  const { choice, curve, columns, meanings, flags, profiles, dots, colours } = parts;
  const selected = link.held("selected", choice.selected);
  const select = (clusters: number[]) =>
    link.act("select", { clusters }, { key: "selected", value: clusters });
  const toggle = (cluster: number) => {
    const now = link.held("selected", choice.selected);
    select(now.includes(cluster) ? now.filter((each) => each !== cluster) : [...now, cluster]);
  };
  const rows = selected.reduce((sum, cluster) => sum + (profiles.rows[cluster]?.size ?? 0), 0);

  return (
    <Frame
      name="rn-explorer"
      summary={choice.summary}
      hint="Click the curve to choose the number of clusters. Tick clusters to select their rows."
    >
      <Columns {...{ columns, meanings }} />
      <Suspects suspects={flags.suspects} />
      {flags.strays.map((text) => (
        <div key={text} class="rn-warned rn-under">
          {text}
        </div>
      ))}
      <div class="rn-plots">
        <SilhouetteCurve curve={curve} k={choice.k} />
        <MemberMap {...{ dots, colours, choice, selected, toggle }} />
      </div>
      <div class="rn-heading">
        <strong>Profiles</strong>
        <span class="rn-note rn-cut">each cluster’s typical value, and how its members vary</span>
        {selected.length > 0 && (
          <div class="rn-tools">
            <span>
              {whole(rows)} {rows === 1 ? "row" : "rows"} selected
            </span>
            <Button onClick={() => select([])}>Clear</Button>
          </div>
        )}
      </div>
      <Profiles {...{ profiles, selected, toggle }} />
    </Frame>
  );
}

const { live, snapshot } = mount(ClusterExplorer, [
  "choice",
  "curve",
  "columns",
  "meanings",
  "flags",
  "profiles",
  "dots",
  "colours",
]);

export { snapshot };
export default live;
