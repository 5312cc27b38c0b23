"""Inferring what part a column plays, from its name and its contents."""

import re
from collections.abc import Hashable
from typing import Literal

import numpy as np
import pandas as pd

from risknb.core.columns import kind_of, states_of, without_dictionary
from risknb.core.errors import InputError
from risknb.core.meanings.names import label_and_unit, words_of
from risknb.core.meanings.positions import position_columns

Role = Literal["identifier", "name", "position", "condition", "measure", "text", "result"]

_IDENTIFIER = {"id", "fid", "oid", "uid", "guid", "uuid", "objectid", "globalid", "identifier"}
# Databases run words together, as in PIPEID. These only happen to end so.
_ENDS_LIKE_ID = re.compile(
    r"(val|gr|sol|ac|flu|liqu|rap|hum|a|sk|rig|hybr|b|m|vo|l|centro|.*(la|pa))id"
)
_NUMBERED = re.compile(r".*(no|nr|num|number|key|code|ref|bin|seq)")
_COUNTER = re.compile(r"|row|index|level 0|unnamed \d+|column \d+")
_NAME = {"name", "title", "label", "road", "street", "route", "highway", "address", "location"}
_NAME |= {"carries", "crosses"}
_CONDITION = {"condition", "cond", "rating", "bci", "pci", "health", "defect", "defects", "damage"}
_CONDITION |= {"deterioration", "corrosion", "sufficiency", "zustand", "zustandsnote"}
_OTHER_RATINGS = {"load", "operating", "inventory", "risk", "criticality", "consequence", "date"}
_OTHER_RATINGS |= {"year", "pressure", "power", "priority", "hazard", "cost", "flood", "traffic"}
# In an exported ranking or plan, the results run from `rank` and the first of these to the second.
_EXPORTS = (("total", "flags"), ("on_plan", "settled"))


def role_of(column: pd.Series, has_words_of_condition: bool) -> Role:
    """The role that a column's own name and contents point to."""
    words, kind = words_of(column.name), kind_of(column)
    is_declared = isinstance(without_dictionary(column).dtype, pd.CategoricalDtype)
    is_text = kind == "nominal" and not is_declared
    if has_words_of_condition:
        return "condition"
    if is_text or _is_keyed(words) or _is_numbered(words):
        try:
            present, distinct = int(column.count()), len(states_of(column)[1])
        except InputError:  # It holds lists or the like, which a kernel refuses when it meets them.
            return "measure"
        is_unique = distinct == present >= 3
        is_varied = is_text and distinct > max(40, min(present / 10, 200))
        # Duplicates and repeated inspections repeat a key. A few values, as of owner_id, do not.
        is_mostly_unique = not is_declared and distinct > max(present * 0.75, 2)
        if _is_keyed(words) and (
            is_unique or is_mostly_unique or (distinct > 40 and not is_declared)
        ):
            return "identifier"
        if _is_numbered(words) and is_mostly_unique and _holds_keys(column, present):
            return "identifier"
        if is_text and words and words[-1] in _NAME and (is_unique or is_varied):
            return "name"
        if is_text and is_unique and present >= 8:
            return "identifier"
        if is_varied:
            return "text"
    is_rated = not _CONDITION.isdisjoint(words) and _OTHER_RATINGS.isdisjoint(words)
    if not is_rated or kind == "date":
        return "measure"
    has_unit = kind == "numeric" and label_and_unit(column.name)[1] not in {"", "%"}
    return "measure" if has_unit else "condition"


def roles_from_context(table: pd.DataFrame) -> dict[Hashable, Role]:
    """The roles that only show beside the table's other columns."""
    roles: dict[Hashable, Role] = dict.fromkeys(position_columns(table) or (), "position")
    names = table.columns.tolist()
    if len(names) > 2 and _counts_rows(table[names[0]]):
        roles[names[0]] = "identifier"
    for second, last in _EXPORTS:
        if {"rank", second, last} <= set(names) and names.index(second) == names.index("rank") + 1:
            roles |= dict.fromkeys(names[names.index("rank") : names.index(last) + 1], "result")
    return roles


def _is_keyed(words: list[str]) -> bool:
    """Whether a name says that its column holds identifiers."""
    if not _IDENTIFIER.isdisjoint(words):
        return True
    return bool(words) and words[-1].endswith("id") and not _ENDS_LIKE_ID.fullmatch(words[-1])


def _is_numbered(words: list[str]) -> bool:
    """Whether a name fits a serial number, though it might also fit a count."""
    return bool(_COUNTER.fullmatch(" ".join(words)) or _NUMBERED.fullmatch(words[-1]))


def _holds_keys(column: pd.Series, present: int) -> bool:
    """Whether there are enough rows to tell, and any numbers among them are whole."""
    if kind_of(column) != "numeric":
        return kind_of(column) == "nominal" and present >= 8
    return present >= 8 and bool((column.dropna() % 1 == 0).all())


def _counts_rows(column: pd.Series) -> bool:
    if len(column) < 20 or not pd.api.types.is_integer_dtype(column) or column.hasnans:
        return False
    numbers = column.to_numpy(np.int64)
    return numbers[0] in {0, 1} and bool((np.diff(numbers) == 1).all())
