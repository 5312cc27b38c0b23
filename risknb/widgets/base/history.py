"""Undo and redo."""

import weakref
from collections import deque
from dataclasses import dataclass, replace

from risknb.widgets.base.edits import Ledger, State
from risknb.widgets.base.notebook import Run

_STEPS = 200


@dataclass(frozen=True)
class Moment:
    """A state at the end of a gesture or an assignment, and the ledger behind it."""

    ledger: Ledger
    state: State
    run: Run | None = None
    """The run of a cell whose assignment led to it."""


class History:
    """The present moment, those before it, and those that were undone."""

    def __init__(self, present: Moment) -> None:
        self.present = present
        self.past: deque[Moment] = deque(maxlen=_STEPS)
        self.future: list[Moment] = []
        self.repeats: weakref.WeakSet[Run] = weakref.WeakSet()
        """The runs that only repeated a cell's assignments."""

    def amend(self, moment: Moment) -> None:
        """Change the present moment, and take no step."""
        self.present = replace(moment, run=self.present.run)

    def forget_repeats(self) -> None:
        """Drop the latest steps if they are repeats, so that the user's own step is the last."""
        while self.past and self.present.run in self.repeats:
            self.present = replace(self.present, run=self.past.pop().run)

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
