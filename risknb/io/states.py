"""A column's cells as states: yes and no, or words that may be spelt in several ways."""

import re
import unicodedata
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from risknb.core.columns import YES_NO
from risknb.core.meanings import meaning_of
from risknb.io.cells import SAMPLE, Cells
from risknb.io.grid import lengths, text_series

_BINARY = YES_NO | {"ja": True, "nein": False, "oui": True, "non": False, "sì": True, "sí": True}
_BINARY |= {"si": True, "wahr": True, "falsch": False}
# Alone these may be codes, such as the NBI's N for "not applicable".
_LETTERS = {"y": True, "n": False}
_TICKS = {"x", "✓", "✔"}
_ANSWERS = _BINARY | _LETTERS | dict.fromkeys(_TICKS, True)
_MOST_STATES = 1000


def as_answers(cells: Cells) -> pd.Series | None:
    """The column as booleans, or None if it is not one of yes and no."""
    if not (answers := cells.all_read(lambda cell: _ANSWERS.get(cell.casefold()))):
        return None
    words = {cell.casefold() for cell in answers}
    only_says_yes = all(answers.values()) and words != {"x", "y"}
    if only_says_yes and "" in cells.gaps and not cells.is_own_export:
        cells.note({""}, "blank where the others say yes, so read as no")
        answers[""] = False
    elif words & _TICKS or (len(words) == 1 and words <= _LETTERS.keys()):
        return None
    return cells.spread(answers, "boolean" if cells.gaps - answers.keys() else "bool")


def usual_spellings(cells: Cells) -> dict[str, str]:
    """The commonest spelling for each rarer one of a state: STEEL and steel are Steel."""
    is_varied = len(cells.sample) > 0.75 * SAMPLE or len(cells.coded.dictionary) > _MOST_STATES
    if is_varied or cells.is_own_export:
        return {}
    spellings = defaultdict(list)
    for cell in filter(None, cells.distinct):
        spellings[_without_spelling(cell)].append(cell)
    if not (groups := [alike for alike in spellings.values() if len(alike) > 1]):
        return {}
    # Judged in one spelling, since eight spellings in eight rows would look like identifiers.
    first = cells.texts[:SAMPLE]
    folded = text_series(pc.utf8_lower(first), lengths(first) == 0).rename(cells.name)
    are_states = meaning_of(folded).role != "identifier"
    times = dict(zip(cells.distinct, np.bincount(cells.coded.indices).tolist(), strict=True))
    changes: dict[str, str] = {}
    kept_apart: set[str] = set()
    for alike in groups:
        usual = max(alike, key=times.__getitem__)
        others = set(alike) - {usual}
        # The case of a single letter, as in a and A, may be all that tells two codes apart.
        if are_states and re.search(r"[^\W\d_]{2}", usual):
            changes |= dict.fromkeys(others, usual)
        else:
            kept_apart |= others
    cells.note(changes, "read as the commonest spelling; text= keeps each one")
    cells.note(kept_apart, "kept apart from another cell that differs only in its spelling")
    return changes


def _without_spelling(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split())
