"""A value model's weights, as arrays."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from risknb.core.columns import Floats
from risknb.core.errors import InputError
from risknb.mcda import ranks
from risknb.mcda.attribute import Attribute
from risknb.mcda.tree import Scenario, Swing
from risknb.mcda.weights import shares

Leaf = tuple[Attribute, bool]
"""An attribute, and whether risk falls with it. Scenarios that agree on both share its values."""


@dataclass(frozen=True)
class Aggregation:
    """The model's weights. total = Σ_j slopes[j] × (within[j] · leaf values − floors[j])."""

    scenarios: Sequence[Scenario]
    leaves: tuple[Leaf, ...]
    within: Floats
    slopes: Floats
    floors: Floats
    spans: Floats
    """What each scenario's risk is divided by: 1 unless scenarios are rescaled."""
    profiles: Floats | None = None
    """The reference profiles' leaf values, shape (leaves, profiles)."""

    @classmethod
    def of(
        cls,
        attributes: Sequence[Attribute],
        scenarios: Sequence[Scenario],
        reference: Callable[[tuple[Leaf, ...]], Floats] | None,
    ) -> Self:
        """With reference profiles, each scenario is rescaled so that they span 0 to 1."""
        by_column = {attribute.column: attribute for attribute in attributes}

        def key_of(swing: Swing) -> tuple[Hashable, bool]:
            return swing.column, swing.falls_with(by_column[swing.column])

        used = {key_of(swing) for each in scenarios for swing in each.swings}
        leaves = tuple(
            (attribute, falling)
            for attribute in attributes
            for falling in (False, True)
            if (attribute.column, falling) in used
        )
        place = {(attribute.column, falling): at for at, (attribute, falling) in enumerate(leaves)}
        within = np.zeros((len(scenarios), len(leaves)))
        for row, scenario in zip(within, scenarios, strict=True):
            row[[place[key_of(swing)] for swing in scenario.swings]] = scenario.weights
        weights = shares((scenario.rating for scenario in scenarios), "scenario's rating")
        if reference is None:
            return cls(scenarios, leaves, within, weights, weights * 0, np.ones(len(weights)))
        profiles = reference(leaves)
        utilities = within @ profiles
        spans = np.ptp(utilities, axis=1)
        if spans.min() <= ranks.TIE:
            flat = scenarios[int(spans.argmin())]
            raise InputError(
                f"All reference profiles have the same risk in {flat.name!r}, "
                "so it cannot be rescaled. Score an attribute in which they differ, or drop the "
                "reference profiles."
            )
        return cls(
            scenarios, leaves, within, weights / spans, utilities.min(axis=1), spans, profiles
        )

    def leaves_of(self, scenario: Scenario) -> list[int]:
        """The leaf of each of a scenario's swings."""
        return [
            at
            for swing in scenario.swings
            for at, (attribute, falling) in enumerate(self.leaves)
            if attribute.column == swing.column and falling == swing.falls_with(attribute)
        ]

    @cached_property
    def overall(self) -> Floats:
        """What each leaf's swing adds to the total."""
        return self.slopes @ self.within

    @cached_property
    def baseline(self) -> float:
        """The total of an asset at the low end of every swing: 0 unless scenarios are rescaled."""
        return float(0 - self.slopes @ self.floors)
