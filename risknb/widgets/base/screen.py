"""What the browser gets: named parts, each sent only when it has changed."""

import json
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from risknb.widgets.base.notebook import LOCK

Part = dict[str, Any]
"""JSON text, and the arrays that it refers to as binary buffers."""

_PAUSE = 0.05  # Seconds between updates from code, far below the server's limit on messages.


def encode_part(value: Any) -> Part:
    """A part for the wire. NaN is refused: it must be put into words before it gets here."""
    buffers: list[bytes] = []

    def special(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            buffers.append(item.tobytes())
            return {"$buffer": len(buffers) - 1, "dtype": item.dtype.name}
        return item.item()

    text = json.dumps(value, default=special, allow_nan=False, separators=(",", ":"))
    return {"json": text, "buffers": buffers}


class Screen:
    """Draws and sends a widget's parts. A part that is the same object as before costs nothing."""

    def __init__(
        self, draw: Callable[[], Mapping[str, Any]], send: Callable[[list[str]], None]
    ) -> None:
        self.parts: dict[str, Part] = {}
        self._draw, self._send = draw, send
        self._drawn: dict[str, Any] = {}
        self._shown_at = 0.0
        self._timer: threading.Timer | None = None

    def show(self) -> None:
        """Bring the browser up to date now."""
        with LOCK:
            self.cancel()
            changed = []
            for name, value in self._draw().items():
                if name not in self._drawn or self._drawn[name] is not value:
                    part, key = encode_part(value), f"_part_{name}"
                    self._drawn[name] = value
                    if part != self.parts.get(key):
                        self.parts[key] = part
                        changed.append(key)
            self._send(changed)
            self._shown_at = time.monotonic()

    def show_soon(self) -> None:
        """Bring the browser up to date shortly, once for however many calls. It takes no lock."""
        if self._timer is None and not sys.is_finalizing():  # Then, a new thread would hang.
            self._timer = timer = threading.Timer(_PAUSE, self.show)
            timer.daemon = True
            timer.start()

    def show_paced(self) -> None:
        """Now if the last update is a while ago, otherwise shortly."""
        if time.monotonic() - self._shown_at > _PAUSE:
            self.show()
        else:
            self.show_soon()

    def flush(self) -> None:
        """Send an update that is waiting, or let one finish that has begun."""
        with LOCK:
            if self._timer:
                self.show()

    def cancel(self) -> None:
        """Drop an update that is waiting."""
        timer, self._timer = self._timer, None
        if timer:
            timer.cancel()
