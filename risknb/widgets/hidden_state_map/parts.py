"""All that the browser is given to draw the hidden-state map."""

from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from risknb.widgets.dots import PointedAt
from risknb.widgets.hidden_state_map.map_picture import Colours, MapDots
from risknb.widgets.hidden_state_map.state_pictures import Curves, JourneyPicture, Mixture, Moves


class Choice(TypedDict):
    """What the controls are set to."""

    summary: str
    states: int
    canChange: bool
    """Whether the model can give another number of states."""
    colourings: list[str]
    colourBy: str
    selected: int
    """How many rows are selected."""
    pointedAt: PointedAt | None
    step: int


class Parts(TypedDict):
    """The map's parts."""

    choice: Choice
    dots: MapDots
    colours: Colours
    lit: NDArray[np.uint8] | None
    """1 for each selected row; None if there is no selection."""
    moves: Moves
    curves: Curves
    mixture: Mixture
    journey: JourneyPicture | None
