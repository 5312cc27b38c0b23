"""A mapping that cannot be changed, for models and widget inputs."""

from collections.abc import Iterable, Iterator, Mapping


class FrozenMap[Key, Value](Mapping[Key, Value]):
    """A read-only dict. It equals a dict with the same items, and `|` gives a changed copy.

    >>> FrozenMap({"levee": 1}) | {"rake": 2}
    {'levee': 1, 'rake': 2}
    """

    __slots__ = ("_items",)

    def __init__(self, items: Mapping[Key, Value] | Iterable[tuple[Key, Value]] = ()) -> None:
        self._items: dict[Key, Value] = dict(items)

    def __getitem__(self, key: Key) -> Value:
        return self._items[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __or__(self, other: Mapping[Key, Value]) -> "FrozenMap[Key, Value]":
        return FrozenMap({**self._items, **other})

    def __repr__(self) -> str:
        return repr(self._items)
