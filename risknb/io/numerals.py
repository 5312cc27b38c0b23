"""A column's cells as numbers: all at once if they are plain, and otherwise each distinct one."""

import re
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from risknb.core.columns import Floats
from risknb.core.errors import FileError
from risknb.core.meanings import label_and_unit, meaning_of
from risknb.core.meanings.names import words_of
from risknb.io.cells import SAMPLE, Cells
from risknb.io.grid import Texts, characters, flags, lengths, matching
from risknb.io.spellings import Number, read_number
from risknb.io.units import Quantity, quantity_of

IDENTIFIER = re.compile(r"0\d+|\d{16,}|\d+E\d+")
"""Digits that would not survive as a number, such as 007."""

_PLAIN = b"0123456789.+-e"
_ONLY_A_DECIMAL_POINT = r"^[-+]?(0\d*|\d{4,})?\.|\.(\d{0,2}|\d{4,}|\d*e.*)$"
_NO_SECTION = r"^\d+$|^\.|\.$|\.0|\.\d{3}|[-+e]"
_MEASURES = {"length", "width", "height", "depth", "diameter", "thickness", "area", "cost"}
_MANY = 10_000


def plain_numbers(texts: Texts) -> Floats | None:
    """The numbers, with NaN for blanks, if every other cell is one as a program would write it."""
    if any(characters(part).translate(None, _PLAIN) for part in (texts[:SAMPLE], texts)):
        return None
    is_filled = lengths(texts) > 0
    filled = texts if is_filled.all() else texts.filter(is_filled)
    numbers = np.full(len(texts), np.nan)
    try:
        if len(filled) > _MANY:  # Arrow is slow to fail on every cell, as it would on dates.
            filled[:SAMPLE].cast(pa.float64())
        numbers[is_filled] = filled.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return numbers


