"""Finds the edits that a new widget takes up, and keeps its own for the next."""

import functools
import json
import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from risknb.core.errors import RisknbError
from risknb.core.frozen import FrozenMap
from risknb.io.files import PathLike
from risknb.widgets.base.edits import Ledger, State
from risknb.widgets.base.notebook import Run, notebook
from risknb.widgets.base.parts import EditsPart
from risknb.widgets.base.sources import assigned_variable
from risknb.widgets.base.stores import RememberFile, Saved

_OPEN: "weakref.WeakSet[RememberFile]" = weakref.WeakSet()


class Keeper:
    """One widget's place in the notebook, and its `remember` file if it has one.

    The kernel cannot write to a notebook. It offers the edits to the browser, where the Lab
    extension puts them in the metadata of the widget's cell; they come back when that is run.
    """

    def __init__(self, kind: str, run: Run | None, tell: Callable[[str, str], None]) -> None:
        self._kind, self._run, self._tell = kind, run, functools.partial(tell, "keeping")
        self.place = _place_in(run, kind) if run else None
        """The cell, and the widget's slot in it. None once another widget has taken it."""
        self._file: RememberFile | None = None
        self._is_file_current = True
        self._written: Ledger | None = None
        self._offered: tuple[Any, EditsPart] | None = None

    def from_notebook(self) -> Saved:
        """The edits in the cell's metadata. If they cannot be read, they are never replaced."""
        text = self._run and self.place and self._run.edits.get(self.place[1])
        try:
            return Saved.read(text, "The cell's metadata") if text else Saved()
        except RisknbError as error:
            self.place = None
            self._tell(f"{error} “Remove risknb's Edits”, in the command palette, clears it.")
            return Saved()

    def left(self, ledger: Ledger) -> Saved:
        """What the notebook holds of a ledger."""
        file = self._file.path.name if self._file and self._is_file_current else None
        return Saved(ledger.edits, ledger.aside, ledger.assignments, file=file)

    def from_file(
        self,
        path: PathLike,
        data: str,
        in_notebook: Saved,
        as_edits: Callable[[Mapping[str, Any]], Saved],
    ) -> Saved:
        """The edits in a `remember` file. They go before those that only the notebook has."""
        file = RememberFile(path, self._kind, self._place_in_file(data), data)
        if in_notebook.file not in {None, file.path.name}:
            in_notebook = Saved()
        try:
            taken = [each.place for each in _OPEN if each.path == file.path]
            found = file.read(taken, may_copy=not in_notebook.edits)
            saved = as_edits(found) if isinstance(found, Mapping) else found
        except (RisknbError, TypeError, AttributeError) as error:
            self._tell(
                f"{file.path.name} does not fit here, so it is left untouched and changes are not "
                f"being saved in it. {error} Give remember= another file."
            )
            return in_notebook
        self._file = file
        _OPEN.add(file)
        if saved is None:
            return in_notebook
        self._written = Ledger(FrozenMap())
        if saved.edits or saved.assigned:
            self._tell(f"Restored from {file.path.name}. Reset returns to the cell's own settings.")
        return _with_strays(saved, in_notebook, file.path.name)

    def _place_in_file(self, data: str) -> str:
        if self.place:
            return " ".join(self.place)
        taken = {each.place for each in _OPEN}
        places = (f"{self._kind} of {data} {number}" for number in range(1, len(taken) + 2))
        return next(place for place in places if place not in taken)

    def start_from(self, ledger: Ledger) -> None:
        """Leave the file alone until something changes, unless it lacks the notebook's edits."""
        if self._written or not ledger.edits:
            self._written = ledger

    def write(self, ledger: Ledger, state: State, saved: Callable[[], Saved]) -> None:
        """Bring the file up to date. A failure is shown, and costs the user no work."""
        if self._file and ledger is not self._written:
            self._written = ledger
            try:
                self._file.write(state, saved())
                self._is_file_current = True
            except RisknbError as error:
                self._is_file_current = False
                self._tell(f"The last change was not saved. {error}")

    def offer(self, ledger: Ledger) -> EditsPart:
        """The part for the browser: the edits as the notebook is to hold them, and those aside."""
        key = (ledger.edits, ledger.aside, ledger.assignments, self.place, self._is_file_current)
        if self._offered is None or key != self._offered[0]:
            saved, place, text = self.left(ledger), self.place, None
            try:
                text = json.dumps(saved.document()) if ledger.edits or ledger.aside else None
            except RisknbError as error:
                place = None
                self._tell(f"The edits cannot be saved with the notebook. {error}")
            is_at_risk = bool(ledger.edits or ledger.aside) and not saved.file
            part: EditsPart = {
                "place": place,
                "text": text,
                "needsHost": is_at_risk,
                "aside": ledger.listed(),
            }
            self._offered = key, part
        return self._offered[1]

    def stop(self) -> None:
        """Give up the place and the file."""
        if self._file:
            _OPEN.discard(self._file)
        self.place = self._file = None


def _place_in(run: Run, kind: str) -> tuple[str, str]:
    """The cell and slot of the newest widget, which is being made."""
    places = (widget.resident.place for widget in notebook.widgets[:-1])
    open_slots = [place[1] for place in places if place and place[0] == run.cell]
    return run.cell, run.claim(kind, assigned_variable(), [*open_slots, *run.edits])


def _with_strays(saved: Saved, in_notebook: Saved, file: str) -> Saved:
    """A file's edits, with those that only the notebook has set aside."""
    known = [(edit.entry, edit.value) for edit in (*saved.edits, *saved.aside)]
    first = Ledger(FrozenMap(), saved.edits, saved.aside).next_gesture
    strays = (
        replace(edit, gesture=first + edit.gesture).aside(edit.reason or f"It is not in {file}.")
        for edit in (*in_notebook.edits, *in_notebook.aside)
        if (edit.entry, edit.value) not in known
    )
    return replace(saved, aside=(*saved.aside, *strays))
