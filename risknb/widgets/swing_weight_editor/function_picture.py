"""A value function over the histogram of its data, and the shapes that it can be given."""

from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice
from risknb.core.columns import Floats, numbers_of, states_of
from risknb.core.meanings import label_and_unit
from risknb.core.wording import show
from risknb.mcda.tree import Attribute
from risknb.mcda.value_functions import Categorical, Clipped, Curve, Linear, Log, Piecewise

_BINS = 40
_RANGED = {"linear": Linear, "log": Log, "clipped": Clipped}


def draw_function(attribute: Attribute, column: pd.Series, position: int) -> dict[str, Any]:
    """The part for the open attribute."""
    function = attribute.function
    common = {"column": position, "gaps": attribute.gaps, "missing": int(column.isna().sum())}
    if isinstance(function, Categorical):
        codes, entries = states_of(column)
        counts = dict.fromkeys(function.values, 0)
        for entry, times in zip(entries, np.bincount(codes + 1)[1:].tolist(), strict=False):
            if (state := function.state_for(entry)) is not None:
                counts[state] += times
        states = [
            {"name": show(state), "value": value, "count": counts[state]}
            for state, value in function.values.items()
        ]
        return common | {"shape": "categorical", "states": states}
    assert isinstance(function, Curve)
    numbers, (low, high) = _present(column, function), function.scale
    start, end = min(low, numbers.min()), max(high, numbers.max())
    if isinstance(function, Clipped | Piecewise):  # Far outliers would leave no room to edit.
        margin = (high - low) * 0.3
        start, end = max(start, low - margin), min(end, high + margin)
    end = end if end > start else start + 1
    along = np.unique(np.r_[np.linspace(0, 1, 60) ** 3 * (end - start) + start, low, high])
    if isinstance(function, Piecewise):
        along = np.unique([start, end, *(x for x, _ in function.points)])
    unit = attribute.unit or label_and_unit(attribute.column)[1]
    return common | {
        "shape": type(function).__name__.lower(),
        "axis": f"{attribute.name} ({unit})" if unit else attribute.name,
        "scale": [low, high],
        "domain": [start, end],
        "bins": np.histogram(numbers.clip(start, end), _BINS, (start, end))[0].tolist(),
        "curve": np.c_[along, function(along)].tolist(),
        "points": function.points if isinstance(function, Piecewise) else [],
        "beyond": int(function.beyond(column).sum()),
    }


def reshaped(function: Curve, shape: str, column: pd.Series) -> Curve:
    """The function in another shape. Clipping starts at the 2nd and 98th percentile."""
    as_choice(shape, "shape", [*_RANGED, "piecewise"])
    numbers, scale = _present(column, function), function.scale
    if shape == "piecewise":
        along = np.linspace(*scale, 5)
        return Piecewise(list(zip(along, function(along).clip(0, 1).round(3), strict=True)))
    if shape == "clipped":
        low, high = np.quantile(numbers, [0.02, 0.98], method="nearest")
        scale = (low, high) if low < high else scale
    elif isinstance(function, Clipped):
        scale = numbers.min(), numbers.max()
    return _RANGED[shape](*scale)


def _present(column: pd.Series, function: Curve) -> Floats:
    numbers = numbers_of(column)
    numbers = numbers[~np.isnan(numbers)]
    return numbers if len(numbers) else np.array(function.scale)
