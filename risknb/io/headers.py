"""Finding a sheet's header, and the names and units that it gives the columns."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from risknb.core.errors import FileError, InputError
from risknb.io.grid import TOP, Grid
from risknb.io.spellings import is_gap, is_value
from risknb.io.units import unit_named

_DASHES = re.compile(r"[\[(]?[-–—=]*[\])]?")


class Header(NamedTuple):
    """The rows, by position, that head the table. Those above them are no part of it."""

    names: list[str]
    rows: list[int]
    first_of_body: int
    units_row: int | None = None


def find_header(grid: Grid, lines: int | Sequence[int] | None) -> Header:
    """The header on the given lines, none for False, or the one that the cells point to."""
    filled = np.flatnonzero(grid.filled)
    if not len(filled):
        raise FileError("It has no filled cells. Export it again.")
    if lines is None:
        rows, start = _Top(grid, filled[:TOP].tolist()).header()
    elif lines is False:
        rows, start = [], int(filled[0])
    else:
        rows = _rows_on(grid, lines)
        start = rows[-1] + 1
    names = _names(grid, rows)
    below = filled[np.searchsorted(filled, start) :][:TOP].tolist()
    if rows and len(below) > 2 and _Top(grid, below).starts_with_units():
        return Header(names, rows, below[1], units_row=below[0])
    return Header(names, rows, start)


def _rows_on(grid: Grid, lines: object) -> list[int]:
    given: Sequence[Any] = lines if isinstance(lines, list | tuple | range) else [lines]
    if not given or not all(isinstance(line, int | np.integer) for line in given):
        raise InputError(f"header is {lines!r}. Give a line's number, a list of them, or False.")
    rows = np.flatnonzero(np.isin(grid.lines, given) & (grid.filled > 0)).tolist()
    if len(rows) < len(set(given)):
        raise FileError(
            f"header={lines!r} names a line that is blank or absent. The first line is 1, and "
            "header=False says that there is no header."
        )
    return [int(row) for row in rows]


def _names(grid: Grid, rows: list[int]) -> list[str]:
    """Each column's name, after those of the groups above it."""
    if not rows:
        return [""] * len(grid.columns)
    *groups, own = grid.rows(rows)
    for row, labels in zip(rows, groups, strict=False):
        spans = [merge.columns for merge in grid.merges if row in merge.rows]
        # Text has no merged cells: a group runs on to the next, as far as there are names below.
        for at in range(1, len(labels)):
            is_spanned = any(at in span[1:] for span in spans) if spans else own[at - 1] and own[at]
            if is_spanned and not labels[at]:
                labels[at] = labels[at - 1]
    parts = zip(*groups, own, strict=True)
    return [" ".join(dict.fromkeys(filter(None, each))).replace("\n", " ") for each in parts]


