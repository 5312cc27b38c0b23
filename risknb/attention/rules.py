"""The rule tables as data, and the chain that runs through them."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from risknb.attention.classes import ANY, CLASSES, HIGH, INITIALS, MEMBERS, ONLY, Sets
from risknb.attention.guidelines import SOURCE, STEPS
from risknb.attention.inventory import Column, Inventory, Options
from risknb.attention.variables import OTHER, Variable
from risknb.attention.vocabulary import CLASS, VARIABLES, feature_of
from risknb.core.checks import as_choice, as_table
from risknb.core.errors import InputError
from risknb.core.frozen import FrozenMap
from risknb.core.meanings import renamed_to
from risknb.core.wording import listing
from risknb.io.envelope import Saveable

Cells = tuple[tuple[str, ...], ...]
"""A table's rows: the value of each input, then the class."""

DEFECT = "defect_level"
INPUTS = tuple(name for step in STEPS.values() for name in step.inputs if name not in STEPS)
_OPEN = ("scheme", "material")
_LEVEL_SETS: Sets = np.append(ONLY, ANY).astype(np.uint8)


@cache
def _guidelines() -> FrozenMap[str, Cells]:
    named = dict(zip(INITIALS, CLASSES, strict=True))
    tables = {}
    for step, (_, names, rows) in STEPS.items():
        variables = [VARIABLES.get(name, CLASS) for name in names]
        tables[step] = tuple(
            (*(named.get(value, value) for value in key.split()), last, named[outcome])
            for key, outcomes in rows.items()
            for last, outcome in zip(variables[-1].values, outcomes.split(), strict=True)
        )
    return FrozenMap(tables)


@dataclass(frozen=True, repr=False)
class Rules(Saveable):
    """The eleven tables of the structural Class of Attention. `Rules()` is after the guidelines.

    `table` gives one as a DataFrame, and `replace` takes it back, edited. A combination that a
    table lacks may have any class.

    >>> hazard = Rules().table("hazard")
    >>> hazard.head(2)
      truck_frequency mass_class class
    0             low          E   Low
    1             low          D   Low
    >>> mine = Rules().replace(hazard=hazard.assign(**{"class": "High"}), source="A worst case")
    >>> mine == Rules()
    False
    """

    saved_as = "attention rules"

    cells: Mapping[str, Cells] = field(default_factory=_guidelines)
    limits: Mapping[str, tuple[str, ...]] = field(default_factory=FrozenMap)
    source: str = field(default=SOURCE, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.cells, Mapping) or set(self.cells) != set(STEPS):
            raise InputError("These are not the rules' tables. Use Rules().replace(step=table).")
        binned = {name: VARIABLES[name].limits for name in INPUTS if VARIABLES[name].limits}
        for given, limits in self.limits.items():
            name = as_choice(feature_of(given) or given, "input with limits", binned)
            binned[name] = tuple(limits) if pd.api.types.is_list_like(limits) else (str(limits),)
            _ = dataclasses.replace(VARIABLES[name], limits=binned[name]).thresholds
        object.__setattr__(self, "limits", FrozenMap(binned))
        object.__setattr__(self, "cells", FrozenMap(self.cells))

    def __repr__(self) -> str:
        return f"Rules({self.source!r})"

    @property
    def steps(self) -> tuple[str, ...]:
        """The tables' names, in the order of the chain."""
        return tuple(STEPS)

    def table(self, step: str) -> pd.DataFrame:
        """A step's table: a column an input, and `class`."""
        as_choice(step, "step", STEPS)
        return pd.DataFrame(list(self.cells[step]), columns=[*STEPS[step].inputs, "class"])

    def replace(
        self,
        *,
        limits: Mapping[str, tuple[str, ...]] | None = None,
        source: str | None = None,
        **tables: Any,
    ) -> "Rules":
        """Rules with other tables, by step, or other limits, such as {"adt": ("<=5000", "<9000")}.

        The table of `vuln_3` may bring schemes and materials of its own.
        """
        cells = {as_choice(step, "step", STEPS): _cells_of(step, t) for step, t in tables.items()}
        source = source or self.source.removesuffix("; edited") + "; edited"
        return Rules({**self.cells, **cells}, {**self.limits, **(limits or {})}, source)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """Every column's variable, with these rules' limits, schemes and materials."""
        found = dict(VARIABLES)
        for name, limits in self.limits.items():
            found[name] = dataclasses.replace(found[name], limits=limits)
        for at, name in enumerate(_OPEN):
            own = {row[at]: row[at] for row in self.cells["vuln_3"]}
            added = {value: text for value, text in own.items() if value not in found[name].values}
            found[name] = dataclasses.replace(found[name], values={**found[name].values, **added})
        return found

    def read(self, inventory: Inventory) -> dict[str, Options]:
        """The fifteen inputs of each bridge."""
        needed = [name for name in INPUTS if name != DEFECT]
        inventory.note_absent(needed, "the rules take it as unknown")
        return {name: inventory.options(self.variables[name]) for name in INPUTS}

    def follow(self, inputs: Mapping[str, Options]) -> dict[str, Sets]:
        """The set of classes that each step can give. The inputs' shapes broadcast.

        Only the defect level enters twice: where it is High, so is the vulnerability. With that
        case taken apart, the sets are exact, whether or not the tables are monotone.
        """
        found: dict[str, Any] = {**inputs, DEFECT: _LEVEL_SETS[inputs[DEFECT]]}

        def look_up(step: str, **instead: Any) -> Any:
            lookup, cells = self._lookups[step], np.int32(0)
            for name, size in zip(STEPS[step].inputs, lookup.shape, strict=True):
                cells = cells * size + instead.get(name, found[name])
            return lookup.take(cells)

        for step in STEPS:
            if step == "vulnerability":
                poor = found[DEFECT] & ONLY[HIGH]
                rate = look_up("vuln_1", defect_level=found[DEFECT] ^ poor)
                found[step] = look_up(step, vuln_2=look_up("vuln_2", vuln_1=rate)) | poor
            else:
                found[step] = look_up(step)
        return {step: found[step] for step in STEPS}

    def by_defect_level(self, inputs: Mapping[str, Options]) -> Sets:
        """The classes that each bridge could have at each defect level, shape (5, bridges)."""
        levels = np.arange(len(CLASSES), dtype=np.int16)[:, np.newaxis]
        return self.follow({**inputs, DEFECT: levels})["attention"]

    @cached_property
    def class_by_branches(self) -> Sets:
        """The last table: the set of classes at each hazard, vulnerability and exposure."""
        return self._lookups["attention"][np.ix_(ONLY, ONLY, ONLY)]

    @cached_property
    def _lookups(self) -> dict[str, Sets]:
        """For each step, the set of classes at every option or set of each of its inputs."""
        lookups = {}
        for step, (_, names, _) in STEPS.items():
            variables = [self.variables.get(name, CLASS) for name in names]
            lookup = np.full([len(variable.values) for variable in variables], ANY, np.uint8)
            for *values, outcome in self.cells[step]:
                cell = (v.options.index(value) for v, value in zip(variables, values, strict=True))
                lookup[tuple(cell)] = ONLY[CLASSES.index(outcome)]
            for variable in variables:  # Each turn widens the first axis and moves it last.
                members = MEMBERS if variable.name in {CLASS.name, DEFECT} else variable.members
                spread = np.moveaxis(lookup, 0, -1)[..., np.newaxis, :] * members
                lookup = np.bitwise_or.reduce(spread, axis=-1)
            lookups[step] = np.ascontiguousarray(lookup)
        return lookups


