"""The selected node's details, as the browser draws them."""

from collections.abc import Hashable
from typing import Any, Literal, NamedTuple, TypedDict

import numpy as np
import pandas as pd

from risknb.core.wording import show
from risknb.population.assessment import Assessment
from risknb.population.hierarchy import COMPONENT, STRUCTURE
from risknb.population.node_view import NodeView
from risknb.population.observations import Belief, Failure, Inspection
from risknb.population.part_view import PartView
from risknb.population.population_view import PopulationView

_MOST_ROWS, _MOST_TREE_ROWS, _REPAIRS = 50, 300, 5

type ButtonKind = Literal["state", "inspection", "mode"]


def observation_for(view: PartView, kind: str, which: int) -> Hashable:
    """What a button stands for."""
    if kind == "mode":
        return Failure(view.template.modes[which].name)
    return Inspection(view.states[which]) if kind == "inspection" else view.states[which]


def each_of(observation: Hashable) -> tuple[Hashable, ...]:
    """A node's observations, whether it has none, one or several."""
    if observation is None:
        return ()
    return observation if isinstance(observation, tuple) else (observation,)


class ObservedNode(NamedTuple):
    """A node and its observations, in words."""

    node: int
    name: str
    text: str


class Observed(TypedDict):
    """How many nodes have observations, and the latest of them."""

    count: int
    rows: list[ObservedNode]


def observed(assessment: Assessment) -> Observed:
    """The latest observations."""
    nodes, latest = assessment.inventory.nodes, list(assessment.observations.items())[-_MOST_ROWS:]
    rows = [
        ObservedNode(
            nodes.position(path),
            " / ".join(path[2:3] + path[3:][-1:]),
            "; ".join(map(show, each_of(seen))),
        )
        for path, seen in latest
    ]
    return {"count": len(assessment.observations), "rows": rows}


class Peer(NamedTuple):
    """A node like the selected one."""

    node: int
    name: str
    similarity: float
    chance: float
    loss: float


def peers(view: NodeView) -> list[Peer]:
    """The most similar nodes."""
    return [
        Peer(node, " / ".join(path[::2] if len(path) == STRUCTURE else path), *figures)
        for node, path, *figures in _rows(view.peers(), index=True)
    ]


class Button(NamedTuple):
    """An observation that a click makes or withdraws."""

    text: str
    pressed: bool


class ComponentHealth(NamedTuple):
    """The chance of each of a component's states."""

    node: int
    name: str
    shares: list[float]


class FaultTreeLine(NamedTuple):
    """A gate or a component in the outline, with its chance now and after the step."""

    depth: int
    name: str
    rule: str
    node: int
    now: float
    later: float
    importance: float | None


class Action(NamedTuple):
    """A row of `PartView.actions`."""

    name: str
    cost: float
    chance: float
    loss: float
    utility: float
    gain: float
    is_best: bool


class InspectionValue(NamedTuple):
    """A row of `PartView.inspections`."""

    node: int
    name: str
    value: float
    cost: float
    gain: float
    pays: bool


class Forecast(NamedTuple):
    """The chance of being failed at each step."""

    without_action: list[float]
    with_action: list[float]


class Part(TypedDict):
    """The details of a structure, a substructure or a component."""

    states: list[str]
    buttons: list[tuple[ButtonKind, list[Button]]]
    failed: float
    percents: list[float]
    """Where the sliders of belief are."""
    health: list[ComponentHealth]
    trees: list[FaultTreeLine]
    structure: str
    actions: list[Action]
    inspections: list[InspectionValue]
    forecast: Forecast


