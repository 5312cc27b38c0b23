"""Changing a value model. Each method gives a new model and leaves the old one as it was."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from risknb.core.columns import free_name
from risknb.core.errors import InputError
from risknb.core.wording import listing
from risknb.mcda.attribute import Attribute
from risknb.mcda.tree import Scenario, Swing, find
from risknb.mcda.value_functions import Clipped, Curve, ValueFunction
from risknb.mcda.weights import rank_order_centroid


class Editable:
    """The editing methods of `ValueModel`."""

    attributes: Sequence[Attribute]
    scenarios: Sequence[Scenario]
    reference: Any

    def attribute(self, column: Hashable) -> Attribute:
        """The attribute for a column."""
        return find(self.attributes, "column", column, "attribute")

    def scenario(self, name: str) -> Scenario:
        """The scenario with a name."""
        return find(self.scenarios, "name", name, "scenario")

    def with_score(self, scenario: str, column: Hashable, score: float) -> Self:
        """Another score for one swing."""
        return self.with_swing(
            scenario, replace(self.scenario(scenario).swing(column), score=score)
        )

    def with_rating(self, scenario: str, rating: float) -> Self:
        """Another rating for one scenario."""
        return self.with_scenario(replace(self.scenario(scenario), rating=rating))

    def with_order(
        self, scenario: str, columns: Iterable[Hashable], centroid: bool = False
    ) -> Self:
        """A scenario's swings in a new order, largest first.

        They take over the present scores, largest first; or with `centroid`, scores in proportion
        to the rank-order-centroid weights.
        """
        old = self.scenario(scenario)
        weights = rank_order_centroid(columns)
        swings = [old.swing(column) for column in weights.index]
        if len(swings) < len(old.swings):
            lacking = [swing.column for swing in old.swings if swing not in swings]
            raise InputError(f"The order leaves out {listing(lacking)}. Name every swing once.")
        scores = 100 * weights / weights.max() if centroid else [s.score for s in old.ordered]
        swings = [replace(swing, score=score) for swing, score in zip(swings, scores, strict=True)]
        return self.with_scenario(replace(old, swings=swings))

    def with_swing(self, scenario: str, swing: Swing, attribute: Attribute | None = None) -> Self:
        """A swing added to a scenario or replacing its column's. A new column needs `attribute`."""
        old = self.scenario(scenario)
        changed = replace(old, swings=_put(old.swings, "column", swing.column, swing))
        attributes = self.attributes
        if attribute:
            attributes = _put(attributes, "column", attribute.column, attribute)
        return self._with(
            attributes=attributes, scenarios=_put(self.scenarios, "name", scenario, changed)
        )

    def without_swing(self, scenario: str, column: Hashable) -> Self:
        """A scenario without one of its swings."""
        old = self.scenario(scenario)
        gone = old.swing(column)
        return self.with_scenario(replace(old, swings=[s for s in old.swings if s is not gone]))

    def with_scenario(self, scenario: Scenario, replacing: str | None = None) -> Self:
        """A scenario added, or replacing the one with its name or the name given.

        One that replaces another keeps its identity, so that a new name loses no ballot.
        """
        name = scenario.name if replacing is None else self.scenario(replacing).name
        identities = {each.name: each.identity for each in self.scenarios}
        identity = identities.get(name) or free_name(scenario.name, identities.values())
        scenario = replace(scenario, first_name=identity)
        return self._with(scenarios=_put(self.scenarios, "name", name, scenario))

    def without_scenario(self, name: str) -> Self:
        """The model without one scenario."""
        gone = self.scenario(name)
        return self._with(scenarios=[each for each in self.scenarios if each is not gone])

    def with_reference(self, profiles: Any) -> Self:
        """Other reference profiles to rescale the scenarios by, or None for no rescaling."""
        return self._with(reference=profiles)

    def with_gaps(self, column: Hashable, gaps: str) -> Self:
        """Another rule for an attribute's gaps: "mean", "worst", "middle" or "best"."""
        return self.with_attribute(replace(self.attribute(column), gaps=gaps))

    def with_attribute(self, attribute: Attribute) -> Self:
        """An attribute in place of its column's. No score changes, whatever its range."""
        return self._with(attributes=_put(self.attributes, "column", attribute.column, attribute))

    def with_function(self, column: Hashable, function: ValueFunction) -> Self:
        """Another value function for an attribute.

        A swing score is the worth of a whole range. So if the range changes, the attribute's scores
        and the ratings of its scenarios are rescaled to keep every trade-off: a wider linear scale
        changes no rank. Clipped scales cover all assets at any range, and keep their scores.

        A `Categorical` or `Piecewise` function replaces a direction that applied by itself.
        """
        old = self.attribute(column)
        attributes = _put(self.attributes, "column", column, old.with_function(function))
        factor = swing_factor(old.function, function)
        scenarios = [
            _rescaled(each, column, factor, rerate=self.reference is None)
            for each in self.scenarios
        ]
        if factor != 1:
            excess = max(each.rating for each in scenarios) / max(s.rating for s in self.scenarios)
            scenarios = [replace(each, rating=each.rating / excess) for each in scenarios]
        return self._with(attributes=attributes, scenarios=scenarios)

    def _with(self, **changes: Any) -> Self:
        return replace(self, **changes)  # type: ignore[type-var]


def swing_factor(old: ValueFunction, new: ValueFunction) -> float:
    """How many of the old function's swings the new range is worth."""
    if not (isinstance(old, Curve) and isinstance(new, Curve)) or old.scale == new.scale:
        return 1.0
    if any(each.is_flat or isinstance(each, Clipped) for each in (old, new)):
        return 1.0
    worth = np.ptp(old.at(np.array(new.scale))) / np.ptp(old.at(np.array(old.ends)))
    return float(worth) or 1.0


def _rescaled(scenario: Scenario, column: Hashable, factor: float, rerate: bool) -> Scenario:
    if factor == 1:
        return scenario
    before = np.array([swing.score for swing in scenario.swings])
    after = before * [factor if swing.column == column else 1 for swing in scenario.swings]
    scores = after * before.max() / after.max()
    return replace(
        scenario,
        swings=[replace(s, score=score) for s, score in zip(scenario.swings, scores, strict=True)],
        rating=scenario.rating * (after.sum() / before.sum() if rerate else 1),
    )


def _put(among: Sequence[Any], key: str, name: Hashable, part: Any) -> list[Any]:
    if all(getattr(each, key) != name for each in among):
        return [*among, part]
    return [part if getattr(each, key) == name else each for each in among]
