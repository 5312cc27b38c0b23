"""The workshop's analyses of one state of the editor. Each is made when it is first asked for."""

import functools
from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from risknb.core.meanings.names import key_of
from risknb.core.progress import Progress
from risknb.mcda.acceptability import DRAWS, model_acceptability
from risknb.mcda.ballots import Ballot, Consensus
from risknb.mcda.budget import Cost
from risknb.mcda.funding import Funding
from risknb.mcda.rules import Rule
from risknb.widgets.swing_weight_editor.standings import Standings

SEED = 0


@dataclass(frozen=True)
class Workshop:
    """The standings, with the inputs that only the workshop reads."""

    standings: Standings
    where: tuple[Rule, ...]
    rules: tuple[Rule, ...]
    cost: Cost | None
    budget: float | None
    restores: tuple[Hashable, ...] | None
    ballots: tuple[Ballot, ...]
    """Those that have been revealed."""
    uncertainty: float | str

    def acceptability(self, progress: Progress) -> pd.DataFrame:
        """Rank acceptability, in the table's order."""
        scores, top = self.standings.assets, self.standings.top
        return model_acceptability(scores, top, self.uncertainty, DRAWS, SEED, progress)

    @functools.cached_property
    def consensus(self) -> Consensus | None:
        """What the ballots that fit the model make of the assets."""
        model = self.standings.model
        fitting = [each.on(model) for each in self.ballots if each.fits(model)]
        if not fitting:
            return None
        return Consensus(self.standings.assets.table, fitting, self.standings.top)

    @functools.cached_property
    def funding(self) -> Funding | None:
        """The repairs and what the budget makes of them, once they have a cost."""
        if self.cost is None:
            return None
        now = self.standings
        restores = self.restores
        if restores is not None:  # One that has left the model is restored again if it comes back.
            scored = {key_of(each.column) for each in now.assets.attributes}
            restores = tuple(column for column in restores if key_of(column) in scored)
        return Funding.of(now.assets, self.cost, self.budget, now.must_fix, restores, now.top)
