"""A column's kind, numbers and states, whatever its dtype. `meanings` says what they stand for."""

from collections.abc import Container, Hashable
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from risknb.core.errors import InputError
from risknb.core.wording import listing

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]
Kind = Literal["numeric", "date", "binary", "ordinal", "nominal"]

NOT_APPLICABLE = "Not applicable"
"""A state of its own: not a gap, and not a step on an ordered scale."""

ORIGIN = "risknb_origin"
"""The key in a table's `attrs` that marks it as generated, which the widgets then show."""

YES_NO = {"yes": True, "no": False, "true": True, "false": False}

LARGEST = 1e30
"""A number beyond this is a code for no data, as in GIS exports, and sums of it would overflow."""


def without_dictionary(column: pd.Series) -> pd.Series:
    """A column of Arrow's categories as one of pandas' own; any other as it is."""
    if not hasattr(getattr(column.dtype, "pyarrow_dtype", None), "ordered"):
        return column
    categories = column.array.__arrow_array__().to_pandas().array
    return pd.Series(categories, column.index, name=column.name)


def kind_of(column: pd.Series) -> Kind:
    """The kind of a column, from its dtype."""
    dtype = column.dtype
    if not isinstance(dtype, np.dtype):
        dtype = without_dictionary(column).dtype
    elif dtype.kind in "iuf":
        return "numeric"
    if dtype == np.dtype(object):
        dtype = column.infer_objects().dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return "ordinal" if dtype.ordered else "nominal"
    if dtype == np.dtype(object):  # It may hold days, or booleans and numbers with gaps.
        held = pd.api.types.infer_dtype(column)
        if held in {"integer", "floating", "mixed-integer-float", "decimal"}:
            return "numeric"
        if held == "date":
            return "date"
        return "binary" if held == "boolean" else "nominal"
    if dtype.kind == "b":
        return "binary"
    if dtype.kind in "Mm":
        return "date"
    return "numeric" if pd.api.types.is_numeric_dtype(dtype) else "nominal"


def numbers_of(column: pd.Series, largest: float = LARGEST) -> Floats:
    """A column's values as floats, with NaN for gaps and dates in days.

    Any beyond ±`largest` is refused. The array may be the column's own: do not write to it.
    """
    is_plain = _is_plain(column)
    if not is_plain and kind_of(column) == "date":
        dates = dates_of(column)
        return np.asarray((dates - dates.min()) / pd.Timedelta(days=1), dtype=np.float64)
    if not is_plain and column.dtype.kind == "c":
        raise InputError(f"Column {column.name!r} holds complex numbers. Give real ones.")
    try:
        # A column of a table made from an array is strided, which slows every later pass.
        values = np.ascontiguousarray(
            column.values if is_plain else column.to_numpy(float, na_value=np.nan), float
        )
    except (TypeError, ValueError, OverflowError):
        text = column.dropna().astype(str)
        text = text[~(pd.to_numeric(text, errors="coerce").abs() <= LARGEST)]
        raise InputError(
            f"Column {column.name!r} should hold numbers, but has {listing(text.unique())} in row "
            f"{listing(text.index, 3)}. Correct or blank those cells."
        ) from None
    if largest < np.inf and np.count_nonzero(beyond := np.abs(values) > largest):
        size = "infinite" if np.isinf(values[beyond]).all() else f"beyond ±{largest:g}"
        raise InputError(
            f"Column {column.name!r} is {size} in row {listing(column.index[beyond], 3)}. "
            "Give a number there, or NaN if it is unknown."
        )
    return values


def dates_of(column: pd.Series) -> pd.Series:
    """A column of the kind "date" in a dtype of dates, where it held Python's own objects."""
    dates = column.infer_objects()
    return pd.to_datetime(dates) if dates.dtype == np.dtype(object) else dates


def extremes(numbers: Floats) -> tuple[float, float]:
    """The smallest and the largest number, ignoring gaps. Both are NaN if there is none."""
    numbers = np.asarray(numbers, dtype=np.float64)
    return float(np.fmin.reduce(numbers, initial=np.nan)), float(
        np.fmax.reduce(numbers, initial=np.nan)
    )


def states_of(column: pd.Series) -> tuple[Integers, list[Hashable]]:
    """A code for each row, -1 at a gap, and the states that the codes stand for, in order."""
    column = without_dictionary(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.asarray(column.cat.codes, dtype=np.intp), column.cat.categories.tolist()
    if column.dtype == np.dtype(bool):  # Two states need no hashing.
        flags = column.to_numpy()
        if 0 < np.count_nonzero(flags) < len(flags):
            return flags.astype(np.intp), [False, True]
    # An array is spared the making of an Index, which is half the time of a short column.
    entries: Any = column.values if _is_plain(column) else column
    try:
        codes, states = pd.factorize(entries, sort=True)
    except (TypeError, NotImplementedError):
        raise InputError(
            f"Column {column.name!r} holds lists or other values that cannot be compared. "
            "Turn them into text, or drop the column."
        ) from None
    return codes.astype(np.intp), states.tolist()


def _is_plain(column: pd.Series) -> bool:
    dtype = column.dtype
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def same_rows(columns: Floats) -> Integers:
    """For `columns[column, row]`, a number that identical rows share, from 0 as they appear.

    >>> same_rows(np.array([[5, 7, 5], [np.nan, 1, np.nan]]))
    array([0, 1, 0])
    """
    groups = np.zeros(columns.shape[1], dtype=np.intp)
    possible = 1
    for column in columns:
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        if possible * len(distinct) >= 2**63:
            groups, possible = pd.factorize(groups)[0], len(groups)
        groups, possible = groups * len(distinct) + codes, possible * len(distinct)
    return pd.factorize(groups)[0]


def entries_of(column: pd.Series | pd.Index) -> list[Any]:
    """A column's entries as Python values, with None for gaps."""
    return [
        None if is_gap else entry
        for entry, is_gap in zip(column.tolist(), column.isna().tolist(), strict=True)
    ]


def free_name(name: str, taken: Container[Any]) -> str:
    """A name for an added column, with underscores until it hides none of the user's."""
    while name in taken:
        name += "_"
    return name
