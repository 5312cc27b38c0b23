"""Ranking by a weighted sum of scaled attributes, beside scikit-criteria."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import skcriteria
from skcriteria.agg.simple import WeightedSumModel
from skcriteria.preprocessing.scalers import MinMaxScaler

import risknb as rn
from benchmarks.timing import Line, race

SCORES = dict(zip("abcdefgh", [100, 90, 70, 55, 40, 30, 15, 5], strict=True))


def ours(table: pd.DataFrame) -> Any:
    """From the table to totals and ranks, the model's building included."""
    return rn.mcda.ValueModel.from_table(table, SCORES).evaluate(table)["total"]


def peer(table: pd.DataFrame) -> Any:
    """The same steps in scikit-criteria."""
    weights = np.array(list(SCORES.values())) / sum(SCORES.values())
    matrix = skcriteria.mkdm(table.to_numpy(), [max] * len(SCORES), weights=weights)
    return WeightedSumModel().evaluate(MinMaxScaler("matrix").transform(matrix)).e_.score


def lines() -> Iterator[Line]:
    """The measurements."""
    for rows in (100_000, 100):
        numbers = np.random.default_rng(0).lognormal(size=(rows, len(SCORES)))
        table = pd.DataFrame(numbers, columns=list(SCORES))
        seconds, totals = race({"ours": partial(ours, table), "peer": partial(peer, table)}, 15)
        check = f"totals within {np.abs(totals['ours'] - totals['peer']).max():.0e}"
        task = f"Rank {rows:,} × 8, generated"
        yield Line(task, seconds["ours"], "scikit-criteria", seconds["peer"], check)
    for rows in (10_000, 100_000):
        table = pd.DataFrame(np.random.default_rng(0).random((rows, 20))).add_prefix("x")
        model = rn.mcda.ValueModel.from_table(table, dict.fromkeys(table, 1))
        seconds, found = race({"ours": partial(model.dominance, table)}, 3)
        check = f"{found['ours']['dominated'].sum():,} are dominated"
        yield Line(f"Dominance, {rows:,} × 20, generated", seconds["ours"], check=check)
