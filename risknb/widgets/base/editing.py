"""The state as what the code gave plus the user's edits: assignments, undo, and edits set aside."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import pandas as pd

from risknb.core.errors import InputError, RisknbError, unknown
from risknb.core.frozen import FrozenMap
from risknb.widgets.base.edits import Ledger, State, digest
from risknb.widgets.base.entries import ABSENT
from risknb.widgets.base.history import History, Moment
from risknb.widgets.base.machine import Changes, Machine
from risknb.widgets.base.merging import Merged, Merger
from risknb.widgets.base.notebook import Run, notebook
from risknb.widgets.base.stores import Saved


class Editing(Machine):
    """A machine that knows which of its changes are the user's and which the code's."""

    _initial: State
    """The lasting inputs, as the arguments gave them."""
    _arguments: frozenset[str]
    _merger: Merger
    _history: History
    _assigned: dict[str, tuple[Any, Any]]
    """The inputs that the running cell has assigned: the value before, and the last one given."""

    # What users call.

    @property
    def edited(self) -> bool:
        """Whether the state differs from the one that the arguments gave."""
        return self._lasting(self._state) != self._initial

    @property
    def set_aside(self) -> pd.DataFrame:
        """The edits that do not apply, a row a gesture: the `edit` in words, and the `reason`."""
        with self._settled():
            rows = self._ledger.listed()
        return pd.DataFrame(rows, columns=["number", "edit", "reason"]).set_index("number")

    def restore(self, *numbers: int) -> None:
        """Apply edits that were set aside, by their numbers in `set_aside`, or all of them."""
        with self._settled():
            try:
                self._restore(numbers)
            finally:
                self._publish()

    def discard(self, *numbers: int) -> None:
        """Delete edits that were set aside, by their numbers in `set_aside`, or all of them."""
        with self._settled():
            self._discard(numbers)
            self._publish()

    def undo(self) -> None:
        """Go back by one finished gesture or assignment."""
        with self._settled():
            self._step(back=True, by_hand=False)

    def redo(self) -> None:
        """Repeat what was last undone."""
        with self._settled():
            self._step(back=False, by_hand=False)

    def reset(self) -> None:
        """Return to the state that the arguments gave. Edits are set aside; this can be undone."""
        with self._settled():
            self._reset(self._ledger.overruling(lambda _: True, "reset() was called."), False)

    # Starting.

    def _begin(self, arguments: Changes) -> None:
        super()._begin(arguments)
        self._assigned = {}
        initial = self._lasting(self._state)
        self._input_entries = {name: self._inputs[name].entries_for(self) for name in initial}
        self._start_from([name for name, value in arguments.items() if value is not None], initial)
        self._history = History(Moment(Ledger(self._initial), self._state))

    def _start_from(self, arguments: Collection[str], initial: State) -> None:
        self._initial, self._arguments = initial, frozenset(arguments)
        self._merger = Merger(self._input_entries, initial, self._arguments, self._computed)

    def _resume(self, saved: Saved) -> None:
        """Take up the work that an earlier widget left."""
        merger, now = self._merger, self._now
        if saved.assigned:
            now = merger.resume(replace(now, ledger=Ledger(self._initial, saved.assigned)))
        ledger = Ledger(
            self._lasting(now.state), saved.edits, saved.aside + now.ledger.aside, saved.assignments
        )
        now = merger.resume(replace(now, ledger=ledger))
        self._take(now, self._history.amend)
        # One undo goes back to the edits that a new argument has just overruled.
        overruled = {edit.gesture for edit in now.ledger.aside if not edit.waits}
        if overruled := overruled - {edit.gesture for edit in saved.aside}:
            before = merger.restore(now, overruled)
            self._history.past.append(Moment(before.ledger, before.state))

    def _saved(self) -> Saved:
        """All that a later widget needs to take up the work."""
        ledger = self._ledger
        assigned = self._merger.edits_between(self._initial, ledger.given, ledger.next_gesture)
        return Saved(ledger.edits, ledger.aside, ledger.assignments, tuple(assigned))

    def _as_edits(self, inputs: Changes) -> Saved:
        """The edits that lead to a whole state, which is what a file of format 1 holds."""
        state = self._initial | self._checked(inputs)
        edits = self._merger.edits_between(self._initial, state, 0)
        return Saved(tuple(replace(edit, gesture=at) for at, edit in enumerate(edits, 1)))

    def _take_argument(self, name: str, value: Any) -> None:
        """Go on as if an empty input had been given this value as its argument."""
        state, outcome = self._computed(self._state, {name: value})
        self._start_from(self._arguments | {name}, self._initial | {name: state[name]})
        ledger = replace(self._ledger, given=self._ledger.given | {name: state[name]})
        self._take(self._merger.resume(Merged(ledger, state, outcome), [name]), self._history.amend)

    # Changing.

    def _edit(self, changes: Changes, is_final: bool = True, by_hand: bool = True) -> None:
        self._move(changes, self._file_edits if is_final else None, by_hand)

    def _file_edits(self, state: State) -> None:
        before = self._history.present.state
        self._record(Moment(self._merger.after_gesture(self._ledger, before, state), state))

    def _end_drag(self) -> None:
        if self._is_dragging:
            error = self._error
            self._commit(self._state, self._outcome, self._file_edits)
            self._error = error

    def _assign(self, changes: Changes) -> None:
        """Take the code's values now. What becomes of the edits is settled as the cell ends."""
        self._end_drag()
        before = self._state

        def file(state: State) -> None:
            given = {name: state[name] for name in changes if name in self._initial}
            for name, value in given.items():
                self._assigned[name] = self._assigned.get(name, [before[name]])[0], value
            ledger = replace(self._ledger, given=self._ledger.given | given)
            self._record(Moment(ledger if given else self._ledger, state, notebook.run))
            if notebook.run is None:
                self._settle_assignments(None)

        self._move(changes, file, by_hand=False)

    def _settle_assignments(self, run: Run | None) -> bool:
        """Apply the edits again where a cell repeated itself, and set aside those it overruled.

        Gives whether any edit was applied over an assignment.
        """
        assigned, self._assigned = self._assigned, {}
        if not assigned:
            return False
        ledger, repeated = self._ledger, set()
        for name, values in assigned.items():
            if run and (digests := self._digests(run, name, *values)):
                last = ledger.assignments.get((run.cell, name), ())
                if set(digests) & set(last):
                    repeated.add(name)
                    continue
                if last and values[0] == values[1]:  # It is not known what its text would change.
                    digests = digests[0], last[1]
                assignments = ledger.assignments | {(run.cell, name): digests}
                ledger = replace(ledger, assignments=assignments)
        now = replace(self._now, ledger=ledger.no_longer_waiting(assigned.keys() - repeated))
        if run and ledger.edits and repeated == set(assigned):
            self._history.repeats.add(run)
        if repeated:  # An assignment may also have reset other inputs.
            now = self._merger.resume(now, None if repeated == set(assigned) else repeated)
        now = replace(now, ledger=self._merger.after_assignment(now.ledger, now.state, assigned))
        if now.state == self._state:
            self._history.amend(Moment(now.ledger, self._state))
            return False
        with notebook.by_hand():
            self._take(now, self._history.amend)
        return True

    def _digests(self, run: Run, name: str, before: Any, value: Any) -> tuple[str, ...]:
        """A cell repeats itself if it gives the same value, or its text makes the same change.

        The second is for `w.model = w.model.with_score(...)`, whose value includes the edits.
        """
        change = self._merger.differences(name, before, value).items()
        try:
            changed = sorted(digest(key if to is ABSENT else (key, to)) for key, to in change)
            return digest(value), digest([run.source, changed])
        except RisknbError:  # A value that cannot be saved counts as new each time.
            return ()

    def _reset(self, ledger: Ledger, by_hand: bool) -> None:
        ledger = replace(ledger, given=self._initial, edits=()).no_longer_waiting(self._initial)
        self._assigned = {}
        self._move(self._initial, lambda state: self._record(Moment(ledger, state)), by_hand)

    def _restore(self, numbers: Collection[int]) -> None:
        numbers = self._listed(numbers)
        restored = self._merger.restore(self._now, numbers)
        # It counts as a gesture, since it may reset other inputs.
        ledger = self._merger.after_gesture(restored.ledger, self._state, restored.state)
        self._take(replace(restored, ledger=ledger), self._record)
        if left := [edit for edit in restored.ledger.aside if edit.gesture in numbers]:
            raise InputError(f"“{left[0].words}” stays set aside. {left[0].reason}")

    def _discard(self, numbers: Collection[int]) -> None:
        numbers = self._listed(numbers)
        aside = tuple(edit for edit in self._ledger.aside if edit.gesture not in numbers)
        self._record(Moment(replace(self._ledger, aside=aside), self._state))

    def _listed(self, numbers: Collection[int]) -> Collection[int]:
        listed = {edit.gesture for edit in self._ledger.aside}
        for number in set(numbers) - listed:
            raise unknown("edit set aside with the number", number, sorted(listed))
        return numbers or listed

    # Undoing.

    @property
    def _can_undo(self) -> bool:
        return bool(self._history.past or self._ledger.edits)

    def _step(self, back: bool, by_hand: bool) -> None:
        self._end_drag()
        history, job = self._history, self._job
        if back and by_hand:
            history.forget_repeats()
        # Work in hand is the last thing that the user did, unless an edit has gone ahead of it.
        if job and (not back or self._undoable(job.start) == self._undoable(self._state)):
            self._cancel()
        elif back and history.past:
            self._return_to(history.past[-1], history.step_back, by_hand)
        elif back and self._ledger.edits:
            self._return_to(self._before_last_gesture(by_hand), history.step_back, by_hand)
        elif not back and history.future:
            self._return_to(history.future[-1], history.step_forward, by_hand)

    def _before_last_gesture(self, by_hand: bool) -> Moment:
        """The history begins with the widget, but its edits may be older."""
        last = max(edit.gesture for edit in self._ledger.edits)
        ledger = self._ledger.overruling(lambda edit: edit.gesture == last, "undo() was called.")
        if by_hand:  # A cell may be run many times, so only the user's own hand deletes.
            ledger = replace(ledger, aside=self._ledger.aside)
        now = self._merger.resume(Merged(ledger, *self._computed(self._state, ledger.given)))
        return Moment(now.ledger, now.state)

    def _return_to(self, moment: Moment, step: Callable[[Moment], None], by_hand: bool) -> None:
        def file(state: State) -> None:
            # Going back does not change what each cell last assigned.
            ledger = replace(moment.ledger, assignments=self._ledger.assignments)
            # A moment from the middle of a cell may still hold edits that the cell overruled.
            if not self._assigned:
                ledger = self._merger.after_assignment(ledger, state, ())
            step(Moment(ledger, state, moment.run))

        # A what-if only makes sense with the selection that it was made on.
        passing = self._undoable(moment.state).keys() - self._initial.keys()
        is_passing = any(moment.state[name] != self._state[name] for name in passing)
        target = moment.state if is_passing else self._lasting(moment.state)
        in_hand = self._job.changes if self._job else {}
        self._move({name: target[name] for name in target if name not in in_hand}, file, by_hand)

    # The ledger and the history.

    @property
    def _ledger(self) -> Ledger:
        return self._history.present.ledger

    @property
    def _now(self) -> Merged:
        return Merged(self._ledger, self._state, self._outcome)

    def _lasting(self, state: State) -> State:
        return FrozenMap((name, state[name]) for name, held in self._inputs.items() if held.lasting)

    def _undoable(self, state: State) -> dict[str, Any]:
        return {name: state[name] for name, held in self._inputs.items() if held.undoable}

    def _take(self, merged: Merged, file: Callable[[Moment], None]) -> None:
        self._commit(merged.state, merged.outcome, lambda state: file(Moment(merged.ledger, state)))

    def _record(self, moment: Moment) -> None:
        """Take a step, unless only the view has changed."""
        present = self._history.present
        is_same = self._undoable(moment.state) == self._undoable(present.state)
        if is_same and moment.ledger == present.ledger:
            self._history.amend(moment)
        else:
            self._history.record(moment)
