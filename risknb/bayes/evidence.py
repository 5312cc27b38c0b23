"""What can be known about a variable, beyond its plain state or number."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from risknb.bayes.variables import Variable
from risknb.core.checks import as_number, names_in, plain
from risknb.core.columns import Floats
from risknb.core.errors import InputError
from risknb.core.frozen import FrozenMap
from risknb.core.wording import show
from risknb.io.records import Record

Evidence = Mapping[Any, Any]
"""By variable: a state, a number for a binned variable, a list of states, or a `Finding`."""


class Finding(Record, ABC):
    """The base of the kinds of evidence."""

    @abstractmethod
    def weights(self, variable: Variable) -> Floats:
        """A number for each state, which is 0 where the finding rules it out."""


@dataclass(frozen=True)
class OneOf(Finding):
    """The variable is in one of these states."""

    states: Any

    def __post_init__(self) -> None:
        given = sorted(self.states, key=str) if isinstance(self.states, Set) else self.states
        object.__setattr__(self, "states", tuple(map(plain, names_in(given))))

    def weights(self, variable: Variable) -> Floats:
        """1 for the states named."""
        found = np.zeros(len(variable.states))
        found[[variable.position(state) for state in self.states]] = 1
        return found

    def __str__(self) -> str:
        return " or ".join(map(show, self.states))


class Not(OneOf):
    """The variable is not in this state, or in any of these."""

    def weights(self, variable: Variable) -> Floats:
        """0 for the states named."""
        return 1 - super().weights(variable)

    def __str__(self) -> str:
        return f"not {super().__str__()}"


@dataclass(frozen=True)
class Between(Finding):
    """The variable lies from `low` to `high`, both included; either may be left open.

    A bin that the range covers in part counts by that part. The ends may also be states, in order.
    """

    low: Any = None
    high: Any = None

    def weights(self, variable: Variable) -> Floats:
        """The share of each state that lies in the range."""
        found, ends = np.zeros(len(variable.states)), (self.low, self.high)
        if not all(end is None or isinstance(end, numbers.Real) for end in ends):
            last = len(found) - 1 - (variable.gap is not None)
            low = 0 if self.low is None else variable.position(self.low)
            found[low : (last if self.high is None else variable.position(self.high)) + 1] = 1
            return found
        start = -math.inf if self.low is None else as_number(self.low, "The range's low end")
        end = math.inf if self.high is None else as_number(self.high, "The range's high end", start)
        if variable.bins:
            variable.require_possible(end)
            found[: len(variable.bins.labels)] = variable.bins.shares_within(start, end)
            return found
        values = pd.to_numeric(pd.Series(variable.states, dtype=object), errors="coerce")
        return np.asarray(values.astype(float).between(start, end), dtype=np.float64)

    def __str__(self) -> str:
        if self.low is None or self.high is None:
            return f"up to {show(self.high)}" if self.low is None else f"{show(self.low)} or more"
        return f"{show(self.low)} to {show(self.high)}"


@dataclass(frozen=True)
class _Soft(Finding):
    values: Mapping[Any, float]

    def __post_init__(self) -> None:
        if not isinstance(self.values, Mapping | pd.Series):
            raise InputError(f"{type(self).__name__} takes a dict with a number for each state.")
        checked = {
            plain(state): as_number(value, f"The value of {state!r}", least=0)
            for state, value in self.values.items()
        }
        object.__setattr__(self, "values", FrozenMap(checked))

    def weights(self, variable: Variable) -> Floats:
        found = np.full(len(variable.states), np.nan)
        found[[variable.position(state) for state in self.values]] = list(self.values.values())
        if np.isnan(found).any():
            lacking = variable.states[int(np.isnan(found).argmax())]
            raise InputError(
                f"The evidence on {variable.name!r} needs a number for {lacking!r} too."
            )
        return found


class Likelihood(_Soft):
    """P(what was seen | state) for each state, in any scale: Pearl's virtual evidence."""

    def __str__(self) -> str:
        return f"leaning to {show(max(self.values, key=self.values.__getitem__))}"


class Marginal(_Soft):
    """The belief that the variable is to have after all evidence: Jeffrey's rule."""

    def weights(self, variable: Variable) -> Floats:
        """The belief."""
        found = super().weights(variable)
        if abs(found.sum() - 1) > 0.011:
            raise InputError(f"The Marginal of {variable.name!r} sums to {found.sum():g}, not 1.")
        return found / float(found.sum())

    def __str__(self) -> str:
        return ", ".join(f"{show(state)} {share:.0%}" for state, share in self.values.items())


def checked(variable: Variable, given: Any) -> Hashable:
    """A finding as an immutable value. A state gets its own spelling, and a number stays one."""
    if isinstance(given, str):  # The usual case, and the checks below are slow.
        return variable.states[variable.position(given)]
    if isinstance(given, Finding):
        return given
    if isinstance(given, Mapping | pd.Series):
        raise InputError(
            f"The numbers given for {variable.name!r} could be likelihoods or the belief that it "
            "is to have. Write risknb.bayes.Likelihood({...}) or Marginal({...})."
        )
    if isinstance(given, list | Set | np.ndarray):
        return OneOf(given)
    position: int = variable.position(given)
    is_number = variable.bins and isinstance(given, numbers.Real)
    finding: Hashable = plain(given) if is_number else variable.states[position]
    return finding


def weights_of(variable: Variable, finding: Any) -> Floats:
    """A checked finding's number for each state."""
    weights = (finding if isinstance(finding, Finding) else OneOf([finding])).weights(variable)
    if not weights.any():
        raise InputError(f"{worded(variable.name, finding)} rules out every state. Allow one.")
    return weights


def worded(name: Hashable, finding: Any) -> str:
    """A finding in words.

    >>> worded("lung", "no"), worded("spans", Between(3)), worded("type", Not("arch"))
    ('lung = no', 'spans: 3 or more', 'type: not arch')
    """
    return f"{name}: {finding}" if isinstance(finding, Finding) else f"{name} = {show(finding)}"
