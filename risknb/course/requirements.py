"""What a tutorial checks in its first cell, so that nobody finds out halfway through."""

from risknb.core.errors import RisknbError
from risknb.core.neural import require_torch


class _NotInstalledError(RisknbError):
    """Stops Run All, and shows as its message alone."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def needs_torch() -> None:
    """Stop a notebook here, with one line on what to install, if PyTorch is missing."""
    try:
        require_torch()
    except ImportError as error:
        raise _NotInstalledError(
            "This tutorial needs PyTorch. Run %pip install torch in a new cell, then start again."
        ) from error
