"""A table as the learning algorithms see it: its distinct rows, coded, with their counts."""

import json
import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from risknb.bayes.binning import binned_variables, numeric_columns
from risknb.bayes.counting_loops import Codes, Counts, Rows, configurations, occurrences, one_hot
from risknb.bayes.variables import MISSING, Variable, known, stated_codes
from risknb.core.checks import as_table, names_in
from risknb.core.columns import ORIGIN, Integers, kind_of, numbers_of, states_of
from risknb.core.errors import InputError, warn
from risknb.core.meanings import meaning_of
from risknb.core.wording import count, listing
from risknb.io.records import Record, decode

BINS = "risknb_bins"
"""The key in a binned table's `attrs` under which its bins travel."""
_MOST_NUMBERS_AS_STATES = 20


@dataclass(frozen=True, eq=False)
class Observations(Record):
    """`codes[variable, row]`, and how many of the table's rows each row stands for."""

    variables: tuple[Variable, ...]
    codes: Codes
    weights: Counts
    origin: str | None = None

    def __post_init__(self) -> None:
        # The compiled loops trust these, and a saved file may have been edited.
        is_sound = (
            self.codes.dtype == np.uint8
            and self.weights.dtype == np.int32
            and self.codes.shape == (len(self.variables), *self.weights.shape)
            and (self.codes.max(1) < self.sizes).all()
            and self.weights.min() > 0
        )
        if not is_sound:
            raise InputError("The rows do not fit the variables.")

    @classmethod
    def of(cls, table: Any, binning: Any = None) -> Self:
        """A table's rows. Without a `Binner`, numbers with many values get five quantile bins."""
        table = as_table(table)
        variables, codes = encoded(table, bins_for(table, binning))
        warn_of_gaps(table, variables, binning)
        return cls.distinct(variables, codes, table.attrs.get(ORIGIN))

    @classmethod
    def distinct(cls, variables: Sequence[Variable], codes: Codes, origin: str | None) -> Self:
        """Rows of codes, with the repeats merged."""
        sizes = np.array([len(variable.states) for variable in variables])
        keys, bound = configurations(codes, sizes, np.arange(len(sizes)))
        weights, example = np.bincount(keys, minlength=bound), np.zeros(bound, dtype=np.intp)
        example[keys] = np.arange(len(keys))
        kept = codes.take(example[weights > 0], axis=1)
        return cls(tuple(variables), kept, weights[weights > 0].astype(np.int32), origin)

    @cached_property
    def names(self) -> tuple[Hashable, ...]:
        """The variables' names."""
        return tuple(variable.name for variable in self.variables)

    @cached_property
    def sizes(self) -> Integers:
        """Each variable's number of states."""
        return np.array([len(variable.states) for variable in self.variables], dtype=np.intp)

    @cached_property
    def total(self) -> int:
        """The number of rows in the table."""
        return int(self.weights.sum())

    @cached_property
    def rows(self) -> Rows:
        """The arrays for the compiled loops."""
        starts = np.r_[0, self.sizes.cumsum()]
        return Rows(
            self.codes, self.weights, self.sizes, starts, *one_hot(self.codes, self.weights, starts)
        )

    def counts(self, family: Sequence[int]) -> Any:
        """The number of rows in each combination of some variables' states, an axis a variable."""
        shape = tuple(self.sizes[list(family)])
        cells = np.ravel_multi_index(tuple(self.codes[list(family)]), shape)
        return np.bincount(cells, self.weights, int(np.prod(shape))).reshape(shape)

    def resampled(self, random: np.random.Generator) -> Self:
        """A bootstrap sample."""
        drawn = np.repeat(np.arange(len(self.weights)), self.weights)
        weights = np.bincount(drawn[random.integers(len(drawn), size=len(drawn))])
        kept = np.flatnonzero(weights)
        return type(self)(
            self.variables, self.codes.take(kept, axis=1), weights[kept].astype(np.int32)
        )


