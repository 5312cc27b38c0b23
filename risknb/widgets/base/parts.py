"""The parts that every widget has, besides its own."""

from typing import NamedTuple, TypedDict


class StillFrame(TypedDict):
    """What a widget's frame shows, even in a snapshot."""

    revision: int
    """Counts the updates that Python has sent."""
    commits: int
    """Counts the changes of state."""
    title: str
    origin: str | None
    edited: bool


class Busy(TypedDict):
    """How far the work in hand has come."""

    stage: str
    fraction: float


class LiveFrame(StillFrame):
    """The frame of a widget that has a kernel."""

    id: str
    token: str | None
    """The token of the last gesture that Python has dealt with."""
    error: str | None
    notices: list[tuple[str, str]]
    """The topic and the text of each."""
    busy: Busy | None
    canUndo: bool
    canRedo: bool
    liveOnly: tuple[str, ...]
    """The parts that a snapshot has None for, since it cannot show them."""


class SetAside(NamedTuple):
    """A gesture whose edits do not apply: what it did, and why not."""

    number: int
    words: str
    reason: str


class EditsPart(TypedDict):
    """The user's edits, as a cell's metadata is to hold them."""

    place: tuple[str, str] | None
    """The cell that made the widget, and its slot there; None if the notebook is to hold none."""
    text: str | None
    """None if there are no edits."""
    needsHost: bool
    """Whether there are edits that no file holds."""
    aside: list[SetAside]


class NotebookParts(TypedDict, total=False):
    """The parts that a snapshot lacks, and that are not sent during a drag."""

    edits: EditsPart
    code: str
    variables: list[str]
