"""The list, the map, the capacity's curve and one bridge, as the browser draws them."""

from functools import lru_cache
from typing import NamedTuple, TypedDict, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from risknb.attention.classes import CLASSES, HIGH, SETTLED
from risknb.attention.form import Field, WhatIf
from risknb.attention.plan import Plan, Ranking
from risknb.attention.triage import Triage
from risknb.attention.vocabulary import VARIABLES
from risknb.core.columns import Integers
from risknb.core.meanings import renamed_to
from risknb.core.wording import count, show
from risknb.widgets.dots import OnGrid, PointedAt, location_columns, on_grid, places
from risknb.widgets.row_names import RowNames

_MOST_ON_MAP = 200_000


class FieldPicture(TypedDict):
    """A field of the what-if form, as `risknb.attention.form.Field` describes it."""

    name: str
    label: str
    unit: str
    choices: list[tuple[str, str]] | None
    """Each value with its words; None for a number."""
    least: float | None
    low: float | None
    high: float | None
    is_whole: bool


class About(TypedDict):
    """What no gesture changes."""

    summary: str
    classes: tuple[str, ...]
    features: list[tuple[str, str]]
    """The name and the label of each that the table has."""
    fields: list[FieldPicture]
    source: str
    """Where the rules come from."""
    isNamed: bool
    """Whether a name or a road goes beside each bridge."""


class Line(TypedDict):
    """What the capacity catches and misses, under the names that `Plan` gives it."""

    capacity: int
    size: int
    known_poor: int
    caught: float
    missed: float
    share_caught: float
    inspected: int
    pointedAt: PointedAt | None


class Row(TypedDict):
    """A bridge in the list."""

    id: int
    name: str
    short: str
    """The name for a narrow column."""
    beside: str
    """The road or the like."""
    rank: int
    chances: list[float]
    level: int
    """The defect level, or −1."""
    settled: int
    """The class that the rules settle, or −1."""
    feature: str | None
    """Its entry, if the list is sorted by a feature."""


class Listing(TypedDict):
    """The rows of the list from `start`."""

    rows: list[Row]
    start: int
    size: int
    sortBy: str
    descending: bool


class MapDots(OnGrid):
    """A dot for each bridge with a position."""

    caption: str


class Colours(TypedDict):
    """Each dot's likeliest class, and its rank, which says whether it is visited."""

    codes: NDArray[np.uint8]
    ranks: NDArray[np.int32]


class Step(NamedTuple):
    """One of the rules' tables, and the range of classes that it gives."""

    name: str
    label: str
    inputs: tuple[tuple[str, str], ...]
    outcome: str
    lowest: int
    highest: int


class Bridge(TypedDict):
    """The selected bridge."""

    id: int
    dot: int | None
    name: str
    beside: str
    rank: int
    chances: list[float]
    supposed: list[float]
    """The chances under the what-if."""
    values: dict[str, float | str | None]
    changed: list[str]
    results: tuple[str, ...]
    """What an inspection can find."""
    result: str | None
    path: list[Step]


