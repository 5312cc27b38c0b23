"""All that the browser is given to draw the hierarchy browser."""

from typing import TypedDict

from risknb.widgets.hierarchy_browser.details import Observed, Part, Peer, Population
from risknb.widgets.hierarchy_browser.overview import Icicle, Tree


class Place(TypedDict):
    """The selected node."""

    summary: str
    lineage: list[tuple[int, str]]
    """Each node from the root down to it, with its name."""
    level: str
    chance: float
    loss: float
    peers: list[Peer]
    observed: Observed


class Parts(TypedDict):
    """The browser's parts. Nodes go by position. Either `part` or `population` is None."""

    place: Place
    icicle: Icicle
    tree: Tree
    part: Part | None
    population: Population | None
