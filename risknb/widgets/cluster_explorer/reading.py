"""The explorer's table under the user's `meanings`: which columns take part, and how."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self, TypedDict

import numpy as np
import pandas as pd

from risknb.clustering.features import default_kind, is_plain, non_features
from risknb.core.columns import Integers, kind_of, states_of
from risknb.core.errors import InputError
from risknb.core.meanings import (
    Meaning,
    declare,
    meanings_of,
    measured,
    stray_numbers,
    without_codes,
)
from risknb.core.wording import show
from risknb.widgets.dots import location_columns
from risknb.widgets.meanings_picture import (
    ColumnMeaning,
    Corrections,
    Suspect,
    draw_meanings,
    draw_suspects,
)
from risknb.widgets.row_names import RowNames


class Treatment(NamedTuple):
    """All that the distance takes from a column. Other meanings can change with no new sweep."""

    weight: float
    kind: str | None
    unknown: tuple[Hashable, ...]
    cap: float | None


class Doubts(TypedDict):
    """The doubtful numbers in the columns that take part."""

    suspects: list[Suspect]
    strays: list[str]


class Reading:
    """A table with some meanings stated. `kinds` are those that the user or an estimator chose."""

    def __init__(
        self, table: pd.DataFrame, stated: Corrections, metric: str, kinds: Mapping[Any, str]
    ) -> None:
        self.table = declare(table, stated)
        self.meanings = meanings_of(self.table)
        self.names = RowNames(self.table)
        self.location = location_columns(self.table)
        self._metric, self._kinds = metric, kinds
        self._strays: dict[Hashable, Integers] = {}

    @cached_property
    def left_out(self) -> dict[Hashable, str | None]:
        """For each column, why it is not clustered on unless the user asks for it."""
        reasons = {name: meaning.why_not_a_feature for name, meaning in self.meanings.items()}
        usable = {}
        for name, meaning in self.meanings.items():
            if meaning.role == "position" or not meaning.why_not_a_feature:
                reasons[name] = self._fault_of(meaning)
                if reasons[name] is None:
                    usable[name] = meaning
        return reasons | non_features(usable)

    def columns_from(
        self, before: Self, weights: Mapping[Hashable, float]
    ) -> dict[Hashable, float]:
        """Columns that were chosen under other meanings. A new role takes one in or out."""
        changed = {
            name: 0 if self.left_out[name] else weights.get(name, 1)
            for name, meaning in self.meanings.items()
            if meaning.why_not_a_feature != before.meanings[name].why_not_a_feature
        }
        return {**weights, **changed}

    def treatments(self, weights: Mapping[Hashable, float]) -> dict[Hashable, Treatment]:
        """How each of these columns enters the distance."""
        return {
            name: Treatment(weights[name], self._kind(name), meaning.unknown, meaning.cap)
            for name, meaning in self.meanings.items()
            if name in weights
        }

    def named(self, rows: Integers) -> list[str]:
        """The rows at some positions, each with its name or road beside it."""
        pairs = zip(self.names.at(rows), self.names.beside(rows), strict=True)
        return [f"{own} ({beside})" if beside else own for own, beside in pairs]

    @cached_property
    def picture(self) -> list[ColumnMeaning]:
        """The table of meanings, as the browser draws it."""
        return draw_meanings(self.meanings)

    def flags(self, columns: Mapping[Hashable, float]) -> Doubts:
        """The doubtful numbers in these columns, as the browser draws them."""
        strayed = [name for name in columns if self._kind(name) == "clipped"]
        return {
            "suspects": draw_suspects(self.meanings, columns),
            "strays": [text for name in strayed if (text := self._about_strays(name))],
        }

    def _kind(self, name: Hashable) -> str | None:
        if name in self._kinds or self._metric != "gower":
            return self._kinds.get(name)
        return "clipped" if len(self._stray_rows(name)) else default_kind(self.meanings[name])

    def _stray_rows(self, name: Hashable) -> Integers:
        if name not in self._strays:
            column = self.table[name]
            has_numbers = kind_of(column) in {"numeric", "date"}
            self._strays[name] = np.flatnonzero(has_numbers and stray_numbers(measured(column)))
        return self._strays[name]

    def _about_strays(self, name: Hashable) -> str:
        """The strays in words. Those that are flagged as codes need no second flag."""
        meaning, rows = self.meanings[name], self._stray_rows(name)
        rows = rows[~meaning.column.iloc[rows].isin(meaning.suspected).to_numpy()]
        if not len(rows):
            return ""
        more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
        value, where = show(meaning.column.iloc[rows[0]]), self.named(rows[:1])[0]
        return (
            "Far from the rest, and so counted as the end of the scale: "
            f"{meaning.label} of {value} at {where}{more}."
        )

    def _fault_of(self, meaning: Meaning) -> str | None:
        """Why a column cannot tell rows apart, whatever its role."""
        try:
            known = without_codes(meaning.column).dropna()
            distinct = len(np.unique(states_of(known)[0]))
        except InputError:
            return "not comparable"
        if self._metric != "gower" and not is_plain(meaning):
            return "not plain numbers"
        if distinct < 2:
            return "all alike" if distinct else "empty"
        return "mostly missing" if len(known) * 2 < len(meaning.column) else None
