"""`SwingWeightEditor`: weigh what makes an asset risky, and watch the ranking follow."""

import functools
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from risknb.clustering.result import Clustering
from risknb.core.checks import as_choice, as_table, as_whole, plain
from risknb.core.errors import InputError
from risknb.core.frozen import FrozenMap
from risknb.core.progress import Progress
from risknb.core.wording import listing
from risknb.io.exports import sheet_bytes, write_sheets
from risknb.io.files import PathLike
from risknb.mcda.model import ValueModel
from risknb.mcda.scoring import Scores
from risknb.mcda.shortlists import shortlist
from risknb.widgets.base import Changes, Input, Result, State
from risknb.widgets.base.sources import sources_of
from risknb.widgets.cluster_explorer import ClusterExplorer
from risknb.widgets.list_window import ListWindow
from risknb.widgets.meanings_picture import Corrections, checked_meanings
from risknb.widgets.swing_weight_editor.entries import ModelEntries
from risknb.widgets.swing_weight_editor.function_picture import draw_function
from risknb.widgets.swing_weight_editor.model_gestures import ModelGestures
from risknb.widgets.swing_weight_editor.parts import Parts
from risknb.widgets.swing_weight_editor.ranking_picture import VIEWS, Level, Listing, Split, View
from risknb.widgets.swing_weight_editor.scope import Alternatives, Inventory, Scope
from risknb.widgets.swing_weight_editor.standings import Standings
from risknb.widgets.swing_weight_editor.tree_picture import draw_tree
from risknb.widgets.swing_weight_editor.workshop_widget import RANKED_BY, WorkshopWidget


def _as_model(model: Any) -> ValueModel:
    if not isinstance(model, ValueModel):
        raise InputError(f"The model is a {type(model).__name__}. Give a risknb.mcda.ValueModel.")
    return model


