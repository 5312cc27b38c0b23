"""From rows to k-medoids partitions: collapse identical rows, sample if many, run PAM, assign."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from risknb.clustering.pam import find_medoids
from risknb.clustering.pam_loops import nearest
from risknb.clustering.spaces import Space, between
from risknb.core.columns import Floats, Integers
from risknb.core.errors import InputError
from risknb.core.progress import Progress
from risknb.core.seeds import stream
from risknb.core.wording import count

SAMPLE_SIZE = 10_000
"""PAM sees at most this many distinct rows. Their matrix takes 400 MB."""

_CELLS_AT_A_TIME = 20_000_000


@dataclass(frozen=True)
class Points:
    """A table's distinct rows, each weighing as much as the rows that it stands for."""

    space: Space
    weights: Floats
    first_row: Integers
    of_row: Integers

    @classmethod
    def of(cls, space: Space, sample_weight: Any = None, groups: Integers | None = None) -> Self:
        """Collapse identical rows, within groups if given. No cost or silhouette changes by it."""
        row_weights = _row_weights(sample_weight, len(space))
        of_row = space.duplicates()
        if groups is not None:
            of_row = np.unique(of_row * (groups.max() + 1) + groups, return_inverse=True)[1]
        # The first row that has weight stands for its twins, since it may become a medoid.
        by_weight = np.argsort(row_weights == 0, kind="stable")
        first_row = by_weight[np.unique(of_row[by_weight], return_index=True)[1]]
        return cls(space.take(first_row), np.bincount(of_row, row_weights), first_row, of_row)

    def sample(self, size: int, seed: int) -> tuple[Integers, Floats]:
        """At most `size` points, with weights under which sums over them are unbiased.

        This is priority sampling: heavy points are certain to be drawn.
        """
        points = np.flatnonzero(self.weights)
        weights = self.weights[points]
        if len(points) <= size:
            return points, weights
        priority = weights / (1 - stream(seed).random(len(points)))
        ranked = np.argpartition(-priority, size)
        drawn = np.sort(ranked[:size])
        return points[drawn], np.maximum(weights[drawn], priority[ranked[size]])


@dataclass(frozen=True)
class Partition:
    """Each cluster's medoid, and each point's cluster and distance to that medoid."""

    medoids: Integers
    labels: Integers
    distances: Floats


def partitions(
    points: Points, ks: Sequence[int], sample_size: int, seed: int, progress: Progress
) -> dict[int, Partition]:
    """The partition for each k that the points allow."""
    progress.report("Measuring distances", 0)
    drawn, weights = points.sample(sample_size, seed)
    sample = points.space.take(drawn)
    ks = [k for k in ks if k <= len(drawn)] or [len(drawn)]
    distances = between(sample, sample, np.float32, progress)
    medoids = find_medoids(distances, weights, ks, seed, progress)
    del distances
    found = _assigned(points, [drawn[own] for own in medoids.values()], progress)
    return dict(zip(medoids, found, strict=True))


def _assigned(points: Points, sets: list[Integers], progress: Progress) -> list[Partition]:
    """For each set of medoids, each point joins its nearest. Cluster 0 is the largest.

    Neighbouring ks share most medoids, whose distances are measured once if memory allows.
    """
    progress.check()
    medoids = np.unique(np.concatenate(sets))
    if len(sets) > 1 and len(medoids) * len(points.weights) > _CELLS_AT_A_TIME:
        halves = sets[: len(sets) // 2], sets[len(sets) // 2 :]
        return [each for half in halves for each in _assigned(points, half, progress)]
    distances, found = between(points.space.take(medoids), points.space), []
    for own in sets:
        rows = medoids.searchsorted(np.sort(own))
        sizes = np.bincount(nearest(distances, rows)[0], points.weights, len(rows))
        rows = rows[(-sizes).argsort(kind="stable")]
        labels, least = nearest(distances, rows)  # Again, so that ties fall as in `predict`.
        labels[medoids[rows]] = np.arange(len(rows))
        found.append(Partition(medoids[rows], labels, least))
    return found


def too_many_clusters(k: int, points: Points, sample_size: int) -> InputError:
    """The error for a k that the rows cannot fill."""
    distinct = int(np.count_nonzero(points.weights))
    if k > sample_size and k <= distinct:
        return InputError(f"{k} clusters were asked for from a sample of {sample_size}. Raise it.")
    rows = f"only {count(distinct, 'row')}" if distinct < k else f"fewer than {k} rows"
    reason = "all rows are alike" if distinct == 1 else f"{rows} differ"
    return InputError(f"{k} clusters were asked for, but {reason}. Ask for fewer, or add columns.")


def _row_weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    try:
        weights = np.asarray(sample_weight, dtype=np.float64)
    except (TypeError, ValueError):
        weights = np.empty(0)
    if weights.shape != (rows,) or not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise InputError(
            f"sample_weight must be {count(rows, 'finite number')} from 0 up, one a row, not all 0."
        )
    return weights
