"""The parts of a value tree: attributes, their swings, and the failure scenarios."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice, as_number, plain
from risknb.core.columns import (
    NOT_APPLICABLE,
    Flags,
    Floats,
    kind_of,
    states_of,
)
from risknb.core.errors import InputError, unknown
from risknb.core.meanings import label_and_unit
from risknb.core.wording import listing, show
from risknb.io.records import Record
from risknb.mcda.value_functions import (
    Categorical,
    Clipped,
    Linear,
    ValueFunction,
    numbers_on_scale,
)
from risknb.mcda.weights import shares

Part = TypeVar("Part")

GAP_VALUES = {"worst": 1.0, "middle": 0.5, "best": 0.0}
CRITERIA = ("probability", "both", "consequence")
_RESERVED = ("total", "rank")


@dataclass(frozen=True)
class Attribute(Record):
    """A column that bears on risk, with its value function.

    `gaps` says how a missing entry counts: "worst", so that no asset hides behind missing data,
    "middle" or "best". `label` and `unit` word the swing; by default the column's name gives them.
    """

    column: Hashable
    function: ValueFunction
    label: str = ""
    unit: str = ""
    gaps: str = "worst"

    def __post_init__(self) -> None:
        object.__setattr__(self, "column", plain(self.column))
        if not isinstance(self.function, ValueFunction):
            raise InputError(
                f"The function of {self.column!r} is {self.function!r}. Give a Linear, Log, "
                "Clipped, Piecewise or Categorical."
            )
        if not isinstance(self.label, str) or not isinstance(self.unit, str):
            raise InputError(f"The label and the unit of {self.column!r} must be texts.")
        as_choice(self.gaps, "rule for gaps", GAP_VALUES)

    @classmethod
    def from_column(cls, column: pd.Series) -> Self:
        """Linear over the column's range; no = 0, yes = 1; ordered categories in even steps."""
        if (kind := kind_of(column)) in {"numeric", "date"}:
            numbers = numbers_on_scale(column)
            low, high = (end.reduce(numbers, initial=np.nan) for end in (np.fmin, np.fmax))
            if low <= high:
                return cls(column.name, Linear(low, high))
        if not column.count():
            raise InputError(f"Column {column.name!r} has no values to take a scale from.")
        codes, states = states_of(column)
        yes_no = Categorical({False: 0, True: 1})
        if all(isinstance(s, bool | str) and yes_no.state_for(s) is not None for s in states):
            return cls(column.name, yes_no)
        if kind != "ordinal":
            raise InputError(
                f"The states of {column.name!r} ({listing(states)}) have no order. Give each its "
                f"value, as in Attribute({column.name!r}, Categorical({{{states[0]!r}: 1, ...}}))."
            )
        levels = [state for state in states if state != NOT_APPLICABLE] or states
        seen = [
            levels.index(states[c]) for c in np.unique(codes[codes >= 0]) if states[c] in levels
        ]
        first, last = min(seen, default=0), max(seen, default=0)
        steps = np.clip((np.arange(len(levels)) - first) / (last - first or np.inf), 0, 1)
        return cls(column.name, Categorical(dict(zip(levels, steps.tolist(), strict=True))))

    @property
    def name(self) -> str:
        """The attribute in words."""
        return self.label or label_and_unit(self.column)[0]

    def amount(self, entry: Any) -> str:
        """An entry in words, with its unit.

        >>> Attribute("length_m", Linear(0, 50)).amount(12.5)
        '12.5 m'
        """
        unit = self.unit or label_and_unit(self.column)[1]
        return show(entry) if pd.isna(entry) else f"{show(entry)} {unit}".rstrip()

    def swing_words(self, falling: bool = False) -> str:
        """The swing from least to most risk.

        >>> Attribute("levee", Categorical({False: 0, True: 1})).swing_words()
        'no levee → levee'
        """
        start, end = self.function.ends[:: -1 if falling else 1]
        if self.function.is_flat:
            return f"{self.name}: all alike"
        if isinstance(start, bool):
            return " → ".join(self.name if has else f"no {self.name}" for has in (start, end))
        open_end = (" or less" if falling else " or more") * isinstance(self.function, Clipped)
        return f"{self.name}: {show(start)} → {self.amount(end)}{open_end}"

    def risk(self, column: pd.Series, falling: bool) -> tuple[Floats, Flags, Flags]:
        """Each entry's value in the direction of risk, with gaps filled by the rule for them.

        Then come which entries are gaps, and which lie beyond the scale.
        """
        function = self.function
        values, beyond = function.read(column)
        gaps = np.isnan(values)
        if function.is_flat:
            return np.zeros(len(values)), gaps, beyond
        if falling:
            values = 1 - values
            if isinstance(function, Categorical) and NOT_APPLICABLE not in function.values:
                values[column.isin([NOT_APPLICABLE]).to_numpy(bool)] = 0.0
        values[gaps] = GAP_VALUES[self.gaps]
        return values, gaps, beyond


@dataclass(frozen=True)
class Swing(Record):
    """How much an attribute's move over its whole scale adds to one scenario's risk.

    The largest swing of a scenario scores 100 by custom; only the ratios matter. With `falling`,
    risk falls as the attribute's value rises. `criterion` places it in the tree, under
    "probability", "consequence" or "both", and does not change the sum.
    """

    column: Hashable
    score: float
    falling: bool = False
    criterion: str = "both"

    def __post_init__(self) -> None:
        score = as_number(self.score, f"The swing score of {self.column!r}", least=0)
        as_choice(self.criterion, "criterion", CRITERIA)
        if self.falling not in (True, False):
            raise InputError(
                f"falling is {self.falling!r} for {self.column!r}. Give True or False."
            )
        _settle(self, column=plain(self.column), score=score, falling=bool(self.falling))


@dataclass(frozen=True)
class Scenario(Record):
    """A way to fail, with the swings that drive it and its rating among the scenarios.

    `swings` may be a dict of scores by column, if none is falling.
    """

    name: str
    swings: Sequence[Swing]
    rating: float = 100.0
    description: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip() or self.name in _RESERVED:
            raise InputError(
                f"A scenario cannot be called {self.name!r}. Give it a text other than "
                f"{listing(_RESERVED)}, which are columns of the result."
            )
        given: Any = self.swings
        if isinstance(given, Mapping | pd.Series):
            given = [Swing(column, score) for column, score in given.items()]
        swings = parts(given, Swing, "column", f"Scenario {self.name!r}")
        shares((swing.score for swing in swings), f"swing score of {self.name!r}")
        _settle(
            self, swings=swings, rating=as_number(self.rating, f"The rating of {self.name!r}", 0)
        )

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


def parts(given: Any, kind: type[Part], key: str, owner: str) -> tuple[Part, ...]:
    """One or more parts of the right kind, none of them twice."""
    found = tuple(given) if isinstance(given, Iterable) else ()
    if not found or not all(isinstance(part, kind) for part in found):
        raise InputError(f"{owner} needs a list of one or more {kind.__name__} objects.")
    names = [getattr(part, key) for part in found]
    if len(set(names)) < len(names):
        repeated = [name for name, times in Counter(names).items() if times > 1]
        raise InputError(f"{owner} has {listing(repeated)} more than once. Remove or rename one.")
    return found


def find(among: Sequence[Part], key: str, name: Hashable, noun: str) -> Part:
    """The part with a name."""
    for part in among:
        if getattr(part, key) == name:
            return part
    raise unknown(noun, name, (getattr(part, key) for part in among))


def _settle(frozen: object, **fields: Any) -> None:
    for name, value in fields.items():
        object.__setattr__(frozen, name, value)
