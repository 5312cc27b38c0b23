"""The branches of a value tree: swings, and the failure scenarios that they drive."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from risknb.core.checks import as_choice, as_number, plain
from risknb.core.columns import Floats
from risknb.core.errors import InputError, unknown
from risknb.core.wording import listing
from risknb.io.records import Record
from risknb.mcda.attribute import Attribute
from risknb.mcda.weights import shares

CRITERIA = ("probability", "both", "consequence")
_RESERVED = ("total", "rank")


@dataclass(frozen=True)
class Swing(Record):
    """How much an attribute's move over its whole scale adds to one scenario's risk.

    The largest swing of a scenario scores 100 by custom; only the ratios matter. With `falling`,
    risk falls as the attribute's value rises; by default it does so if the attribute's low end is
    known to be worse. `criterion` places the swing in the tree, under "probability", "consequence"
    or "both", and does not change the sum.
    """

    column: Hashable
    score: float
    falling: bool | None = None
    criterion: str = "both"

    def __post_init__(self) -> None:
        score = as_number(self.score, f"The swing score of {self.column!r}", least=0)
        as_choice(self.criterion, "criterion", CRITERIA)
        if self.falling not in (True, False, None):
            raise InputError(
                f"falling is {self.falling!r} for {self.column!r}. Give True or False."
            )
        falling = None if self.falling is None else bool(self.falling)
        _settle(self, column=plain(self.column), score=score, falling=falling)

    def falls_with(self, attribute: Attribute) -> bool:
        """Whether risk falls as the value of this swing's attribute rises."""
        return attribute.worse == "low" if self.falling is None else self.falling


@dataclass(frozen=True)
class Scenario(Record):
    """A way to fail, with the swings that drive it and its rating among the scenarios.

    `swings` may be a dict of scores by column. A scenario that has been renamed keeps its
    `first_name`, by which ballots and saved edits still know it.
    """

    name: str
    swings: Sequence[Swing]
    rating: float = 100.0
    description: str = ""
    first_name: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip() or self.name in _RESERVED:
            raise InputError(
                f"A scenario cannot be called {self.name!r}. Give it a text other than "
                f"{listing(_RESERVED)}, which are columns of the result."
            )
        if not isinstance(self.description, str) or not isinstance(self.first_name, str):
            raise InputError(f"The description and first name of {self.name!r} must be texts.")
        if self.first_name == self.name:
            _settle(self, first_name="")
        given: Any = self.swings
        if isinstance(given, Mapping | pd.Series):
            given = [Swing(column, score) for column, score in given.items()]
        swings = parts(given, Swing, "column", f"Scenario {self.name!r}")
        shares((swing.score for swing in swings), f"swing score of {self.name!r}")
        _settle(
            self, swings=swings, rating=as_number(self.rating, f"The rating of {self.name!r}", 0)
        )

    @property
    def identity(self) -> str:
        """The name that it had at first."""
        return self.first_name or self.name

    @property
    def weights(self) -> Floats:
        """The swings' weights, in their order."""
        return shares((swing.score for swing in self.swings), "swing score")

    @property
    def ordered(self) -> list[Swing]:
        """The swings, largest first."""
        return sorted(self.swings, key=lambda swing: -swing.score)

    def swing(self, column: Hashable) -> Swing:
        """The swing of one attribute."""
        return find(self.swings, "column", column, f"swing in {self.name!r} for")


def parts[Part](given: Any, kind: type[Part], key: str, owner: str) -> tuple[Part, ...]:
    """One or more parts of the right kind, none of them twice."""
    found = tuple(given) if isinstance(given, Iterable) else ()
    if not found or not all(isinstance(part, kind) for part in found):
        raise InputError(f"{owner} needs a list of one or more {kind.__name__} objects.")
    names = [getattr(part, key) for part in found]
    if len(set(names)) < len(names):
        repeated = [name for name, times in Counter(names).items() if times > 1]
        raise InputError(f"{owner} has {listing(repeated)} more than once. Remove or rename one.")
    return found


def find[Part](among: Sequence[Part], key: str, name: Hashable, noun: str) -> Part:
    """The part with a name."""
    for part in among:
        if getattr(part, key) == name:
            return part
    raise unknown(noun, name, (getattr(part, key) for part in among))


def _settle(frozen: object, **fields: Any) -> None:
    for name, value in fields.items():
        object.__setattr__(frozen, name, value)
