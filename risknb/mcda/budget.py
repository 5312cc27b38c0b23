"""What a budget buys: the repairs that remove most risk, beside funding from the top down."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from risknb.core.checks import as_column, as_number, as_table, plain
from risknb.core.columns import Flags, Floats, Integers, numbers_of
from risknb.core.errors import InputError, warn
from risknb.core.meanings import column_named, measured
from risknb.core.wording import count, listing, show
from risknb.io.records import Record
from risknb.mcda.knapsack import pack

_NEGLIGIBLE = 1e-4
_ROUNDING = 1e-12  # A sum may exceed its budget by this share, so that 0.1 + 0.2 fits into 0.3.


@dataclass(frozen=True)
class Cost(Record):
    """A repair's cost: a column times a `unit_cost`, or with no column, the same for all.

    >>> Cost("length_m", 8000).of({"length_m": [10, 25]}).tolist()
    [80000.0, 200000.0]
    """

    column: Hashable
    unit_cost: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "column", plain(self.column))
        object.__setattr__(self, "unit_cost", as_number(self.unit_cost, "The unit cost", 0))
        if not self.unit_cost:
            raise InputError("The unit cost is 0. No repair is free; give a cost above 0.")

    def of(self, table: Any) -> pd.Series:
        """Each asset's cost."""
        table = as_table(table)
        if self.column is None:
            return pd.Series(self.unit_cost, table.index, name="cost")
        amounts = measured(table[column_named(table, self.column)])
        return pd.Series(amounts * self.unit_cost, table.index, name="cost")

    def __str__(self) -> str:
        if self.column is None:
            return f"{show(self.unit_cost)} each"
        return f"{show(self.column)} × {show(self.unit_cost)}"


def as_cost(cost: Cost | Hashable) -> Cost:
    """A cost, from itself or from the name of a column of costs."""
    return cost if isinstance(cost, Cost) else Cost(cost)


@dataclass(frozen=True)
class Repairs:
    """What each repair removes and costs, and whether a rule demands it, for any budget."""

    index: pd.Index
    benefits: Floats
    costs: Floats
    must: Flags
    ranks: Integers | None = None
    """The assets' ranks by risk. Without them, the benefits give the order."""

    @classmethod
    def of(cls, benefits: Any, costs: Any, must_fix: Any = None) -> Self:
        """From Series, which are matched by label, or from lists."""
        gains = as_column(benefits, "benefits")
        if gains.hasnans:
            raise InputError(f"The benefit of {listing(gains.index[gains.isna()], 3)} is missing.")
        prices = numbers_of(as_column(costs, "costs", gains.index))
        must = as_column(False if must_fix is None else must_fix, "must_fix", gains.index)
        if must.hasnans or not must.astype(object).isin([True, False]).all():
            raise InputError("must_fix needs True or False for every asset.")
        return cls(gains.index, numbers_of(gains), prices, must.to_numpy(bool))

    @cached_property
    def priced(self) -> Flags:
        """Whether each cost is known. A cost of 0 or less is taken for a gap."""
        return self.costs > 0

    @cached_property
    def committed(self) -> float:
        """What the must-fix repairs cost."""
        return float(self.costs[self.must & self.priced].sum())

    def unpriced(self, among: Flags | bool = True) -> str | None:
        """Words for the assets that have no cost, if there are any."""
        labels = self.index[~self.priced & among]
        return f"{count(len(labels), 'asset')} ({listing(labels, 3)})" if len(labels) else None

    def shortfall(self, budget: float) -> str | None:
        """Words for a budget that is too small for the must-fix list."""
        if self.committed <= budget * (1 + _ROUNDING):
            return None
        return (
            f"The must-fix list costs {show(self.committed)}, which is "
            f"{show(self.committed - budget)} more than the budget."
        )

    def best(self, budget: float) -> tuple[Flags, float]:
        """The repairs that remove most, and the share more that has not been ruled out."""
        if self.shortfall(budget):
            return self._backlog(budget), 0.0
        chosen, free = self.must & self.priced, self._open
        room = max(budget * (1 + _ROUNDING) - self.committed, 0)
        chosen[free], unproven = pack(self.benefits[free], self.costs[free], room)
        return chosen, unproven / (abs(self.benefits[chosen].sum()) or 1)

    def top_down(self, budget: float) -> Flags:
        """The must-fix repairs, then the riskiest, until the next does not fit."""
        if self.shortfall(budget):
            return self._backlog(budget)
        queue, chosen = self.queue(by_value=False), np.zeros(len(self.index), dtype=bool)
        chosen[queue[self.costs[queue].cumsum() <= budget * (1 + _ROUNDING)]] = True
        return chosen

    def queue(self, by_value: bool) -> Integers:
        """The must-fix repairs by rank, then the others by rank, or by benefit for the money."""
        rest = self._open
        merit = self.benefits[rest] / self.costs[rest] if by_value else self._urgency[rest]
        return np.concatenate([self._must_by_rank, rest[np.argsort(-merit, kind="stable")]])

    def curve(self, by_value: bool) -> pd.DataFrame:
        """The `cost` and `benefit` so far along the queue. By value, no choice lies above it."""
        queue = self.queue(by_value)
        sums = {"cost": self.costs[queue].cumsum(), "benefit": self.benefits[queue].cumsum()}
        return pd.DataFrame(sums, self.index[queue])

    def _backlog(self, budget: float) -> Flags:
        """The must-fix repairs in rank order. One that no longer fits is passed over."""
        chosen, room = np.zeros(len(self.index), dtype=bool), budget * (1 + _ROUNDING)
        queue = self._must_by_rank
        for row, cost in zip(queue.tolist(), self.costs[queue].tolist(), strict=True):
            if cost <= room:
                chosen[row], room = True, room - cost
        return chosen

    @cached_property
    def _urgency(self) -> Floats:
        return self.benefits if self.ranks is None else -self.ranks.astype(np.float64)

    @cached_property
    def _must_by_rank(self) -> Integers:
        rows = np.flatnonzero(self.must & self.priced)
        return rows[np.argsort(-self._urgency[rows], kind="stable")]

    @cached_property
    def _open(self) -> Integers:
        return np.flatnonzero(self.priced & ~self.must & (self.benefits > 0))


def select_within_budget(
    benefits: Any, costs: Any, budget: float, must_fix: Any = None
) -> pd.Series:
    """Whether each repair is in the set with the most benefit that the budget can pay for.

    An asset whose cost is missing, 0 or negative is left out, with a warning. Those marked in
    `must_fix` are always chosen, and it is an error if they cannot be.

    >>> select_within_budget([10, 7, 7], [6, 5, 5], 10).tolist()
    [False, True, True]
    """
    repairs, budget = Repairs.of(benefits, costs, must_fix), as_number(budget, "The budget", 0)
    if lacking := repairs.unpriced(repairs.must):
        raise InputError(f"The must-fix list has no cost for {lacking}. Give each one.")
    if shortfall := repairs.shortfall(budget):
        raise InputError(
            f"{shortfall} Raise it, ease a rule, or have ValueModel.fund work down the list."
        )
    if lacking := repairs.unpriced():
        warn(f"The cost is missing or not above 0 for {lacking}. They are left out, not free.")
    chosen, unproven = repairs.best(budget)
    if unproven > _NEGLIGIBLE:
        warn(f"The search stopped at its limit. A choice up to {unproven:.2%} better may exist.")
    return pd.Series(chosen, repairs.index, name="funded")
