"""What the words of a column's states say about their order, and about which end is worse."""

import re
from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from risknb.core.columns import NOT_APPLICABLE

End = Literal["low", "high"]


def _steps(scale: str) -> dict[str, int]:
    """Each word's step on a scale that is written "a < b = c < d"."""
    steps = (step.split(" = ") for step in scale.split(" < "))
    return {word: place for place, words in enumerate(steps) for word in words}


_SCALES: list[tuple[dict[str, int], End | None]] = [
    (
        _steps(
            "failed = failure < imminent failure < critical < serious = severe = very poor"
            " = very bad < poor = bad = deficient = unsatisfactory < marginal < fair = average"
            " = moderate < satisfactory = adequate = acceptable < good = sound < very good"
            " < excellent = new = like new"
        ),
        "low",
    ),
    (
        _steps(
            "none = no damage = undamaged = intact = healthy < negligible < slight = minor"
            " < moderate = damaged < extensive = major < severe < critical"
            " < complete = collapse = collapsed = failed"
        ),
        "high",
    ),
    # A high capacity is good and a high hazard is bad, so these words give an order alone.
    (
        _steps(
            "none < very low < low = light < medium low < medium = moderate < medium high"
            " < high = heavy < very high < extreme"
        ),
        None,
    ),
]
# Minor, Major and Critical may as well grade consequences. These words are only said of a state.
_OF_CONDITION = {"good", "fair", "poor", "bad", "excellent", "satisfactory", "unsatisfactory"}
_OF_CONDITION |= {"deficient", "sound", "failed", "intact", "healthy", "damage", "damaged"}
_OF_CONDITION |= {"undamaged", "extensive", "collapse", "collapsed"}
_UNKNOWN = {"", "unknown", "not known", "not rated", "unrated", "not inspected", "not assessed"}
_UNKNOWN |= {"no data", "missing", "tbd", "null", "na", "n a"}


class Order(NamedTuple):
    """States from the low end to the high, and those that only say that nobody knows."""

    states: tuple[Hashable, ...] = ()
    worse: End | None = None
    unknown: tuple[Hashable, ...] = ()

    @property
    def is_of_condition(self) -> bool:
        """Whether the words say that this is a condition, which a repair restores."""
        words = (word for state in self.states for word in _words(state).split())
        return self.worse is not None and not _OF_CONDITION.isdisjoint(words)


def order_of(states: Sequence[Hashable], is_ordered: bool) -> Order:
    """The order that the states' words give. States that are ordered already keep their order.

    >>> order_of(["Fair", "Good", "Not rated", "Poor"], is_ordered=False)
    Order(states=('Poor', 'Fair', 'Good'), worse='low', unknown=('Not rated',))
    >>> order_of(["1 - good", "2 - fair", "3 - poor"], is_ordered=True).worse
    'high'
    """
    words = {state: _words(state) for state in states if _words(state) != _words(NOT_APPLICABLE)}
    unknown = tuple(state for state, word in words.items() if word in _UNKNOWN)
    unknown = tuple(state for state in unknown if not re.search(r"\d", str(state)))
    on_scale = [state for state in words if state not in unknown]
    for steps, worse in _SCALES:
        places = [steps[words[state]] for state in on_scale if words[state] in steps]
        if len(set(places)) < 2:
            continue
        if is_ordered and places == sorted(places):
            return Order(tuple(on_scale), worse, unknown)
        if is_ordered and places == sorted(places, reverse=True):
            return Order(tuple(on_scale), worse and ("high" if worse == "low" else "low"), unknown)
        if len(places) == len(on_scale) and (worse or not is_ordered):
            # Also categories that were put in alphabetical order: Fair < Good < Poor.
            return Order(tuple(sorted(on_scale, key=lambda s: steps[words[s]])), worse, unknown)
    return Order(tuple(on_scale), None, unknown) if is_ordered else Order()


def _words(state: Hashable) -> str:
    """A state's words, without the number or the punctuation that may go with them."""
    return " ".join(re.findall(r"[^\W\d_]+", str(state).casefold()))
