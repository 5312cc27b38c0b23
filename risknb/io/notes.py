"""The record of what a reader set aside or reinterpreted, which travels with the table."""

import base64
import json
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from risknb.core.columns import Flags, Integers
from risknb.core.errors import warn
from risknb.core.wording import count, listing

_KEY = "risknb_notes"
_MOST_HEADLINES = 6


class _Headline(NamedTuple):
    """A line of the warning. The heaviest come first: the file and its rows, then most cells."""

    weight: float
    text: str


class _InMemory(str):
    """Notes in a table's `attrs` that pass for an empty list wherever the table is written.

    Every slice inherits `attrs`, and Parquet files and pickles hold them. A few rows that are sent
    to someone must not carry cells of all the others.
    """

    __slots__ = ("entries",)
    entries: list[Any]

    @classmethod
    def of(cls, entries: list[Any]) -> Self:
        held = cls("[]")
        held.entries = entries
        return held

    def __deepcopy__(self, _: object) -> Self:
        return self  # pandas deep-copies `attrs` in every operation.

    def __reduce__(self) -> tuple[Any, ...]:
        return str, ("[]",)


def _held_by(table: pd.DataFrame) -> list[Any]:
    """A table's notes. One from a file of format 1 has them as JSON."""
    held = table.attrs.get(_KEY, "[]")
    return held.entries if isinstance(held, _InMemory) else list(json.loads(held))


class Notes:
    """Collects a reader's notes. `notes` gives them back as a table."""

    def __init__(self) -> None:
        self._groups: list[tuple[list[Any], str | None, list[str], str]] = []
        self._many: list[ManyNotes] = []
        self._headlines: list[_Headline] = []

    def add(
        self,
        rows: Iterable[Any],
        column: str | None,
        values: Iterable[str],
        reason: str,
        *,
        routine: bool = False,
    ) -> None:
        """Note some cells, or whole rows. What is not routine is also warned about."""
        rows, values = list(rows), list(values)
        if not rows:
            return
        self._groups.append((rows, column, values, reason))
        if not routine:
            self._headlines.append(_headline(len(rows), column, values, reason))

    def about(self, rows: pd.Index) -> "ManyNotes":
        """A place for notes on these rows, if they may run into millions."""
        self._many.append(ManyNotes(rows, self._headlines))
        return self._many[-1]

    def add_about_file(self, value: str, reason: str) -> None:
        """Note, and warn about, an assumption that concerns the whole file."""
        self._groups.append(([None], None, [value], reason))
        self._headlines.append(_Headline(math.inf, reason))

    def attach(self, table: pd.DataFrame, source: str) -> pd.DataFrame:
        """Store the notes with the table, and warn once about those that are not routine."""
        packed = [many.packed() for many in self._many]
        table.attrs[_KEY] = _InMemory.of([*_held_by(table), *self._groups, *packed])
        if self._headlines:
            ordered = sorted(self._headlines, key=lambda line: -line.weight)
            lines = "".join(f"\n- {line.text}" for line in ordered[:_MOST_HEADLINES])
            more = "\n- and more" if len(ordered) > _MOST_HEADLINES else ""
            warn(f"In {source}:{lines}{more}\nrisknb.notes(table) lists every case by row.")
        return table


class ManyNotes:
    """Notes that name each row only once, and take a bit a row and mostly a byte a case."""

    def __init__(self, rows: pd.Index, headlines: list[_Headline]) -> None:
        self._rows, self._headlines = rows, headlines
        self._groups: list[tuple[str, str, list[str], str, str]] = []

    def add(
        self,
        where: Flags,
        column: str,
        values: list[str],
        places: Integers,
        reason: str,
        *,
        routine: bool = False,
    ) -> None:
        """Note the flagged rows' cells, each given by its place among the distinct `values`."""
        narrow = places.astype(_dtype_for(values))
        self._groups.append((_text(np.packbits(where)), column, values, _text(narrow), reason))
        if not routine:
            self._headlines.append(_headline(len(places), column, values, reason))

    def packed(self) -> dict[str, Any]:
        """The notes, ready for JSON."""
        return {"rows": self._rows.tolist() if self._groups else [], "groups": self._groups}


def notes(table: pd.DataFrame) -> pd.DataFrame:
    """What `read_table`, `read_nbi` or `bayes.prepare` set aside or changed in making a table.

    One row a case: `row` (the line in the file, or an NBI structure number), `column`, `value`
    as the file had it, and `reason`. They follow the table's slices, but into no file.
    """
    cases = [
        (row, column, value, reason)
        for rows, column, values, reason in _unpacked(_held_by(table))
        for row, value in zip(rows, values, strict=True)
    ]
    return pd.DataFrame(cases, columns=["row", "column", "value", "reason"], dtype=object)


def _unpacked(stored: list[Any]) -> Iterator[tuple[list[Any], str | None, list[str], str]]:
    for entry in stored:
        if not isinstance(entry, dict):
            yield tuple(entry)
            continue
        for flags, column, values, places, reason in entry["groups"]:
            rows = np.flatnonzero(np.unpackbits(_array(flags, "u1"))).tolist()
            cells = [values[at] for at in _array(places, _dtype_for(values)).tolist()]
            yield [entry["rows"][at] for at in rows], column, cells, reason


def _headline(cases: int, column: str | None, values: list[str], reason: str) -> _Headline:
    place = f"{count(cases, 'cell')} of {column!r}" if column else count(cases, "row")
    sample = dict.fromkeys(value[:30] for value in dict.fromkeys(values) if value)
    text = f"{place} ({listing(sample, 2)}): {reason}" if sample else f"{place}: {reason}"
    return _Headline(cases if column else math.inf, text)


def _dtype_for(values: list[str]) -> str:
    return "u1" if len(values) <= 256 else "<u4"


def _text(numbers: NDArray[Any]) -> str:
    return base64.b64encode(numbers.tobytes()).decode()


def _array(text: str, dtype: str) -> NDArray[Any]:
    return np.frombuffer(base64.b64decode(text), dtype)
