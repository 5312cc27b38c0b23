"""A column's entries as their meaning has them: codes as gaps, and states in their order."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from risknb.core.columns import Integers, states_of, without_dictionary
from risknb.core.meanings.meaning import meaning_of


def without_codes(column: pd.Series, codes: Collection[Hashable] | None = None) -> pd.Series:
    """The column with a gap for each entry that stands for "unknown", or is among `codes`.

    >>> without_codes(pd.Series(["Good", "Not rated", "Poor"])).tolist()
    ['Good', nan, 'Poor']
    """
    codes = meaning_of(column).unknown if codes is None else codes
    if not codes:
        return column
    column = without_dictionary(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        states = column.cat.categories
        return column.cat.remove_categories(states[states.isin(codes)])
    return column.mask(column.isin(codes))


class States(NamedTuple):
    """A column's states. The first `steps` of them are its scale, from the low end to the high."""

    codes: Integers
    """Each row's place among the states, or -1 if its state is unknown."""
    states: list[Hashable]
    steps: int


def states_in_order(column: pd.Series) -> States:
    """A column's known states: those on its scale, if it has one, and then any others.

    >>> states_in_order(pd.Series(["Good", "Not applicable", "Poor", "Unknown"]))
    States(codes=array([ 1,  2,  0, -1]), states=['Poor', 'Good', 'Not applicable'], steps=2)
    """
    meaning = meaning_of(column)
    codes, found = states_of(column)
    if not meaning.order and not meaning.unknown:
        return States(codes, found, 0)
    placed = {*meaning.order, *meaning.unknown}
    states = [*meaning.order, *(state for state in found if state not in placed)]
    places = {state: place for place, state in enumerate(states)}
    moved = np.array([*(places.get(state, -1) for state in found), -1], dtype=np.intp)
    return States(moved[codes], states, len(meaning.order))
