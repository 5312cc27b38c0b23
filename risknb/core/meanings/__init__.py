"""What a column means: its role, its unit, which end is worse, and the codes among its numbers.

Readers and users state what they know, and the rest is inferred from the column's name and
contents. Kernels and widgets ask here, and never guess for themselves.
"""

from risknb.core.meanings.codes import stray_numbers, suspected_codes
from risknb.core.meanings.entries import states_in_order, without_codes
from risknb.core.meanings.identity import Identity
from risknb.core.meanings.meaning import (
    ROLES,
    Meaning,
    declare,
    meaning_of,
    meanings,
    meanings_of,
    measured,
    with_meaning,
)
from risknb.core.meanings.names import column_named, find_column, label_and_unit, renamed_to
from risknb.core.meanings.storage import statements_of

__all__ = [
    "ROLES",
    "Identity",
    "Meaning",
    "column_named",
    "declare",
    "find_column",
    "label_and_unit",
    "meaning_of",
    "meanings",
    "meanings_of",
    "measured",
    "renamed_to",
    "statements_of",
    "states_in_order",
    "stray_numbers",
    "suspected_codes",
    "with_meaning",
    "without_codes",
]
