"""A table of bridges as plain arrays, from which the rules and the models read their inputs."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from risknb.attention.variables import OTHER, Variable
from risknb.attention.vocabulary import (
    DEFAULTS,
    FIRST_YEAR,
    IMPORTANCE,
    SOURCES,
    VARIABLES,
    feature_named,
)
from risknb.core.checks import as_table, plain
from risknb.core.columns import Floats
from risknb.core.errors import InputError, warn
from risknb.core.meanings import find_column, meaning_of, measured, renamed_to
from risknb.core.wording import listing
from risknb.core.years import latest_year

Options = NDArray[np.int16]
"""Each row's position among a variable's options."""

TOLD_OF = "risknb_told_of_gaps"
"""The key in a table's `attrs` for the features whose gaps its maker has warned about."""


class Column(NamedTuple):
    """Floats if `states` is None; otherwise codes into the states, with -1 at a gap."""

    cells: NDArray[Any]
    states: list[Any] | None

    @classmethod
    def of(cls, column: pd.Series, takes_numbers: bool) -> Self:
        """A table's column, with each distinct text held once."""
        if takes_numbers and column.dtype.kind in "iuf":
            return cls(measured(column), None)
        if codes_for_unknown := meaning_of(column).stated.get("unknown"):
            column = column.mask(column.isin(codes_for_unknown))
        if isinstance(column.array, pd.Categorical):
            return cls(column.array.codes, column.array.categories.tolist())
        try:
            codes, states = column.array.factorize()
        except TypeError:
            raise InputError(
                f"Column {column.name!r} holds lists or the like. Give one value a cell."
            ) from None
        small = np.min_scalar_type(-len(states) - 1)
        return cls(codes.astype(small), np.asarray(states, object).tolist())


