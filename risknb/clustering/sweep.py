"""Choosing the number of clusters by the mean silhouette width."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from risknb.clustering.features import Kinds, Weights
from risknb.clustering.partition import (
    SAMPLE_SIZE,
    Partition,
    Points,
    partitions,
    too_many_clusters,
)
from risknb.clustering.silhouette import widths
from risknb.clustering.spaces import space_of
from risknb.core.checks import as_whole
from risknb.core.columns import Floats
from risknb.core.errors import InputError, warn
from risknb.core.progress import Progress
from risknb.core.seeds import RandomState, seed_from

_FEWEST_SUBJECTS = 2_000
_SMALLEST_SHARE = 0.01
"""A cluster with less than this share of the rows is a few outliers."""


@dataclass(frozen=True, repr=False)
class Sweep:
    """The mean silhouette width for each number of clusters."""

    points: Points
    partitions: Mapping[int, Partition]
    widths: Mapping[int, float]
    cluster_widths: Mapping[int, Floats]
    sampled: bool
    """Whether medoids and widths come from a sample of the rows."""

    @property
    def scores(self) -> pd.Series:
        """The mean width, by k."""
        return pd.Series(self.widths, name="silhouette", dtype=float).rename_axis("k")

    @cached_property
    def best_k(self) -> int:
        """The k with the greatest width; the smallest such k in a tie.

        Setting an outlier apart from all other rows gives a width near 1, and says nothing of
        them. So a k counts only if it gives two real clusters, unless no k does.
        """
        dividing = [k for k in self.widths if self._second_largest(k) >= self._fewest_members]
        return max(dividing or self.widths, key=self.widths.__getitem__)

    @property
    def _fewest_members(self) -> float:
        return max(2, _SMALLEST_SHARE * float(self.points.weights.sum()))

    def _second_largest(self, k: int) -> float:
        return float(np.sort(np.bincount(self.partitions[k].labels, self.points.weights))[-2])

    def __repr__(self) -> str:
        basis = ", from a sample" if self.sampled else ""
        return f"Sweep: best k = {self.best_k}, width {self.widths[self.best_k]:.3f}{basis}"

    def _repr_html_(self) -> str:
        return f"<p>{self!r}</p>{self.scores.to_frame().T.round(3).to_html()}"


def silhouette_sweep(
    table: Any,
    ks: Iterable[int] = range(2, 21),
    *,
    metric: str = "gower",
    weights: Weights = None,
    kinds: Kinds = None,
    sample_size: int = SAMPLE_SIZE,
    random_state: RandomState = 0,
) -> Sweep:
    """Run k-medoids for each k and score it. The options are those of `KMedoids`.

    A k above the number of rows that differ is skipped, with a warning.

    >>> silhouette_sweep({"basin": [1, 2, 3, 50, 51, 52, 90, 91]}, [2, 3, 4]).best_k
    3
    """
    if not isinstance(ks, Iterable) or not (ks := sorted({as_whole(k, "k", 2) for k in ks})):
        raise InputError("ks must list numbers of clusters, such as range(2, 21).")
    points = Points.of(space_of(table, metric, weights, kinds))
    sample_size, seed = as_whole(sample_size, "sample_size", 2), seed_from(random_state)
    sweep = sweep_points(points, ks, sample_size, seed, Progress())
    if skipped := [k for k in ks if k not in sweep.widths]:
        why = too_many_clusters(skipped[0], points, sample_size)
        warn(f"The sweep stops at k = {max(sweep.widths)}. {why}")
    return sweep


def sweep_points(
    points: Points, ks: list[int], sample_size: int, seed: int, progress: Progress
) -> Sweep:
    """The sweep over those of the ks that the points allow."""
    found = partitions(points, ks, sample_size, seed, progress)
    found = {k: found[k] for k in ks if k in found}
    if not found:
        raise too_many_clusters(ks[0], points, sample_size)
    return score_partitions(points, found, sample_size, seed, progress)


def score_partitions(
    points: Points, found: Mapping[int, Partition], sample_size: int, seed: int, progress: Progress
) -> Sweep:
    """Mean widths, overall and by cluster. Beyond the sample size, they are those of a sample."""
    size = len(points.weights)
    sampled = size > sample_size
    affordable = max(sample_size**2 // size, _FEWEST_SUBJECTS)
    subjects, weights = points.sample(affordable, seed + 1)
    labellings = np.array([partition.labels for partition in found.values()])
    measured = widths(points, labellings, subjects, progress).T * weights
    overall = dict(zip(found, (measured.sum(axis=1) / weights.sum()).tolist(), strict=True))
    with np.errstate(invalid="ignore"):  # A small cluster may have no member in the sample.
        by_cluster = {
            k: np.bincount(labels, weighted, k) / np.bincount(labels, weights, k)
            for k, labels, weighted in zip(found, labellings[:, subjects], measured, strict=True)
        }
    return Sweep(points, found, overall, by_cluster, sampled)
