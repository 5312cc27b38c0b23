"""What a table's rows are called: the same on screen, in results, in warnings and in exports."""

from collections.abc import Hashable
from functools import cached_property

import pandas as pd

from risknb.core.columns import Integers, free_name
from risknb.core.meanings.meaning import Meaning, meanings_of
from risknb.core.meanings.names import words_of

_MADE_BY_SOFTWARE = {"objectid", "fid", "oid", "globalid", "global", "guid", "uuid"}
_MADE_BY_SOFTWARE |= {"row", "index", "column", "unnamed", "level"}


class Identity:
    """A table's index or, where that only numbers the rows, its identifier column.

    >>> mains = pd.DataFrame({"OBJECTID": [1, 2, 3], "MAIN_ID": ["W7", "W2", "W9"]})
    >>> Identity(mains).labels.tolist()
    ['W7', 'W2', 'W9']
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    @cached_property
    def column(self) -> Hashable | None:
        """The column that identifies the rows, or None if the index does, or nothing does.

        The owner's own identifier goes before one that a GIS or an export added, and a name
        serves if there is neither.
        """
        if self._has_own_index:
            return None
        candidates = [each for each in self._meanings if each.role in {"identifier", "name"}]
        candidates.sort(key=_preference)
        complete = (each.column for each in candidates if _tells_rows_apart(each.column))
        return next((column.name for column in complete), None)

    @property
    def is_positional(self) -> bool:
        """Whether the rows have nothing but a count, which a new export starts afresh."""
        labels = self.labels
        if not pd.api.types.is_integer_dtype(labels):
            return False
        is_count = not labels.hasnans and labels.equals(pd.RangeIndex(len(labels)) + labels[0])
        return (is_count and labels[0] in {0, 1}) or (
            not self._has_own_index and self.column is None
        )

    @cached_property
    def labels(self) -> pd.Index:
        """Each row's identity."""
        return self._table.index if self.column is None else pd.Index(self._table[self.column])

    @cached_property
    def name_columns(self) -> list[Hashable]:
        """The columns that give a row's name or road, the fullest first."""
        names = [each.column for each in self._meanings if each.role == "name"]
        names.sort(key=lambda column: column.count() < 0.9 * len(column))
        return [column.name for column in names if column.name != self.column]

    def of_rows(self, rows: Integers) -> "Identity":
        """The same identity for some of the rows, which alone might point to another column."""
        part = Identity(self._table.take(rows))
        part.column, part.name_columns = self.column, self.name_columns
        return part

    def put_before(self, results: pd.DataFrame, rows: Integers) -> pd.DataFrame:
        """Results for the rows at some positions, led by any column that identifies them."""
        if self.column is None:
            return results
        results = results.copy(deep=False)
        labels = self._table[self.column].array.take(rows)
        results.insert(0, free_name(str(self.column), results.columns), labels)
        return results

    @property
    def _has_own_index(self) -> bool:
        index = self._table.index
        return index.name is not None or not pd.api.types.is_integer_dtype(index)

    @cached_property
    def _meanings(self) -> list[Meaning]:
        return list(meanings_of(self._table).values())


def _preference(meaning: Meaning) -> tuple[bool, bool]:
    words = words_of(meaning.column.name)
    is_added = not words or words[0] in _MADE_BY_SOFTWARE
    return is_added, meaning.role == "name"


def _tells_rows_apart(column: pd.Series) -> bool:
    """Whether a column is nearly unique: real inventories repeat or lack a few identifiers."""
    return column.nunique() >= 0.98 * len(column)
