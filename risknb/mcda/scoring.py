"""A value model applied to a table, as arrays."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice
from risknb.core.columns import Flags, Floats, Integers, free_name
from risknb.core.meanings import Identity
from risknb.core.wording import count, listing, show
from risknb.mcda import ranks
from risknb.mcda.aggregation import Aggregation
from risknb.mcda.attribute import Attribute
from risknb.mcda.dominance import first_dominators
from risknb.mcda.values import Flag, Values


class Scores:
    """Totals and ranks for every row, and the rest on request."""

    def __init__(self, aggregation: Aggregation, values: Values) -> None:
        self.aggregation, self.table, self._source = aggregation, values.table, values
        _, self.values, self._flags = values(aggregation.leaves)
        self.attributes = list({leaf[0].column: leaf[0] for leaf in aggregation.leaves}.values())
        # einsum, not BLAS: a row's total must not depend on its position, even in the last bit.
        self.total: Floats = np.einsum("l,lr->r", aggregation.overall, self.values)
        self.total += aggregation.baseline
        self.ranks = ranks.rank(self.total)

    @property
    def identity(self) -> Identity:
        """What the rows are called."""
        return self._source.identity

    def column(self, attribute: Attribute) -> pd.Series:
        """An attribute's entries."""
        return self._source.column(attribute)

    @cached_property
    def order(self) -> Integers:
        """The rows from the first rank to the last."""
        return ranks.in_order(self.ranks)

    def utilities(self, rows: Integers | slice = slice(None)) -> Floats:
        """Each scenario's weighted sum before any rescaling, shape (scenarios, rows)."""
        sums: Floats = np.einsum("sl,lr->sr", self.aggregation.within, self.values[:, rows])
        return sums

    def frame(
        self, rows: Integers | slice = slice(None), added: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """A column a scenario, then `total`, `rank`, and any columns `added` for all rows."""
        names = [scenario.name for scenario in self.aggregation.scenarios]
        columns: dict[str, Any] = dict(zip(names, self.utilities()[:, rows], strict=True))
        columns |= {"total": self.total[rows].copy(), "rank": self.ranks[rows].copy()}
        for name, column in (added or {}).items():
            columns[free_name(name, columns)] = column[rows]
        return pd.DataFrame(columns, self.table.index[rows], copy=False)

    def contributions(
        self, by: str, rows: Integers | slice = slice(None)
    ) -> Mapping[Hashable, Floats]:
        """What each attribute or scenario adds to the total. Attributes omit the baseline."""
        weights = self.aggregation
        if as_choice(by, "way to split contributions", ["attribute", "scenario"]) == "scenario":
            added = (self.utilities(rows).T - weights.floors) * weights.slopes
            return {each.name: added[:, at] for at, each in enumerate(weights.scenarios)}
        return self._by_attribute(self.values[:, rows])

    def mean_contributions(self) -> Mapping[Hashable, Floats]:
        """What each attribute adds to the average row."""
        return self._by_attribute(self.values.mean(axis=1))

    def _by_attribute(self, values: Floats) -> Mapping[Hashable, Floats]:
        sums: dict[Hashable, Any] = {}
        weights = self.aggregation
        for (attribute, _), weight, leaf in zip(
            weights.leaves, weights.overall, values, strict=True
        ):
            sums[attribute.column] = sums.get(attribute.column, 0.0) + weight * leaf
        return sums

    @cached_property
    def flags(self) -> list[Flag]:
        """The entries that are unknown, beyond a scale or in doubt."""
        found = {(flag.attribute.column, flag.kind): flag for each in self._flags for flag in each}
        return list(found.values())

    def remark_on(self, flag: Flag, name: str) -> str:
        """A flag in words. Entries that are in doubt are quoted, with their assets."""
        assets = count(int(np.count_nonzero(flag.rows)), "asset")
        if flag.kind not in {"code", "stray"}:
            return f"{name} of {assets} is {flag.reason}"
        entries = " or ".join(map(show, self.column(flag.attribute)[flag.rows].unique()[:2]))
        labels = listing(self.identity.labels[flag.rows], 2)
        return f"{name} of {assets} ({labels}) is {entries}: {flag.reason}"

    def remarks(self, name_of: Callable[[Attribute], str]) -> list[str]:
        """In words: the flags, and the attributes that add nothing."""
        flags = (flag for flag in self.flags if flag.kind != "clipped")
        flagged = [self.remark_on(flag, name_of(flag.attribute)) for flag in flags]
        return flagged + self.remarks_on_flat(name_of)

    def remarks_on_flat(self, name_of: Callable[[Attribute], str]) -> list[str]:
        """In words: the attributes that add nothing."""
        flat = [name_of(each) for each in self.attributes if each.function.is_flat]
        return [f"{name} has the same value throughout, so adds nothing" for name in flat]

    @cached_property
    def flagged(self) -> Flags:
        """Whether each row has any flag but for an entry that is clipped."""
        flagged = np.zeros(len(self.total), dtype=bool)
        for flag in self.flags:
            if flag.kind != "clipped":
                flagged |= flag.rows
        return flagged

    @property
    def has_unknowns(self) -> bool:
        """Whether any entry is unknown."""
        return any(flag.kind == "unknown" for flag in self.flags)

    @cached_property
    def total_range(self) -> tuple[Floats, Floats]:
        """Each row's total with its unknown entries at their best, and at their worst."""
        lowest, highest = self.total.copy(), self.total.copy()
        unknown = {flag.attribute: flag.rows for flag in self.flags if flag.kind == "unknown"}
        for attribute, rows in unknown.items():
            # An entry has one value, also where it raises one scenario's risk and lowers another's.
            changes = np.zeros(2)
            for (other, falling), weight in zip(
                self.aggregation.leaves, self.aggregation.overall, strict=True
            ):
                if other == attribute and not attribute.function.is_flat:
                    ends = np.array(attribute.function.value_range)
                    risks = 1 - ends if falling else ends
                    changes += weight * (risks - attribute.risk_of_unknown(falling))
            lowest[rows] += min(changes.min(), 0)
            highest[rows] += max(changes.max(), 0)
        return lowest, highest

    def needing_data(self, top: int) -> Flags:
        """Whether each row has unknown entries that could put it in the top, or keep it there."""
        if not self.has_unknowns:
            return np.zeros(len(self.total), dtype=bool)
        lowest, highest = self.total_range
        last_in_top = self.total[self.order[min(top, len(self.order)) - 1]]
        needing: Flags = (highest > lowest) & (highest >= last_in_top - ranks.TIE)
        return needing

    def ranges(self, top: int) -> dict[str, Any]:
        """The columns `lowest`, `highest` and `needs_data`."""
        lowest, highest = self.total_range
        return {"lowest": lowest, "highest": highest, "needs_data": self.needing_data(top)}

    @property
    def dominance_basis(self) -> str:
        """Scenarios if there are several; with one, all but the first row would be dominated."""
        return "scenarios" if len(self.aggregation.scenarios) > 1 else "attributes"

    def dominators(self, places: Integers, on: str) -> Integers:
        """For places in `order`, the highest-ranked row that dominates the row there, or -1."""
        # A row that dominates cannot rank lower, so nothing past the subject's tie is looked at.
        ordered = self.ranks[self.order]
        limits = np.searchsorted(ordered, ordered[places], side="right")
        rows = self.order[: limits.max()]
        on_scenarios = (
            as_choice(on, "basis of dominance", ["scenarios", "attributes"]) == "scenarios"
        )
        values = self.utilities(rows) if on_scenarios else self.values[:, rows]
        found = first_dominators(np.ascontiguousarray(values.T), places, limits)
        return np.where(found < 0, -1, rows[found])
