"""A column's meaning: what has been stated about it, completed by what can be inferred."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice, as_number, as_table, names_in, plain
from risknb.core.columns import Floats, kind_of, numbers_of, states_of
from risknb.core.errors import InputError, unknown
from risknb.core.meanings.codes import suspected_codes
from risknb.core.meanings.names import column_named, label_and_unit
from risknb.core.meanings.roles import Role, role_of, roles_from_context
from risknb.core.meanings.states import End, Order, order_of
from risknb.core.meanings.storage import Stated, stated_for, store

ROLES: tuple[Role, ...] = get_args(Role)
_FIELDS = ("role", "label", "unit", "worse", "unknown", "cap", "blank")
_MOST_STATES = 20
_NOT_FEATURES = {
    "identifier": "an identifier",
    "name": "a name",
    "position": "a position",
    "text": "free text",
    "result": "a result",
}


@dataclass(frozen=True, eq=False)
class Meaning:
    """What one column means. Each part is worked out when it is first asked for.

    >>> meaning = meaning_of(pd.Series(["Good", "Poor", "Fair"], name="state"))
    >>> meaning.role, meaning.order, meaning.worse
    ('condition', ('Poor', 'Fair', 'Good'), 'low')
    """

    column: pd.Series
    stated: Stated

    @cached_property
    def role(self) -> Role:
        """The part that the column plays: one of `ROLES`."""
        role: Role | None = self.stated.get("role")
        return role or role_of(self.column, self._from_words.is_of_condition)

    @property
    def why_not_a_feature(self) -> str | None:
        """What the column is, if it names or places its rows and does not describe them."""
        return _NOT_FEATURES.get(self.role)

    @property
    def label(self) -> str:
        """The column in words."""
        return str(self.stated.get("label") or label_and_unit(self.column.name)[0])

    @property
    def unit(self) -> str:
        """The unit of its numbers, or an empty text."""
        if "unit" in self.stated:
            return str(self.stated["unit"])
        return label_and_unit(self.column.name)[1] if kind_of(self.column) == "numeric" else ""

    @property
    def order(self) -> tuple[Hashable, ...]:
        """Its states from the low end to the high, if they have an order."""
        return self._from_words.states

    @property
    def worse(self) -> End | None:
        """Which end is worse. The states' words can tell; a numeric column's name never does."""
        worse: End | None = self.stated.get("worse", self._from_words.worse)
        return worse

    @property
    def unknown(self) -> tuple[Hashable, ...]:
        """The entries that stand for "unknown"."""
        return tuple(self.stated.get("unknown", self._from_words.unknown))

    @property
    def cap(self) -> float | None:
        """The number from which an entry only means "this or more", such as "no restriction"."""
        cap: float | None = self.stated.get("cap")
        return cap

    @property
    def blank(self) -> str:
        """What a gap stands for: "unknown" or "not applicable"."""
        return str(self.stated.get("blank", "unknown"))

    @cached_property
    def suspected(self) -> tuple[float, ...]:
        """Numbers that look like codes for "unknown", where nobody has said whether they are."""
        if "unknown" in self.stated or kind_of(self.column) != "numeric":
            return ()
        codes = suspected_codes(numbers_of(self.column, largest=np.inf))
        return tuple(code for code in codes if self.cap is None or code < self.cap)

    @cached_property
    def _from_words(self) -> Order:
        kind = kind_of(self.column)
        if kind not in {"ordinal", "nominal"}:
            return Order()
        try:
            if kind == "nominal" and self.column.iloc[:200].nunique() > _MOST_STATES:
                return Order()
            codes = self.stated.get("unknown", ())
            states = [state for state in states_of(self.column)[1] if state not in codes]
            return order_of(states, is_ordered=kind == "ordinal")
        except (InputError, TypeError):  # It holds lists, or other things that have no states.
            return Order()


def meaning_of(column: pd.Series) -> Meaning:
    """What a column means, as far as it shows alone. `meanings_of` also looks at its neighbours."""
    return Meaning(column, stated_for(column, column.name))


def meanings_of(table: pd.DataFrame) -> dict[Hashable, Meaning]:
    """What each of a table's columns means."""
    context = {name: {"role": role} for name, role in roles_from_context(table).items()}
    return {
        name: Meaning(column, {**context.get(name, {}), **stated_for(table, name)})
        for name, column in table.items()
    }


