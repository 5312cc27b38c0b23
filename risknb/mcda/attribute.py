"""An attribute: a column that bears on risk, with its value function and what its entries mean."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice, as_number, names_in, plain
from risknb.core.columns import NOT_APPLICABLE, Flags, Floats, extremes, kind_of, states_of
from risknb.core.errors import InputError
from risknb.core.meanings import Meaning, label_and_unit, meaning_of
from risknb.core.wording import listing, show
from risknb.io.records import Record
from risknb.mcda.value_functions import (
    Categorical,
    Clipped,
    Curve,
    Linear,
    ValueFunction,
    numbers_on_scale,
)

GAP_RULES = ("mean", "worst", "middle", "best")
_FIXED_GAP_RISKS = {"worst": 1.0, "middle": 0.5, "best": 0.0}


class Entries(NamedTuple):
    """A column through a value function: each entry's value, and the entries that stand out."""

    values: Floats
    unknown: Flags
    beyond: Flags
    """Which entries lie outside the scale."""
    not_applicable: Flags | None


@dataclass(frozen=True)
class Attribute(Record):
    """A column that bears on risk, with its value function.

    Parameters
    ----------
    column
        The column's name.
    function
        From its entries to values between 0 and 1.
    label, unit
        They word the swing. By default the column's name gives them.
    gaps
        How an unknown entry counts: as the "mean", the "worst", the "middle" or the "best".
    mean
        The mean value of the assets that the model was made from. Without it, "mean" is "middle".
    worse
        The function's riskier end, "low" or "high", if that is known. It sets the direction of
        each swing that has none of its own.
    unknown
        Entries that stand for "unknown", besides those that the table states.
    """

    column: Hashable
    function: ValueFunction
    label: str = ""
    unit: str = ""
    gaps: str = "mean"
    mean: float | None = None
    worse: str | None = None
    unknown: tuple[Hashable, ...] = ()
    fitted_to: pd.Series | None = field(default=None, compare=False, repr=False)
    """The column that gave `mean`, for finding it again under another function. It is not saved."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "column", plain(self.column))
        object.__setattr__(self, "unknown", tuple(map(plain, names_in(self.unknown))))
        if not isinstance(self.function, ValueFunction):
            raise InputError(
                f"The function of {self.column!r} is {self.function!r}. Give a Linear, Log, "
                "Clipped, Piecewise or Categorical."
            )
        if not isinstance(self.label, str) or not isinstance(self.unit, str):
            raise InputError(f"The label and the unit of {self.column!r} must be texts.")
        as_choice(self.gaps, "rule for gaps", GAP_RULES)
        if self.mean is not None:
            object.__setattr__(
                self, "mean", round(as_number(self.mean, "An attribute's mean value"), 13)
            )
        if self.worse is not None:
            as_choice(self.worse, "worse end", ["low", "high"])

    @classmethod
    def from_column(cls, column: pd.Series) -> Self:
        """An attribute that follows what the column means.

        Numbers get a linear scale over their range, without codes and caps. No is 0 and yes is 1.
        States that have an order rise in even steps.
        """
        meaning = meaning_of(column)
        codes = meaning.unknown
        known = _without(column, codes)
        stated = {part: meaning.stated.get(part, "") for part in ("label", "unit")}
        stated |= {"worse": meaning.worse, "unknown": codes}
        if kind_of(column) not in {"numeric", "date"}:
            return cls(column.name, _stepped(known, meaning), **stated).with_mean_of(column)
        function, mean = _linear(known, meaning)
        return cls(column.name, function, mean=mean, fitted_to=column, **stated)

    def with_mean_of(self, column: pd.Series) -> Self:
        """The attribute, with the mean value of a column's known entries."""
        values, unknown, _, not_applicable = self.read(column)
        left_out = unknown if not_applicable is None else unknown | not_applicable
        known = values[~left_out] if np.count_nonzero(left_out) else values
        mean = float(known.sum()) / len(known) if len(known) else None
        return replace(self, mean=mean, fitted_to=column)

    def with_function(self, function: ValueFunction) -> Self:
        """The attribute with another function, and its mean under that function.

        A linear, log or clipped function only sets a scale, so a known direction stays. Points and
        states say for themselves what is riskier, so they replace it.
        """
        changed = replace(self, function=function)
        if not isinstance(function, Curve) or not function.always_rises:
            changed = replace(changed, worse="high")
        if self.fitted_to is not None:
            try:
                return changed.with_mean_of(self.fitted_to)
            except InputError:  # The function is meant for another table.
                pass
        return replace(changed, mean=self._mean_carried_to(changed), fitted_to=None)

    @property
    def name(self) -> str:
        """The attribute in words."""
        return self.label or label_and_unit(self.column)[0]

    def amount(self, entry: Any) -> str:
        """An entry in words, with its unit.

        >>> Attribute("length_m", Linear(0, 50)).amount(12.5)
        '12.5 m'
        """
        unit = self.unit or label_and_unit(self.column)[1]
        return show(entry) if pd.isna(entry) else f"{show(entry)} {unit}".rstrip()

    def swing_words(self, falling: bool = False) -> str:
        """The swing from least to most risk.

        >>> Attribute("levee", Categorical({False: 0, True: 1})).swing_words()
        'no levee → levee'
        """
        start, end = reversed(self.function.ends) if falling else self.function.ends
        if self.function.is_flat:
            return f"{self.name}: all alike"
        if isinstance(start, bool):
            return " → ".join(self.name if has else f"no {self.name}" for has in (start, end))
        words = f"{self.name}: {show(start)} → {self.amount(end)}"
        if isinstance(self.function, Clipped):
            return f"{words} or less" if falling else f"{words} or more"
        return words

    def read(self, column: pd.Series) -> Entries:
        """Each entry's value. It is NaN where the entry is unknown, and a cap tops the scale."""
        meaning, function = meaning_of(column), self.function
        codes = (*self.unknown, *meaning.unknown)
        not_applicable = None
        if meaning.blank == "not applicable":
            not_applicable = column.isna().to_numpy(bool)
        if isinstance(function, Categorical):
            codes = tuple(code for code in codes if code not in function.values)
            if NOT_APPLICABLE not in function.values and kind_of(column) != "binary":
                is_worded = column.isin([NOT_APPLICABLE]).to_numpy(bool)
                not_applicable = is_worded if not_applicable is None else is_worded | not_applicable
        known = _without(column, codes)
        if isinstance(function, Curve) and meaning.cap is not None:
            numbers = numbers_on_scale(known)
            known = pd.Series(np.where(numbers >= meaning.cap, function.scale[1], numbers))
        values, beyond = function.read(known)
        unknown = np.isnan(values)
        if not_applicable is not None:
            unknown &= ~not_applicable
        return Entries(values, unknown, beyond, not_applicable)

    def risk(self, column: pd.Series, falling: bool) -> Entries:
        """As `read`, in the direction of risk. An unknown entry counts by the rule for gaps."""
        entries = self.read(column)
        if self.function.is_flat:
            return entries._replace(values=np.zeros(len(column)))
        risks = 1 - entries.values if falling else entries.values
        if entries.not_applicable is not None:
            risks[entries.not_applicable] = 0.0
        risks[entries.unknown] = self.risk_of_unknown(falling)
        return entries._replace(values=risks)

    def risk_of_unknown(self, falling: bool) -> float:
        """The risk that an unknown entry counts as."""
        if self.gaps != "mean":
            return _FIXED_GAP_RISKS[self.gaps]
        mean = 0.5 if self.mean is None else self.mean
        return 1 - mean if falling else mean

    def risk_range(self, falling: bool) -> tuple[float, float]:
        """The least and the most risk that an entry on the scale can have."""
        if self.function.is_flat:
            return 0.0, 0.0
        low, high = self.function.value_range
        return (1 - high, 1 - low) if falling else (low, high)

    def is_in_doubt(self, falling: bool | None, meaning: Meaning) -> bool:
        """Whether this rates a condition, and neither it nor a swing's `falling` says which way."""
        is_open = falling is None and self.worse is None and isinstance(self.function, Curve)
        return is_open and meaning.role == "condition"

    def _mean_carried_to(self, changed: "Attribute") -> float | None:
        """With no assets at hand, the number that had the mean value stands for them."""
        old, new = self.function, changed.function
        if self.mean is None:
            return None
        if isinstance(old, Curve) and isinstance(new, Curve) and not old.is_flat:
            numbers = np.linspace(*old.scale, 2001)
            values = old.at(numbers)
            order = np.argsort(values)
            return float(new([np.interp(self.mean, values[order], numbers[order])])[0])
        is_turned = (self.worse == "low") != (changed.worse == "low")
        return 1 - self.mean if is_turned else self.mean

    def _to_fields(self) -> dict[str, Any]:
        fields = super()._to_fields()
        del fields["fitted_to"]
        return fields


