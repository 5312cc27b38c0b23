"""Models, labels and tables as JSON values, with their types kept. No stored code is run."""

import dataclasses
import datetime
import math
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from risknb.core.checks import plain
from risknb.core.columns import ORIGIN, entries_of, without_dictionary
from risknb.core.errors import InputError
from risknb.core.meanings import declare, meaning_of, statements_of

RECORDS: dict[str, dict[str, type["Record"]]] = {}
"""The classes by name, then by module. A name that two share is neither written nor read."""
_MOST_UNUSED_CATEGORIES = 100


class Record:
    """A value that a saved file may hold, under its class's name. By default, a dataclass."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith("risknb."):
            RECORDS.setdefault(cls.__name__, {})[cls.__module__] = cls

    def _to_fields(self) -> dict[str, Any]:
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {field.name: getattr(self, field.name) for field in fields}

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> Self:
        return cls(**fields)


def encode(value: Any) -> Any:
    """The value in JSON's types. What JSON lacks becomes an object with a `$type`."""
    value = plain(value)
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else _tagged("float", value=str(value))
        case _ if value is pd.NA or value is pd.NaT:
            return None
        case Record() if [*RECORDS.get(type(value).__name__, ())] == [type(value).__module__]:
            return _tagged(type(value).__name__, **value._to_fields())
        case list() | tuple():
            return [encode(item) for item in value]
        case Mapping() if all(isinstance(key, str) and key != "$type" for key in value):
            return {key: encode(item) for key, item in value.items()}
        case Mapping():
            return _tagged("mapping", value=list(value.items()))
        case datetime.datetime():
            return _tagged("time", value=value.isoformat())
        case datetime.date():
            return _tagged("date", value=value.isoformat())
        case datetime.timedelta():
            return _tagged("duration", value=pd.Timedelta(value).isoformat())
        case pd.Interval():
            return _tagged("interval", left=value.left, right=value.right, closed=value.closed)
        case np.ndarray():
            return _tagged("array", dtype=value.dtype.str, values=value.tolist())
        case pd.DataFrame():
            return _encode_table(value)
    raise InputError(f"{value!r} is a {type(value).__name__}, which cannot be saved. Make it text.")


def decode(stored: Any) -> Any:
    """The value that `encode` was given, with tuples for lists."""
    if isinstance(stored, list):
        return tuple(decode(item) for item in stored)
    if not isinstance(stored, dict):
        return stored
    fields = {key: decode(item) for key, item in stored.items()}
    name = fields.pop("$type", None)
    if name is None:
        return fields
    if name in _SIMPLE:
        return _SIMPLE[name](fields["value"])
    if name in _COMPOUND:
        return _COMPOUND[name](**fields)
    (record,) = RECORDS[name].values()
    return record._from_fields(fields)


def _tagged(tag: str, /, **fields: Any) -> dict[str, Any]:
    return {"$type": tag} | {key: encode(item) for key, item in fields.items()}


def _encode_table(table: pd.DataFrame) -> dict[str, Any]:
    """The cells, their origin and their meanings. Other `attrs` may speak of rows that are gone."""
    origin = {ORIGIN: table.attrs[ORIGIN]} if ORIGIN in table.attrs else {}
    described = pd.DataFrame(columns=table.columns)
    levels = [table.index.get_level_values(level) for level in range(table.index.nlevels)]
    return _tagged(
        "table",
        index=[_encode_column(level) for level in levels],
        columns=[_encode_column(column) for _, column in table.items()],
        attrs=origin | declare(described, statements_of(table)).attrs,
    )


def _encode_column(column: pd.Series | pd.Index) -> dict[str, Any]:
    column = without_dictionary(pd.Series(column))
    if isinstance(column.dtype, pd.CategoricalDtype):
        if _lists_other_rows(column):
            column = column.cat.remove_unused_categories()
        return {
            "name": column.name,
            "categories": _encode_column(column.cat.categories),
            "ordered": column.cat.ordered,
            "values": pd.Categorical(column).codes.tolist(),
        }
    values = entries_of(column)
    return {"name": column.name, "dtype": str(column.dtype), "values": values}


def _lists_other_rows(column: pd.Series) -> bool:
    """Whether a column's categories are no scale, but names from the table that it was cut from."""
    if column.cat.ordered:
        return False
    if len(column.cat.categories) > _MOST_UNUSED_CATEGORIES or column.dropna().is_unique:
        return True
    return meaning_of(column.astype(object)).why_not_a_feature is not None


def _decode_column(stored: dict[str, Any]) -> pd.Series:
    values, name = list(stored["values"]), stored["name"]
    if "categories" not in stored:
        return pd.Series(values, dtype=_column_dtype(stored["dtype"]), name=name)
    states = pd.Index(_decode_column(stored["categories"]))
    return pd.Series(pd.Categorical.from_codes(values, states, stored["ordered"]), name=name)


def _column_dtype(name: str) -> Any:
    try:
        dtype = pd.api.types.pandas_dtype(str(name))
    except ImportError as error:
        raise InputError(f"Its {name} column needs pyarrow: pip install pyarrow") from error
    return _narrow(dtype) if isinstance(dtype, np.dtype) else dtype


def _narrow(dtype: np.dtype[Any]) -> Any:
    """A stored dtype. One with wide items would let a few bytes ask for gigabytes."""
    if dtype.kind != "U" and dtype.itemsize > 8:
        raise InputError(f"No saved array has the dtype {dtype}.")
    return str if dtype.kind == "U" else dtype


def _decode_table(index: Any, columns: Any, attrs: Any) -> pd.DataFrame:
    levels = [_decode_column(level) for level in index]
    table = pd.DataFrame({column["name"]: _decode_column(column) for column in columns})
    table.index = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(levels[0])
    table.attrs = attrs
    return declare(table, statements_of(table))  # Stated afresh, so that they survive joins.


_SIMPLE: dict[str, Callable[..., Any]] = {
    "float": float,
    "mapping": dict,
    "time": pd.Timestamp,
    "date": datetime.date.fromisoformat,
    "duration": pd.Timedelta,
}
_COMPOUND: dict[str, Callable[..., Any]] = {
    "interval": pd.Interval,
    "array": lambda dtype, values: np.array(values, dtype=_narrow(np.dtype(dtype))),
    "table": _decode_table,
}
