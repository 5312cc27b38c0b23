"""A widget among others in a notebook: what they may ask of it, and following its result."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from risknb.widgets.base.code import Blueprint
from risknb.widgets.base.notebook import names_of, namespace
from risknb.widgets.base.stores import Saved
from risknb.widgets.base.variables import Variables


@dataclass(frozen=True)
class Resident:
    """All that the notebook and other widgets use of a widget, besides what users call."""

    title: str
    place: tuple[str, str] | None
    """The cell that made it, and its slot there."""
    variables: Variables
    settle: Callable[[], None]
    """Takes up what a cell did, while that still counts as running."""
    publish: Callable[[], None]
    """Shows the outcome of a cell, once every widget has settled."""
    hand_over: Callable[[], Saved | None]
    """Gives its edits, for the widget that replaces it."""
    retire: Callable[[], None]
    """Gives up its place and its file, once that widget has been built."""
    settled: Callable[[], AbstractContextManager[None]]
    blueprint: Callable[[], Blueprint]


class Following:
    """Passes on each new result of a `leader`, and tells once that it was replaced or closed."""

    def __init__(
        self,
        leader: Any,
        result: str,
        take: Callable[[Any], None],
        tell: Callable[[str, str], None],
    ) -> None:
        self.leader: Resident = leader.resident
        self._widget, self._result, self._take, self._tell = leader, result, take, tell
        self._was_named, self._has_told = bool(names_of(leader, namespace())), False
        leader.observe(self._changed, [result, "comm"])

    def check(self) -> None:
        """Say so if the leader is closed, or its variables now hold others."""
        is_unnamed = self._was_named and not names_of(self._widget, namespace())
        if (self._widget.comm is None or is_unnamed) and not self._has_told:
            self._has_told = True
            self._tell(
                "following",
                f"The {self.leader.title.lower()} that this follows was replaced or closed. What "
                "you see comes from the old one; run this cell again to follow the new one.",
            )

    def stop(self) -> None:
        """Let go of the leader."""
        self._widget.unobserve(self._changed, [self._result, "comm"])

    def _changed(self, change: Any) -> None:
        if change.name == "comm":
            self.check()
        else:
            self._take(change.new)