def carried_bins(table: pd.DataFrame) -> dict[Hashable, Variable]:
    """The bins that travel with a binned table, for the columns that still fit them."""
    return {
        variable.name: variable
        for variable in decode(json.loads(table.attrs.get(BINS, "[]")))
        if variable.name in table.columns
        and {*table[variable.name].dropna().unique()} <= {*variable.states}
        and (variable.gap or not table[variable.name].hasnans)
    }


def bins_for(table: pd.DataFrame, binning: Any, rows: Any = None) -> dict[Hashable, Variable]:
    """The table's own bins and a binner's, which is fitted if need be, or afresh to some `rows`."""
    carried, chosen = carried_bins(table), slice(None) if rows is None else rows
    if binning is None:
        wanted = dict.fromkeys(numeric_columns(table, _MOST_NUMBERS_AS_STATES), 5)
        return carried | binned_variables(table.iloc[chosen], wanted)
    if not hasattr(binning, "variables_for"):
        raise InputError(f"binning is {binning!r}. Give a Binner, such as Binner('hartemink').")
    is_fitted = hasattr(binning, "variables_") and rows is None
    return carried | dict(binning.variables_ if is_fitted else binning.variables_for(table, chosen))


def encoded(
    table: pd.DataFrame, binned: Mapping[Hashable, Variable]
) -> tuple[tuple[Variable, ...], Codes]:
    """A variable for each column, with the states that occur, and every row's codes."""
    variables, codes = [], np.empty(table.shape[::-1], dtype=np.uint8)
    for at, (name, column) in enumerate(table.items()):
        if why := meaning_of(column).why_not_a_feature or (
            "dates" if kind_of(column) == "date" else None
        ):
            raise InputError(
                f"Column {name!r} holds {why}, which cannot be a network's variable. Drop it, or "
                "make it categorical if its values really are states."
            )
        variable, found = (
            (binned[name], binned[name].encode(column))
            if name in binned
            else _states(known(column))
        )
        if unknown := stated_codes(column):
            variable = replace(variable, unknown=unknown)
        if found.min() < 0:
            states = (*variable.states, MISSING)
            variable = replace(variable, states=states, gap=MISSING)
            found = np.where(found < 0, len(states) - 1, found)
        variables.append(variable)
        codes[at] = found
    return tuple(variables), codes


def warn_of_gaps(table: pd.DataFrame, variables: Sequence[Variable], binning: Any) -> None:
    """Say where gaps became a state, unless the binner expects them there."""
    expected = names_in(getattr(binning, "expected_gaps", ()))
    names = (each.name for each in variables if each.gap == MISSING and each.name not in expected)
    blanks = {name: known(table[name]).isna().to_numpy() for name in names}
    if gaps := [name for name, is_blank in blanks.items() if is_blank.any()]:
        rows = count(int(np.any(list(blanks.values()), axis=0).sum()), "row")
        warn(
            f"Gaps in {listing(gaps)} ({rows}) count as the state {MISSING!r}. To drop those rows, "
            "use risknb.bayes.prepare(table, complete=True)."
        )


def _states(column: pd.Series) -> tuple[Variable, Integers]:
    held = column.array  # A categorical's own codes are read in place: this is a fifth of a search.
    codes, states = (
        (held.codes, held.categories.tolist())
        if isinstance(held, pd.Categorical)
        else states_of(column)
    )
    if math.inf in states or -math.inf in states:
        numbers_of(column)  # Names the row.
    counts = occurrences(codes, len(states))
    if counts[1:].all():
        occurring = states
    else:
        occurring = [state for state, times in zip(states, counts[1:], strict=True) if times]
        codes = np.r_[np.cumsum(counts[1:] > 0) - 1, -1][codes]
    if not counts[0]:
        return Variable(column.name, tuple(occurring)), codes
    with_gap = tuple(dict.fromkeys([*occurring, MISSING]))
    found = np.where(codes < 0, np.intp(with_gap.index(MISSING)), codes)
    return Variable(column.name, with_gap, gap=MISSING), found
