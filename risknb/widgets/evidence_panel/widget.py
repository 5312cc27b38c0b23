"""`EvidencePanel`: click what is known, and see what a Bayesian network makes of it."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import pandas as pd

from risknb.bayes.engine import Sampler
from risknb.bayes.evidence import Evidence
from risknb.bayes.exchange import from_pgmpy
from risknb.bayes.graphs import Arcs, named, numbered
from risknb.bayes.network import Network
from risknb.bayes.posteriors import Posteriors
from risknb.core.checks import names_in
from risknb.core.errors import InputError
from risknb.core.frozen import FrozenMap
from risknb.core.progress import Progress
from risknb.core.wording import count
from risknb.io.files import PathLike
from risknb.widgets.base import Input, Members, Result, State, Widget
from risknb.widgets.base.sources import sources_of
from risknb.widgets.evidence_panel import pictures
from risknb.widgets.evidence_panel.answers import TOP, Answers, Model
from risknb.widgets.evidence_panel.gestures import Gestures
from risknb.widgets.evidence_panel.parts import Parts

_DEFAULT_TARGETS = 3


def _as_cases(cases: Any) -> Any:
    if not isinstance(cases, Mapping) or not all(isinstance(name, str) for name in cases):
        raise InputError("Give the cases by name, as in {'north route': {'length_m': 40}}.")
    return cases


class EvidencePanel(Widget, Gestures):
    """A Bayesian network whose beliefs follow the evidence that you click.

    Parameters
    ----------
    network
        A `risknb.bayes.Network`, or pgmpy's.
    evidence
        By variable: a state, a number for a binned variable, or a finding such as `Not`.
    targets
        The variables whose likeliest combinations are listed; by default the last three.
    arcs
        For a network fitted to data, other arcs to refit it with.
    cases
        Evidence by name, to compare.
    remember
        A file that keeps the edits, besides the notebook, and assignments too.

    Examples
    --------
    >>> import risknb as rn
    >>> table = {"scour": [True, False, False] * 9, "tilt": [True, False, False] * 9}
    >>> panel = rn.EvidencePanel(rn.bayes.Network.fit(table, [("scour", "tilt")]))
    >>> panel.evidence = {"tilt": True}
    >>> panel.posteriors["scour"].round(2).to_dict()
    {False: 0.09, True: 0.91}
    """

    _name = "evidence_panel"
    _title = "Evidence panel"
    _outcome: Answers

    evidence: Input[Mapping[Hashable, Any]] = Input(FrozenMap())
    targets: Input[tuple[Hashable, ...]] = Input(
        lambda self: self._default_targets, check=names_in, entries=Members()
    )
    arcs: Input[Arcs] = Input(
        lambda self: self._given.network.arcs,
        entries=Members(lambda arc: f"{arc[0]} → {arc[1]}"),
    )
    cases: Input[Mapping[str, Mapping[Hashable, Any]]] = Input(FrozenMap(), check=_as_cases)
    opened: Input[Hashable] = Input(lasting=False)

    def __init__(
        self,
        network: Any,
        evidence: Evidence | None = None,
        *,
        targets: Iterable[Hashable] | None = None,
        arcs: Any = None,
        cases: Mapping[str, Evidence] | None = None,
        remember: PathLike | None = None,
    ) -> None:
        sources = sources_of("EvidencePanel", network=network)
        self._given = Model(network if isinstance(network, Network) else from_pgmpy(network))
        given = self._given.network
        last = given.engine.order[max(len(given.variables) - _DEFAULT_TARGETS, 1) :]
        self._default_targets = tuple(given.variables[at] for at in sorted(last))
        inputs = {"evidence": evidence, "targets": targets, "arcs": arcs, "cases": cases}
        super().__init__(sources, inputs, {}, remember)

    @Result.of("evidence", "arcs")
    def posteriors(self) -> Posteriors:
        """Every variable's belief: `posteriors["type"]` is a Series by state."""
        return self._outcome.posteriors

    @Result.of("evidence", "arcs", "targets")
    def likeliest(self) -> pd.DataFrame:
        """The five likeliest combinations of the targets."""
        if not self.targets:
            return pd.DataFrame({"probability": pd.Series(dtype=float)})
        return self._network.most_probable(self.targets, self.evidence, TOP)

    @Result.of("arcs", "targets", "cases")
    def comparison(self) -> pd.DataFrame:
        """The targets' beliefs, a column a case."""
        index = self._outcome.posteriors.to_frame().index
        beliefs = {name: each.to_numpy() for name, each in self._outcome.cases.items()}
        return pd.DataFrame(beliefs, index)[index.isin(self.targets, level="variable")]

    @Result.of("arcs")
    def network(self) -> Network:
        """The network, refitted if its arcs were changed."""
        return self._network

    @property
    def _network(self) -> Network:
        return self._outcome.model.network

    def _is_slow(self, wanted: State) -> bool:
        return not self._network.is_exact

    def _compute(self, wanted: State, progress: Progress) -> tuple[State, Answers]:
        model = self._model_with(wanted["arcs"])
        engine, names = model.network.engine, model.network.variables
        targets = tuple(dict.fromkeys(map(engine.position, wanted["targets"])))
        opened = None if wanted["opened"] is None else names[engine.position(wanted["opened"])]
        state: dict[str, Any] = {
            "evidence": engine.findings(wanted["evidence"]),
            "targets": tuple(names[at] for at in targets),
            "arcs": model.network.arcs,
            "cases": FrozenMap(
                (name, engine.findings(case)) for name, case in wanted["cases"].items()
            ),
            "opened": opened,
        }
        answers = Answers.of(model, state["evidence"], targets, state["cases"], progress)
        return FrozenMap(state), answers

    def _model_with(self, arcs: Any) -> Model:
        model: Model = self._outcome.model if self._outcome else self._given
        if arcs is model.network.arcs:
            return model
        given = self._given.network
        checked = named(numbered(arcs, given.variables), given.variables)
        kept = (each for each in (self._given, model) if each.network.arcs == checked)
        return next(kept, None) or Model(given.with_arcs(checked))

    def _draw(self, frozen: bool) -> Parts:
        answers = self._outcome
        return {
            "graph": answers.model.picture,
            "beliefs": pictures.beliefs(answers),
            "answers": pictures.answers(answers, self._given),
            "cases": pictures.cases(answers, self.cases),
            "table": None if self.opened is None else answers.model.table_picture(self.opened),
        }

    def _plain(self) -> pd.DataFrame:
        frame = self._outcome.posteriors.to_frame()
        shown = frame.index.isin([*self.targets, *self.evidence], level="variable")
        return frame[shown] if shown.any() else frame

    def _settings(self) -> Mapping[str, Any]:
        sampler = Sampler()
        sampling = (
            {} if self._network.is_exact else {"samples": sampler.samples, "seed": sampler.seed}
        )
        return {"network": self._network, "inference": self._outcome.posteriors.method} | sampling

    def _origin(self) -> str | None:
        data = self._given.network.observations
        return data.origin if data else None

    def _size(self) -> str:
        return count(len(self._network.variables), "variable")
