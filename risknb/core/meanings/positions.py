"""Which of a table's columns say where on earth its rows are."""

from collections.abc import Hashable

import pandas as pd

from risknb.core.columns import kind_of
from risknb.core.meanings.names import key_of

_NAMES = (("latitude", "lat"), ("longitude", "lon", "long", "lng"))


def position_columns(table: pd.DataFrame) -> tuple[Hashable, Hashable] | None:
    """The latitude and the longitude column, if the table has both."""
    by_key = {key_of(name): name for name in table.columns}
    found = [next((by_key[name] for name in names if name in by_key), None) for names in _NAMES]
    if any(name is None or kind_of(table[name]) != "numeric" for name in found):
        return None
    return found[0], found[1]
