"""The graph and the probability tables, as the browser draws them."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from risknb.bayes.network import Network
from risknb.core.columns import Floats
from risknb.core.meanings import label_and_unit
from risknb.core.wording import count, show

_STATES_IN_A_NODE = 7
_CELLS_IN_A_TABLE = 3000


def graph(network: Network, priors: Floats) -> dict[str, Any]:
    """The nodes and arcs. A node with many states shows those that are likeliest beforehand."""
    engine, names, nodes = network.engine, network.variables, []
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
        (parent, child, strengths.strength(names[parent], names[child]) if strengths else None)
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


def table(network: Network, name: Hashable) -> dict[str, Any]:
    """The first rows of a variable's table, each with the number of training rows behind it."""
    at, data = network.engine.position(name), network.observations
    family = network.engine.families[at]
    *shape, states = family.values.shape
    shown = min(math.prod(shape), _CELLS_IN_A_TABLE // states)
    return {
        "variable": at,
        "parents": family.variables[:-1],
        "size": math.prod(shape),
        "given": np.transpose(np.unravel_index(np.arange(shown), [1, *shape]))[:, 1:].tolist(),
        "chances": family.values.reshape(-1, states)[:shown].tolist(),
        "counts": data and data.counts(family.variables).sum(axis=-1).ravel()[:shown].tolist(),
    }
