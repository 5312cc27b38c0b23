"""Rows and the distances between them, computed a block at a time and never all at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from risknb.clustering.distance_loops import ASYMMETRIC, CAPPED, NUMERIC, SQUARED, fill_distances
from risknb.clustering.features import METRICS, Feature, Kinds, Weights, fit_features
from risknb.core.checks import as_choice, as_table, plain
from risknb.core.columns import Flags, Floats, Integers, same_rows
from risknb.core.errors import InputError
from risknb.core.meanings import column_named
from risknb.core.parallel import in_parallel
from risknb.core.progress import Progress

Block = NDArray[np.floating[Any]]
_CELLS_PER_TASK = 2_000_000


@dataclass(frozen=True)
class Measure:
    """What the rows of one table share: how each feature counts, and the rows' names."""

    metric: str
    features: tuple[Feature, ...]
    rules: Integers
    weights: Floats
    has_gaps: Flags
    names: pd.Index


@dataclass(frozen=True)
class FeatureSpace:
    """Rows as encoded features, `values[feature, row]`."""

    measure: Measure
    values: Floats
    rows: Integers
    """Each row's position among the names, which only an error needs to look up."""

    @classmethod
    def of(cls, table: pd.DataFrame, metric: str, features: tuple[Feature, ...]) -> Self:
        """A table's rows under features that were fitted, to it or to another table."""
        values = np.array(
            [each.encode(table[column_named(table, each.column)]) for each in features]
        )
        by_kind = {
            "numeric": SQUARED if metric == "euclidean" else NUMERIC,
            "asymmetric": ASYMMETRIC,
        }
        rules = np.array([by_kind.get(feature.kind, CAPPED) for feature in features])
        weights = np.array([feature.weight for feature in features])
        has_gaps = np.isnan(values).any(axis=1)
        measure = Measure(metric, features, rules, weights, has_gaps, table.index)
        return cls(measure, values, np.arange(len(table)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Integers | slice) -> Self:
        """Some of the rows."""
        return type(self)(self.measure, np.ascontiguousarray(self.values[:, rows]), self.rows[rows])

    def duplicates(self) -> Integers:
        """A number for each row, shared by identical rows and counted up as they first appear."""
        return same_rows(self.values)

    def fill(self, targets: Self, out: Block) -> None:
        """Write the distances from these rows to the targets."""
        own, theirs = self.measure, targets.measure
        has_gaps, is_mean = own.has_gaps | theirs.has_gaps, own.metric == "gower"
        fill_distances(self.values, targets.values, own.rules, own.weights, has_gaps, is_mean, out)
        if all(has_gaps) and np.isnan(out).any():
            pairs = [
                (own.names[self.rows[i]], theirs.names[targets.rows[j]])
                for i, j in np.argwhere(np.isnan(out))[:2]
            ]
            first, second = plain(pairs[0] if pairs[0][0] != pairs[0][1] else pairs[-1])
            raise InputError(
                f"Rows {first!r} and {second!r} have no column in common: in each, one of them has "
                "a gap. Add a column that is filled for both, or leave such rows out."
            )


@dataclass(frozen=True)
class MatrixSpace:
    """Rows of a precomputed distance matrix."""

    matrix: Floats
    rows: Integers

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Integers | slice) -> Self:
        """Some of the rows."""
        return replace(self, rows=self.rows[rows])

    def duplicates(self) -> Integers:
        """A number for each row. A matrix is already paid for, so none are merged."""
        return np.arange(len(self))

    def fill(self, targets: Self, out: Block) -> None:
        """Write the distances from these rows to the targets."""
        out[:] = self.matrix[np.ix_(self.rows, targets.rows)]


Space = FeatureSpace | MatrixSpace


def space_of(data: Any, metric: str, weights: Weights = None, kinds: Kinds = None) -> Space:
    """The checked space for a table, or for a square matrix if the metric is "precomputed"."""
    if as_choice(metric, "metric", METRICS) != "precomputed":
        table = as_table(data)
        return FeatureSpace.of(table, metric, fit_features(table, metric, weights, kinds))
    if weights is not None or kinds is not None:
        raise InputError("Column weights and kinds do not apply to a precomputed matrix.")
    matrix = as_distances(data)
    is_square = matrix.shape[0] == matrix.shape[1]
    tolerance = 1e-6 * matrix.max()
    if not is_square or matrix.diagonal().max() > tolerance or _skew(matrix) > tolerance:
        raise InputError(
            f"A precomputed matrix must be square and symmetric, with zeros on its diagonal; this "
            f"one, {matrix.shape[0]} by {matrix.shape[1]}, is not. For a table, use metric='gower'."
        )
    return MatrixSpace(matrix, np.arange(len(matrix)))


def as_distances(data: Any) -> Floats:
    """The data as a matrix of finite distances."""
    try:
        matrix = np.asarray(data, dtype=np.float64)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.ndim != 2 or not matrix.size or not 0 <= matrix.min() <= matrix.max() < np.inf:
        raise InputError("Precomputed distances must be a matrix of finite numbers from 0 up.")
    return matrix


def between(
    sources: Space,
    targets: Space,
    dtype: type[np.floating[Any]] = np.float64,
    progress: Progress | None = None,
) -> Block:
    """All distances from the sources to the targets."""
    out = np.empty((len(sources), len(targets)), dtype=dtype)

    def measure(rows: slice) -> None:
        if progress:
            progress.check()
        fill(sources.take(rows), targets, out[rows])

    if out.size <= _CELLS_PER_TASK:
        fill(sources, targets, out)
    else:
        over_blocks(measure, len(sources), len(targets))
    return out


def fill(sources: Space, targets: Space, out: Block) -> None:
    """Write the distances between two parts of one space."""
    sources.fill(targets, out)  # type: ignore[arg-type]


def over_blocks(work: Callable[[slice], Any], rows: int, columns: int) -> Sequence[Any]:
    """Share the rows of a rows-by-columns job among threads, in blocks."""
    step = max(_CELLS_PER_TASK // columns, 1)
    blocks = [slice(start, start + step) for start in range(0, rows, step)]
    return in_parallel(work, blocks, is_large=len(blocks) > 3)


def _skew(matrix: Floats) -> float:
    starts = range(0, len(matrix), 256)
    return float(
        max(abs(matrix[at : at + 256] - matrix[:, at : at + 256].T).max() for at in starts)
    )
