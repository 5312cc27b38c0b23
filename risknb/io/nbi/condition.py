"""A structure's condition: the lowest of its ratings, where the file has all that apply to it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.columns import Flags
from risknb.core.wording import count
from risknb.io.nbi.items import Items
from risknb.io.notes import Notes

STRUCTURAL_RATINGS = {
    "deck_rating": "58",
    "superstructure_rating": "59",
    "substructure_rating": "60",
    "culvert_rating": "62",
}
_POOR, _FAIR, _BEST = 4, 6, 9
_CONSEQUENCE = "unless another rating makes it Poor"


def overall_condition(
    items: Items, columns: Mapping[str, Any], is_culvert: Flags, notes: Notes
) -> dict[str, Any]:
    """The columns `lowest_rating` and `condition`, or neither if the file has no ratings.

    A missing rating may be the lowest, so only Poor is certain without it.
    """
    if not any(column in columns for column in STRUCTURAL_RATINGS):
        return {}
    absent = np.full(len(is_culvert), -1, np.int8)
    codes = np.array([columns[c].codes if c in columns else absent for c in STRUCTURAL_RATINGS])
    is_rated = (codes >= 0) & (codes <= _BEST)
    lowest = np.fmin.reduce(np.where(is_rated, codes, np.nan))

    is_culvert_only = (is_culvert | is_rated[-1]) & ~is_rated[:-1].any(axis=0)
    is_lacking = (codes < 0) & np.array([~is_culvert_only] * 3 + [is_culvert])
    for (column, item), lacks in zip(STRUCTURAL_RATINGS.items(), is_lacking, strict=True):
        if item in items:
            reason = f"no rating, so the condition is missing {_CONSEQUENCE}"
            items.note(lacks, item, column, reason, routine=False)
        elif lacks.any():
            notes.add_about_file(
                column,
                f"the file has no item {item} ({column}), so the condition of "
                f"{count(int(lacks.sum()), 'structure')} is missing {_CONSEQUENCE}; "
                "export the file again with that item",
            )
    lowest[is_lacking.any(axis=0) & (lowest > _POOR)] = np.nan
    classes = pd.cut(lowest, [-1, _POOR, _FAIR, _BEST], labels=["Poor", "Fair", "Good"])
    return {"lowest_rating": lowest, "condition": classes}
