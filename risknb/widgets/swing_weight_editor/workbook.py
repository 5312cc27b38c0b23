"""The editor's export: the ranking, and all that a reader needs to see how it came about."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.columns import free_name
from risknb.core.progress import Progress
from risknb.core.version import __version__
from risknb.core.wording import show
from risknb.mcda.attribute import Attribute
from risknb.mcda.funding import Funding
from risknb.mcda.model import ValueModel
from risknb.mcda.value_functions import Categorical, Curve, Piecewise
from risknb.widgets.swing_weight_editor.standings import Standings
from risknb.widgets.swing_weight_editor.workshop import Workshop


def sheets_of(workshop: Workshop, with_chances: bool) -> dict[str, pd.DataFrame]:
    """The ranking with all findings beside it, the model, the settings and revealed ballots."""
    standings, consensus, funding = workshop.standings, workshop.consensus, workshop.funding
    findings, ballots = [], {}
    if funding and funding.budget is not None:
        findings.append(funding.frame())
    if with_chances:
        findings.append(workshop.acceptability(Progress()))
    if consensus:
        ranks = consensus.ranks.add_prefix("rank: ")
        findings.append(ranks.assign(agreed=ranks.index.isin(consensus.agreed)))
        notes = pd.Series({each.name: each.note for each in consensus.ballots}, name="note")
        ballots = {"Weights": consensus.weights, "Notes": notes.rename_axis("name").to_frame()}
    settings = pd.DataFrame(list(_settings(workshop)), columns=["setting", "value"])
    return {
        "Ranking": _ranking(standings, findings),
        "Swings": _swings(standings.model),
        "Value functions": _value_functions(standings),
        "Settings": settings.set_index("setting"),
        **ballots,
    }


def _ranking(standings: Standings, findings: list[pd.DataFrame]) -> pd.DataFrame:
    """Each asset's identity and name, its results from `rank` to `flags`, and its own columns."""
    scores, identity = standings.assets, standings.assets.identity
    results = standings.results().iloc[:, :-1]  # The flags go out in words.
    results = results[["rank", "total", *results.columns.drop(["rank", "total"])]]
    words = np.full(len(scores.table), "", dtype=object)
    for flag in scores.flags:
        words[flag.rows] += f"; {flag.attribute.column} {flag.reason}"
    flags = pd.DataFrame({"flags": [text.removeprefix("; ") for text in words]}, scores.table.index)
    names = identity.name_columns[:2]
    rest = scores.table.drop(columns=[*names, *{identity.column} - {None}])
    frame = results
    for more in (*findings, flags, rest):
        frame = pd.concat([frame, _apart_from(frame, more.reindex(frame.index))], axis=1)
    named = _apart_from(frame, scores.table[names].reindex(frame.index))
    return pd.concat([named, frame], axis=1).set_axis(identity.labels.take(scores.order))


def _apart_from(frame: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """More columns, under names that the frame does not have yet."""
    taken = frame.columns.append(more.columns)
    names = [free_name(str(name), taken) if name in frame else name for name in more.columns]
    return more.set_axis(names, axis=1)


def _swings(model: ValueModel) -> pd.DataFrame:
    rows = []
    for scenario, scenario_weight in zip(model.scenarios, model.scenario_weights, strict=True):
        for swing, weight in zip(scenario.swings, scenario.weights, strict=True):
            attribute = model.attribute(swing.column)
            falling = swing.falls_with(attribute)
            rows.append(
                {
                    "scenario": scenario.name,
                    "rating": scenario.rating,
                    "column": show(swing.column),
                    "swing, from least to most risk": attribute.swing_words(falling),
                    "score": swing.score,
                    "share of all weight": scenario_weight * weight,
                    "function": type(attribute.function).__name__.lower(),
                    "an unknown counts as": attribute.gaps,
                    "which is a risk of": attribute.risk_of_unknown(falling),
                }
            )
    return pd.DataFrame(rows).set_index("scenario")


def _value_functions(standings: Standings) -> pd.DataFrame:
    """Points on each function, in the direction of risk."""
    rows = []
    for attribute, falling in standings.assets.aggregation.leaves:
        entries = _telling_entries(attribute)
        risks = attribute.risk(pd.Series(entries), falling).values
        shape = type(attribute.function).__name__.lower()
        rows += [
            (show(attribute.column), shape, *pair) for pair in zip(entries, risks, strict=True)
        ]
    return pd.DataFrame(rows, columns=["column", "function", "entry", "risk"]).set_index("column")


def _telling_entries(attribute: Attribute) -> list[Any]:
    function = attribute.function
    if isinstance(function, Categorical):
        return list(function.values)
    if isinstance(function, Piecewise):
        return [number for number, _ in function.points]
    assert isinstance(function, Curve)
    return list(np.linspace(*function.scale, 5))


def _settings(workshop: Workshop) -> Iterator[tuple[str, Any]]:
    standings = workshop.standings
    yield "written by", f"risknb {__version__}"
    yield "assets ranked", standings.scope.summary
    yield from (("filter", str(rule)) for rule in workshop.where)
    if ticked := standings.scope.ticked_words:
        yield "filter", ticked
    yield "size of the top", standings.top
    if standings.model.reference is not None:
        yield "scenarios", "each is rescaled so that the reference profiles span 0 to 1"
    yield from (("must-fix rule", str(rule)) for rule in workshop.rules)
    yield from (("remark", text) for text in standings.assets.remarks(lambda each: each.name))
    if workshop.funding:
        yield "cost of a repair", str(workshop.cost)
        yield from _spending(workshop.funding)


def _spending(funding: Funding) -> Iterator[tuple[str, Any]]:
    repairs = funding.repairs
    yield "benefit of a repair", funding.basis()
    if funding.budget is None:
        return
    yield "budget", funding.budget
    yield "spent", float(repairs.costs[funding.funded].sum())
    yield "repairs funded", int(np.count_nonzero(funding.funded))
    if repairs.must.any():
        yield "cost of the must-fix list", repairs.committed
        yield "shortfall", max(repairs.committed - funding.budget, 0)
    yield from (("remark", text) for text in (*funding.problems(), *funding.remarks()))
    unpriced = repairs.index[repairs.must & ~repairs.priced]
    yield from (("must-fix, but has no cost", label) for label in unpriced.tolist())
