"""The user's edits, and the ledger that holds them apart from what the code gave."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

from risknb.core.frozen import FrozenMap
from risknb.io.records import encode
from risknb.widgets.base.entries import ABSENT
from risknb.widgets.base.parts import SetAside

State = FrozenMap[str, Any]
"""A widget's inputs, by name."""


@dataclass(frozen=True)
class Edit:
    """One entry of one input, as the user left it."""

    input: str
    key: Any
    words: str
    gesture: int
    """Counts the user's gestures. One gesture may make several edits."""
    value: Any = ABSENT
    was: Any = ABSENT
    """What the argument or the data had there. If that changes, it overrules the edit."""
    first_was: Any = ABSENT
    """What it had when the entry was first edited. A bound variable can bring an edit back as the
    argument, but only until the next restart, and then this is the argument again."""
    mark: Any = None
    """What `Entries.follow` needs to find the key in other data."""
    reason: str = ""
    """Why it is set aside, if it is."""
    waits: bool = False
    """Whether it is only set aside until it fits again."""

    @property
    def entry(self) -> tuple[str, Any]:
        """The input's name and the key."""
        return self.input, self.key

    @cached_property
    def stored(self) -> Any:
        """The edit in JSON's types. `Edit(**decode(stored))` gives it back."""
        values = ((each, getattr(self, each.name)) for each in fields(self))
        return encode({each.name: value for each, value in values if value != each.default})

    def aside(self, reason: str, waits: bool = False) -> Self:
        """A copy that is set aside."""
        return replace(self, reason=reason, waits=waits)


@dataclass(frozen=True)
class Ledger:
    """A widget's state is what the code has `given`, plus the `edits`."""

    given: State
    edits: tuple[Edit, ...] = ()
    aside: tuple[Edit, ...] = ()
    assignments: FrozenMap[tuple[str, str], tuple[str, ...]] = field(
        default=FrozenMap(), compare=False
    )
    """By cell and input, digests that tell whether the cell repeats its last assignment."""

    @property
    def next_gesture(self) -> int:
        """A number that no edit has."""
        return 1 + max((edit.gesture for edit in (*self.edits, *self.aside)), default=0)

    def overruling(self, is_overruled: Callable[[Edit], bool], reason: str) -> Self:
        """The ledger with some edits set aside until the user restores them."""
        overruled = [edit.aside(reason) for edit in self.edits if is_overruled(edit)]
        kept = tuple(edit for edit in self.edits if not is_overruled(edit))
        return replace(self, edits=kept, aside=(*self.aside, *overruled)) if overruled else self

    def no_longer_waiting(self, inputs: Iterable[str]) -> Self:
        """The ledger in which these inputs' misfits will not come back by themselves."""
        names = set(inputs)
        aside = (replace(edit, waits=False) if edit.input in names else edit for edit in self.aside)
        return replace(self, aside=tuple(aside))

    def listed(self) -> list[SetAside]:
        """What is set aside, a gesture at a time."""
        gestures: dict[int, list[Edit]] = {}
        for edit in self.aside:
            gestures.setdefault(edit.gesture, []).append(edit)
        return [
            SetAside(number, _in_words(edits), edits[0].reason)
            for number, edits in sorted(gestures.items())
        ]


def digest(value: Any) -> str:
    """A short text that is the same for equal values, on any kernel."""
    return hashlib.sha256(json.dumps(encode(value), sort_keys=True).encode()).hexdigest()[:16]


def _in_words(edits: list[Edit], most: int = 3) -> str:
    more = f"; and {len(edits) - most:,} more" if len(edits) > most else ""
    return "; ".join(edit.words for edit in edits[:most]) + more
