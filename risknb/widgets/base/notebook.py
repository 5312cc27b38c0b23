"""The notebook around the widgets: its variables, its cells, and which widgets are open."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

from IPython.core.getipython import get_ipython

LOCK = threading.RLock()
"""Held for every change to any widget. One lock for all, since widgets change each other."""


class Resident(Protocol):
    """A widget, as the notebook sees it."""

    def _cell_ended(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Run:
    """One run of a cell. Hosts other than JupyterLab may not say which cell it is."""

    cell_id: str | None
    source: str | None
    thread: int = field(default_factory=threading.get_ident)

    def is_same_cell(self, other: "Run | None") -> bool:
        """Whether both are runs of one cell."""
        if other is None:
            return False
        if self.cell_id or other.cell_id:
            return self.cell_id == other.cell_id
        return self.source == other.source


class Notebook:
    """Follows IPython's cells for as long as a widget is open."""

    def __init__(self) -> None:
        self.widgets: list[Any] = []
        self._shell: Any = None
        self._runs: list[Run] = []
        self._gestures = 0

    @property
    def run(self) -> Run | None:
        """The cell that is running now."""
        return self._runs[0] if self._runs else None

    @property
    def is_under_a_cell(self) -> bool:
        """Whether a cell is running, and what happens now is not its own doing."""
        run = self.run
        return run is not None and (self._gestures > 0 or run.thread != threading.get_ident())

    @property
    def is_by_hand(self) -> bool:
        """Whether what happens now follows from a gesture, so that there is no cell to warn in."""
        return self._gestures > 0

    @contextmanager
    def by_hand(self) -> Iterator[None]:
        """Hold the lock for a gesture and all that follows from it."""
        with LOCK:
            self._gestures += 1
            try:
                yield
            finally:
                self._gestures -= 1

    def enter(self, widget: Resident) -> None:
        """Tell a widget about every cell's end from now on."""
        if (shell := get_ipython()) is not self._shell:
            self._attach(shell)
        self.widgets.append(widget)

    def leave(self, widget: Resident) -> None:
        """Forget a widget, and IPython too if that was the last."""
        self.widgets = [each for each in self.widgets if each is not widget]
        if not self.widgets:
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
        with LOCK:
            self._runs.append(Run(info.cell_id, info.raw_cell))

    def _cell_ends(self, _result: Any) -> None:
        with LOCK:
            del self._runs[-1:]
            if not self._runs:  # Magics such as %%capture run a cell within a cell.
                for widget in self.widgets[::-1]:  # The newest first, as it retires the old.
                    widget._cell_ended()


notebook = Notebook()


def user_frame() -> Any:
    """The innermost frame of the user's own code."""
    frame: Any = sys._getframe()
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
