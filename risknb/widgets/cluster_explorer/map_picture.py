"""The map of the members, by similarity or by location, as the browser draws it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from risknb.core.columns import Floats, Integers
from risknb.widgets.cluster_explorer.analysis import MOST_ON_MAP, Analysis
from risknb.widgets.dots import GRID, OnGrid, on_grid, places


class MapDots(OnGrid):
    """The map of the members."""

    counts: NDArray[np.uint16]
    """How many rows each dot stands for."""
    caption: str


class Colours(TypedDict):
    """The clusters on the map."""

    clusters: NDArray[np.uint8]
    medoids: list[int]
    """The dot of each cluster's medoid, or −1 if it has none."""


@dataclass(frozen=True)
class Dots:
    """The table's rows that have a dot, in rising order, and the part for the browser."""

    rows: Integers
    part: MapDots

    def coloured(self, analysis: Analysis, k: int) -> Colours:
        """Each dot's cluster, and the dots of the medoids."""
        medoids = analysis.medoid_rows(k)
        dots = np.searchsorted(self.rows, medoids).clip(max=len(self.rows) - 1)
        return {
            "clusters": analysis.labels(k)[self.rows].astype(np.uint8),
            "medoids": np.where(self.rows[dots] == medoids, dots, -1).tolist(),
        }


def by_similarity(analysis: Analysis) -> Dots:
    """A dot for each distinct row, as large as the number of rows that it stands for."""
    points = analysis.sweep.points
    rows, counts = points.first_row[analysis.mapped], points.weights[analysis.mapped]
    order = np.argsort(rows)
    caption = "Similar rows lie close together; the axes have no unit."
    if len(rows) < len(points.weights):
        caption += f" A sample of {counts.sum():,.0f} is shown."
    return _dots(rows[order], analysis.coordinates[:, order], counts[order], caption)


def by_location(table: pd.DataFrame, columns: tuple[Hashable, Hashable]) -> Dots:
    """A dot for each row with a position."""
    rows, coordinates, caption = places(table, columns, MOST_ON_MAP)
    return _dots(rows, coordinates, np.ones(len(rows)), caption)


def _dots(rows: Integers, coordinates: Floats, counts: Floats, caption: str) -> Dots:
    sizes = counts.clip(1, GRID).astype(np.uint16)
    return Dots(rows, {**on_grid(coordinates), "counts": sizes, "caption": caption})
