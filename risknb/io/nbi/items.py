"""The numbered items of an NBI file, from FHWA's delimited layout or an InfoBridge export."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from risknb.core.columns import LARGEST, Flags, Floats, Integers
from risknb.core.errors import FileError
from risknb.core.wording import listing
from risknb.io.cells import Cells
from risknb.io.columns import Column, Settings
from risknb.io.grid import Grid, Texts, lengths, matching, picked, text_series, unquoted
from risknb.io.notes import Notes
from risknb.io.numerals import plain_numbers
from risknb.io.sheets import open_sheet
from risknb.io.spellings import read_number

_YEAR = re.compile(r"(.*[_ ])?(19|20)\d\d")
_ITEM = re.compile(r"(\d+[A-D]?) .*|.*[_ ](?=\d{3})0*(\d+[A-D]?)", re.IGNORECASE)
_TO_SI = {"(ft.)": 0.3048, "(miles)": 1.609344, "(mi.)": 1.609344, "(us tons)": 0.90718474}


class _Header(NamedTuple):
    """The header's row and its names, and the positions of the items and of the years' columns."""

    row: int
    names: list[str]
    items: dict[str, int]
    years: list[int]


class Items:
    """A file's structures, read item by item. Every doubt goes into the notes."""

    def __init__(self, path: Path, sheet: str | None, wanted: set[str], notes: Notes) -> None:
        header = _Header(0, [], {}, [])

        def choose(top: list[list[str]]) -> set[int]:
            nonlocal header
            header = _find_header(top, wanted | {"8", "5A"})
            beyond = range(len(header.names), max(map(len, top)))
            return {0, *header.items.values(), *header.years, *beyond}

        grid = open_sheet(path, notes, sheet, choose)
        rows = _structures(path, grid, header, notes)
        if not len(rows):
            raise FileError(f"{path} has an NBI header but no structures below it.")
        self.headers = {item: header.names[at].lower() for item, at in header.items.items()}
        self._notes, self._lines = notes, grid.lines[rows]
        self._years = {header.names[at]: grid.columns[at].take(rows) for at in header.years}
        self._cells = {
            item: _coded(grid.columns.pop(at), rows) for item, at in header.items.items()
        }
        self.index = pd.Index(self.text("8"), name="structure_number")
        self._cases = notes.about(self.index)
        self._check_numbers(path, self._lines)

    def __contains__(self, item: str) -> bool:
        return item in self._cells

    def each(self, item: str, read: Callable[[str], Any], dtype: str) -> pd.Series:
        """`read` of each structure's cell, called once for each distinct cell."""
        codes, texts = self._cells[item]
        distinct = pd.Series([read(text) for text in texts.to_pylist()], dtype=dtype)
        return pd.Series(distinct.array.take(codes), copy=False)

    def is_filled(self, item: str) -> Flags:
        """Whether each structure's cell holds anything."""
        codes, texts = self._cells[item]
        filled: Flags = (lengths(texts) > 0)[codes]
        return filled

    def text(self, item: str) -> pd.Series:
        """An item as text, without the single quotes that FHWA puts around it."""
        codes, texts = self._cells[item]
        return text_series(texts.take(codes), ~self.is_filled(item))

    def years(self) -> dict[str, pd.Series]:
        """The columns that are no items, but an InfoBridge history's entries for each year."""
        settings = Settings("," if self._has_decimal_comma else ".", False, None)
        return {
            name: Column(Cells(name, unquoted(texts), self._lines, self._notes)).typed(settings)
            for name, texts in self._years.items()
        }

    def numbers(self, item: str, column: str) -> Floats:
        """An item as numbers in SI units, NaN where it is blank or unreadable."""

        def read(text: str) -> float | None:
            number = read_number(text)
            if number is None:
                return None
            return number.with_comma if self._has_decimal_comma else number.with_point

        codes, texts = self._cells[item]
        distinct = None if self._has_decimal_comma else plain_numbers(texts)
        if distinct is None:
            distinct = np.array([read(text) for text in texts.to_pylist()], dtype=float)
        values: Floats = distinct[codes]
        if (is_unreadable := ~(np.abs(distinct) <= LARGEST) & (lengths(texts) > 0)).any():
            self.discard(values, is_unreadable[codes], item, column, "not a number", routine=False)
        values *= next((f for unit, f in _TO_SI.items() if unit in self.headers[item]), 1.0)
        return values

    def labels(
        self, item: str, column: str, meanings: Mapping[str, str], ordered: bool = False
    ) -> pd.Categorical:
        """An item's codes as plain labels. InfoBridge's own labels become the same ones."""
        known = dict(meanings) | {_key(label): label for label in meanings.values()}

        def read(text: str) -> str | None:
            key = _key(text)
            if key in known or not text:
                return known.get(key)
            if key.startswith("OTHER") and "OTHER" in known:
                return "Other"
            return None if ordered else (f"Code {key}" if len(text) < 4 else text)

        codes, texts = self._cells[item][0], self._cells[item][1].to_pylist()
        found = [read(text) for text in texts]
        states = list(dict.fromkeys([*meanings.values(), *filter(None, found)]))
        strange = [
            bool(t) and s not in meanings.values() for t, s in zip(texts, found, strict=True)
        ]
        reason = "read as missing" if ordered else "kept as a state of its own"
        self.note(np.array(strange)[codes], item, column, f"an unknown code, {reason}", not ordered)
        return pd.Categorical(found, categories=states, ordered=ordered).take(codes)

    def discard(
        self, values: Floats, where: Flags, item: str, column: str, why: str, routine: bool = True
    ) -> None:
        """Blank the values that are no measurements, and note each."""
        self.note(where, item, column, f"{why}, so read as missing", routine)
        values[where] = np.nan

    def note(self, where: Flags, item: str, column: str, reason: str, routine: bool = True) -> None:
        """Note an item's cells for some structures."""
        if where.any():
            codes, texts = self._cells[item]
            places, used = pd.factorize(codes[where])
            cells = texts.take(used).to_pylist()
            self._cases.add(where, column, cells, places, reason, routine=routine)

    @cached_property
    def _has_decimal_comma(self) -> bool:
        return "49" in self and bool(matching(self._cells["49"][1], r",(\d\d?|\d{4,})\D*$").any())

    def _check_numbers(self, path: Path, lines: Integers) -> None:
        if self.index.hasnans:
            blank = listing(lines[self.index.isna()])
            raise FileError(f"In {path}, line {blank} has no structure number. Fill or delete it.")
        rounded = self.index.str.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+")
        if rounded.any():
            raise FileError(
                f"In {path}, a spreadsheet has rounded structure numbers such as "
                f"{self.index[rounded][0]!r} on line {lines[rounded][0]}; their digits are lost. "
                "Use the file as downloaded, or import that column into the spreadsheet as text."
            )
        if "22" in self and (lengths(self._cells["22"][1]) == 1).any():
            reason = "saved by a spreadsheet, which drops leading zeros from structure numbers"
            self._notes.add_about_file("", reason)
        codes = self._cells["8"][0]
        repeated = np.bincount(codes)[codes] > 1
        self.note(repeated, "8", "structure_number", "repeated; every row is kept", routine=False)


