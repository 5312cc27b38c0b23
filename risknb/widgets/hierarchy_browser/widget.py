"""`HierarchyBrowser`: from the whole fleet down to one bearing, with the risk at every level."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from risknb.core.checks import as_choice
from risknb.core.errors import InputError
from risknb.core.frozen import FrozenMap
from risknb.core.progress import Progress
from risknb.core.wording import count
from risknb.io.files import PathLike
from risknb.population.assessment import Assessment
from risknb.population.hierarchy import GROUP, STRUCTURE, Path
from risknb.population.inventory import Inventory
from risknb.population.lone_tree import inventory_of
from risknb.population.observations import Belief, Failure, Inspection
from risknb.reliability import FaultTree
from risknb.widgets.base import Changes, Input, Result, State, Widget
from risknb.widgets.base.sources import sources_of
from risknb.widgets.hierarchy_browser import details, overview
from risknb.widgets.hierarchy_browser.entries import ByNode
from risknb.widgets.hierarchy_browser.parts import Parts


class HierarchyBrowser(Widget):
    """An inventory's risk at every level, what to do about it, and what is worth inspecting.

    Parameters
    ----------
    inventory
        A `risknb.population.Inventory`, or a `FaultTree`, which is shown as one structure.
    observations
        By path: a state, an `Inspection`, a `Belief`, a `Likelihood` or a `Failure`.
    selected
        The path of the node whose details show; () is the whole inventory.
    remember
        A file that keeps the edits, besides the notebook, and assignments too.

    Examples
    --------
    >>> import risknb as rn
    >>> browser = rn.HierarchyBrowser(rn.datasets.offshore_fleet())
    >>> browser.observations = {("Gannet Deep", "15 MW fixed", "T070", "rotor", "blades"): "failed"}
    >>> browser.decisions.loc["T070", "action"]
    'repair blades'
    """

    _name = "hierarchy_browser"
    _title = "Hierarchy browser"
    _outcome: Assessment

    observations: Input[Mapping[Path, Hashable]] = Input(
        FrozenMap(), entries=lambda self: ByNode(self._inventory)
    )
    selected: Input[Path] = Input((), lasting=False)
    colour_by: Input[overview.Measure] = Input(
        overview.MEASURES[0],
        check=lambda measure: as_choice(measure, "measure", overview.MEASURES),
        lasting=False,
    )

    def __init__(
        self,
        inventory: Inventory | FaultTree,
        observations: Mapping[Any, Any] | None = None,
        *,
        selected: Any = (),
        remember: PathLike | None = None,
    ) -> None:
        sources = sources_of("HierarchyBrowser", inventory=inventory)
        if isinstance(inventory, FaultTree):
            inventory = inventory_of(inventory)
            selected = selected or inventory.nodes.at_level(STRUCTURE)[0]
        if not isinstance(inventory, Inventory):
            raise InputError(
                f"The inventory is a {type(inventory).__name__}. Build one with "
                "risknb.population.Inventory(table, template, groups=...)."
            )
        self._inventory, self._nodes, self._table = inventory, inventory.nodes, inventory.table
        self._overview = overview.Overview(inventory)
        self._query = ""
        inputs = {"observations": observations, "selected": selected}
        super().__init__(sources, inputs, {}, remember)

    @Result.of("observations")
    def risk(self) -> pd.DataFrame:
        """A row a node: its level and path, `failure_probability` and `expected_loss`."""
        return self._outcome.risk

    @Result.of("observations")
    def decisions(self) -> pd.DataFrame:
        """A row a structure: its risk, the best `action` and its `gain`."""
        return self._outcome.decisions

    @Result.of("observations")
    def assessment(self) -> Assessment:
        """Everything on screen: `assessment[path]` has a node's details."""
        return self._outcome

    def _compute(self, wanted: State, progress: Progress) -> tuple[State, Assessment]:
        before = self._outcome or self._inventory.assess()
        assessment = before.with_observations(wanted["observations"])
        selected = self._nodes.path(wanted["selected"])
        return wanted | {"observations": assessment.observations, "selected": selected}, assessment

    def _on_select(self, node: int) -> Changes:
        self._query = ""
        return {"selected": node}

    def _on_select_worst(self, first: int, stop: int) -> Changes:
        return self._on_select(
            first + int(getattr(self._outcome, self.colour_by)[first:stop].argmax())
        )

    def _on_search(self, text: str) -> None:
        self._query = text.strip()

    def _on_find(self, text: str) -> Changes:
        """Go to the first node that a search for the text lists."""
        found = self._overview.found(self._outcome, self.colour_by, text.strip())
        if not len(found):
            raise InputError(f"No node's name contains {text!r}.")
        return self._on_select(int(found[0]))

    def _on_belief(self, node: int, state: int, percent: float) -> Changes:
        view = self._outcome[node]
        return self._with(node, [view.belief_with(view.states[state], percent / 100)])

    def _on_observe(self, node: int, kind: str, which: int) -> Changes:
        """A second click withdraws it. A belief that was set stays under an inspection."""
        view = self._outcome[node]
        made = details.observation_for(view, kind, which)
        held = details.each_of(view.observation)
        kept: list[Hashable] = []
        if isinstance(made, Inspection):
            kept = [each for each in held if isinstance(each, Belief)]
        if isinstance(made, Failure):
            kept = [each for each in held if isinstance(each, Failure) and each.mode != made.mode]
        return self._with(node, kept if made in held else [*kept, made])

    def _on_withdraw(self, node: int) -> Changes:
        return self._with(node, [])

    def _with(self, node: int, observations: list[Hashable]) -> Changes:
        path = self._nodes.path(node)
        changed = {**self.observations, path: observations}
        return {"observations": {key: each for key, each in changed.items() if each != []}}

    def _draw(self, frozen: bool) -> Parts:
        assessment, node = self._outcome, self._nodes.position(self.selected)
        view, is_part = assessment[node], len(self.selected) >= STRUCTURE
        groups = count(len(self._nodes.at_level(GROUP)), "group")
        return {
            "place": {
                "summary": f"{self._size()} in {groups}",
                "lineage": [(at, self._nodes.name(at)) for at in self._nodes.lineage(node)],
                "level": view.level,
                "chance": view.failure_probability,
                "loss": view.expected_loss,
                "peers": details.peers(view),
                "observed": details.observed(assessment),
            },
            "icicle": self._overview.icicle(assessment, node, self.colour_by),
            "tree": self._overview.tree(assessment, node, self.colour_by, self._query),
            "part": details.part(view) if is_part else None,
            "population": None if is_part else details.population(view),
        }

    def _plain(self) -> pd.DataFrame:
        return self._outcome.decisions.drop(columns="node").nlargest(100, "expected_loss")

    def _settings(self) -> Mapping[str, Any]:
        return {
            name: getattr(self._inventory, name) for name in ("target", "call_out", "common_cause")
        }

    def _size(self) -> str:
        return count(len(self._inventory), "structure")
