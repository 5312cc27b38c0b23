"""`AttentionTriage`: which bridges to visit first, and what the others might hide."""

import math
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from risknb.attention.form import WhatIf
from risknb.attention.plan import Plan
from risknb.attention.rules import Rules
from risknb.attention.triage import Triage
from risknb.attention.vocabulary import feature_named, feature_of
from risknb.core.checks import as_choice, as_whole, plain
from risknb.core.errors import InputError
from risknb.core.frozen import FrozenMap
from risknb.core.progress import Progress
from risknb.core.wording import count
from risknb.io.exports import sheet_bytes, write_table
from risknb.io.files import PathLike
from risknb.widgets.attention_triage.entries import Inspections
from risknb.widgets.attention_triage.parts import Parts
from risknb.widgets.attention_triage.pictures import Pictures
from risknb.widgets.base import Changes, Input, Result, State, Widget
from risknb.widgets.base.sources import sources_of
from risknb.widgets.dots import PointedAt
from risknb.widgets.list_window import ListWindow


def _as_what_if(changes: Any) -> FrozenMap[str, Any]:
    if not isinstance(changes, Mapping):
        raise InputError(f"what_if is {changes!r:.60}. Give a dict, such as {{'spans': 3}}.")
    return FrozenMap((feature_named(name), value) for name, value in changes.items())


