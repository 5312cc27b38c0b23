"""Tidying a table before a network is learned from it."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from risknb.bayes.variables import known, stated_codes
from risknb.core.checks import as_table, as_whole, names_in, require_columns
from risknb.core.columns import NOT_APPLICABLE, kind_of, states_of
from risknb.core.errors import InputError, unknown
from risknb.core.wording import show
from risknb.io.notes import Notes

OTHER = "Other"


def prepare(
    table: Any,
    columns: Collection[Hashable] | None = None,
    *,
    identifier: Hashable = None,
    merge: Mapping[Any, Mapping[Any, Collection[Hashable]]] | None = None,
    rare: int = 0,
    complete: bool | Collection[Hashable] = False,
) -> pd.DataFrame:
    """The table without duplicates, and with its states merged. `risknb.notes` lists each change.

    Parameters
    ----------
    columns
        The columns to keep; by default all but the identifier.
    identifier
        The column, or the name of the index, that tells structures apart. Of rows that share an
        identifier the first is kept. Rows that merely look alike are different structures, and
        stay.
    merge
        Synonyms, as {column: {new state: [old states]}}.
    rare
        States with fewer rows than this become "Other".
    complete
        Drop the rows with a gap in any column (True), or in the columns named. Gaps that stay
        become a state of their own when a network is learned.

    Examples
    --------
    >>> bridges = {"id": [7, 7, 8], "section": ["box", "box", "walkable box"]}
    >>> prepare(bridges, identifier="id", merge={"section": {"hollow": ["box", "walkable box"]}})
       section
    id
    7   hollow
    8   hollow
    """
    table, notes, merge = as_table(table), Notes(), merge or {}
    if not isinstance(merge, Mapping) or not all(isinstance(g, Mapping) for g in merge.values()):
        raise InputError(f"merge is {merge!r}. Give {{column: {{new state: [old states]}}}}.")
    if identifier is not None:
        if identifier != table.index.name:
            require_columns(table, [identifier])
            table = as_table(table.set_index(identifier), "table without its identifier")
        repeats = table.index.duplicated() & table.index.notna()
        _note(notes, table.iloc[repeats, 0], None, "repeats an identifier, so dropped")
        table = table[~repeats]
    kept = list(table.columns) if columns is None else names_in(columns)
    required = (kept if complete else []) if isinstance(complete, bool) else names_in(complete)
    require_columns(table, [*kept, *required, *merge])
    for name in required:
        is_gap = known(table[name]).isna()
        _note(notes, table[name][is_gap], name, "a gap, so its row is dropped")
        table = table[~is_gap]
    if table.empty:
        raise InputError("Every row has a gap. Leave out the emptiest columns, or keep the gaps.")
    table = table.copy(deep=False)
    for name, groups in merge.items():
        renamed = {old: new for new, olds in groups.items() for old in names_in(olds)}
        table[name] = _renamed(table[name], renamed, notes, "a synonym")
    for name in kept if as_whole(rare, "rare", 0) else ():
        if kind_of(table[name]) == "nominal":
            codes, states = states_of(table[name])
            counts = np.bincount(codes + 1, minlength=len(states) + 1)[1:]
            apart = {NOT_APPLICABLE, OTHER, *stated_codes(table[name])}
            few = {
                state: OTHER
                for state, rows in zip(states, counts, strict=True)
                if 0 < rows < rare and state not in apart
            }
            table[name] = _renamed(table[name], few, notes, f"a state of fewer than {rare} rows")
    return notes.attach(as_table(table[kept]), "the table")


def _renamed(column: pd.Series, names: dict[Any, Any], notes: Notes, why: str) -> pd.Series:
    codes, states = states_of(column)
    for old, new in names.items():
        if old not in states:
            raise unknown(f"state of {column.name!r} called", old, states)
        _note(notes, column[codes == states.index(old)], column.name, f"{why}, merged into {new!r}")
    renamed = [names.get(state, state) for state in states]
    merged = pd.Categorical(renamed, list(dict.fromkeys(renamed)), kind_of(column) == "ordinal")
    return pd.Series(merged.take(codes, allow_fill=True), column.index)


def _note(notes: Notes, cells: pd.Series, column: Hashable, reason: str) -> None:
    rows = [row if isinstance(row, int | str) else str(row) for row in cells.index.tolist()]
    notes.add(rows, None if column is None else str(column), map(show, cells), reason, routine=True)
