"""What the evidence does, as the browser draws it."""

from collections.abc import Mapping
from typing import NamedTuple, TypedDict, cast

import numpy as np

from risknb.bayes.evidence import Evidence, Finding, Likelihood, Marginal, worded
from risknb.core.columns import Floats
from risknb.core.wording import show
from risknb.widgets.evidence_panel.answers import Answers, Model

_NO_BITS = 1e-4


class FindingPicture(TypedDict):
    """What is known of one variable."""

    variable: int
    text: str
    soft: bool
    out: list[int]
    """The states that it rules out."""
    number: float | None
    """The number that was given for a binned variable."""


class Beliefs(TypedDict):
    """The evidence, and every state's probability under it."""

    chances: Floats
    findings: list[FindingPicture]
    targets: tuple[int, ...]


def beliefs(found: Answers) -> Beliefs:
    """Every state's probability, and each finding with the states that it rules out."""
    engine = found.model.network.engine
    findings: list[FindingPicture] = []
    for name, finding in found.query.findings.items():
        at = engine.position(name)
        weights = found.query.likelihoods[engine.spans[at]]
        is_number = engine.variables[at].bins and not isinstance(finding, Finding | str)
        findings.append(
            {
                "variable": at,
                "text": worded(name, finding),
                "soft": isinstance(finding, Likelihood | Marginal),
                "out": np.flatnonzero(weights == 0).tolist(),
                "number": cast(float, finding) if is_number else None,
            }
        )
    return {"chances": found.posteriors.to_numpy(), "findings": findings, "targets": found.targets}


class Combination(NamedTuple):
    """A state for each target, and their joint probability."""

    states: list[int]
    chance: float


class NextFinding(NamedTuple):
    """The variable that would tell most about a target."""

    target: int
    variable: int
    bits: float


class Score(NamedTuple):
    """The network's score, and its change from that of the network given."""

    bic: float
    change: float


class AnswersPicture(TypedDict):
    """What follows from the evidence, besides the beliefs."""

    probability: float
    """That of the evidence."""
    matching: int | None
    """How many training rows agree with the evidence."""
    combinations: list[Combination]
    next: list[NextFinding]
    sampled: str | None
    """What is estimated by sampling, in words."""
    score: Score | None


def answers(found: Answers, first: Model) -> AnswersPicture:
    """The column beside the graph, and the score."""
    network, posteriors, score = found.model.network, found.posteriors, found.model.score
    taken = [*found.targets, *map(network.engine.position, found.query.findings)]
    best = []
    for target, bits in found.bits.items():
        open_bits = bits.copy()
        open_bits[taken] = 0
        if open_bits.max() > _NO_BITS:
            best.append(NextFinding(target, int(open_bits.argmax()), float(open_bits.max())))
    sampled = None if found.is_exact else "The combinations are estimated by sampling."
    if posteriors.effective_samples is not None:
        sampled = (
            f"Too dense to solve exactly, so sampled: worth {posteriors.effective_samples:,.0f} "
            f"draws, with standard errors up to {posteriors.standard_errors.to_numpy().max():.1%}."
        )
    return {
        "probability": posteriors.probability,
        "matching": network.matching_rows(found.query.findings) if network.observations else None,
        "combinations": [
            Combination([states[at] for at in found.targets], chance)
            for states, chance in found.combinations
        ],
        "next": best,
        "sampled": sampled,
        "score": None
        if score is None or first.score is None
        else Score(score, score - first.score),
    }


class Case(TypedDict):
    """Evidence that was saved under a name."""

    name: str
    text: str
    current: bool
    chances: list[list[float]]
    """By target, then by state."""


def cases(found: Answers, evidence: Mapping[str, Evidence]) -> list[Case]:
    """Each saved case with its targets' beliefs."""
    spans = found.model.network.engine.spans
    return [
        {
            "name": show(name),
            "text": "; ".join(worded(*finding) for finding in evidence[name].items()),
            "current": evidence[name] == found.query.findings,
            "chances": [posteriors.to_numpy()[spans[at]].tolist() for at in found.targets],
        }
        for name, posteriors in zip(evidence, found.cases.values(), strict=True)
    ]
