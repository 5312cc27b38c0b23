"""`read_table`: CSV, Excel and Parquet files as people save them."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice, names_in
from risknb.core.errors import InputError
from risknb.core.meanings import column_named, declare, label_and_unit
from risknb.io.codes import without_codes
from risknb.io.columns import Column, Settings
from risknb.io.files import PathLike, as_path
from risknb.io.layout import split_table
from risknb.io.notes import Notes
from risknb.io.parquet import parquet_table
from risknb.io.prose import refuse_prose
from risknb.io.sheets import open_table, reading


def read_table(
    path: PathLike,
    *,
    index: str | list[str] | None = None,
    text: Collection[str] = (),
    keep_codes: bool | Collection[str] = False,
    sheet: str | None = None,
    header: int | Sequence[int] | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    first_year: int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A CSV, TSV, Excel or Parquet file as a DataFrame of numbers, dates, booleans and text.

    The options are for what the file leaves open; an error says which one is needed. Those that
    name columns match them in any case, and with any spaces and underscores.

    Parameters
    ----------
    path
        The file, which may be gzipped, or a .zip file that holds one table.
    index
        The column, or columns, that name the rows.
    text
        Columns to keep as they are written. Those with leading zeros stay text anyway.
    keep_codes
        Columns in which a number such as -1 or 999999 is a measurement, or True for all.
        Elsewhere such a code for "no data" becomes NaN, if it lies plainly outside the others.
    sheet
        The workbook's sheet, if more than one holds a table.
    header
        The line with the column names, counted from 1; a list of lines; or False for none.
    first_year
        The earliest year that two digits can stand for. By default they are in the past.
    separator, decimal, day_first, encoding
        For example ";", ",", True and "cp1250". A separator of " " stands for any run of spaces.

    Returns
    -------
    pandas.DataFrame
        A row an asset. Whatever was set aside or reinterpreted is warned about, and
        `risknb.notes(table)` lists it by line.
    """
    file, notes = as_path(path), Notes()
    if decimal is not None:
        as_choice(decimal, "decimal mark", [".", ","])
    if first_year is not None and first_year not in range(1000, 3000):
        raise InputError(f"first_year is {first_year!r}. Give a year, such as 1970.")
    vet = refuse_prose if separator is None and header is None else None
    found = open_table(file, notes, sheet=sheet, encoding=encoding, separator=separator, vet=vet)
    with reading(file):
        if isinstance(found, bytes):
            table = parquet_table(file, found)
            table = table.astype(dict.fromkeys(_named(table, text), "str"))
            lines = np.arange(1, len(table) + 1)
        else:
            separator = found.separator
            columns = {cells.name: Column(cells) for cells in split_table(found, header, notes)}
            del found  # Each column's cells are then freed as soon as they are typed.
            lines = next(iter(columns.values())).cells.lines
            as_text = _named(pd.DataFrame(columns=list(columns)), text)
            given = Settings(decimal, day_first, first_year)
            table = _typed(columns, as_text, _settled(given, columns, as_text, separator))
    kept = list(table) if keep_codes is True else _named(table, keep_codes or ())
    if index is not None:
        table = _indexed(table, index)
    return notes.attach(without_codes(table, kept, lines, notes), file.name)


def _named(table: pd.DataFrame, names: Any) -> list[Hashable]:
    return [column_named(table, name) for name in names_in(names)]


def _indexed(table: pd.DataFrame, index: Any) -> pd.DataFrame:
    if any(table.index.names):  # A Parquet file may have an index of its own.
        table = table.reset_index()
    return table.set_index(_named(table, index))


def _settled(
    given: Settings, columns: dict[str, Column], as_text: list[Hashable], separator: str | None
) -> Settings:
    """The user's settings, completed by those that the columns agree on."""
    typed = [column for name, column in columns.items() if name not in as_text]
    decimal = given.decimal or _agreed(column.numerals.marks for column in typed)
    # Between commas or tabs 1.234 is a fraction, unless there is also a 1,234.
    is_english = separator in {",", "\t"}
    if (
        not decimal
        and is_english
        and not any(column.numerals.has_thousands_commas for column in typed)
    ):
        decimal = "."
    day_first = given.day_first
    if day_first is None:
        day_first = _agreed(column.day_orders for column in typed)
    return Settings(decimal, day_first, given.first_year)


def _agreed[Setting](verdicts: Iterable[set[Setting]]) -> Setting | None:
    """The one setting that the columns point to, ignoring those that leave it open."""
    settings = {setting for verdict in verdicts if len(verdict) == 1 for setting in verdict}
    return settings.pop() if len(settings) == 1 else None


def _typed(columns: dict[str, Column], as_text: list[Hashable], settings: Settings) -> pd.DataFrame:
    """The table, with the units that its names do not give. `columns` is emptied."""
    typed, units = {}, {}
    for name in list(columns):
        column = columns.pop(name)
        column.cells.require_stored_values()
        typed[name] = column.cells.as_text() if name in as_text else column.typed(settings)
        if typed[name].dtype.kind in "if" and column.unit and not label_and_unit(name)[1]:
            units[name] = {"unit": column.unit}
    return declare(pd.DataFrame(typed, copy=False), units)
