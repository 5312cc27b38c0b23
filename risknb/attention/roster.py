"""Which bridge is which: from what a user calls one to its row, and back."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import pandas as pd

from risknb.core.checks import plain, position_in
from risknb.core.errors import InputError, warn
from risknb.core.meanings import Identity
from risknb.core.wording import listing


class Roster:
    """A table's bridges, each with one label.

    That is its index label or, where the index only numbers the rows, its identifier as text.
    Text never passes for a row's number. Bridges that share or lack one keep their numbers.

    >>> roster = Roster(pd.DataFrame({"Bridge ID": ["B7", "B2", "B9"], "spans": 1}))
    >>> roster.position("B2"), roster.label(2)
    (1, 'B9')
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self.table, self.identity = table, Identity(table)
        self._index = table.index.to_flat_index()  # So that no part of a label passes for one.
        if not self._index.is_unique or self._index.hasnans:
            labels = self._index[self._index.duplicated() | self._index.isna()]
            raise InputError(
                f"The label {listing(labels.unique(), 3)} does not name one bridge, so an "
                "inspection could not. Give each its own, for example with reset_index()."
            )

    def label(self, row: int) -> Hashable:
        """The label of the bridge in a row."""
        by_identifier = self.identity.column is not None and not self._is_shared[row]
        label: Hashable = plain((self._identifiers if by_identifier else self._index)[row])
        return label

    def position(self, bridge: Any) -> int:
        """A bridge's row, from its label in the index or else from its identifier."""
        bridge, column = plain(bridge), self.identity.column
        if column is None or not isinstance(bridge, Hashable):
            return position_in(self._index, bridge, "bridge")
        text = _as_text(bridge)
        if bridge not in self._index:
            return self._identified(text)
        row = position_in(self._index, bridge, "bridge")
        if text in self._identifiers and self.label(row) not in {text, bridge}:
            warn(
                f"Bridge {bridge} is taken as the index's row {bridge}, whose {column} is "
                f"{self.label(row)}. For the bridge whose {column} is {text}, write {text!r}."
            )
        return row

    def _identified(self, text: str) -> int:
        column = self.identity.column
        if text not in self._identifiers:
            raise InputError(f"There is no bridge {text!r}. Give an entry of column {column!r}.")
        found = self._identifiers.get_loc(text)
        if not isinstance(found, int):
            raise InputError(
                f"More than one bridge has the {column} {text!r}. Give its label in the table's "
                f"index instead: one of {listing(self._index[found])}."
            )
        return found

    @cached_property
    def _identifiers(self) -> pd.Index:
        return pd.Index([_as_text(entry) for entry in self.identity.labels.tolist()], dtype=object)

    @cached_property
    def _is_shared(self) -> Any:
        return self._identifiers.duplicated(keep=False) | self.identity.labels.isna()


def _as_text(identifier: Any) -> str:
    """A column with gaps once made whole numbers floats, and 17.0 is still bridge 17."""
    return str(identifier).removesuffix(".0") if isinstance(identifier, float) else str(identifier)
