"""Column names: their words, the unit that they end in, and matching other spellings."""

import functools
import re
from collections.abc import Hashable, Iterable

import pandas as pd

from risknb.core.errors import InputError, unknown
from risknb.core.wording import listing, show

_UNITS = {
    "mm": "mm",
    "m": "m",
    "km": "km",
    "ft": "ft",
    "m2": "m²",
    "km2": "km²",
    "t": "t",
    "pct": "%",
    "usd": "USD",
}
_SIZES = {"length", "width", "height", "depth", "thickness", "diameter", "span", "spans", "area"}
_SIZES |= {"volume", "distance", "clearance", "underclearance", "size", "mass", "weight", "age"}
_SIZES |= {"count", "lanes", "traffic", "adt", "aadt", "cost"}
_SIGNED = {"elevation", "altitude", "level", "offset", "change", "difference", "delta", "error"}
_SIGNED |= {"settlement", "displacement", "deflection", "drift", "margin", "freeboard", "log"}


@functools.lru_cache(maxsize=4096, typed=True)
def key_of(name: Hashable) -> str:
    """A name without its case, spaces and underscores.

    >>> key_of("Defect level") == key_of("defect_level")
    True
    """
    return re.sub(r"[\s_]+", "", str(name)).casefold()


def words_of(name: Hashable) -> list[str]:
    """The words of a name, in lower case.

    >>> words_of("pipeId"), words_of("ID (SITE N°)")
    (['pipe', 'id'], ['id', 'site', 'n'])
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.findall(r"[^\W_]+", spaced.casefold())


def label_and_unit(name: Hashable) -> tuple[str, str]:
    """A column's name as words, and the unit that it ends in.

    >>> label_and_unit("max_span_m"), label_and_unit("WIDTH TOTAL (m)")
    (('max span', 'm'), ('WIDTH TOTAL', 'm'))
    """
    text = name if isinstance(name, str) else show(name)
    if bracketed := re.fullmatch(r"(.+?) ?[(\[]([^()\[\]]{1,7})[)\]]", text):
        return bracketed[1].replace("_", " "), bracketed[2]
    stem, _, suffix = text.rpartition("_")
    if stem and suffix in _UNITS:
        return stem.replace("_", " "), _UNITS[suffix]
    return re.sub("_+", " ", text).strip() or text, ""


def names_a_size(name: Hashable) -> bool:
    """Whether a name is that of a size or a count, which cannot be negative.

    >>> [names_a_size(name) for name in ("Bridge_length", "detour_km", "elevation_m", "wind")]
    [True, True, False, False]
    """
    words = words_of(name)
    has_unit_of_size = label_and_unit(name)[1] in {*_UNITS.values()} - {"%"}
    return (has_unit_of_size or not _SIZES.isdisjoint(words)) and _SIGNED.isdisjoint(words)


def find_column(table: pd.DataFrame, name: Hashable) -> Hashable | None:
    """The table's own spelling of a column's name, or None if it has no such column."""
    if name in table.columns:
        return name
    alike = [column for column in table.columns if key_of(column) == key_of(name)]
    if len(alike) > 1:
        raise InputError(f"{name!r} could be the column {listing(alike)}. Rename or drop one.")
    return alike[0] if alike else None


def column_named(table: pd.DataFrame, name: Hashable) -> Hashable:
    """The table's own spelling of a column's name. It is an error if there is no such column."""
    found = find_column(table, name) if isinstance(name, Hashable) else None
    if found is None:
        raise unknown("column", name, table.columns)
    return found


def renamed_to(table: pd.DataFrame, names: Iterable[Hashable]) -> pd.DataFrame:
    """The table, with any column that matches one of the names spelt as that name.

    >>> renamed_to(pd.DataFrame({"Defect level": [1], "Road": [2]}), ["defect_level"]).columns[0]
    'defect_level'
    """
    found = {find_column(table, name): name for name in names}
    changes = {own: name for own, name in found.items() if own is not None and own != name}
    return table.rename(columns=changes) if changes else table
