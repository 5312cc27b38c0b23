"""Which of a table's columns say where on earth its rows are, and the positions that they give."""

import functools
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from risknb.core.columns import Flags, Floats, kind_of
from risknb.core.meanings.names import words_of
from risknb.core.meanings.storage import stated_for

Pair = tuple[Hashable, Hashable]
"""The column that runs north, and the one that runs east."""

_DEGREES = (
    re.compile(r"lat( \d+| dd| deg| dms)?|(.+ )?latitude( .+)?"),
    re.compile(r"(lon|long|lng)( \d+| dd| deg| dms)?|(.+ )?longitude( .+)?"),
)
_GRID = (re.compile(r"(.+ )?northing( .+)?"), re.compile(r"(.+ )?easting( .+)?"))
_AXES = tuple(re.compile(rf"((point|coord|utm) ?)?{axis}( ?coord(inate)?)?") for axis in "yx")
_ANGLE = re.compile(
    r"""^\s* (?P<before>[-−+NSEW]?) \s*
    (?P<degrees>\d+(?:[.,]\d+)?) (?:[°º˚d:\ ]\s*
        (?:(?P<minutes>\d+(?:[.,]\d+)?) \s* (?:['\N{PRIME}’m:\ ]\s*
            (?:(?P<seconds>\d+(?:[.,]\d+)?) \s* (?:["″”]|'')?)?
        )?)?
    )? \s* (?P<after>[NSEW]?) \s*$""",
    re.VERBOSE,
)
_SAMPLE = 1000


def position_columns(table: pd.DataFrame) -> Pair | None:
    """The columns that run north and east, if the table has both. Stated roles come first."""
    roles = {name: stated_for(table, name).get("role") for name in table.columns}
    stated = [name for name, role in roles.items() if role == "position"]
    possible = [n for n, role in roles.items() if role in {"position", None} and _names_an_axis(n)]
    if len(stated) < 2 and len(possible) < 2:
        return None
    for patterns in (_DEGREES, _GRID, _AXES):
        if pair := _named(table, stated, patterns):
            return pair
    if len(stated) == 2 and all(_holds_coordinates(table[name]) for name in stated):
        first, second = stated
        return (
            (second, first) if _share_within(_sample(table[first]), 90) < 0.5 else (first, second)
        )
    if pair := _named(table, possible, _DEGREES) or _named(table, possible, _GRID):
        return pair
    pair = _named(table, possible, _AXES)
    return pair if pair and _is_a_region(*(_sample(table[name]) for name in pair)) else None


def coordinates_of(column: pd.Series) -> Floats:
    """A column's numbers, or its degrees, minutes and seconds as degrees. The rest are NaN.

    >>> coordinates_of(pd.Series(["19°30'36,0 S", "-0 45", "43.25", "near the mill"])).tolist()
    [-19.51, -0.75, 43.25, nan]
    """
    if kind_of(column) == "numeric":
        return np.asarray(column.to_numpy(float, na_value=np.nan))
    parts = column.astype("str").str.extract(_ANGLE)
    degrees, minutes, seconds = (
        parts[name].str.replace(",", ".").to_numpy(float, na_value=np.nan)
        for name in ("degrees", "minutes", "seconds")
    )
    minutes, seconds = np.nan_to_num(minutes), np.nan_to_num(seconds)
    size = np.where(
        (minutes < 60) & (seconds <= 60), degrees + minutes / 60 + seconds / 3600, np.nan
    )
    is_negative = parts[["before", "after"]].isin(["-", "−", "S", "W"]).any(axis=1)
    return np.where(is_negative, -size, size)


def holds_angles(column: pd.Series) -> bool:
    """Whether a column is text that gives degrees, minutes and seconds."""
    return kind_of(column) == "nominal" and _holds_coordinates(column)


