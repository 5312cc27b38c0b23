"""Ballots as they reach the editor: from code, from files, and from its own form."""

import os
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from risknb.core.checks import names_in
from risknb.core.errors import FileError, InputError
from risknb.io.envelope import read_saved, saved_content
from risknb.mcda.ballots import Ballot
from risknb.mcda.model import ValueModel


def as_ballots(given: Any) -> tuple[Ballot, ...]:
    """Ballots, from one or several, each a `Ballot` or its file."""
    ballots = tuple(map(_as_ballot, names_in(given)))
    if len({ballot.name for ballot in ballots}) < len(ballots):
        raise InputError("Two ballots have the same name. Withdraw one, or use another name.")
    return ballots


def on_show(state: Mapping[str, Any]) -> tuple[Ballot, ...]:
    """The ballots that have been revealed. Nothing else may reach a screen, an export or Code."""
    ballots = state["ballots"] if state["revealed"] else ()
    return tuple(ballot for ballot in ballots if ballot.name not in state["sealed"])


def uploaded(name: str, text: str) -> Ballot:
    """The ballot in a file that the browser has read."""
    return _as_ballot(saved_content(text, name, partial(_require_ballot, name)))


def filled_in(
    model: ValueModel, form: Mapping[str, Any], position_of: Callable[[Hashable], int]
) -> ValueModel:
    """A model with the form's numbers: by scenario, a `rating`, and `scores` by column position."""
    scored = []
    for scenario in model.scenarios:
        own = form.get(scenario.name, {"scores": {}})
        keys = [str(position_of(swing.column)) for swing in scenario.swings]
        if len(form) != len(model.scenarios) or own["scores"].keys() != set(keys):
            raise InputError("The model has just changed. Check your scores, and try again.")
        pairs = zip(scenario.swings, keys, strict=True)
        swings = [replace(swing, score=own["scores"][key]) for swing, key in pairs]
        scored.append(replace(scenario, swings=swings, rating=own["rating"]))
    return replace(model, scenarios=scored)


def _as_ballot(given: Any) -> Ballot:
    if isinstance(given, str | os.PathLike):
        given = read_saved(given, partial(_require_ballot, given))
    if not isinstance(given, Ballot):
        raise InputError(f"A ballot is a {type(given).__name__}. Give a Ballot, or its file.")
    return given


def _require_ballot(file: object, kind: str) -> None:
    if kind != Ballot.saved_as:
        raise FileError(f"{file} holds a {kind}, not a ballot. Save a Ballot(name, model).")
