"""One bridge: the features that can be edited, and what follows from them."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from risknb.attention.classes import CLASSES, HIGHEST, IN_WORDS, LOWEST, Sets
from risknb.attention.guidelines import STEPS
from risknb.attention.inventory import Inventory, Options
from risknb.attention.rules import DEFECT, Rules
from risknb.attention.variables import Variable
from risknb.attention.vocabulary import DEFAULTS, SOURCES
from risknb.core.frozen import FrozenMap

_WHOLE = {"spans", "adt", "year_built", "year_rebuilt"}


@dataclass(frozen=True)
class Field:
    """A feature on a form. None, for unknown, is always allowed.

    A choice has `choices`, from each value to its words. A number has `least`, below which it is
    refused; `low` and `high`, the range in the table; and `is_whole`.
    """

    name: str
    label: str
    unit: str = ""
    choices: Mapping[str, str] | None = None
    least: float | None = None
    low: float | None = None
    high: float | None = None
    is_whole: bool = False


class PathStep(NamedTuple):
    """One table on the way to the class. `inputs` pairs a label with its value in words."""

    name: str
    label: str
    inputs: tuple[tuple[str, str], ...]
    outcome: str
    lowest: str
    highest: str


@dataclass(frozen=True)
class WhatIf:
    """A bridge with some features changed, and its defects as they are unless they are changed too.

    Attributes
    ----------
    values
        Each field's value, with the changes.
    probabilities
        By class, given everything that is known, including the defect level.
    predicted
        The same with the defect level unknown: the model's guess for the bridge as it is.
    path
        The rules' steps; the last gives the class or its range.
    """

    bridge: Hashable
    values: Mapping[str, Any]
    probabilities: Mapping[str, float]
    predicted: Mapping[str, float]
    path: tuple[PathStep, ...]

    @property
    def table(self) -> pd.DataFrame:
        """The path, a row a step."""
        rows = [
            (step.label, "; ".join(": ".join(pair) for pair in step.inputs), step.outcome)
            for step in self.path
        ]
        return pd.DataFrame(rows, columns=["step", "inputs", "outcome"]).set_index("step")

    def _repr_html_(self) -> str:
        chances = pd.DataFrame([dict(self.probabilities)], pd.Index(["probability"]))
        return chances.round(3).to_html() + self.table.to_html()


def fields_of(inventory: Inventory, rules: Rules) -> tuple[Field, ...]:
    """The table's own columns, and the rules' inputs that follow from none of them."""
    fields = []
    for name, variable in rules.variables.items():
        is_given = name in inventory.columns
        if not (is_given or name in (DEFECT, *DEFAULTS) or _is_lacking(name, inventory)):
            continue
        known = inventory.numbers(name) if variable.takes_numbers else np.empty(0)
        known = known[~np.isnan(known)]
        if len(known) or not variable.values:
            low, high = (float(known.min()), float(known.max())) if len(known) else (None, None)
            label, unit, least = variable.label, variable.unit, variable.least
            fields.append(Field(name, label, unit, None, least, low, high, name in _WHOLE))
        else:
            choices = zip(variable.options[:-1], variable.words, strict=False)
            fields.append(
                Field(name, variable.label, "", FrozenMap((str(v), w) for v, w in choices))
            )
    return tuple(fields)


def value_of(field: Field, bridge: Inventory, variable: Variable) -> Any:
    """A lone bridge's value: a number, the name of a choice or of a bin, or None."""
    if variable.takes_numbers and not math.isnan(number := float(bridge.numbers(field.name)[0])):
        return int(number) if field.is_whole and number.is_integer() else number
    return variable.options[bridge.options(variable)[0]]


def path_of(
    inputs: Mapping[str, Options], steps: Mapping[str, Sets], rules: Rules
) -> tuple[PathStep, ...]:
    """The steps of a lone bridge, in words."""
    sets = {name: int(found[0]) for name, found in steps.items()}
    said = {name: (STEPS[name].label, IN_WORDS[found]) for name, found in sets.items()}
    for name, options in inputs.items():
        said[name] = rules.variables[name].label, rules.variables[name].words[options[0]]
    return tuple(
        PathStep(
            name,
            step.label,
            tuple(said[source] for source in (*step.inputs, *[DEFECT] * (name == "vulnerability"))),
            IN_WORDS[sets[name]],
            CLASSES[LOWEST[sets[name]]],
            CLASSES[HIGHEST[sets[name]]],
        )
        for name, step in STEPS.items()
    )


def _is_lacking(name: str, inventory: Inventory) -> bool:
    is_input = name in SOURCES or any(name in step.inputs for step in STEPS.values())
    return is_input and not inventory.has(name)
