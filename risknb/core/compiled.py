"""The decorator for hot loops."""

import functools
from collections.abc import Callable
from typing import Any, cast

import numba


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with numba on first call, release the GIL, and cache the machine code on disk.

    Sums may be reordered, which lets them use vector instructions; NaN and infinity keep their
    meaning. There is no `parallel=True`: widgets call from several threads, so joblib does that.
    """
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "nsz"},
    }
    try:
        loop = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder is writable, as in a locked-down container.
        loop = numba.njit(**options)(function)

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        try:
            return loop(*arguments, **named)
        except SystemError as error:  # How numba reports Ctrl-C if it is returning a tuple.
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            if isinstance(cause, KeyboardInterrupt):
                raise cause from None
            raise

    vars(call)["_numba_type_"] = numba.typeof(loop)  # So that other loops can call it.
    return cast("Function", call)
