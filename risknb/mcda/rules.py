"""Must-fix rules: conditions that keep an asset on the list whatever its score."""

import operator
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice, as_number, as_table, names_in, plain
from risknb.core.columns import LARGEST, Flags, dates_of, kind_of, states_of
from risknb.core.errors import InputError, unknown
from risknb.core.meanings import column_named, meaning_of, measured
from risknb.core.wording import show
from risknb.io.records import Record

_TESTS: dict[str, tuple[Any, str]] = {
    "==": (operator.eq, "is"),
    "!=": (operator.ne, "is not"),
    "<": (operator.lt, "<"),
    "<=": (operator.le, "≤"),
    ">": (operator.gt, ">"),
    ">=": (operator.ge, "≥"),
}


@dataclass(frozen=True)
class Rule(Record):
    """A column, one of ==, !=, <, <=, >, >=, and a value. It is data: nothing in it is evaluated.

    An unknown entry meets no rule. States that have an order compare by it.

    >>> Rule("rating", "<=", 4).matches({"rating": [3, 7, None]}).tolist()
    [True, False, False]
    """

    column: Hashable
    comparison: str
    value: Hashable

    def __post_init__(self) -> None:
        as_choice(self.comparison, "comparison", _TESTS)
        if not pd.api.types.is_scalar(self.value) or pd.isna([self.value])[0]:
            raise InputError(f"A rule's value is {self.value!r}. Give one number or state.")
        object.__setattr__(self, "column", plain(self.column))
        object.__setattr__(self, "value", plain(self.value))

    def matches(self, table: Any) -> pd.Series:
        """Whether each asset meets the rule."""
        table = as_table(table)
        column = table[column_named(table, self.column)]
        return pd.Series(self._met(column), table.index, name=str(self))

    def _met(self, column: pd.Series) -> Flags:
        test, kind = _TESTS[self.comparison][0], kind_of(column)
        if kind == "numeric":
            numbers = measured(column)
            limit = as_number(self.value, f"The value that {self.column!r} is compared with")
            limit = _as_stored(limit, column)
            return np.asarray(test(numbers, limit) & ~np.isnan(numbers))
        if kind == "date":
            try:
                return np.asarray(
                    test(dates_of(column), pd.Timestamp(str(self.value))) & column.notna()
                )
            except (TypeError, ValueError) as error:
                raise InputError(f"{self.column!r} holds dates, and {error}.") from None
        codes, states = states_of(column)
        states = [False, True] if kind == "binary" and not states else states
        if self.value not in states and not (kind == "binary" and isinstance(self.value, bool)):
            raise unknown(f"state of {self.column!r} called", self.value, states)
        meaning = meaning_of(column)
        if self.comparison in {"==", "!="}:
            judged = [state == self.value or state not in meaning.unknown for state in states]
            met = [
                test(state, self.value) and is_judged
                for state, is_judged in zip(states, judged, strict=True)
            ]
        elif self.value in meaning.order:
            places = {state: place for place, state in enumerate(meaning.order)}
            met = [state in places and test(places[state], places[self.value]) for state in states]
        else:
            raise InputError(
                f"The states of {self.column!r} have no order that holds {self.value!r}. "
                "Compare with == or !=."
            )
        return np.array([*met, False], dtype=bool)[codes]

    def __str__(self) -> str:
        return f"{show(self.column)} {_TESTS[self.comparison][1]} {show(self.value)}"


def _as_stored(number: float, column: pd.Series) -> float:
    """A number as the column would hold it. In single precision, 0.1 is a little over 0.1."""
    dtype = getattr(column.dtype, "numpy_dtype", column.dtype)
    is_single = dtype == np.dtype(np.float32) and abs(number) <= LARGEST
    return float(np.float32(number)) if is_single else number


def as_rules(rules: Any) -> tuple[Rule, ...]:
    """Rules, from one or several, each a `Rule` or a triple."""
    given = [] if rules is None else names_in(rules)
    for rule in given:
        if not isinstance(rule, Rule) and not (isinstance(rule, tuple | list) and len(rule) == 3):
            raise InputError(f"{rule!r} is not a rule. Write [Rule('condition', '==', 'Poor')].")
    return tuple(dict.fromkeys(each if isinstance(each, Rule) else Rule(*each) for each in given))


def must_fix(table: Any, rules: Iterable[Rule]) -> pd.Series:
    """Whether each asset meets any of the rules."""
    table = as_table(table)
    met = np.zeros(len(table), dtype=bool)
    for rule in as_rules(rules):
        met |= rule.matches(table).to_numpy()
    return pd.Series(met, table.index, name="must_fix")
