"""The value model: swing weights within each failure scenario, and a weighted sum across them."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from risknb.core.checks import as_number, as_table, names_in, require_columns
from risknb.core.columns import entries_of, free_name
from risknb.core.errors import InputError, warn
from risknb.core.frozen import FrozenMap
from risknb.core.meanings import meaning_of, renamed_to
from risknb.core.meanings.names import key_of
from risknb.core.wording import count, listing
from risknb.io.envelope import Saveable
from risknb.mcda.aggregation import Aggregation, Leaf
from risknb.mcda.attribute import Attribute
from risknb.mcda.budget import Cost, as_cost
from risknb.mcda.editing import Editable
from risknb.mcda.funding import Funding, benefits, restored_by_repair
from risknb.mcda.robustness import Robustness
from risknb.mcda.rules import must_fix
from risknb.mcda.scoring import Scores
from risknb.mcda.shortlists import shortlist
from risknb.mcda.tree import Scenario, Swing, parts
from risknb.mcda.values import Values
from risknb.mcda.weights import direct_weights


@dataclass(frozen=True, repr=False)
class ValueModel(Saveable, Editable, Robustness):
    """Risk as total = Σ_j W_j u_j, where u_j = Σ_a w_ja v_a(x_a) is the risk in scenario j.

    v_a is attribute a's value function, w_ja its swing's share of scenario j's scores, and W_j
    the scenario's share of the ratings.

    Parameters
    ----------
    reference
        A table of profiles. If given, each u_j is rescaled before the sum so that these profiles
        span 0 to 1, as in the culvert paper. New models do without.

    Examples
    --------
    >>> culverts = pd.DataFrame({"levee": [True, False, False], "basin": [10, 50, 0]})
    >>> model = ValueModel.from_table(culverts, {"levee": 100, "basin": 25})
    >>> model.evaluate(culverts)
       Failure  total  rank
    0     0.84   0.84     1
    1     0.20   0.20     2
    2     0.00   0.00     3
    """

    saved_as = "value model"

    attributes: Sequence[Attribute]
    scenarios: Sequence[Scenario]
    reference: Any = None

    def __post_init__(self) -> None:
        attributes = parts(self.attributes, Attribute, "column", "The model")
        object.__setattr__(self, "attributes", attributes)
        object.__setattr__(self, "scenarios", parts(self.scenarios, Scenario, "name", "The model"))
        parts(self.scenarios, Scenario, "identity", "The model, counting first names,")
        used = [self.attribute(s.column).column for each in self.scenarios for s in each.swings]
        if self.reference is not None:
            if not isinstance(self.reference, FrozenMap):
                table = as_table(self.reference, "table of reference profiles")
                kept = [a.column for a in attributes if a.column in table.columns]
                for attribute in attributes:  # Names a cell that has no value, by its row.
                    if attribute.column in kept:
                        attribute.function(table[attribute.column])
                cells = (entries_of(table[c]) for c in kept)
                object.__setattr__(
                    self, "reference", FrozenMap(zip(kept, map(tuple, cells), strict=True))
                )
            if lacking := [column for column in used if column not in self.reference]:
                raise InputError(
                    f"The reference profiles that rescale the scenarios have no {lacking[0]!r}. "
                    "Turn the rescaling off first: model.with_reference(None)."
                )
        self.aggregation  # noqa: B018  A model that cannot be scored is refused now, not later.

    @classmethod
    def from_table(
        cls,
        table: Any,
        scenarios: Mapping[Any, float] | Sequence[Scenario],
        *,
        falling: Collection[Hashable] = (),
        attributes: Sequence[Attribute] = (),
    ) -> Self:
        """A model whose scales are the ranges in a table of assets.

        An attribute's direction follows what its column means, where that is known: from a reader,
        from `risknb.with_meaning`, or from states such as Good and Poor. Otherwise risk rises
        with it.

        Parameters
        ----------
        table
            The assets.
        scenarios
            A list of scenarios or, for a single one, its swing scores by column.
        falling
            Columns with which risk falls, in every scenario, whatever is known about them.
        attributes
            Attributes whose functions to use as they are. The others come from
            `Attribute.from_column`.
        """
        if isinstance(scenarios, Mapping | pd.Series):
            scenarios = [Scenario("Failure", cast("Any", scenarios))]
        scenarios = parts(scenarios, Scenario, "name", "The model")
        columns = list(dict.fromkeys(swing.column for each in scenarios for swing in each.swings))
        table = renamed_to(as_table(table), columns)
        require_columns(table, columns)
        attributes = attributes and parts(attributes, Attribute, "column", "attributes=")
        given = {_scored(attribute.column, columns): attribute for attribute in attributes}
        if falling := [_scored(name, columns) for name in names_in(falling)]:
            scenarios = [_with_falling(each, falling) for each in scenarios]
        scenarios = _with_own_directions(scenarios)
        found = []
        for name in columns:
            if (own := given.get(name)) is None:
                found.append(Attribute.from_column(table[name]))
                _warn_of_open_direction(found[-1], table[name], scenarios)
            else:
                own = replace(own, column=name)
                found.append(own.with_mean_of(table[name]) if own.mean is None else own)
        return cls(found, scenarios)

    @cached_property
    def aggregation(self) -> Aggregation:
        """The weights as arrays."""
        profiles = self.reference
        reference = None if profiles is None else lambda leaves: _values_of(profiles, leaves)
        return Aggregation.of(self.attributes, self.scenarios, reference)

    @property
    def weights(self) -> pd.DataFrame:
        """The attributes' weights, a row an attribute and a column a scenario."""
        by_scenario = {
            each.name: dict(zip((swing.column for swing in each.swings), each.weights, strict=True))
            for each in self.scenarios
        }
        index = pd.Index([attribute.column for attribute in self.attributes], name="attribute")
        return pd.DataFrame(by_scenario, index=index).fillna(0.0)

    @property
    def scenario_weights(self) -> pd.Series:
        """The scenarios' weights."""
        return direct_weights({scenario.name: scenario.rating for scenario in self.scenarios})

    def evaluate(self, table: Any) -> pd.DataFrame:
        """A row an asset: each scenario's risk before any rescaling, `total`, and `rank` from 1.

        It warns of entries that are unknown, beyond a scale or in doubt, which `flags` lists, and
        of attributes that add nothing.
        """
        scores = self._score(table)
        if remarks := scores.remarks(lambda attribute: repr(attribute.column)):
            warn(f"{'; '.join(remarks)}. model.flags(table) lists the assets concerned.")
        return scores.frame()

    def contributions(self, table: Any, by: str = "attribute") -> pd.DataFrame:
        """What each "attribute" or "scenario" adds to each asset's total. A row sums to it.

        Rescaling shifts all totals alike; by attribute, that shift is a column `baseline`.
        """
        scores = self._score(table)
        added = pd.DataFrame(dict(scores.contributions(by)), index=scores.table.index)
        if by == "attribute" and self.reference is not None:
            added[free_name("baseline", added.columns)] = self.aggregation.baseline
        return added

    def dominance(self, table: Any, on: str | None = None) -> pd.DataFrame:
        """Whether each asset is `dominated`, and `by` which: the highest-ranked one that does.

        An asset is dominated if another is at least as risky in every respect, and riskier in one.
        With `on="scenarios"` no ratings can put it first; with `"attributes"` no swing scores can
        either. The default is scenarios, if there are several.
        """
        scores = self._score(table)
        found = np.empty(len(scores.order), dtype=np.intp)
        found[scores.order] = scores.dominators(np.arange(len(found)), on or scores.dominance_basis)
        index = scores.table.index
        by = pd.Series(index[found].tolist(), index=index, dtype=object).where(found >= 0, None)
        return pd.DataFrame({"dominated": found >= 0, "by": by.array}, index=index)

    def flags(self, table: Any) -> pd.DataFrame:
        """Each entry that is unknown, beyond its scale or in doubt: `attribute`, `entry`, `reason`.

        An entry is in doubt if it looks like a code for "unknown", or if it lies far from all the
        others and sets the scale. `risknb.with_meaning` settles the first, and a `Clipped` or `Log`
        function the second.
        """
        scores = self._score(table)
        cases = [
            (position, flag.attribute.column, entry, flag.reason)
            for flag in scores.flags
            for position, entry in zip(
                np.flatnonzero(flag.rows), scores.column(flag.attribute)[flag.rows], strict=True
            )
        ]
        cases.sort(key=lambda case: case[0])
        rows = np.array([case[0] for case in cases], dtype=np.intp)
        names = ["attribute", "entry", "reason"]
        found = pd.DataFrame([case[1:] for case in cases], scores.table.index.take(rows), names)
        return scores.identity.put_before(found, rows)

    def ranges(self, table: Any, top: int | None = None) -> pd.DataFrame:
        """Each asset's `lowest` and `highest` total, over all that its unknown entries might be.

        An asset `needs_data` if that range reaches the `top`: a tenth of the assets by default, and
        at most 100.
        """
        scores = self._score(table)
        return pd.DataFrame(scores.ranges(shortlist(top, len(scores.total))), scores.table.index)

    def benefits(self, table: Any, restores: Collection[Hashable] | None = None) -> pd.Series:
        """What repairing each asset gains.

        That is the fall in total with the columns that a repair `restores` at their best, times one
        plus the weighted mean value of the other swings. By default it restores the columns of
        condition. If it restores none, the benefit is the total.

        >>> bridges = pd.DataFrame({"state": ["Poor", "Poor", "Good"], "traffic": [0, 900, 900]})
        >>> ValueModel.from_table(bridges, {"state": 75, "traffic": 25}).benefits(bridges).tolist()
        [0.75, 1.5, 0.0]
        """
        scores = self._score(table)
        gains = benefits(scores, restored_by_repair(scores, restores))
        return pd.Series(gains, scores.table.index, name="benefit")

    def fund(
        self,
        table: Any,
        cost: Cost | Hashable,
        budget: float,
        *,
        rules: Any = (),
        restores: Collection[Hashable] | None = None,
    ) -> pd.DataFrame:
        """The repairs that a budget buys: the must-fix list, then those with the most benefit.

        Parameters
        ----------
        table
            The assets.
        cost
            A column of repair costs, or a `Cost`.
        budget
            The money. If the must-fix list costs more, that list is funded in rank order as far as
            the money goes, with a warning.
        rules
            Must-fix `Rule`s.
        restores
            As in `benefits`.

        Returns
        -------
        pandas.DataFrame
            A row an asset, riskiest first: `cost`, `benefit`, whether it is `funded`, funded
            `top_down` or `unpriced`, and that `outcome` in words.
        """
        scores, budget = self._score(table), as_number(budget, "The budget", 0)
        must, top = must_fix(scores.table, rules).to_numpy(), shortlist(None, len(scores.total))
        funding = Funding.of(scores, as_cost(cost), budget, must, restores, top)
        if words := [*funding.problems(), *funding.remarks()]:
            warn(" ".join(words))
        return scores.identity.put_before(funding.frame().take(scores.order), scores.order)

    def _score(self, table: Any) -> Scores:
        return Scores(self.aggregation, Values(as_table(table)))

    def __repr__(self) -> str:
        names = listing((scenario.name for scenario in self.scenarios), limit=8)
        return f"ValueModel: {count(len(self.attributes), 'attribute')} in {names}"

    def _repr_html_(self) -> str:
        shown = self.weights.round(3)
        shown.index = pd.Index([attribute.name for attribute in self.attributes])
        weights = self.scenario_weights.round(3).to_frame("scenario's weight").T
        return pd.concat([shown, weights]).to_html()


