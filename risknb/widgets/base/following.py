"""One widget following another's result."""

from collections.abc import Callable
from typing import Any

from risknb.widgets.base.notebook import names_of, namespace


class Following:
    """Passes each new result on, and knows when the leader is replaced or closed."""

    def __init__(self, leader: Any, result: str, take: Callable[[Any], None]) -> None:
        self.leader, self._result, self._take = leader, result, take
        self._names = names_of(leader, namespace())
        self._has_told = False
        leader.observe(self._changed, result)

    def has_just_ended(self) -> bool:
        """True once, if the leader is closed or its variables now hold others."""
        is_unnamed = bool(self._names) and not names_of(self.leader, namespace())
        is_news = (self.leader.comm is None or is_unnamed) and not self._has_told
        self._has_told |= is_news
        return is_news

    def stop(self) -> None:
        """Let go of the leader."""
        self.leader.unobserve(self._changed, self._result)

    def _changed(self, change: Any) -> None:
        self._take(change.new)
