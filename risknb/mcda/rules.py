"""Must-fix rules: conditions that keep an asset on the list whatever its score."""

import operator
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice, as_number, as_table, names_in, plain, require_columns
from risknb.core.columns import NOT_APPLICABLE, Flags, dates_of, kind_of, numbers_of, states_of
from risknb.core.errors import InputError, unknown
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

    A gap meets no rule. Ordered categories compare by their order.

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
        require_columns(table, [self.column])
        return pd.Series(self._met(table[self.column]), table.index, name=str(self))

    def _met(self, column: pd.Series) -> Flags:
        test, kind = _TESTS[self.comparison][0], kind_of(column)
        if kind == "numeric":
            numbers = numbers_of(column)
            limit = as_number(self.value, f"The value that {self.column!r} is compared with")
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
        if self.comparison in {"==", "!="}:
            met = [test(state, self.value) for state in states]
        elif kind == "ordinal":
            limit = states.index(self.value)
            met = [test(at, limit) and state != NOT_APPLICABLE for at, state in enumerate(states)]
        else:
            raise InputError(f"The states of {self.column!r} have no order. Compare with == or !=.")
        return np.array([*met, False], dtype=bool)[codes]

    def __str__(self) -> str:
        return f"{show(self.column)} {_TESTS[self.comparison][1]} {show(self.value)}"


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
