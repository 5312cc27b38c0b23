"""Value functions: from an attribute's own unit to 0 at one end of its scale and 1 at the other.

The scale belongs to the function, not to the data, so filtering a table changes no score.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from risknb.core.checks import as_number, plain
from risknb.core.columns import (
    NOT_APPLICABLE,
    YES_NO,
    Flags,
    Floats,
    kind_of,
    numbers_of,
    states_of,
)
from risknb.core.errors import InputError
from risknb.core.frozen import FrozenMap
from risknb.core.wording import listing
from risknb.io.records import Record


class ValueFunction(Record, ABC):
    """The base of the value functions. Call one on a column to get its values; gaps stay NaN."""

    def __call__(self, column: Any) -> Floats:
        """The value of each entry."""
        return self.read(column if isinstance(column, pd.Series) else pd.Series(column))[0]

    @property
    @abstractmethod
    def ends(self) -> tuple[Any, Any]:
        """The entries with the lowest and the highest value: where the swing starts and ends."""

    @property
    def value_range(self) -> tuple[float, float]:
        """The values at those ends."""
        return 0.0, 1.0

    @property
    def is_flat(self) -> bool:
        """Whether everything has the same value, so that the attribute adds nothing."""
        start, end = self.ends
        return bool(start == end)

    def beyond(self, column: pd.Series) -> Flags:
        """Which entries lie outside the scale."""
        return self.read(column)[1]

    @abstractmethod
    def read(self, column: pd.Series) -> tuple[Floats, Flags]:
        """Each entry's value, and whether it lies outside the scale."""


class Curve(ValueFunction):
    """A value function of a number, on the scale from `low` to `high`."""

    always_rises: ClassVar[bool] = True
    """Whether every function of this shape runs from 0 up to 1, so that it states no direction."""

    @property
    @abstractmethod
    def scale(self) -> tuple[float, float]:
        """The smallest and largest number on the scale."""

    @abstractmethod
    def at(self, numbers: Floats) -> Floats:
        """The values at some numbers."""

    def read(self, column: pd.Series) -> tuple[Floats, Flags]:
        """Each entry's value, and whether it lies outside the scale."""
        numbers, (low, high) = numbers_on_scale(column), self.scale
        values = numbers * 0.0 if low == high else self.at(numbers)
        return values, (numbers < low) | (numbers > high)


