"""Transitions, fragility curves, the mixture and one sequence's course, for the browser."""

from collections.abc import Hashable
from functools import cached_property, lru_cache
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from risknb.core.errors import InputError
from risknb.core.wording import show
from risknb.fragility.hidden import HiddenStates, Journey
from risknb.widgets.hidden_state_map.map_picture import MapPicture, Point

Events = tuple[tuple[Any, Any], ...]
_POSITIONS, _MOST_STEPS = 100, 200


class Moves(TypedDict):
    """The transition matrix at one intensity."""

    intensity: float | None
    position: int
    """Where the slider's handle is, from 0 to 100."""
    matrix: list[list[float]]
    backward: float
    """As `HiddenStates.backward_share`."""


class Curves(TypedDict):
    """Each state's fragility curves."""

    intensities: list[float] | None
    outcome: str
    """The column that the model explains: "damage" or "response"."""
    levels: list[str]
    chances: list[list[list[float]]]
    """By state, then by level from the second, then along the intensities."""


class Mixture(TypedDict):
    """A curve a state: its density over log intensity or, with none, its share by step."""

    step: int
    steps: int
    x: list[float]
    curves: list[list[float]]


class Event(TypedDict):
    """One event of a sequence, and the belief after it."""

    label: str
    intensity: float | None
    seen: float | None
    """The damage level's position, or the response itself."""
    place: Point
    belief: list[float]


class JourneyPicture(TypedDict):
    """One sequence's course. With no name, it is the user's own."""

    name: str | None
    events: list[Event]
    expected: list[list[float]] | None
    """For the user's own, what the model expected of each event."""


class StatePictures:
    """The pictures for one number of states. Without an intensity, `median` is None."""

    def __init__(self, states: HiddenStates) -> None:
        self._states, self._points = states, states.points
        self.steps = len(states.occupancy)
        self._range = states.intensity_range
        self.median = self._range and float(f"{self._points['intensity'].median():.3g}")
        self.mixture = lru_cache(32)(self._mixture)
        self.followed = lru_cache(2)(self._follow)
        self.journey = lru_cache(2)(self._journey)

    def intensity_at(self, position: float) -> float | None:
        """The slider runs through the fitted intensities on a logarithmic scale."""
        if not self._range:
            return None
        low, high = self._range
        return float(f"{low * (high / low) ** (position / _POSITIONS):.4g}")

    def moves(self, intensity: float | None) -> Moves:
        """The transition matrix, and where the slider's handle is."""
        position = 0.0
        if self._range and intensity:
            position = np.interp(np.log(intensity), np.log(self._range), [0, _POSITIONS]).item()
        return {
            "intensity": intensity,
            "position": round(position),
            "matrix": self._states.transitions(intensity).to_numpy().tolist(),
            "backward": self._states.backward_share,
        }

    @cached_property
    def curves(self) -> Curves:
        """The chance of each level or worse, by state."""
        table, levels = self._states.fragility(), self._states.levels
        chances = table.to_numpy().T.reshape(self._states.n_states, len(levels) - 1, len(table))
        return {
            "intensities": table.index.tolist() if self._range else None,
            "outcome": self._states.outcome,
            "levels": [show(level) for level in levels],
            "chances": chances.round(4).tolist(),
        }

    def events_of(self, sequence: Hashable) -> Events:
        """A sequence of the table, as events that can be edited."""
        rows = self._points.iloc[self._states.rows_of(sequence)]
        intensities = (
            [float(f"{each:.3g}") for each in rows["intensity"]]
            if self._range
            else [None] * len(rows)
        )
        return tuple(zip(intensities, rows[self._states.outcome].tolist(), strict=True))

    def _mixture(self, step: int) -> Mixture:
        table = self._states.mixture(step).density if self._range else self._states.occupancy
        return {
            "step": step,
            "steps": self.steps,
            "x": table.index.tolist(),
            "curves": table.to_numpy().T.round(4).tolist(),
        }

    def _follow(self, events: Events) -> Journey:
        intensities, seen = zip(*events, strict=True)
        if not self._range and any(each is not None for each in intensities):
            raise InputError("This model has no intensity. Write each event as (None, damage).")
        return self._states.follow(list(intensities) if self._range else None, list(seen))

    def _journey(
        self, sequence: Hashable, events: Events, picture: MapPicture
    ) -> JourneyPicture | None:
        """The picked sequence or, with none, the user's own."""
        if sequence is not None:
            rows = self._states.rows_of(sequence)[:_MOST_STEPS]
            points, beliefs = self._points.iloc[rows], self._states.beliefs.iloc[rows]
            events, labels, expected = (
                self.events_of(sequence)[:_MOST_STEPS],
                points["event"].tolist(),
                None,
            )
        elif events:
            course = self.followed(events)
            points, beliefs, expected = (
                course.points,
                course.beliefs,
                course.damage.to_numpy().tolist(),
            )
            labels = list(range(1, len(events) + 1))
        else:
            return None
        is_levels, levels = self._states.outcome == "damage", list(self._states.levels)
        lines = zip(
            events,
            labels,
            picture.placed(points[["x", "y"]].to_numpy()),
            beliefs.to_numpy().tolist(),
            strict=True,
        )
        return {
            "name": None if sequence is None else show(sequence),
            "expected": expected,
            "events": [
                {
                    "label": show(label),
                    "intensity": intensity,
                    "seen": None if pd.isna(seen) else levels.index(seen) if is_levels else seen,
                    "place": place,
                    "belief": belief,
                }
                for (intensity, seen), label, place, belief in lines
            ],
        }
