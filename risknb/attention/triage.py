"""A model and a table of bridges, worked out once, from which plans and what-ifs come quickly."""

import copy
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from risknb.attention.averaged import AveragedRules
from risknb.attention.classes import CLASSES, HIGH, MEMBERS, ONLY, SETTLED, Sets, restricted
from risknb.attention.form import Field, WhatIf, fields_of, path_of, value_of
from risknb.attention.inventory import Inventory, as_bridges
from risknb.attention.models import Predictor, same_model
from risknb.attention.plan import Plan, Ranking
from risknb.attention.roster import Roster
from risknb.attention.rules import DEFECT, Rules, as_rules
from risknb.attention.supposing import Change
from risknb.attention.vocabulary import CLASS, feature_named
from risknb.core.checks import as_whole, plain
from risknb.core.columns import Floats, Integers
from risknb.core.errors import InputError
from risknb.core.frozen import FrozenMap
from risknb.core.wording import listing

RESULTS = (*CLASSES, *(f"Class {name}" for name in CLASSES))
"""What an inspection can find: a defect level, or a class where the rules cannot settle it."""

_RESULT_CODES = {result: code for code, result in enumerate(RESULTS)}


class Triage:
    """Which bridges to visit first, by a fitted model of their classes.

    A defect level, whether in the table or from an inspection, goes through the rules and settles
    the class. Where the rules leave a range, the model's probabilities are cut to that range. The
    model is copied, so refitting it changes nothing here. Two triages are equal if their models,
    tables and rules are.

    >>> from risknb.datasets import inspected_bridges
    >>> model = AveragedRules().fit(inspected_bridges(300))
    >>> triage = Triage(model, inspected_bridges(50, random_state=1).drop(columns="defect_level"))
    >>> triage.plan(0, {"GEN-00007": "High"}).visits[["reason", "settled"]]
                   reason settled
    bridge
    GEN-00007  known poor    High
    >>> triage.what_if("GEN-00007", {"truck_frequency": 900, "mass_class": "A"}).path[0].outcome
    'High'
    """

    def __init__(self, model: Any, bridges: Any, rules: Rules | None = None) -> None:
        table = as_bridges(bridges).copy(deep=False)
        self._roster = Roster(table)
        is_rules = isinstance(model, AveragedRules)
        self._rules = as_rules(model.rules if is_rules and rules is None else rules)
        if is_rules and self._rules != as_rules(model.rules):
            raise InputError("The model averages other rules than these. Give it the same ones.")
        # Warnings and errors name the rows by the inventory's index.
        self._bridges, inventory = table, Inventory.of(table.set_axis(self._roster.identity.labels))
        self._predictor = Predictor(copy.deepcopy(model), inventory)
        self._predicted = self._predictor(inventory, lambda: table)
        inputs = self._rules.read(inventory.quiet() if is_rules else inventory)
        self._inventory = inventory.quiet()
        self._fields = fields_of(self._inventory, self._rules)
        self._by_level = self._rules.by_defect_level(inputs)
        levels = np.where(inputs[DEFECT] < len(CLASSES), inputs[DEFECT], -1).astype(np.int8)
        sets = self._rules.follow(inputs)["attention"]
        chances = _given(self._predicted, sets, levels >= 0)
        self._keys = np.sort(_keys(chances, levels, np.arange(len(table))))
        self._first = Ranking(chances, sets, levels, self._keys.imag.astype(np.intp))
        self._latest: tuple[Mapping[Hashable, str], Ranking] = FrozenMap(), self._first

    @property
    def model(self) -> Any:
        """A copy of the model."""
        return copy.deepcopy(self._predictor.model)

    @property
    def bridges(self) -> pd.DataFrame:
        """A copy of the table."""
        return self._bridges.copy(deep=False)

    @property
    def rules(self) -> Rules:
        """The rules that turn a defect level into a class."""
        return self._rules

    @property
    def fields(self) -> tuple[Field, ...]:
        """The features that a what-if can change, in the order of a form."""
        return self._fields

    def __len__(self) -> int:
        return len(self._inventory)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Triage)
            and self._rules == other._rules
            and self._bridges.equals(other._bridges)
            and same_model(self._predictor.model, other._predictor.model)
        )

    def __hash__(self) -> int:
        return hash((len(self), self._rules))

    def __repr__(self) -> str:
        return f"Triage({type(self._predictor.model).__name__}, {len(self):,} bridges)"

    def position(self, bridge: Any) -> int:
        """A bridge's row in the table, from its identifier or its label in the index."""
        return self._roster.position(bridge)

    def label(self, row: int) -> Hashable:
        """What the bridge in a row is called in `Plan.inspections` and in a what-if."""
        return self._roster.label(row)

    def results_for(self, bridge: Any) -> tuple[str, ...]:
        """What can be entered: the defect levels, and classes if some level leaves a range."""
        return self._results_at(self.position(bridge))

    def check(self, inspections: Any) -> FrozenMap[Hashable, str]:
        """Inspections, from a bridge's label to one of `results_for`, checked and spelt alike.

        "MH" and "medio-alto" are the level "Medium-High", and "classe alta" is "Class High".
        """
        return self._read(inspections)[0]

    def plan(self, capacity: int, inspections: Any = None) -> Plan:
        """The plan for so many visits. An inspection replaces the table's defect level."""
        capacity = as_whole(capacity, "capacity", 0)
        checked, ranking = self._latest  # A moving capacity keeps its order.
        if inspections is not checked:
            entered, rows, codes = self._read(inspections)
            if list(entered.items()) != list(checked.items()):
                ranking = self._ranking(rows, codes)
            checked, self._latest = entered, (entered, ranking)
        return Plan(capacity, checked, ranking, self._roster)

    def what_if(
        self, bridge: Any, changes: Mapping[str, Any] | None = None, inspections: Any = None
    ) -> WhatIf:
        """One bridge's probabilities and rule path, with some of its `fields` changed.

        The defects stay as they are: as inspected or, failing that, as the model guesses them for
        the unchanged bridge. To suppose others, name a defect level among the changes. A class that
        was entered moves with the changes.
        """
        row = self.position(bridge)
        if not isinstance(changes := {} if changes is None else changes, Mapping):
            raise InputError(f"changes is {changes!r}. Give a dict, such as {{'spans': 4}}.")
        changes = {feature_named(name): value for name, value in changes.items()}
        found, entered = self._found(row, self._checked(inspections).get(self.label(row)))
        alone = self._inventory.one(row, found | changes)
        inputs = self._rules.read(alone)
        values = {f.name: value_of(f, alone, self._rules.variables[f.name]) for f in self._fields}
        steps = self._rules.follow(inputs)

        change = Change(self._rules, self._rules.read(self._inventory.take([row])), inputs)
        predicted = self._guess_after(change, row)
        level = int(inputs[DEFECT][0]) if inputs[DEFECT][0] <= HIGH else None
        if entered is not None and DEFECT not in changes:
            chances = change.of_chances(np.eye(len(CLASSES))[entered], level)
        elif level is not None:
            at_level = restricted(self._predicted[row], self._by_level[level, row])
            chances = change.of_chances(at_level, level)
        else:
            chances = _given(predicted, steps["attention"][0], has_level=False)
        return WhatIf(
            self.label(row),
            FrozenMap(values),
            FrozenMap(zip(CLASSES, chances.tolist(), strict=True)),
            FrozenMap(zip(CLASSES, predicted.tolist(), strict=True)),
            path_of(inputs, steps, self._rules),
        )

    def _found(self, row: int, result: str | None) -> tuple[dict[str, Any], int | None]:
        """What an inspection says: the defect level, as a change, and any class that it gave."""
        if result is None:
            return {}, None
        code = _RESULT_CODES[result]
        level = self._after(np.array([row]), np.array([code]))[1][0]
        entered = code - len(CLASSES) if code > HIGH else None
        return {DEFECT: CLASSES[level] if level >= 0 else None}, entered

    def _guess_after(self, change: Change, row: int) -> Floats:
        """The model's guess for a bridge of unknown defect level, carried through a change."""
        if isinstance(model := self._predictor.model, AveragedRules):
            return change.of_joint(model.joint_probabilities(self._inventory.take([row]))[0])
        possible = np.bitwise_or.reduce(self._by_level[:, row])
        return change.of_chances(_given(self._predicted[row], possible, has_level=False))

    def _checked(self, inspections: Any) -> Mapping[Hashable, str]:
        """As `check`, but at once for those of the latest plan."""
        return inspections if inspections is self._latest[0] else self.check(inspections)

    def _results_at(self, row: int) -> tuple[str, ...]:
        sets = self._by_level[:, row]
        open_classes = MEMBERS[np.bitwise_or.reduce(sets) if (SETTLED[sets] < 0).any() else 0]
        return (*CLASSES, *(RESULTS[len(CLASSES) + at] for at in np.flatnonzero(open_classes)))

    def _read(self, inspections: Any) -> tuple[FrozenMap[Hashable, str], Integers, Integers]:
        given = _as_mapping(inspections)
        rows = np.array([self.position(bridge) for bridge in given], np.intp)
        codes = [self._code(b, row, r) for (b, r), row in zip(given.items(), rows, strict=True)]
        labels = [self.label(row) for row in rows]
        if len(set(labels)) < len(labels):
            raise _several_inspections(pd.Index(labels, tupleize_cols=False))
        checked = FrozenMap(zip(labels, [RESULTS[code] for code in codes], strict=True))
        return checked, rows, np.array(codes, np.intp)

    def _code(self, bridge: Any, row: int, result: Any) -> int:
        """A result's position in RESULTS."""
        code = _RESULT_CODES.get(result) if isinstance(result, str) else None
        if code is None and isinstance(result, str):
            first, _, rest = result.strip().partition(" ")
            is_class = first.casefold().rstrip(":") in {"class", "classe"}
            option = CLASS.option_of(rest if is_class else result)
            code = (
                None if option in {None, CLASS.unknown} else (option or 0) + is_class * len(CLASSES)
            )
        if code is None or (code > HIGH and RESULTS[code] not in self._results_at(row)):
            allowed = self._results_at(row)
            classes = (
                f", or a class that the rules leave open ({listing(allowed[len(CLASSES) :])})"
                if allowed != CLASSES
                else "; the rules then settle its class"
            )
            raise InputError(
                f"The inspection of bridge {plain(bridge)!r} is {plain(result)!r}. Give a defect "
                f"level ({listing(CLASSES)}){classes}."
            )
        return code

    def _after(self, rows: Integers, codes: Integers) -> tuple[Sets, NDArray[np.int8]]:
        """The possible classes and the defect levels of inspected bridges."""
        is_level, ordinal = codes <= HIGH, codes % len(CLASSES)
        sets = np.where(is_level, self._by_level[ordinal, rows], ONLY[ordinal])
        # An entered class leaves the table's level standing, unless it contradicts that level.
        standing = np.where(self._first.sets[rows] & sets, self._first.levels[rows], -1)
        return sets, np.where(is_level, ordinal, standing).astype(np.int8)

    def _ranking(self, rows: Integers, codes: Integers) -> Ranking:
        """The first order, with only the inspected bridges taken out and put back."""
        first = self._first
        chances, sets, levels = first.probabilities.copy(), first.sets.copy(), first.levels.copy()
        before = self._keys.searchsorted(_keys(chances[rows], levels[rows], rows))
        sets[rows], levels[rows] = self._after(rows, codes)
        chances[rows] = restricted(self._predicted[rows], sets[rows])
        keys = np.sort(_keys(chances[rows], levels[rows], rows))
        places = self._keys.searchsorted(keys)
        places -= np.sort(before).searchsorted(places)
        order = np.insert(np.delete(first.order, before), places, keys.imag.astype(np.intp))
        return Ranking(chances, sets, levels, order)


