"""Reading inspectors' ratings as states, and their times as steps."""

import datetime
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_number, plain
from risknb.core.columns import Floats, Integers, kind_of, numbers_of, states_of
from risknb.core.errors import InputError
from risknb.core.meanings import Meaning, meaning_of
from risknb.core.wording import listing

BLANK, UNKNOWN = -1, -2
YEAR = pd.Timedelta(days=365.25)


def states_from(ratings: pd.Series, states: Any) -> tuple[Integers, tuple[Hashable, ...]]:
    """Each rating's state as a code, or `BLANK` or `UNKNOWN`; and the states, best first."""
    meaning, (codes, found) = meaning_of(ratings), states_of(ratings)
    if states is None:
        states = _best_first(meaning, found)
    if not pd.api.types.is_list_like(states, allow_sets=False):
        raise InputError(f"states is {states!r}. Give a list or dict, from best to worst.")
    groups = list(states.items()) if isinstance(states, Mapping) else [(s, [s]) for s in states]
    names = tuple(plain(name) for name, _ in groups)
    if len(names) < 2 or len(set(names)) < len(names):
        raise InputError(f"The states are {list(names)}. Give two or more, each once.")
    members = [list(each) if pd.api.types.is_list_like(each) else [each] for _, each in groups]
    lookup = []
    for rating in found:
        if rating in meaning.unknown and not any(rating in group for group in members):
            lookup.append(BLANK)
            continue
        fits = [at for at, group in enumerate(members) if any(_is(rating, each) for each in group)]
        if len(fits) > 1:
            raise InputError(
                f"Rating {rating!r} belongs to {listing(names[at] for at in fits)}. Keep it in one."
            )
        lookup.append(fits[0] if fits else UNKNOWN)
    if max(lookup, default=UNKNOWN) < 0:
        raise InputError(
            f"No rating is one of the states {listing(names)}: the table has "
            f"{listing(found) or 'only blanks'}. Give states as the table spells them."
        )
    return np.array([*lookup, BLANK], dtype=np.intp)[codes], names


def _best_first(meaning: Meaning, found: list[Hashable]) -> list[Hashable]:
    """The column's own scale. Ordered categories with no known worse end start at the best."""
    scale = list(meaning.order)
    if not scale:
        numbers = {number_in(rating) for rating in found if rating not in meaning.unknown}
        in_order = sorted(number for number in numbers if number is not None)
        scale = [int(number) if number.is_integer() else number for number in in_order]
    if not scale or not (meaning.worse or kind_of(meaning.column) == "ordinal"):
        raise InputError(
            f"Nothing says which of the ratings {listing(found)} is best. Give states from best "
            "to worst, as in states=[9, 8, 7] or states={'good': [9, 8, 7], 'fair': [6, 5]}."
        )
    return scale[::-1] if meaning.worse == "low" else scale


def steps_from(times: pd.Series, step: Any) -> Floats:
    """Times, which are numbers or dates, in steps from some origin. NaN marks a gap."""
    if kind_of(times) != "date":
        try:
            numbers = numbers_of(times)
        except InputError as error:
            raise InputError(f"{error} If they are dates, apply pandas.to_datetime.") from None
        return numbers / as_number(1 if step is None else step, "step", 1e-12)
    try:
        is_duration = isinstance(step, str | datetime.timedelta | np.timedelta64)
        length = pd.Timedelta(step) if is_duration else YEAR if step is None else pd.NaT
    except ValueError:
        length = pd.NaT
    if not isinstance(length, pd.Timedelta) or length < pd.Timedelta(seconds=1):
        raise InputError(
            f"step is {step!r}, and column {times.name!r} holds dates. Give a duration such as "
            "'30D', or leave it out for a year."
        )
    return numbers_of(times) / (length / pd.Timedelta(days=1))


def number_in(value: Any) -> float | None:
    """The finite number that a value is or spells, if any."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return number if np.isfinite(number) else None


def _is(rating: Any, member: Any) -> bool:
    # One stray "N" makes a column text, so "7" and 7.0 are the same rating.
    number = number_in(rating)
    if isinstance(member, pd.Interval) and number is not None:
        return number in member
    return bool(rating == member) or (number is not None and number == number_in(member))
