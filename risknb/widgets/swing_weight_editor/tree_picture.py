"""The value tree, as the browser draws it."""

from typing import Literal, TypedDict, cast

import numpy as np
import pandas as pd

from risknb.core.columns import kind_of, states_of
from risknb.core.meanings import meaning_of
from risknb.mcda.attribute import Attribute
from risknb.mcda.scoring import Scores
from risknb.mcda.tree import Swing
from risknb.mcda.value_functions import Categorical, Linear
from risknb.mcda.weights import shares
from risknb.widgets.swing_weight_editor.standings import Standings

_SAMPLE = 2000

type Criterion = Literal["probability", "both", "consequence"]


class SwingPicture(TypedDict):
    """One attribute's swing within a scenario."""

    column: int
    """The column's position in the table."""
    slot: int
    """The attribute's colour, and its place in a row's parts."""
    name: str
    words: str
    score: float
    weight: float
    falling: bool
    criterion: Criterion
    crowded: bool
    """Whether nearly all assets are at the low end of its scale."""


class ScenarioPicture(TypedDict):
    """A scenario, with its swings from the largest down."""

    name: str
    description: str
    rating: float
    weight: float
    swings: list[SwingPicture]


class Tree(TypedDict):
    """The value tree."""

    rescaled: bool
    scenarios: list[ScenarioPicture]


def draw_tree(standings: Standings) -> Tree:
    """The scenarios, each with its swings from the largest down."""
    model, scores = standings.model, standings.assets
    slots = {attribute.column: slot for slot, attribute in enumerate(scores.attributes)}
    crowded = {
        attribute.column for attribute in scores.attributes if _is_crowded(attribute, scores)
    }

    def draw_swing(swing: Swing, total: float) -> SwingPicture:
        attribute = scores.attributes[slots[swing.column]]
        falling = swing.falls_with(attribute)
        return {
            "column": standings.scope.inventory.position_of(swing.column),
            "slot": slots[swing.column],
            "name": attribute.name,
            "words": attribute.swing_words(falling),
            "score": swing.score,
            "weight": swing.score / total,
            "falling": falling,
            "criterion": cast(Criterion, swing.criterion),
            "crowded": swing.column in crowded,
        }

    weights = shares((scenario.rating for scenario in model.scenarios), "rating").tolist()
    return {
        "rescaled": model.reference is not None,
        "scenarios": [
            {
                "name": scenario.name,
                "description": scenario.description,
                "rating": scenario.rating,
                "weight": weight,
                "swings": [
                    draw_swing(swing, sum(each.score for each in scenario.swings))
                    for swing in scenario.ordered
                ],
            }
            for scenario, weight in zip(model.scenarios, weights, strict=True)
        ],
    }


def first_attribute(column: pd.Series) -> Attribute:
    """A column's first attribute. States with no order start at 0, for the user to set."""
    meaning = meaning_of(column)
    if kind_of(column) == "nominal" and not meaning.order:
        codes, states = states_of(column)
        present = [states[code] for code in np.unique(codes[codes >= 0])]
        present = [state for state in present if state not in meaning.unknown]
        yes_no = Categorical({False: 0, True: 1})
        if any(yes_no.state_for(state) is None for state in present):
            function, label = (
                Categorical(dict.fromkeys(present, 0.0)),
                meaning.stated.get("label", ""),
            )
            return Attribute(column.name, function, label, worse="high").with_mean_of(column)
    return Attribute.from_column(column)


def _is_crowded(attribute: Attribute, scores: Scores) -> bool:
    """Whether nine assets in ten share the lowest fifth of a linear scale. A sample tells."""
    if not isinstance(attribute.function, Linear) or attribute.function.is_flat:
        return False
    leaf = next(
        at
        for at, each in enumerate(scores.aggregation.leaves)
        if each[0].column == attribute.column
    )
    values = scores.values[leaf, :: len(scores.total) // _SAMPLE + 1]
    low = values > 0.8 if scores.aggregation.leaves[leaf][1] else values < 0.2
    return len(values) >= 50 and int(np.count_nonzero(low)) >= 0.9 * len(values)
