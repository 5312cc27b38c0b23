"""The editor's workshop: its inputs, results and gestures."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from risknb.core.checks import as_choice, as_number, names_in
from risknb.core.columns import states_of
from risknb.core.errors import InputError, warn
from risknb.core.meanings import column_named
from risknb.core.progress import Progress
from risknb.io.envelope import saved_bytes
from risknb.mcda.acceptability import DRAWS, as_uncertainty
from risknb.mcda.ballots import Ballot, Consensus
from risknb.mcda.budget import Cost, as_cost
from risknb.mcda.funding import Funding
from risknb.mcda.reaching import smallest_change
from risknb.mcda.rules import Rule, as_rules
from risknb.mcda.stability import stability as find_stability
from risknb.widgets.base import Changes, Input, Members, Named, Result, State, Widget
from risknb.widgets.base.later import LaterPart
from risknb.widgets.base.notebook import notebook
from risknb.widgets.row_names import RowNames
from risknb.widgets.swing_weight_editor import workshop_pictures as pictures
from risknb.widgets.swing_weight_editor.ballot_box import as_ballots, filled_in, on_show, uploaded
from risknb.widgets.swing_weight_editor.scope import Scope
from risknb.widgets.swing_weight_editor.standings import Standings
from risknb.widgets.swing_weight_editor.workbook import sheets_of
from risknb.widgets.swing_weight_editor.workshop import SEED, Workshop

RANKED_BY = ("model", "meanings", "where")
"""The inputs that every result follows."""

type _DrawTab = Callable[[Workshop, RowNames, Progress], pictures.Analysis | None]

# Each tab's picture, and the inputs that it needs besides the model and the top.
_TABS: dict[str, tuple[_DrawTab, tuple[str, ...]]] = {
    "stability": (pictures.draw_stability, ()),
    "uncertainty": (pictures.draw_uncertainty, ("uncertainty",)),
    "stakeholders": (pictures.draw_stakeholders, ("ballots", "revealed", "sealed")),
    "rules": (pictures.draw_rules, ("rules",)),
    "budget": (pictures.draw_budget, ("rules", "cost", "budget", "restores")),
}


class WorkshopWidget(Widget):
    """The part of `SwingWeightEditor` that asks what to do with a ranking."""

    _outcome: Standings | None

    where: Input[tuple[Rule, ...]] = Input((), check=as_rules, entries=Members(str))
    rules: Input[tuple[Rule, ...]] = Input((), check=as_rules, entries=Members(str))
    cost: Input[Cost | None] = Input(check=as_cost)
    budget: Input[float | None] = Input(check=lambda money: as_number(money, "The budget", 0))
    restores: Input[tuple[Hashable, ...] | None] = Input(check=lambda names: tuple(names_in(names)))
    ballots: Input[tuple[Ballot, ...]] = Input(
        (), check=as_ballots, entries=Named(), public=on_show
    )
    revealed: Input[bool] = Input(False, check=bool)
    sealed: Input[tuple[str, ...]] = Input(
        (), check=lambda names: tuple(names_in(names)), entries=Members(), public=lambda _: ()
    )
    uncertainty: Input[pictures.Trust] = Input(0.25, check=as_uncertainty)
    workshop: Input[pictures.Tab | None] = Input(
        check=lambda tab: as_choice(tab, "workshop tab", _TABS), lasting=False
    )

    @Result.of(*RANKED_BY, "top", slow=True)
    def stability(self) -> pd.DataFrame | None:
        """Each score's range, as `ValueModel.stability` gives it."""
        standings = self._outcome
        return find_stability(standings.assets, standings.top, Progress()) if standings else None

    @Result.of(*RANKED_BY, "top", "uncertainty", slow=True)
    def acceptability(self) -> pd.DataFrame | None:
        """Each asset's chance of being in the top and its range of ranks, riskiest first."""
        if self._outcome is None:
            return None
        return self._in_rank_order(self._workshop.acceptability(Progress()))

    @Result.of(*RANKED_BY, "top", "ballots", "revealed", "sealed", slow=True)
    def consensus(self) -> Consensus | None:
        """The ballots, compared; None until they are `revealed`."""
        return self._workshop.consensus if self._outcome else None

    @Result.of(*RANKED_BY, "top", "rules", "cost", "budget", "restores", slow=True)
    def funding(self) -> pd.DataFrame | None:
        """What the budget buys, as `ValueModel.fund` gives it; None without a cost and a budget."""
        funding = self._workshop.funding if self._outcome else None
        if funding is None or funding.budget is None:
            return None
        if (problems := funding.problems()) and not notebook.is_by_hand:
            warn(" ".join(problems))
        return self._in_rank_order(funding.frame())

    def _in_rank_order(self, results: pd.DataFrame) -> pd.DataFrame:
        scores = self._standings.assets
        return scores.identity.put_before(results.take(scores.order), scores.order)

    @property
    def _standings(self) -> Standings:
        if self._outcome is None:
            raise InputError("There is no ranking yet. Choose an attribute, or set a model.")
        return self._outcome

    @property
    def _workshop(self) -> Workshop:
        plan = self.where, self.rules, self.cost, self.budget, self.restores
        return Workshop(self._standings, *plan, on_show(self._state), self.uncertainty)

    def _key_of(self, inputs: tuple[str, ...]) -> list[Any]:
        """All that an analysis depends on, given the workshop's inputs that it reads."""
        now = self._standings
        return [now.model, now.scope, now.top, *(self._state[name] for name in inputs)]

    def _funding_for_list(self, frozen: bool) -> tuple[Funding | None, bool]:
        """The latest funding of these assets, and whether it is stale. A drag does not wait."""
        if self.cost is None or self.budget is None:
            return None, False
        workshop = self._workshop

        def fund(_: Progress) -> Funding | None:
            return workshop.funding and workshop.funding.settled()

        found = self._later("funding", self._key_of(_TABS["budget"][1]), fund, frozen)
        funding = found["value"]
        is_of_these = funding is not None and funding.scores.table is self._standings.scope.table
        return (funding, found["stale"]) if is_of_these else (None, False)

    def _fitted_workshop(self, wanted: State, scope: Scope) -> State:
        """The state, if the table has the columns and states that the workshop's inputs name."""
        if wanted["cost"]:
            wanted["cost"].of(scope.table)
        scope.must_fix(wanted["rules"])
        if wanted["restores"] is None:
            return wanted
        restores = tuple(column_named(scope.table, name) for name in wanted["restores"])
        return wanted | {"restores": restores}

    def _settings(self) -> Mapping[str, Any]:
        return {"draws of uncertain weights": DRAWS, "their seed": SEED}

    def _sheets(self) -> dict[str, pd.DataFrame]:
        return sheets_of(self._workshop, with_chances="uncertainty" in self._laters)

    def _draw_workshop(self, frozen: bool) -> pictures.WorkshopPicture:
        standings, tab, cost = self._standings, self.workshop, None
        if self.cost:
            column, inventory = self.cost.column, standings.scope.inventory
            position = None if column is None else inventory.position_of(column)
            cost = pictures.CostPicture(position, self.cost.unit_cost)
        return {
            "tab": tab,
            "top": standings.top,
            "uncertainty": self.uncertainty,
            "revealed": self.revealed,
            "sealed": 0 if frozen else len(self.ballots) - len(on_show(self._state)),
            "ballots": [
                pictures.Voter(each.name, tab != "stakeholders" or each.fits(standings.model))
                for each in self.ballots
                if not frozen or each in on_show(self._state)
            ],
            "rules": len(self.rules),
            "cost": cost,
            "budget": self.budget,
        }

    def _draw_analysis(self, frozen: bool) -> LaterPart[pictures.Analysis] | None:
        if self.workshop is None:
            return None
        draw, inputs = _TABS[self.workshop]
        work = partial(draw, self._workshop, self._standings.scope.names)
        return self._later(self.workshop, self._key_of(inputs), work, frozen)

    def _draw_reach(self, row: int, frozen: bool) -> LaterPart[str] | None:
        standings = self._standings
        if self.workshop != "stability" or standings.assets.ranks[row] <= standings.top:
            return None
        work = partial(pictures.draw_reach, standings, row)
        return self._later("reach", [*self._key_of(()), row], work, frozen)

    def _on_reach(self, row: int) -> Changes | None:
        now = self._standings
        change = smallest_change(now.model, now.assets, row, now.top, Progress())
        return {"model": change.model} if change else None

    def _on_show(self, row: int) -> Changes:
        label = self._standings.scope.table.index[row]
        return {"level": "assets", "view": "all", "selected": label}

    def _rule(self, column: int, comparison: str, number: Any, state: int | None) -> Rule:
        value = number if state is None else states_of(self._table.iloc[:, column])[1][state]
        return Rule(self._table.columns[column], comparison, value)

    def _on_add_filter(self, **rule: Any) -> Changes:
        return {"where": [*self.where, self._rule(**rule)]}

    def _on_remove_filter(self, text: str) -> Changes:
        return {"where": [rule for rule in self.where if str(rule) != text]}

    def _on_add_rule(self, **rule: Any) -> Changes:
        return {"rules": [*self.rules, self._rule(**rule)]}

    def _on_remove_rule(self, text: str) -> Changes:
        return {"rules": [rule for rule in self.rules if str(rule) != text]}

    def _on_cost(self, column: int | None, unit_cost: float) -> Changes:
        return {"cost": Cost(None if column is None else self._table.columns[column], unit_cost)}

    def _on_restores(self, columns: list[int]) -> Changes:
        return {"restores": self._table.columns[columns].tolist()}

    def _on_ballot(
        self, name: str, note: str, scenarios: dict[str, Any], file: bool
    ) -> Changes | None:
        now = self._standings
        model = filled_in(now.model, scenarios, now.scope.inventory.position_of)
        ballot = Ballot(name.strip(), model, note.strip())
        if not file:
            return self._handed_in([ballot])
        self._download("ballot.json", saved_bytes(Ballot.saved_as, ballot))
        return None

    def _on_upload(self, files: list[tuple[str, str]]) -> Changes | None:
        return self._handed_in([uploaded(name, text) for name, text in files])

    def _handed_in(self, ballots: list[Ballot]) -> Changes | None:
        """A ballot that comes after a Reveal waits for the next, as the form promises."""
        new = [ballot for ballot in ballots if ballot not in self.ballots]
        if not new:
            return None
        late = [ballot.name for ballot in new] if self.revealed else []
        return {"ballots": [*self.ballots, *new], "sealed": [*self.sealed, *late]}

    def _on_withdraw(self, name: str) -> Changes:
        return {
            "ballots": [ballot for ballot in self.ballots if ballot.name != name],
            "sealed": [each for each in self.sealed if each != name],
        }

    def _on_pool(self) -> Changes | None:
        consensus = self._workshop.consensus
        return {"model": consensus.pooled} if consensus else None
