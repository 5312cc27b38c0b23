"""A table's entries as values in the direction of risk, and the entries that deserve a look."""

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from risknb.core.columns import Flags, Floats
from risknb.core.meanings import Identity, column_named, meaning_of, stray_numbers
from risknb.mcda.aggregation import Leaf
from risknb.mcda.attribute import Attribute, Entries
from risknb.mcda.value_functions import Clipped, Curve, Linear, numbers_on_scale

FlagKind = Literal["unknown", "clipped", "extrapolated", "code", "stray"]

_REASONS = {
    "clipped": "beyond the scale, clipped",
    "extrapolated": "beyond the scale, extrapolated",
    "code": "probably a code for unknown, but counted as a number",
    "stray": "far from all the others, and sets the scale",
}


class Flag(NamedTuple):
    """The rows whose entry for an attribute stands out in one way."""

    attribute: Attribute
    kind: FlagKind
    rows: Flags

    @property
    def reason(self) -> str:
        """What is the matter with those entries, in words."""
        if self.kind != "unknown":
            return _REASONS[self.kind]
        has_no_mean = self.attribute.gaps == "mean" and self.attribute.mean is None
        return f"missing, counted as {'middle' if has_no_mean else self.attribute.gaps}"


class Reading(NamedTuple):
    """Some leaves' `values[leaf, row]`, and each leaf's flags."""

    leaves: tuple[Leaf, ...]
    values: Floats
    flags: list[list[Flag]]


class Values:
    """A table's leaf values, kept while only weights change."""

    def __init__(self, table: pd.DataFrame, identity: Identity | None = None) -> None:
        self.table, self._identity = table, identity
        self._last = Reading((), np.empty((0, 0)), [])

    @cached_property
    def identity(self) -> Identity:
        """What the rows are called."""
        return self._identity or Identity(self.table)

    def column(self, attribute: Attribute) -> pd.Series:
        """An attribute's column, however the table spells its name."""
        column: pd.Series = self.table[column_named(self.table, attribute.column)]
        return column

    def __call__(self, leaves: tuple[Leaf, ...]) -> Reading:
        """The values of some leaves. Those that were read last time are not read again."""
        if (last := self._last).leaves == leaves:
            return last
        kept = dict(zip(last.leaves, zip(last.values, last.flags, strict=True), strict=True))
        values, flags = np.empty((len(leaves), len(self.table))), []
        for row, leaf in zip(values, leaves, strict=True):
            row[:], found = (kept and kept.get(leaf)) or self._read(*leaf)
            flags.append(found)
        self._last = reading = Reading(leaves, values, flags)
        return reading

    def _read(self, attribute: Attribute, falling: bool) -> tuple[Floats, list[Flag]]:
        column = self.column(attribute)
        entries = attribute.risk(column, falling)
        is_clipped = isinstance(attribute.function, Clipped)
        flags = [
            Flag(attribute, "unknown", entries.unknown),
            Flag(attribute, "clipped" if is_clipped else "extrapolated", entries.beyond),
            *_doubts(attribute, column, entries),
        ]
        return entries.values, [flag for flag in flags if np.count_nonzero(flag.rows)]


def _doubts(attribute: Attribute, column: pd.Series, entries: Entries) -> list[Flag]:
    """The numbers that are counted as they stand, but may be no measurements."""
    function, meaning = attribute.function, meaning_of(column)
    if not isinstance(function, Curve):
        return []
    flags, values = [], entries.values
    if codes := [code for code in meaning.suspected if code not in attribute.unknown]:
        is_code = column.isin(codes).to_numpy(bool)
        flags, values = [Flag(attribute, "code", is_code)], np.where(is_code, np.nan, values)
    if not isinstance(function, Linear) or not np.count_nonzero(is_stray := stray_numbers(values)):
        return flags
    # Beside a scale that the user chose, a far number is merely far.
    if np.isin(numbers_on_scale(column[is_stray]), function.scale).any():
        flags.append(Flag(attribute, "stray", is_stray & ~entries.unknown))
    return flags
