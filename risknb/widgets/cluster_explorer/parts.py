"""All that the browser is given to draw the cluster explorer."""

from typing import Literal, TypedDict

from risknb.widgets.cluster_explorer.map_picture import Colours, MapDots
from risknb.widgets.cluster_explorer.profile_picture import Profiles
from risknb.widgets.cluster_explorer.reading import Doubts
from risknb.widgets.dots import PointedAt
from risknb.widgets.meanings_picture import ColumnMeaning

type MapBy = Literal["similarity", "location"]


class Choice(TypedDict):
    """What the controls are set to."""

    summary: str
    k: int
    selected: tuple[int, ...]
    mapBy: MapBy | None
    """None if the table has no positions to choose instead."""
    pointedAt: PointedAt | None


class Curve(TypedDict):
    """The silhouette curve."""

    widths: list[tuple[int, float]]
    """Each k, with its mean silhouette width."""
    best: int
    sampled: bool


class ColumnWeight(TypedDict):
    """A column of the table. One that takes no part has the weight 0."""

    name: str
    weight: float
    doubt: str | None
    """Why it is left out by default."""


class Parts(TypedDict):
    """The explorer's parts."""

    choice: Choice
    curve: Curve
    columns: list[ColumnWeight]
    meanings: list[ColumnMeaning] | None
    """None in a snapshot."""
    flags: Doubts
    profiles: Profiles
    dots: MapDots
    colours: Colours
