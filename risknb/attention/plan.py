"""An inspection plan: bridges in order, with a line under those that there is capacity for."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from risknb.attention.classes import CLASSES, HIGH, SETTLED, Sets, as_classes
from risknb.attention.roster import Roster
from risknb.core.checks import as_whole
from risknb.core.columns import ORIGIN, Floats, Integers, free_name
from risknb.core.meanings.names import key_of
from risknb.core.meanings.positions import position_columns

REASONS = ("known poor", "known High", "chance of High")


@dataclass(frozen=True, eq=False)
class Ranking:
    """What is known of each bridge, in the table's order. The arrays are read-only.

    Attributes
    ----------
    probabilities
        Shape (bridges, 5), from Low to High.
    sets
        The classes that the rules and the inspections leave possible.
    levels
        The defect level from 0 to 4, or -1.
    order
        The bridges' positions, most urgent first.
    """

    probabilities: Floats
    sets: Sets
    levels: NDArray[np.int8]
    order: Integers

    def __post_init__(self) -> None:
        for values in (self.probabilities, self.sets, self.levels, self.order):
            values.flags.writeable = False

    @cached_property
    def caught(self) -> Floats:
        """The expected number of High bridges among the first 0, 1, 2, ... of the order."""
        return np.concatenate([[0], self.probabilities[:, HIGH][self.order].cumsum()])

    @cached_property
    def poor(self) -> int:
        """How many bridges have the defect level High. They come first."""
        return int(np.count_nonzero(self.levels == HIGH))


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """The first `capacity` bridges of the order, and every bridge that is known to be poor.

    The order is: known poor; then by the chance of High; then by the expected class; then by the
    defect level; then as in the table. Expected numbers are sums of the chances of High, and are as
    good as those are.
    """

    capacity: int
    inspections: Mapping[Hashable, str]
    ranking: Ranking
    _roster: Roster = field(repr=False)

    @property
    def order(self) -> Integers:
        """The bridges' positions in the table, most urgent first."""
        return self.ranking.order

    @property
    def known_poor(self) -> int:
        """How many bridges stay on the plan at any capacity."""
        return self.ranking.poor

    @property
    def size(self) -> int:
        """How many bridges are on the plan: above `capacity` only if more are known poor."""
        return min(max(self.capacity, self.known_poor), len(self.order))

    @property
    def expected_high(self) -> float:
        """The expected number of High bridges in the whole table."""
        return float(self.ranking.caught[-1])

    @property
    def caught(self) -> float:
        """The expected number of High bridges on the plan."""
        return float(self.ranking.caught[self.size])

    @property
    def missed(self) -> float:
        """The expected number of High bridges that are not on it."""
        return self.expected_high - self.caught

    @property
    def share_caught(self) -> float:
        """The share of the expected High bridges that is caught; 1 if none can be High."""
        return self.caught / self.expected_high if self.expected_high else 1.0

    @property
    def share_missed(self) -> float:
        """The share that is not."""
        return 1 - self.share_caught

    def curve(self, points: int = 201) -> pd.DataFrame:
        """`caught` and `share_caught` by `capacity`, at even steps and at this plan's own."""
        total = len(self.order)
        steps = np.linspace(0, total, min(as_whole(points, "points", 2), total + 1)).round()
        capacities = np.union1d(steps, [self.known_poor, min(self.capacity, total)]).astype(int)
        caught = self.ranking.caught[np.maximum(capacities, self.known_poor)]
        shares = caught / self.expected_high if self.expected_high else np.ones(len(caught))
        return pd.DataFrame({"capacity": capacities, "caught": caught, "share_caught": shares})

    @cached_property
    def ranks(self) -> Integers:
        """Each bridge's place in the order, from 1, by its position in the table."""
        ranks = np.empty(len(self.order), np.intp)
        ranks[self.order] = np.arange(1, len(ranks) + 1)
        ranks.flags.writeable = False
        return ranks

    @property
    def table(self) -> pd.DataFrame:
        """Every bridge, most urgent first, with the columns of `rows`."""
        return self.rows(self.order)

    @property
    def visits(self) -> pd.DataFrame:
        """The bridges on the plan, with the columns of `rows`."""
        return self.rows(self.order[: self.size])

    @property
    def report(self) -> pd.DataFrame:
        """The `table` with all the bridges' own columns, indexed by their identity, for export.

        An own column that is named like one of the plan's, and says something else, is kept as
        "rank (inventory)" or the like.
        """
        report, bridges = self.table, self._roster.table.iloc[self.order]
        taken = list(report.columns)
        added = {
            _own(name, taken, bridges): column.array
            for name, column in bridges.items()
            if not (name in taken and column.equals(report[name]))
        }
        report = report.join(pd.DataFrame(added, report.index))
        has_identifier = self._roster.identity.column is not None
        return report.set_index(taken[0]) if has_identifier else report

    def rows(self, positions: Any) -> pd.DataFrame:
        """Some bridges, by position in the table: the window of a list, in any order.

        The index is the table's. Any identifier, name and road come first. Then come `rank`,
        `on_plan`, `reason`, the `likeliest` class, the chance of each class, the `settled` class,
        `defect_level`, `inspection`, and any coordinates.
        """
        ranking, positions = self.ranking, np.asarray(positions, np.intp)
        ranks, chances = self.ranks[positions], ranking.probabilities[positions]
        levels, settled = ranking.levels[positions], SETTLED[ranking.sets[positions]]
        reasons = np.select([ranks > self.size, levels == HIGH, settled == HIGH], [-1, 0, 1], 2)
        columns = {
            "rank": ranks,
            "on_plan": ranks <= self.size,
            "reason": pd.Categorical.from_codes(reasons, pd.Index(REASONS)),
            "likeliest": as_classes(HIGH - chances[:, ::-1].argmax(axis=1)),
            **dict(zip(CLASSES, chances.T, strict=True)),
            "settled": as_classes(settled),
            "defect_level": as_classes(levels),
            "inspection": self._entered.take(positions),
        }
        bridges, identity = self._roster.table, self._roster.identity
        names = [name for name in (identity.column, *identity.name_columns[:2]) if name is not None]
        first, last = (
            {_own(name, columns, bridges): bridges[name].array.take(positions) for name in own}
            for own in (names, position_columns(bridges) or ())
        )
        table = pd.DataFrame(first | columns | last, bridges.index[positions])
        table.attrs = {key: text for key, text in bridges.attrs.items() if key == ORIGIN}
        return table

    @cached_property
    def _entered(self) -> Any:
        results = sorted(set(self.inspections.values()))
        codes = np.full(len(self.order), -1, np.int8)
        positions: Any = [self._roster.position(bridge) for bridge in self.inspections]
        codes[positions] = [results.index(result) for result in self.inspections.values()]
        return pd.Categorical.from_codes(codes, pd.Index(results, dtype=str))

    def __repr__(self) -> str:
        return (
            f"Plan({self.size:,} of {len(self.order):,} bridges, {self.known_poor:,} known poor; "
            f"expected to catch {self.caught:,.1f} of {self.expected_high:,.1f} High, "
            f"{self.share_caught:.0%})"
        )

    def _repr_html_(self) -> str:
        return f"<p>{self!r}</p>{self.rows(self.order[:10]).round(3).to_html(na_rep='')}"


def _own(name: Hashable, results: Iterable[Hashable], bridges: pd.DataFrame) -> Hashable:
    """A name for one of the bridges' own columns that cannot be mistaken for a result's."""
    if key_of(name) not in map(key_of, results):
        return name
    return free_name(f"{name} (inventory)", bridges.columns)
