"""The compiled loops of the dominance check."""

import numpy as np
from numpy.typing import NDArray

from risknb.core.columns import Floats, Integers
from risknb.core.compiled import compiled

Bits = NDArray[np.uint64]


@compiled
def rows_reaching(block: Floats, thresholds: Floats) -> Bits:
    """`bits[criterion, level]`: the set of rows that are at least `thresholds[criterion, level]`.

    Each criterion's thresholds rise from −∞. Row r of the block is bit r % 64 of word r // 64.
    """
    criteria, levels = thresholds.shape
    bits = np.zeros((criteria, levels, (len(block) + 63) // 64), dtype=np.uint64)
    for row in range(len(block)):
        for criterion in range(criteria):
            level = _level_of(block[row, criterion], thresholds[criterion])
            bits[criterion, level, row // 64] |= np.uint64(1) << np.uint64(row % 64)
    for level in range(levels - 2, -1, -1):
        bits[:, level] |= bits[:, level + 1]
    return bits


@compiled
def levels_of(values: Floats, thresholds: Floats) -> Integers:
    """The highest threshold that each of `values[row, criterion]` reaches."""
    levels = np.empty(values.shape, dtype=np.intp)
    for row in range(values.shape[0]):
        for criterion in range(values.shape[1]):
            levels[row, criterion] = _level_of(values[row, criterion], thresholds[criterion])
    return levels


@compiled
def first_dominators(
    block: Floats, bits: Bits, subjects: Floats, levels: Integers, pending: Integers, tie: float
) -> Integers:
    """For each pending subject, the first row of the block that dominates it, or -1."""
    found = np.full(len(pending), -1, dtype=np.intp)
    candidates = np.empty(bits.shape[2], dtype=np.uint64)
    for at, subject in enumerate(pending):
        candidates[:] = ~np.uint64(0)
        for criterion in range(block.shape[1]):
            reaching = bits[criterion, levels[subject, criterion]]
            for word in range(len(candidates)):
                candidates[word] &= reaching[word]
        found[at] = _first_among(candidates, block, subjects[subject], tie)
    return found


@compiled
def _first_among(candidates: Bits, block: Floats, subject: Floats, tie: float) -> int:
    for word in range(len(candidates)):
        remaining, row = candidates[word], 64 * word
        while remaining:
            if remaining & np.uint64(1):
                least, most = 0.0, 0.0
                for criterion in range(len(subject)):
                    lead = block[row, criterion] - subject[criterion]
                    least, most = min(least, lead), max(most, lead)
                if least >= -tie and most > tie:
                    return row
            remaining, row = remaining >> np.uint64(1), row + 1
    return -1


@compiled
def _level_of(value: float, thresholds: Floats) -> int:
    reached = 0
    for level in range(len(thresholds)):
        reached += value >= thresholds[level]
    return reached - 1
