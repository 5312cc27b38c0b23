"""How an input's value splits into entries, which is what an edit covers, and joins again."""

import enum
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from risknb.core.wording import show


class Absent(enum.Enum):
    """The value of an entry that is not there. An edit with this value is a removal."""

    ABSENT = "absent"


ABSENT = Absent.ABSENT
WHOLE = ()
"""The key of a value that is a single entry."""


class Entries:
    """By default, a mapping has an entry a key, and any other value is one entry.

    Keys and values are saved, so they must be things that `risknb.io.records` can write.
    """

    def split(self, value: Any) -> dict[Any, Any]:
        """The value's entries, by key."""
        return dict(value) if isinstance(value, Mapping) else {WHOLE: value}

    def join(self, entries: dict[Any, Any]) -> Any:
        """The value with these entries. If they make none, an error says why."""
        return entries.get(WHOLE, entries)

    def holds(self, entries: dict[Any, Any], key: Any, value: Any) -> bool:
        """Whether some entries are as an edit would make them."""
        return bool(entries.get(key, ABSENT) == value)

    def describe(self, key: Any, value: Any) -> str:
        """An edit in a few words, for the list of those that are set aside."""
        words = "removed" if value is ABSENT else _in_words(value)
        return words if key == WHOLE else f"{_in_words(key)}: {words}"

    def mark(self, key: Any) -> Any:
        """What is saved beside a key that may mean something else in other data."""
        return None

    def follow(self, key: Any, mark: Any, insist: bool) -> Any:
        """What a saved key is in this data. If it is gone, an `InputError` says so.

        With `insist`, the user has asked to restore the edit, so a close match will do.
        """
        return key

    def in_data(self, key: Any) -> Any:
        """What the data itself has for an entry. If that changes, it overrules an edit."""
        return ABSENT


class Members(Entries):
    """A tuple with an entry for each member, such as an arc or a rule."""

    def __init__(self, words: Callable[[Any], str] = show) -> None:
        self._words = words

    def split(self, value: Any) -> dict[Any, Any]:
        """Each member is its own key."""
        return dict.fromkeys(value, True)

    def join(self, entries: dict[Any, Any]) -> Any:
        """The members."""
        return tuple(entries)

    def describe(self, key: Any, value: Any) -> str:
        """The member, and whether it came or went."""
        return f"{self._words(key)} {'removed' if value is ABSENT else 'added'}"


class Named(Entries):
    """A tuple of things that each have a `name`, such as ballots. Only names are ever listed."""

    def split(self, value: Any) -> dict[Hashable, Any]:
        """The things by name."""
        return {each.name: each for each in value}

    def join(self, entries: dict[Any, Any]) -> Any:
        """The things."""
        return tuple(entries.values())

    def describe(self, key: Any, value: Any) -> str:
        """The name."""
        return f"{key} removed" if value is ABSENT else str(key)


def _in_words(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{show(key)} = {_in_words(each)}" for key, each in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(_in_words, value)) or "none"
    return "none" if value is None else show(value)