class Pictures:
    """All that is drawn of one table of bridges."""

    def __init__(self, triage: Triage) -> None:
        self._triage, self._table = triage, renamed_to(triage.bridges, VARIABLES)
        self.names = RowNames(triage.bridges, "bridge")
        features = {each.name: each.label for each in triage.fields if each.name in self._table}
        self.sortings = {
            "rank": "#",
            "name": "Bridge",
            "class": "Class",
            "chance": "High",
        } | features
        self.about: About = {
            "summary": count(len(triage), "bridge"),
            "classes": CLASSES,
            "features": list(features.items()),
            "fields": [_field(each) for each in triage.fields],
            "source": triage.rules.source,
            "isNamed": bool(self.names.identity.name_columns),
        }
        self.dots: MapDots | None = None
        self._located: Integers = np.arange(0)
        if columns := location_columns(self._table):
            self._located, coordinates, caption = places(self._table, columns, _MOST_ON_MAP)
            self.dots = {**on_grid(coordinates), "caption": caption}
        self.order, self.colours = lru_cache(2)(self._order), lru_cache(1)(self._colours)
        self._curve: tuple[Ranking | None, list[tuple[float, float]]] = None, []

    def row_of(self, dot: int) -> int:
        """The table's row for a dot of the map."""
        return int(self._located[dot])

    def described(self, dot: int, plan: Plan) -> str:
        """A dot in words."""
        row = self.row_of(dot)
        chance = plan.ranking.probabilities[row, HIGH]
        rows = np.array([row])
        name = " · ".join(filter(None, self.names.at(rows) + self.names.beside(rows)))
        return f"{name}: rank {plan.ranks[row]:,}, {chance:.0%} High"

    def line(self, plan: Plan, pointed_at: PointedAt | None) -> Line:
        """What the capacity catches and misses."""
        return {
            "capacity": plan.capacity,
            "size": plan.size,
            "known_poor": plan.known_poor,
            "caught": plan.caught,
            "missed": plan.missed,
            "share_caught": plan.share_caught,
            "inspected": len(plan.inspections),
            "pointedAt": pointed_at,
        }

    def curve(self, plan: Plan) -> list[tuple[float, float]]:
        """The share caught by capacity."""
        if plan.ranking is not self._curve[0]:
            points = plan.curve(101)[["capacity", "share_caught"]].to_numpy()
            self._curve = plan.ranking, points.round(4).tolist()
        return self._curve[1]

    def listing(self, plan: Plan, places: Integers, sort_by: str, descending: bool) -> Listing:
        """A window of the list."""
        ranking = plan.ranking
        rows = self.order(ranking, sort_by, descending)[places]
        is_feature = sort_by not in list(self.sortings)[:4]
        columns = {
            "id": rows.tolist(),
            "name": self.names.at(rows),
            "short": self.names.shortened(rows),
            "beside": self.names.beside(rows),
            "rank": plan.ranks[rows].tolist(),
            "chances": ranking.probabilities[rows].tolist(),
            "level": ranking.levels[rows].tolist(),
            "settled": SETTLED[ranking.sets[rows]].tolist(),
            "feature": [show(each) for each in self._table[sort_by].iloc[rows]]
            if is_feature
            else [None] * len(rows),
        }
        lines = [
            cast(Row, dict(zip(columns, row, strict=True)))
            for row in zip(*columns.values(), strict=True)
        ]
        return {
            "rows": lines,
            "start": int(places[0]),
            "size": len(plan.order),
            "sortBy": sort_by,
            "descending": descending,
        }

    def bridge(self, plan: Plan, answer: WhatIf, changed: list[str]) -> Bridge:
        """The selected bridge as it is, and as it is supposed to be."""
        row = self._triage.position(answer.bridge)
        dot = int(np.searchsorted(self._located, row))
        return {
            "id": row,
            "dot": dot if dot < len(self._located) and self._located[dot] == row else None,
            "name": self.names.at(np.array([row]))[0],
            "beside": self.names.beside(np.array([row]))[0],
            "rank": plan.ranks[row],
            "chances": plan.ranking.probabilities[row].tolist(),
            "supposed": list(answer.probabilities.values()),
            "values": dict(answer.values),
            "changed": changed,
            "results": self._triage.results_for(answer.bridge),
            "result": plan.inspections.get(answer.bridge),
            "path": [
                Step(
                    step.name,
                    step.label,
                    step.inputs,
                    step.outcome,
                    CLASSES.index(step.lowest),
                    CLASSES.index(step.highest),
                )
                for step in answer.path
            ],
        }

    def _order(self, ranking: Ranking, by: str, descending: bool) -> Integers:
        """Equal bridges stay in the plan's order, and gaps come last."""
        if by == "rank":
            return ranking.order[:: -1 if descending else 1]
        if by in {"class", "chance"}:
            weights = np.arange(len(CLASSES)) if by == "class" else np.eye(len(CLASSES))[HIGH]
            column = pd.Series(ranking.probabilities @ weights)
        else:
            column = (
                pd.Series(self.names.identity.labels.to_flat_index())
                if by == "name"
                else self._table[by]
            )
        column = column.reset_index(drop=True).iloc[ranking.order]
        column = column.map(show, na_action="ignore") if column.dtype == object else column
        return column.sort_values(ascending=not descending, kind="stable").index.to_numpy()

    def _colours(self, ranking: Ranking) -> Colours | None:
        if self.dots is None:
            return None
        ranks = np.empty(len(ranking.order), np.int32)
        ranks[ranking.order] = np.arange(1, len(ranks) + 1)
        likeliest = HIGH - ranking.probabilities[self._located, ::-1].argmax(axis=1)
        return {"codes": likeliest.astype(np.uint8), "ranks": ranks[self._located]}


def _field(field: Field) -> FieldPicture:
    return {
        "name": field.name,
        "label": field.label,
        "unit": field.unit,
        "choices": None if field.choices is None else list(field.choices.items()),
        "least": field.least,
        "low": field.low,
        "high": field.high,
        "is_whole": field.is_whole,
    }
