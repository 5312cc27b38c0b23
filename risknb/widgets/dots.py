"""Points for a canvas, and where on earth a table's rows are."""

from typing import NamedTuple, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from risknb.core.columns import Floats, Integers
from risknb.core.meanings.positions import Pair, Positions, position_columns
from risknb.core.wording import listing
from risknb.widgets.row_names import RowNames

GRID = 65_535


class OnGrid(TypedDict):
    """The places of some dots, from 0 to `GRID`."""

    x: NDArray[np.uint16]
    y: NDArray[np.uint16]


class PointedAt(NamedTuple):
    """The dot under the pointer, and its description."""

    dot: int
    text: str


def on_grid(coordinates: Floats) -> OnGrid:
    """Coordinates of shape (2, points) on the grid, in their proportions."""
    shifted = coordinates - coordinates.min(axis=1, keepdims=True)
    x, y = (shifted * (GRID / (shifted.max() or 1))).round().astype(np.uint16)
    return {"x": x, "y": y}


def location_columns(table: pd.DataFrame) -> Pair | None:
    """The columns that run north and east, if the table has both and they hold positions."""
    columns = position_columns(table)
    if columns is None or np.isnan(Positions.of(table, columns).north).all():
        return None
    return columns


def places(table: pd.DataFrame, columns: Pair, most: int) -> tuple[Integers, Floats, str]:
    """Up to `most` rows with a position, their coordinates on a flat map, and its caption.

    A stray position would shrink all the others to a speck, so the caption names it instead.
    """
    positions = Positions.of(table, columns)
    is_stray, is_missing = positions.strays(), np.isnan(positions.north)
    located = np.flatnonzero(~is_missing & ~is_stray)
    rows = located[:: -(-len(located) // most)]
    caption = f"North is up. {_extent(positions, columns, rows)}."
    if len(rows) < len(located):
        caption += f" A sample of {len(rows):,} is shown."
    if missing := np.count_nonzero(is_missing):
        caption += f" {missing:,} {'has' if missing == 1 else 'have'} no position."
    if is_stray.any():
        names = RowNames(table).at(np.flatnonzero(is_stray))
        caption += f" Off the map, far from all others: {listing(names, 3)}. Check the position."
    return rows, positions.flat()[:, rows], caption


def _extent(positions: Positions, columns: Pair, rows: Integers) -> str:
    names = ("Latitude", "longitude") if positions.in_degrees else columns
    number = "{:.1f}°" if positions.in_degrees else "{:,.0f}"
    ends = [(each[rows].min(), each[rows].max()) for each in (positions.north, positions.east)]
    spans = (f"{number} to {number}".format(*each).replace("-", "−") for each in ends)
    return ", ".join(f"{name} {span}" for name, span in zip(names, spans, strict=True))
