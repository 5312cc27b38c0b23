"""The workshop's tabs, as the browser draws them."""

import math
from typing import Any, Literal, NamedTuple, TypedDict

import numpy as np
import pandas as pd

from risknb.core.columns import Flags
from risknb.core.meanings import column_named
from risknb.core.progress import Progress
from risknb.core.wording import count
from risknb.mcda.budget import Repairs
from risknb.mcda.reaching import smallest_change
from risknb.mcda.stability import stability
from risknb.widgets.row_names import RowNames
from risknb.widgets.swing_weight_editor.standings import Standings
from risknb.widgets.swing_weight_editor.workshop import Workshop

SURE = 0.95
_MOST_ROWS, _CURVE_POINTS = 150, 300

type Tab = Literal["stability", "uncertainty", "stakeholders", "rules", "budget"]
type Trust = float | Literal["order", "any"]
type Analysis = (
    StabilityPicture | UncertaintyPicture | StakeholdersPicture | RulesPicture | BudgetPicture
)


class Voter(NamedTuple):
    """A ballot's name, and whether it scored the attributes that the model now has."""

    name: str
    fits: bool


class CostPicture(NamedTuple):
    """The cost of a repair. With no column, it is the same for all."""

    column: int | None
    unit_cost: float


class WorkshopPicture(TypedDict):
    """The tabs' controls, which do not wait for an analysis."""

    tab: Tab | None
    top: int
    uncertainty: Trust
    revealed: bool
    ballots: list[Voter]
    sealed: int
    """How many of them are not on show."""
    rules: int
    cost: CostPicture | None
    budget: float | None


class Swap(NamedTuple):
    """The assets that enter the top and those that leave it, in words."""

    enters: str
    leaves: str


class StableRange(TypedDict):
    """How far one slider can move before the top changes."""

    scenario: str
    column: int | None
    """None for the scenario's rating."""
    name: str | None
    score: float
    low: float
    high: float | None
    """None where there is no limit."""
    below: Swap
    above: Swap


class StabilityPicture(TypedDict):
    """What the tab Stability has found."""

    rows: list[StableRange]
    members: int
    """The size of the top, with ties."""


def draw_stability(workshop: Workshop, names: RowNames, progress: Progress) -> StabilityPicture:
    """Each slider's range, and the assets that change places just beyond it."""
    standings, table = workshop.standings, workshop.standings.assets.table

    def some(labels: tuple[Any, ...]) -> str:
        first = names.at(table.index.get_indexer(pd.Index(labels[:2]))) if labels else []
        return ", ".join(first) + (f" and {len(labels) - 2:,} more" if len(labels) > 2 else "")

    rows: list[StableRange] = []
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
                "below": Swap(some(row["enters_below"]), some(row["leaves_below"])),
                "above": Swap(some(row["enters_above"]), some(row["leaves_above"])),
            }
        )
    members = int(np.count_nonzero(standings.assets.ranks <= standings.top))
    return {"rows": rows, "members": members}


class RankSpread(NamedTuple):
    """An asset's rank now, and how it fares over the drawn weights."""

    row: int
    name: str
    rank: int
    chance_in_top: float
    best_rank: int
    mean_rank: float
    worst_rank: int


class UncertaintyPicture(TypedDict):
    """What the tab Uncertain weights has found."""

    members: int
    """The size of the top, with ties."""
    sure: int
    """How many members stay under nearly all weights."""
    outsiders: int
    """How many others have a fair chance of getting in."""
    rows: list[RankSpread]


def draw_uncertainty(workshop: Workshop, names: RowNames, progress: Progress) -> UncertaintyPicture:
    """How many assets are sure of the top, and those whose place is in doubt."""
    scores, found = workshop.standings.assets, workshop.acceptability(progress)
    chances, is_in = found["chance_in_top"].to_numpy(), scores.ranks <= workshop.standings.top
    shown = np.lexsort([scores.ranks, -chances])[: np.count_nonzero(is_in | (chances > 0))]
    if len(shown) > _MOST_ROWS:
        shown = shown[chances[shown] < 1][:_MOST_ROWS]
    columns = [scores.ranks[shown], *(found[name].to_numpy()[shown] for name in found)]
    rows = zip(shown.tolist(), names.at(shown), *(each.tolist() for each in columns), strict=True)
    return {
        "members": int(np.count_nonzero(is_in)),
        "sure": int(np.count_nonzero(is_in & (chances >= SURE))),
        "outsiders": int(np.count_nonzero(~is_in & (chances > 1 - SURE))),
        "rows": [RankSpread(*row) for row in rows],
    }


class Person(NamedTuple):
    """Who handed in a ballot, and what they wrote on it."""

    name: str
    note: str


class SwingWeights(TypedDict):
    """The weights that people give one swing."""

    scenario: str
    name: str
    shares: list[float]
    """Each person's, then the pooled one."""
    blame: float
    """Its share of the disagreement about the assets."""


