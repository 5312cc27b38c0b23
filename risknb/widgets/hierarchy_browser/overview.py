"""The icicle and the tree, as the browser draws them."""

from functools import lru_cache
from typing import Literal, NamedTuple, TypedDict, get_args

import numpy as np
from numpy.typing import NDArray

from risknb.core.columns import Floats, Integers
from risknb.population.assessment import Assessment
from risknb.population.hierarchy import LEVELS, STRUCTURE
from risknb.population.inventory import Inventory

type Measure = Literal["failure_probability", "expected_loss"]

MEASURES: tuple[Measure, ...] = get_args(Measure.__value__)
_MOST_CELLS, _MOST_SIBLINGS, _DECADES = 480, 30, 3


class Cells(TypedDict):
    """How one row of the icicle is divided."""

    anchor: int
    """The node whose descendants fill the row."""
    nodes: NDArray[np.int32]
    """Cell i holds the nodes from nodes[i] to nodes[i + 1], between edges[i] and edges[i + 1]."""
    edges: NDArray[np.float32]
    names: list[str]
    """Empty where cells stand for several nodes."""


class Span(NamedTuple):
    """Where a node lies, as shares of its row."""

    start: float
    width: float


class IcicleRow(Cells):
    """One level of the hierarchy."""

    level: str
    values: NDArray[np.float32]
    chosen: Span | None


class Icicle(TypedDict):
    """The rows, coloured on a logarithmic scale that runs `decades` down from `top`."""

    measure: Measure
    top: float
    decades: int
    rows: list[IcicleRow]


class TreeRow(TypedDict):
    """A node in the tree."""

    node: int
    name: str
    depth: int
    value: float
    heat: float
    """The value that is coloured."""
    open: bool | None
    """None where it cannot be opened."""
    within: str | None
    """The path to a node that a search has found."""


class MoreRow(TypedDict):
    """A row that only counts the siblings left out."""

    depth: int
    more: int


class Tree(TypedDict):
    """The tree beside the details."""

    rows: list[TreeRow | MoreRow]
    found: int | None
    """How many nodes match the search, if there is one."""


class Overview:
    """Each row of the icicle spreads out what lies under the selection in the row above."""

    def __init__(self, inventory: Inventory) -> None:
        self._nodes = nodes = inventory.nodes
        structures = nodes.at_level(STRUCTURE)
        worst = inventory.assess().expected_loss[structures.start : structures.stop].max()
        # Fixed, so that an observation recolours only what it changes.
        self._tops = dict(
            zip(MEASURES, (1.0, 10 ** np.ceil(np.log10(2 * worst or 1))), strict=True)
        )
        self._cells = lru_cache(24)(self._lay_out)

    def icicle(self, assessment: Assessment, selected: int, measure: Measure) -> Icicle:
        """Where there are too many nodes, a cell stands for several and shows the worst."""
        lineage = self._nodes.lineage(selected)
        rows: list[IcicleRow] = []
        for level, name in enumerate(LEVELS):
            anchor = lineage[min(max(level - 1, 0), len(lineage) - 1, STRUCTURE)]
            cells = self._cells(anchor, level)
            first, stop = cells["nodes"][[0, -1]]
            values = self._values(assessment, measure, slice(first, stop))
            worst = np.maximum.reduceat(values, cells["nodes"][:-1] - first)
            chosen = self._span(lineage[level], anchor) if level < len(lineage) else None
            rows.append(
                {**cells, "level": name, "values": worst.astype(np.float32), "chosen": chosen}
            )
        return {"measure": measure, "top": self._tops[measure], "decades": _DECADES, "rows": rows}

    def tree(self, assessment: Assessment, selected: int, measure: Measure, query: str) -> Tree:
        """The way down to the selection, with the siblings at each step; or what a search finds."""
        nodes, lineage = self._nodes, self._nodes.lineage(selected)

        def row(node: int, depth: int) -> TreeRow:
            can_open = not query and nodes.level[node] < len(LEVELS) - 1
            return {
                "node": node,
                "name": nodes.name(node),
                "depth": depth,
                "value": getattr(assessment, measure)[node],
                "heat": self._values(assessment, measure, slice(node, node + 1))[0],
                "open": node in lineage if can_open else None,
                "within": " / ".join(nodes.path(node)[:-1]) if query else None,
            }

        def riskiest(among: Integers) -> list[int]:
            order = np.argsort(-getattr(assessment, measure)[among], kind="stable")
            return [int(at) for at in among[order[:_MOST_SIBLINGS]]]

        def branch(node: int, depth: int) -> list[TreeRow | MoreRow]:
            children = nodes.children(node) if node in lineage else range(0)
            shown = list(children[:_MOST_SIBLINGS])
            if len(children) > _MOST_SIBLINGS:
                shown = sorted({*riskiest(np.array(children)), *lineage[depth + 1 : depth + 2]})
            rows = [row(node, depth), *(each for at in shown for each in branch(at, depth + 1))]
            if hidden := len(children) - len(shown):
                rows.append(MoreRow(depth=depth + 1, more=hidden))
            return rows

        if not query:
            return {"rows": branch(0, 0), "found": None}
        found = self.found(assessment, measure, query)
        return {"rows": [row(at, 0) for at in found[:_MOST_SIBLINGS].tolist()], "found": len(found)}

    def found(self, assessment: Assessment, measure: str, query: str) -> Integers:
        """The nodes whose names hold the text: first those of just that name, each by its risk."""
        nodes = self._nodes
        found = nodes.search(query)
        labels = nodes.label[found]
        exact = [at for at in np.unique(labels) if nodes.labels[at].casefold() == query.casefold()]
        return found[np.lexsort([-getattr(assessment, measure)[found], ~np.isin(labels, exact)])]

    def _values(self, assessment: Assessment, measure: Measure, among: slice) -> Floats:
        """What is coloured. A loss is taken a structure, so that the levels share one scale."""
        values: Floats = getattr(assessment, measure)[among]
        return values if measure == MEASURES[0] else values / self._nodes.structures[among]

    def _span(self, node: int, anchor: int) -> Span:
        start, width = self._nodes.start, self._nodes.width
        return Span((start[node] - start[anchor]) / width[anchor], width[node] / width[anchor])

    def _lay_out(self, anchor: int, level: int) -> Cells:
        nodes, below = self._nodes, self._nodes.below(anchor, level)
        edges = (nodes.start[below.start : below.stop] - nodes.start[anchor]) / nodes.width[anchor]
        kept = np.arange(len(below))
        if len(below) > _MOST_CELLS:
            structures = nodes.structures[anchor]
            # A cell holds whole structures where it can, or neighbours would alternate in stripes.
            starts = np.floor(edges * structures + 1e-6) / structures if structures > 1 else edges
            kept = np.unique((starts * _MOST_CELLS + 1e-6).astype(int), return_index=True)[1]
        is_named = len(kept) == len(below)
        labels = nodes.label[below.start : below.stop].tolist() if is_named else []
        return {
            "nodes": np.append(kept + below.start, below.stop).astype(np.int32),
            "edges": np.append(edges[kept], 1).astype(np.float32),
            "names": [nodes.labels[label] for label in labels],
            "anchor": anchor,
        }
