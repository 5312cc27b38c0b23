"""The explorer's selection as an entry."""

import hashlib
from typing import Any

from risknb.core.errors import InputError
from risknb.widgets.base import Entries
from risknb.widgets.cluster_explorer.analysis import Analysis


class SelectedClusters(Entries):
    """A cluster's number only means the same while the arguments give the same clusters."""

    def __init__(self, analysis: Analysis, k: int) -> None:
        medoids = [analysis.medoid_rows(each) for each in analysis.sweep.partitions]
        arrays = [analysis.labels(k), *medoids]
        self._digest = hashlib.sha256(b"".join(each.astype("<i4").tobytes() for each in arrays))

    def mark(self, key: Any) -> Any:
        """A digest of the clusters."""
        return self._digest.hexdigest()[:16]

    def follow(self, key: Any, mark: Any, insist: bool) -> Any:
        """The same numbers, if they stand for the same clusters."""
        if mark != self.mark(key) and not insist:
            raise InputError("The clusters have changed, so these numbers may stand for others.")
        return key