class Numerals:
    """A column, read as numbers if it can be."""

    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        held = cells.held_as_numbers
        # Only text can leave a doubt, and a workbook holds most of its numbers as numbers.
        self._written = cells.texts if held is None else cells.texts.filter(~held)
        self._exact = set() if held is None else set(cells.texts.filter(held).to_pylist())
        self._stated_unit = cells.unit or label_and_unit(cells.name)[1]

    @cached_property
    def plain(self) -> Floats | None:
        """The numbers, if all are plain and none is an identifier such as 007."""
        if (numbers := plain_numbers(self._cells.texts)) is None:
            return None
        sizes = lengths(self._written)
        may_be = (sizes >= 16) | ((sizes > 1) & flags(pc.starts_with(self._written, "0")))
        if may_be.any() and flags(pc.ascii_is_decimal(self._written.filter(may_be))).any():
            return None
        return numbers

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some number in this column can only be read with."""
        if self.plain is not None:
            return {"."} if self._has_points and self._any_written(_ONLY_A_DECIMAL_POINT) else set()
        numbers = self._numbers.values() if self._quantity else []
        return {"." for number in numbers if number.with_comma is None} | {
            "," for number in numbers if number.with_point is None
        }

    @property
    def has_thousands_commas(self) -> bool:
        """Whether any cell is like 1,234."""
        has_commas = b"," in characters(self._written)
        return has_commas and self._any_written(r"^[-$ ]*\d+(,\d+)+[-$ ]*$")

    @property
    def unit(self) -> str:
        """The unit that stood beside the numbers, if any."""
        return self._quantity.unit if self.plain is None and self._quantity else ""

    @property
    def with_units(self) -> set[str]:
        """The cells that have a unit or another word beside their number."""
        return {cell for cell, number in self._numbers.items() if number.unit or number.currency}

    def series(self, decimal: str | None) -> pd.Series | None:
        """The numbers, or None if it is no column of numbers. `decimal` settles a doubt."""
        if self._cells.is_own_export and not self._exact:
            return None  # risknb writes numbers as numbers, so this text is meant as text.
        is_settled = "." in self.marks if self.marks else decimal == "."
        if self.plain is not None and (is_settled or not self._has_points):
            return None if self._are_sections(self.plain) else _narrowed(self.plain)
        if not (quantity := self._quantity):
            return None
        values = self._with_one_mark(decimal)
        converted = {cell: factor for cell, factor in quantity.factors.items() if factor != 1}
        for cell, factor in converted.items():
            values[cell] = float(f"{values[cell] * factor:.15g}")
        self._cells.note(converted, f"converted to {quantity.unit or 'a plain number'}")
        self._cells.note(
            self.with_units - set(converted), "the unit beside the number was taken off"
        )
        return _narrowed(self._cells.spread(values, "float64").to_numpy(copy=True))

    @cached_property
    def _has_points(self) -> bool:
        return b"." in characters(self._written)

    @cached_property
    def _first_written(self) -> list[str]:
        first = self._written[:_MANY]
        return list(first.take(np.flatnonzero(lengths(first))[:40]).to_pylist())

    def _any_written(self, pattern: str) -> bool:
        """Whether any cell of text matches. Mostly one of the first does, which spares the rest."""
        is_among_first = any(map(re.compile(pattern).search, self._first_written))
        return is_among_first or bool(matching(self._written, pattern).any())

    @cached_property
    def _numbers(self) -> dict[str, Number]:
        def read(cell: str) -> Number | None:
            if cell in self._exact:
                return Number(float(cell), float(cell))
            return None if IDENTIFIER.fullmatch(cell) else read_number(cell)

        return self._cells.all_read(read)

    @cached_property
    def _quantity(self) -> Quantity | None:
        return quantity_of(self._numbers, self._stated_unit, self._exact) if self._numbers else None

    def _with_one_mark(self, decimal: str | None) -> dict[str, float]:
        """Each cell's value, under the decimal mark that the column shows or is given."""
        name, place, numbers = self._cells.name, self._cells.place, self._numbers
        marks = self.marks or set(decimal or ".,")
        unclear = [cell for cell, read in numbers.items() if read.with_point != read.with_comma]
        if len(self.marks) == 2:
            point = next(cell for cell in unclear if numbers[cell].with_comma is None)
            comma = next(cell for cell in unclear if numbers[cell].with_point is None)
            raise FileError(
                f"Column {name!r} mixes decimal marks: {place(point)} but {place(comma)}. "
                f"Correct one of them, or pass text=[{name!r}]."
            )
        if len(marks) == 2 and unclear:
            both = numbers[unclear[0]]
            raise FileError(
                f"In column {name!r}, {place(unclear[0])} could be {both.with_point:g} or "
                f"{both.with_comma:g}. Pass decimal='.' or decimal=','."
            )
        values = {
            c: read.with_point if "." in marks else read.with_comma for c, read in numbers.items()
        }
        return {cell: value for cell, value in values.items() if value is not None}

    def _are_sections(self, numbers: Floats) -> bool:
        """Whether the cells number sections, so that 1.1 and 1.10 are two of them."""
        is_measure = self._stated_unit or _MEASURES.intersection(words_of(self._cells.name)[-1:])
        if is_measure or not self._has_points or self._any_written(_NO_SECTION):
            return False
        with_zero = self._written.filter(pc.ends_with(self._written, "0")).unique().to_pylist()
        if not with_zero:
            return False
        distinct = set(self._cells.distinct)
        if doubles := {cell for cell in with_zero if cell[:-1] in distinct}:
            self._cells.note(
                doubles, "another cell is the same number, so the column is kept as text"
            )
            return True
        return meaning_of(pd.Series(numbers, name=self._cells.name)).role == "identifier"


def _narrowed(numbers: Floats) -> pd.Series:
    """The numbers as integers, if all are whole."""
    parts = (numbers[:SAMPLE], numbers)
    are_whole = all((part == part.round()).all() and np.abs(part).max() < 2**53 for part in parts)
    return pd.Series(numbers.astype(np.int64) if are_whole else numbers, copy=False)
