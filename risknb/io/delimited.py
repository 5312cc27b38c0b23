"""Splitting a text file into cells. Arrow parses it, and hands back the rows of another width."""

import csv
import io
import re
import statistics
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from risknb.core.columns import Integers
from risknb.core.errors import FileError
from risknb.io.exports import GUARDED
from risknb.io.grid import (
    TOP,
    Chooser,
    Grid,
    Texts,
    characters,
    lengths,
    require_few_cells,
    tidied,
    tidy,
    unquoted,
)

_LONGEST_CELL = 131_072
SEPARATORS = [",", ";", "\t", "|"]
_BLOCK = 2**21


class Delimited:
    """Text in UTF-8, and the way in which it separates and quotes its cells."""

    def __init__(self, text: bytes, separator: str | None) -> None:
        self._text = _single_spaced(text) if separator == " " else text
        start = [line.replace("\0", "") for line in islice(self._stream(), TOP) if line.strip()]
        self._separator = separator or _separator_of(start)
        mark = re.escape(self._separator)
        self._quoted = re.compile(
            rf"""(?:^|(?<={mark})) *(?:"(?:[^"]|"")*"|'(?P<single>.*?)' *(?={mark}|$))"""
        )
        with_single = sum(any(self._quoted.findall(line)) for line in start)
        self._has_single_quotes = 2 * with_single >= len(start) > 0

    def grid(self, choose: Chooser | None) -> Grid:
        """The file's cells: all, or those of the chosen columns. The text is given up for them."""
        top = [self._cells("".join(lines)) for _, lines in islice(self._records(), TOP)]
        width = max(statistics.multimode(len(cells) for cells in top if cells), default=1)
        chosen = None if choose is None else sorted(choose([[*map(tidy, row)] for row in top]))
        line_count = self._line_count()
        require_few_cells(line_count, width if chosen is None else len(chosen))
        parsed, odd = self._parse(width, range(width) if chosen is None else chosen)
        row_count = len(next(iter(parsed.values()))) + len(odd)
        lines = np.arange(1, row_count + 1) if row_count == line_count else self._starting_lines()
        self._text = b""

        widths = np.full(row_count, width)
        widths[list(odd)] = [len(cells) for cells in odd.values()]
        if chosen is None:
            require_few_cells(row_count, int(widths.max()))
            chosen = list(range(widths.max()))
        is_odd = np.zeros(row_count, dtype=bool)
        is_odd[list(odd)] = True
        order = np.argsort(np.argsort(is_odd, kind="stable")) if odd else None
        columns = {}
        for at in chosen:
            usual = parsed.pop(at).chunks if at < width else [pa.repeat("", row_count - len(odd))]
            others = pa.array([row[at] if at < len(row) else "" for row in odd.values()], "string")
            cells = pa.concat_arrays([*usual, others])
            columns[at] = self._as_meant(cells if order is None else cells.take(order), lines)
        return Grid(columns, lines, widths, self._separator)

    def _parse(
        self, width: int, wanted: range | list[int]
    ) -> tuple[dict[int, pa.ChunkedArray], dict[int, list[str]]]:
        """The wanted columns of the rows that have this width, and the other rows by position."""
        odd: dict[int, str] = {}

        def set_apart(row: pyarrow.csv.InvalidRow) -> str:
            odd[row.number - 1] = row.text
            return "skip"

        names = [str(at) for at in range(width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(self._text),
                # Arrow only numbers the rows that it hands back if it has one thread.
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK),
                pyarrow.csv.ParseOptions(
                    delimiter=self._separator,
                    newlines_in_values=b'"' in self._text,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_apart,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=[names[at] for at in sorted({0, *wanted}) if at < width],
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid as error:
            self._starting_lines()  # This names the line, if a quote or a long cell is the cause.
            raise FileError(
                f"It has a row of over {_BLOCK:,} bytes. Export fewer columns."
            ) from error
        columns = {int(name): table[name] for name in table.column_names}
        return columns, {at: _trimmed(self._cells(text), width) for at, text in odd.items()}

    def _cells(self, record: str) -> list[str]:
        """One row's cells. Quotes may follow a space, and single ones may hold apostrophes."""
        if self._has_single_quotes:
            record = self._quoted.sub(_in_double_quotes, record)
        lines = io.StringIO(record, newline=None)
        skips = self._separator != " "
        try:
            return next(csv.reader(lines, delimiter=self._separator, skipinitialspace=skips), [])
        except csv.Error:
            self._starting_lines()
            raise FileError(f"The row that starts {record[:40]!r} has an unclosed quote.") from None

    def _as_meant(self, cells: Texts, lines: Integers) -> Texts:
        """A column without its padding, its quotes, and the guard that an export puts on text."""
        held = characters(cells)
        if len(held) > _LONGEST_CELL and (sizes := lengths(cells)).max() > _LONGEST_CELL:
            raise _too_long(lines[sizes.argmax()])
        if b'"' in held:
            cells = pc.replace_substring_regex(cells, r'^ +"([^"]*)" *$', r"\1")
        if self._has_single_quotes:
            return unquoted(tidied(cells))
        if b"'" in held:
            cells = pc.replace_substring_regex(cells, GUARDED, r"\1")
        return tidied(cells)

    def _stream(self) -> TextIO:
        """The text, decoded as it is read: a StringIO would take four bytes a character."""
        return io.TextIOWrapper(io.BytesIO(self._text), "utf-8-sig")

    def _line_count(self) -> int:
        end = b"\n" if b"\n" in self._text else b"\r"
        return self._text.count(end) + (not self._text.endswith(end))

    def _starting_lines(self) -> Integers:
        return np.fromiter(map(itemgetter(0), self._records()), np.intp)

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line, and its lines: a cell in quotes may run over several."""
        stream, first, openers = self._stream(), 1, {self._separator, '"'}
        for line in stream:
            # A last quote that follows an ordinary character leaves no cell open.
            at = line.rfind('"')
            is_closed = at < 0 or (at > 0 and line[at - 1] not in openers)
            is_simple = is_closed and len(line) <= _LONGEST_CELL
            lines = [line] if is_simple else self._record_from(line, first, stream)
            yield first, lines
            first += len(lines)

    def _record_from(self, line: str, number: int, rest: TextIO) -> list[str]:
        """The lines of the row that starts with this one."""
        lines = [line]

        def remembered() -> Iterator[str]:
            yield line
            for further in rest:
                lines.append(further)
                yield further

        try:
            cells = next(csv.reader(remembered(), delimiter=self._separator))
            if len(lines) == 1 or not self._swallows_rows(lines, cells):
                return lines
        except csv.Error:
            if len(lines) == 1:
                raise _too_long(number) from None
        raise FileError(
            f'A quote (") opened on line {number} runs on over whole rows. Close or remove it.'
        )

    def _swallows_rows(self, lines: list[str], cells: list[str]) -> bool:
        """Whether a cell of several lines comes from a stray quote, and is not a long comment."""
        try:
            next(csv.reader(lines, delimiter=self._separator, strict=True))
        except csv.Error:
            return True
        # Two stray quotes, such as ditto marks, make a well-formed cell of the rows between them.
        rows = [line.split(self._separator) for line in lines]
        beginnings = {re.sub(r"\d+", "0", row[0]) for row in rows}
        return len(beginnings) == 1 and all(len(row) == len(cells) > 1 for row in rows)


def _single_spaced(text: bytes) -> bytes:
    """Aligned columns with one space between them. What stands in quotes is left alone."""
    unpadded = re.sub(rb"(?m)^[ \t]+|(?<![ \t])[ \t]+(?=\r?$)", b"", text)
    return re.sub(rb'("[^"\n]*")|[ \t]+', lambda found: found[1] or b" ", unpadded)


def _separator_of(lines: list[str]) -> str:
    below_a_name = len(lines) > 1 and "," not in lines[0]
    if below_a_name and all(re.fullmatch(r"\s*-?[\d.]+(,\d+)*\s*", line) for line in lines[1:]):
        return ";"  # It is one column, whose commas belong to its numbers.
    usual = _usual_marks(lines)
    if len(usual) == 1:
        return usual[0]
    import clevercsv  # Late, since it takes a seventh of a second.

    sample = "".join(line[:5000] for line in lines[:: len(lines) // 8 + 1]).removesuffix("\n")
    dialect = clevercsv.Detector().detect(sample, delimiters=usual or SEPARATORS)
    return str((dialect and dialect.delimiter) or [*usual, ","][0])


def _usual_marks(lines: list[str]) -> list[str]:
    """The separators that most lines have, without any that is far rarer than another."""
    spread = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    times = {mark: sum(line.count(mark) for line in lines) for mark in SEPARATORS}
    commonest = max(times, key=times.__getitem__)
    return [
        mark
        for mark in SEPARATORS
        if 2 * spread[mark] >= len(lines)
        and (spread[mark] >= spread[commonest] or 10 * times[mark] > times[commonest])
    ]


def _trimmed(cells: list[str], width: int) -> list[str]:
    """A row without blank cells beyond the usual width."""
    while len(cells) > width and not tidy(cells[-1]):
        cells.pop()
    return cells


def _in_double_quotes(cell: re.Match[str]) -> str:
    if cell["single"] is None:
        return cell[0]
    return '"' + cell["single"].replace('"', '""') + '"'


def _too_long(line: int) -> FileError:
    return FileError(
        f"Its line {line} has a cell of over {_LONGEST_CELL:,} characters. "
        "Export the table without that column, which may be a geometry."
    )
