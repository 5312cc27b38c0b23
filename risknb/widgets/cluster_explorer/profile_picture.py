"""The profile table, as the browser draws it."""

from typing import TypedDict

import numpy as np
import pandas as pd

from risknb.clustering.features import amounts_of, default_kind
from risknb.clustering.profiles import quartiles, state_counts, typical
from risknb.core.columns import Floats, Integers, kind_of
from risknb.core.meanings import Meaning, states_in_order, without_codes
from risknb.core.wording import show
from risknb.widgets.cluster_explorer.analysis import Analysis
from risknb.widgets.cluster_explorer.reading import Reading


class Distribution(TypedDict, total=False):
    """One column within one cluster: a box plot for numbers, and shares for states."""

    detail: str
    box: tuple[float, float, float, float, float]
    """Minimum, quartiles and maximum, as shares of the column's axis."""
    share: float
    """The share of members that say yes, or that are in the state shown."""
    levels: list[float] | None
    """The share of each state, if they have an order."""


class Cell(Distribution):
    """A distribution, with its typical entry and the share that is missing."""

    text: str
    missing: float


class ProfileColumn(TypedDict):
    """A column that was clustered on, with a cell for each cluster."""

    name: str
    note: str
    kind: str
    """One of the kinds that the Gower distance knows, or "binary"."""
    cells: list[Cell]


class ProfileRow(TypedDict):
    """A cluster."""

    size: int
    spread: float
    """The mean distance to the medoid."""
    width: float | None
    """The mean silhouette width."""
    medoid: str
    beside: str


class Profiles(TypedDict):
    """The profile table."""

    rows: list[ProfileRow]
    columns: list[ProfileColumn]


def draw_profiles(analysis: Analysis, k: int, reading: Reading) -> Profiles:
    """A row a cluster, with a picture for each column that was clustered on."""
    labels, sweep = analysis.labels(k), analysis.sweep
    partition, weights = sweep.partitions[k], sweep.points.weights
    sizes = np.bincount(labels)
    spreads = np.bincount(partition.labels, partition.distances * weights) / sizes
    rows = analysis.medoid_rows(k)
    medoids, beside = reading.names.at(rows), reading.names.beside(rows)
    return {
        "rows": [
            {
                "size": int(sizes[cluster]),
                "spread": float(spreads[cluster]),
                "width": None if np.isnan(width) else float(width),
                "medoid": medoids[cluster],
                "beside": beside[cluster],
            }
            for cluster, width in enumerate(sweep.cluster_widths[k])
        ],
        "columns": [_column(reading.meanings[name], labels) for name in analysis.treatments],
    }


def _column(meaning: Meaning, labels: Integers) -> ProfileColumn:
    column = meaning.column
    kind = "binary" if kind_of(column) == "binary" else default_kind(meaning)
    is_angle = kind == "numeric" and kind_of(column) == "nominal"
    usual = typical(pd.Series(amounts_of(column)) if is_angle else column, labels)
    gaps = np.bincount(labels, without_codes(column).isna()) / np.bincount(labels)
    if kind == "numeric":
        distributions, note = _ranges(column, labels)
    else:
        distributions, note = _shares(column, labels, usual, kind), ""
    cells: list[Cell] = [
        {**distribution, "text": text, "missing": float(gap)}
        for distribution, text, gap in zip(distributions, _texts(usual), gaps, strict=True)
    ]
    return {
        "name": meaning.label,
        "note": ", ".join(filter(None, [meaning.unit, note])),
        "kind": kind,
        "cells": cells,
    }


def _texts(values: pd.Series) -> list[str]:
    """Whole numbers from 100, and with separators in all of a column that holds no years."""
    sizes = [abs(each) if isinstance(each, int | float) else 0 for each in values]
    comma = "," if any(size >= 10_000 for size in sizes) else ""
    return [
        f"{value:{comma}.0f}".replace("-", "−") if 100 <= size < 1e15 else show(value)
        for value, size in zip(values, sizes, strict=True)
    ]


def _ranges(column: pd.Series, labels: Integers) -> tuple[list[Distribution], str]:
    """Box plots on one axis for the column, logarithmic where a few values dwarf the rest."""
    numbers = amounts_of(column)
    five = quartiles(numbers, labels)
    if np.isnan(five).all():
        return [{} for _ in five], ""
    low, most, high = np.nanquantile(numbers, [0, 0.75, 1])
    is_skewed = low >= 0 and 0 < (most - low) * 8 < high - low

    def placed(values: Floats) -> Floats:
        shift = 0 if low > 0 else 1
        return np.log(values + shift) if is_skewed else values

    start, end = placed(np.array([low, high]))
    places = (placed(five) - start) / (end - start or 1)
    is_date = kind_of(column) == "date"
    cells: list[Distribution] = [
        {}
        if np.isnan(values[0])
        else {
            "box": box.round(4).tolist(),
            "detail": ""
            if is_date
            else "{} to {}; middle half {} to {}".format(*map(show, values[[0, 4, 1, 3]])),
        }
        for values, box in zip(five, places, strict=True)
    ]
    return cells, "log scale" if is_skewed else ""


def _shares(column: pd.Series, labels: Integers, usual: pd.Series, kind: str) -> list[Distribution]:
    codes, states, steps = states_in_order(column)
    counts = state_counts(codes, len(states), labels)[:, :-1]
    shares = counts / np.bincount(labels)[:, np.newaxis]
    occurring = counts.any(axis=0) & (np.arange(len(states)) < steps)
    cells: list[Distribution] = []
    for row, value in zip(shares, usual, strict=True):
        leading = [at for at in np.argsort(-row, kind="stable")[:4] if row[at]]
        shown = True if kind == "binary" else value
        is_known = not pd.isna(shown) and shown in states
        cells.append(
            {
                "share": float(row[states.index(shown)]) if is_known else 0.0,
                "levels": row[occurring].round(4).tolist() if kind == "ordinal" else None,
                "detail": ", ".join(f"{show(states[at])} {row[at]:.0%}" for at in leading),
            }
        )
    return cells
