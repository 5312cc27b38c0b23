"""The triage's inspections as entries: one a bridge."""

from functools import cached_property
from typing import Any

from risknb.attention.classes import CLASSES
from risknb.attention.rules import DEFECT
from risknb.attention.triage import Triage
from risknb.attention.vocabulary import feature_of
from risknb.widgets.base import ABSENT, ByAsset


class Inspections(ByAsset):
    """A defect level that the table has gained since an inspection was entered is the newer."""

    def __init__(self, triage: Triage) -> None:
        bridges = triage.bridges
        # A bridge with a new finding is still the same bridge.
        findings = [name for name in bridges if feature_of(name) == DEFECT]
        super().__init__(bridges.drop(columns=findings), triage.position, triage.label)
        self._triage = triage

    @cached_property
    def _levels(self) -> Any:
        return self._triage.plan(0).ranking.levels

    def in_data(self, key: Any) -> Any:
        """The table's own defect level."""
        row = self.row_of(key)
        return ABSENT if row is None or self._levels[row] < 0 else CLASSES[self._levels[row]]