class _Top:
    """The first filled rows of a sheet, and which of its columns hold numbers or dates."""

    def __init__(self, grid: Grid, positions: list[int]) -> None:
        self._grid, self._positions = grid, positions
        self._rows = grid.rows(positions)
        self._counts = grid.filled[positions].tolist()
        self._usual = sorted(self._counts)[len(positions) * 3 // 4]
        lower_half = self._rows[max(len(positions) // 2, 1) :][:9]
        self._below = [
            [row[at] for row in lower_half if not is_gap(row[at])] for at in grid.columns
        ]
        self._has_values = [2 * sum(map(is_value, cells)) > len(cells) for cells in self._below]

    def header(self) -> tuple[list[int], int]:
        """The positions of the header's rows, and of the row after them."""
        first = self._after_preamble()
        last = next((at for at in range(first, len(self._rows)) if self._is_full(at)), first)
        at = self._best_of(range(first, last + 1))
        if not self._names_over_values(at) and self._is_data(at):
            return [], self._positions[at]
        rows = [at - 1, at] if self._has_groups_above(at) else [at]
        if len(rows) == 1 and self._has_names_below(at):
            rows.append(at + 1)
        return [self._positions[row] for row in rows], self._positions[rows[-1]] + 1

    def starts_with_units(self) -> bool:
        """Whether the first row gives units. An asset about which nothing is known does not."""
        row = self._rows[0]
        cells = {at: cell for at, cell in enumerate(row) if not _DASHES.fullmatch(cell)}
        if any(is_value(cell) or is_gap(cell) for cell in cells.values()):
            return False
        units = sum(bool(unit_named(cell)) or cell[0] in "[(" for cell in cells.values())
        over_values = [self._has_values[at] for at in cells]
        is_over_values = all(over_values) and not (
            row[0] in cells.values() or all(self._has_values)
        )
        return not cells or is_over_values or (any(over_values) and 2 * units > len(cells))

    def _after_preamble(self) -> int:
        """The first row after any title, and after lines such as "Agency, County DOT"."""
        first = 0
        for at in range(1, len(self._rows) - 1):
            if self._counts[at - 1] > 2:
                break
            is_apart = self._positions[at] > self._positions[at - 1] + 1
            is_wider = self._counts[at] > max(self._counts[:at])
            if is_apart and self._is_all_words(at) and (is_wider or self._names_over_values(at)):
                first = at
                if is_wider:
                    break
        while first < len(self._rows) - 1 and self._is_title(first):
            first += 1
        return first

    def _is_title(self, at: int) -> bool:
        count = self._counts[at]
        is_narrow = 2 * count <= self._usual and (count <= 2 or count < self._counts[at + 1])
        is_corner_blank = not self._rows[at][0] and count == self._usual - 1
        return bool(is_narrow and not is_corner_blank)

    def _is_full(self, at: int) -> bool:
        return bool(self._counts[at] >= self._usual)

    def _is_all_words(self, at: int) -> bool:
        return not any(map(is_value, self._rows[at]))

    def _names_over_values(self, at: int) -> int:
        cells = zip(self._rows[at], self._has_values, strict=True)
        return sum(is_over and not is_gap(cell) and not is_value(cell) for cell, is_over in cells)

    def _best_of(self, candidates: range) -> int:
        """The row that names most columns of numbers. Over text alone, the first nearly full."""
        best = max(candidates, key=lambda at: (self._names_over_values(at), self._counts[at]))
        if self._names_over_values(best):
            return best
        for at in candidates[:-1]:
            if self._counts[at] >= self._usual - 1 or not self._is_all_words(at + 1):
                return at
        return candidates[-1]

    def _is_data(self, at: int) -> bool:
        """Whether a row is like those below, so that there is no header. A doubt is an error."""
        row = self._rows[at]
        values = {place: cell for place, cell in enumerate(row) if is_value(cell)}
        words = {place: cell for place, cell in enumerate(row) if cell and place not in values}
        others = [other for other in self._rows[at + 1 :] if other != row]
        repeated = sum(
            any(other[place] == cell for other in others) for place, cell in words.items()
        )
        if not values:
            is_like_data = len(words) > 1 and repeated == len(words)
        else:
            has_blank_corner = not row[0] and all(other[0] for other in others)
            is_like_data = not has_blank_corner and not self._are_labels(values)
        if is_like_data and (not values or repeated < len(words)):
            line = self._grid.lines[self._positions[at]]
            raise FileError(
                f"Line {line} looks like data, and not like the names of columns. Pass "
                f"header=False if the file has no header, or header={line} if this is it."
            )
        return is_like_data

    def _are_labels(self, values: dict[int, str]) -> bool:
        """Whether a row's numbers name columns: years or dates over other things, or 1, 2, 3."""
        if any(self._below[at] and not self._has_values[at] for at in values):
            return True
        if all(
            _is_time(cell) and not any(map(_is_time, self._below[at]))
            for at, cell in values.items()
        ):
            return True
        whole = [int(cell) for cell in values.values() if re.fullmatch(r"\d{1,9}", cell)]
        steps = {after - before for before, after in pairwise(whole)}
        return len(whole) == len(values) and steps in ({1}, {-1})

    def _has_groups_above(self, at: int) -> bool:
        """Whether the row above is needed to complete these names, or to tell them apart."""
        if at == 0 or self._positions[at - 1] != self._positions[at] - 1:
            return False
        above, names = self._rows[at - 1], self._rows[at]
        if self._counts[at - 1] == 1 and next(filter(None, above)) == above[self._first_column]:
            return False  # It is a title.
        fills_a_blank = any(group and not name for group, name in zip(above, names, strict=True))
        both = set(self._positions[at - 1 : at + 1])
        is_merged_down = any(both <= set(merge.rows[:TOP]) for merge in self._grid.merges)
        return fills_a_blank or is_merged_down or _has_repeats(names)

    @property
    def _first_column(self) -> int:
        return next((at for at, cells in enumerate(self._below) if cells), 0)

    def _has_names_below(self, at: int) -> bool:
        """Whether this row repeats or spans its names, and the next row tells them apart."""
        if at + 2 >= len(self._rows):
            return False
        names, below = self._rows[at], self._rows[at + 1]
        leaves_blanks = any(
            cell and not name for name, cell in zip(names[1:], below[1:], strict=True)
        )
        if not (leaves_blanks or _has_repeats(names)):
            return False
        is_merged = any(self._positions[at] in merge.rows for merge in self._grid.merges)
        values = {place: cell for place, cell in enumerate(below) if is_value(cell)}
        if values:
            return all(map(_is_time, values.values())) and self._are_labels(values)
        return is_merged or self._names_over_values(at + 1) > 1


def _has_repeats(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(set(filled)) < len(filled)


def _is_time(cell: str) -> bool:
    """Whether a number or a date is, or has, a year."""
    return bool(re.search(r"(^|[-/ ]|\.\d\d?\.)(19|20)\d\d($|[-/ ])", cell))
