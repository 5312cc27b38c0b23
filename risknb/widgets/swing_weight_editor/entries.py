"""A value model as entries, so that each score, rating and function is an edit of its own."""

import functools
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import pandas as pd

from risknb.core.errors import InputError
from risknb.core.frozen import FrozenMap
from risknb.core.meanings import column_named, declare
from risknb.core.wording import show
from risknb.mcda.attribute import Attribute
from risknb.mcda.model import ValueModel
from risknb.mcda.tree import Scenario, Swing
from risknb.mcda.value_functions import ValueFunction
from risknb.widgets.base import ABSENT, Entries
from risknb.widgets.swing_weight_editor.tree_picture import first_attribute

Key = tuple[Hashable, ...]
"""What an entry is, and then its scenario's identity, its column, or both."""

_OF_SCENARIO = ("name", "rating", "description")
_OF_SWING = ("score", "falling", "criterion")
_OF_ATTRIBUTE = ("gaps", "worse", "unknown", "label", "unit")
_WORDS = {"gaps": "rule for gaps", "worse": "worse end", "unknown": "codes"}


class ModelEntries(Entries):
    """The parts of a model. One whose scenario, swing or attribute is gone has no place in it."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table
        self._first_function = functools.lru_cache(64)(self._function_from_table)
        self._fitted = functools.lru_cache(64)(self._fit)

    def split(self, value: ValueModel | None) -> dict[Key, Any]:
        """The model's parts. A scale or mean that the table gives anyway is left to follow it."""
        entries: dict[Key, Any] = {}
        columns = [attribute.column for attribute in value.attributes] if value else []
        for scenario in value.scenarios if value else ():
            own = scenario.identity
            entries["scenario", own] = True
            for swing in scenario.swings:
                entries["swing", own, swing.column] = True
                entries |= {(part, own, swing.column): getattr(swing, part) for part in _OF_SWING}
            # Most swings stand in their attributes' order, which then needs no entry.
            order = tuple(swing.column for swing in scenario.swings)
            if order != tuple(column for column in columns if column in order):
                entries["order", own] = order
            entries |= {(part, own): getattr(scenario, part) for part in _OF_SCENARIO}
        for attribute in value.attributes if value else ():
            column = attribute.column
            entries["attribute", column] = True
            if attribute.function != self._first_function(column, attribute.unknown):
                entries["function", column] = attribute.function
            entries |= {(part, column): getattr(attribute, part) for part in _OF_ATTRIBUTE}
            if attribute.mean != self._fitted(column, attribute.function, attribute.unknown).mean:
                entries["mean", column] = attribute.mean
        if value and value.reference is not None:
            entries[("reference",)] = value.reference
        return entries

    def join(self, entries: dict[Key, Any]) -> ValueModel | None:
        """The model, or None if it has no scenario."""
        found = (self._attribute(entries, key[1]) for key in entries if key[0] == "attribute")
        attributes = [attribute for attribute in found if attribute]
        columns = [attribute.column for attribute in attributes]
        made = (self._scenario(entries, key[1], columns) for key in entries if key[0] == "scenario")
        scenarios = [scenario for scenario in made if scenario]
        reference = entries.get(("reference",))
        if not scenarios:
            return None
        return ValueModel(attributes, scenarios, reference and FrozenMap(reference))

    def describe(self, key: Key, value: Any) -> str:
        """For example, "score of adt in Failure: 80"."""
        part, *owners = key
        what = _WORDS.get(str(part), str(part))
        owner = " in ".join(map(show, reversed(owners)))
        if part in {"scenario", "swing", "attribute"}:
            return f"{what} {owner} {'removed' if value is ABSENT else 'added'}"
        if part == "reference":
            return f"rescaling {'off' if value is ABSENT else 'on'}"
        if part == "order":
            return f"order of the swings in {owner}"
        if isinstance(value, ValueFunction):
            low, high = map(show, value.ends)
            return f"function of {owner}: {type(value).__name__.lower()}, {low} to {high}"
        return super().describe(f"{what} of {owner}", value)

    def _scenario(
        self, entries: dict[Key, Any], own: Any, scored: list[Hashable]
    ) -> Scenario | None:
        order = dict.fromkeys([*entries.get(("order", own), ()), *scored])
        columns = [
            column for column in order if column in scored and ("swing", own, column) in entries
        ]
        swings = [Swing(column, **_parts(entries, _OF_SWING, own, column)) for column in columns]
        parts = {"name": own} | _parts(entries, _OF_SCENARIO, own)
        return Scenario(swings=swings, first_name=own, **parts) if swings else None

    def _attribute(self, entries: dict[Key, Any], column: Hashable) -> Attribute | None:
        parts = _parts(entries, (*_OF_ATTRIBUTE, "mean"), column)
        unknown = parts.get("unknown", ())
        function = entries.get(("function", column)) or self._first_function(column, unknown)
        return replace(self._fitted(column, function, unknown), **parts) if function else None

    def _function_from_table(self, column: Hashable, unknown: Any) -> ValueFunction | None:
        """The function that a column gets when it is added by mouse, if it can be."""
        try:
            name = column_named(self._table, column)
            table = declare(self._table, {name: {"unknown": unknown}}) if unknown else self._table
            return first_attribute(table[name]).function
        except InputError:
            return None

    def _fit(self, column: Hashable, function: ValueFunction, unknown: Any) -> Attribute:
        """An attribute with the table's mean, if the table has entries that it can read."""
        attribute = Attribute(column, function, unknown=unknown)
        try:
            return attribute.with_mean_of(self._table[column_named(self._table, column)])
        except InputError:
            return attribute


def _parts(entries: dict[Key, Any], names: tuple[str, ...], *owner: Hashable) -> dict[str, Any]:
    return {name: entries[name, *owner] for name in names if (name, *owner) in entries}
