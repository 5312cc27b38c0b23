"""The structural Class of Attention of a table of bridges, after the guidelines."""

from typing import Any

import numpy as np
import pandas as pd

from risknb.attention.classes import (
    CLASSES,
    HIGHEST,
    IN_WORDS,
    LOWEST,
    SETTLED,
    Sets,
    as_classes,
)
from risknb.attention.inventory import Inventory, as_bridges
from risknb.attention.rules import DEFECT, Rules, as_rules
from risknb.core.errors import InputError
from risknb.core.meanings import renamed_to
from risknb.io.notes import Notes

_OUTCOMES = pd.Index(list(dict.fromkeys([*CLASSES, *IN_WORDS])))


def structural_class(inputs: Any, rules: Rules | None = None) -> pd.Series:
    """Each bridge's class, from "Low" to "High", and missing where its inputs do not settle it.

    class = table(hazard, vulnerability, exposure), each of which comes from tables of its own.

    >>> bridge = {
    ...     "truck_frequency": 450, "mass_class": "A", "defect_level": "M", "period": "1945to1980",
    ...     "code_class": "B", "scheme": "simply_supported_girder", "material": "rc",
    ...     "max_span_m": 18, "mean_span_m": 16, "more_than_3_spans": "no", "adt": 12_000,
    ...     "alternatives": "yes", "crossed_entity": "high",
    ... }
    >>> structural_class(bridge).tolist()
    ['Medium-High']
    >>> structural_range(bridge | {"defect_level": None})
       lowest highest
    0  Medium    High
    """
    index, steps = _follow(inputs, rules)
    return pd.Series(as_classes(SETTLED[steps["attention"]]), index, name="attention")


def structural_range(inputs: Any, rules: Rules | None = None) -> pd.DataFrame:
    """The `lowest` and `highest` class that each bridge can have.

    An unknown input may have any of its values, and a scheme that the tables do not cover may
    have any class in the table of schemes.
    """
    index, steps = _follow(inputs, rules)
    sets = steps["attention"]
    bounds = {"lowest": as_classes(LOWEST[sets]), "highest": as_classes(HIGHEST[sets])}
    return pd.DataFrame(bounds, index)


def structural_path(inputs: Any, rules: Rules | None = None) -> pd.DataFrame:
    """What each step gave, a column a step: a class, or a range such as "Low to Medium"."""
    index, steps = _follow(inputs, rules)
    codes = _OUTCOMES.get_indexer(pd.Index(IN_WORDS)).astype(np.int8)
    columns = {
        step: pd.Categorical.from_codes(codes[sets], _OUTCOMES) for step, sets in steps.items()
    }
    return pd.DataFrame(columns, index)


def labelled(bridges: Any, rules: Rules | None = None) -> pd.DataFrame:
    """The bridges to learn from, with their class in the column `attention`.

    They have a defect level, and the rules would settle their class at any level. Keeping every
    settled bridge would teach a model that uncovered schemes are High, since it is mostly the poor
    ones that are settled. `risknb.notes` lists the bridges that were set aside.
    """
    table, rules = as_bridges(bridges), as_rules(rules)
    inputs = rules.read(Inventory.of(table))
    is_inspected = inputs[DEFECT] < len(CLASSES)
    is_covered = (SETTLED[rules.by_defect_level(inputs)] >= 0).all(axis=0)
    kept = is_inspected & is_covered
    if not kept.any():
        lacking = "inputs that settle its class" if is_inspected.any() else f"a {DEFECT!r}"
        raise InputError(
            f"No bridge has {lacking}, so there is nothing to learn from. Fill in some; "
            "structural_path shows which steps are open."
        )
    notes = Notes()
    for aside, reason in (
        (~is_inspected, "no defect level, so not learnt from"),
        (is_inspected & ~is_covered, "an unknown input or uncovered scheme, so not learnt from"),
    ):
        rows = [row if isinstance(row, str | int) else str(row) for row in table.index[aside]]
        notes.add(rows, None, [""] * len(rows), reason, routine=True)
    classes = as_classes(SETTLED[rules.follow(inputs)["attention"][kept]])
    learnt_from = renamed_to(table[kept], ["attention"])
    return notes.attach(learnt_from.assign(attention=classes), "the table of bridges")


def _follow(inputs: Any, rules: Rules | None) -> tuple[pd.Index, dict[str, Sets]]:
    inventory, rules = Inventory.of(inputs), as_rules(rules)
    inventory.note_absent([DEFECT], "most bridges get a range and no class")
    return inventory.index, rules.follow(rules.read(inventory))
