"""Finding the table in a sheet: its columns' names, and which rows are data."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from risknb.core.columns import Integers, free_name
from risknb.core.errors import FileError
from risknb.core.wording import listing
from risknb.io.cells import Cells
from risknb.io.grid import Grid, lengths, picked, require_few_cells
from risknb.io.headers import Header, find_header
from risknb.io.notes import Notes
from risknb.io.summaries import Body
from risknb.io.units import unit_named


def split_table(grid: Grid, lines: int | Sequence[int] | None, notes: Notes) -> list[Cells]:
    """The table's columns. Every other row goes in the notes."""
    header = find_header(grid, lines)
    filled = np.flatnonzero(grid.filled)
    above = np.setdiff1d(
        filled[filled < header.first_of_body], [*header.rows, header.units_row or -1]
    )
    set_aside(grid, above, "above the header, so not read; header= chooses another line", notes)
    if not header.rows and lines is None:
        notes.add_about_file("", "no header, so the columns are numbered; header=1 overrules that")
    units = [""] * len(header.names)
    if header.units_row is not None:
        reason = "units below the header, so not read as data"
        set_aside(grid, np.array([header.units_row]), reason, notes)
        units = [unit_named(cell) for cell in grid.rows([header.units_row])[0]]
    rows = _data_rows(grid, header, filled[filled >= header.first_of_body], notes)
    require_few_cells(len(rows), len(header.names))
    _check_names(grid, header, rows)
    _note_merges(grid, header, rows, notes)

    line_numbers, columns = grid.lines[rows], []
    for at, (name, unit) in enumerate(zip(header.names, units, strict=True)):
        texts = picked(grid.columns[at], rows)
        if name or lengths(texts).any():
            label = name or free_name(f"column {at + 1}", pd.Index(header.names))
            numbers = grid.numbers[at][rows] if grid.numbers else None
            columns.append(
                Cells(label, texts, line_numbers, notes, unit, numbers, grid.is_own_export)
            )
    return columns


def set_aside(grid: Grid, rows: Integers, reason: str, notes: Notes) -> None:
    """Note rows that are left out, with their contents."""
    if len(rows):
        contents = [" | ".join(filter(None, cells)) for cells in grid.rows(rows)]
        notes.add(grid.lines[rows].tolist(), None, contents, reason)


def _data_rows(grid: Grid, header: Header, rows: Integers, notes: Notes) -> Integers:
    if len(rows):
        body = Body(grid, rows)
        if len(repeats := body.repeating(header.rows)):
            set_aside(grid, repeats, "the header again, so not read", notes)
            rows = rows[~np.isin(rows, repeats)]
            return _data_rows(grid, header, rows, notes)
        totals = body.totals()
        others = np.union1d(totals, body.remarks(totals))
        set_aside(grid, others, "a total or a remark, so not read", notes)
        rows = rows[~np.isin(rows, others)]
    if not len(rows):
        line = grid.lines[header.first_of_body - 1]
        raise FileError(f"It has a header on line {line} but no rows below it.")
    return rows


def _check_names(grid: Grid, header: Header, rows: Integers) -> None:
    if repeated := [name for name, times in Counter(header.names).items() if name and times > 1]:
        raise FileError(
            f"Its header has {listing(repeated)} more than once. Rename the columns, or pass "
            "header= if the names are on another line."
        )
    first = header.rows[-1] if header.rows else rows[0]
    width = grid.widths[header.rows or first].max()
    for at in range(width, len(grid.columns)):
        if len(beyond := rows[lengths(grid.columns[at])[rows] > 0]):
            kind = "header" if header.rows else "first"
            raise FileError(
                f"Line {grid.lines[beyond[0]]} has {grid.widths[beyond[0]]} cells, but line "
                f"{grid.lines[first]}, the {kind}, has {width}. Put "
                "quotes around text that holds the separator, or pass separator= or header=."
            )


def _note_merges(grid: Grid, header: Header, rows: Integers, notes: Notes) -> None:
    is_data = np.zeros(len(grid.lines), dtype=bool)
    is_data[rows] = True
    filled: dict[int, list[int]] = {}
    for merge in grid.merges:
        filled.setdefault(merge.columns[0], []).extend(
            row for row in merge.rows[1:] if is_data[row]
        )
    for at, below in filled.items():
        if below:
            cells = grid.columns[at].take(below).to_pylist()
            reason = "part of a merged cell, so given its entry"
            notes.add(grid.lines[below].tolist(), header.names[at], cells, reason)
