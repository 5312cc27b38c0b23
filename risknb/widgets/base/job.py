"""Long work after a gesture, in the background, so that the kernel stays free to cancel it."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from risknb.core.progress import Progress
from risknb.widgets.base.edits import State

# One at a time: a cancelled job gives back its memory before the next one starts.
_WORKER = ThreadPoolExecutor(max_workers=1, thread_name_prefix="risknb")


class Job:
    """The computation of a state from a `start` and `changes`. It never takes the lock."""

    def __init__(
        self,
        start: State,
        changes: Mapping[str, Any],
        work: Callable[[], Any],
        commit: Callable[[Any], None],
        progress: Progress,
    ) -> None:
        self.start, self.changes, self.progress, self._commit = start, changes, progress, commit
        self._future = _WORKER.submit(work)

    def when_done(self, callback: Callable[[], None]) -> None:
        """Call back on the kernel's event loop, where observers expect to run, if there is one."""
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            self._future.add_done_callback(lambda _: _CALLER.submit(callback))
            return

        def schedule(_: object) -> None:
            with contextlib.suppress(RuntimeError):  # The kernel has shut down meanwhile.
                loop.call_soon_threadsafe(callback)

        self._future.add_done_callback(schedule)

    def wait(self) -> None:
        """Block until the work is over, however it ends."""
        self._future.exception()

    def commit(self) -> None:
        """Hand over the outcome, or raise what the work raised."""
        self._commit(self._future.result())


# Not the worker: a callback waits for the lock, whose holder may be waiting for the worker.
_CALLER = ThreadPoolExecutor(max_workers=1, thread_name_prefix="risknb-done")
