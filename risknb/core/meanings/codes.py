"""Numbers that may be no measurements: codes for "unknown", and strays far from all the others."""

import numpy as np

from risknb.core.columns import LARGEST, Flags, Floats, extremes

_NINES = [10.0**digits - 1 for digits in range(2, 11)]
_HIGH_CODES = frozenset([*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9])
_CODES = _HIGH_CODES | {-code for code in _HIGH_CODES} | {-1.0, -9.0}
YEARS = (1600, 2200)
_FEWEST_OTHERS = 5
_FAR = 4
"""A number is far from the others if the gap to them is this many times their whole range."""


def suspected_codes(numbers: Floats) -> tuple[float, ...]:
    """The usual codes for "unknown" that plainly lie outside the other numbers.

    These are a run of nines far from the rest, a negative code among numbers that are never
    negative, and 0 among years. A 999 among traffic counts of every size is a count.

    >>> suspected_codes(np.array([18, 24, 999_999, 96, 15, -1, 36]))
    (-1.0, 999999.0)
    >>> suspected_codes(np.array([120, 999, 4500, 80, 2300, 15_000]))
    ()
    """
    lowest, highest = extremes(numbers)
    may_be_years = lowest == 0 and YEARS[0] <= highest <= YEARS[1]
    if not (may_be_years or _looks_like_code(lowest) or _looks_like_code(highest)):
        return ()
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    is_candidate = np.isin(values, list(_CODES)) | (np.abs(values) > LARGEST)
    if _are_years(values[~is_candidate & (values != 0)]):
        is_candidate |= values == 0
    others, times = values[~is_candidate], counts[~is_candidate]
    if len(others) < 3 or times.sum() < _FEWEST_OTHERS:
        return ()
    reach = _FAR * (others[-1] - others[0])

    def is_outside(code: float, count: int) -> bool:
        if code > others[-1]:
            return bool(code - others[-1] > reach and code > _FAR * others[-1])
        if code == -1 and others[0] == 0:  # A true tail would be thinner than its neighbour.
            return bool(count > times[0])
        return bool(code < others[0] and ((code <= 0 <= others[0]) or others[0] - code > reach))

    candidates = zip(values[is_candidate].tolist(), counts[is_candidate].tolist(), strict=True)
    return tuple(float(code) for code, count in candidates if is_outside(code, count))


def stray_numbers(numbers: Floats) -> Flags:
    """Which numbers, a few or 1% of them, lie far above or far below all the others.

    >>> stray_numbers(np.array([18, 24, 80_132, 96, 15, 36, 48])).tolist()
    [False, False, True, False, False, False, False]
    """
    lowest, highest = extremes(numbers)
    most = max(len(numbers) // 100, min(len(numbers) // 10, 3), 1)
    for origin, farthest, is_beyond in ((lowest, highest, np.greater), (highest, lowest, np.less)):
        # With such a gap, the others all lie within a fifth of the way from their end to a stray.
        is_apart = is_beyond(numbers, origin + (farthest - origin) / (_FAR + 1))
        if not 0 < (apart := np.count_nonzero(is_apart)) <= most:
            continue
        nearest = numbers[is_apart][np.abs(numbers[is_apart] - origin).argmin()]
        if np.count_nonzero(is_beyond(numbers, origin + (nearest - origin) / (_FAR + 1))) > apart:
            continue
        others = numbers[~is_apart & ~np.isnan(numbers)]
        if len(others) >= _FEWEST_OTHERS and len(np.unique(others)) >= 3:
            strays: Flags = is_apart
            return strays
    return np.zeros(len(numbers), dtype=bool)


def _looks_like_code(number: float) -> bool:
    return number in _CODES or abs(number) > LARGEST


def _are_years(values: Floats) -> bool:
    return bool(((values >= YEARS[0]) & (values <= YEARS[1]) & (values % 1 == 0)).all())
