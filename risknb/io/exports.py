"""Tables as Excel and CSV files in which text stays text."""

import csv
import datetime
import io
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from risknb.core.checks import as_choice, as_table
from risknb.core.columns import entries_of, free_name
from risknb.core.errors import InputError
from risknb.io.files import PathLike, as_path, write_atomically

_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
GUARDED = rf"^'({_FORMULA.pattern})"
"""Matches the apostrophe that a CSV export puts before what looks like a formula."""
WRITTEN_BY = ("Written by", "risknb")
"""A workbook's property, from which `read_table` knows that its text is meant as text."""
_EXCEL_ROWS, _EXCEL_CHARACTERS, _EXCEL_DIGITS = 1_048_575, 32_767, 10**15

Contents = tuple[list[str], list[list[Any]]]
"""A header, and each column's entries."""


def write_table(table: pd.DataFrame, path: PathLike) -> Path:
    """Write a table, with its index, to a .xlsx or .csv file. No text becomes a formula."""
    return write_sheets({"Sheet1": table}, path)


def write_sheets(sheets: Mapping[str, pd.DataFrame], path: PathLike) -> Path:
    """Write the file that `sheet_bytes` gives."""
    return write_atomically(path, sheet_bytes(sheets, as_path(path).suffix.lower()))


def sheet_bytes(sheets: Mapping[str, pd.DataFrame], ending: str) -> bytes:
    """The contents of a .xlsx file with all these tables, or of a .csv file with the first."""
    if as_choice(ending, "file ending", [".xlsx", ".csv"]) == ".csv":
        return _csv(*_cells(next(iter(sheets.values()))))
    return _workbook({name: _cells(table) for name, table in sheets.items()})


def _cells(table: pd.DataFrame) -> Contents:
    table = as_table(table)
    names: list[str] = []
    for name in table.index.names:
        names.append(free_name("row" if name is None else str(name), pd.Index([*table, *names])))
    levels = [table.index.get_level_values(level) for level in range(len(names))]
    columns = [*map(entries_of, levels), *(entries_of(column) for _, column in table.items())]
    return [*names, *map(str, table.columns)], columns


def _csv(header: list[str], columns: list[list[Any]]) -> bytes:
    def guarded(cell: Any) -> Any:
        if cell is None or isinstance(cell, int | float):
            return cell
        return f"'{cell}" if _FORMULA.match(str(cell)) else str(cell)

    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(guarded, header))
    writer.writerows(zip(*(map(guarded, column) for column in columns), strict=True))
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel assumes a code page.


def _workbook(sheets: Mapping[str, Contents]) -> bytes:
    import xlsxwriter

    data = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd", "remove_timezone": True}
    with xlsxwriter.Workbook(data, options) as book:
        book.set_custom_property(*WRITTEN_BY)
        bold = book.add_format({"bold": True, "bottom": 1})
        for name, cells in sheets.items():
            _fill(book.add_worksheet(name), *cells, bold)
    return data.getvalue()


def _fill(sheet: Any, header: list[str], columns: list[list[Any]], bold: Any) -> None:
    if len(columns[0]) > _EXCEL_ROWS:
        raise InputError(f"An Excel sheet holds {_EXCEL_ROWS:,} rows. Export to .csv instead.")
    for position, (name, column) in enumerate(zip(header, columns, strict=True)):
        sheet.write_string(0, position, name, bold)
        sheet.set_column(position, position, min(max(len(name) + 4, 12), 40))
        for row, cell in enumerate(column, 1):
            _write_cell(sheet, row, position, cell)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(columns[0]), len(header) - 1)


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    match cell:
        case None:
            pass
        case bool():
            sheet.write_boolean(row, column, cell)
        case float() if math.isfinite(cell):
            sheet.write_number(row, column, cell)
        case int() if abs(cell) < _EXCEL_DIGITS:
            sheet.write_number(row, column, cell)
        case datetime.date() if cell.year >= 1900:
            sheet.write_datetime(row, column, cell)
        case _ if len(str(cell)) > _EXCEL_CHARACTERS:
            raise InputError(f"Row {row} has a text too long for Excel. Export to .csv instead.")
        case _:
            sheet.write_string(row, column, str(cell))
