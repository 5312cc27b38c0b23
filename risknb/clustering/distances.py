"""Square matrices of distances between a table's rows."""

from typing import Any

import numpy as np

from risknb.clustering.features import Kinds, Weights
from risknb.clustering.spaces import between, space_of
from risknb.core.columns import Floats
from risknb.core.errors import InputError

_MOST_ROWS = 30_000


def gower(table: Any, weights: Weights = None, kinds: Kinds = None) -> Floats:
    """Gower's distance between all rows, shape (rows, rows), as R's `daisy` computes it.

    d(i, j) = Σ w_c δ_c d_c / Σ w_c δ_c over the columns c, where δ_c is 0 if either row has a gap,
    or if the column is asymmetric and both rows lack the trait.

    Parameters
    ----------
    weights
        w_c by column name; 1 for the others. A weight of 0 leaves a column out.
    kinds
        By column name, where the dtype and the column's meaning do not say it:

        - "numeric" (numbers, dates): d_c is the difference over the column's range;
        - "clipped": the same, but a number far from all others counts as the nearest of them;
        - "ordinal" (ordered categories, Good/Fair/Poor): as numeric, for the levels' positions;
        - "nominal" (text, categories, booleans): 0 if equal, else 1;
        - "asymmetric": nominal with two states, where a shared "no" says nothing.

    Examples
    --------
    >>> gower({"basin": [0, 5, 10], "levee": [True, True, False]})
    array([[0.  , 0.25, 1.  ],
           [0.25, 0.  , 0.75],
           [1.  , 0.75, 0.  ]])
    """
    return pairwise(table, "gower", weights, kinds)


def pairwise(
    table: Any, metric: str = "gower", weights: Weights = None, kinds: Kinds = None
) -> Floats:
    """Distances between all rows: "gower", or unscaled "euclidean" or "manhattan".

    The last two are √(Σ w_c Δ_c²) and Σ w_c |Δ_c|.

    >>> pairwise([[0, 0], [3, 4]], "euclidean")
    array([[0., 5.],
           [5., 0.]])
    """
    space = space_of(table, metric, weights, kinds)
    if len(space) > _MOST_ROWS:
        raise InputError(
            f"A matrix for {len(space):,} rows needs {len(space) ** 2 * 8 / 1e9:.0f} GB. Give the "
            "table itself to KMedoids or silhouette_sweep, which do without one."
        )
    return between(space, space).astype(np.float64, copy=False)
