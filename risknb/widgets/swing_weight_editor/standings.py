"""The scores behind the editor's results and pictures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from risknb.core.columns import Flags, Integers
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
        scores, added = self.assets, dict[str, Any]()
        if self.clusters:
            groups = self.clusters.groups
            added["cluster"] = groups.names.take(groups.codes)
            added["hidden"] = self.clusters.hidden
        if self.must_fix is not None:
            added["must_fix"] = self.must_fix
            added["listed"] = self.must_fix | (scores.ranks <= self.top)
        if scores.has_unknowns:
            lowest, highest = scores.total_range
            added |= {"lowest": lowest, "highest": highest, "needs_data": self.needing_data}
        return scores.frame(scores.order, added | {"flagged": scores.flagged})
