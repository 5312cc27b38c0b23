"""Undo and redo."""

from collections import deque
from dataclasses import dataclass

from risknb.widgets.base.edits import Ledger, State

_STEPS = 200


@dataclass(frozen=True)
class Moment:
    """A state at the end of a gesture or an assignment, and the ledger behind it."""

    ledger: Ledger
    state: State


class History:
    """The present moment, those before it, and those that were undone."""

    def __init__(self, present: Moment) -> None:
        self.present = present
        self.past: deque[Moment] = deque(maxlen=_STEPS)
        self.future: list[Moment] = []

    def record(self, moment: Moment) -> None:
        """Take a step forward."""
        self.past.append(self.present)
        self.future.clear()
        self.present = moment

    def step_back(self, moment: Moment) -> None:
        """The last step has been taken back, which led to `moment`."""
        if self.past:
            self.past.pop()
        self.future.append(self.present)
        self.present = moment

    def step_forward(self, moment: Moment) -> None:
        """The step that was last undone has been taken again, which led to `moment`."""
        self.future.pop()
        self.past.append(self.present)
        self.present = moment
