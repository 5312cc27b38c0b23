"""What a table's columns are taken to mean, as the browser draws it, and the user's corrections.

A widget keeps the corrections in an input, `meanings`, and applies them with `declare`.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from risknb.core.checks import plain
from risknb.core.columns import kind_of, states_of
from risknb.core.errors import InputError, unknown
from risknb.core.frozen import FrozenMap
from risknb.core.meanings import Meaning, column_named
from risknb.core.meanings.meaning import as_stated
from risknb.core.meanings.roles import Role
from risknb.core.meanings.states import End
from risknb.core.wording import count, show

Corrections = FrozenMap[Hashable, FrozenMap[str, Any]]
"""By column, the parts of its meaning that the user has stated."""


def checked_meanings(table: pd.DataFrame, given: Any) -> Corrections:
    """A widget's `meanings`, frozen, and under the table's own spelling of each name."""
    given = {} if given is None else given
    if not isinstance(given, Mapping):
        raise InputError(
            f"meanings is {given!r:.60}. Give a dict by column, such as "
            "{'score': {'worse': 'low', 'unknown': [-1]}}."
        )
    stated = {plain(column_named(table, name)): as_stated(parts) for name, parts in given.items()}
    return FrozenMap((name, FrozenMap(parts)) for name, parts in stated.items() if parts)


def corrected(
    meanings: Corrections, table: pd.DataFrame, column: int, part: str, value: Any
) -> Corrections:
    """The `meanings` after the gesture `meaning`. Codes and caps may come as typed text."""
    entries = table.iloc[:, column]
    if part == "unknown" and isinstance(value, str):
        texts = [text.strip() for text in value.split(",") if text.strip()]
        value = [_entry(entries, text) for text in texts]
    elif part == "cap" and isinstance(value, str):
        value = _number(entries, value) if value.strip() else None
    name = plain(entries.name)
    return meanings | {name: meanings.get(name, FrozenMap()) | as_stated({part: value})}


class ColumnMeaning(TypedDict):
    """What one column is taken to mean. Codes and the cap are as a user would type them."""

    name: str
    label: str
    role: Role
    unit: str
    worse: End | None
    ends: tuple[str, str] | None
    """The low and the high end in words; None where the entries have no order."""
    unknown: str
    cap: str
    isNumeric: bool
    isDate: bool


def draw_meanings(meanings: Mapping[Hashable, Meaning]) -> list[ColumnMeaning]:
    """The part for `Meanings`: a row for each of the columns that `meanings_of` gave."""
    return [
        {
            "name": str(name),
            "label": meaning.label,
            "role": meaning.role,
            "unit": meaning.unit,
            "worse": meaning.worse,
            "ends": _ends(meaning),
            "unknown": ", ".join(map(_typed, meaning.unknown)),
            "cap": "" if meaning.cap is None else _typed(meaning.cap),
            "isNumeric": kind_of(meaning.column) == "numeric",
            "isDate": kind_of(meaning.column) == "date",
        }
        for name, meaning in meanings.items()
    ]


class Suspect(TypedDict):
    """Numbers in a column that look like codes for unknown."""

    column: int
    codes: tuple[float, ...]
    text: str


def draw_suspects(
    meanings: Mapping[Hashable, Meaning], in_use: Iterable[Hashable]
) -> list[Suspect]:
    """The part for `Suspects`: the columns in use that hold numbers which look like codes."""
    places = {name: place for place, name in enumerate(meanings)}
    suspects: list[Suspect] = []
    for name in in_use:
        meaning = meanings[name]
        if codes := meaning.suspected:
            rows = count(int(meaning.column.isin(codes).sum()), "row")
            shown = " or ".join(map(_typed, codes)).replace("-", "−")
            text = f"{meaning.label} is {shown} in {rows}, which looks like a code for unknown."
            suspects.append({"column": places[name], "codes": codes, "text": text})
    return suspects


def _ends(meaning: Meaning) -> tuple[str, str] | None:
    """The low and the high end in words, if the column has ends."""
    if meaning.order:
        return show(meaning.order[0]), show(meaning.order[-1])
    ends = {"numeric": ("Low", "High"), "date": ("Early", "Late"), "binary": ("No", "Yes")}
    return ends.get(kind_of(meaning.column))


def _typed(entry: Hashable) -> str:
    """An entry as a user would type it: with all its digits, and no separators."""
    return str(entry).removesuffix(".0") if isinstance(entry, float) else str(entry)


def _entry(column: pd.Series, text: str) -> Hashable:
    if kind_of(column) == "numeric":
        return _number(column, text)
    states = {_typed(state): state for state in states_of(column)[1]}
    if text not in states:
        raise unknown(f"state of {column.name!r} called", text, states)
    return states[text]


def _number(column: pd.Series, text: str) -> float:
    try:
        number = float(text.replace("−", "-"))
    except ValueError:
        number = np.nan
    if not np.isfinite(number):
        raise InputError(
            f"{column.name!r} holds numbers, and {text!r} is not one. Type a number such as -1."
        )
    return number
