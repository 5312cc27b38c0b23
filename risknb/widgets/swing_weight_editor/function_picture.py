"""A value function over the histogram of its data, and the shapes that it can be given."""

from typing import Any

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


def draw_function(attribute: Attribute, scope: Scope) -> dict[str, Any]:
    """The part for the open attribute."""
    function, column = attribute.function, scope.values.column(attribute)
    entries = attribute.read(column)
    common = {
        "column": scope.inventory.position_of(attribute.column),
        "gaps": attribute.gaps,
        "missing": np.count_nonzero(entries.unknown),
        "ends": _ends(attribute, column, entries.values, scope.names),
    }
    if isinstance(function, Categorical):
        codes, held = states_of(column)
        counts = dict.fromkeys(function.values, 0)
        for entry, times in zip(held, np.bincount(codes + 1)[1:].tolist(), strict=False):
            if (state := function.state_for(entry)) is not None:
                counts[state] += times
        states = [
            {"name": show(state), "value": value, "count": counts[state]}
            for state, value in function.values.items()
        ]
        return common | {"shape": "categorical", "states": states}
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
    return common | {
        "shape": type(function).__name__.lower(),
        "axis": f"{attribute.name} ({unit})" if unit else attribute.name,
        "scale": [low, high],
        "domain": [start, end],
        "bins": np.histogram(numbers.clip(start, end), _BINS, (start, end))[0].tolist(),
        "curve": np.c_[along, function(along)].tolist(),
        "points": function.points if isinstance(function, Piecewise) else [],
        "beyond": np.count_nonzero(entries.beyond),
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
) -> list[list[tuple[str, str]]]:
    """The entries and names of the assets that lead if risk rises, and of those if it falls."""
    known = np.flatnonzero(~np.isnan(values))
    ends = []
    for key in (-values[known], values[known]):
        rows = known[np.argsort(key, kind="stable")[:_EXAMPLES]]
        entries = map(attribute.amount, column.iloc[rows].tolist())
        pairs = zip(names.shortened(rows), names.beside(rows), strict=True)
        ends.append(list(zip(entries, (" ".join(pair) for pair in pairs), strict=True)))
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