def _given(predicted: Floats, sets: Sets, has_level: Any) -> Floats:
    """The model's probabilities, cut to what the rules allow wherever the defect level is known."""
    is_cut = has_level | (SETTLED[sets] >= 0)
    return np.where(is_cut[..., np.newaxis], restricted(predicted, sets), predicted)


def _keys(chances: Floats, levels: NDArray[np.int8], rows: Integers) -> NDArray[np.complex128]:
    """Keys that sort the most urgent first. NumPy breaks a tie by the imaginary part: the row."""
    expected = sum(rank * column for rank, column in enumerate(chances.T))
    urgency = 2.0 * (levels == HIGH) + chances[:, HIGH] + 1e-12 * expected + 1e-13 * levels
    return np.asarray(-urgency + 1j * rows, np.complex128)


def _several_inspections(labels: pd.Index) -> InputError:
    repeated = listing(labels[labels.duplicated()].unique(), 3)
    return InputError(f"Bridge {repeated} has several inspections. Keep the latest.")


def _as_mapping(inspections: Any) -> Mapping[Hashable, Any]:
    if isinstance(inspections, pd.Series):
        if not inspections.index.is_unique:
            raise _several_inspections(inspections.index)
        return inspections.dropna().to_dict()
    if inspections is not None and not isinstance(inspections, Mapping):
        raise InputError(
            f"inspections is a {type(inspections).__name__}. Give a dict from a bridge's label to "
            "its defect level, such as {'B12': 'Medium'}."
        )
    return inspections or {}
