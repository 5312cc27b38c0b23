"""The scores behind the editor's results and pictures."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from risknb.core.columns import Flags, Integers, free_name
from risknb.mcda.clusters import ClusterScores
from risknb.mcda.model import ValueModel
from risknb.mcda.scoring import Scores
from risknb.widgets.swing_weight_editor.scope import Scope


@dataclass(frozen=True)
class Standings:
    """Assets and clusters under one model, and their ranks before the latest gesture."""

    model: ValueModel
    assets: Scores
    scope: Scope
    top: int
    ranks_before: dict[str, Integers]
    must_fix: Flags | None

    @cached_property
    def clusters(self) -> ClusterScores | None:
        """The clusters' scores, if there are clusters."""
        groups = self.scope.groups
        return ClusterScores(groups, self.assets, self.top) if groups else None

    @cached_property
    def needing_data(self) -> Flags:
        """Whether each asset has unknown entries that could put it in the top."""
        return self.assets.needing_data(self.top)

    @property
    def ranks(self) -> dict[str, Integers]:
        """The present ranks, by level."""
        ranks = {"assets": self.assets.ranks}
        return ranks | {"clusters": self.clusters.scores.ranks} if self.clusters else ranks

    def ranking(self) -> pd.DataFrame:
        """The results, led by the column that identifies the assets, if the index does not."""
        return self.assets.identity.put_before(self.results(), self.assets.order)

    def results(self) -> pd.DataFrame:
        """A row an asset, riskiest first. The last column says whether it is flagged."""
        scores = self.assets
        frame = scores.frame(scores.order)
        if self.clusters:
            groups = self.clusters.groups
            frame[free_name("cluster", frame.columns)] = groups.names.take(
                groups.codes[scores.order]
            )
            frame[free_name("hidden", frame.columns)] = self.clusters.hidden[scores.order]
        if self.must_fix is not None:
            must = frame[free_name("must_fix", frame.columns)] = self.must_fix[scores.order]
            frame[free_name("listed", frame.columns)] = must | (frame["rank"] <= self.top)
        if scores.has_unknowns:
            for name, column in scores.ranges(self.top).items():
                frame[free_name(name, frame.columns)] = column[scores.order]
        frame[free_name("flagged", frame.columns)] = scores.flagged[scores.order]
        return frame