def _key(text: str) -> str:
    """A code without its padding, or a label without its case and punctuation."""
    if whole := re.fullmatch(r"(\d{1,20})([.,]0+)?", text):
        return str(int(whole[1]))
    return re.sub(r"\W", "", text).upper()


def _coded(column: Texts, rows: Integers) -> tuple[Integers, Texts]:
    """Each row's position among the distinct cells of these rows, and those cells."""
    coded = picked(column, rows).dictionary_encode()
    return coded.indices.to_numpy(), unquoted(coded.dictionary)


def _find_header(top: list[list[str]], wanted: set[str]) -> _Header:
    for row, cells in enumerate(top):
        names = [unicodedata.normalize("NFKC", cell) for cell in cells]
        years = [at for at, name in enumerate(names) if _YEAR.fullmatch(name)]
        positions: dict[str, int] = {}
        for position, name in enumerate(names):
            if position not in years and (item := _ITEM.fullmatch(name)):
                # InfoBridge has the state's and the county's name under the same item as its code.
                number = (item[1] or item[2]).upper()
                if number not in positions or names[positions[number]].lower().endswith(" name"):
                    positions[number] = position
        if {"8", "43B"} <= positions.keys():
            items = {item: at for item, at in positions.items() if item in wanted}
            return _Header(row, names, items, years)
    raise FileError(
        "It has no NBI header with items 8 (structure number) and 43B (design type). read_nbi "
        "takes FHWA's delimited files up to 2025 and InfoBridge exports; for others use read_table."
    )


def _structures(path: Path, grid: Grid, header: _Header, notes: Notes) -> Integers:
    """The rows that describe a structure, each as wide as the header."""
    numbers = grid.columns[header.items["8"]]
    is_structure = (grid.filled > 0) & (np.arange(len(numbers)) > header.row)

    doubtful = np.flatnonzero(is_structure & ((lengths(numbers) == 0) | (grid.widths < 3)))
    for row, cells in zip(doubtful.tolist(), grid.rows(doubtful), strict=True):
        first, *others = filter(None, cells)
        is_all_words = not re.search(r"\b\d", " ".join(cells))
        if not others or is_all_words or first.lower().startswith("total"):
            notes.add([int(grid.lines[row])], None, [first], "not a structure")
            is_structure[row] = False

    if "5A" in header.items:
        kinds = grid.columns[header.items["5A"]]
        under = np.flatnonzero(is_structure & ~matching(kinds, r"^'?(0*1([.,]0+)?)?'?$"))
        reason = "a route under a structure, not a structure"
        routes, codes = numbers.take(under).to_pylist(), kinds.take(under).to_pylist()
        notes.add(routes, None, codes, reason, routine=True)
        is_structure[under] = False

    width = max(at for at, name in enumerate(header.names, 1) if name)
    is_too_wide = grid.widths > max(len(header.names), max(grid.columns) + 1)
    for at, column in grid.columns.items():
        if at >= len(header.names):
            is_too_wide |= lengths(column) > 0
    if (misfits := is_structure & ((grid.widths < width) | is_too_wide)).any():
        row = int(misfits.argmax())
        raise FileError(
            f"In {path}, line {grid.lines[row]} has {grid.widths[row]} cells but the header has "
            f"{width}. The download may have been cut short; fetch the file again."
        )
    return np.flatnonzero(is_structure)
