"""Inspection records as pairs of successive inspections, with an account of what is left out."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice, as_table
from risknb.core.columns import Flags, Integers, kind_of
from risknb.core.errors import InputError, warn
from risknb.core.meanings import column_named, declare, statements_of
from risknb.core.wording import count, listing
from risknb.population import history_loops as loops
from risknb.population.ratings import BLANK, UNKNOWN, number_in, states_from, steps_from

LONGEST_GAP = 1000
"""The most steps between two inspections. More suggests that the step is in the wrong unit."""

_ROUTINE = (
    "the only usable inspection of its asset",
    "repeats another record",
    "repaired since the last inspection",
    "better than at the last inspection, so taken as repaired",
    "less than half a step after the last inspection",
)
_SUSPECT = ("no asset", "no time", "no rating", "not one of the states", "ratings disagree")
_REASONS = _ROUTINE + _SUSPECT  # in the order of their codes in `history_loops`


@dataclass(frozen=True, repr=False, eq=False)
class Histories:
    """What inspections say about deterioration. Build it with `from_long` or `from_wide`.

    Each record is the first of its asset, or ends a pair, or is set aside. A record that is set
    aside for a repair, or for coming too soon, still starts the next pair.

    Attributes
    ----------
    states
        From best to worst.
    pairs
        A row a pair of successive inspections: `asset`, the later one's `time`, the `gap` in whole
        steps, and the states `before` and `after`.
    set_aside
        By the table's row label: `asset`, `time`, `rating` and `reason`.
    assets
        Every asset in the table, with or without a pair.
    can_improve
        Whether pairs that improve were kept.

    Examples
    --------
    >>> decks = pd.DataFrame({2018: [8, 6], 2019: [None, 8], 2021: [7, 8]}, index=["A", "B"])
    >>> histories = Histories.from_wide(decks, states=[8, 7, 6])
    >>> histories.pairs
      asset  time  gap before after
    0     A  2021    3      8     7
    1     B  2021    2      8     8
    >>> histories.set_aside["reason"].tolist()
    ['better than at the last inspection, so taken as repaired']
    """

    states: tuple[Hashable, ...]
    pairs: pd.DataFrame
    set_aside: pd.DataFrame
    assets: pd.Index
    can_improve: bool

    @classmethod
    def from_long(
        cls,
        table: Any,
        states: Sequence[Hashable] | Mapping[Any, Any] | None = None,
        *,
        asset: Hashable = "asset",
        time: Hashable = "year",
        state: Hashable = "state",
        repaired: Hashable | None = None,
        step: Any = None,
        improvements: str = "set aside",
    ) -> Self:
        """From a table with a row an inspection, in any order.

        Parameters
        ----------
        states
            The ratings from best to worst or, by state, its ratings or a `pandas.Interval` of
            them. By default, the column's own order, from the worse end that a reader has stated
            or that its words show. Other ordered categories are taken to start at the best.
        asset, time, state
            The columns. Times are numbers or dates.
        repaired
            A yes/no column: whether the asset was repaired since its previous record.
        step
            The time that the matrix spans: by default 1 for numbers, and a year for dates. Gaps
            are rounded to whole steps.
        improvements
            "set aside" takes a better rating as a repair, for a matrix of deterioration alone;
            "keep" gives the matrix under the maintenance that was done.
        """
        table = as_table(table, "table of inspections")
        keeps = as_choice(improvements, "improvements", ("set aside", "keep")) == "keep"
        asset, time, state = (column_named(table, name) for name in (asset, time, state))
        codes, names = states_from(table[state], states)
        steps = steps_from(table[time], step)
        owners, assets = pd.factorize(table[asset])
        reasons = np.full(len(table), loops.USED, np.int8)
        reasons[codes == UNKNOWN], reasons[codes == BLANK] = loops.OTHER, loops.NO_RATING
        reasons[np.isnan(steps)], reasons[owners < 0] = loops.NO_TIME, loops.NO_ASSET
        rows = np.flatnonzero((owners >= 0) & ~np.isnan(steps))
        rows = _in_order(rows, owners, steps)
        # Counted over every dated record, so that a repair on one without a rating is not lost.
        repairs = np.zeros(len(table), dtype=np.intp)
        if repaired is not None:
            last = loops.are_new(rows[::-1].copy(), owners, steps)[::-1]
            totals = np.cumsum(_flags(table[column_named(table, repaired)])[rows])[last]
            repairs[rows] = totals[np.cumsum(loops.are_new(rows, owners, steps)) - 1]
        rows = _without_repeats(rows[reasons[rows] < 0], owners, steps, codes, reasons)
        (before, after, gaps), excess, rounded = loops.pair_up(
            rows, owners, steps, codes, repairs, keeps, reasons
        )
        if states is None and excess > 0:
            warn(
                f"More ratings improve than worsen if {names[0]!r} is best, as the order of column "
                f"{state!r} says. Give states, from best to worst, to settle it."
            )
        if gaps.max(initial=0) > LONGEST_GAP:
            row = after[gaps.argmax()]
            raise InputError(
                f"Asset {listing([assets[owners[row]]])} has {gaps.max():,.0f} steps before its "
                f"inspection at {table[time].iloc[row]}, and the most is {LONGEST_GAP:,}. "
                "Correct the time, or give a longer step."
            )
        scale = pd.CategoricalDtype(pd.Index(names, tupleize_cols=False), ordered=True)
        pairs = {
            "asset": table[asset].array[after],
            "time": table[time].array[after],
            "gap": gaps,
            "before": pd.Categorical.from_codes(codes[before], dtype=scale),
            "after": pd.Categorical.from_codes(codes[after], dtype=scale),
        }
        out = np.flatnonzero(reasons >= 0)
        columns = {"asset": asset, "time": time, "rating": state}
        set_aside = {name: table[column].array[out] for name, column in columns.items()}
        set_aside["reason"] = pd.array(_REASONS, dtype="str")[reasons[out]]
        _warn_of(reasons, table[state], rounded)
        listed = pd.DataFrame(set_aside, table.index[out])
        return cls(names, pd.DataFrame(pairs, copy=False), listed, pd.Index(assets), keeps)

    @classmethod
    def from_wide(
        cls,
        table: Any,
        states: Sequence[Hashable] | Mapping[Any, Any] | None = None,
        *,
        asset: Hashable | None = None,
        years: Sequence[Hashable] | Mapping[Any, float] | None = None,
        step: float | None = None,
        improvements: str = "set aside",
    ) -> Self:
        """From a table with a row an asset and a column a year. A blank is no inspection.

        `asset` is a column, or by default the index. `years` lists the columns, or gives each
        one's year; by default they are those named by a number. The rest is as in `from_long`.
        """
        table = as_table(table, "table of inspections")
        asset = None if asset is None else column_named(table, asset)
        if years is None:
            years = [c for c in table.columns if c != asset and number_in(c) is not None]
        if not pd.api.types.is_list_like(years):
            raise InputError(f"years is {years!r}. Give a list of columns, or each one's year.")
        ratings = table[[column_named(table, name) for name in years]]
        times = [number_in(years[c] if isinstance(years, Mapping) else c) for c in years]
        if len(times) < 2 or None in times:
            raise InputError(
                f"The columns {listing(list(years) or table.columns)} do not name two or more "
                "years. Say which do, as in years={'deck_19': 2019, 'deck_21': 2021}."
            )
        names = table.index.to_flat_index() if asset is None else pd.Index(table[asset])
        cells = pd.concat([column for _, column in ratings.items()], ignore_index=True)
        filled = np.flatnonzero(cells.notna())
        if not len(filled):
            raise InputError(f"The columns {listing(years)} are blank. Check years and the table.")
        columns, rows = np.divmod(filled, len(table))
        when = pd.to_numeric(pd.Series(times), downcast="integer").to_numpy()[columns]
        records = {"asset": names.array[rows], "year": when, "state": cells.array[filled]}
        long = declare(pd.DataFrame(records, table.index[rows]), {"state": _scale_of(ratings)})
        found = cls.from_long(long, states, step=step, improvements=improvements)
        assets = names.dropna().unique()
        return cls(found.states, found.pairs, found.set_aside, assets, found.can_improve)

    def __repr__(self) -> str:
        tally = self.set_aside["reason"].value_counts()
        lines = "".join(f"\n- {times:,}: {reason}" for reason, times in tally.items())
        return (
            f"Histories: {count(len(self.pairs), 'pair')} of inspections from "
            f"{count(len(self.assets), 'asset')}; {len(self.set_aside):,} set aside{lines}"
        )


def _scale_of(ratings: pd.DataFrame) -> dict[str, Any]:
    """What is stated about the years' columns: their worse end, if they agree, and their codes."""
    stated = statements_of(ratings).values()
    ends = {each["worse"] for each in stated if each.get("worse")}
    codes = [code for each in stated for code in each.get("unknown", ())]
    scale: dict[str, Any] = {"unknown": codes} if codes else {}
    if ends:
        scale["worse"] = ends.pop() if len(ends) == 1 else None
    return scale


