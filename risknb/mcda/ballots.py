"""Several people's weights: side by side, pooled, and where they part."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_table
from risknb.core.columns import Flags, Floats, free_name
from risknb.core.errors import InputError
from risknb.core.wording import count
from risknb.io.envelope import Saveable
from risknb.mcda.model import ValueModel
from risknb.mcda.ranks import TIE
from risknb.mcda.scoring import Scores
from risknb.mcda.shortlists import shortlist
from risknb.mcda.tree import Scenario, parts
from risknb.mcda.value_functions import Linear, Log
from risknb.mcda.values import Values


@dataclass(frozen=True)
class Ballot(Saveable):
    """One person's scores and ratings, in a `model`, with a `note` on why."""

    saved_as = "ballot"

    name: str
    model: ValueModel
    note: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError("A ballot needs a name. Say whose weights these are.")
        if not isinstance(self.model, ValueModel) or not isinstance(self.note, str):
            raise InputError("Write Ballot(name, model, note), with a ValueModel and a text.")

    def fits(self, model: ValueModel) -> bool:
        """Whether it scores the same swings, on scales that differ at most in their range."""
        return self._counterparts(model) is not None

    def on(self, model: ValueModel) -> "Ballot":
        """The same scores and ratings in a model that it fits, under that model's names.

        A score is the worth of a whole range, so it is rescaled where the model's range differs.
        """
        counterparts = self._counterparts(model)
        if counterparts is None:
            raise InputError(
                f"{self.name!r} scored different scenarios, attributes or scales. Have everyone "
                "start from the same model."
            )
        rescaled = self.model
        for column in {swing.column: None for each in model.scenarios for swing in each.swings}:
            if (function := model.attribute(column).function) != rescaled.attribute(
                column
            ).function:
                rescaled = rescaled.with_function(column, function)
        scored = []
        for scenario, counterpart in zip(model.scenarios, counterparts, strict=True):
            own = rescaled.scenario(counterpart.name)
            swings = [replace(s, score=own.swing(s.column).score) for s in scenario.swings]
            scored.append(replace(scenario, swings=swings, rating=own.rating))
        return replace(self, model=replace(model, scenarios=scored))

    def _counterparts(self, model: ValueModel) -> list[Scenario] | None:
        """Its own scenario for each of a model's, if they all have the same swings and scales."""
        own = self.model
        if own.reference != model.reference or len(own.scenarios) != len(model.scenarios):
            return None
        for key in (attrgetter("identity"), attrgetter("name")):
            by_key = {key(each): each for each in own.scenarios}
            if by_key.keys() == set(map(key, model.scenarios)):
                found = [by_key[key(each)] for each in model.scenarios]
                pairs = zip(found, model.scenarios, strict=True)
                if all(_scales(own, mine) == _scales(model, other) for mine, other in pairs):
                    return found
        return None


