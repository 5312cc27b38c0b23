"""From a ranking to a programme: what each repair gains, and which repairs a budget funds."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from risknb.core.checks import names_in
from risknb.core.columns import Flags, Floats
from risknb.core.errors import unknown
from risknb.core.meanings import meaning_of
from risknb.core.meanings.names import key_of
from risknb.core.wording import count, show
from risknb.mcda.attribute import Attribute
from risknb.mcda.budget import Cost, Repairs
from risknb.mcda.scoring import Scores


def restored_by_repair(scores: Scores, restores: Iterable[Hashable] | None) -> list[Attribute]:
    """The attributes that a repair puts at their best: those named, or else those of condition."""
    if restores is None:
        roles = (meaning_of(scores.column(each)).role for each in scores.attributes)
        pairs = zip(scores.attributes, roles, strict=True)
        return [attribute for attribute, role in pairs if role == "condition"]
    wanted = {key_of(name): name for name in names_in(restores)}
    scored = {key_of(each.column): each for each in scores.attributes}
    for key in wanted.keys() - scored.keys():
        raise unknown(
            "attribute to restore called", wanted[key], (a.column for a in scored.values())
        )
    return [attribute for key, attribute in scored.items() if key in wanted]


def benefits(scores: Scores, restored: list[Attribute]) -> Floats:
    """Each repair's benefit: fall × (1 + importance), or the total if nothing is restored.

    The fall is what the total loses with the restored attributes at their best. The importance is
    the weighted mean value of the other swings. A repair does not remove traffic, but it is worth
    up to twice as much where the traffic is heaviest.
    """
    if not restored:
        return scores.total
    leaves, weights = scores.aggregation.leaves, scores.aggregation.overall
    is_restored = np.array([attribute in restored for attribute, _ in leaves])
    best = np.array([attribute.risk_range(falling)[0] for attribute, falling in leaves])
    above_best = scores.values[is_restored] - best[is_restored, np.newaxis]
    fall = np.einsum("l,lr->r", weights[is_restored], above_best.clip(min=0))
    others = np.where(is_restored, 0, weights)
    importance = np.einsum("l,lr->r", others / (others.sum() or 1), scores.values)
    gains: Floats = fall * (1 + importance.clip(min=0))
    return gains


@dataclass(frozen=True, eq=False)
class Funding:
    """The repairs of some scored assets and, given a budget, which of them it funds."""

    scores: Scores
    restored: list[Attribute]
    repairs: Repairs
    budget: float | None
    top: int

    @classmethod
    def of(
        cls,
        scores: Scores,
        cost: Cost,
        budget: float | None,
        must_fix: Flags | None,
        restores: Iterable[Hashable] | None,
        top: int,
    ) -> Self:
        """Price each repair, and find its benefit."""
        restored, costs = restored_by_repair(scores, restores), cost.of(scores.table).to_numpy()
        must = np.zeros(len(costs), dtype=bool) if must_fix is None else must_fix
        labels = scores.identity.labels
        repairs = Repairs(labels, benefits(scores, restored), costs, must, scores.ranks)
        return cls(scores, restored, repairs, budget, top)

    @cached_property
    def best(self) -> tuple[Flags, float]:
        """The funded repairs, and the share more benefit that has not been ruled out."""
        return self.repairs.best(self.budget or 0)

    def settled(self) -> Self:
        """The same funding, with the best choice made now and not when it is first asked for."""
        self.best  # noqa: B018
        return self

    @property
    def funded(self) -> Flags:
        """Whether each repair is in the best choice."""
        return self.best[0]

    @cached_property
    def top_down(self) -> Flags:
        """Whether each repair is funded by going down the ranking."""
        return self.repairs.top_down(self.budget or 0)

    def frame(self) -> pd.DataFrame:
        """A row an asset, in the table's order."""
        repairs = self.repairs
        cases = {
            "must-fix, funded": repairs.must & self.funded,
            "funded": self.funded,
            "must-fix, but has no cost": repairs.must & ~repairs.priced,
            "must-fix, beyond the budget": repairs.must,
            "has no cost": ~repairs.priced,
        }
        columns: dict[str, Any] = {
            "cost": repairs.costs,
            "benefit": repairs.benefits,
            "funded": self.funded,
            "top_down": self.top_down,
            "unpriced": ~repairs.priced,
            "outcome": np.select(list(cases.values()), list(cases), "not funded"),
        }
        return pd.DataFrame(columns, self.scores.table.index)

    def problems(self) -> list[str]:
        """In words: the must-fix repairs that the plan cannot hold."""
        repairs, found = self.repairs, []
        if self.budget is not None and (shortfall := repairs.shortfall(self.budget)):
            waiting = np.count_nonzero(repairs.must & repairs.priced & ~self.funded)
            found.append(
                f"{shortfall} It is funded in rank order as far as the money goes, which leaves "
                f"{count(int(waiting), 'repair')} waiting."
            )
        if lacking := repairs.unpriced(repairs.must):
            found.append(f"The must-fix list has no cost for {lacking}, so the plan omits them.")
        return found

    def remarks(self) -> list[str]:
        """In words: the other assets that the plan may be wrong to leave out."""
        repairs, found = self.repairs, []
        if lacking := repairs.unpriced(~repairs.must):
            found.append(f"The cost is missing or not above 0 for {lacking}: left out, not free.")
        doubtful = np.count_nonzero(self.scores.needing_data(self.top) & ~self.funded)
        if self.budget is not None and doubtful:
            found.append(
                f"Left unfunded: {count(int(doubtful), 'asset')} that could reach the top "
                f"{show(self.top)} once the missing data is known."
            )
        return found

    def basis(self) -> str:
        """In words: what a repair is taken to gain."""
        if not self.restored:
            return (
                "No attribute is restored by a repair, as a condition would be, so a repair's "
                "benefit is its asset's whole total."
            )
        names = ", ".join(attribute.name for attribute in self.restored)
        best = "its best" if len(self.restored) == 1 else "their best"
        return (
            f"A repair's benefit is the fall in total with {names} at {best}, times one plus "
            "the mean value of the other swings."
        )
