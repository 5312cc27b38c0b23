"""What the kernels say about one state of the panel."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from risknb.bayes.engine import ImpossibleEvidenceError, Query, Sampler
from risknb.bayes.evidence import Evidence
from risknb.bayes.network import Network
from risknb.bayes.posteriors import Posteriors
from risknb.bayes.queries import combinations, information
from risknb.core.columns import Floats
from risknb.core.progress import Progress
from risknb.widgets.evidence_panel import network_picture

TOP = 5


class Model:
    """A network, with all that no evidence changes."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.posteriors = lru_cache(64)(
            lambda evidence: network.engine.posteriors(network.engine.query(evidence), Sampler())
        )
        self.table_picture = lru_cache(1)(lambda name: network_picture.table(network, name))

    @cached_property
    def picture(self) -> network_picture.Graph:
        """The graph, for the browser."""
        return network_picture.graph(self.network, self.posteriors(None).to_numpy())

    @cached_property
    def score(self) -> float | None:
        """The BIC, if the network has its data."""
        return self.network.score() if self.network.observations else None


@dataclass(frozen=True)
class Answers:
    """`bits[target]` is what each variable would tell about that target."""

    model: Model
    query: Query
    targets: tuple[int, ...]
    posteriors: Posteriors
    combinations: list[tuple[dict[int, int], float]]
    is_exact: bool
    bits: Mapping[int, Floats]
    cases: Mapping[Hashable, Posteriors]

    @classmethod
    def of(
        cls,
        model: Model,
        evidence: Evidence,
        targets: tuple[int, ...],
        cases: Mapping[Hashable, Evidence],
        progress: Progress,
    ) -> Self:
        """Ask the network. Impossible evidence raises, with its explanation."""
        engine = model.network.engine
        progress.report("Updating the beliefs", 0)
        query = engine.query(evidence)
        posteriors = engine.posteriors(query, Sampler())
        found, is_exact = combinations(engine, [*targets], query, TOP) if targets else ([], True)
        bits, beliefs, compared = {}, posteriors.to_numpy(), {}
        for done, target in enumerate(targets, 1):
            progress.report("Looking for the best next finding", done / (len(targets) + 1))
            bits[target] = information(engine, target, query, beliefs)
        for name, case in cases.items():
            progress.check()
            try:
                compared[name] = model.posteriors(case)
            except ImpossibleEvidenceError as error:
                raise ImpossibleEvidenceError(f"In the case {name!r}: {error}") from None
        return cls(model, query, targets, posteriors, found, is_exact, bits, compared)
