"""Topics under which a long list of columns can be offered."""

from risknb.core.columns import extremes, kind_of, numbers_of
from risknb.core.meanings.codes import YEARS
from risknb.core.meanings.meaning import Meaning
from risknb.core.meanings.names import words_of

TOPICS = (
    "Condition",
    "Age",
    "Size",
    "Use and loads",
    "Other numbers",
    "Yes or no",
    "Kinds",
    "Year by year",
    "Identifiers and places",
)

_AGE = {"age", "year", "built", "rebuilt", "installed", "rehab", "date"}
_SIZE = {"length", "width", "height", "depth", "span", "spans", "size", "diameter", "area"}
_SIZE |= {"clearance", "underclearance", "cells"}
_USE = {"traffic", "adt", "aadt", "trucks", "detour", "lanes", "load", "flow", "customers"}
_USE |= {"population", "criticality", "consequence", "capacity"}


def topic_of(meaning: Meaning) -> str:
    """The topic of a column: one of `TOPICS`. It only sorts a list, and changes no result."""
    kind, words = (
        kind_of(meaning.column),
        {*words_of(meaning.column.name), *words_of(meaning.label)},
    )
    if meaning.why_not_a_feature:
        return "Identifiers and places"
    if meaning.role == "condition":
        return "Condition"
    if kind != "numeric":
        return "Yes or no" if kind == "binary" else "Kinds"
    name = str(meaning.column.name)
    if name.isdecimal() and YEARS[0] <= int(name) <= YEARS[1]:
        return "Year by year"
    if words & _USE or meaning.unit == "t":
        return "Use and loads"
    if words & _SIZE or meaning.unit in {"mm", "m", "ft", "m²", "km²"}:
        return "Size"
    lowest, highest = extremes(numbers_of(meaning.column, largest=float("inf")))
    return "Age" if words & _AGE or YEARS[0] <= lowest <= highest <= YEARS[1] else "Other numbers"
