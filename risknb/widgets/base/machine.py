"""A widget's state and how it changes: by code at once, by hand in the background if slow."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

import traitlets

from risknb.core.errors import CancelledError, RisknbError, unknown
from risknb.core.frozen import FrozenMap
from risknb.core.progress import Progress
from risknb.widgets.base.edits import State
from risknb.widgets.base.job import Job
from risknb.widgets.base.notebook import LOCK, notebook
from risknb.widgets.base.traits import Input, Result

Changes = Mapping[str, Any]
"""New values for some inputs."""

Filing = Callable[[State], None] | None
"""How a new state enters the history; None in the middle of a drag."""


class Machine(traitlets.HasTraits):
    """The state, and the outcome computed from it.

    A change is computed first and committed only if that succeeds, so the last good state stays.
    """

    _inputs: ClassVar[dict[str, Input[Any]]]
    _results: ClassVar[dict[str, Result[Any]]]

    _state: State
    _outcome: Any = None
    _job: Job | None = None
    _error: str | None = None
    _is_dragging = False
    _put_off: frozenset[str] = frozenset()
    """The slow results that have changed during the present drag."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        members = {name: held for base in cls.__mro__[::-1] for name, held in vars(base).items()}
        cls._inputs = {name: held for name, held in members.items() if isinstance(held, Input)}
        cls._results = {name: held for name, held in members.items() if isinstance(held, Result)}

    # What each widget supplies.

    def _compute(self, wanted: State, progress: Progress) -> tuple[State, Any]:
        """The checked inputs, as immutable values, and all that results and drawings need."""
        raise NotImplementedError

    def _combine(self, state: State, changes: Changes) -> State:
        """The wanted state. Override it where one input resets another."""
        return state | changes

    def _is_slow(self, wanted: State) -> bool:
        """Whether a gesture towards this state belongs in the background."""
        return False

    def _committed(self, attributes: set[str]) -> None:
        """These inputs and results have just changed."""

    def _publish(self) -> None:
        """Show a change that did not come straight from the browser."""

    def _progressed(self) -> None:
        """Background work has got further. This is called on its thread."""

    # The workings.

    def value_of(self, name: str) -> Any:
        """An input or a result, by its name. A result waits for any work in hand."""
        if name in self._inputs:
            return self._state[name]
        with self._settled():
            return self._value_of(name)

    def _value_of(self, name: str) -> Any:
        return self._state[name] if name in self._inputs else self._results[name].build(self)

    def _begin(self, arguments: Changes) -> None:
        inputs = self._checked({**dict.fromkeys(self._inputs), **arguments})
        self._state, self._outcome = self._compute(FrozenMap(inputs), Progress())

    def _checked(self, changes: Changes) -> Changes:
        for name in changes:
            if name not in self._inputs:
                raise unknown("input", name, self._inputs)
        return {name: self._inputs[name].checked(self, value) for name, value in changes.items()}

    def _computed(self, state: State, changes: Changes) -> tuple[State, Any]:
        return self._compute(self._combine(state, self._checked(changes)), Progress())

    @property
    def _wanted(self) -> State:
        """The state that the widget is in or on its way to."""
        return self._combine(self._state, self._job.changes) if self._job else self._state

    @contextmanager
    def _settled(self) -> Iterator[None]:
        """Hold the lock, with any background work finished."""
        with LOCK:
            while job := self._job:
                job.wait()
                self._finish(job)
            yield

    def _move(self, changes: Changes, filing: Filing, by_hand: bool) -> None:
        """Go to a new state. A quick gesture goes ahead of slow work on other inputs."""
        changes = self._checked(changes)
        wanted = self._combine(self._state, changes)
        if self._job and (self._is_slow(wanted) or changes.keys() & self._job.changes.keys()):
            changes, wanted = {**self._job.changes, **changes}, self._combine(self._wanted, changes)
            self._cancel()
        if by_hand and self._is_slow(wanted):
            self._start(changes, wanted, filing)
            return
        try:
            self._commit(*self._compute(wanted, Progress()), filing)
        finally:
            if not by_hand:
                self._publish()

    def _start(self, changes: Changes, wanted: State, filing: Filing) -> None:
        start, progress = self._state, Progress(self._progressed)

        def commit(computed: tuple[State, Any]) -> None:
            if self._state is start:
                self._commit(*computed, filing)
            else:  # Gestures went ahead. The slow part is at hand by now.
                self._move(changes, filing, by_hand=True)

        job = Job(start, changes, lambda: self._compute(wanted, progress), commit, progress)
        self._job = job
        job.when_done(lambda: self._finish(job))

    def _recompute(self) -> None:
        """The data behind the state has changed."""
        self._commit(*self._compute(self._state, Progress()), None, is_new_data=True)
        self._publish()

    def _cancel(self) -> None:
        if self._job:
            self._job.progress.cancel()
            self._job = None

    def _finish(self, job: Job) -> None:
        with notebook.by_hand():
            if job is self._job:
                self._job = None
                with self._showing_errors():
                    job.commit()
                self._publish()

    def _commit(
        self, state: State, outcome: Any, filing: Filing, is_new_data: bool = False
    ) -> None:
        old, self._state, self._outcome, self._error = self._state, state, outcome, None
        if not is_new_data:
            self._is_dragging = filing is None
        if filing:
            filing(state)
        inputs = [
            name for name in state if state[name] is not old[name] and state[name] != old[name]
        ]
        results = [
            name
            for name, held in self._results.items()
            if is_new_data or held.inputs & {*inputs} or name in self._put_off
        ]
        self._put_off = frozenset(n for n in results if self._is_dragging and self._results[n].slow)
        results = [name for name in results if name not in self._put_off]
        self._committed({*inputs, *results})
        for name in (*inputs, *results):
            # A result is only built if someone is listening.
            listeners = (self._trait_notifiers.get(key, {}) for key in (name, traitlets.All))
            if any(callbacks for by_type in listeners for callbacks in by_type.values()):
                change = {"name": name, "old": old.get(name), "new": self._value_of(name)}
                self.notify_change(traitlets.Bunch(change, owner=self, type="change"))

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        """After a gesture there is no cell to raise in, so the widget shows the error."""
        try:
            yield
        except (CancelledError, KeyboardInterrupt):
            self._error = "Interrupted. The last finished state is kept."
        except RisknbError as error:
            self._error = str(error)
        except Exception as error:
            self.log.exception("A gesture failed")  # type: ignore[attr-defined]
            self._error = (
                f"{type(error).__name__}: {error}. The log console has the traceback; if it is not "
                "from an observer of yours, it is a fault in risknb."
            )