def part(view: PartView) -> Part:
    """A structure, a substructure or a component."""
    nodes, held = view.assessment.inventory.nodes, each_of(view.observation)
    components, names = (
        nodes.below(view.position, COMPONENT),
        [show(state) for state in view.states],
    )
    buttons: dict[ButtonKind, list[str]] = {"state": names}
    if view.level == "component":
        buttons["inspection"] = names
    if view.level == "structure" and len(view.template.modes) > 1:
        buttons["mode"] = [mode.name for mode in view.template.modes]
    belief, health, forecast = view.belief, view.health, view.forecast()
    own = next((each.probabilities for each in held if isinstance(each, Belief)), belief)
    actions = [Action(*row) for row in _rows(view.actions, index=True)]
    inspections = [
        InspectionValue(node, *row)
        for node, row in zip(components, _rows(view.inspections, index=True), strict=True)
    ]
    return {
        "states": [show(state) for state in view.template.states],
        "buttons": [
            (
                kind,
                [
                    Button(text, observation_for(view, kind, at) in held)
                    for at, text in enumerate(texts)
                ],
            )
            for kind, texts in buttons.items()
        ],
        "failed": belief.iloc[-1],
        "percents": [round(100 * own.get(state, 0), 9) for state in view.states],
        "health": [
            ComponentHealth(*row)
            for row in zip(components, health.index, health.to_numpy().tolist(), strict=True)
        ],
        "trees": _trees(view),
        "structure": nodes.name(nodes.lineage(view.position)[STRUCTURE]),
        "actions": sorted(actions, key=lambda action: (-action.utility, not action.is_best)),
        "inspections": sorted(inspections, key=lambda inspection: -inspection.gain),
        "forecast": Forecast(*forecast.to_numpy().T.tolist()),
    }


class Bar(NamedTuple):
    """A range of availability, and its chance with and without the common cause."""

    low: float
    high: float
    chance: float
    independent: float
    fails: bool


class CrewVisit(NamedTuple):
    """Whether it pays to send a crew to a group."""

    group: str
    repairs: int
    saving: float
    call_out: float
    gain: float
    send: bool


class Repair(NamedTuple):
    """A structure's best action."""

    node: int
    name: str
    action: str
    gain: float


class Population(TypedDict):
    """The details of an inventory, a group or a type."""

    target: float
    mean: float
    independent: float
    """The chance of missing the target if failures were independent."""
    hasCause: bool
    step: float
    """One structure's share."""
    bars: list[Bar]
    crews: list[CrewVisit]
    groups: int
    sent: int
    """How many of the `groups` get a crew."""
    gain: float
    repairs: list[Repair]


def population(view: PopulationView) -> Population:
    """An inventory, a group or a type."""
    availability, crew = view.availability(), view.crew
    groups = [CrewVisit(*row) for row in _rows(crew.groups, index=True)]
    repairs = crew.repairs.head(_REPAIRS)[["node", "structure", "action", "gain"]]
    return {
        "target": availability.target,
        "mean": availability.mean,
        "independent": availability.independent_failure_probability,
        "hasCause": len(view.assessment.inventory.common_cause.conditions) > 1,
        "step": 1 / availability.total,
        "bars": [Bar(*row) for row in _rows(availability.histogram(50, tail=1e-4))],
        "crews": sorted(groups, key=lambda group: -group.gain)[:_MOST_ROWS],
        "groups": len(groups),
        "sent": int(crew.groups["send"].sum()),
        "gain": crew.gain,
        "repairs": [Repair(*row) for row in _rows(repairs)],
    }


def _trees(view: PartView) -> list[FaultTreeLine]:
    importance = {
        (tree, component): fussell_vesely
        for tree, component, _, _, fussell_vesely, _ in _rows(view.importance)
        if not np.isnan(fussell_vesely)
    }
    rows = []
    for tree, depth, _, name, rule, _, node, now, later in _rows(view.trees)[:_MOST_TREE_ROWS]:
        is_nameless = rule and name.startswith(f"{tree}.")
        shown = "" if is_nameless else name
        rows.append(
            FaultTreeLine(depth, shown, rule, node, now, later, importance.get((tree, name)))
        )
    return rows


def _rows(table: pd.DataFrame, index: bool = False) -> list[tuple[Any, ...]]:
    rows = map(tuple, table.to_numpy(object).tolist())
    return [(at, *row) for at, row in zip(table.index, rows, strict=True)] if index else list(rows)