@dataclass(frozen=True)
class _Ranged(Curve):
    low: float
    high: float

    def __post_init__(self) -> None:
        for end in ("low", "high"):
            object.__setattr__(self, end, as_number(getattr(self, end), f"The scale's {end} end"))
        if self.low > self.high:
            raise InputError(
                f"The scale runs down from {self.low:g} to {self.high:g}. Put the smaller number "
                "first; if risk falls as the number grows, mark the swing as falling."
            )

    @property
    def scale(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def ends(self) -> tuple[float, float]:
        return self.scale

    def at(self, numbers: Floats) -> Floats:
        values = numbers - self.low
        values /= self.high - self.low
        return values


class Linear(_Ranged):
    """v = (x − low) / (high − low), extrapolated beyond the scale.

    >>> Linear(0, 80)([20, 80, 200])
    array([0.25, 1.  , 2.5 ])
    """


class Clipped(_Ranged):
    """Linear on the scale, 0 below it and 1 above: a few extreme assets cannot flatten the rest.

    >>> Clipped(0, 80)([20, 80, 200])
    array([0.25, 1.  , 1.  ])
    """

    def at(self, numbers: Floats) -> Floats:
        """The values at some numbers."""
        return np.clip(super().at(numbers), 0, 1)


class Log(_Ranged):
    """v = ln(x / low) / ln(high / low): each doubling adds the same value.

    If `low` is not positive, all three are first shifted so that it becomes 1. Below the scale
    the curve goes on along its tangent.

    >>> Log(10, 1000)([10, 100, 10_000])
    array([0. , 0.5, 1.5])
    """

    def at(self, numbers: Floats) -> Floats:
        """The values at some numbers."""
        unit = self.low if self.low > 0 else 1.0
        excess = (numbers - self.low) / unit
        rise = np.log1p(np.maximum(excess, 0)) + np.minimum(excess, 0)
        values: Floats = rise / np.log1p((self.high - self.low) / unit)
        return values


@dataclass(frozen=True)
class Piecewise(Curve):
    """Straight lines through (number, value) points. The outer two go on beyond the scale.

    >>> Piecewise([(0, 0), (10, 0.8), (50, 1)])([5, 30])
    array([0.4, 0.9])
    """

    always_rises = False

    points: Sequence[tuple[float, float]]

    def __post_init__(self) -> None:
        if not isinstance(self.points, Sequence) or any(np.shape(p) != (2,) for p in self.points):
            raise InputError("Give the points as pairs, such as [(0, 0), (10, 0.8), (50, 1)].")
        points = tuple((as_number(x, "A point's number"), _share(v, x)) for x, v in self.points)
        if len(points) < 2 or any(a[0] >= b[0] for a, b in itertools.pairwise(points)):
            raise InputError("A piecewise function needs two or more points, with rising numbers.")
        object.__setattr__(self, "points", points)

    @property
    def scale(self) -> tuple[float, float]:
        """The first and last point's number."""
        return self.points[0][0], self.points[-1][0]

    @property
    def ends(self) -> tuple[float, float]:
        """The numbers with the lowest and the highest value."""
        return _extremes(dict(self.points))

    @property
    def value_range(self) -> tuple[float, float]:
        """The lowest and the highest value of a point."""
        values = [value for _, value in self.points]
        return min(values), max(values)

    def at(self, numbers: Floats) -> Floats:
        """The values at some numbers."""
        xs, values = np.array(self.points).T
        slopes = np.diff(values) / np.diff(xs)
        below, above = np.minimum(numbers - xs[0], 0), np.maximum(numbers - xs[-1], 0)
        found: Floats = np.interp(numbers, xs, values) + below * slopes[0] + above * slopes[-1]
        return found


@dataclass(frozen=True)
class Categorical(ValueFunction):
    """A value from 0 to 1 for each state. "yes" and "no" are understood for True and False.

    "Not applicable" adds no risk, in either direction, unless it is given a value.

    >>> Categorical({"steel": 1, "concrete": 0.4, "plastic": 0})(["concrete", "steel"])
    array([0.4, 1. ])
    """

    values: Mapping[Any, float]

    def __post_init__(self) -> None:
        if not isinstance(self.values, Mapping) or not self.values:
            raise InputError("Give each state's value in a dict, such as {False: 0, True: 1}.")
        checked = {plain(state): _share(value, state) for state, value in self.values.items()}
        object.__setattr__(self, "values", FrozenMap(checked))

    @property
    def ends(self) -> tuple[Any, Any]:
        """The states with the lowest and the highest value."""
        return _extremes(self.values)

    @property
    def value_range(self) -> tuple[float, float]:
        """The lowest and the highest value of a state."""
        return min(self.values.values()), max(self.values.values())

    def state_for(self, entry: Hashable) -> Hashable | None:
        """The state that a table's entry stands for, if there is one."""
        if entry in self.values:
            return entry
        answer = YES_NO.get(str(entry).strip().lower())
        return answer if answer in self.values else None

    def read(self, column: pd.Series) -> tuple[Floats, Flags]:
        """Each entry's value. None lies outside the scale: an unknown state is an error."""
        codes, entries = states_of(column)
        known = {NOT_APPLICABLE: 0.0, **self.values}
        states = [entry if entry in known else self.state_for(entry) for entry in entries]
        values = np.array([*(known.get(state, np.inf) for state in states), np.nan])[codes]
        if (strange := np.isinf(values)).any():
            raise InputError(
                f"Column {column.name!r} has {listing(column[strange].unique())} in row "
                f"{listing(column.index[strange], 3)}, but its value function knows only "
                f"{listing(self.values, 8)}. Correct those cells, or give the state a value."
            )
        return values, strange


def numbers_on_scale(column: pd.Series) -> Floats:
    """A column's numbers, for a curve."""
    if kind_of(column) == "date":
        raise InputError(
            f"Column {column.name!r} holds dates, which have no fixed scale. Turn them into "
            "numbers first, such as the year or an age."
        )
    return numbers_of(column)


def _share(value: Any, of: Any) -> float:
    share = as_number(value, f"The value of {of!r}")
    if not 0 <= share <= 1:
        raise InputError(f"The value of {of!r} is {share:g}. Give one from 0 to 1.")
    return share


def _extremes(values: Mapping[Any, float]) -> tuple[Any, Any]:
    return min(values, key=values.__getitem__), max(values, key=values.__getitem__)
