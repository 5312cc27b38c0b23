"""A window of the ranking, and why one row stands where it does, as the browser draws them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NotRequired, TypedDict, cast, get_args

import numpy as np
import pandas as pd

from risknb.core.columns import Flags, Integers
from risknb.core.meanings import meaning_of
from risknb.core.wording import count, show
from risknb.mcda.attribute import Attribute
from risknb.mcda.funding import Funding
from risknb.mcda.ranks import TIE
from risknb.mcda.scoring import Scores
from risknb.widgets.swing_weight_editor.remark_pictures import Remark, draw_remarks
from risknb.widgets.swing_weight_editor.standings import Standings

type Level = Literal["assets", "clusters"]
type Split = Literal["attribute", "scenario"]
type View = Literal["all", "funded", "must-fix", "needs data"]

VIEWS: tuple[View, ...] = get_args(View.__value__)
_TAG, _CLUSTER_NAME = 4, 15  # The room that each takes, in letters.


class Row(TypedDict):
    """An asset or a cluster in the list."""

    id: int
    name: str
    short: NotRequired[str]
    """The name for a narrow list."""
    beside: NotRequired[str]
    """The asset's own name or road."""
    rank: int
    move: int
    """The places gained by the last change of the model."""
    total: float
    parts: list[float]
    dominated: bool
    flagged: bool
    must: NotRequired[bool]
    funded: NotRequired[bool]
    hidden: NotRequired[bool | int]
    """Whether an asset is hidden by its cluster, or how many a cluster hides."""
    members: NotRequired[int]
    lowest: NotRequired[float]
    """With `highest`, the range of a cluster's members, or that an asset's gaps allow."""
    highest: NotRequired[float]


class Ranking(TypedDict):
    """The rows of the list from `start`."""

    level: Level
    view: View
    views: list[tuple[View, int]]
    """The other views that have any assets, with their numbers."""
    ranked: int
    size: int
    """How many of those ranked are in view."""
    start: int
    split: Split
    nameLength: int
    legend: list[str]
    baseline: float
    most: float
    """The total that fills a bar."""
    basis: str
    """What dominance is judged on: "scenarios" or "attributes"."""
    rows: list[Row]
    remarks: list[Remark]
    isFundingStale: bool


class WhyLine(TypedDict):
    """What one attribute adds to a total."""

    name: str
    entry: str
    adds: float
    lead: float
    """How much more it adds than for the average asset."""
    flag: str | None


class Why(TypedDict):
    """Why a row stands where it does."""

    id: int
    name: str
    beside: str
    standing: str
    total: float
    baseline: float
    lines: list[WhyLine]
    sentences: list[str]


