"""The browser's observations as entries: one a node, which stays with its structure."""

from functools import cached_property
from typing import Any

import pandas as pd

from risknb.core.errors import InputError
from risknb.population.hierarchy import STRUCTURE
from risknb.population.inventory import Inventory
from risknb.widgets.base import Assets, Entries


class ByNode(Entries):
    """A structure is found again in another group, and where it is only numbered, by its row."""

    def __init__(self, inventory: Inventory) -> None:
        self._nodes, self._table = inventory.nodes, inventory.table

    @cached_property
    def _assets(self) -> Assets:
        table = self._table
        is_numbered = table.index.name is None and pd.api.types.is_integer_dtype(table.index)
        if is_numbered and (table["structure"] == table.index.astype(str)).all():
            return Assets(table.drop(columns="structure").set_axis(range(len(table))))
        # Where names repeat between groups, the path tells the structures apart.
        return Assets(table[["group", "type", "structure"]].set_index("structure"))

    def describe(self, key: Any, value: Any) -> str:
        """The node, from its structure down."""
        return super().describe(" / ".join(map(str, key[STRUCTURE - 1 :])), value)

    def mark(self, key: Any) -> Any:
        """The structure's identity. A file of format 1 may name one that is not there."""
        try:
            return self._assets.mark(self._nodes.structures_under(key[:STRUCTURE]).start)
        except InputError:
            return None

    def follow(self, key: Any, mark: Any, insist: bool) -> Any:
        """The node's path in this inventory."""
        if mark is None:
            return key
        structure = self._nodes.at_level(STRUCTURE)[self._assets.find(mark, insist)]
        return (*self._nodes.path(structure), *key[STRUCTURE:])
