"""What is typical of each cluster."""

from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_table
from risknb.core.columns import Floats, Integers, dates_of, free_name, kind_of
from risknb.core.errors import InputError
from risknb.core.meanings import declare, measured, statements_of, states_in_order


def cluster_profiles(table: Any, labels: Any) -> pd.DataFrame:
    """One row a cluster: its number of `members`, and its typical value in every column.

    That is the median of numbers and dates, the middle level of states that have an order, and
    the most common state otherwise. Gaps and codes for "unknown" are ignored.

    >>> culverts = {"basin": [1, 2, 9, 50], "levee": [True, True, False, False]}
    >>> cluster_profiles(culverts, [0, 0, 0, 1])
             members  basin  levee
    cluster
    0              3    2.0   True
    1              1   50.0  False
    """
    table = as_table(table)
    codes, clusters = cluster_codes(table, labels, len(table))
    profiles: dict[Any, pd.Series] = {
        free_name("members", table.columns): pd.Series(np.bincount(codes))
    }
    for name, column in table.items():
        profiles[name] = typical(column, codes)
    found = pd.DataFrame(profiles).set_axis(pd.Index(clusters, name="cluster"))
    return declare(found, statements_of(table))


def cluster_codes(table: Any, labels: Any, rows: int) -> tuple[Integers, pd.Index]:
    """A code from 0 for each row's cluster, and the sorted labels. A Series is matched by index."""
    if isinstance(labels, pd.Series) and isinstance(table, pd.DataFrame):
        is_reordered = table.index.is_unique and not labels.index.equals(table.index)
        if is_reordered and labels.index.is_unique and table.index.isin(labels.index).all():
            labels = labels.loc[table.index]
    if np.shape(labels) != (rows,) or pd.isna(np.asarray(labels)).any():
        raise InputError(f"The labels must name one cluster for each of the {rows:,} rows.")
    codes, clusters = pd.factorize(pd.Series(labels), sort=True)
    return codes.astype(np.intp), clusters


def typical(column: pd.Series, clusters: Integers) -> pd.Series:
    """A column's typical value in each cluster."""
    kind = kind_of(column)
    if kind in {"numeric", "date"}:
        values = dates_of(column) if kind == "date" else pd.Series(measured(column))
        return values.groupby(clusters).median().reset_index(drop=True)
    codes, states, steps = states_in_order(column)
    counts = state_counts(codes, len(states), clusters)
    chosen = counts.argmax(axis=1)
    if steps:
        on_scale = counts[:, :steps]
        middle = (on_scale.cumsum(axis=1) * 2 >= on_scale.sum(axis=1, keepdims=True)).argmax(axis=1)
        chosen = np.where(on_scale.sum(axis=1) * 2 >= counts.sum(axis=1), middle, chosen)
    # Taking a member's own cell keeps the dtype.
    example = np.zeros(len(states) + 1, dtype=np.intp)
    example[codes] = np.arange(len(codes))
    cells: pd.Series = column.iloc[example[chosen]].reset_index(drop=True)
    return cells.where(counts.sum(axis=1) > 0)


def state_counts(codes: Integers, states: int, clusters: Integers) -> Integers:
    """Members by cluster and state, shape (clusters, states + 1). The last column is always 0."""
    shape = (clusters.max() + 1, states + 1)
    cells = (clusters * shape[1] + codes)[codes >= 0]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def quartiles(numbers: Floats, clusters: Integers) -> Floats:
    """Minimum, quartiles and maximum in each cluster, shape (clusters, 5); NaN if all are gaps."""
    found = pd.Series(numbers).groupby(clusters).quantile(np.linspace(0, 1, 5))
    return np.asarray(found, dtype=np.float64).reshape(-1, 5)