@dataclass(frozen=True)
class Positions:
    """Where each row is, with NaN for a row that has no position."""

    north: Floats
    east: Floats
    in_degrees: bool
    """If not, they are on some flat grid, in its own unit."""

    @classmethod
    def of(cls, table: pd.DataFrame, columns: Pair) -> "Positions":
        """The positions in two columns. Inventories write 0 for none."""
        north, east = (coordinates_of(table[name]) for name in columns)
        is_known = np.isfinite(north) & np.isfinite(east)
        for name, numbers in zip(columns, (north, east), strict=True):
            is_known &= ~np.isin(numbers, [0, *stated_for(table, name).get("unknown", ())])
        is_on_earth = (np.abs(north) <= 90) & (np.abs(east) <= 360)
        in_degrees = _is_called(columns[0], _DEGREES[0]) or (
            not _is_called(columns[0], _GRID[0])
            and np.count_nonzero(is_known & is_on_earth) * 2 > np.count_nonzero(is_known)
        )
        if in_degrees:
            is_known &= is_on_earth
        return cls(
            np.where(is_known, north, np.nan), np.where(is_known, east, np.nan), bool(in_degrees)
        )

    def flat(self) -> Floats:
        """East and north on a flat map with one scale for both, shape (2, rows)."""
        if not self.in_degrees:
            return np.array([self.east, self.north])
        return np.array([self.east * np.cos(np.radians(np.nanmedian(self.north))), self.north])

    def strays(self) -> Flags:
        """Which rows, three or 1% at most, lie far outside the region that holds all the others."""
        points = self.flat()
        distances = np.hypot(*(points - np.nanmedian(points, axis=1, keepdims=True)))
        known = np.sort(distances[~np.isnan(distances)])
        most = max(len(known) // 100, min(len(known) // 5, 3))
        # A few points mark a region's edge only roughly, so they get a wider margin.
        edge = known[-1 - most] * (1.75 + 40 / len(known))
        return np.asarray(distances > (edge or np.inf))


def _named(
    table: pd.DataFrame, names: Sequence[Hashable], patterns: Sequence[re.Pattern[str]]
) -> Pair | None:
    """For each pattern, the first column of coordinates that it names."""
    north, east = (
        next((n for n in names if _is_called(n, pattern) and _holds_coordinates(table[n])), None)
        for pattern in patterns
    )
    return None if north is None or east is None or north == east else (north, east)


@functools.lru_cache(maxsize=4096, typed=True)
def _names_an_axis(name: Hashable) -> bool:
    return any(_is_called(name, pattern) for pattern in (*_DEGREES, *_GRID, *_AXES))


def _is_called(name: Hashable, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.fullmatch(" ".join(words_of(name))))


def _holds_coordinates(column: pd.Series) -> bool:
    if (kind := kind_of(column)) != "nominal":
        return kind == "numeric"
    entries = column.dropna().iloc[:20].astype("str")
    return sum(bool(_ANGLE.match(entry)) for entry in entries) * 2 > len(entries)


def _sample(column: pd.Series) -> Floats:
    numbers = coordinates_of(column.iloc[:: len(column) // _SAMPLE + 1])
    filled: Floats = numbers[np.isfinite(numbers) & (numbers != 0)]
    return filled


def _share_within(numbers: Floats, limit: float) -> float:
    return np.count_nonzero(np.abs(numbers) <= limit) / max(len(numbers), 1)


def _is_a_region(y: Floats, x: Floats) -> bool:
    """Whether X and Y are places, since they are also the usual names for any two measures.

    On a national grid both are large. In degrees they have decimals, and span a small patch that
    is far from the origin.
    """
    if min(len(x), len(y)) < 3:
        return False
    if max(_share_within(x, 10_000), _share_within(y, 10_000)) < 0.1:
        return True
    low, middle, high = np.transpose([np.quantile(each, [0.15, 0.5, 0.85]) for each in (y, x)])
    has_decimals = (x % 1).any() and (y % 1).any()
    is_on_earth = abs(middle[0]) <= 90 and abs(middle[1]) <= 180
    is_patch = np.hypot(*middle) > max(6 * (high - low).max(), 10)
    return bool(has_decimals and is_on_earth and is_patch)
