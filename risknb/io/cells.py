"""One column of a table as the file has it, read one distinct cell at a time."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from risknb.core.columns import Flags, Integers
from risknb.core.errors import FileError
from risknb.io.grid import NO_STORED_VALUE, Texts, characters, flags, lengths, text_series
from risknb.io.notes import Notes
from risknb.io.spellings import ERRORS, is_gap

SAMPLE = 200


@dataclass(frozen=True)
class Cells:
    """A column's cells and their lines. Whatever is reinterpreted goes in the notes."""

    name: str
    texts: Texts
    lines: Integers
    notes: Notes
    unit: str = ""
    """What a row of units says."""
    held_as_numbers: Flags | None = None
    """In a workbook, the cells that are numbers and not text."""
    is_own_export: bool = False

    @cached_property
    def sample(self) -> list[str]:
        """The first distinct filled cells. They spare a column of names any look at the rest."""
        return [cell for cell in self.texts[:SAMPLE].unique().to_pylist() if not is_gap(cell)]

    @cached_property
    def coded(self) -> pa.DictionaryArray:
        """Each row's position among the distinct cells."""
        return self.texts.dictionary_encode()

    @cached_property
    def distinct(self) -> list[str]:
        """The distinct cells, as they first appear."""
        return list(self.coded.dictionary.to_pylist())

    @cached_property
    def gaps(self) -> set[str]:
        """The distinct cells that are blank, errors, or words for "no value"."""
        return set(filter(is_gap, self.distinct))

    @cached_property
    def filled(self) -> list[str]:
        """The other distinct cells."""
        return [cell for cell in self.distinct if cell not in self.gaps]

    def all_read[Value](self, read: Callable[[str], Value | None]) -> dict[str, Value]:
        """What each filled cell is read as. It is empty if any one cannot be."""
        if any(read(cell) is None for cell in self.sample):
            return {}
        found = {}
        for cell in self.filled:
            if (value := read(cell)) is None:
                return {}
            found[cell] = value
        return found

    def spread(self, values: Mapping[str, Any], dtype: str) -> pd.Series:
        """A value for every row, from that of each distinct cell. The rest are gaps."""
        self._note_gaps(self.gaps - values.keys() - {""})
        distinct = pd.Series([*map(values.get, self.distinct)], dtype=dtype)
        return pd.Series(distinct.array.take(self.coded.indices.to_numpy()), copy=False)

    def as_text(self, respelt: Mapping[str, str] | None = None) -> pd.Series:
        """The column as text, whatever it looks like. "None" and "n/a" are states in it."""
        texts, is_missing = self.texts, lengths(self.texts) == 0
        if b"#" in characters(texts):
            marked = texts.filter(pc.starts_with(texts, "#")).unique().to_pylist()
            errors = {cell for cell in marked if cell.lower() in ERRORS}
            self._note_gaps(errors)
            is_missing[self._rows_with(errors)] = True
        if respelt:
            distinct = pa.array([respelt.get(cell, cell) for cell in self.distinct], pa.string())
            texts = distinct.take(self.coded.indices)
        return text_series(texts, is_missing)

    def require_stored_values(self) -> None:
        """Refuse formulas that were never worked out: they would pass for blanks, or for 0."""
        if self.held_as_numbers is not None and len(rows := self._rows_with({NO_STORED_VALUE})):
            raise FileError(
                f"Column {self.name!r} has formulas with no stored values, first on line "
                f"{self.lines[rows[0]]}. Open the workbook in Excel or LibreOffice, let it "
                "calculate, and save it."
            )

    def note(self, cells: Collection[str], reason: str) -> None:
        """Note every row that holds one of these cells."""
        if cells:
            rows = self._rows_with(cells)
            values = self.texts.take(rows).to_pylist()
            self.notes.add(self.lines[rows].tolist(), self.name, values, reason)

    def place(self, cell: str) -> str:
        """A cell and the first line that holds it, for a message."""
        return f"{cell!r} on line {self.lines[self._rows_with({cell})[0]]}"

    def _note_gaps(self, cells: set[str]) -> None:
        errors = {cell for cell in cells if cell.lower() in ERRORS}
        self.note(errors, "a formula's error, so read as missing")
        self.note(cells - errors, "read as missing")

    def _rows_with(self, cells: Collection[str]) -> Integers:
        return np.flatnonzero(flags(pc.is_in(self.texts, pa.array(list(cells), pa.string()))))