@dataclass(frozen=True)
class Listing:
    """The assets, or the clusters, of some standings."""

    standings: Standings
    level: Level
    view: View = "all"
    funding: Funding | None = None
    is_funding_stale: bool = False

    @cached_property
    def views(self) -> dict[View, Flags]:
        """The assets of each view that has any, besides "all"."""
        standings = self.standings
        views: dict[View, Flags | None] = {
            "funded": self.funding.funded if self.funding else None,
            "must-fix": standings.must_fix,
            "needs data": standings.needing_data if standings.assets.has_unknowns else None,
        }
        if self.level == "clusters":
            return {}
        return {name: rows for name, rows in views.items() if rows is not None and rows.any()}

    @cached_property
    def order(self) -> Integers:
        """The rows in view, from the first rank to the last."""
        order = self.scores.order
        return order[self.views[self.view][order]] if self.view in self.views else order

    @property
    def scores(self) -> Scores:
        """The scores at this level."""
        clusters = self.standings.clusters
        return clusters.scores if clusters and self.level == "clusters" else self.standings.assets

    def names(self, rows: Integers) -> list[str]:
        """What some rows are called."""
        if self.level == "assets":
            return self.standings.scope.names.at(rows)
        return [f"cluster {show(name)}" for name in self.scores.table.index[rows]]

    def place_of(self, row: int) -> int:
        """How far down the list a row is."""
        return int(np.argmax(self.scores.order == row))

    def window(self, places: Integers, split: Split) -> Ranking:
        """Some consecutive rows of the list, each with its total split into parts."""
        scores, clusters = self.scores, self.standings.clusters
        start, rows = int(places[0]), self.order[places]
        if self.view in self.views:
            places = np.flatnonzero(self.views[self.view][scores.order])[places]
        parts = scores.contributions(split, rows)
        before = self.standings.ranks_before.get(self.level, scores.ranks)
        columns: dict[str, Any] = {
            "id": rows,
            "name": self.names(rows),
            "rank": scores.ranks[rows],
            "move": before[rows] - scores.ranks[rows],
            "total": scores.total[rows].round(4),
            "parts": np.array(list(parts.values())).T.round(4),
            "dominated": scores.dominators(places, scores.dominance_basis) >= 0,
            "flagged": scores.flagged[rows],
        }
        if self.level == "assets":
            columns |= self._about_assets(rows)
        elif clusters:
            columns |= {name: values[rows].round(4) for name, values in clusters.members.items()}
        lists = (each if isinstance(each, list) else each.tolist() for each in columns.values())
        name_length = _CLUSTER_NAME
        if self.level == "assets":
            tags = columns.keys() & {"must", "funded"}
            name_length = self.standings.scope.names.usual_length + _TAG * len(tags)
        return {
            "level": self.level,
            "size": len(self.order),
            "view": self.view if self.view in self.views else "all",
            "views": [(name, int(np.count_nonzero(rows))) for name, rows in self.views.items()],
            "ranked": len(scores.total),
            "start": start,
            "split": split,
            "nameLength": name_length,
            "legend": [each.name for each in scores.attributes]
            if split == "attribute"
            else list(map(str, parts)),
            "baseline": scores.aggregation.baseline if split == "attribute" else 0,
            "most": max(float(self.standings.assets.total.max()), float(scores.total.max()), 1.0),
            "basis": scores.dominance_basis,
            "rows": [
                cast(Row, dict(zip(columns, row, strict=True))) for row in zip(*lists, strict=True)
            ],
            "remarks": draw_remarks(self.standings),
            "isFundingStale": self.is_funding_stale,
        }

    def _about_assets(self, rows: Integers) -> dict[str, Any]:
        """The columns of the list that assets have and clusters do not."""
        standings, names = self.standings, self.standings.scope.names
        columns: dict[str, Any] = {"short": names.shortened(rows)}
        if names.identity.name_columns:
            columns["beside"] = names.beside(rows)
        if standings.must_fix is not None:
            columns["must"] = standings.must_fix[rows]
        if self.funding:
            columns["funded"] = self.funding.funded[rows]
        if standings.clusters:
            columns["hidden"] = standings.clusters.hidden[rows]
        if standings.assets.has_unknowns:
            lowest, highest = standings.assets.total_range
            columns |= {"lowest": lowest[rows].round(4), "highest": highest[rows].round(4)}
        return columns

    def why(self, row: int) -> Why:
        """A row's total, attribute by attribute, beside that of the average asset."""
        scores, at = self.scores, np.array([row])
        own, usual = (
            scores.contributions("attribute", at),
            self.standings.assets.mean_contributions(),
        )
        flags = {flag.attribute.column: flag.reason for flag in scores.flags if flag.rows[row]}
        lines: list[WhyLine] = [
            {
                "name": attribute.name,
                "entry": _entry(attribute, scores.column(attribute), row),
                "adds": float(own[attribute.column][0]),
                "lead": float(own[attribute.column][0] - usual[attribute.column]),
                "flag": flags.get(attribute.column),
            }
            for attribute in scores.attributes
        ]
        rank = int(scores.ranks[row])
        ties = int(np.count_nonzero(scores.ranks == rank)) - 1
        shared = f", shared with {count(ties, 'other')}" if ties else ""
        return {
            "id": row,
            "name": self.names(at)[0],
            "beside": self.standings.scope.names.beside(at)[0] if self.level == "assets" else "",
            "standing": f"rank {rank:,} of {len(scores.total):,}{shared}",
            "total": float(scores.total[row]),
            "baseline": scores.aggregation.baseline,
            "lines": lines,
            "sentences": [
                _drivers(lines),
                *self._unknowns(row),
                *self._dominance(row),
                *self._membership(row),
            ],
        }

    def _unknowns(self, row: int) -> list[str]:
        if self.level == "clusters" or not self.scores.has_unknowns:
            return []
        lowest, highest = (ends[row] for ends in self.scores.total_range)
        if lowest == highest:
            return []
        best, worst = (
            np.count_nonzero(self.scores.total > total + TIE) + 1 for total in (highest, lowest)
        )
        totals = f"{lowest:.3f} to {highest:.3f}"
        ranks = f"{best:,} to {min(worst, len(self.scores.total)):,}"
        return [f"Once the missing data is known, its total may be {totals}, and its rank {ranks}."]

    def _dominance(self, row: int) -> list[str]:
        basis = self.scores.dominance_basis
        other = self.scores.dominators(np.array([self.place_of(row)]), basis)
        if other[0] < 0:
            return []
        respect, change = (
            ("scenario", "ratings") if basis == "scenarios" else ("attribute", "scores")
        )
        lead = f"{self.names(other)[0]} is at least as risky in every {respect}"
        return [f"It is dominated: {lead}, so no other {change} would put it first."]

    def _membership(self, row: int) -> list[str]:
        if not (clusters := self.standings.clusters):
            return []
        if self.level == "clusters":
            members, lowest, highest, hidden = (each[row] for each in clusters.members.values())
            top = self.standings.top
            hides = f" It hides {hidden} of the {top} riskiest assets." if hidden else ""
            span = f"{lowest:.3f}" if members == 1 else f"{lowest:.3f} to {highest:.3f}"
            return [f"Scored singly, the total of its {count(members, 'member')} is {span}.{hides}"]
        code = clusters.groups.codes[row]
        hides = ", so the cluster ranking would miss it" if clusters.hidden[row] else ""
        standing = f"{clusters.scores.ranks[code]} of {len(clusters.groups.sizes)}"
        return [
            f"It is in cluster {show(clusters.groups.names[code])}, which ranks {standing}{hides}."
        ]


def _entry(attribute: Attribute, column: pd.Series, row: int) -> str:
    """An entry in words, as its column means it."""
    entry, meaning = column.iloc[row], meaning_of(column)
    if pd.isna(entry):
        return "not applicable" if meaning.blank == "not applicable" else "missing"
    if meaning.cap is not None and entry >= meaning.cap:
        return f"{attribute.amount(meaning.cap)} or more"
    return attribute.amount(entry)


def _drivers(lines: list[WhyLine]) -> str:
    ordered = sorted(lines, key=lambda line: -line["lead"])
    raising = [line["name"] for line in ordered[:2] if line["lead"] >= 0.005]
    lowering = [line["name"] for line in ordered[::-1][:2] if line["lead"] <= -0.005]
    clauses = [
        f"{verb} by {' and '.join(names)}"
        for verb, names in (("raised most", raising), ("lowered most", lowering))
        if names
    ]
    if not clauses:
        return "It is close to the average asset in every attribute."
    return f"Against the average asset, its risk is {', and '.join(clauses)}."