class AssetRanks(NamedTuple):
    """An asset's rank by each person's weights, then by the pooled ones."""

    row: int
    name: str
    ranks: list[int]


class Listed(TypedDict):
    """A number of assets, and the first of them."""

    count: int
    rows: list[AssetRanks]


class StakeholdersPicture(TypedDict):
    """What the tab Stakeholders has found."""

    people: list[Person]
    weights: list[SwingWeights]
    agreed: Listed
    contested: Listed
    isPooled: bool
    """Whether the model has the pooled weights already."""


def draw_stakeholders(
    workshop: Workshop, names: RowNames, _: Progress
) -> StakeholdersPicture | None:
    """The weights side by side, and the assets that are agreed or contested."""
    if not (consensus := workshop.consensus):
        return None
    model, index, ranks = (
        workshop.standings.model,
        workshop.standings.assets.table.index,
        consensus.ranks,
    )

    def listed(labels: pd.Index) -> Listed:
        rows, own = index.get_indexer(labels[:_MOST_ROWS]), ranks.loc[labels[:_MOST_ROWS]]
        lines = zip(rows.tolist(), names.at(rows), own.to_numpy().tolist(), strict=True)
        return {"count": len(labels), "rows": [AssetRanks(*line) for line in lines]}

    weights = consensus.weights
    return {
        "people": [Person(ballot.name, ballot.note) for ballot in consensus.ballots],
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


class RuleEffect(NamedTuple):
    """A rule and what it catches, in words."""

    text: str
    effect: str


class AssetRank(NamedTuple):
    """An asset and its rank."""

    row: int
    name: str
    rank: int


class RulesPicture(TypedDict):
    """What the tab Must-fix has found."""

    rules: list[RuleEffect]
    rescued: int
    """How many assets only a rule keeps on the list. `rows` has the first of them."""
    rows: list[AssetRank]


def draw_rules(workshop: Workshop, names: RowNames, _: Progress) -> RulesPicture:
    """What each rule catches, and the assets that only a rule keeps on the list."""
    standings = workshop.standings
    scores, table = standings.assets, standings.assets.table
    lines = []
    for rule in workshop.rules:
        met = rule.matches(standings.scope.inventory.table)[table.index].to_numpy()
        gaps = int(table[column_named(table, rule.column)].isna().sum())
        outside = np.count_nonzero(met & (scores.ranks > standings.top))
        effect = f"{count(int(met.sum()), 'asset')}, {outside:,} of them outside the top"
        unjudged = f"; {gaps:,} have no entry to judge by" if gaps else ""
        lines.append(RuleEffect(str(rule), effect + unjudged))
    must = np.zeros(len(table), bool) if standings.must_fix is None else standings.must_fix
    rescued = scores.order[(must & (scores.ranks > standings.top))[scores.order]]
    rows = rescued[:_MOST_ROWS]
    listed = zip(rows.tolist(), names.at(rows), scores.ranks[rows].tolist(), strict=True)
    return {
        "rules": lines,
        "rescued": len(rescued),
        "rows": [AssetRank(*line) for line in listed],
    }


class Spending(NamedTuple):
    """A sum of money, and the share of all benefit that it buys."""

    cost: float
    share: float


class Outcome(NamedTuple):
    """What one way of spending the budget buys."""

    repairs: int
    spent: float
    share: float


class Restorable(NamedTuple):
    """An attribute, and whether a repair puts it at its best."""

    column: int
    name: str
    is_restored: bool


class BudgetPicture(TypedDict):
    """What the tab Budget has found."""

    curves: list[list[Spending]]
    """The best choice first, then the top-down one."""
    outcomes: list[Outcome] | None
    """In the same order; None without a budget."""
    committed: float
    """The cost of the must-fix list."""
    unproven: float
    """How much better than the best choice found another may be."""
    basis: str
    restores: list[Restorable]
    problems: list[str]


def draw_budget(workshop: Workshop, _: RowNames, progress: Progress) -> BudgetPicture | None:
    """The two curves and, for a budget, what each way of spending it buys."""
    if not (funding := workshop.funding):
        return None
    repairs, inventory = funding.repairs, workshop.standings.scope.inventory
    whole = float(repairs.benefits.clip(min=0).sum()) or 1

    def outcome(chosen: Flags) -> Outcome:
        return Outcome(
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
            Restorable(inventory.position_of(each.column), each.name, each in funding.restored)
            for each in funding.scores.attributes
        ],
        "problems": [*funding.problems(), *funding.remarks()],
    }


def _curve(repairs: Repairs, by_value: bool, whole: float) -> list[Spending]:
    """Denser at the start, where real budgets are."""
    points = np.r_[[[0, 0]], repairs.curve(by_value).to_numpy() / [1, whole]]
    kept = np.unique(np.geomspace(1, len(points), _CURVE_POINTS).round().astype(int) - 1)
    return [Spending(*point) for point in points[kept].tolist()]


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
