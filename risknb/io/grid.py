"""A sheet's cells as columns of text, which is what text files and workbooks both become."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from risknb.core.columns import Flags, Integers
from risknb.core.errors import FileError
from risknb.core.wording import count

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 10_000_000, 16_384, 100_000_000
TOP = 50
"""This many rows show how a sheet is laid out."""

NO_STORED_VALUE = "#NO STORED VALUE!"
"""Stands in a cell whose formula no spreadsheet has worked out yet."""

_UNSEEN = " \t\r\n\0\x1a\ufeff\u200b"
_ODD_SPACES = "\u00a0\u202f"

_PANDAS_TEXT: Any = pd.StringDtype("pyarrow", na_value=np.nan)

type Texts = pa.StringArray
type Chooser = Callable[[list[list[str]]], Collection[int]]
"""Gives the positions of the columns to read, from a sheet's first rows."""


class Merge(NamedTuple):
    """A workbook's merged cell, by the positions of its rows and columns."""

    rows: range
    columns: range


@dataclass(frozen=True)
class Grid:
    """Tidy cells by their column's position, with "" for a blank. Blank rows are still there."""

    columns: dict[int, Texts]
    lines: Integers
    """The line on which each row starts, counted from 1."""
    widths: Integers
    """How many cells each row had in the file, without blank ones beyond the usual number."""
    separator: str | None = None
    numbers: dict[int, Flags] = field(default_factory=dict)
    """The cells that a workbook holds as numbers, which leave no doubt about the decimal mark."""
    merges: list[Merge] = field(default_factory=list)
    is_own_export: bool = False

    @cached_property
    def filled(self) -> Integers:
        """How many filled cells each row has."""
        counts = np.zeros(len(self.lines), dtype=np.intp)
        for column in self.columns.values():
            counts += lengths(column) > 0
        return counts

    def rows(self, positions: Iterable[int] | Integers) -> list[list[str]]:
        """The cells of some rows."""
        wanted = np.fromiter(positions, np.intp)
        if wanted.max(initial=0) < len(self._first_rows):
            return [self._first_rows[row].copy() for row in wanted.tolist()]
        taken = pa.array(wanted)
        return _transposed(column.take(taken) for column in self.columns.values())

    @cached_property
    def _first_rows(self) -> list[list[str]]:
        return _transposed(column[: 2 * TOP] for column in self.columns.values())


def _transposed(columns: Iterable[Texts]) -> list[list[str]]:
    return [list(cells) for cells in zip(*(each.to_pylist() for each in columns), strict=True)]


def require_few_cells(rows: int, columns: int) -> None:
    """Refuse a table that is too large to hold."""
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise FileError(
            f"It has {count(rows, 'row')} of {count(columns, 'column')}. The limits are "
            f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells. Export a part."
        )


def tidy(text: str) -> str:
    """Text without the differences that nobody sees: outer spaces, split accents, odd spaces."""
    if not text.isascii():
        text = re.sub(f"[{_ODD_SPACES}]", " ", unicodedata.normalize("NFC", text))
    return text.strip(_UNSEEN)


def tidied(cells: Texts) -> Texts:
    """`tidy` of every cell, with one kind of line break inside."""
    held = characters(cells)
    if not held.isascii() and _has_odd_characters(held.decode()):
        cells = _tidied_where(cells, pc.invert(pc.string_is_ascii(cells)))
    if b"\r" in held:
        cells = pc.replace_substring_regex(cells, r"\r\n?", "\n")
    if any(unseen.encode() in held for unseen in _UNSEEN if unseen.isascii()):
        cells = pc.utf8_trim(cells, _UNSEEN)
    return cells


def _has_odd_characters(text: str) -> bool:
    odd = (each for each in _ODD_SPACES + _UNSEEN if not each.isascii())
    return any(each in text for each in odd) or not unicodedata.is_normalized("NFC", text)


def _tidied_where(cells: Texts, where: pa.BooleanArray) -> Texts:
    """Arrow's own normalisation does not join split accents in every version, so Python does."""
    coded = cells.filter(where).dictionary_encode()
    distinct = pa.array([tidy(cell) for cell in coded.dictionary.to_pylist()], pa.string())
    return pc.replace_with_mask(cells, where, distinct.take(coded.indices))


def characters(cells: Texts) -> bytes:
    """A column's cells run together, in UTF-8: one quick search shows what none of them holds."""
    start, end = _offsets(cells)[[0, -1]].tolist()
    return bytes(cells.buffers()[2][start:end]) if end > start else b""


def lengths(cells: Texts) -> Integers:
    """Each cell's length in bytes."""
    offsets = _offsets(cells)
    return offsets[1:] - offsets[:-1]


def _offsets(cells: Texts) -> Integers:
    offsets: Any = np.frombuffer(cells.buffers()[1], np.int32)
    return np.asarray(offsets[cells.offset : cells.offset + len(cells) + 1])


def picked(cells: Texts, rows: Integers) -> Texts:
    """The cells of some rows, given in order. An unbroken run shares them, and is not copied."""
    is_unbroken = rows[-1] - rows[0] + 1 == len(rows)
    return cells[rows[0] : rows[-1] + 1] if is_unbroken else cells.take(rows)


def flags(answers: pa.BooleanArray) -> Flags:
    """Arrow's booleans as NumPy's."""
    return np.asarray(answers.to_numpy(zero_copy_only=False), dtype=bool)


def matching(cells: Texts, pattern: str) -> Flags:
    """Which cells hold a match of a regular expression."""
    return flags(pc.match_substring_regex(cells, pattern))


def text_series(cells: Texts, is_missing: Flags) -> pd.Series:
    """Cells as pandas' text."""
    if is_missing.any():
        cells = pc.if_else(is_missing, None, cells)
    return pd.Series(_PANDAS_TEXT.__from_arrow__(cells), copy=False)


def unquoted(cells: Texts) -> Texts:
    """Cells without the single quotes that FHWA and InfoBridge put around text."""
    if b"'" not in characters(cells):
        return cells
    is_quoted = pc.and_(pc.starts_with(cells, "'"), pc.ends_with(cells, "'"))
    inner = pc.utf8_trim(pc.utf8_slice_codeunits(cells, 1, -1), _UNSEEN)
    return pc.if_else(is_quoted, inner, cells)
