"""The kernels' work for one choice of columns. Every k comes from it without more waiting."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from risknb.clustering.embedding import embed
from risknb.clustering.partition import (
    SAMPLE_SIZE,
    Partition,
    Points,
    partitions,
    too_many_clusters,
)
from risknb.clustering.spaces import between, space_of
from risknb.clustering.sweep import Sweep, score_partitions
from risknb.core.columns import Floats, Integers
from risknb.core.errors import InputError
from risknb.core.progress import Progress
from risknb.widgets.cluster_explorer.reading import Treatment

MOST_ON_MAP = 20_000


@dataclass(frozen=True)
class Fitted:
    """The partition of an estimator that the user fitted."""

    labels: tuple[int, ...]
    medoids: tuple[int, ...]

    @classmethod
    def of(cls, estimator: Any, rows: int) -> Self:
        """Read scikit-learn-extra's attributes, and check them against the table."""
        if not all(hasattr(estimator, name) for name in ("labels_", "medoid_indices_")):
            raise InputError(
                f"The estimator, a {type(estimator).__name__}, has no labels_ and medoid_indices_. "
                "Give a fitted KMedoids. To set the number of clusters, write k=."
            )
        labels, medoids = np.asarray(estimator.labels_), np.asarray(estimator.medoid_indices_)
        if labels.shape != (rows,):
            raise InputError(
                f"The estimator was fitted to {len(labels):,} rows, but the table has {rows:,}. "
                "Give the table that it was fitted to."
            )
        clusters = np.arange(len(medoids))
        if len(medoids) < 2 or {*labels} != {*clusters} or (labels[medoids] != clusters).any():
            raise InputError("The estimator needs two or more clusters, each holding its medoid.")
        return cls(tuple(labels.tolist()), tuple(medoids.tolist()))


@dataclass(frozen=True)
class Analysis:
    """The sweep over k, and where its points lie on the map."""

    treatments: Mapping[Hashable, Treatment]
    ks: tuple[int, ...]
    sweep: Sweep
    mapped: Integers
    coordinates: Floats
    drawings: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        treatments: Mapping[Hashable, Treatment],
        ks: tuple[int, ...],
        settings: tuple[str, int],
        fitted: Fitted | None,
        progress: Progress,
    ) -> Self:
        """`settings` are the metric and the seed. `fitted` stands in for its k."""
        metric, seed = settings
        weights = {name: each.weight for name, each in treatments.items()}
        kinds = {name: each.kind for name, each in treatments.items() if each.kind}
        space = space_of(table[list(treatments)], metric, weights, kinds)
        points = Points.of(space, groups=np.array(fitted.labels) if fitted else None)
        found = partitions(points, ks, SAMPLE_SIZE, seed, progress)
        found = {k: found[k] for k in ks if k in found}
        if fitted:
            medoids = points.of_row[list(fitted.medoids)]
            labels = np.array(fitted.labels)[points.first_row]
            distances = between(points.space.take(medoids), points.space)
            own = distances[labels, np.arange(len(labels))]
            found = dict(sorted((found | {len(medoids): Partition(medoids, labels, own)}).items()))
        if not found:
            raise too_many_clusters(ks[0], points, SAMPLE_SIZE)
        sweep = score_partitions(points, found, SAMPLE_SIZE, seed, progress)
        every_medoid = np.concatenate([partition.medoids for partition in found.values()])
        mapped = np.union1d(points.sample(MOST_ON_MAP, seed)[0], every_medoid)
        return cls(treatments, ks, sweep, mapped, embed(points, mapped, seed))

    def labels(self, k: int) -> Integers:
        """Each row's cluster."""
        return self.sweep.partitions[k].labels[self.sweep.points.of_row]

    def medoid_rows(self, k: int) -> Integers:
        """The position in the table of each cluster's medoid."""
        return self.sweep.points.first_row[self.sweep.partitions[k].medoids]
