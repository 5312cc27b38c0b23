"""The workshop's tabs, as the browser draws them."""

import math
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.columns import Flags
from risknb.core.meanings import column_named
from risknb.core.progress import Progress
from risknb.core.wording import count
from risknb.mcda.budget import Repairs
from risknb.mcda.reaching import smallest_change
from risknb.mcda.rules import Rule
from risknb.mcda.stability import stability
from risknb.widgets.row_names import RowNames
from risknb.widgets.swing_weight_editor.standings import Standings
from risknb.widgets.swing_weight_editor.workshop import Workshop

SURE = 0.95
_MOST_ROWS, _CURVE_POINTS = 150, 300


def draw_stability(workshop: Workshop, names: RowNames, progress: Progress) -> dict[str, Any]:
    """Each slider's range, and the assets that change places just beyond it."""
    standings, table = workshop.standings, workshop.standings.assets.table

    def some(labels: tuple[Any, ...]) -> str:
        first = names.at(table.index.get_indexer(pd.Index(labels[:2]))) if labels else []
        return ", ".join(first) + (f" and {len(labels) - 2:,} more" if len(labels) > 2 else "")

    rows = []
    for row in stability(standings.assets, standings.top, progress).to_dict("records"):
        column = row["attribute"]
        rows.append(
            {
                "scenario": row["scenario"],
                "column": None if column is None else standings.scope.inventory.position_of(column),
                "name": None if column is None else standings.model.attribute(column).name,
                "score": row["score"],
                "low": row["low"],
                "high": None if math.isinf(row["high"]) else row["high"],
                "below": [some(row["enters_below"]), some(row["leaves_below"])],
                "above": [some(row["enters_above"]), some(row["leaves_above"])],
            }
        )
    return {"rows": rows, "members": np.count_nonzero(standings.assets.ranks <= standings.top)}


def draw_uncertainty(workshop: Workshop, names: RowNames, progress: Progress) -> dict[str, Any]:
    """How many assets are sure of the top, and those whose place is in doubt."""
    scores, found = workshop.standings.assets, workshop.acceptability(progress)
    chances, is_in = found["chance_in_top"].to_numpy(), scores.ranks <= workshop.standings.top
    shown = np.lexsort([scores.ranks, -chances])[: np.count_nonzero(is_in | (chances > 0))]
    if len(shown) > _MOST_ROWS:
        shown = shown[chances[shown] < 1][:_MOST_ROWS]
    columns = [scores.ranks[shown], *(found[name].to_numpy()[shown] for name in found)]
    return {
        "members": np.count_nonzero(is_in),
        "sure": np.count_nonzero(is_in & (chances >= SURE)),
        "outsiders": np.count_nonzero(~is_in & (chances > 1 - SURE)),
        "rows": list(
            zip(shown.tolist(), names.at(shown), *(c.tolist() for c in columns), strict=True)
        ),
    }


def draw_stakeholders(workshop: Workshop, names: RowNames, _: Progress) -> dict[str, Any] | None:
    """The weights side by side, and the assets that are agreed or contested."""
    if not (consensus := workshop.consensus):
        return None
    model, index, ranks = (
        workshop.standings.model,
        workshop.standings.assets.table.index,
        consensus.ranks,
    )

    def listed(labels: pd.Index) -> dict[str, Any]:
        rows, own = index.get_indexer(labels[:_MOST_ROWS]), ranks.loc[labels[:_MOST_ROWS]]
        lines = zip(rows.tolist(), names.at(rows), own.to_numpy().tolist(), strict=True)
        return {"count": len(labels), "rows": list(lines)}

    weights = consensus.weights
    return {
        "people": [(ballot.name, ballot.note) for ballot in consensus.ballots],
        "weights": [
            {
                "scenario": scenario,
                "name": model.attribute(column).name,
                "shares": row[:-1],
                "blame": row[-1],
            }
            for (scenario, column), row in zip(
                weights.index, weights.to_numpy().tolist(), strict=True
            )
        ],
        "agreed": listed(consensus.agreed),
        "contested": listed(consensus.contested),
        "isPooled": model == consensus.pooled,
    }


def draw_rules(standings: Standings, rules: tuple[Rule, ...], names: RowNames) -> dict[str, Any]:
    """What each rule catches, and the assets that only a rule keeps on the list."""
    scores, table = standings.assets, standings.assets.table
    lines = []
    for rule in rules:
        met = rule.matches(standings.scope.inventory.table)[table.index].to_numpy()
        gaps = int(table[column_named(table, rule.column)].isna().sum())
        outside = np.count_nonzero(met & (scores.ranks > standings.top))
        effect = f"{count(int(met.sum()), 'asset')}, {outside:,} of them outside the top"
        unjudged = f"; {gaps:,} have no entry to judge by" if gaps else ""
        lines.append((str(rule), effect + unjudged))
    must = np.zeros(len(table), bool) if standings.must_fix is None else standings.must_fix
    rescued = scores.order[(must & (scores.ranks > standings.top))[scores.order]]
    rows = rescued[:_MOST_ROWS]
    return {
        "rules": lines,
        "rescued": len(rescued),
        "rows": list(zip(rows.tolist(), names.at(rows), scores.ranks[rows].tolist(), strict=True)),
    }


def draw_budget(workshop: Workshop, _: RowNames, progress: Progress) -> dict[str, Any] | None:
    """The two curves and, for a budget, what each way of spending it buys."""
    if not (funding := workshop.funding):
        return None
    repairs, inventory = funding.repairs, workshop.standings.scope.inventory
    whole = float(repairs.benefits.clip(min=0).sum()) or 1

    def outcome(chosen: Flags) -> tuple[int, float, float]:
        return (
            int(chosen.sum()),
            repairs.costs[chosen].sum(),
            repairs.benefits[chosen].sum() / whole,
        )

    progress.check()
    has_budget = funding.budget is not None
    return {
        "curves": [_curve(repairs, by_value, whole) for by_value in (True, False)],
        "committed": repairs.committed,
        "outcomes": [outcome(funding.funded), outcome(funding.top_down)] if has_budget else None,
        "unproven": funding.best[1] if has_budget else 0,
        "basis": funding.basis(),
        "restores": [
            (inventory.position_of(each.column), each.name, each in funding.restored)
            for each in funding.scores.attributes
        ],
        "problems": [*funding.problems(), *funding.remarks()],
    }


def _curve(repairs: Repairs, by_value: bool, whole: float) -> list[list[float]]:
    """Denser at the start, where real budgets are."""
    points = np.r_[[[0, 0]], repairs.curve(by_value).to_numpy() / [1, whole]]
    kept = np.unique(np.geomspace(1, len(points), _CURVE_POINTS).round().astype(int) - 1)
    thinned: list[list[float]] = points[kept].tolist()
    return thinned


def draw_reach(standings: Standings, row: int, progress: Progress) -> str | None:
    """The smallest change of weights that brings an asset into the top, in words."""
    change = smallest_change(standings.model, standings.assets, row, standings.top, progress)
    if change is None:
        return None
    moves, is_two_way = [], change.weights.index.duplicated(keep=False)
    for (column, before, after, falling), two_way in zip(
        change.weights.itertuples(), is_two_way, strict=True
    ):
        way = f" (where it {'lowers' if falling else 'raises'} the risk)" if two_way else ""
        if abs(after - before) > 1e-5:
            moves.append(
                f"{standings.model.attribute(column).name}{way} {before:.1%} → {after:.1%}"
            )
    least = "at least" if change.is_least else "about"
    return f"{least} {100 * change.moved:.2g}% of the weight: {', '.join(moves)}."
