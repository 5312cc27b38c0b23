"""From a column's cells to numbers, dates, yes/no or text.

A column of plain numbers is checked and converted as a whole, and so is one of text. In any
other, each distinct cell is read once.
"""

import datetime
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from risknb.core.columns import YES_NO, Flags, Floats, Integers
from risknb.core.errors import FileError
from risknb.core.meanings import label_and_unit, meaning_of
from risknb.io.grid import NO_STORED_VALUE, Texts, characters, flags, lengths, matching
from risknb.io.notes import Notes
from risknb.io.spellings import (
    ERRORS,
    Number,
    has_short_year,
    is_gap,
    is_value,
    read_date,
    read_number,
)
from risknb.io.units import Quantity, quantity_of

_BINARY = YES_NO | {"ja": True, "nein": False, "oui": True, "non": False, "sì": True, "sí": True}
_BINARY |= {"si": True, "wahr": True, "falsch": False}
_TICKS = {"y", "x", "✓", "✔"}
_IDENTIFIER = re.compile(r"0\d+|\d{16,}|\d+E\d+")
_SECTION = r"^\d+\.[1-9]\d?$|^$"
_ONLY_A_DECIMAL_POINT = r"^[-+]?(0\d*|\d{4,})?\.|\.(\d{0,2}|\d{4,}|\d*e.*)$"
_SAMPLE = 200
_MOST_STATES = 1000
_PLANNED_YEARS = 25


@dataclass(frozen=True)
class Settings:
    """What a column may leave open, as the user or the other columns settle it."""

    decimal: str | None
    day_first: bool | None
    first_year: int | None


def plain_numbers(texts: Texts) -> Floats | None:
    """The numbers, with NaN for blanks, if every other cell is one as a program would write it."""
    if characters(texts).translate(None, b"0123456789.+-e"):
        return None
    is_filled = lengths(texts) > 0
    numbers = np.full(len(texts), np.nan)
    try:
        filled = texts if is_filled.all() else texts.filter(is_filled)
        filled[:_SAMPLE].cast(pa.float64())  # A column of dates fails here, and far sooner.
        numbers[is_filled] = filled.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return numbers


def text_series(texts: Texts, is_missing: Flags) -> pd.Series:
    """Cells as pandas' text."""
    if is_missing.any():
        texts = pc.if_else(is_missing, None, texts)
    return pd.Series(pd.array(texts.cast(pa.large_string()), dtype="str"), copy=False)


