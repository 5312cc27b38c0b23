"""The base class of every widget: a state on screen, joined to the notebook around it."""

import contextlib
import hashlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sized
from pathlib import Path
from typing import Any, NamedTuple, Self

from risknb.core.errors import InputError, RisknbError, unknown, warn
from risknb.core.wording import count
from risknb.io.files import PathLike, write_atomically
from risknb.widgets.base import compiling, snapshot
from risknb.widgets.base.code import Blueprint, variable_for
from risknb.widgets.base.keeper import Keeper
from risknb.widgets.base.machine import Changes
from risknb.widgets.base.notebook import LOCK, forget_output, names_of, namespace, notebook
from risknb.widgets.base.parts import NotebookParts
from risknb.widgets.base.resident import Following, Resident
from risknb.widgets.base.sources import Source
from risknb.widgets.base.stores import Saved
from risknb.widgets.base.transport import Transport
from risknb.widgets.base.variables import Variables, check_names, writer_of

_REPEATED = "A cell repeated its assignment, so the changes that you made after it apply again."

compiling.announce()


class Exhibit(NamedTuple):
    """A widget's snapshot, and the facts and the code behind it."""

    title: str
    html: str
    facts: dict[str, str]
    code: str


class Widget(Transport):
    """Inputs, results, bound variables, kept edits, undo, errors and snapshots, for any widget.

    A subclass declares `Input` and `Result` traits and supplies `_compute`, `_draw`, `_plain` and a
    method `_on_<name>` for each gesture, which returns the changes to the inputs, if any.
    """

    _following: Following | None = None

    def __init__(
        self,
        sources: Mapping[str, Source],
        inputs: Changes,
        options: Mapping[str, Any],
        remember: PathLike | None,
    ) -> None:
        """`sources` has the data arguments, and `options` the settings that Code repeats.

        An input that is None, or left out, takes its default and counts as no argument.
        """
        self._sources, self._options = sources, options
        self._variables = Variables(self._inputs, self._value_of, self._assign, self._tell)
        self._written_code: tuple[Blueprint | None, str] = (None, "")
        self._released: list[str] = []
        self._begin(inputs)
        with LOCK:
            notebook.enter(self)
            run = None if notebook.is_under_a_cell else notebook.run
            self._keeper = Keeper(type(self).__name__, run, self._tell)
            place = self._keeper.place
            self._replaced = [
                old for old in notebook.widgets[:-1] if place and old.resident.place == place
            ]
            self.resident = Resident(
                self._title,
                place,
                self._variables,
                self._settle_cell,
                self._publish_cell,
                self._hand_over,
                self._retire,
                self._settled,
                self._blueprint,
            )
            try:
                self._take_up_work(remember)
                self._connect()
            except BaseException:
                self._keeper.stop()
                notebook.leave(self)
                raise
            for old in self._replaced:
                old.resident.retire()

    # What each widget supplies.

    def _settings(self) -> Mapping[str, Any]:
        """For a report: what shapes the results but is not in `to_code`, such as seeds."""
        return {}

    def _size(self) -> str:
        """How much data there is, in words."""
        return count(len(self._table), "row")

    # What users call.

    def update(self, **inputs: Any) -> None:
        """Set several inputs as one step. If one is refused, none changes."""
        with self._settled():
            released = self._variables.read()
            if notebook.is_by_hand:  # An observer or a link passes on the user's own work.
                self._edit(inputs, by_hand=False)
            else:
                self._assign(inputs)
        for message in released:
            warn(message)

    def bind(self, **names: str) -> Self:
        """Keep notebook variables in step with inputs and results: `bind(ranking="ranking")`.

        Assigning to an input's variable updates the widget when the cell ends. Any other object
        put under a bound name is left alone, and the name is released. An empty input takes the
        value that its name already holds. A name that holds the widget's own data is refused.
        """
        with self._settled():
            check_names(names)
            for attribute, name in names.items():
                self._check_binding(attribute, name)
            offered = {name: self._fill(attribute, name) for attribute, name in names.items()}
            cell = notebook.run.cell if notebook.run else None
            for attribute, name in names.items():
                self._variables.bind(attribute, name, cell, offered[name])
            self._publish()
        return self

    def unbind(self, *names: str) -> None:
        """Stop updating these variables, or all of them. They keep their values."""
        with LOCK:
            bindings = self._variables.bindings
            for name in names or list(bindings):
                if bindings.pop(name, None) is None:
                    raise unknown("bound variable", name, bindings)
            self._publish()

    def to_code(self) -> str:
        """Python that builds this widget in its present state."""
        with self._settled():
            return self._code()

    def to_html(self, path: PathLike) -> Path:
        """Write the widget, as it is now, to one file that needs no kernel and no network."""
        with self._settled():
            return write_atomically(path, snapshot.page(self._title, self._snapshot()).encode())

    def exhibit(self) -> Exhibit:
        """The widget as a report holds it, all from one moment."""
        with self._settled():
            facts = {"data": ", ".join(filter(None, [self._size(), self._origin()]))}
            if hasattr(self, "_table"):
                text = self._table.to_csv(lineterminator="\n")
                facts["its SHA-256, as CSV"] = hashlib.sha256(text.encode()).hexdigest()
            facts |= {name: str(it) for name, it in self._settings().items() if it is not None}
            return Exhibit(self._title, self._snapshot(), facts, self._code())

    def close(self) -> None:
        """Remove the views, and free the variables and hooks. Results stay readable."""
        if sys.is_finalizing() or self not in notebook.widgets:
            return  # This is also called on garbage collection, even if it was never built.
        with LOCK:
            self._variables.bindings.clear()
            self._keeper.stop()
            if self._following:
                self._following.stop()
            notebook.leave(self)
            self._disconnect()

    def __repr__(self) -> str:
        return f"{type(self).__name__} of {self._size()}"

    # Keeping work.

    def _take_up_work(self, remember: PathLike | None) -> None:
        """Apply the edits of the widget that this cell made before, on this kernel or another."""
        saved = self._replaced[-1].resident.hand_over() if self._replaced else None
        saved = saved or self._keeper.from_notebook()
        if remember is not None:
            data = ", ".join(source.written for source in self._sources.values())
            saved = self._keeper.from_file(remember, data, saved, self._as_edits)
        self._resume(saved)
        self._keeper.start_from(self._ledger)
        if self._ledger.edits and "keeping" not in self._notices:
            self._tell("edits", "Your changes were kept. Reset returns to the cell's own settings.")

    def _hand_over(self) -> Saved | None:
        with self._settled():
            self._end_drag()
            self._keep_in_step()
            # Without a place, the user has removed the edits from the notebook.
            return self._keeper.left(self._ledger) if self._keeper.place else None

    def _on_leave(self) -> None:
        """The user has removed the notebook's edits. A `remember` file goes on."""
        self._keeper.place = None

    def _retire(self) -> None:
        self._keeper.stop()
        self._screen.show_soon()

    def _notebook_parts(self) -> NotebookParts:
        if self._is_dragging:
            return {}
        return {
            "edits": self._keeper.offer(self._ledger),
            "code": self._code(),
            "variables": list(self._variables.bindings),
        }

    def _keep_in_step(self) -> None:
        self._variables.write()
        self._keeper.write(self._ledger, self._lasting(self._history.present.state), self._saved)

    # Cells.

    def _settle_cell(self) -> None:
        for old in [old for old in self._replaced if not names_of(old, namespace())]:
            self._replaced.remove(old)
            self._variables.take_over(old.resident.variables, old.resident.place[0])
            old.close()
            forget_output(old)
        if self._following:
            self._following.check()
        self._released = self._variables.read()
        if self._assigned:
            with self._settled():
                if self._settle_assignments(notebook.run):
                    self._tell("edits", _REPEATED)
            self._screen.show_soon()

    def _publish_cell(self) -> None:
        self._keep_in_step()
        if self._written_code[0] != self._blueprint():  # The cell may have named the widget.
            self._screen.show_soon()
        self._screen.flush()
        released, self._released = self._released, []
        for message in released:
            warn(message)

    # Variables.

    def _read_variables(self) -> None:
        self._variables.read()

    def _committed(self, attributes: set[str]) -> None:
        super()._committed(attributes)
        self._variables.mark_stale(attributes)

    def _check_binding(self, attribute: str, name: str) -> None:
        if attribute not in self._inputs and attribute not in self._results:
            raise unknown("input or result", attribute, [*self._inputs, *self._results])
        held = namespace().get(name)
        if held is self:
            raise InputError(f"{name!r} holds the widget itself. Bind another name.")
        for source in self._blueprint().all_sources():
            is_part = attribute in self._results and name in source.names and held is not None
            if held is source.value or is_part:
                raise InputError(
                    f"{name!r} holds this widget's own data, which {attribute} would replace. "
                    f"Bind another name, as in {attribute}='my_{attribute}'."
                )

    def _fill(self, attribute: str, name: str) -> Any:
        """Give an empty input the user's own object under a name, and return that."""
        given, writer = self._ledger.given.get(attribute, False), writer_of(name)
        value = writer.offered if writer else namespace().get(name)
        if value is None or not (given is None or (isinstance(given, Sized) and not len(given))):
            return None
        try:
            self._take_argument(attribute, value)
        except RisknbError as error:
            if writer:
                return None
            raise InputError(
                f"{name!r} already holds something that {attribute} cannot take. {error} "
                "Or bind another name."
            ) from error
        return value

    # Following another widget.

    def _follow(self, leader: "Widget", result: str, take: Callable[[Any], None]) -> None:
        """Have `take` called with each new value of another widget's result."""
        self._following = Following(leader, result, take, self._tell)
        self._screen.show()

    @contextlib.contextmanager
    def _settled(self) -> Iterator[None]:
        with self._following.leader.settled() if self._following else LOCK, super()._settled():
            yield

    # Code.

    def _code(self) -> str:
        if (blueprint := self._blueprint()) != self._written_code[0]:
            self._written_code = blueprint, blueprint.code()
        return self._written_code[1]

    def _blueprint(self) -> Blueprint:
        options, withheld = {}, []
        for name in self._initial:
            held = self._inputs[name]
            value = held.public_part(self._state)
            if value != self._state[name]:
                withheld.append(name)
            if value != held.default_for(self):
                options[name] = value
        return Blueprint(
            variable_for(self, self._name),
            type(self).__name__,
            self._sources,
            {**options, **self._options},
            withheld,
            {binding.attribute: name for name, binding in self._variables.bindings.items()},
            self._following.leader.blueprint() if self._following else None,
        )
