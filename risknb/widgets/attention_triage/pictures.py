"""The list, the map, the capacity's curve and one bridge, as the browser draws them."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from risknb.attention.classes import CLASSES, HIGH, SETTLED
from risknb.attention.form import WhatIf
from risknb.attention.plan import Plan, Ranking
from risknb.attention.triage import Triage
from risknb.attention.vocabulary import VARIABLES
from risknb.core.columns import Integers
from risknb.core.meanings import renamed_to
from risknb.core.wording import count, show
from risknb.widgets.dots import location_columns, on_grid, places
from risknb.widgets.row_names import RowNames

_MOST_ON_MAP = 200_000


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
        self.about = {
            "summary": count(len(triage), "bridge"),
            "classes": CLASSES,
            "features": list(features.items()),
            "fields": [
                asdict(each) | {"choices": each.choices and list(each.choices.items())}
                for each in triage.fields
            ],
            "source": triage.rules.source,
            "isNamed": bool(self.names.identity.name_columns),
        }
        self.dots: dict[str, Any] | None = None
        self._located: Integers = np.arange(0)
        if columns := location_columns(self._table):
            self._located, coordinates, caption = places(self._table, columns, _MOST_ON_MAP)
            self.dots = on_grid(coordinates) | {"caption": caption}
        self.order, self.colours = lru_cache(2)(self._order), lru_cache(1)(self._colours)
        self._curve: tuple[Ranking | None, Any] = None, None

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

    def line(self, plan: Plan) -> dict[str, Any]:
        """What the capacity catches and misses."""
        names = ("capacity", "size", "known_poor", "caught", "missed", "share_caught")
        return {name: getattr(plan, name) for name in names} | {"inspected": len(plan.inspections)}

    def curve(self, plan: Plan) -> Any:
        """The share caught by capacity."""
        if plan.ranking is not self._curve[0]:
            points = plan.curve(101)[["capacity", "share_caught"]].to_numpy()
            self._curve = plan.ranking, points.round(4).tolist()
        return self._curve[1]

    def rows(self, plan: Plan, rows: Integers, sort_by: str) -> dict[str, Any]:
        """A window of the list."""
        ranking = plan.ranking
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
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
        return {"rows": lines, "size": len(plan.order), "sortBy": sort_by}

    def bridge(self, plan: Plan, answer: WhatIf, changed: list[str]) -> dict[str, Any]:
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
                (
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

    def _colours(self, ranking: Ranking) -> dict[str, Any] | None:
        """Each dot's likeliest class, and its rank, which says whether it is visited."""
        if self.dots is None:
            return None
        ranks = np.empty(len(ranking.order), np.int32)
        ranks[ranking.order] = np.arange(1, len(ranks) + 1)
        likeliest = HIGH - ranking.probabilities[self._located, ::-1].argmax(axis=1)
        return {"codes": likeliest.astype(np.uint8), "ranks": ranks[self._located]}