@dataclass(frozen=True, eq=False)
class Inventory:
    """The columns that risknb knows.

    A quiet inventory has had its warnings already, and any inventory for the gaps in `told_of`.
    """

    index: pd.Index
    columns: Mapping[str, Column]
    is_quiet: bool = False
    told_of: tuple[str, ...] = ()

    @classmethod
    def of(cls, bridges: Any) -> "Inventory":
        """The inventory of a DataFrame, or of a dict of columns or of one bridge's values."""
        if isinstance(bridges, Inventory):
            return bridges
        table = renamed_to(as_bridges(bridges), VARIABLES)
        columns = {
            name: Column.of(table[name], variable.takes_numbers)
            for name, variable in VARIABLES.items()
            if name in table.columns
        }
        if not columns:
            raise InputError(
                "The table of bridges has none of the columns that describe a bridge. Name them "
                f"{listing(VARIABLES, len(VARIABLES))}."
            )
        for name in columns:
            _note_codes(table[name], VARIABLES[name])
        return cls(table.index, columns, told_of=tuple(str(table.attrs.get(TOLD_OF, "")).split()))

    def __len__(self) -> int:
        return len(self.index)

    def take(self, rows: Any) -> "Inventory":
        """Some rows, by position."""
        columns = {name: Column(c.cells[rows], c.states) for name, c in self.columns.items()}
        return Inventory(self.index[rows], columns, is_quiet=True)

    def one(self, row: int, changes: Mapping[str, Any]) -> "Inventory":
        """One bridge, with other values in some of its columns."""
        cells = {name: self.cell(name, row) for name in self.columns}
        for name, value in changes.items():
            if not pd.api.types.is_scalar(value):
                raise InputError(f"{name} is {value!r}. Give one number or text, or None.")
            cells[feature_named(name)] = None if pd.isna(value) else plain(value)
        first = np.zeros(1, np.int8)
        columns = {name: Column(first, [value]) for name, value in cells.items()}
        return Inventory(self.index[row : row + 1], columns, is_quiet=True)

    def cell(self, name: str, row: int) -> Any:
        """A cell as it was given, or None at a gap."""
        cells, states = self.columns[name]
        if states is None:
            return None if math.isnan(cells[row]) else float(cells[row])
        return None if cells[row] < 0 else states[cells[row]]

    def has(self, name: str) -> bool:
        """Whether an input is given, or follows from what is."""
        sources = SOURCES.get(name, (name,))
        return name in self.columns or name in DEFAULTS or all(s in self.columns for s in sources)

    def note_absent(self, names: Iterable[str], consequence: str) -> None:
        """Warn of inputs that have no column, which may be a misspelt one."""
        if not self.is_quiet and (absent := [name for name in names if not self.has(name)]):
            warn(
                f"The table of bridges has no column {listing(absent, 15)}, so {consequence}. "
                "Add or rename the column if you have it."
            )

    def quiet(self) -> "Inventory":
        """The same bridges, about which nothing more is warned."""
        return replace(self, is_quiet=True)

    def numbers(self, name: str) -> Floats:
        """A column's measurements: NaN at a gap, and where a cell only names a bin."""
        if name not in self.columns:
            return np.full(len(self), np.nan)
        return self._read(VARIABLES[name])[1]

    def options(self, variable: Variable) -> Options:
        """Each bridge's option, from the variable's own column or else from those it follows."""
        name = variable.name
        if name in self.columns:
            found, numbers = self._read(variable)
            if variable.limits:
                found = np.where(np.isnan(numbers), found, _binned(variable, numbers))
        else:
            found = np.full(len(self), variable.option_of(DEFAULTS.get(name)), np.int16)
        if name in SOURCES and (gaps := found == variable.unknown).any():
            return np.where(gaps, self._derived(variable), found)
        return found

    def years(self) -> Floats:
        """The later of the years built and rebuilt."""
        rebuilt = self.numbers("year_rebuilt")
        return np.fmax(self.numbers("year_built"), np.where(rebuilt > 0, rebuilt, np.nan))

    def _derived(self, variable: Variable) -> Options:
        match variable.name:
            case "period":
                return _binned(variable, self.years())
            case "mean_span_m":
                mean = self.numbers("length_m") / self.numbers("spans")
                longest = self.numbers("max_span_m")
                return _binned(variable, np.where(longest < mean, longest, mean))
            case "more_than_3_spans":
                spans = self.numbers("spans")
                return np.where(np.isnan(spans), variable.unknown, spans > 3).astype(np.int16)
        obstacle = VARIABLES["obstacle"]
        entities = [variable.option_of(IMPORTANCE.get(kind or "")) for kind in obstacle.options]
        return np.array(entities, np.int16)[self.options(obstacle)]

    def _read(self, variable: Variable) -> tuple[Options, Floats]:
        """The options that the cells spell, and the numbers that they give instead."""
        cells, states = self.columns[variable.name]
        if states is None:
            spelt, numbers = np.full(len(self), variable.unknown, np.int16), cells
        else:
            options, values = zip(*self._meanings(variable, cells, states), strict=True)
            spelt = np.array(options, np.int16).take(cells)
            if not variable.takes_numbers:
                return spelt, np.empty(0)
            numbers = np.array(values).take(cells)
        self._check_range(variable, numbers)
        return spelt, numbers

    def _check_range(self, variable: Variable, numbers: Floats) -> None:
        wrong = (numbers < variable.least) | np.isinf(numbers)
        wanted = f"a finite number from {variable.least:g} up"
        if variable.is_year:
            # A year rebuilt of 0 stands for never, which its `least` allows.
            wrong |= ((numbers > 0) & (numbers < FIRST_YEAR)) | (numbers > latest_year())
            wanted = f"a year of four digits, up to {latest_year()} ({FIRST_YEAR} for any older)"
        if wrong.any():
            raise InputError(
                f"Column {variable.name!r} is {numbers[wrong][0]:g} in row "
                f"{listing(self.index[wrong], 3)}. Give {wanted}, or leave it blank if it is "
                "unknown."
            )

    def _meanings(
        self, variable: Variable, codes: NDArray[Any], states: list[Any]
    ) -> list[tuple[int, float]]:
        meanings, strangers = [], []
        for code, state in enumerate([*states, None]):
            number = _number_in(state) if variable.takes_numbers else math.nan
            option = variable.option_of(state) if math.isnan(number) else variable.unknown
            if option is None and not (codes == code).any():  # A category that no row has.
                option = variable.unknown
            if option is None and OTHER in variable.values:
                option = variable.options.index(OTHER)
                strangers.append(state)
            if option is None:
                choices = [listing(variable.values, 12)] if variable.values else []
                choices += ["a number"] if variable.takes_numbers else []
                hint = " A count goes in the column 'spans'." if "3_spans" in variable.name else ""
                raise InputError(
                    f"Column {variable.name!r} has {state!r} in row "
                    f"{listing(self.index[codes == code], 3)}. Give {' or '.join(choices)}; or "
                    f"leave it blank if it is unknown.{hint}".replace("' and '", "', '")
                )
            meanings.append((option, number))
        if strangers and not self.is_quiet:
            warn(
                f"Column {variable.name!r} has {listing(strangers)}, taken as 'other', which the "
                f"rules do not cover. If it is misspelt, give one of {listing(variable.values, 9)}."
            )
        return meanings


def as_bridges(bridges: Any) -> pd.DataFrame:
    """A table of bridges, from a DataFrame, a dict of columns, or one bridge's values by name."""
    if isinstance(bridges, pd.Series):
        bridges = bridges.to_frame().T
    elif isinstance(bridges, Mapping) and all(map(pd.api.types.is_scalar, bridges.values())):
        bridges = [dict(bridges)]
    table = as_table(bridges, "table of bridges")
    if find_column(table, "design_type") and not find_column(table, "scheme"):
        raise InputError(
            "This table has the NBI's columns. Turn them into the rules' inputs first, with "
            "risknb.attention.from_nbi(table)."
        )
    return table


def _note_codes(column: pd.Series, variable: Variable) -> None:
    """Warn of numbers such as 999999 among the measurements. A year out of range is an error."""
    if variable.takes_numbers and not variable.is_year:
        codes = [code for code in meaning_of(column).suspected if code >= variable.least]
        if codes:
            warn(
                f"Column {variable.name!r} has {codes[0]:g}, which looks like a code for unknown, "
                f"and is taken as it is. If it is one, use risknb.with_meaning(table, "
                f"{variable.name!r}, unknown=[{codes[0]:g}]); if not, say unknown=[]."
            )


def _binned(variable: Variable, numbers: Floats) -> Options:
    bins = variable.thresholds.searchsorted(numbers, side="right").astype(np.int16)
    bins[np.isnan(numbers)] = variable.unknown
    return bins


def _number_in(cell: Any) -> float:
    try:
        return math.nan if isinstance(cell, bool) else float(cell)
    except (TypeError, ValueError):
        return math.nan
