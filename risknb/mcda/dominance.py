"""Finding, for each asset, the highest-ranked one that is at least as risky in every respect.

Comparing all pairs takes too long with many criteria, since few assets are then dominated. So the
rivals are indexed by bitmaps, as in the bitmap method for skyline queries: for each criterion and
each of a few thresholds, one bit a rival says whether it reaches the threshold. An AND over the
criteria rules out 64 rivals at a time, and only those that remain are compared exactly.
"""

import numpy as np

from risknb.core.columns import Floats, Integers
from risknb.mcda.ranks import TIE

_LEVELS = 32
_BLOCK = 4096  # A block's bitmaps fit the processor's cache, and Ctrl-C is heard between blocks.
_SAMPLE = 2048


def first_dominators(values: Floats, subjects: Integers, limits: Integers) -> Integers:
    """For each subject, the first row that dominates it, or -1.

    A row of `values[row, criterion]` dominates if it is lower on no criterion and higher on one.
    No row from a subject's limit on can do so.
    """
    from risknb.mcda import dominance_loops as loops  # Late, since numba takes a while to load.

    own = values[subjects]
    is_first_twin = np.r_[True, (own[1:] != own[:-1]).any(axis=1)]
    own, limits = own[is_first_twin], limits[is_first_twin]
    thresholds = _thresholds(own - TIE)
    levels = loops.levels_of(own - TIE, thresholds)
    found, pending = np.full(len(own), -1, dtype=np.intp), np.arange(len(own))
    for start in range(0, len(values), _BLOCK):
        pending = pending[(found[pending] < 0) & (limits[pending] > start)]
        if not len(pending):
            break
        block = values[start : start + _BLOCK]
        bits = loops.rows_reaching(block, thresholds)
        rows = loops.first_dominators(block, bits, own, levels, pending, TIE)
        found[pending] = np.where(rows < 0, -1, start + rows)
    dominators: Integers = found[np.cumsum(is_first_twin) - 1]
    return dominators


def _thresholds(values: Floats) -> Floats:
    """For each criterion, −∞ and then quantiles of the values, shape (criteria, levels)."""
    ordered = np.sort(values[:: len(values) // _SAMPLE + 1], axis=0)
    thresholds = ordered[np.arange(_LEVELS) * len(ordered) // _LEVELS]
    thresholds[0] = -np.inf
    return np.ascontiguousarray(thresholds.T)
