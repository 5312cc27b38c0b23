"""Where to cut a number into bins."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from risknb.bayes.variables import MISSING, MOST_STATES, Bins, Variable, known, stated_codes
from risknb.core.checks import as_choice, as_number, as_whole, require_columns
from risknb.core.columns import (
    NOT_APPLICABLE,
    Floats,
    kind_of,
    states_of,
)
from risknb.core.errors import InputError
from risknb.core.meanings import meaning_of, measured

METHODS = ("quantile", "width", "hartemink")
Wanted = int | Sequence[float]
"""A number of bins, or the cut points between them."""


def binned_variables(
    table: pd.DataFrame,
    wanted: Mapping[Any, Wanted],
    method: str = "quantile",
    start: tuple[int, str] = (20, "quantile"),
    not_applicable: Collection[Hashable] = (),
) -> dict[Hashable, Variable]:
    """A variable for each column that is wanted in bins. `start` is Hartemink's first binning."""
    as_choice(method, "binning method", METHODS)
    require_columns(table, [*wanted, *not_applicable])
    values = {name: _numbers(table[name]) for name in wanted}
    cuts, goals = {}, {}
    for name, bins in wanted.items():
        present = values[name][~np.isnan(values[name])]
        if np.ndim(bins):
            cuts[name] = np.unique([as_number(cut, f"A cut of {name!r}") for cut in np.ravel(bins)])
        elif method == "hartemink":
            goals[name] = _count(bins, "bins")
            first = as_choice(start[1], "first binning", METHODS[:2])
            cuts[name] = _cuts(present, max(_count(start[0], "start_bins"), goals[name]), first)
        else:
            cuts[name] = _cuts(present, _count(bins, "bins"), method)
    if goals:
        cuts |= _hartemink(table, values, cuts, goals)
    return {
        name: _variable(table[name], values[name], cuts[name], name in not_applicable)
        for name in wanted
    }


def numeric_columns(table: pd.DataFrame, more_than: int) -> list[Hashable]:
    """The columns of numbers that have more distinct values than some count, but no identifier."""
    columns = (table[name] for name, dtype in table.dtypes.items() if dtype.name != "category")
    numeric = (known(each) for each in columns if kind_of(each) == "numeric")
    return [
        c.name for c in numeric if c.nunique() > more_than and not meaning_of(c).why_not_a_feature
    ]


def _count(bins: Any, name: str) -> int:
    if (whole := as_whole(bins, name, 2)) >= MOST_STATES:
        raise InputError(f"{name} is {bins}. Ask for fewer than {MOST_STATES}.")
    return whole


def _numbers(column: pd.Series) -> Floats:
    if kind_of(column) == "date" or not known(column).count():
        raise InputError(f"Column {column.name!r} has no numbers to bin. Of a date, take the year.")
    return measured(column)


def _cuts(values: Floats, bins: int, method: str) -> Floats:
    """Tied quantiles give fewer bins. A least or greatest value that fills one gets its own."""
    steps = np.linspace(0, 1, bins + 1)[1:-1]
    values = np.sort(values)
    low, high = values[0], values[-1]
    cuts = np.quantile(values, steps) if method == "quantile" else low + steps * (high - low)
    # A cut that rounding left just below a value would put that value in the next bin.
    above = values[np.searchsorted(values, cuts).clip(max=len(values) - 1)]
    cuts = np.where(above - cuts <= 1e-13 * max(abs(low), abs(high)), above, cuts)
    if cuts[-1] == high and low < high:
        cuts[cuts == high] = values[values < high].max()
    return np.unique(cuts[cuts < high])


def _hartemink(
    table: pd.DataFrame,
    values: Mapping[Hashable, Floats],
    cuts: Mapping[Hashable, Floats],
    goals: Mapping[Hashable, int],
) -> dict[Hashable, Floats]:
    """Merge neighbouring bins, a column at a time, so as to keep the most mutual information."""
    from risknb.bayes.binning_loops import merge_bins

    codes, sizes = [], []
    table = table[
        [name for name in table if name in cuts or not meaning_of(table[name]).why_not_a_feature]
    ]
    for name, column in table.items():
        if name in cuts:
            found = np.where(np.isnan(values[name]), -1, np.searchsorted(cuts[name], values[name]))
            size = len(cuts[name]) + 1
        else:
            found, states = states_of(known(column))
            size = len(Variable(name, tuple(states) or (MISSING,)).states)
        codes.append(np.where(found < 0, size, found))  # Gaps are a last state, and never merge.
        sizes.append(size + 1)
    starts = np.r_[0, np.cumsum(sizes)]
    targets = np.array([goals.get(name, size) for name, size in zip(table, sizes, strict=True)])
    kept = merge_bins(np.array(codes) + starts[:-1, np.newaxis], starts, targets)
    return {
        name: cuts[name][kept[starts[at] + 1 : starts[at + 1] - 1]]
        for at, name in enumerate(table.columns)
        if name in goals
    }


def _variable(column: pd.Series, values: Floats, cuts: Floats, is_optional: bool) -> Variable:
    present = values[~np.isnan(values)]
    is_whole = bool((present == np.floor(present)).all())
    if is_whole:  # No whole number lies between two cuts with one floor.
        cuts = cuts[np.unique(np.floor(cuts), return_index=True)[1]]
    ends = np.r_[present.min(), present.max(), cuts]
    bins = Bins((float(ends.min()), *cuts.tolist(), float(ends.max())), is_whole)
    if not is_optional and len(present) == len(values):
        return Variable(column.name, bins.labels, bins, unknown=stated_codes(column))
    gap = NOT_APPLICABLE if is_optional else MISSING
    return Variable(column.name, (*bins.labels, gap), bins, gap, stated_codes(column))