def _in_order(rows: Integers, owners: Integers, steps: Any) -> Integers:
    """The rows by asset, then time."""
    if loops.are_in_order(rows, owners, steps):
        return rows
    moments, distinct = pd.factorize(steps[rows], sort=True)
    ordered: Integers = rows[np.argsort(owners[rows] * len(distinct) + moments, kind="stable")]
    return ordered


def _without_repeats(
    rows: Integers, owners: Integers, steps: Any, codes: Integers, reasons: loops.Reasons
) -> Integers:
    """One row for each asset and time, or none where they disagree. `reasons` gets the others."""
    is_new = loops.are_new(rows, owners, steps)
    if is_new.all():
        return rows
    visit = np.cumsum(is_new) - 1
    clashes = np.isin(visit, visit[codes[rows] != codes[rows[is_new]][visit]])
    reasons[rows[~is_new]] = loops.REPEAT
    reasons[rows[clashes]] = loops.CLASH
    return rows[is_new & ~clashes]


def _flags(column: pd.Series) -> Flags:
    if kind_of(column) != "binary" and not column.dropna().isin([0, 1]).all():
        raise InputError(
            f"Column {column.name!r} has {listing(column.dropna().unique())}. Give True where the "
            "asset was repaired since its previous record, and False or a blank elsewhere."
        )
    return np.asarray(column.isin([True]), dtype=bool)


def _warn_of(reasons: loops.Reasons, ratings: pd.Series, rounded: int) -> None:
    """Warn of what may be a mistake in the table. Repairs and the like are only listed."""
    tally = np.bincount(reasons[reasons >= 0], minlength=len(_REASONS)).tolist()
    remarks = [
        f"{count(tally[code], 'record')} set aside: {_REASONS[code]}"
        + (f" ({listing(ratings[reasons == code].unique())})" if code == loops.OTHER else "")
        for code in range(len(_ROUTINE), len(_REASONS))
        if tally[code]
    ]
    if remarks:
        warn(f"{'; '.join(remarks)}. histories.set_aside lists them by row.")
    if rounded:
        warn(
            f"Rounding to whole steps moved {count(rounded, 'gap')} by over a quarter of a step. "
            "A shorter step follows the times more closely."
        )
