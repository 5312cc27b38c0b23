"""The cells of one sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
import zlib
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import python_calamine

from risknb.core.errors import FileError, unknown
from risknb.core.wording import listing
from risknb.io.exports import WRITTEN_BY
from risknb.io.grid import (
    MOST_CELLS,
    NO_STORED_VALUE,
    TOP,
    Chooser,
    Grid,
    Merge,
    require_few_cells,
    tidied,
    tidy,
)
from risknb.io.notes import Notes

_DAMAGE = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError)


def workbook_grid(data: bytes, name: str | None, choose: Chooser | None, notes: Notes) -> Grid:
    """The named sheet, or the only one with a table. A merged cell fills each row that it spans."""
    try:
        book = python_calamine.load_workbook(io.BytesIO(data))
        if name is not None and name not in book.sheet_names:
            raise unknown("sheet", name, book.sheet_names)
        is_own_export = WRITTEN_BY in book.workbook_properties.custom_properties.items()
        if name is None and is_own_export:  # Its other sheets say how the first came about.
            name = book.sheet_names[0]
        sheet = _sheet(book, name) if name else _sheet_with_table(book, notes)
        last_row, last_column = sheet.end or (0, 0)
        require_few_cells(last_row + 1, last_column + 1)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        _mark_formulas(rows, _formulas_without_values(data, sheet.name))
    except (python_calamine.CalamineError, *_DAMAGE) as error:
        if "limit exceeded" in str(error):
            raise FileError(
                f"It has a sheet of over {MOST_CELLS:,} cells, the limit. Delete any stray cell "
                "far below or beside the table."
            ) from error
        raise FileError(
            f"It is an Office file that does not open as a workbook ({error}). If it has a "
            "password, save a copy without; otherwise save it again as .xlsx."
        ) from error
    merges = _merges(sheet, rows)
    for merge in merges:
        for row in merge.rows[1:]:
            rows[row][merge.columns[0]] = rows[merge.rows[0]][merge.columns[0]]
    top = [[tidy(_text_of(cell)) for cell in row] for row in rows[:TOP]]
    width = len(rows[0]) if rows else 0
    columns, numbers = {}, {}
    for at in range(width) if choose is None else sorted(choose(top)):
        cells = [row[at] for row in rows]
        columns[at] = tidied(pa.array([_text_of(cell) for cell in cells], pa.string()))
        numbers[at] = np.array([type(cell) in {int, float} for cell in cells], dtype=bool)
    lines, widths = np.arange(1, len(rows) + 1), np.full(len(rows), width)
    return Grid(columns, lines, widths, None, numbers, merges, is_own_export)


def _text_of(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e21:
        return str(int(cell))  # A workbook holds 12 as 12.0.
    return cell.value if isinstance(cell, python_calamine.CellError) else str(cell)


def _sheet(book: python_calamine.CalamineWorkbook, name: str) -> python_calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except python_calamine.MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_with_table(
    book: python_calamine.CalamineWorkbook, notes: Notes
) -> python_calamine.CalamineSheet:
    """The one visible sheet that holds a table. A single column of text is a cover or a note."""
    visible = [
        _sheet(book, about.name)
        for about in book.sheets_metadata
        if about.visible == python_calamine.SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in visible if sheet.height]
    tables = [sheet for sheet in filled if min(sheet.height, sheet.width) > 1] or filled
    if not tables:
        raise FileError("It has no filled cells on a visible sheet. Export it again.")
    names = [sheet.name for sheet in tables]
    if len(names) > 1:
        raise FileError(f"It has the sheets {listing(names, 12)}. Choose one with sheet=.")
    if len(filled) > 1:
        notes.add_about_file(names[0], f"read the sheet {names[0]!r}; sheet= chooses another")
    return tables[0]


def _merges(sheet: python_calamine.CalamineSheet, rows: list[list[Any]]) -> list[Merge]:
    """The merged cells, as far as they lie among the rows."""
    try:
        corners = sheet.merged_cell_ranges
    except python_calamine.MergedCellsNotSupported:
        return []
    return [
        Merge(range(top, min(bottom + 1, len(rows))), range(left, min(right + 1, len(rows[0]))))
        for (top, left), (bottom, right) in corners
        if top <= bottom and left <= right and top < len(rows) and left < len(rows[0])
    ]


def _formulas_without_values(data: bytes, name: str) -> list[str]:
    """The cells, such as "F2", whose formula a program wrote and no spreadsheet has worked out.

    The library gives such a cell as a blank, or as the 0 that some programs store in its place.
    """
    if not data.startswith(b"PK"):
        return []
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "xl/workbook.xml" not in archive.namelist():
        return []
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.get("Target", "") for each in links}[link]
    cells = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    if not re.search(rb"[<:]f[ >/]", cells):
        return []
    stored: dict[str, str | None] = {}
    for _, element in ElementTree.iterparse(io.BytesIO(cells)):
        if element.tag.endswith("}row"):
            for cell in element.iterfind("{*}c[{*}f]"):
                empty = "" if cell.get("t") in {"str", "inlineStr"} else None
                stored[cell.get("r", "")] = cell.findtext("{*}v") or empty
            element.clear()
    awaits_a_spreadsheet = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    if awaits_a_spreadsheet and set(stored.values()) == {"0"}:
        return list(stored)
    return [place for place, value in stored.items() if value is None]


def _mark_formulas(rows: list[list[Any]], places: list[str]) -> None:
    """Mark the cells, unless they lie below every stored value, as a row of totals would."""
    for place in places:
        if parts := re.fullmatch(r"([A-Z]{1,3})([1-9]\d*)", place):
            row, column = int(parts[2]) - 1, -1
            for letter in parts[1]:
                column = (column + 1) * 26 + ord(letter) - ord("A")
            if row < len(rows) and column < len(rows[row]):
                rows[row][column] = NO_STORED_VALUE
