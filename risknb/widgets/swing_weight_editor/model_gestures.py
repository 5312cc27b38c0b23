"""The gestures that edit the value model. Each is one call of a `ValueModel` method."""

import itertools
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.errors import InputError
from risknb.core.meanings import declare, find_column, meaning_of
from risknb.mcda.attribute import Attribute
from risknb.mcda.editing import swing_factor
from risknb.mcda.model import ValueModel
from risknb.mcda.tree import Scenario, Swing
from risknb.mcda.value_functions import (
    Categorical,
    Clipped,
    Curve,
    Linear,
    Log,
    Piecewise,
    ValueFunction,
)
from risknb.widgets.base import Changes, Widget
from risknb.widgets.meanings_picture import corrected
from risknb.widgets.swing_weight_editor.function_picture import reshaped
from risknb.widgets.swing_weight_editor.scope import Scope
from risknb.widgets.swing_weight_editor.tree_picture import first_attribute


class ModelGestures(Widget):
    """The browser names a scenario by its name, and an attribute by its column's position."""

    _table: pd.DataFrame
    _open_column: int | None = None

    @property
    def _scope(self) -> Scope:
        raise NotImplementedError

    @property
    def _model(self) -> ValueModel:
        model: ValueModel | None = self._state["model"]
        if model is None:
            raise InputError("There is no model yet. Choose an attribute first.")
        return model

    def _column(self, position: int) -> Hashable:
        """A column's name, in the model's spelling if it is an attribute."""
        model: ValueModel | None = self._state["model"]
        inventory = self._scope.inventory
        for attribute in model.attributes if model else ():
            if find_column(inventory.table, attribute.column) == inventory.table.columns[position]:
                return attribute.column
        return inventory.table.columns[position]

    def _entries(self, position: int) -> pd.Series:
        """A column of all the assets, so that no filter bears on a scale."""
        return self._scope.inventory.table.iloc[:, position]

    def _on_score(self, scenario: str, column: int, score: float) -> Changes:
        return {"model": self._model.with_score(scenario, self._column(column), score)}

    def _on_order(self, scenario: str, columns: list[int], centroid: bool) -> Changes:
        return {"model": self._model.with_order(scenario, map(self._column, columns), centroid)}

    def _on_swing(self, scenario: str, column: int, **settings: Any) -> Changes:
        swing = self._model.scenario(scenario).swing(self._column(column))
        return {"model": self._model.with_swing(scenario, replace(swing, **settings))}

    def _on_add_swing(self, scenario: str | None, column: int) -> Changes:
        name, model = self._column(column), self._state["model"]
        known = {attribute.column: attribute for attribute in model.attributes} if model else {}
        attribute = known.get(name) or first_attribute(self._entries(column))
        # Its direction and scale are the user's to confirm, so they are opened at once.
        self._open_column = column
        if model is None or scenario is None:
            return {"model": ValueModel([attribute], [Scenario("Failure", [Swing(name, 100)])])}
        if model.reference is not None and name not in model.reference:
            raise InputError(
                f"The scenarios are rescaled by reference profiles that have no {name!r}. "
                "Untick “Rescale scenarios” first."
            )
        return {"model": model.with_swing(scenario, Swing(name, 50), attribute)}

    def _on_remove_swing(self, scenario: str, column: int) -> Changes:
        model = self._model
        if len(model.scenario(scenario).swings) > 1:
            return {"model": model.without_swing(scenario, self._column(column))}
        return self._on_remove_scenario(scenario)

    def _on_rating(self, scenario: str, rating: float) -> Changes:
        return {"model": self._model.with_rating(scenario, rating)}

    def _on_rename(self, scenario: str, name: str) -> Changes:
        renamed = replace(self._model.scenario(scenario), name=name.strip())
        return {"model": self._model.with_scenario(renamed, replacing=scenario)}

    def _on_add_scenario(self, like: str) -> Changes:
        taken = {scenario.name for scenario in self._model.scenarios}
        names = (f"Scenario {number}" for number in itertools.count(len(taken) + 1))
        name = next(name for name in names if name not in taken)
        added = replace(self._model.scenario(like), name=name, description="", rating=50)
        return {"model": self._model.with_scenario(added)}

    def _on_remove_scenario(self, scenario: str) -> Changes:
        is_last = len(self._model.scenarios) == 1
        return {"model": None if is_last else self._model.without_scenario(scenario)}

    def _on_rescale(self, on: bool) -> Changes:
        first = self._initial["model"]
        return {"model": self._model.with_reference(first.reference if on and first else None)}

    def _on_open(self, column: int | None) -> None:
        self._open_column = column

    def _on_gaps(self, column: int, gaps: str) -> Changes:
        return {"model": self._model.with_gaps(self._column(column), gaps)}

    def _on_shape(self, column: int, shape: str) -> Changes:
        self._function(column, Curve)
        attribute = self._model.attribute(self._column(column))
        return self._with_function(column, reshaped(attribute, shape, self._entries(column)))

    def _on_scale(self, column: int, low: float, high: float) -> Changes:
        if not low < high:
            raise InputError(f"The scale's low end, {low:g}, must be below its high end, {high:g}.")
        function = self._function(column, Curve)
        if isinstance(function, Piecewise):
            numbers = np.interp([x for x, _ in function.points], function.scale, (low, high))
            points = [(x, value) for x, (_, value) in zip(numbers, function.points, strict=True)]
            return self._with_function(column, Piecewise(points))
        return self._with_function(column, replace(function, low=low, high=high))

    def _on_points(self, column: int, points: list[tuple[float, float]]) -> Changes:
        return self._with_function(column, Piecewise(points))

    def _on_state(self, column: int, state: int, value: float, falling: bool = False) -> Changes:
        """The slider gives a risk, which is 1 − value for a falling swing."""
        value = round(1 - value, 12) if falling else value
        values = self._function(column, Categorical).values
        return self._with_function(column, Categorical({**values, list(values)[state]: value}))

    def _on_meaning(self, column: int, part: str, value: Any) -> Changes:
        meanings = corrected(self._state["meanings"], self._table, column, part, value)
        changes = {"meanings": meanings}
        model, scored = self._state["model"], self._column(column)
        if model is None or all(each.column != scored for each in model.attributes):
            return changes
        entries = declare(self._table, meanings).iloc[:, column]
        return changes | {"model": _following_meaning(model, scored, part, entries)}

    def _function(self, column: int, kind: type) -> Any:
        function = self._model.attribute(self._column(column)).function
        if not isinstance(function, kind):
            raise InputError("That value function has been replaced meanwhile. Try again.")
        return function

    def _with_function(self, column: int, function: ValueFunction) -> Changes:
        attribute = self._model.attribute(self._column(column))
        model = self._model.with_function(attribute.column, function)
        # The user edits the function as it is drawn, so its direction stays.
        changed = replace(model.attribute(attribute.column), worse=attribute.worse)
        model = model.with_attribute(changed.with_mean_of(self._entries(column)))
        if (factor := swing_factor(attribute.function, function)) != 1:
            self._tell(
                "scale",
                f"The swing of {attribute.name} is now worth {factor:.3g} times as much, so "
                "the scores and ratings were rescaled to keep your trade-offs.",
            )
        elif isinstance(function, Clipped) or isinstance(attribute.function, Clipped):
            self._tell(
                "scale",
                f"The swing is now “{model.attribute(attribute.column).swing_words()}”. "
                "Check that its score still fits.",
            )
        return {"model": model}


def _following_meaning(
    model: ValueModel, column: Hashable, part: str, entries: pd.Series
) -> ValueModel:
    """The model, after one part of an attribute's meaning has been stated anew."""
    attribute, meaning = model.attribute(column), meaning_of(entries)
    if part in {"label", "unit"}:
        return model.with_attribute(replace(attribute, **{part: getattr(meaning, part)}))
    if part == "worse":
        for scenario in model.scenarios:
            for swing in scenario.swings:
                if swing.column == column:
                    model = model.with_swing(scenario.name, replace(swing, falling=None))
        return model.with_attribute(replace(attribute, worse=meaning.worse))
    if part == "role":
        return model
    attribute = replace(attribute, unknown=meaning.unknown)
    if isinstance(attribute.function, Linear | Log):
        # A range that ended at a code was never the one that the user scored, so the scores stay.
        low, high = Attribute.from_column(entries).function.ends
        attribute = replace(attribute, function=replace(attribute.function, low=low, high=high))
    return model.with_attribute(attribute.with_mean_of(entries))