class SwingWeightEditor(ModelGestures, WorkshopWidget):
    """A value model's weights and value functions, beside the ranking that they give.

    Parameters
    ----------
    alternatives
        A table of assets, a `Clustering`, or a `ClusterExplorer`, which the editor then follows.
        Clusters that are ticked there narrow the ranking.
    model
        A `risknb.mcda.ValueModel`. Without one, the user builds it from the table's columns.
    top
        How many assets count as the riskiest: a tenth by default, and at most 100.
    where
        `Rule`s that an asset must all meet to be ranked. They change no asset's total.
    meanings
        By column, what `risknb.with_meaning` would state about it.
    rules
        Must-fix `Rule`s, which keep an asset on the list whatever its score.
    cost, budget
        A column of repair costs or a `Cost`, and the money.
    restores
        The columns that a repair puts at their best; by default, those of condition.
    ballots, revealed
        Stakeholders' `Ballot`s or their files, and whether their weights are on show.
    uncertainty
        As in `ValueModel.acceptability`.
    selected
        The index label, or the identifier, of the asset whose rank is explained.
    remember
        A file that keeps the edits, besides the notebook, and assignments too.

    Attributes
    ----------
    level
        Whether the list shows "assets" or "clusters".
    view
        Which assets it shows: "all", "funded", "must-fix" or "needs data".
    sealed
        The names of the ballots that were handed in after a Reveal, and wait for the next.

    Examples
    --------
    >>> import risknb as rn
    >>> editor = rn.SwingWeightEditor(rn.datasets.culvert_clusters(), rn.datasets.culvert_model())
    >>> editor.ranking.index[:3].tolist()
    [7, 15, 2]
    >>> editor.model = editor.model.with_rating("FS4", 400)
    >>> editor.ranking.index[:3].tolist()
    [9, 10, 14]
    """

    _name = "swing_weight_editor"
    _title = "Swing-weight editor"
    _live_only = ("columns", "meanings")
    _outcome: Standings | None

    model: Input[ValueModel | None] = Input(
        check=_as_model, entries=lambda self: ModelEntries(self._table)
    )
    top: Input[int | None] = Input(check=lambda top: as_whole(top, "top", 1))
    meanings: Input[Corrections] = Input(FrozenMap())
    selected: Input[Hashable] = Input(check=plain, lasting=False)
    level: Input[Level] = Input("assets", lasting=False)
    view: Input[View] = Input(
        "all", check=lambda view: as_choice(view, "view", VIEWS), lasting=False
    )

    def __init__(
        self,
        alternatives: Any,
        model: ValueModel | None = None,
        *,
        top: int | None = None,
        where: Any = (),
        meanings: Mapping[Any, Mapping[str, Any]] | None = None,
        rules: Any = (),
        cost: Any = None,
        budget: float | None = None,
        restores: Iterable[Hashable] | None = None,
        ballots: Any = (),
        revealed: bool = False,
        uncertainty: float | str = 0.25,
        selected: Hashable = None,
        remember: PathLike | None = None,
    ) -> None:
        sources = sources_of("SwingWeightEditor", alternatives=alternatives)
        explorer = alternatives if isinstance(alternatives, ClusterExplorer) else None
        self._given = _alternatives_of(alternatives)
        self._table = self._given.table
        self._inventory_for = functools.lru_cache(2)(self._new_inventory)
        self._scope_for = functools.lru_cache(2)(Scope)
        self._draw_function = functools.lru_cache(1)(draw_function)
        self._window, self._selected_cluster = ListWindow(), -1
        self._split: Split = "attribute"
        inputs: dict[str, Any] = {"model": model, "top": top, "selected": selected}
        inputs |= {"where": where, "meanings": meanings, "restores": restores}
        inputs |= {"rules": rules, "cost": cost, "budget": budget, "ballots": ballots}
        inputs |= {"revealed": revealed, "uncertainty": uncertainty}
        super().__init__(sources, inputs, {}, remember)
        if explorer:
            # The selection changes with the clusters too.
            self._follow(explorer, "selection", lambda _: self._regroup(explorer))

    @Result.of(*RANKED_BY, "top", "rules")
    def ranking(self) -> pd.DataFrame:
        """A row an asset, riskiest first: the columns of `evaluate`, and `flagged`.

        With clusters, also each asset's `cluster` and whether it is `hidden` by it. With rules,
        `must_fix`, and whether it is `listed` for that or for its rank. With unknown entries,
        the columns of `ranges`. Until there is a model, `total` and `rank` are missing. The index
        is the table's; where that only numbers the rows, the first column identifies them.
        """
        if self._outcome is None:
            index = self._scope.table.index.copy()
            empty = pd.DataFrame({"total": np.nan, "rank": np.nan}, index)
            return self._scope.names.identity.put_before(empty, np.arange(len(index)))
        return self._outcome.ranking()

    @Result.of(*RANKED_BY, "top")
    def cluster_ranking(self) -> pd.DataFrame | None:
        """A row a cluster, as `risknb.mcda.rank_clusters` gives it; None without clusters."""
        clusters = self._outcome and self._outcome.clusters
        return clusters.frame() if clusters else None

    def export(self, path: PathLike) -> Path:
        """Write the ranking, the workshop's findings and the assets' columns, as .xlsx or .csv."""
        with self._settled():
            return write_sheets(self._sheets(), path)

    def _regroup(self, explorer: ClusterExplorer) -> None:
        self._given, self._selected_cluster = _alternatives_of(explorer), -1
        if self._given.table.attrs != self._table.attrs:  # A column has another meaning.
            self._table = self._given.table
            self._inventory_for.cache_clear()
        self._recompute()

    def _new_inventory(self, meanings: Corrections) -> Inventory:
        return Inventory(self._table, meanings)

    @property
    def _scope(self) -> Scope:
        return self._scope_for(self._inventory_for(self.meanings), self._given, self.where)

    def _compute(self, wanted: State, progress: Progress) -> tuple[State, Standings | None]:
        meanings = checked_meanings(self._table, wanted["meanings"])
        scope = self._scope_for(self._inventory_for(meanings), self._given, wanted["where"])
        as_choice(wanted["level"], "level", ["assets", "clusters"] if scope.groups else ["assets"])
        model, selected = wanted["model"], wanted["selected"]
        selected = None if selected is None else scope.inventory.label_of(selected)
        state = self._fitted_workshop(wanted, scope) | {"meanings": meanings, "selected": selected}
        if model is None:
            return state, None
        old = self._outcome if self._outcome and self._outcome.scope is scope else None
        is_same = old is not None and old.model == model
        scores = old.assets if old and is_same else Scores(model.aggregation, scope.values)
        before = (old.ranks_before if is_same or self._is_dragging else old.ranks) if old else {}
        top, must = shortlist(state["top"], len(scope.table)), scope.must_fix(state["rules"])
        return state, Standings(model, scores, scope, top, before, must)

    def _committed(self, attributes: set[str]) -> None:
        super()._committed(attributes)
        if attributes & {"level", "view", "where"}:
            self._window.start = 0
        if "selected" in attributes and self._outcome and self.level == "assets":
            order = self._listing(frozen=False).order
            if (row := self._selected_row) in order:
                self._window.reveal(order, row)

    def _listing(self, frozen: bool) -> Listing:
        return Listing(self._standings, self.level, self.view, *self._funding_for_list(frozen))

    @property
    def _selected_row(self) -> int:
        if self.level == "clusters":
            return self._selected_cluster
        return self._scope.row_of(self.selected)

    def _on_scroll(self, start: int) -> None:
        self._window.start = as_whole(start, "The first row", 0)

    def _on_split(self, by: str) -> None:
        self._split = cast(Split, as_choice(by, "split", ["attribute", "scenario"]))

    def _on_select(self, row: int | None) -> Changes | None:
        if self.level == "assets":
            return {"selected": None if row is None else self._scope.table.index[row]}
        clusters = range(len(self._listing(frozen=False).order))
        self._selected_cluster = -1 if row is None else clusters[row]
        return None

    def _on_find(self, text: str) -> Changes:
        """Go to the riskiest match and, when asked again, to the next."""
        scope, order = self._scope, self._standings.assets.order
        labels = scope.inventory.table.index[scope.inventory.names.matching(text)]
        matches = order[np.isin(order, scope.table.index.get_indexer(labels))].tolist()
        if not matches:
            raise InputError(f"No asset that matches {text!r} passes the filter.")
        present = scope.row_of(self.selected)
        following = matches.index(present) + 1 if present in matches else 0
        return self._on_show(matches[following % len(matches)])

    def _on_export(self, ending: str) -> None:
        self._download(f"ranking{ending}", sheet_bytes(self._sheets(), ending))

    def _draw(self, frozen: bool) -> Parts:
        scope, first = self._scope, self._initial["model"]
        parts: Parts = {
            "about": {
                "summary": scope.summary,
                "hasClusters": scope.groups is not None,
                "canRescale": first is not None and first.reference is not None,
                "filters": list(map(str, self.where)),
                "ticked": scope.ticked_words,
            },
            "candidates": scope.inventory.candidates,
            "columns": scope.inventory.columns,
            "meanings": scope.inventory.meanings,
            "tree": None,
            "ranking": None,
            "why": None,
            "function": None,
            "workshop": None,
            "analysis": None,
            "reach": None,
        }
        if standings := self._outcome:
            listed = self._listing(frozen)
            places = self._window.places(len(listed.order), frozen)
            parts["tree"] = draw_tree(standings)
            parts["ranking"] = listed.window(places, self._split)
            if (row := self._selected_row) >= 0:
                parts["why"] = listed.why(row)
            parts["workshop"] = self._draw_workshop(frozen)
            parts["analysis"] = self._draw_analysis(frozen)
            if row >= 0 and self.level == "assets":
                parts["reach"] = self._draw_reach(row, frozen)
            if (at := self._open_column) is not None:
                opened = [a for a in standings.assets.attributes if a.column == self._column(at)]
                parts["function"] = self._draw_function(opened[0], scope) if opened else None
        return parts

    def _plain(self) -> pd.DataFrame:
        ranking: pd.DataFrame = self._value_of("ranking")
        return ranking


def _alternatives_of(given: Any) -> Alternatives:
    """The table and any clusters of a table, a `Clustering` or a `ClusterExplorer`."""
    if isinstance(given, ClusterExplorer):
        return replace(_alternatives_of(given.clustering), ticked=given.selected)
    clustering = given if isinstance(given, Clustering) else None
    table = as_table(clustering.table if clustering else given).copy(deep=clustering is None)
    if not table.index.is_unique:
        repeated = listing(table.index[table.index.duplicated()].unique(), 3)
        raise InputError(
            f"The index has {repeated} more than once, but each asset needs a name of its own. "
            "Drop the duplicates, or number the rows with reset_index()."
        )
    return Alternatives(table, clustering)
