"""A drawing that is too slow for a drag. It is made in the background once the hand rests."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypedDict

from risknb.core.errors import RisknbError
from risknb.core.progress import Progress

_WORKER = ThreadPoolExecutor(max_workers=1, thread_name_prefix="risknb-later")
_NOTHING = object()


class LaterPart[Value](TypedDict):
    """A part that is drawn in the background. The old value stays until the new one is ready."""

    value: Value | None
    error: str | None
    stale: bool


class Later:
    """The latest finished drawing, and the work on the next."""

    def __init__(self, redraw: Callable[[], None]) -> None:
        self._redraw = redraw
        self._key = self._next_key = _NOTHING
        self._part: LaterPart[Any] = {"value": None, "error": None, "stale": True}
        self._future: Future[Any] | None = None
        self._progress = Progress()

    def part[Value](
        self, key: Any, draw: Callable[[Progress], Value | None], start: bool, wait: bool
    ) -> LaterPart[Value]:
        """The drawing's `value` or `error`, which is `stale` until the one for `key` is ready."""
        if key != self._next_key:
            self.cancel()
        if key != self._key and self._future is None and (start or wait):
            self._next_key, self._progress = key, (progress := Progress())
            self._future = _WORKER.submit(draw, progress)
            self._future.add_done_callback(lambda _: progress.cancelled or self._redraw())
        if (future := self._future) and (wait or future.done()):
            error = future.exception()
            words = str(error) if isinstance(error, RisknbError) else repr(error)
            self._part = {
                "value": None if error else future.result(),
                "error": words if error else None,
                "stale": False,
            }
            self._key, self._future = key, None
        if self._part["stale"] != (key != self._key):
            self._part = {**self._part, "stale": key != self._key}
        return self._part

    def cancel(self) -> None:
        """Stop the work in hand."""
        if self._future:
            self._progress.cancel()
            self._future.cancel()
        self._future, self._next_key = None, _NOTHING
