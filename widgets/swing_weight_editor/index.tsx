import { useState } from "preact/hooks";
import { Frame } from "../shared/Frame";
import { useLink } from "../shared/link";
import { mount } from "../shared/mount";
import { Candidates } from "./Candidates";
import type { Parts } from "./parts";
import { RankingPanel } from "./RankingPanel";
import { Scenarios } from "./Scenarios";
import { type Panel, Scope, ScopeButtons } from "./Scope";
import { Swings } from "./Swings";
import { ValueTree } from "./ValueTree";
import { BallotForm } from "./workshop/BallotForm";
import { bandsOf } from "./workshop/Stability";
import { Tabs } from "./workshop/Tabs";

function SwingWeightEditor({ parts }: { parts: Parts }) {
  const { about, candidates, tree, ranking, why, workshop, analysis, columns, meanings } = parts;
  const [ballot, setBallot] = useState<"open" | "closed" | null>(null);
  const isVoting = ballot === "open";
  const [panel, setPanel] = useState<Panel>(null);
  const bandOf = bandsOf(workshop, analysis);
  const [position, choose] = useState(0);
  const chosen = Math.min(position, (tree?.scenarios.length ?? 1) - 1);
  const scenario = tree?.scenarios[chosen];
  const hint = isVoting
    ? "Your own weights. Nobody sees them until all are revealed."
    : scenario
      ? "Score the worst swing 100 and the others against it. Click a row to see why it ranks there."
      : "Build a value model from the table’s columns. The ranking appears with the first one.";

  return (
    <Frame
      name="rn-editor"
      summary={about.summary}
      hint={hint}
      tools={!isVoting && <ScopeButtons {...{ columns, panel, setPanel }} />}
    >
      {!isVoting && <Scope {...{ about, columns, meanings, panel, setPanel }} />}
      {tree && isVoting ? (
        <BallotForm
          scenarios={tree.scenarios}
          ballots={workshop?.ballots ?? []}
          close={() => setBallot("closed")}
        />
      ) : tree && scenario && ranking && workshop ? (
        <>
          <ValueTree scenarios={tree.scenarios} {...{ chosen, choose }} />
          <div class="rn-halves">
            <div>
              <Scenarios {...{ tree, chosen, choose, bandOf }} canRescale={about.canRescale} />
              <Swings {...{ scenario, candidates, bandOf }} opened={parts.function} />
            </div>
            <RankingPanel {...{ ranking, why }} hasClusters={about.hasClusters} />
          </div>
          <Tabs
            {...{ workshop, analysis, why, columns }}
            reach={parts.reach}
            vote={() => setBallot("open")}
            hasVoted={ballot === "closed"}
          />
        </>
      ) : (
        <Start candidates={candidates} />
      )}
    </Frame>
  );
}

function Start({ candidates }: Pick<Parts, "candidates">) {
  const link = useLink();
  return (
    <div class="rn-start">
      <strong>What makes an asset risky?</strong>
      <span class="rn-muted">
        {candidates.length > 0
          ? "Choose the attribute that matters most. You can add the others next."
          : "This table has no column of numbers, yes/no or a few states in which the assets differ."}
      </span>
      <Candidates
        topics={candidates}
        onChoose={(column) => link.act("add_swing", { scenario: null, column })}
      />
    </div>
  );
}

const { live, snapshot } = mount(SwingWeightEditor, [
  "about",
  "candidates",
  "columns",
  "meanings",
  "tree",
  "ranking",
  "why",
  "function",
  "workshop",
  "analysis",
  "reach",
]);

export { snapshot };
export default live;
