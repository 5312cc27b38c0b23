"""Ranking clusters by their profiles, and finding the risky assets that a profile hides."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from risknb.core.columns import Flags, Floats, free_name, kind_of
from risknb.core.errors import InputError
from risknb.core.meanings import column_named
from risknb.mcda.attribute import Attribute
from risknb.mcda.model import ValueModel
from risknb.mcda.scoring import Scores
from risknb.mcda.shortlists import shortlist
from risknb.mcda.value_functions import Categorical
from risknb.mcda.values import Values


class Clustered(Protocol):
    """What is needed of a `risknb.clustering.Clustering`."""

    @property
    def table(self) -> pd.DataFrame:
        """The assets."""

    @property
    def labels(self) -> pd.Series:
        """Each asset's cluster."""

    @property
    def profiles(self) -> pd.DataFrame:
        """Each cluster's typical values."""


def rank_clusters(model: ValueModel, clustering: Clustered, top: int | None = None) -> pd.DataFrame:
    """A row a cluster, riskiest first: its profile's scores, and how its members score singly.

    After the columns of `evaluate` come `members`, their `lowest` and `highest` total, `hidden`.
    That counts the members among the `top` riskiest assets who would be missed if whole clusters
    were taken, in order, until `top` assets are covered. `top` is a tenth of the assets by
    default, and at most 100.
    """
    if not hasattr(clustering, "profiles"):
        raise InputError(f"A Clustering was expected, not a {type(clustering).__name__}.")
    assets = Scores(model.aggregation, Values(clustering.table))
    return ClusterScores(Groups(clustering), assets, shortlist(top, len(assets.total))).frame()


class Groups:
    """A clustering, prepared for scoring."""

    def __init__(self, clustering: Clustered) -> None:
        self._table, self._profiles = clustering.table, clustering.profiles
        self._profiles.attrs = self._table.attrs  # A cap or a blank means the same in a profile.
        self.names = self._profiles.index
        self.codes = self.names.get_indexer(pd.Index(clustering.labels))
        self.sizes = np.bincount(self.codes)
        self._coded: list[Hashable] = []
        self._values = Values(self._profiles)

    def values(self, attributes: Sequence[Attribute]) -> Values:
        """The profiles. Numbers that stand for states get their mode; a median may be no state."""
        with_states = (each for each in attributes if isinstance(each.function, Categorical))
        names = (column_named(self._table, each.column) for each in with_states)
        coded = [name for name in names if kind_of(self._table[name]) == "numeric"]
        if coded != self._coded:
            profiles = self._profiles.copy()
            for name in coded:
                members = self._table[name].groupby(self.codes)
                profiles[name] = members.agg(lambda held: held.mode().min()).to_numpy()
            self._coded, self._values = coded, Values(profiles)
        return self._values


class ClusterScores:
    """The clusters' own scores, beside their members'."""

    def __init__(self, groups: Groups, assets: Scores, top: int) -> None:
        self.groups, self._assets, self._top = groups, assets, top
        self.scores = Scores(assets.aggregation, groups.values(assets.attributes))

    @cached_property
    def hidden(self) -> Flags:
        """For each asset, whether it is among the riskiest while its cluster is not."""
        ranks = self.scores.ranks
        assets_ahead = (ranks < ranks[:, np.newaxis]) @ self.groups.sizes
        is_passed_over = assets_ahead >= self._top
        hidden = np.zeros(len(self.groups.codes), dtype=bool)
        riskiest = np.flatnonzero(self._assets.ranks <= self._top)
        hidden[riskiest] = is_passed_over[self.groups.codes[riskiest]]
        return hidden

    @cached_property
    def members(self) -> dict[str, Floats]:
        """By cluster: `members`, their `lowest` and `highest` total, and how many are `hidden`."""
        codes, sizes = self.groups.codes, self.groups.sizes
        lowest, highest = np.full(len(sizes), np.inf), np.full(len(sizes), -np.inf)
        np.minimum.at(lowest, codes, self._assets.total)
        np.maximum.at(highest, codes, self._assets.total)
        hidden = np.bincount(codes[self.hidden], minlength=len(sizes))
        return {"members": sizes, "lowest": lowest, "highest": highest, "hidden": hidden}

    def frame(self) -> pd.DataFrame:
        """The table that `rank_clusters` describes."""
        order = self.scores.order
        frame = self.scores.frame(order)
        for name, column in self.members.items():
            frame[free_name(name, frame.columns)] = column[order]
        return frame