def _scored(name: Hashable, columns: list[Hashable]) -> Hashable:
    """The swings' own spelling of a column's name."""
    alike = [column for column in columns if key_of(column) == key_of(name)]
    if not alike:
        raise InputError(f"No scenario has a swing for {name!r}. Check the spelling.")
    return name if name in alike else alike[0]


def _with_falling(scenario: Scenario, columns: Collection[Hashable]) -> Scenario:
    swings = [replace(s, falling=True) if s.column in columns else s for s in scenario.swings]
    return replace(scenario, swings=swings)


def _with_own_directions(scenarios: Sequence[Scenario]) -> Sequence[Scenario]:
    """Who marks a column as falling in one scenario and not in another means it to rise there."""
    marked = {swing.column for each in scenarios for swing in each.swings if swing.falling}

    def settled(swing: Swing) -> Swing:
        is_unmarked = swing.falling is None and swing.column in marked
        return replace(swing, falling=False) if is_unmarked else swing

    if not marked:
        return scenarios
    return [replace(each, swings=list(map(settled, each.swings))) for each in scenarios]


def _warn_of_open_direction(
    attribute: Attribute, column: pd.Series, scenarios: Sequence[Scenario]
) -> None:
    """Ratings run up in some countries and down in others, so a name cannot settle it."""
    swings = (swing for each in scenarios for swing in each.swings if swing.column == column.name)
    if any(attribute.is_in_doubt(swing.falling, meaning_of(column)) for swing in swings):
        warn(
            f"Nothing says which end of {column.name!r} is worse, so high entries rank first. If "
            f"low ones are worse, pass falling=[{column.name!r}]. To state it once for all, use "
            f"risknb.with_meaning(table, {column.name!r}, worse=...)."
        )


@lru_cache(maxsize=8)
def _values_of(profiles: FrozenMap[Hashable, Any], leaves: tuple[Leaf, ...]) -> Any:
    return Values(pd.DataFrame(dict(profiles)))(leaves).values