class AttentionTriage(Widget):
    """Bridges in the order of their chance of the High class, with a line at your capacity.

    Parameters
    ----------
    model
        A fitted classifier of the five classes, such as `risknb.attention.AveragedRules`.
    bridges
        The inventory. A `defect_level` in it counts as an inspection.
    capacity
        How many bridges can be visited; by default a tenth.
    inspections
        By a bridge's identifier or its label in the index, the defect level that was found.
    selected
        The bridge whose details show.
    rules
        Other rules than the guidelines'.
    remember
        A file that keeps the edits, besides the notebook, and assignments too.

    Examples
    --------
    >>> import risknb as rn
    >>> bridges = rn.datasets.inspected_bridges(300)
    >>> model = rn.attention.AveragedRules().fit(bridges)
    >>> triage = rn.AttentionTriage(model, bridges.drop(columns="defect_level"))
    >>> triage.inspections = {"GEN-00007": "High"}
    >>> triage.plan.index[0], int(triage.plan["on_plan"].sum())
    ('GEN-00007', 30)
    """

    _name = "attention_triage"
    _title = "Attention triage"
    _outcome: tuple[Plan, WhatIf | None]

    capacity: Input[int] = Input(
        lambda self: math.ceil(len(self._table) / 10),
        check=lambda capacity: as_whole(capacity, "capacity", 0),
    )
    inspections: Input[Mapping[Hashable, str]] = Input(
        FrozenMap(), entries=lambda self: Inspections(self._triage)
    )
    selected: Input[Hashable] = Input(check=plain, lasting=False)
    what_if: Input[Mapping[str, Any]] = Input(
        FrozenMap(), check=_as_what_if, lasting=False, undoable=True
    )
    sort_by: Input[str] = Input("rank", check=lambda name: feature_of(name) or name, lasting=False)
    descending: Input[bool] = Input(False, check=bool, lasting=False)

    def __init__(
        self,
        model: Any,
        bridges: Any,
        *,
        capacity: int | None = None,
        inspections: Any = None,
        selected: Hashable = None,
        rules: Rules | None = None,
        remember: PathLike | None = None,
    ) -> None:
        sources = sources_of("AttentionTriage", model=model, bridges=bridges, rules=rules)
        self._triage = Triage(model, bridges, rules)
        self._table = self._triage.bridges
        self._pictures, self._window = Pictures(self._triage), ListWindow()
        self._pointed_at: PointedAt | None = None
        inputs = {"capacity": capacity, "inspections": inspections, "selected": selected}
        super().__init__(sources, inputs, {}, remember)

    @Result.of("capacity", "inspections")
    def plan(self) -> pd.DataFrame:
        """Every bridge, most urgent first: whether it is `on_plan`, why, and its chances."""
        return self._outcome[0].table

    def export(self, path: PathLike) -> Path:
        """Write the plan, with each bridge's own columns, to a .xlsx or .csv file."""
        with self._settled():
            return write_table(self._outcome[0].report, path)

    def _combine(self, state: State, changes: Changes) -> State:
        if "selected" in changes and changes["selected"] is not state["selected"]:
            state |= {"what_if": FrozenMap()}
        return state | changes

    def _compute(self, wanted: State, progress: Progress) -> tuple[State, Any]:
        selected, changes = wanted["selected"], wanted["what_if"]
        plan = self._triage.plan(wanted["capacity"], wanted["inspections"])
        if selected is None and changes:
            raise InputError("A what-if is about one bridge. Select it first.")
        answer = (
            None if selected is None else self._triage.what_if(selected, changes, plan.inspections)
        )
        checked = {
            "capacity": plan.capacity,
            "inspections": plan.inspections,
            "selected": answer and answer.bridge,
            "sort_by": as_choice(wanted["sort_by"], "column to sort by", self._pictures.sortings),
        }
        return wanted | checked, (plan, answer)

    def _committed(self, attributes: set[str]) -> None:
        super()._committed(attributes)
        if attributes & {"sort_by", "descending"}:
            self._window.start = 0
        if "selected" in attributes and self.selected is not None:
            self._window.reveal(self._order, self._triage.position(self.selected))
        elif (
            "capacity" in attributes and self.sort_by == "rank" and (size := self._outcome[0].size)
        ):
            self._window.reveal(self._order, self._outcome[0].order[size - 1], within=14)

    @property
    def _order(self) -> Any:
        return self._pictures.order(self._outcome[0].ranking, self.sort_by, self.descending)

    def _settings(self) -> Mapping[str, Any]:
        model = self._triage.model
        return {
            "model": type(model).__name__,
            **model.get_params(),
            "rules": self._triage.rules.source,
        }

    def _on_scroll(self, start: int) -> None:
        self._window.start = as_whole(start, "The first row", 0)

    def _on_select(self, row: int | None) -> Changes:
        return {"selected": None if row is None else self._triage.label(row)}

    def _on_pick(self, dot: int | None) -> Changes:
        return self._on_select(None if dot is None else self._pictures.row_of(dot))

    def _on_point(self, dot: int) -> None:
        self._pointed_at = PointedAt(dot, self._pictures.described(dot, self._outcome[0]))

    def _on_find(self, text: str) -> Changes:
        return self._on_select(self._pictures.names.find(text))

    def _on_inspect(self, row: int, result: str) -> Changes:
        """The same result again withdraws it."""
        label, inspections = self._triage.label(row), dict(self.inspections)
        if inspections.pop(label, None) != result:
            inspections[label] = result
        return {"inspections": inspections}

    def _on_suppose(self, field: str, value: Any) -> Changes:
        changes = {**self.what_if, field: value}
        if self._triage.what_if(self.selected, {}, self.inspections).values[field] == value:
            del changes[field]
        return {"what_if": changes}

    def _on_export(self, ending: str) -> None:
        self._download(f"plan{ending}", sheet_bytes({"Plan": self._outcome[0].report}, ending))

    def _draw(self, frozen: bool) -> Parts:
        (plan, answer), pictures = self._outcome, self._pictures
        places = self._window.places(len(plan.order), frozen)
        return {
            "about": pictures.about,
            "line": pictures.line(plan, self._pointed_at),
            "curve": pictures.curve(plan),
            "list": pictures.listing(plan, places, self.sort_by, self.descending),
            "dots": pictures.dots,
            "colours": pictures.colours(plan.ranking),
            "bridge": pictures.bridge(plan, answer, list(self.what_if)) if answer else None,
        }

    def _plain(self) -> pd.DataFrame:
        plan = self._outcome[0]
        rows = plan.rows(plan.order[:100])
        return rows.loc[:, :"likeliest"].assign(High=rows["High"])

    def _size(self) -> str:
        return count(len(self._table), "bridge")
