"""From a file's bytes to the cells of its table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import chardet

from risknb.core.errors import FileError, InputError
from risknb.io.delimited import Delimited
from risknb.io.formats import contents_of, refuse_other_text
from risknb.io.grid import Chooser, Grid
from risknb.io.notes import Notes
from risknb.io.workbooks import workbook_grid

# Unicode, and what Excel writes by default. Given every code page, a few accents are misjudged.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030"),
)


def open_sheet(
    path: Path, notes: Notes, sheet: str | None = None, choose: Chooser | None = None
) -> Grid:
    """The cells of a delimited text file or of one sheet of a workbook."""
    found = open_table(path, notes, sheet=sheet, choose=choose)
    if not isinstance(found, Grid):
        raise FileError(f"{path} is a Parquet file. Open it with read_table.")
    return found


def open_table(
    path: Path,
    notes: Notes,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    choose: Chooser | None = None,
    vet: Callable[[Path, bytes], None] | None = None,
) -> Grid | bytes:
    """As `open_sheet`, or the bytes of a Parquet file, whose columns have their types already.

    `vet` sees a text file before it is split, and may refuse it.
    """
    if separator is not None and not _is_separator(separator):
        raise InputError(f"separator is {separator!r}. Give one ASCII character, such as ';'.")
    kind, data = contents_of(path, notes)
    if kind == "parquet":
        return data
    if kind == "workbook":
        with reading(path):
            return workbook_grid(data, sheet, choose, notes)
    data = _in_utf8(path, data, encoding, notes)
    refuse_other_text(path, data)
    if vet:
        vet(path, data)
    with reading(path):
        text = Delimited(data, separator)
        del data  # So that the bytes are freed as soon as they are parsed.
        return text.grid(choose)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Put the file's name before what is found wrong with it."""
    try:
        yield
    except FileError as error:
        raise FileError(f"{path} cannot be read. {error}") from error.__cause__


def _is_separator(text: object) -> bool:
    return isinstance(text, str) and len(text) == 1 and text.isascii() and text not in '"\r\n\0'


def _in_utf8(path: Path, data: bytes, encoding: str | None, notes: Notes) -> bytes:
    telling = 10_000 if data.isascii() else len(data)  # The one accent may be on the last line.
    found = (
        encoding
        or chardet.detect(
            data, max_bytes=telling, include_encodings=_ENCODINGS, prefer_superset=False
        )["encoding"]
    )
    if found == "ascii" and data.isascii():
        return data
    try:
        text = data.decode(found or "utf-8")
    except (UnicodeError, LookupError) as error:
        if found is None:
            raise FileError(
                f"{path} is not text, a workbook or Parquet, but some other binary file. Export "
                "the table as CSV or Excel from the program that made it."
            ) from error
        raise FileError(
            f"{path} is not text in {found}. Name its encoding=, or save it as CSV UTF-8."
        ) from error
    if found and not encoding and not found.lower().startswith(("utf", "ascii")):
        notes.add_about_file(
            found, f"not UTF-8, so read as {found}; if accents look wrong, pass encoding="
        )
    return data if found in {"utf-8", "utf-8-sig"} else text.encode(errors="replace")
