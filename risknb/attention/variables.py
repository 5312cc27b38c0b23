"""An input of the rules or the network: its values, their spellings, and the limits of its bins."""

import math
import numbers
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from risknb.core.columns import Flags, Floats
from risknb.core.errors import InputError

OTHER = "other"
_UNKNOWN = ("", "unknown", "not known", "nan", "n/a", "n.d.", "sconosciuto", "non noto")
_SIGNS = {"≤": "le", "<=": "le", "≥": "ge", ">=": "ge", "<": "lt", ">": "gt"}


@dataclass(frozen=True, eq=False)
class Variable:
    """`values` maps each value to its spellings, between bars; the first is shown.

    A cell is read as an option: a value, a group of values, or unknown, which comes last.
    `limits` are the upper limits of all bins but the last, such as "<=5" and "<15". A variable
    with no values is a plain number.
    """

    name: str
    label: str
    values: Mapping[str, str] = field(default_factory=dict)
    unit: str = ""
    limits: tuple[str, ...] = ()
    groups: Mapping[str, tuple[str, tuple[str, ...]]] = field(default_factory=dict)
    least: float = 0.0
    is_year: bool = False

    @property
    def takes_numbers(self) -> bool:
        """Whether a cell may be a measurement."""
        return bool(self.limits) or not self.values

    @cached_property
    def options(self) -> tuple[str | None, ...]:
        """The values, the groups, and None for unknown."""
        return (*self.values, *self.groups, None)

    @cached_property
    def unknown(self) -> int:
        """The position of the option that stands for any value."""
        return len(self.options) - 1

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Each option as it is shown."""
        return (*(spellings[0] for spellings in self._spellings), "unknown")

    @cached_property
    def members(self) -> Flags:
        """Which values each option allows, shape (options, values)."""
        groups = [[value in group for value in self.values] for _, group in self.groups.values()]
        return np.array([*np.eye(len(self.values)), *groups, np.ones(len(self.values))], bool)

    @cached_property
    def thresholds(self) -> Floats:
        """The smallest number of each bin but the first."""
        found = [re.fullmatch(r"(<=?) *(\d+\.?\d*)", str(limit)) for limit in self.limits]
        edges = [
            float(match[2]) if match[1] == "<" else math.nextafter(float(match[2]), math.inf)
            for match in found
            if match
        ]
        if len(found) != len(edges) or len(edges) != len(self.values) - 1 or edges != sorted(edges):
            raise InputError(
                f"The limits of {self.name!r} are {self.limits!r}. Give {len(self.values) - 1} in "
                "rising order, each like '<=5' or '<15'."
            )
        return np.array(edges)

    def option_of(self, cell: Any) -> int | None:
        """The position of the option that a cell spells, or None if it spells none."""
        if cell is None:
            return self.unknown
        if isinstance(cell, numbers.Real) and not isinstance(cell, bool):
            cell = f"{cell:g}"
        return self._positions.get(key_of(str(cell)))

    @cached_property
    def _spellings(self) -> list[list[str]]:
        texts = (*self.values.values(), *(text for text, _ in self.groups.values()))
        return [[spelling.strip() for spelling in text.split("|")] for text in texts]

    @cached_property
    def _positions(self) -> dict[str, int]:
        positions = dict.fromkeys(map(key_of, _UNKNOWN), self.unknown)
        for at, spellings in enumerate(self._spellings):
            positions |= dict.fromkeys(map(key_of, spellings), at)
        # Last, so that a user's own value wins over another's spelling.
        return positions | {key_of(value): at for at, value in enumerate(self.values)}


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """A spelling without its case, accents, spaces and punctuation.

    >>> key_of("Discontinuità naturale"), key_of("≤ 3,5 t"), key_of("C.A.P.")
    ('discontinuitanaturale', 'le35t', 'cap')
    """
    if re.fullmatch(r" *[-+]?[\d.]*\d *", text):  # -1 and 0.1 are not 1.
        return text.strip()
    text = re.sub("|".join(_SIGNS), lambda sign: _SIGNS[sign[0]], text)
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
