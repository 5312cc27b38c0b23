"""A changed bridge's chances, with all that is uncertain about it held as it is.

Asking a model about the changed bridge would guess its defects anew. Posted bridges tend to be
worn, so a lower allowed mass would seem to wear a bridge out. Instead, each chance is traced back
to the defect levels, and the hazards, vulnerabilities and exposures, that lead to its class. It
then goes forward through the rules with the changes.
"""

from collections.abc import Mapping

import numpy as np

from risknb.attention.classes import CLASSES, MEMBERS, Sets
from risknb.attention.guidelines import STEPS
from risknb.attention.inventory import Options
from risknb.attention.rules import DEFECT, Rules
from risknb.core.columns import Floats

_BRANCHES = STEPS["attention"].inputs


class Change:
    """What it does to a lone bridge when the rules' inputs go from `before` to `after`."""

    def __init__(
        self, rules: Rules, before: Mapping[str, Options], after: Mapping[str, Options]
    ) -> None:
        self._before, self._after = _branches(rules, before), _branches(rules, after)
        self._allowed = MEMBERS[rules.by_defect_level(before)[:, 0]]
        leads_to = MEMBERS[rules.class_by_branches]
        self._leads_to = leads_to / leads_to.sum(axis=-1, keepdims=True)

    def of_chances(self, chances: Floats, level: int | None = None) -> Floats:
        """The classes' new chances, from their old ones and any known defect level.

        With no level, a class's chance is shared evenly among the levels that lead to it. A chance
        that no level accounts for stays where it is.
        """
        causes = self._allowed.copy()
        if level is not None:
            causes[np.arange(len(CLASSES)) != level] = False
        counts = causes.sum(axis=0)
        joint = causes * chances / np.maximum(counts, 1)
        return self.of_joint(joint) + np.where(counts, 0, chances)

    def of_joint(self, joint: Floats) -> Floats:
        """The classes' new chances, from the old P(level, class), shape (5, 5)."""
        return sum(map(self._moved, joint, self._before, self._after), np.zeros(len(CLASSES)))

    def _moved(self, chances: Floats, before: Sets, after: Sets) -> Floats:
        """The chances at one defect level, given its sets of hazard, vulnerability and exposure."""
        if (before == after).all() or not chances.any():
            return chances
        ways = np.einsum("h,v,e,hvec->hvec", *MEMBERS[before], self._leads_to)
        weights = ways @ (chances / np.maximum(ways.sum(axis=(0, 1, 2)), 1e-300))
        weights = np.einsum("hve,hi,vj,ek->ijk", weights, *map(_transition, before, after))
        return np.tensordot(weights, self._leads_to, axes=3)


def _branches(rules: Rules, inputs: Mapping[str, Options]) -> Sets:
    """A lone bridge's sets of hazard, vulnerability and exposure, a row a defect level."""
    steps = rules.follow({**inputs, DEFECT: np.arange(len(CLASSES), dtype=np.int16)})
    return np.column_stack(np.broadcast_arrays(*(steps[name] for name in _BRANCHES)))


def _transition(before: int, after: int) -> Floats:
    """P(new class | old class) when a range changes and each class keeps its place within it.

    >>> _transition(0b11000, 0b00110)[3:]
    array([[0., 1., 0., 0., 0.],
           [0., 0., 1., 0., 0.]])
    """
    # Each set's members divide the interval from 0 to 1 evenly, and the parts are overlaid.
    old, new = (
        np.append(0, MEMBERS[each].cumsum()) / MEMBERS[each].sum() for each in (before, after)
    )
    overlap = np.minimum.outer(old[1:], new[1:]) - np.maximum.outer(old[:-1], new[:-1])
    transition: Floats = np.maximum(overlap, 0) * MEMBERS[before].sum()
    return transition
