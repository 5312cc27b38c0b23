"""The rows as dots, as the browser draws them."""

from collections.abc import Hashable
from functools import cache, cached_property
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from risknb.core.columns import Flags, Floats
from risknb.core.wording import show
from risknb.fragility.hidden import HiddenStates
from risknb.widgets.dots import GRID, OnGrid, on_grid
from risknb.widgets.row_names import RowNames

SHADES = 64

type Point = tuple[float, float]


class MapDots(OnGrid):
    """A dot for each row, and each state's centre and number of rows."""

    centres: list[Point]
    sizes: list[int]
    caption: str


class Colours(TypedDict):
    """A code is one of the `names`, or one of 64 shades between the `ends`. One more is a gap."""

    codes: NDArray[np.uint8]
    names: NotRequired[list[str]]
    ends: NotRequired[tuple[str, str]]


class MapPicture:
    """The map for one number of states."""

    def __init__(self, states: HiddenStates) -> None:
        self.states, self.points = states, states.points
        self.sequences: int = self.points["sequence"].nunique()
        shown = ["state", states.outcome, "intensity", "event"]
        self.colourings = [name for name in shown if name in self.points]
        self.colours = cache(self._colours)
        self._lit: tuple[Flags, NDArray[np.uint8]] | None = None
        self._coordinates = self.points[["x", "y"]].to_numpy()
        both = np.r_[self._coordinates, states.centres[["x", "y"]]]
        self._corner, self._side = both.min(axis=0), float(np.ptp(both, axis=0).max()) or 1
        self._grid = on_grid(both.T)

    @cached_property
    def dots(self) -> MapDots:
        """Every row's place, and each state's."""
        centres, rows = self.states.centres, len(self.points)
        return {
            "x": self._grid["x"][:rows],
            "y": self._grid["y"][:rows],
            "centres": self.placed(centres[["x", "y"]].to_numpy()),
            "sizes": centres["rows"].tolist(),
            "caption": "A dot is the network’s memory after one event; like memories lie close."
            if self.states.are_clusters
            else "A dot is the belief after one event. It lies between the states that it weighs.",
        }

    def placed(self, coordinates: Floats) -> list[Point]:
        """Points of shape (points, 2) on the dots' grid."""
        places: list[Point] = ((coordinates - self._corner) * (GRID / self._side)).round().tolist()
        return places

    def inside(self, polygon: list[list[float]]) -> Flags:
        """Which rows a lasso on that grid holds."""
        from matplotlib.path import Path

        corners = np.array(polygon) * (self._side / GRID) + self._corner
        return np.asarray(Path(corners).contains_points(self._coordinates))

    def lit(self, mask: Flags) -> NDArray[np.uint8]:
        """The selection, as the same object for as long as it stays the same."""
        if self._lit is None or mask is not self._lit[0]:
            self._lit = mask, mask.view(np.uint8)
        return self._lit[1]

    def described(self, row: int) -> str:
        """One row in words."""
        names = ["sequence", "event", "intensity", self.states.outcome, "state"]
        cells = {name: self.points[name].iloc[row] for name in names if name in self.points}
        return ", ".join(f"{name} {show(cell)}" for name, cell in cells.items())

    def sequence_named(self, text: str) -> Hashable:
        """The sequence with this name, or else the first whose name holds it."""
        names = pd.Index(self.points["sequence"].unique(), name="sequence")
        found: Hashable = names[RowNames(pd.DataFrame(index=names), "sequence").find(text)]
        return found

    def _colours(self, by: str) -> Colours:
        column = self.points["step" if by == "event" else by]
        if by == "state":
            return {
                "codes": column.to_numpy(np.uint8),
                "names": list(map(str, range(self.states.n_states))),
            }
        if by == "damage":
            codes, names = (
                column.cat.codes.to_numpy(),
                [show(level) for level in self.states.levels],
            )
            return {
                "codes": np.where(codes < 0, len(names), codes).astype(np.uint8),
                "names": names,
            }
        values = np.log(column) if by == "intensity" else column
        shades = (values - values.min()) / ((values.max() - values.min()) or 1) * (SHADES - 1)
        low, high = (show(float(f"{end:.3g}")) for end in (column.min(), column.max()))
        return {"codes": shades.round().fillna(SHADES).to_numpy(np.uint8), "ends": (low, high)}