def _without(column: pd.Series, codes: tuple[Hashable, ...]) -> pd.Series:
    """The column, with gaps in place of some entries."""
    return column.mask(column.isin(codes)) if codes else column


def _linear(column: pd.Series, meaning: Meaning) -> tuple[Linear, float]:
    """A linear function over a column's measurements, and their mean value."""
    numbers = numbers_on_scale(column)
    low, high = extremes(numbers)
    if meaning.cap is not None and high >= meaning.cap:
        low, highest_measured = min(low, meaning.cap), extremes(numbers[numbers < meaning.cap])[1]
        high = highest_measured if highest_measured > low else meaning.cap
    if not low <= high:
        raise _no_values(column)
    if meaning.cap is not None:
        numbers = np.minimum(numbers, high)
    total = float(numbers.sum())
    mean = float(np.nanmean(numbers)) if math.isnan(total) else total / len(numbers)
    return Linear(low, high), (mean - low) / (high - low) if high > low else 0.0


def _stepped(column: pd.Series, meaning: Meaning) -> Categorical:
    if not column.count():
        raise _no_values(column)
    codes, states = states_of(column)
    present = [states[code] for code in np.unique(codes[codes >= 0])]
    yes_no = Categorical({False: 0, True: 1})
    if all(isinstance(s, bool | str) and yes_no.state_for(s) is not None for s in present):
        return yes_no
    if kind_of(column) != "ordinal" and not meaning.order:
        raise InputError(
            f"The states of {column.name!r} ({listing(states)}) have no order. Give each its "
            f"value, as in Attribute({column.name!r}, Categorical({{{states[0]!r}: 1, ...}}))."
        )
    levels = list(meaning.order) or states
    seen = [levels.index(state) for state in present if state in levels]
    first, last = min(seen, default=0), max(seen, default=0)
    steps = np.clip((np.arange(len(levels)) - first) / (last - first or np.inf), 0, 1)
    return Categorical(dict(zip(levels, steps.tolist(), strict=True)))


def _no_values(column: pd.Series) -> InputError:
    return InputError(f"Column {column.name!r} has no values to take a scale from.")
