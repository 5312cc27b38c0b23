"""The notebook around the widgets: its variables, its cells, and which widgets are open."""

import hashlib
import inspect
import itertools
import re
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from IPython.core.getipython import get_ipython

LOCK = threading.RLock()
"""Held for every change to any widget. One lock for all, since widgets change each other."""


@dataclass(frozen=True, eq=False)
class Run:
    """One run of a cell."""

    cell: str
    """The cell's id or, where the host gives none, a digest of its text."""
    source: str
    edits: Mapping[str, str]
    """The edits in the cell's metadata, by slot."""
    thread: int = field(default_factory=threading.get_ident)
    _claimed: list[str] = field(default_factory=list)

    def claim(self, kind: str, variable: str | None, known: Collection[str]) -> str:
        """The slot of a widget that this run makes, given those that hold edits or are open.

        A slot is named after the widget's variable, so that moving a line moves no edit. A widget
        with no slot of its own takes one that the cell no longer uses, as after a new name.
        """
        stem = f"{kind} {variable}" if variable else kind
        slots = (f"{stem} {number}" for number in itertools.count(1))
        slot = next(each for each in slots if each not in self._claimed)
        if slot not in known:
            free = (each for each in known if each not in self._claimed)
            slot = next((each for each in free if self._is_abandoned(each, kind)), slot)
        self._claimed.append(slot)
        return slot

    def _is_abandoned(self, slot: str, kind: str) -> bool:
        own_kind, *variable, _ = slot.split(" ")
        if own_kind != kind:
            return False
        if variable:
            return not re.search(rf"\b{re.escape(variable[0])}\s*=", self.source)
        return self.source.count(kind) == 1


class Notebook:
    """Follows IPython's cells for as long as a widget is open."""

    def __init__(self) -> None:
        self._widgets: list[Any] = []
        self._shell: Any = None
        self._runs: list[Run] = []
        self._gestures = 0

    @property
    def widgets(self) -> list[Any]:
        """The open widgets, the oldest first."""
        return list(self._widgets)

    @property
    def is_by_hand(self) -> bool:
        """Whether what happens now follows from a gesture, so that there is no cell to warn in."""
        return self._gestures > 0

    @property
    def run(self) -> Run | None:
        """The cell that is running now."""
        return self._runs[0] if self._runs else None

    @property
    def is_under_a_cell(self) -> bool:
        """Whether a cell is running, and what happens now is not its own doing."""
        run = self.run
        return run is not None and (self.is_by_hand or run.thread != threading.get_ident())

    @contextmanager
    def by_hand(self) -> Iterator[None]:
        """Hold the lock for a gesture and all that follows from it."""
        with LOCK:
            self._gestures += 1
            try:
                yield
            finally:
                self._gestures -= 1

    def enter(self, widget: object) -> None:
        """Tell a widget's `resident` about every cell's end from now on."""
        if (shell := get_ipython()) is not self._shell:
            self._attach(shell)
        self._widgets.append(widget)

    def leave(self, widget: object) -> None:
        """Forget a widget, and IPython too if that was the last."""
        self._widgets.remove(widget)
        if not self._widgets:
            self._attach(None)

    def _attach(self, shell: Any) -> None:
        hooks = {"pre_run_cell": self._cell_starts, "post_run_cell": self._cell_ends}
        for event, hook in hooks.items():
            if self._shell:
                self._shell.events.unregister(event, hook)
            if shell:
                shell.events.register(event, hook)
        self._shell, self._runs = shell, []
        # The cell that makes the first widget began before there was a hook to see it.
        if shell and (running := shell.displayhook.exec_result):
            self._cell_starts(running.info)

    def _cell_starts(self, info: Any) -> None:
        source = info.raw_cell or ""
        cell = info.cell_id or hashlib.sha256(source.encode()).hexdigest()[:16]
        with LOCK:
            self._runs.append(Run(cell, source, _edits_sent_to(self._shell)))

    def _cell_ends(self, _result: Any) -> None:
        with LOCK:
            try:
                if len(self._runs) <= 1:  # Magics such as %%capture run a cell within a cell.
                    for widget in self.widgets[::-1]:  # The newest first, as it retires the old.
                        if widget in self._widgets:
                            widget.resident.settle()
            finally:
                del self._runs[-1:]
            if not self._runs:
                for widget in self.widgets:
                    widget.resident.publish()


def _edits_sent_to(shell: Any) -> Mapping[str, str]:
    """JupyterLab sends a cell's metadata with the request to run it."""
    request = shell.get_parent() if hasattr(shell, "get_parent") else {}
    edits = request.get("metadata", {}).get("risknb")
    return edits if isinstance(edits, dict) else {}


notebook = Notebook()


def user_frame() -> Any:
    """The innermost frame of the user's own code."""
    frame: Any = inspect.currentframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("risknb."):
        frame = frame.f_back
    return frame


def namespace() -> dict[str, Any]:
    """The notebook's variables or, in a plain script, the caller's globals."""
    shell = get_ipython()
    variables: dict[str, Any] = shell.user_ns if shell else user_frame().f_globals
    return variables


def names_of(value: object, variables: dict[str, Any]) -> list[str]:
    """The user's variables that hold this very object."""
    return [name for name, held in list(variables.items()) if held is value and name[:1] != "_"]


def forget_output(value: object) -> None:
    """Drop an object from IPython's history of outputs, which would keep it alive."""
    if shell := get_ipython():
        outputs = shell.user_ns.get("_oh", {})
        for number in [number for number, held in outputs.items() if held is value]:
            del outputs[number]
            for variables in (shell.user_ns, shell.user_ns_hidden):
                variables.pop(f"_{number}", None)
