"""The map's inputs as entries."""

from typing import Any

import pandas as pd

from risknb.core.errors import InputError
from risknb.core.wording import count, show
from risknb.widgets.base import ABSENT, WHOLE, Entries


class SelectedEvents(Entries):
    """The selection is one entry, in which a row is known by its sequence and its event."""

    def __init__(self, points: pd.DataFrame) -> None:
        self._points = points[["sequence", "event"]]

    def split(self, value: Any) -> dict[Any, Any]:
        """The selected rows' sequences, and their events."""
        rows = self._points[self._points.index.isin(value)]
        return {WHOLE: (tuple(rows["sequence"].tolist()), tuple(rows["event"].tolist()))}

    def join(self, entries: dict[Any, Any]) -> Any:
        """The labels of those rows that this table has."""
        wanted = pd.MultiIndex.from_arrays(entries[WHOLE])
        is_selected = pd.MultiIndex.from_frame(self._points).isin(wanted)
        if len(wanted) and not is_selected.any():
            raise InputError("None of these events is in the table.")
        return tuple(self._points.index[is_selected].tolist())

    def holds(self, entries: dict[Any, Any], key: Any, value: Any) -> bool:
        """Events that this table lacks make no difference."""
        return entries == self.split(self.join({key: value}))

    def describe(self, key: Any, value: Any) -> str:
        """How many rows there are."""
        return count(len(value[0]), "event")


class Events(Entries):
    """The user's own sequence, with an entry for its first event, its second, and so on."""

    def split(self, value: Any) -> dict[Any, Any]:
        """The events by their numbers, from 1."""
        return dict(enumerate(value, 1))

    def join(self, entries: dict[Any, Any]) -> Any:
        """The events in order. An event's place matters, so none may be missing."""
        if missing := set(range(1, len(entries) + 1)) - entries.keys():
            raise InputError(f"The sequence has no event {min(missing)} to come before it.")
        return tuple(entries[number] for number in sorted(entries))

    def describe(self, key: Any, value: Any) -> str:
        """The event's intensity, and what was seen."""
        if value is ABSENT:
            return f"event {key} removed"
        intensity, seen = value
        at = "" if intensity is None else f" at {show(intensity)}"
        return f"event {key}{at}" + ("" if seen is None else f", with {show(seen)} seen")
