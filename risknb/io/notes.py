"""The record of what a reader set aside or reinterpreted, which travels with the table."""

import json
from collections.abc import Iterable
from typing import Any

import pandas as pd

from risknb.core.errors import warn
from risknb.core.wording import count, listing

_KEY = "risknb_notes"


class Notes:
    """Collects a reader's notes. `notes` gives them back as a table."""

    def __init__(self) -> None:
        self._groups: list[tuple[list[Any], str | None, list[str] | str, str]] = []
        self._headlines: list[str] = []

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
        # Thousands of cells often hold one and the same code, which is then kept once.
        are_alike = values.count(values[0]) == len(values)
        self._groups.append((rows, column, values[0] if are_alike else values, reason))
        if not routine:
            place = (
                f"{count(len(rows), 'cell')} of {column!r}" if column else count(len(rows), "row")
            )
            sample = listing(dict.fromkeys(value[:30] for value in dict.fromkeys(values)), 2)
            self._headlines.append(f"{place} ({sample}): {reason}")

    def add_about_file(self, value: str, reason: str) -> None:
        """Note, and warn about, an assumption that concerns the whole file."""
        self._groups.append(([None], None, [value], reason))
        self._headlines.append(reason)

    def attach(self, table: pd.DataFrame, source: str) -> pd.DataFrame:
        """Store the notes with the table, and warn once about those that are not routine."""
        # As one string: pandas deep-copies `attrs` in every operation, and Parquet wants JSON.
        table.attrs[_KEY] = json.dumps(json.loads(table.attrs.get(_KEY, "[]")) + self._groups)
        if self._headlines:
            lines = "".join(f"\n- {line}" for line in self._headlines[:6])
            more = "\n- and more" if len(self._headlines) > 6 else ""
            warn(f"In {source}:{lines}{more}\nrisknb.notes(table) lists every case by row.")
        return table


def notes(table: pd.DataFrame) -> pd.DataFrame:
    """What `read_table`, `read_nbi` or `bayes.prepare` set aside or changed in making a table.

    One row a case: `row` (the line in the file, or an NBI structure number), `column`, `value`
    as the file had it, and `reason`.
    """
    cases = [
        (row, column, value, reason)
        for rows, column, values, reason in json.loads(table.attrs.get(_KEY, "[]"))
        for row, value in zip(
            rows, [values] * len(rows) if isinstance(values, str) else values, strict=True
        )
    ]
    return pd.DataFrame(cases, columns=["row", "column", "value", "reason"], dtype=object)
