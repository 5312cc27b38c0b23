"""Which of a table's codes for "no data" become gaps."""

from collections.abc import Collection, Hashable

import pandas as pd

from risknb.core.columns import LARGEST, Integers
from risknb.core.meanings import Meaning, declare, meaning_of, meanings_of
from risknb.core.meanings.names import words_of
from risknb.io.notes import Notes

# In these quantities a run of nines says "no limit", which is the opposite of a gap.
_LIMITS = {"clearance", "underclearance", "clr", "headroom", "limit", "restriction", "detour"}
# These pass through zero, so that -1 and -9 are values like any other.
_SIGNED = {"temperature", "temp", "elevation", "elev", "altitude", "invert", "offset", "slope"}
_SIGNED |= {"change", "delta", "difference", "trend", "growth", "balance", "remaining", "skew"}
_SIGNED |= {"settlement", "displacement", "deflection", "tilt", "freeboard", "°C", "°F", "°"}
# And in these 99 is.
_UP_TO_A_HUNDRED = {"%", "pct", "percent", "percentage", "age"}


def without_codes(
    table: pd.DataFrame, keep: Collection[Hashable], lines: Integers, notes: Notes
) -> pd.DataFrame:
    """The table with NaN for its codes, except in the columns that are to `keep` them."""
    for name, meaning in meanings_of(table).items():
        if name in keep or not meaning.suspected or meaning.role in {"identifier", "position"}:
            continue
        doubtful = [code for code in meaning.suspected if _may_be_meant(code, meaning)]
        certain = [code for code in meaning.suspected if code not in doubtful]
        reason = "may be a code for no data, but has a meaning in such a column, so is kept"
        _note(meaning.column, doubtful, lines, reason, notes)
        reason = f"a code for no data, so read as missing; keep_codes=[{name!r}] keeps it"
        _note(meaning.column, certain, lines, reason, notes)
        table[name] = meaning.column.mask(meaning.column.isin(certain))
    kept = [name for name in table if name in keep and meaning_of(table[name]).suspected]
    return declare(table, {name: {"unknown": []} for name in kept})


def _may_be_meant(code: float, meaning: Meaning) -> bool:
    """Whether the column's name or unit allows a number that lies outside its others."""
    words = {*words_of(meaning.column.name), meaning.unit}
    if code <= 0:
        return code > -99 and bool(words & _SIGNED)
    is_limit = code <= LARGEST and bool(words & _LIMITS)
    return is_limit or (code < 100 and bool(words & _UP_TO_A_HUNDRED))


def _note(
    column: pd.Series, codes: list[float], lines: Integers, reason: str, notes: Notes
) -> None:
    is_code = column.isin(codes).to_numpy()
    cells = [f"{code:.15g}" for code in column[is_code].tolist()]
    notes.add(lines[is_code].tolist(), str(column.name), cells, reason)
