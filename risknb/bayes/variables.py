"""A discrete variable, and the bins that make one of a number."""

import itertools
import math
import numbers
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import plain
from risknb.core.columns import YES_NO, Floats, Integers, kind_of, states_of
from risknb.core.errors import InputError, unknown
from risknb.core.meanings import meaning_of, measured, without_codes
from risknb.core.meanings.names import names_a_size
from risknb.core.wording import listing, show
from risknb.io.records import Record

MOST_STATES = 250
MISSING = "Missing"


@dataclass(frozen=True)
class Bins(Record):
    """Intervals (a, b] between `edges`. A number outside the fitted range goes to the end bin.

    >>> Bins((1, 1, 3, 12), is_whole=True).labels, Bins((1.6, 4.28, 14.5, 90)).labels
    (('1', '2–3', '≥ 4'), ('≤ 4.28', '4.28–14.5', '> 14.5'))
    """

    edges: tuple[float, ...]
    is_whole: bool = False

    def codes(self, values: Any) -> Any:
        """The bin of each number."""
        return np.searchsorted(self.edges[1:-1], values)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The bins in words, with as many digits as keep the edges apart."""
        cuts, dash = self.edges[1:-1], "–" if self.edges[0] >= 0 else " to "
        if not cuts:
            return ("any",)
        if self.is_whole:
            tops = [math.floor(cut) for cut in cuts]
            inner = [
                dash.join(map(show, dict.fromkeys((low + 1, high))))
                for low, high in itertools.pairwise(tops)
            ]
            first = show(tops[0]) if tops[0] == self.edges[0] else f"≤ {show(tops[0])}"
            return (first, *inner, f"≥ {show(tops[-1] + 1)}")
        spellings = itertools.chain(
            [[show(cut) for cut in cuts]], ([f"{c:.{d}g}" for c in cuts] for d in range(5, 18))
        )
        words = next(words for words in spellings if len(set(words)) == len(words))
        return (f"≤ {words[0]}", *map(dash.join, itertools.pairwise(words)), f"> {words[-1]}")

    def shares_within(self, low: float, high: float) -> Floats:
        """The share of each bin that lies from `low` to `high`, if it is filled evenly."""
        edges, start, end = np.array(self.edges, dtype=np.float64), low, high
        if self.is_whole:  # The whole number n fills (n - 1, n].
            edges, start, end = np.floor(edges), np.ceil(low) - 1, np.floor(high)
            edges[0] -= 1
        widths = np.diff(edges)
        inside = np.diff(edges.clip(start, end))
        is_point_inside = (low <= edges[1:]) & (edges[1:] <= high)
        shares: Floats = np.divide(inside, widths, out=is_point_inside * 1.0, where=widths > 0)
        if not shares.any():
            shares[self.codes(low if low > -math.inf else high)] = 1
        return shares


@dataclass(frozen=True)
class Variable(Record):
    """A name and its states. The first states are the `bins`, if any; a table's gaps are `gap`.

    `unknown` has the codes that stood for a gap in the table that it was learned from.
    """

    name: Hashable
    states: tuple[Hashable, ...]
    bins: Bins | None = None
    gap: Hashable = None
    unknown: tuple[Hashable, ...] = ()

    def __post_init__(self) -> None:
        given: Any = self.states
        is_list = isinstance(given, Iterable) and not isinstance(given, str)
        states = tuple(map(plain, given)) if is_list else ()
        if len(states) > MOST_STATES:
            raise InputError(
                f"{self.name!r} has {len(states):,} states, and the limit is {MOST_STATES}. Merge "
                "rare ones with risknb.bayes.prepare(table, rare=...), or drop the column."
            )
        if not states or len(set(states)) < len(states):
            raise InputError(f"The states of {self.name!r} are {given!r}. List each state once.")
        object.__setattr__(self, "name", plain(self.name))
        object.__setattr__(self, "states", states)

    @cached_property
    def index(self) -> pd.Index:
        """The states, to label results with."""
        dtype: Any = object if None in self.states else None
        return pd.Index(list(self.states), dtype, name=self.name, tupleize_cols=False)

    def decode(self, codes: Any) -> Any:
        """A column of states: categorical, unless one is None, which pandas takes for a gap."""
        states = self.index.rename(None)
        return (
            states.to_numpy()[codes] if states.hasnans else pd.Categorical.from_codes(codes, states)
        )

    def find(self, value: Any) -> int | None:
        """The position of the state that a value stands for: itself, its bin, or its spelling."""
        if isinstance(value, Hashable) and value in self._positions:
            return self._positions[value]
        if isinstance(value, str | numbers.Real) and value in self.unknown:
            raise InputError(
                f"{plain(value)!r} is a code for unknown in {self.name!r}. Leave that evidence out."
            )
        if self.bins and isinstance(value, numbers.Real) and not isinstance(value, bool):
            self.require_possible(float(value))
            return int(self.bins.codes(value)) if math.isfinite(value) else None
        alike = [at for at, state in enumerate(self.states) if _spelling(state) == _spelling(value)]
        return alike[0] if len(alike) == 1 else None

    def require_possible(self, number: float) -> None:
        """Refuse a negative size. Any other number outside the fitted range has its end bin."""
        if number < 0 and self._is_never_negative:
            raise InputError(
                f"{self.name!r} cannot be {show(number)}: a size is never negative. Check the "
                "sign, or leave the evidence out if it is unknown."
            )

    def position(self, value: Any) -> int:
        """As `find`, with an error that lists the states."""
        if (found := self.find(value)) is None:
            raise unknown(f"state of {self.name!r} called", plain(value), self.states)
        return found

    def encode(self, column: pd.Series) -> Integers:
        """Each entry's state; -1 at a gap, unless gaps are a state."""
        gap = -1 if self.gap is None else self._positions[self.gap]
        column = without_codes(column, (*self.unknown, *stated_codes(column)))
        if self.bins and kind_of(column) == "numeric":
            values = measured(column)
            if self._is_never_negative and (is_negative := values < 0).any():
                raise InputError(
                    f"Column {self.name!r} has {listing(column[is_negative].unique())} in row "
                    f"{listing(column.index[is_negative], 3)}, but a size is never negative. "
                    "Correct those cells, or state a code with with_meaning(..., unknown=[...])."
                )
            return np.where(np.isnan(values), gap, self.bins.codes(values))
        codes, entries = states_of(column)
        found = [self.find(entry) for entry in entries]
        encoded = np.array([*(-2 if at is None else at for at in found), gap], np.intp)[codes]
        if None in found and (strange := encoded == -2).any():
            raise InputError(
                f"Column {self.name!r} has {listing(column[strange].unique())} in row "
                f"{listing(column.index[strange], 3)}, but its states are "
                f"{listing(self.states, 12)}. Correct those cells, or blank them."
            )
        return encoded

    @cached_property
    def _is_never_negative(self) -> bool:
        return self.bins is not None and self.bins.edges[0] >= 0 and names_a_size(self.name)

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {state: at for at, state in enumerate(self.states)}


def stated_codes(column: pd.Series) -> tuple[Hashable, ...]:
    """A column's stated codes for "unknown". A state that only sounds like one stays a state."""
    return tuple(meaning_of(column).stated.get("unknown", ()))


def known(column: pd.Series) -> pd.Series:
    """The column with a gap for each of its `stated_codes`."""
    return without_codes(column, stated_codes(column))


def _spelling(value: Any) -> Any:
    text = str(value).strip().casefold().removesuffix(".0")
    return YES_NO.get(text, text)
