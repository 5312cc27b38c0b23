"""The editor's workshop: its inputs, results and gestures."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

import pandas as pd

from risknb.core.checks import as_choice, as_number, names_in
from risknb.core.columns import states_of
from risknb.core.errors import FileError, InputError, warn
from risknb.core.meanings import column_named
from risknb.core.progress import Progress
from risknb.io.envelope import read_saved, saved_bytes, saved_content
from risknb.mcda.acceptability import DRAWS, as_uncertainty
from risknb.mcda.ballots import Ballot, Consensus
from risknb.mcda.budget import Cost, as_cost
from risknb.mcda.funding import Funding
from risknb.mcda.reaching import smallest_change
from risknb.mcda.rules import Rule, as_rules
from risknb.mcda.stability import stability as find_stability
from risknb.widgets.base import Changes, Input, Members, Named, Result, State, Widget
from risknb.widgets.base.notebook import notebook
from risknb.widgets.swing_weight_editor import workshop_pictures as pictures
from risknb.widgets.swing_weight_editor.scope import Scope
from risknb.widgets.swing_weight_editor.standings import Standings
from risknb.widgets.swing_weight_editor.workbook import sheets_of
from risknb.widgets.swing_weight_editor.workshop import SEED, Workshop

RANKED_BY = ("model", "meanings", "where")
"""The inputs that every result follows."""

# Each tab's picture, and the inputs that it needs besides the model and the top.
_TABS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "stability": (pictures.draw_stability, ()),
    "uncertainty": (pictures.draw_uncertainty, ("uncertainty",)),
    "stakeholders": (pictures.draw_stakeholders, ("ballots", "revealed")),
    "rules": (None, ("rules",)),
    "budget": (pictures.draw_budget, ("rules", "cost", "budget", "restores")),
}


class WorkshopWidget(Widget):
    """The part of `SwingWeightEditor` that asks what to do with a ranking."""

    _outcome: Standings | None

    where: Input[tuple[Rule, ...]] = Input(entries=Members())
    rules: Input[tuple[Rule, ...]] = Input(entries=Members())
    cost: Input[Cost | None] = Input()
    budget: Input[float | None] = Input()
    restores: Input[tuple[Hashable, ...] | None] = Input()
    ballots: Input[tuple[Ballot, ...]] = Input(
        entries=Named(), public=lambda state: state["ballots"] if state["revealed"] else ()
    )
    revealed: Input[bool] = Input(False)
    uncertainty: Input[float | str] = Input(0.25)
    workshop: Input[str | None] = Input(lasting=False)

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

    @Result.of(*RANKED_BY, "top", "ballots", "revealed", slow=True)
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
        names = (field.name for field in fields(Workshop) if field.name != "standings")
        return Workshop(self._standings, **{name: self._state[name] for name in names})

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
        funding: Funding | None = found["value"]
        is_of_these = funding is not None and funding.scores.table is self._standings.scope.table
        return (funding, found["stale"]) if is_of_these else (None, False)

    def _checked_workshop(self, wanted: State, scope: Scope) -> Changes:
        cost, budget, tab = wanted["cost"], wanted["budget"], wanted["workshop"]
        cost = None if cost is None else as_cost(cost)
        if cost:
            cost.of(scope.table)
        rules, restores = as_rules(wanted["rules"]), wanted["restores"]
        scope.must_fix(rules)
        if restores is not None:
            restores = tuple(column_named(scope.table, name) for name in names_in(restores))
        ballots = tuple(map(_as_ballot, names_in(wanted["ballots"] or ())))
        if len({ballot.name for ballot in ballots}) < len(ballots):
            raise InputError("Two ballots have the same name. Withdraw one, or use another name.")
        return {
            "rules": rules,
            "cost": cost,
            "restores": restores,
            "budget": None if budget is None else as_number(budget, "The budget", 0),
            "ballots": ballots,
            "revealed": bool(wanted["revealed"]),
            "uncertainty": as_uncertainty(wanted["uncertainty"]),
            "workshop": None if tab is None else as_choice(tab, "workshop tab", _TABS),
        }

    def _settings(self) -> Mapping[str, Any]:
        return {"draws of uncertain weights": DRAWS, "their seed": SEED}

    def _sheets(self) -> dict[str, pd.DataFrame]:
        return sheets_of(self._workshop, with_chances="uncertainty" in self._laters)

    def _draw_workshop(self, selected_row: int, frozen: bool) -> dict[str, Any]:
        standings, tab, cost = self._standings, self.workshop, self.cost
        inventory = standings.scope.inventory
        parts: dict[str, Any] = {
            "workshop": {
                "tab": tab,
                "top": standings.top,
                "uncertainty": self.uncertainty,
                "revealed": self.revealed,
                "ballots": [
                    (each.name, tab != "stakeholders" or each.fits(standings.model))
                    for each in self.ballots
                ],
                "rules": len(self.rules),
                "cost": cost
                and (
                    None if cost.column is None else inventory.position_of(cost.column),
                    cost.unit_cost,
                ),
                "budget": self.budget,
            }
        }
        if tab is None:
            return parts
        (draw, inputs), workshop, names = _TABS[tab], self._workshop, standings.scope.names
        key = self._key_of(inputs)
        work = (
            partial(draw, workshop, names)
            if draw
            else lambda _: pictures.draw_rules(standings, workshop.rules, names)
        )
        parts["analysis"] = self._later(tab, key, work, frozen)
        if (
            tab == "stability"
            and selected_row >= 0
            and standings.assets.ranks[selected_row] > standings.top
        ):
            reach = partial(pictures.draw_reach, standings, selected_row)
            parts["reach"] = self._later("reach", [*key, selected_row], reach, frozen)
        return parts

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
        model, position, scored = (
            self._standings.model,
            self._standings.scope.inventory.position_of,
            [],
        )
        asked = {s.name: {str(position(each.column)) for each in s.swings} for s in model.scenarios}
        if asked != {scenario: set(own["scores"]) for scenario, own in scenarios.items()}:
            raise InputError("The model has just changed. Check your scores, and try again.")
        for scenario in model.scenarios:
            own = scenarios[scenario.name]
            swings = [
                replace(s, score=own["scores"][str(position(s.column))]) for s in scenario.swings
            ]
            scored.append(replace(scenario, swings=swings, rating=own["rating"]))
        ballot = Ballot(name.strip(), replace(model, scenarios=scored), note.strip())
        if not file:
            return {"ballots": [*self.ballots, ballot]}
        self._download("ballot.json", saved_bytes(Ballot.saved_as, ballot))
        return None

    def _on_upload(self, files: list[tuple[str, str]]) -> Changes:
        added = [saved_content(text, name, partial(_require_ballot, name)) for name, text in files]
        return {"ballots": [*self.ballots, *added]}

    def _on_withdraw(self, name: str) -> Changes:
        return {"ballots": [ballot for ballot in self.ballots if ballot.name != name]}

    def _on_pool(self) -> Changes | None:
        consensus = self._workshop.consensus
        return {"model": consensus.pooled} if consensus else None


def _as_ballot(given: Any) -> Ballot:
    if isinstance(given, str | os.PathLike):
        given = read_saved(given, partial(_require_ballot, given))
    if not isinstance(given, Ballot):
        raise InputError(f"A ballot is a {type(given).__name__}. Give a Ballot, or its file.")
    return given


def _require_ballot(file: object, kind: str) -> None:
    if kind != Ballot.saved_as:
        raise FileError(f"{file} holds a {kind}, not a ballot. Save a Ballot(name, model).")