def as_rules(rules: Any) -> Rules:
    """The rules that were given, or for None those after the guidelines."""
    if rules is not None and not isinstance(rules, Rules):
        raise InputError(
            f"rules is a {type(rules).__name__}. Give Rules().replace(step=table), or None."
        )
    return rules or _standard()


@cache
def _standard() -> Rules:
    return Rules()


def _cells_of(step: str, given: Any) -> Cells:
    """A user's table, checked, in the vocabulary's spelling and order."""
    names = [*STEPS[step].inputs, "class"]
    table = renamed_to(as_table(given, f"table of {step}"), names)
    if absent := [name for name in names if name not in table.columns]:
        raise InputError(
            f"The table of {step} has no column {listing(absent)}. It needs {listing(names)}."
        )
    variables = [VARIABLES.get(name, CLASS) for name in names]
    columns = [_values_of(step, table[n], v) for n, v in zip(names, variables, strict=True)]
    outcomes: dict[tuple[str, ...], str] = {}
    for *values, outcome in zip(*columns, strict=True):
        if outcomes.setdefault(tuple(values), outcome) != outcome:
            raise InputError(
                f"The table of {step} gives {listing(values)} two classes. Delete one of the rows."
            )

    def place(values: tuple[str, ...]) -> list[tuple[int, str]]:
        return [
            ([*variable.values, value].index(value), value)
            for variable, value in zip(variables, values, strict=False)
        ]

    return tuple((*values, outcomes[values]) for values in sorted(outcomes, key=place))


def _values_of(step: str, column: pd.Series, variable: Variable) -> list[str]:
    codes, states = Column.of(column, takes_numbers=False)
    values = []
    for row, code in zip(column.index, codes, strict=True):
        cell = states[code] if states and code >= 0 else None
        option = variable.option_of(cell)
        value = None if option is None else variable.options[option]
        is_own = option is None or (value == OTHER and str(cell).casefold() != OTHER)
        if variable.name in _OPEN and is_own:
            values.append(str(cell).strip())
        elif value is not None and value in variable.values:
            values.append(value)
        else:
            raise InputError(
                f"Column {column.name!r} of the table of {step} has {cell!r} in row {row!r}. "
                f"Give one of {listing(variable.values, 12)}."
            )
    return values
