"""The browser's side of a widget: gestures come in, and the parts that changed go out."""

import contextlib
import threading
import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

import anywidget
import pandas as pd

from risknb.core.columns import ORIGIN
from risknb.core.progress import Progress
from risknb.widgets.base import snapshot
from risknb.widgets.base.editing import Editing
from risknb.widgets.base.later import Later, LaterPart
from risknb.widgets.base.machine import Changes
from risknb.widgets.base.notebook import notebook
from risknb.widgets.base.parts import LiveFrame, NotebookParts, StillFrame
from risknb.widgets.base.screen import Screen


class Transport(anywidget.AnyWidget, Editing):
    """A state on screen, with its errors, notices and snapshot."""

    _name: ClassVar[str]
    """The name of the widget's Python module and browser bundle."""
    _title: ClassVar[str]
    _table: pd.DataFrame
    """The rows on show. A widget that has none overrides `_origin` and `_size`."""
    _live_only: ClassVar[tuple[str, ...]] = ()
    """The parts behind controls that do not open in a snapshot. It has None in their place."""

    # What each widget supplies.

    def _draw(self, frozen: bool) -> Mapping[str, object]:
        """The widget's `Parts`: JSON values and arrays for the browser. `frozen` for a snapshot."""
        raise NotImplementedError

    def _plain(self) -> pd.DataFrame:
        """The table that stands in for the widget where scripts do not run."""
        raise NotImplementedError

    def _origin(self) -> str | None:
        """Where the data is from, if that has to be said."""
        return self._table.attrs.get(ORIGIN)

    # What the notebook's side supplies.

    def _notebook_parts(self) -> NotebookParts:
        """The parts `edits`, `code` and `variables`. A snapshot has none of them."""
        raise NotImplementedError

    def _read_variables(self) -> None:
        """Take up what was assigned to bound variables."""

    def _keep_in_step(self) -> None:
        """Write variables and files."""

    # What users call.

    @property
    def error(self) -> str | None:
        """The error that the widget is showing."""
        return self._error

    @property
    def notices(self) -> tuple[str, ...]:
        """The notices that the widget is showing."""
        return tuple(self._notices.values())

    # Opening and closing.

    def _begin(self, arguments: Changes) -> None:
        self._notices: dict[str, str] = {}
        self._laters: dict[str, Later] = {}
        self._token: str | None = None
        self._id = uuid.uuid4().hex
        self._revision = self._commits = 0
        self._screen = Screen(self._parts, self._send_parts)
        super()._begin(arguments)

    def _connect(self) -> None:
        self._esm, self._css = (snapshot.bundle(f"{self._name}.{end}") for end in ("js", "css"))
        self._screen.show()
        super().__init__(model_id=self._id)
        self.on_msg(self._receive)

    def _disconnect(self) -> None:
        self._cancel()
        self._screen.cancel()
        for later in self._laters.values():
            later.cancel()
        self.layout.close()
        super().close()
        # ipywidgets blanks it, but a snapshot still shows.
        self.__dict__.pop("_repr_mimebundle_", None)

    # To the browser.

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> dict[str, Any]:
        """The synced traits and the drawn parts. The parts skip traitlets, which is slow."""
        parts = self._screen.parts
        if isinstance(key, list) and parts.keys() >= set(key):
            return {name: parts[name] for name in key}
        traits: dict[str, Any] = super().get_state(key, drop_defaults)
        return traits | parts if key is None else traits

    def _send_parts(self, keys: Iterable[str]) -> None:
        if self.comm is not None:
            self.send_state(list(keys))

    def _parts(self) -> dict[str, Any]:
        parts: dict[str, Any] = {}
        with self._showing_errors() if self._screen.parts else contextlib.nullcontext():
            parts |= self._notebook_parts()
            parts |= self._draw(False)
        self._revision += 1
        return parts | {"frame": self._live_frame()}

    def _live_frame(self) -> LiveFrame:
        job = self._job
        return {
            **self._still_frame(),
            "error": self._error,
            "notices": list(self._notices.items()),
            "busy": {"stage": job.progress.stage, "fraction": job.progress.fraction}
            if job
            else None,
            "canUndo": self._can_undo,
            "canRedo": bool(self._history.future),
            "token": self._token,
            "id": self._id,
            "liveOnly": self._live_only,
        }

    def _still_frame(self) -> StillFrame:
        return {
            "revision": self._revision,
            "commits": self._commits,
            "title": self._title,
            "origin": self._origin(),
            "edited": self.edited,
        }

    def _committed(self, attributes: set[str]) -> None:
        self._commits += bool(attributes)

    def _progressed(self) -> None:
        self._screen.show_soon()

    def _publish(self) -> None:
        if self.comm is not None:
            self._screen.show_paced()
        self._keep_in_step()

    def _tell(self, topic: str, message: str | None) -> None:
        """Show a notice until it is dismissed, in place of any earlier one on its topic."""
        if message is None:
            self._notices.pop(topic, None)
        else:
            self._notices[topic] = message
            self._screen.show_soon()

    def _later[Value](
        self, name: str, key: Any, draw: Callable[[Progress], Value | None], frozen: bool
    ) -> LaterPart[Value]:
        """A part that is too slow for a drag, as `Later.part` gives it. `key` is all it needs."""
        later = self._laters.setdefault(name, Later(self._screen.show_soon))
        return later.part(key, draw, start=not self._is_dragging, wait=frozen)

    def _download(self, name: str, data: bytes) -> None:
        """Have the browser that made the present gesture save a file."""
        self.send({"download": name, "token": self._token}, [data])

    def _send_table(self) -> None:
        """Send the plain table for the saved notebook, without the lock: no drag waits for it."""
        commits, state = self._commits, self._state
        try:
            table = snapshot.plain_table(self._plain())
        except Exception:
            if state is self._state:  # Otherwise a gesture changed what it was reading.
                raise
        else:
            self.send({"table": table, "commits": commits})

    def _snapshot(self) -> str:
        parts = {**self._draw(True), **dict.fromkeys(self._live_only), "frame": self._still_frame()}
        return snapshot.fragment(self._name, self._title, parts, self._plain())

    def _repr_mimebundle_(self, **options: Any) -> Any:
        with self._settled():
            if self.comm is None:
                return {"text/plain": repr(self), "text/html": self._snapshot()}, {}
            self._screen.flush()
            data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
            chooser = {
                kind: ours | {"commits": self._commits} for kind, ours in snapshot.CHOOSER.items()
            }
            return data | chooser | {"text/html": self._snapshot()}, metadata

    # From the browser.

    def _receive(self, _widget: object, message: Any, _buffers: object) -> None:
        if message == "table":
            threading.Thread(target=self._send_table, name="risknb-table", daemon=True).start()
            return
        with notebook.by_hand():
            if message["token"] == self._token:  # Sent again: our reply may have been lost.
                self._send_parts(self._screen.parts)
                return
            self._token = message["token"]
            if message[
                "final"
            ]:  # An error shows by the last control used, so it has to be its own.
                self._error = None
            with self._showing_errors():
                self._read_variables()
                changes = getattr(self, f"_on_{message['gesture']}")(**message["details"])
                if changes is not None:
                    self._edit(changes, is_final=message["final"])
            if message["final"]:  # Its last value may have been refused.
                with self._showing_errors():
                    self._end_drag()
            self._screen.show()
            self._keep_in_step()  # After the reply, while the browser paints.

    def _on_set(self, **inputs: Any) -> Changes:
        return inputs

    def _on_undo(self) -> None:
        self._step(back=True, by_hand=True)

    def _on_redo(self) -> None:
        self._step(back=False, by_hand=True)

    def _on_reset(self) -> None:
        self._tell("edits", None)
        self._reset(self._ledger, by_hand=True)

    def _on_restore(self, numbers: list[int]) -> None:
        self._restore(numbers)

    def _on_discard(self, numbers: list[int]) -> None:
        self._discard(numbers)

    def _on_cancel(self) -> None:
        self._cancel()

    def _on_dismiss(self, notice: str | None) -> None:
        if notice is None:
            self._error = None
        else:
            self._tell(notice, None)
