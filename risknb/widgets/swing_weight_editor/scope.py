"""The assets that the editor ranks: the given table, narrowed by ticked clusters and filters."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from risknb.clustering.result import Clustering
from risknb.core.checks import plain, position_in
from risknb.core.columns import Flags, Integers
from risknb.core.errors import InputError
from risknb.core.meanings import Meaning, column_named, declare, meanings_of
from risknb.core.wording import count, listing
from risknb.mcda.clusters import Groups
from risknb.mcda.rules import Rule, must_fix
from risknb.mcda.values import Values
from risknb.widgets.meanings_picture import ColumnMeaning, draw_meanings
from risknb.widgets.row_names import RowNames
from risknb.widgets.swing_weight_editor.column_pictures import (
    Column,
    Topic,
    draw_candidates,
    draw_columns,
)


@dataclass(frozen=True, eq=False)
class Alternatives:
    """What the editor was given: a table, perhaps in clusters, of which some may be ticked."""

    table: pd.DataFrame
    clustering: Clustering | None = None
    ticked: tuple[int, ...] = ()


class Inventory:
    """All the assets, with what the user has stated about their columns."""

    def __init__(self, table: pd.DataFrame, meanings: Mapping[Hashable, Any]) -> None:
        self.table = declare(table, meanings)
        self.names = RowNames(self.table, "asset")

    def position_of(self, column: Hashable) -> int:
        """Where a column is in the table, however its name is spelt."""
        return position_in(self.table.columns, column_named(self.table, column), "column")

    def label_of(self, asset: Hashable) -> Hashable:
        """An asset's index label, from that label or from the identifier that the list shows."""
        index = self.table.index
        if isinstance(asset, str) and asset not in index:
            asset = plain(index[position_in(self.names.identity.labels, asset)])
        position_in(index, asset)
        return asset

    @cached_property
    def meanings(self) -> list[ColumnMeaning]:
        """What each column is taken to mean, as the browser draws it."""
        return draw_meanings(self._meanings)

    @cached_property
    def candidates(self) -> list[Topic]:
        """The columns that can be made attributes, as the browser draws them."""
        return draw_candidates(self._meanings)

    @cached_property
    def columns(self) -> list[Column]:
        """The columns that a rule, a filter or a cost can use, as the browser draws them."""
        return draw_columns(self._meanings)

    @cached_property
    def _meanings(self) -> dict[Hashable, Meaning]:
        return meanings_of(self.table)


class Scope:
    """The assets of the ticked clusters that pass every filter."""

    def __init__(self, inventory: Inventory, given: Alternatives, where: tuple[Rule, ...]) -> None:
        self.inventory, self._given = inventory, given
        passes = np.ones(len(inventory.table), dtype=bool)
        for rule in where:
            passes &= rule.matches(inventory.table).to_numpy()
        if not passes.any():
            raise InputError(f"No asset passes the filter {' and '.join(map(str, where))}.")
        self.ticked = given.ticked
        if given.clustering and given.ticked:
            in_ticked = passes & np.isin(given.clustering.labels, given.ticked)
            passes, self.ticked = (in_ticked, self.ticked) if in_ticked.any() else (passes, ())
        self._rows: Integers = np.flatnonzero(passes)
        self.is_narrowed = not passes.all()
        self.names = inventory.names.of_rows(self._rows) if self.is_narrowed else inventory.names
        self.table = inventory.table.take(self._rows) if self.is_narrowed else inventory.table
        self.values = Values(self.table, self.names.identity)
        self._matched: tuple[tuple[Rule, ...], Flags | None] = (), None

    @cached_property
    def groups(self) -> Groups | None:
        """The clusters of these assets, if there are clusters."""
        if self._given.clustering is None:
            return None
        return Groups(Clustering(self.table, self._given.clustering.labels.iloc[self._rows]))

    @property
    def summary(self) -> str:
        """How many assets there are, in words."""
        assets = count(len(self.inventory.table), "asset")
        assets = f"{len(self.table):,} of {assets}" if self.is_narrowed else assets
        return f"{assets} in {count(len(self.groups.sizes), 'cluster')}" if self.groups else assets

    @property
    def ticked_words(self) -> str | None:
        """What the ticked clusters do to the ranking, in words."""
        if not self._given.ticked:
            return None
        noun = "cluster" if len(self._given.ticked) == 1 else "clusters"
        clusters = f"{noun} {listing(self._given.ticked)}"
        if self.ticked:
            return f"Only {clusters}, as ticked in the explorer"
        return f"No asset of the ticked {clusters} passes the filter, so all clusters are ranked"

    def row_of(self, label: Hashable) -> int:
        """The position of an asset with an index label, or -1 if it is not among these."""
        index = self.table.index
        return position_in(index, label) if label is not None and label in index else -1

    def must_fix(self, rules: tuple[Rule, ...]) -> Flags | None:
        """Whether each asset meets a rule, or None if there are no rules."""
        matched = self._matched
        if rules != matched[0]:
            met = must_fix(self.inventory.table, rules).to_numpy()[self._rows] if rules else None
            matched = self._matched = rules, met
        return matched[1]