def measured(column: pd.Series) -> Floats:
    """A column's numbers, with NaN for its codes for "unknown" and none above its cap."""
    meaning = meaning_of(column)
    numbers = numbers_of(column.mask(column.isin(meaning.unknown)) if meaning.unknown else column)
    return numbers if meaning.cap is None else np.minimum(numbers, meaning.cap)


def meanings(table: Any) -> pd.DataFrame:
    """What risknb takes each column to mean. `with_meaning` overrules it.

    Parameters
    ----------
    table
        Any table.

    Returns
    -------
    pandas.DataFrame
        A row a column, with the fields of `with_meaning`, and the numbers that are `suspected` of
        being codes.

    Examples
    --------
    >>> pipes = {"PIPEID": [7, 3, 9], "state": ["Good", "Poor", "Fair"], "length_m": [4, 8, 6]}
    >>> meanings(pipes)[["role", "unit", "worse"]]
                    role unit worse
    column
    PIPEID    identifier       None
    state      condition        low
    length_m     measure    m  None
    """
    found = meanings_of(as_table(table))
    parts = [*_FIELDS, "suspected"]
    rows = [[getattr(meaning, part) for part in parts] for meaning in found.values()]
    return pd.DataFrame(rows, pd.Index(list(found), name="column"), parts, dtype=object)


def with_meaning(table: Any, column: Hashable, **stated: Any) -> pd.DataFrame:
    """The table, with something stated about a column. It survives filtering and joining.

    Parameters
    ----------
    table
        Any table. It is left as it is.
    column
        The column's name, in any case and with any spaces and underscores.
    **stated
        Any of these:

        - `role`: "identifier", "name", "position", "condition", "measure" (any other measure or
          state), "text" or "result".
        - `label`, `unit`: the column in words, and its unit.
        - `worse`: "low", "high", or None if that is not known.
        - `unknown`: the entries that stand for "unknown"; `[]` says that none does.
        - `cap`: the number from which an entry means "this or more", or None.
        - `blank`: what a gap stands for, "unknown" or "not applicable".

    Returns
    -------
    pandas.DataFrame
        The same cells, with the statement in its `attrs`.

    Examples
    --------
    >>> pipes = with_meaning({"score": [8, -1, 3]}, "score", worse="low", unknown=[-1])
    >>> meanings(pipes[1:]).loc["score", ["worse", "unknown"]].tolist()
    ['low', (-1,)]
    """
    return declare(as_table(table), {column: stated})


def declare(table: pd.DataFrame, stated: Mapping[Any, Stated]) -> pd.DataFrame:
    """As `with_meaning`, for several columns at once."""
    checked = {column_named(table, name): as_stated(parts) for name, parts in stated.items()}
    table = table.copy(deep=False)
    if checked:
        store(table, checked)
    return table


def as_stated(parts: Any) -> dict[str, Any]:
    """Some parts of a meaning, checked."""
    if not isinstance(parts, Mapping):
        raise InputError(f"A meaning is {parts!r}. Give a dict, such as {{'worse': 'low'}}.")
    return {part: _checked(part, value) for part, value in parts.items()}


def _checked(part: str, value: Any) -> Any:
    match part:
        case "role":
            return as_choice(value, "role", ROLES)
        case "label" | "unit":
            return str(value)
        case "worse":
            return None if value is None else as_choice(value, "worse end", ["low", "high"])
        case "unknown":
            codes = [plain(code) for code in names_in(value)]
            if not all(isinstance(code, str | int | float) for code in codes):
                raise InputError(f"unknown is {value!r}. Give numbers or texts, such as [-1].")
            return tuple(codes)
        case "cap":
            return None if value is None else as_number(value, "The cap")
        case "blank":
            return as_choice(value, "meaning of a blank", ["unknown", "not applicable"])
    raise unknown("part of a meaning called", part, _FIELDS)
