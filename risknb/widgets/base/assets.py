"""Finding an asset again in another edition of its table, so that an edit never changes asset."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import plain
from risknb.core.columns import Integers
from risknb.core.errors import InputError
from risknb.core.meanings import Identity
from risknb.core.wording import show
from risknb.widgets.base.entries import Entries


class Assets:
    """A table's rows by their identity or, where they have none, by a checksum of each cell."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._identity = Identity(table)
        self._given = table

    @cached_property
    def _identities(self) -> pd.Index | None:
        return None if self._identity.is_positional else self._identity.labels

    @cached_property
    def _table(self) -> pd.DataFrame:
        """The cells that describe the assets. A column that counts the rows does not."""
        column = self._identity.column
        is_counter = column is not None and self._identity.is_positional
        return self._given.drop(columns=[column]) if is_counter else self._given

    def name(self, row: int) -> str:
        """What a row is called."""
        if self._identities is None:
            return f"row {self._table.index[row]}"
        return str(self._identities[row])

    def mark(self, row: int) -> dict[str, Any]:
        """What tells this row from the others. Rows that are alike are told apart by order."""
        mark: dict[str, Any] = {}
        if self._identities is not None and not pd.isna([self._identities[row]]).all():
            mark["identity"] = plain(self._identities[row])
        if len(self._rows_with(mark)) > 1 or not mark:
            cells = self._table.iloc[[row]].items()
            mark["cells"] = {str(name): int(_checksums(cell)[0]) for name, cell in cells}
        alike = self._rows_with(mark).tolist()
        return mark | {"alike": len(alike), "place": alike.index(row)}

    def find(self, mark: dict[str, Any], insist: bool) -> int:
        """The position of the marked row. With `insist`, one whose cells have changed will do."""
        rows = self._rows_with(mark)
        if len(rows) == mark["alike"]:
            return int(rows[mark["place"]])
        if insist and "cells" in mark and (closest := self._closest(mark)) is not None:
            return closest
        if len(rows):
            raise InputError("Other rows of the table look the same, so it is unclear which it is.")
        if "cells" not in mark:
            raise InputError(f"{show(mark['identity'])} is not in the table.")
        raise InputError(
            "Its row has changed or is gone, and no identifier tells which. Restore takes the "
            "row that is most like it."
        )

    def _rows_with(self, mark: dict[str, Any]) -> Integers:
        rows = self._rows_called(mark)
        if "cells" not in mark:
            return rows
        columns = self._shared_columns(mark)
        for column, checksum in columns:
            rows = rows[_checksums(column.iloc[rows]) == checksum]
        return rows if 2 * len(columns) > len(mark["cells"]) else rows[:0]

    def _rows_called(self, mark: dict[str, Any]) -> Integers:
        if "identity" not in mark:
            return np.arange(len(self._table))
        if self._identities is None or mark["identity"] not in self._identities:
            return np.arange(0)
        return np.atleast_1d(
            np.arange(len(self._table))[self._identities.get_loc(mark["identity"])]
        )

    def _closest(self, mark: dict[str, Any]) -> int | None:
        """The one row that agrees in the most cells, if those are at least half."""
        rows = self._rows_called(mark)
        agreeing = np.zeros(len(rows), dtype=int)
        for column, checksum in self._shared_columns(mark):
            agreeing += _checksums(column.iloc[rows]) == checksum
        best = rows[agreeing == max(agreeing.max(initial=0), (len(mark["cells"]) + 1) // 2)]
        return int(best[0]) if len(best) == 1 else None

    def _shared_columns(self, mark: dict[str, Any]) -> list[tuple[pd.Series, int]]:
        cells = mark["cells"]
        return [
            (each, cells[str(name)]) for name, each in self._table.items() if str(name) in cells
        ]


class ByAsset(Entries):
    """A mapping with an entry an asset.

    Parameters
    ----------
    table
        A row an asset.
    position, label
        Give a key's row, or raise an `InputError`, and a row's key.
    """

    def __init__(
        self, table: pd.DataFrame, position: Callable[[Any], int], label: Callable[[int], Any]
    ) -> None:
        self._assets, self._position, self._label = Assets(table), position, label

    def row_of(self, key: Any) -> int | None:
        """A key's row. A file of format 1 may name an asset that is not in the table."""
        try:
            return self._position(key)
        except InputError:
            return None

    def describe(self, key: Any, value: Any) -> str:
        """The asset by its own name."""
        row = self.row_of(key)
        return super().describe(key if row is None else self._assets.name(row), value)

    def mark(self, key: Any) -> Any:
        """The asset's identity."""
        return None if (row := self.row_of(key)) is None else self._assets.mark(row)

    def follow(self, key: Any, mark: Any, insist: bool) -> Any:
        """The asset's key in this table."""
        if mark is not None:
            return self._label(self._assets.find(mark, insist))
        return self._label(self._position(key))


def _checksums(cells: pd.Series) -> Integers:
    """A number for each cell, which stays when a gap turns a column of integers into floats."""
    if pd.api.types.is_numeric_dtype(cells):
        values = cells.to_numpy(dtype=float, na_value=np.nan)
    else:
        values = cells.astype(str).to_numpy(dtype=object, na_value="")
    return (pd.util.hash_array(values) >> 40).astype(np.intp)
