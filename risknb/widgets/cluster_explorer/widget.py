"""`ClusterExplorer`: choose the number of clusters, and see what sets each apart."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from risknb.clustering.features import METRICS, Kinds, by_column
from risknb.clustering.partition import SAMPLE_SIZE, too_many_clusters
from risknb.clustering.profiles import cluster_profiles
from risknb.clustering.result import Clustering
from risknb.core.checks import as_choice, as_number, as_table, as_whole, names_in, plain
from risknb.core.errors import InputError
from risknb.core.frozen import FrozenMap
from risknb.core.meanings import column_named
from risknb.core.progress import Progress
from risknb.core.seeds import RandomState, seed_from
from risknb.core.wording import count
from risknb.io.files import PathLike
from risknb.widgets.base import Changes, Input, Result, State, Widget
from risknb.widgets.base.sources import sources_of
from risknb.widgets.cluster_explorer import map_picture
from risknb.widgets.cluster_explorer.analysis import Analysis, Fitted
from risknb.widgets.cluster_explorer.entries import SelectedClusters
from risknb.widgets.cluster_explorer.parts import MapBy, Parts
from risknb.widgets.cluster_explorer.profile_picture import draw_profiles
from risknb.widgets.cluster_explorer.reading import Reading
from risknb.widgets.dots import PointedAt
from risknb.widgets.meanings_picture import Corrections, checked_meanings, corrected

_KEPT_ANALYSES = 6
_MOST_CLUSTERS = 200
_DEFAULTS = {"max_k": 20, "metric": "gower", "kinds": None, "random_state": 0}


class _IfPossible(int):
    """A k to keep when the columns change, unless they leave too few distinct rows for it."""


def _as_clusters(selected: Any) -> tuple[int, ...]:
    clusters = selected if isinstance(selected, Iterable) else [selected]
    return tuple(sorted({as_whole(cluster, "A selected cluster", 0) for cluster in clusters}))


class ClusterExplorer(Widget):
    """k-medoids clusters of a table: the silhouette curve, a map, and each cluster's profile.

    Parameters
    ----------
    estimator
        A fitted k-medoids estimator with `labels_` and `medoid_indices_`, to start from.
    k
        The number of clusters; by default the `best_k` of the silhouette sweep.
    columns
        The columns to cluster on, as a list or with their weights. By default all but
        identifiers, names, positions, free text, exported results, and columns that are constant
        or mostly missing.
    meanings
        By column, what it means where that was inferred wrongly, as `risknb.with_meaning` takes
        it: `{"score": {"unknown": [-1]}}`. The results' tables carry it on.
    selected
        The clusters whose rows make the `selection`.
    max_k
        Where the silhouette curve ends.
    metric, kinds, random_state
        As in `risknb.clustering.KMedoids`.
    remember
        A file that keeps the edits, besides the notebook, and assignments too.

    Examples
    --------
    >>> import risknb as rn
    >>> explorer = rn.ClusterExplorer(rn.datasets.culverts())
    >>> explorer.selected = [0]
    >>> explorer.k, len(explorer.selection)
    (15, 7)
    """

    _name = "cluster_explorer"
    _title = "Cluster explorer"
    _live_only = ("meanings",)
    _outcome: Analysis

    k: Input[int] = Input(check=lambda k: _checked_k(k, "k"))
    columns: Input[Mapping[Hashable, float]] = Input()
    meanings: Input[Corrections] = Input(FrozenMap())
    selected: Input[tuple[int, ...]] = Input(
        (), check=_as_clusters, entries=lambda self: SelectedClusters(self._outcome, self.k)
    )
    map_by: Input[MapBy] = Input("similarity", lasting=False)

    def __init__(
        self,
        table: Any,
        estimator: Any = None,
        *,
        k: int | None = None,
        columns: Iterable[Hashable] | Mapping[Any, float] | None = None,
        meanings: Mapping[Any, Mapping[str, Any]] | None = None,
        selected: Iterable[int] = (),
        max_k: int = 20,
        metric: str | None = None,
        kinds: Kinds = None,
        random_state: RandomState = 0,
        remember: PathLike | None = None,
    ) -> None:
        sources = sources_of("ClusterExplorer", table=table, estimator=estimator)
        self._table = table = as_table(table).copy()
        self._fitted = None if estimator is None else Fitted.of(estimator, len(table))
        own_metric = getattr(estimator, "metric", None)
        metric = metric or (own_metric if own_metric in METRICS[:3] else "gower")
        features = getattr(estimator, "features_", ())
        if features and columns is None:
            columns = {feature.column: feature.weight for feature in features}
            kinds = kinds or estimator.kinds
        self._method = (as_choice(metric, "metric", METRICS[:3]), kinds, seed_from(random_state))
        self._ks = tuple(range(2, _checked_k(max_k, "max_k") + 1))
        chosen_kinds = by_column(table, kinds, "kinds")
        if metric == "gower":  # Widths and spreads are measured as the estimator measured them.
            fitted_kinds = {feature.column: feature.kind for feature in features}
            chosen_kinds = by_column(table, fitted_kinds, "kinds") | chosen_kinds
        self._read = lru_cache(2)(partial(Reading, table, metric=metric, kinds=chosen_kinds))
        stated = checked_meanings(table, meanings)
        weights = self._checked_columns(columns, stated)
        self._first_treatments = self._read(stated).treatments(weights)
        self._analyses: tuple[Analysis, ...] = ()
        self._pointed_at: PointedAt | None = None
        if k is None and self._fitted:
            k = len(self._fitted.medoids)
        inputs = {
            "k": k,
            "columns": None if columns is None else weights,
            "meanings": stated,
            "selected": selected,
        }
        given = dict(zip(_DEFAULTS, (max_k, *self._method), strict=True))
        options = {name: value for name, value in given.items() if value != _DEFAULTS[name]}
        super().__init__(sources, inputs, options, remember)
        if self._fitted:
            self._tell(
                "estimator",
                f"k = {len(self._fitted.medoids)} shows your estimator's clusters. Other k, "
                f"widths and spreads are computed here, with the {metric.title()} distance.",
            )

    @Result.of("k", "columns", "meanings")
    def clustering(self) -> Clustering:
        """The table with its `labels`, `profiles` and `medoids`."""
        analysis, k = self._outcome, self.k
        return Clustering(self._reading.table, analysis.labels(k), analysis.medoid_rows(k))

    @Result.of("k", "columns", "meanings", "selected")
    def selection(self) -> pd.DataFrame:
        """The rows of the selected clusters."""
        return self._reading.table[np.isin(self._outcome.labels(self.k), self.selected)]

    @Result.of("columns", "meanings")
    def silhouettes(self) -> pd.Series:
        """The mean silhouette width, by k."""
        return self._outcome.sweep.scores

    @property
    def _reading(self) -> Reading:
        return self._read(self.meanings)

    def _combine(self, state: State, changes: Changes) -> State:
        wanted = state | changes
        meanings = checked_meanings(self._table, wanted["meanings"])
        before, after = self._read(state["meanings"]), self._read(meanings)
        columns = wanted["columns"]
        if "columns" not in changes and after is not before:
            columns = after.columns_from(before, columns)
        columns = self._checked_columns(columns, meanings)
        is_new_distance = after.treatments(columns) != before.treatments(state["columns"])
        if is_new_distance and "k" not in changes and state["k"] is not None:
            wanted |= {"k": _IfPossible(state["k"])}
        if "selected" not in changes and (is_new_distance or wanted["k"] != state["k"]):
            wanted |= {"selected": ()}  # The numbers would stand for other clusters now.
        if "map_by" not in changes and not after.location:
            wanted |= {"map_by": "similarity"}
        return wanted | {"columns": columns, "meanings": meanings}

    def _is_slow(self, wanted: State) -> bool:
        return self._kept_analysis(wanted) is None

    def _compute(self, wanted: State, progress: Progress) -> tuple[State, Analysis]:
        k = None if wanted["k"] is None else int(wanted["k"])
        if wanted["columns"] is None:
            wanted |= {"columns": self._checked_columns(None, wanted["meanings"])}
        reading = self._read(wanted["meanings"])
        maps = ["similarity", "location"] if reading.location else ["similarity"]
        as_choice(wanted["map_by"], "map", maps)
        analysis = self._kept_analysis(wanted)
        if analysis is None:
            ks, treatments = (
                tuple(sorted({*self._ks, k or 2})),
                reading.treatments(wanted["columns"]),
            )
            fitted = self._fitted if treatments == self._first_treatments else None
            metric, _, seed = self._method
            analysis = Analysis.of(reading.table, treatments, ks, (metric, seed), fitted, progress)
            self._analyses = (analysis, *self._analyses[: _KEPT_ANALYSES - 1])
        if k is None or k not in analysis.sweep.partitions:
            if k is not None and not isinstance(wanted["k"], _IfPossible):
                raise too_many_clusters(k, analysis.sweep.points, SAMPLE_SIZE)
            k = analysis.sweep.best_k
        return wanted | {"k": k, "selected": _checked_selection(wanted["selected"], k)}, analysis

    def _kept_analysis(self, wanted: State) -> Analysis | None:
        k, treatments = wanted["k"], self._read(wanted["meanings"]).treatments(wanted["columns"])
        fitting = (each for each in self._analyses if each.treatments == treatments)
        return next((each for each in fitting if k is None or k in each.ks), None)

    def _checked_columns(self, columns: Any, meanings: Corrections) -> FrozenMap[Hashable, float]:
        """The columns that take part, with their weights, in the table's order."""
        if columns is None:
            columns = [name for name, why in self._read(meanings).left_out.items() if why is None]
        if not isinstance(columns, Mapping | pd.Series):
            columns = {column_named(self._table, name): 1 for name in names_in(columns)}
        weights = {
            name: as_number(weight, f"The weight of {name!r}", 0)
            for name, weight in by_column(self._table, columns, "columns").items()
        }
        if not any(weights.values()):
            raise InputError(
                "Clustering needs a column in which the rows differ. Choose at least one."
            )
        return FrozenMap((plain(name), weights[name]) for name in self._table if weights.get(name))

    def _settings(self) -> Mapping[str, Any]:
        return dict(zip(("distance", "kinds", "seed"), self._method, strict=True))

    def _on_weight(self, column: int, weight: float) -> Changes:
        return {"columns": self._wanted["columns"] | {self._table.columns[column]: weight}}

    def _on_only(self, column: int) -> Changes:
        return {"columns": [self._table.columns[column]]}

    def _on_meaning(self, column: int, part: str, value: Any) -> Changes:
        return {"meanings": corrected(self._wanted["meanings"], self._table, column, part, value)}

    def _on_select(self, clusters: list[int]) -> Changes | None:
        # While new clusters are being computed, the ones on screen are about to go.
        return None if self._job else {"selected": clusters}

    def _on_point(self, dot: int) -> None:
        rows = self._dots().rows[dot : dot + 1]
        self._pointed_at = PointedAt(dot, next(iter(self._reading.named(rows)), ""))

    def _draw(self, frozen: bool) -> Parts:
        analysis, k, sweep = self._outcome, self.k, self._outcome.sweep
        weights, dots, reading = self._wanted["columns"], self._dots(), self._reading
        # The controls show what the user has asked for, while the clusters may be on their way.
        wanted = self._read(self._wanted["meanings"])
        return {
            "choice": {
                "summary": f"{count(len(self._table), 'row')} in {count(k, 'cluster')}",
                "k": self._wanted["k"] or k,
                "selected": self.selected,
                "mapBy": self.map_by if reading.location else None,
                "pointedAt": self._pointed_at,
            },
            "curve": {
                "widths": list(sweep.widths.items()),
                "best": sweep.best_k,
                "sampled": sweep.sampled,
            },
            "columns": [
                {"name": wanted.meanings[name].label, "weight": weights.get(name, 0), "doubt": why}
                for name, why in wanted.left_out.items()
            ],
            "meanings": wanted.picture,
            "flags": self._kept(
                ("flags", weights, self._wanted["meanings"]), lambda: wanted.flags(weights)
            ),
            "profiles": self._kept(("profiles", k), lambda: draw_profiles(analysis, k, reading)),
            "dots": dots.part,
            "colours": self._kept((self.map_by, k), lambda: dots.coloured(analysis, k)),
        }

    def _dots(self) -> map_picture.Dots:
        def lay_out() -> map_picture.Dots:
            reading = self._reading
            if reading.location and self.map_by == "location":
                return map_picture.by_location(reading.table, reading.location)
            return map_picture.by_similarity(self._outcome)

        return self._kept(self.map_by, lay_out)

    def _kept[Drawing](self, key: Hashable, draw: Callable[[], Drawing]) -> Drawing:
        drawings, key = self._outcome.drawings, (key, self.meanings)
        if key not in drawings:
            drawings[key] = draw()
        drawing: Drawing = drawings[key]
        return drawing

    def _plain(self) -> pd.DataFrame:
        return cluster_profiles(
            self._reading.table[list(self.columns)], self._outcome.labels(self.k)
        )


def _checked_k(k: Any, name: str) -> int:
    if (whole := as_whole(k, name, 2)) > _MOST_CLUSTERS:
        raise InputError(
            f"{name} is {k}, but the explorer shows at most {_MOST_CLUSTERS} clusters."
        )
    return whole


def _checked_selection(clusters: tuple[int, ...], k: int) -> tuple[int, ...]:
    if clusters and clusters[-1] >= k:
        raise InputError(
            f"There is no cluster {clusters[-1]}. They are numbered from 0 to {k - 1}."
        )
    return clusters
