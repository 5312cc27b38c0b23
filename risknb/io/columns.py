"""The one type that fits all of a column's cells: numbers, yes/no, dates or text."""

import datetime
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from risknb.core.errors import FileError
from risknb.io.cells import Cells
from risknb.io.numerals import IDENTIFIER, Numerals
from risknb.io.spellings import ERRORS, has_short_year, is_value, read_date
from risknb.io.states import as_answers, usual_spellings

_PLANNED_YEARS = 25
type Dates = dict[str, datetime.datetime]


@dataclass(frozen=True)
class Settings:
    """What a column may leave open, as the user or the other columns settle it."""

    decimal: str | None
    day_first: bool | None
    first_year: int | None


class Column:
    """A column's cells, and the ways in which they can be read."""

    def __init__(self, cells: Cells) -> None:
        self.cells, self.numerals = cells, Numerals(cells)

    @property
    def unit(self) -> str:
        """The unit of its numbers, if the file gives one elsewhere than in its name."""
        return self.cells.unit or self.numerals.unit

    @property
    def day_orders(self) -> set[bool]:
        """The values of `day_first` under which every filled cell is a date."""
        return set(self._readings)

    def typed(self, settings: Settings) -> pd.Series:
        """The column in its type."""
        cells = self.cells
        if (numbers := self.numerals.series(settings.decimal)) is not None:
            return numbers
        if not cells.sample and all(cell.lower() in ERRORS for cell in cells.distinct if cell):
            return cells.spread({}, "float64")
        if (answers := as_answers(cells)) is not None:
            return answers
        if self._readings:
            return self._as_dates(settings)
        self._note_stray_text()
        return cells.as_text(usual_spellings(cells))

    @cached_property
    def _readings(self) -> dict[bool, Dates]:
        if self.numerals.plain is not None:
            return {}
        return {first: dates for first in (True, False) if (dates := self._dates(first, None))}

    def _dates(self, day_first: bool, first_year: int | None) -> Dates:
        return self.cells.all_read(lambda cell: read_date(cell, day_first, first_year))

    def _as_dates(self, settings: Settings) -> pd.Series:
        is_settled = settings.day_first in self._readings
        order, *others = [bool(settings.day_first)] if is_settled else self._readings
        dates = self._readings[order]
        for other in others:
            if unclear := [cell for cell in dates if dates[cell] != self._readings[other][cell]]:
                raise FileError(
                    f"In column {self.cells.name!r}, {self.cells.place(unclear[0])} could have the "
                    "day or the month first. Pass day_first=True or day_first=False."
                )
        if settings.first_year is None:
            self._check_century(dates)
        else:
            dates = self._dates(order, settings.first_year) or dates
        is_zoned = any(date.tzinfo for date in dates.values())
        return self.cells.spread(dates, f"datetime64[us{', UTC' if is_zoned else ''}]")

    def _check_century(self, dates: Dates) -> None:
        """Years of two digits are taken to be past, unless all such could as well be planned."""
        old = {cell: date.year for cell, date in dates.items() if date.year < 2000}
        old = {cell: year for cell, year in old.items() if has_short_year(cell)}
        if old and max(old.values()) + 100 <= datetime.date.today().year + _PLANNED_YEARS:
            cell, year = next(iter(old.items()))
            raise FileError(
                f"In column {self.cells.name!r}, {self.cells.place(cell)} could be in {year} or "
                f"{year + 100}. Pass the earliest year that two digits can stand for, such as "
                "first_year=1970."
            )
        self.cells.note(old, "a year of two digits, read as past; first_year= overrules that")

    def _note_stray_text(self) -> None:
        """Say so where some cells keep a column of numbers or dates from being read as one."""
        cells, first = self.cells, self.cells.sample[:20]
        if cells.is_own_export or 2 * sum(map(is_value, first)) < len(first):
            return
        if any(map(IDENTIFIER.fullmatch, cells.filled)):
            return
        reason = "not numbers in one known unit, so the column is kept as text"
        cells.note(self.numerals.with_units, reason)
        stray = {cell for cell in cells.filled if not is_value(cell)}
        if len(stray) <= min(len(cells.filled) / 3, 200):
            reason = "the column is kept as text, although its other cells are numbers or dates"
            cells.note(stray, reason)
