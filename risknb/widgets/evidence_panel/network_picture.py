"""The graph and the probability tables, as the browser draws them."""

import math
from collections.abc import Hashable
from typing import NamedTuple, TypedDict

import numpy as np

from risknb.bayes.network import Network
from risknb.core.columns import Floats
from risknb.core.meanings import label_and_unit
from risknb.core.wording import count, show

_STATES_IN_A_NODE = 7
_CELLS_IN_A_TABLE = 3000


class Variable(TypedDict):
    """A node of the graph."""

    name: str
    states: list[str]
    shown: list[int]
    """The states that have a row in the node."""
    start: int
    """Where its states begin in `priors` and `chances`."""
    unit: str | None
    """None unless it is binned."""


class Arc(NamedTuple):
    """An arc, with its strength if the network has one for it."""

    parent: int
    child: int
    strength: float | None


class Graph(TypedDict):
    """What no evidence changes."""

    summary: str
    nodes: list[Variable]
    arcs: list[Arc]
    priors: Floats
    rows: int | None
    """How many rows it was fitted to. Only then can its arcs change."""


def graph(network: Network, priors: Floats) -> Graph:
    """The nodes and arcs. A node with many states shows those that are likeliest beforehand."""
    engine, names = network.engine, network.variables
    nodes: list[Variable] = []
    for variable, span in zip(engine.variables, engine.spans, strict=True):
        likeliest = np.argsort(-priors[span], kind="stable").tolist()
        is_long = len(likeliest) > _STATES_IN_A_NODE
        nodes.append(
            {
                "name": show(variable.name),
                "states": [show(state) for state in variable.states],
                "shown": sorted(likeliest[: _STATES_IN_A_NODE - 1] if is_long else likeliest),
                "start": span.start,
                "unit": label_and_unit(variable.name)[1] if variable.bins else None,
            }
        )
    strengths, data = network.strengths, network.observations
    arcs = [
        Arc(parent, child, strengths.strength(names[parent], names[child]) if strengths else None)
        for child, parents in enumerate(engine.parents)
        for parent in parents
    ]
    summary = f"{count(len(nodes), 'variable')}, {count(len(arcs), 'arc')}"
    return {
        "summary": summary + (f", from {count(data.total, 'row')}" if data else ""),
        "nodes": nodes,
        "arcs": arcs,
        "priors": priors,
        "rows": data.total if data else None,
    }


class ProbabilityTable(TypedDict):
    """The first rows of a variable's conditional probability table."""

    variable: int
    parents: tuple[int, ...]
    size: int
    """How many rows the whole table has."""
    given: list[list[int]]
    """By row, the parents' states."""
    chances: list[list[float]]
    counts: list[float] | None
    """By row, the training rows behind it."""


def table(network: Network, name: Hashable) -> ProbabilityTable:
    """The first rows of a variable's table, each with the number of training rows behind it."""
    at, data = network.engine.position(name), network.observations
    family = network.engine.families[at]
    *shape, states = family.values.shape
    shown = min(math.prod(shape), _CELLS_IN_A_TABLE // states)
    counts = data.counts(family.variables).sum(axis=-1).ravel()[:shown].tolist() if data else None
    return {
        "variable": at,
        "parents": family.variables[:-1],
        "size": math.prod(shape),
        "given": np.transpose(np.unravel_index(np.arange(shown), [1, *shape]))[:, 1:].tolist(),
        "chances": family.values.reshape(-1, states)[:shown].tolist(),
        "counts": counts,
    }