class Consensus:
    """What some ballots make of one table of assets.

    >>> assets = pd.DataFrame({"age": [9, 8, 0], "traffic": [9, 0, 8]})
    >>> model = ValueModel.from_table(assets, {"age": 100, "traffic": 20})
    >>> ballots = [Ballot("works", model), Ballot("roads", model.with_score("Failure", "age", 5))]
    >>> Consensus(assets, ballots, top=2).agreed.tolist()
    [0]
    """

    def __init__(self, table: Any, ballots: Iterable[Ballot], top: int | None = None) -> None:
        given = parts(ballots, Ballot, "name", "A consensus")
        self.ballots = tuple(ballot.on(given[0].model) for ballot in given)
        self._values = table if isinstance(table, Values) else Values(as_table(table).copy())
        self.top = shortlist(top, len(self._values.table))

    @cached_property
    def pooled(self) -> ValueModel:
        """The model with everyone's mean weights. Unless it rescales, its totals are the means."""
        first, scenarios = self.ballots[0].model, []
        means = self._swing_weights().mean(axis=1).to_dict()
        for scenario in first.scenarios:
            own = [means[scenario.name, swing.column] for swing in scenario.swings]
            scores = 100 * np.array(own) / max(own) if any(own) else 100 * scenario.weights
            swings = [
                replace(s, score=score) for s, score in zip(scenario.swings, scores, strict=True)
            ]
            scenarios.append(replace(scenario, swings=swings, rating=sum(own)))
        most = max(scenario.rating for scenario in scenarios)
        return replace(
            first, scenarios=[replace(s, rating=100 * s.rating / most) for s in scenarios]
        )

    @property
    def weights(self) -> pd.DataFrame:
        """Each swing's share of all weight, a column a person, then `pooled` and `disagreement`.

        That is the swing's share of the variance, between people, of the gaps between assets'
        totals. A weight matters as far as people differ on it and assets differ in its attribute.
        The shares sum to 1; one is negative if it offsets the others.
        """
        frame = self._swing_weights()
        added: dict[str, Any] = {"pooled": frame.mean(axis=1), "disagreement": self._disagreement()}
        return frame.assign(
            **{free_name(name, frame.columns): each for name, each in added.items()}
        )

    @property
    def ranks(self) -> pd.DataFrame:
        """Each asset's rank, a column a person, then `pooled`, in the pooled order."""
        frame = pd.DataFrame(self._ranks, self._values.table.index)
        frame[free_name("pooled", frame.columns)] = self._pooled.ranks
        return frame.take(self._pooled.order)

    @property
    def agreed(self) -> pd.Index:
        """The assets in everyone's top, in the pooled order."""
        return self._listed(self._in_tops.all(axis=0))

    @property
    def contested(self) -> pd.Index:
        """The assets in someone's top but not everyone's, in the pooled order."""
        return self._listed(self._in_tops.any(axis=0) & ~self._in_tops.all(axis=0))

    @cached_property
    def _ranks(self) -> dict[str, Any]:
        return {each.name: self._score(each.model).ranks for each in self.ballots}

    @cached_property
    def _pooled(self) -> Scores:
        return self._score(self.pooled)

    @cached_property
    def _in_tops(self) -> Any:
        return np.array(list(self._ranks.values())) <= self.top

    def _score(self, model: ValueModel) -> Scores:
        return Scores(model.aggregation, self._values)

    def _listed(self, chosen: Flags) -> pd.Index:
        return self._values.table.index[self._pooled.order[chosen[self._pooled.order]]]

    def _swing_weights(self) -> pd.DataFrame:
        swings = [(s.name, w.column) for s in self.ballots[0].model.scenarios for w in s.swings]
        columns = {}
        for ballot in self.ballots:
            overall = (ballot.model.weights * ballot.model.scenario_weights).to_dict()
            columns[ballot.name] = [overall[scenario][column] for scenario, column in swings]
        index = pd.MultiIndex.from_tuples(swings, names=["scenario", "attribute"])
        return pd.DataFrame(columns, index)

    def _disagreement(self) -> Floats:
        model, weights = self._pooled.aggregation, self._swing_weights().to_numpy(copy=True)
        scenarios = [each.name for each in model.scenarios for _ in each.swings]
        for column, ballot in zip(weights.T, self.ballots, strict=True):
            names = (each.name for each in ballot.model.scenarios)
            spans = dict(zip(names, ballot.model.aggregation.spans, strict=True))
            column[:] /= [spans[name] for name in scenarios]
        leaves = [leaf for each in model.scenarios for leaf in model.leaves_of(each)]
        spread = np.atleast_2d(np.cov(self._pooled.values, bias=True))[np.ix_(leaves, leaves)]
        apart = weights - weights.mean(axis=1, keepdims=True)
        shares: Floats = (apart * (spread @ apart)).sum(axis=1)
        return shares / shares.sum() if shares.sum() > TIE**2 else np.zeros(len(shares))

    def __repr__(self) -> str:
        return (
            f"Consensus of {count(len(self.ballots), 'ballot')} on the top {self.top:,}: "
            f"{len(self.agreed):,} agreed, {len(self.contested):,} contested"
        )

    def _repr_html_(self) -> str:
        return f"<p>{self!r}</p>{self.weights.round(3).to_html()}"


def _scales(model: ValueModel, scenario: Scenario) -> dict[Hashable, tuple[bool, Any]]:
    """Each swing's direction and function, or only its shape if scores can follow a new range."""
    scales = {}
    for swing in scenario.swings:
        attribute = model.attribute(swing.column)
        function = attribute.function
        can_follow = isinstance(function, Linear | Log) and not function.is_flat
        scales[swing.column] = (
            swing.falls_with(attribute),
            type(function) if can_follow else function,
        )
    return scales