@dataclass
class Cells:
    """One column of a table, as the file has it. Whatever is reinterpreted goes in the notes."""

    name: str
    texts: Texts
    lines: Integers
    notes: Notes
    unit: str = ""
    """From a row of units or, once the column is typed, from its cells."""
    held_as_numbers: Flags | None = None
    """In a workbook, the cells that are numbers and not text."""
    is_own_export: bool = False

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that some number in this column can only be read with."""
        if self._plain is not None:
            written = self._written
            parts = (written[:_SAMPLE], written) if b"." in characters(written) else ()
            is_shown = any(matching(part, _ONLY_A_DECIMAL_POINT).any() for part in parts)
            return {"."} if is_shown else set()
        numbers = (self._numbers or {}).values()
        return {"." for number in numbers if number.with_comma is None} | {
            "," for number in numbers if number.with_point is None
        }

    @property
    def has_thousands_commas(self) -> bool:
        """Whether any cell is like 1,234."""
        has_commas = b"," in characters(self.texts)
        return has_commas and bool(matching(self.texts, r"^[-$ ]*\d+(,\d+)+[-$ ]*$").any())

    @cached_property
    def day_orders(self) -> set[bool]:
        """The values of `day_first` under which every filled cell is a date."""
        if self._plain is not None:
            return set()
        return {first for first in (True, False) if self._dates(first) is not None}

    def typed(self, settings: Settings) -> pd.Series:
        """The column in the one type that fits all its cells."""
        if (numbers := self._as_numbers(settings.decimal)) is not None:
            return self.as_text() if self._are_identifiers(numbers) else _narrowed(numbers)
        if (answers := self._as_answers()) is not None:
            return answers
        if self.day_orders:
            return self._as_dates(settings)
        self._note_stray_text()
        return self._with_one_spelling(self.as_text())

    def as_text(self) -> pd.Series:
        """The column as text, whatever it looks like. "None" and "n/a" are states in it."""
        is_missing = lengths(self.texts) == 0
        if b"#" in characters(self.texts):
            errors = {cell for cell in self._distinct if cell.lower() in ERRORS}
            self._note_gaps(errors)
            is_missing[self._rows_with(errors)] = True
        return text_series(self.texts, is_missing)

    def require_stored_values(self) -> None:
        """Refuse formulas that were never worked out: they would pass for blanks, or for 0."""
        if NO_STORED_VALUE.encode() in characters(self.texts):
            raise FileError(
                f"Column {self.name!r} has formulas with no stored values, first on line "
                f"{self.lines[self._rows_with({NO_STORED_VALUE})[0]]}. Open the workbook in Excel "
                "or LibreOffice, let it calculate, and save it."
            )

    @cached_property
    def _written(self) -> Texts:
        """The cells that someone wrote as text, which in a workbook are not all."""
        held = self.held_as_numbers
        return self.texts if held is None else self.texts.filter(~held)

    @cached_property
    def _plain(self) -> Floats | None:
        """The numbers, if all are plain and none is an identifier such as 007."""
        if (numbers := plain_numbers(self.texts)) is None:
            return None
        sizes = lengths(self._written)
        may_be = (sizes >= 16) | ((sizes > 1) & flags(pc.starts_with(self._written, "0")))
        if may_be.any() and (may_be & flags(pc.ascii_is_decimal(self._written))).any():
            return None
        return numbers

    @cached_property
    def _sample(self) -> list[str]:
        """The first distinct filled cells. They spare a column of names any look at the rest."""
        return [cell for cell in self.texts[:_SAMPLE].unique().to_pylist() if not is_gap(cell)]

    @cached_property
    def _coded(self) -> pa.DictionaryArray:
        return self.texts.dictionary_encode()

    @cached_property
    def _distinct(self) -> list[str]:
        return list(self._coded.dictionary.to_pylist())

    @cached_property
    def _gaps(self) -> set[str]:
        return set(filter(is_gap, self._distinct))

    @cached_property
    def _filled(self) -> list[str]:
        return [cell for cell in self._distinct if cell not in self._gaps]

    def _all_read(self, read: Callable[[str], Any]) -> dict[str, Any] | None:
        """What each filled cell is read as, or None if one cannot be, or none is filled."""
        if any(read(cell) is None for cell in self._sample):
            return None
        found = {}
        for cell in self._filled:
            if (value := read(cell)) is None:
                return None
            found[cell] = value
        return found or None

    @cached_property
    def _exact(self) -> set[str]:
        held = self.held_as_numbers
        return set() if held is None else set(self.texts.filter(held).unique().to_pylist())

    @cached_property
    def _numbers(self) -> dict[str, Number] | None:
        def read(cell: str) -> Number | None:
            if cell in self._exact:
                return Number(float(cell), float(cell))
            return None if _IDENTIFIER.fullmatch(cell) else read_number(cell)

        return self._all_read(read)

    def _as_numbers(self, decimal: str | None) -> Floats | None:
        if self.is_own_export and not self._exact and lengths(self.texts).any():
            return None  # risknb writes numbers as numbers, so this text is meant as text.
        if self._plain is not None:
            is_settled = "." in (self.decimal_marks or {decimal})
            if is_settled or b"." not in characters(self._written):
                return self._plain
        if not (numbers := self._numbers):
            is_all_errors = not self._sample and all(
                c.lower() in {"", *ERRORS} for c in self._distinct
            )
            return self._spread({}, "float64").to_numpy() if is_all_errors else None
        stated = self.unit or label_and_unit(self.name)[1]
        if (quantity := quantity_of(numbers, stated, self._exact)) is None:
            return None
        values = self._with_one_mark(numbers, decimal)
        for cell, factor in quantity.factors.items():
            values[cell] = float(f"{values[cell] * factor:.15g}")
        self._note_units(numbers, quantity)
        self.unit = self.unit or quantity.unit
        return self._spread(values, "float64").to_numpy()

    def _with_one_mark(self, numbers: dict[str, Number], decimal: str | None) -> dict[str, Any]:
        """Each cell's value, under the decimal mark that the column shows or is given."""
        marks = self.decimal_marks or set(decimal or ".,")
        unclear = [cell for cell, read in numbers.items() if read.with_point != read.with_comma]
        if len(self.decimal_marks) == 2:
            point = next(cell for cell in unclear if numbers[cell].with_comma is None)
            comma = next(cell for cell in unclear if numbers[cell].with_point is None)
            raise FileError(
                f"Column {self.name!r} mixes decimal marks: {self._place(point)} but "
                f"{self._place(comma)}. Correct one of them, or pass text=[{self.name!r}]."
            )
        if len(marks) == 2 and unclear:
            both = numbers[unclear[0]]
            raise FileError(
                f"In column {self.name!r}, {self._place(unclear[0])} could be {both.with_point:g} "
                f"or {both.with_comma:g}. Pass decimal='.' or decimal=','."
            )
        return {
            cell: read.with_point if "." in marks else read.with_comma
            for cell, read in numbers.items()
        }

    def _note_units(self, numbers: dict[str, Number], quantity: Quantity) -> None:
        converted = {cell for cell, factor in quantity.factors.items() if factor != 1}
        marked = {cell for cell, number in numbers.items() if number.unit or number.currency}
        self._note(converted, f"converted to {quantity.unit or 'a plain number'}")
        self._note(marked - converted, "the unit beside the number was taken off")

    def _are_identifiers(self, numbers: Floats) -> bool:
        """Whether the cells number sections, so that 1.1 and 1.10 are two of them."""
        written = self._written
        if self._plain is None or self.unit or label_and_unit(self.name)[1]:
            return False
        if not matching(written[:_SAMPLE], _SECTION).all() or not matching(written, _SECTION).all():
            return False
        with_zero = set(written.filter(pc.ends_with(written, "0")).unique().to_pylist())
        if not with_zero:
            return False
        distinct = set(self._distinct)
        if merged := {cell for cell in with_zero if cell[:-1] in distinct}:
            self._note(merged, "another cell is the same number, so the column is kept as text")
            return True
        return meaning_of(pd.Series(numbers, name=self.name)).role == "identifier"

    def _as_answers(self) -> pd.Series | None:
        def read(cell: str) -> str | None:
            word = cell.casefold()
            return word if word in _BINARY or word in _TICKS or word == "n" else None

        if not (words := self._all_read(read)):
            return None
        found = set(words.values())
        is_ticked = all(_BINARY.get(word, word in _TICKS) for word in found) and found != {"x", "y"}
        if is_ticked and "" in self._gaps and not self.is_own_export:
            self._note({""}, "blank where the others say yes, so read as no")
            answers = dict.fromkeys(words, True) | {"": False}
        else:
            # A column of N alone may be a code, such as the NBI's "not applicable".
            known = _BINARY | {"y": True, "n": False} if len(found) > 1 else _BINARY
            if not known.keys() >= found:
                return None
            answers = {cell: known[word] for cell, word in words.items()}
        return self._spread(answers, "boolean" if self._gaps - answers.keys() else "bool")

    def _dates(self, day_first: bool, first_year: int | None = None) -> dict[str, Any] | None:
        return self._all_read(lambda cell: read_date(cell, day_first, first_year))

    def _as_dates(self, settings: Settings) -> pd.Series:
        is_settled = settings.day_first in self.day_orders
        orders = {bool(settings.day_first)} if is_settled else self.day_orders
        readings = [self._dates(order, settings.first_year) or {} for order in orders]
        dates = readings[0]
        if unclear := [cell for cell in dates if dates[cell] != readings[-1].get(cell)]:
            raise FileError(
                f"In column {self.name!r}, {self._place(unclear[0])} could have the day or the "
                "month first. Pass day_first=True or day_first=False."
            )
        if settings.first_year is None:
            self._check_century({c: date.year for c, date in dates.items() if has_short_year(c)})
        is_zoned = any(date.tzinfo for date in dates.values())
        return self._spread(dates, f"datetime64[us{', UTC' if is_zoned else ''}]")

    def _check_century(self, years: dict[str, int]) -> None:
        """Years of two digits are taken to be past, unless all such could as well be planned."""
        old = {cell: year for cell, year in years.items() if year < 2000}
        if old and max(old.values()) + 100 <= datetime.date.today().year + _PLANNED_YEARS:
            cell, year = next(iter(old.items()))
            raise FileError(
                f"In column {self.name!r}, {self._place(cell)} could be in {year} or {year + 100}. "
                "Pass the earliest year that two digits can stand for, such as first_year=1970."
            )
        self._note(old, "a year of two digits, read as past; first_year= overrules that")

    def _note_stray_text(self) -> None:
        """Say so where some cells keep a column of numbers or dates from being read as one."""
        if 2 * sum(map(is_value, self._sample[:30])) < len(self._sample[:30]) or self.is_own_export:
            return
        if any(map(_IDENTIFIER.fullmatch, self._filled)):
            return
        if self._numbers:
            marked = {cell for cell, read in self._numbers.items() if read.unit or read.currency}
            self._note(marked, "not numbers in one known unit, so the column is kept as text")
            return
        stray = {cell for cell in self._filled if not is_value(cell)}
        if len(stray) <= min(len(self._filled) / 3, 200):
            reason = "the column is kept as text, although its other cells are numbers or dates"
            self._note(stray, reason)

    def _with_one_spelling(self, column: pd.Series) -> pd.Series:
        """A column of states, each in its commonest spelling: STEEL and steel are Steel."""
        if 4 * len(self._sample) > 3 * _SAMPLE or len(self._coded.dictionary) > _MOST_STATES:
            return column
        spellings = defaultdict(list)
        for cell in self._filled:
            spellings[_without_spelling(cell)].append(cell)
        groups = [alike for alike in spellings.values() if len(alike) > 1]
        if not groups or self.is_own_export:
            return column
        # Judged in one spelling, since five spellings in five rows would look like identifiers.
        are_states = meaning_of(column.str.casefold().rename(self.name)).role != "identifier"
        times = dict(zip(self._distinct, np.bincount(self._coded.indices), strict=True))
        changes: dict[str, str] = {}
        for alike in groups:
            usual = max(alike, key=times.__getitem__)
            others = set(alike) - {usual}
            # The case of a single letter, as in a and A, may be all that tells two codes apart.
            if are_states and re.search(r"[^\W\d_]{2}", usual):
                self._note(others, f"read as {usual!r}; text= keeps each spelling")
                changes |= dict.fromkeys(others, usual)
            else:
                self._note(others, f"kept apart from the similar {usual!r}")
        return column.mask(column.isin(changes), column.map(changes)) if changes else column

    def _spread(self, values: Mapping[str, Any], dtype: str) -> pd.Series:
        """A value for every row, from that of each distinct cell. The rest are gaps."""
        self._note_gaps(self._gaps - values.keys() - {""})
        distinct = pd.Series([*map(values.get, self._distinct)], dtype=dtype)
        return pd.Series(distinct.array.take(self._coded.indices.to_numpy()), copy=False)

    def _note_gaps(self, cells: set[str]) -> None:
        errors = {cell for cell in cells if cell.lower() in ERRORS}
        self._note(errors, "a formula's error, so read as missing")
        self._note(cells - errors, "read as missing")

    def _rows_with(self, cells: Collection[str]) -> Integers:
        return np.flatnonzero(flags(pc.is_in(self.texts, pa.array(list(cells), pa.string()))))

    def _note(self, cells: Collection[str], reason: str) -> None:
        if cells:
            rows = self._rows_with(cells)
            values = self.texts.take(rows).to_pylist()
            self.notes.add(self.lines[rows].tolist(), self.name, values, reason)

    def _place(self, cell: str) -> str:
        return f"{cell!r} on line {self.lines[self._rows_with({cell})[0]]}"


def _narrowed(numbers: Floats) -> pd.Series:
    """The numbers as integers, if all are whole."""
    are_whole = all(
        (np.abs(part) < 2**53).all() and (part == part.round()).all()
        for part in (numbers[:_SAMPLE], numbers)
    )
    return pd.Series(numbers.astype(np.int64) if are_whole else numbers.copy(), copy=False)


def _without_spelling(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split())
