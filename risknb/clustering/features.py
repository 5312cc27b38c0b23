"""Columns turned into the numbers that distances are computed from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice, as_number, require_columns
from risknb.core.columns import (
    NOT_APPLICABLE,
    YES_NO,
    Floats,
    kind_of,
    numbers_of,
    states_of,
)
from risknb.core.errors import InputError, warn
from risknb.core.meanings import meaning_of
from risknb.core.wording import listing
from risknb.io.records import Record

Weights = Mapping[Any, float] | None
Kinds = Mapping[Any, str] | None

METRICS = ("gower", "euclidean", "manhattan", "precomputed")
KINDS = ("numeric", "ordinal", "nominal", "asymmetric")
_APART = -1e9  # Far from every other code, also of a level below those fitted: 1 once capped.


@dataclass(frozen=True)
class Feature(Record):
    """How one column is encoded. It is fitted once, so that new rows get the same scale."""

    column: Hashable
    kind: str
    weight: float
    low: Any = 0.0
    span: float = 1.0
    states: tuple[Hashable, ...] = ()
    codes: tuple[float, ...] = ()

    def encode(self, column: pd.Series) -> Floats:
        """Numbers whose difference, capped at 1 unless numeric, is the column's distance."""
        if self.kind == "numeric":
            return self._offsets(column) / self.span
        rows, states = states_of(column)
        known = dict(zip(self.states, self.codes, strict=True))
        return np.array([*(known.get(state, 2 * _APART) for state in states), np.nan])[rows]

    def _offsets(self, column: pd.Series) -> Floats:
        try:
            if kind_of(column) != "date":
                return numbers_of(column) - float(self.low)
            days = (column.infer_objects() - self.low) / pd.Timedelta(days=1)
        except TypeError:
            if not column.count():  # Gaps alone have no type.
                return np.full(len(column), np.nan)
            raise InputError(
                f"Column {self.column!r} holds {column.dtype}, but was fitted to values like "
                f"{self.low}. Give it the type that it had then."
            ) from None
        return np.asarray(days, dtype=np.float64)


def fit_features(
    table: pd.DataFrame, metric: str, weights: Weights, kinds: Kinds
) -> tuple[Feature, ...]:
    """A feature for each column that takes part. Identifiers do so only when they are named."""
    weights, kinds = _by_column(table, weights, "weights"), _by_column(table, kinds, "kinds")
    features, left_out = [], []
    for name, column in table.items():
        if (
            name not in weights
            and name not in kinds
            and (why := meaning_of(column).why_not_a_feature)
        ):
            left_out.append(f"{name!r} ({why})")
        elif weight := as_number(weights.get(name, 1), f"The weight of {name!r}", least=0):
            fit = _gower_feature if metric == "gower" else _plain_feature
            features.append(fit(column, weight, kinds.get(name)))
    advice = "To use such a column, give it a weight, as in weights={name: 1}."
    if not features:
        why = f"{', '.join(left_out)} cannot describe a row. {advice}" if left_out else ""
        raise InputError(f"No column is left to measure distances on. {why or 'All weigh 0.'}")
    if left_out:
        warn(f"Left out of the distances: {', '.join(left_out)}. {advice}")
    return tuple(features)


def _by_column(table: pd.DataFrame, given: Any, name: str) -> dict[Any, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping | pd.Series):
        raise InputError(f"{name} is a {type(given).__name__}. Give a dict by column name.")
    require_columns(table, given.keys())
    return dict(given.items())


def _plain_feature(column: pd.Series, weight: float, kind: str | None) -> Feature:
    if kind or kind_of(column) not in {"numeric", "binary"} or column.hasnans:
        raise InputError(
            f"Column {column.name!r} is not plain numbers without gaps, as Euclidean and Manhattan "
            "distances need. Use metric='gower', which takes mixed columns and gaps."
        )
    return Feature(column.name, "numeric", weight)


def _gower_feature(column: pd.Series, weight: float, kind: str | None) -> Feature:
    found = kind_of(column)
    default = {"date": "numeric", "binary": "nominal"}.get(found, found)
    kind = as_choice(kind or default, "column kind", KINDS)
    if kind == "numeric":
        values = numbers_of(column)
        values = values[~np.isnan(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
        start = column.infer_objects().min() if found == "date" else low
        return Feature(column.name, kind, weight, start, high - low or 1.0)
    rows, states = states_of(column)
    codes = np.arange(len(states), dtype=np.float64)
    if kind == "asymmetric":
        codes = _presence(column, states)
    elif kind == "ordinal":
        on_scale = np.array([state != NOT_APPLICABLE for state in states], dtype=bool)
        steps = np.cumsum(on_scale)
        seen = steps[on_scale & np.isin(codes, rows)]
        scaled = (steps - seen.min()) / (np.ptp(seen) or 1) if len(seen) else codes
        codes = np.where(on_scale, scaled, _APART)
    return Feature(column.name, kind, weight, states=tuple(states), codes=tuple(codes.tolist()))


def _presence(column: pd.Series, states: list[Hashable]) -> Floats:
    """0 for the state that means "absent", 1 for the other."""
    words = YES_NO | {"0": False, "1": True, "0.0": False, "1.0": True}
    answers = [words.get(str(state).lower()) for state in states]
    if None not in answers:
        return np.array(answers, dtype=np.float64)
    if len(states) != 2:
        raise InputError(
            f"Column {column.name!r} has the states {listing(states)}, but an asymmetric column "
            "needs two: absent, then present. Recode it, or make it nominal."
        )
    return np.array([0.0, 1.0])
