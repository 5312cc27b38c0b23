"""A value function over the histogram of its data, and the shapes that it can be given."""

from typing import Literal, NamedTuple, TypedDict, cast

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice
from risknb.core.columns import Floats, extremes, numbers_of, states_of
from risknb.core.meanings import label_and_unit, meaning_of, stray_numbers
from risknb.core.wording import show
from risknb.mcda.attribute import Attribute
from risknb.mcda.value_functions import Categorical, Clipped, Curve, Linear, Log, Piecewise
from risknb.widgets.row_names import RowNames
from risknb.widgets.swing_weight_editor.scope import Scope

_BINS, _EXAMPLES = 40, 3
_RANGED = {"linear": Linear, "log": Log, "clipped": Clipped}


type Gaps = Literal["mean", "worst", "middle", "best"]
type Shape = Literal["linear", "log", "clipped", "piecewise"]
type Point = tuple[float, float]


class Leader(NamedTuple):
    """An asset at one end of an attribute."""

    entry: str
    name: str


class AnyFunction(TypedDict):
    """What is shown of a value function of any shape."""

    column: int
    gaps: Gaps
    missing: int
    ends: list[list[Leader]]
    """The assets that lead if risk rises with the value, and those if it falls."""


class StateValue(TypedDict):
    """A state, its value, and how many assets are in it."""

    name: str
    value: float
    count: int


class StatesFunction(AnyFunction):
    """A value for each state."""

    shape: Literal["categorical"]
    states: list[StateValue]


class CurveFunction(AnyFunction):
    """A curve over a histogram. A point is an entry and its value."""

    shape: Shape
    axis: str
    scale: tuple[float, float]
    domain: tuple[float, float]
    """The ends of the axis, which the `bins` divide evenly."""
    bins: list[int]
    curve: list[Point]
    points: list[Point]
    """The handles of a piecewise curve."""
    beyond: int
    """How many entries lie outside the scale."""


def draw_function(attribute: Attribute, scope: Scope) -> StatesFunction | CurveFunction:
    """The part for the open attribute."""
    function, column = attribute.function, scope.values.column(attribute)
    entries = attribute.read(column)
    common: AnyFunction = {
        "column": scope.inventory.position_of(attribute.column),
        "gaps": cast(Gaps, attribute.gaps),
        "missing": int(np.count_nonzero(entries.unknown)),
        "ends": _ends(attribute, column, entries.values, scope.names),
    }
    if isinstance(function, Categorical):
        codes, held = states_of(column)
        counts = dict.fromkeys(function.values, 0)
        for entry, times in zip(held, np.bincount(codes + 1)[1:].tolist(), strict=False):
            if (state := function.state_for(entry)) is not None:
                counts[state] += times
        states: list[StateValue] = [
            {"name": show(state), "value": value, "count": counts[state]}
            for state, value in function.values.items()
        ]
        return {**common, "shape": "categorical", "states": states}
    assert isinstance(function, Curve)
    numbers, (low, high) = _present(attribute, column), function.scale
    start, end = min(low, numbers.min()), max(high, numbers.max())
    if isinstance(function, Clipped | Piecewise):  # Far outliers would leave no room to edit.
        margin = (high - low) * 0.3
        start, end = max(start, low - margin), min(end, high + margin)
    end = end if end > start else start + 1
    along = np.unique(np.r_[np.linspace(0, 1, 60) ** 3 * (end - start) + start, low, high])
    if isinstance(function, Piecewise):
        along = np.unique([start, end, *(x for x, _ in function.points)])
    unit = attribute.unit or label_and_unit(attribute.column)[1]
    return {
        **common,
        "shape": cast(Shape, type(function).__name__.lower()),
        "axis": f"{attribute.name} ({unit})" if unit else attribute.name,
        "scale": (low, high),
        "domain": (start, end),
        "bins": np.histogram(numbers.clip(start, end), _BINS, (start, end))[0].tolist(),
        "curve": np.c_[along, function(along)].tolist(),
        "points": list(function.points) if isinstance(function, Piecewise) else [],
        "beyond": int(np.count_nonzero(entries.beyond)),
    }


def reshaped(attribute: Attribute, shape: str, column: pd.Series) -> Curve:
    """An attribute's curve in another shape.

    Clipping starts by leaving out the strays or, with none, at the 2nd and 98th percentile.
    """
    as_choice(shape, "shape", [*_RANGED, "piecewise"])
    function, numbers = attribute.function, _present(attribute, column)
    assert isinstance(function, Curve)
    scale = function.scale
    if shape == "piecewise":
        along = np.linspace(*scale, 5)
        return Piecewise(list(zip(along, function(along).clip(0, 1).round(3), strict=True)))
    if shape == "clipped" and (is_stray := stray_numbers(numbers)).any():
        scale = extremes(numbers[~is_stray])
    elif shape == "clipped":
        low, high = np.quantile(numbers, [0.02, 0.98], method="nearest")
        scale = (low, high) if low < high else scale
    elif isinstance(function, Clipped):
        scale = extremes(numbers)
    return _RANGED[shape](*scale)


def _ends(
    attribute: Attribute, column: pd.Series, values: Floats, names: RowNames
) -> list[list[Leader]]:
    """The entries and names of the assets that lead if risk rises, and of those if it falls."""
    known = np.flatnonzero(~np.isnan(values))
    ends = []
    for key in (-values[known], values[known]):
        rows = known[np.argsort(key, kind="stable")[:_EXAMPLES]]
        entries = map(attribute.amount, column.iloc[rows].tolist())
        pairs = zip(names.shortened(rows), names.beside(rows), strict=True)
        ends.append(
            [Leader(entry, " ".join(pair)) for entry, pair in zip(entries, pairs, strict=True)]
        )
    return ends


def _present(attribute: Attribute, column: pd.Series) -> Floats:
    """The measurements: no gaps, codes or caps."""
    assert isinstance(attribute.function, Curve)
    numbers, cap = (
        numbers_of(column[~np.isnan(attribute.read(column).values)]),
        meaning_of(column).cap,
    )
    numbers = numbers if cap is None else numbers[numbers < cap]
    return numbers if len(numbers) else np.array(attribute.function.scale)
