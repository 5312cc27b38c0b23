"""Columns turned into the numbers that distances are computed from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice, as_number
from risknb.core.columns import (
    NOT_APPLICABLE,
    YES_NO,
    Floats,
    dates_of,
    extremes,
    kind_of,
    states_of,
)
from risknb.core.errors import InputError, warn
from risknb.core.meanings import (
    Meaning,
    column_named,
    meanings_of,
    measured,
    states_in_order,
    stray_numbers,
    without_codes,
)
from risknb.core.meanings.positions import coordinates_of, holds_angles
from risknb.core.wording import listing
from risknb.io.records import Record

Weights = Mapping[Any, float] | None
Kinds = Mapping[Any, str] | None

METRICS = ("gower", "euclidean", "manhattan", "precomputed")
KINDS = ("numeric", "clipped", "ordinal", "nominal", "asymmetric")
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
    unknown: tuple[Hashable, ...] = ()
    cap: float | None = None

    def encode(self, column: pd.Series) -> Floats:
        """Numbers whose difference, capped at 1 unless numeric, is the column's distance."""
        if self.kind in {"numeric", "clipped"}:
            scaled = self._offsets(without_codes(column, self.unknown)) / self.span
            return scaled.clip(0, 1) if self.kind == "clipped" else scaled
        rows, states = states_of(column)
        codes = dict.fromkeys(self.unknown, np.nan) | dict(
            zip(self.states, self.codes, strict=True)
        )
        return np.array([*(codes.get(state, 2 * _APART) for state in states), np.nan])[rows]

    def _offsets(self, column: pd.Series) -> Floats:
        try:
            if kind_of(column) != "date":
                top = np.inf if self.cap is None else self.cap
                return np.minimum(amounts_of(column), top) - float(self.low)
            days = (dates_of(column) - self.low) / pd.Timedelta(days=1)
        except TypeError:
            if not column.count():  # Gaps alone have no type.
                return np.full(len(column), np.nan)
            raise InputError(
                f"Column {self.column!r} holds {column.dtype}, but was fitted to values like "
                f"{self.low}. Give it the type that it had then."
            ) from None
        return np.asarray(days, dtype=np.float64)


def amounts_of(column: pd.Series) -> Floats:
    """What a column measures, as numbers: without its codes, and angles in text as degrees."""
    return coordinates_of(column) if holds_angles(column) else measured(column)


def non_features(meanings: Mapping[Hashable, Meaning]) -> dict[Hashable, str]:
    """What each column is that does not describe its rows. Positions do, if nothing else does."""
    reasons = {name: why for name, each in meanings.items() if (why := each.why_not_a_feature)}
    if len(reasons) < len(meanings):
        return reasons
    return {name: why for name, why in reasons.items() if meanings[name].role != "position"}


def fit_features(
    table: pd.DataFrame, metric: str, weights: Weights, kinds: Kinds
) -> tuple[Feature, ...]:
    """A feature for each column that takes part. Identifiers do so only when they are named."""
    weights, kinds = by_column(table, weights, "weights"), by_column(table, kinds, "kinds")
    meanings = meanings_of(table)
    unnamed = meanings.keys() - weights.keys() - kinds.keys()
    reasons = non_features(meanings) if unnamed else {}
    features, left_out = [], []
    for name, meaning in meanings.items():
        if name in unnamed and name in reasons:
            left_out.append(f"{name!r} ({reasons[name]})")
        elif weight := as_number(weights.get(name, 1), f"The weight of {name!r}", least=0):
            fit = _gower_feature if metric == "gower" else _plain_feature
            features.append(fit(meaning, weight, kinds.get(name)))
    advice = "To use such a column, give it a weight, as in weights={name: 1}."
    if not features:
        why = f"{', '.join(left_out)} cannot describe a row. {advice}" if left_out else ""
        raise InputError(f"No column is left to measure distances on. {why or 'All weigh 0.'}")
    if left_out:
        warn(f"Left out of the distances: {', '.join(left_out)}. {advice}")
    return tuple(features)


def by_column(table: pd.DataFrame, given: Any, name: str) -> dict[Any, Any]:
    """An option that is given by column, under the table's own spelling of each name."""
    if given is None:
        return {}
    if not isinstance(given, Mapping | pd.Series):
        raise InputError(f"{name} is a {type(given).__name__}. Give a dict by column name.")
    return {column_named(table, column): value for column, value in given.items()}


def is_plain(meaning: Meaning) -> bool:
    """Whether a column is numbers without gaps, as Euclidean and Manhattan distances need."""
    column = meaning.column
    has_gaps = column.hasnans or bool(meaning.unknown and column.isin(meaning.unknown).any())
    return kind_of(column) in {"numeric", "binary"} and not has_gaps


def default_kind(meaning: Meaning) -> str:
    """The kind that a column's dtype and meaning give it."""
    column = meaning.column
    found = kind_of(column)
    if found in {"numeric", "date"} or (meaning.role == "position" and holds_angles(column)):
        return "numeric"
    return "ordinal" if meaning.order else "nominal"


def _plain_feature(meaning: Meaning, weight: float, kind: str | None) -> Feature:
    name = meaning.column.name
    if kind or not is_plain(meaning):
        raise InputError(
            f"Column {name!r} is not plain numbers without gaps, as Euclidean and Manhattan "
            "distances need. Use metric='gower', which takes mixed columns and gaps."
        )
    return Feature(name, "numeric", weight, unknown=meaning.unknown, cap=meaning.cap)


def _gower_feature(meaning: Meaning, weight: float, kind: str | None) -> Feature:
    column = meaning.column
    kind = as_choice(kind or default_kind(meaning), "column kind", KINDS)
    feature = Feature(column.name, kind, weight, unknown=meaning.unknown)
    if kind in {"numeric", "clipped"}:
        values = amounts_of(column)
        if kind == "clipped":
            values = values[~stray_numbers(values)]
        low, high = np.nan_to_num(extremes(values)).tolist()
        is_date = kind_of(column) == "date"
        start = dates_of(column).min() + pd.Timedelta(days=low) if is_date else low
        return replace(feature, low=start, span=high - low or 1.0, cap=meaning.cap)
    rows, states, steps = states_in_order(column)
    codes = np.arange(len(states), dtype=np.float64)
    if kind == "asymmetric":
        codes = _presence(column, states)
    elif kind == "ordinal":
        on_scale = codes < steps if steps else np.array([s != NOT_APPLICABLE for s in states], bool)
        places = np.cumsum(on_scale)
        seen = places[on_scale & np.isin(codes, rows)]
        scaled = (places - seen.min()) / (np.ptp(seen) or 1) if len(seen) else codes
        codes = np.where(on_scale, scaled, _APART)
    return replace(feature, states=tuple(states), codes=tuple(codes.tolist()))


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
