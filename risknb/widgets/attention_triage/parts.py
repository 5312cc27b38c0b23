"""All that the browser is given to draw the attention triage."""

from typing import TypedDict

from risknb.widgets.attention_triage.pictures import About, Bridge, Colours, Line, Listing, MapDots


class Parts(TypedDict):
    """The triage's parts. Classes go by position, from Low to High."""

    about: About
    line: Line
    curve: list[tuple[float, float]]
    """Each capacity, with the share that it catches."""
    list: Listing
    dots: MapDots | None
    """None, as `colours` is, if the table has no positions."""
    colours: Colours | None
    bridge: Bridge | None
