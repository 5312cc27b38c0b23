"""`HiddenStateMap`: the states that a fragility model has found, and how events move them."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice, as_number, as_table, as_whole, names_in, plain
from risknb.core.columns import Flags
from risknb.core.errors import InputError
from risknb.core.progress import Progress
from risknb.core.wording import count, listing, show
from risknb.fragility.hidden import HiddenStates
from risknb.io.files import PathLike
from risknb.widgets.base import Changes, Input, Result, State, Widget
from risknb.widgets.base.sources import sources_of
from risknb.widgets.dots import PointedAt
from risknb.widgets.hidden_state_map.entries import Events, SelectedEvents
from risknb.widgets.hidden_state_map.map_picture import MapPicture
from risknb.widgets.hidden_state_map.parts import Parts
from risknb.widgets.hidden_state_map.state_pictures import StatePictures

_MOST_STATES, _MOST_EVENTS = 12, 40
_KEPT = 3


def _as_events(events: Any) -> tuple[tuple[Any, Any], ...]:
    given = names_in(events)
    pairs = tuple(
        plain(tuple(each) if isinstance(each, tuple | list) else (each, None)) for each in given
    )
    if len(pairs) > _MOST_EVENTS or any(len(pair) != 2 for pair in pairs):
        raise InputError(
            f"Give up to {_MOST_EVENTS} events, each an intensity or (intensity, damage)."
        )
    if not all(pd.api.types.is_scalar(value) for pair in pairs for value in pair):
        raise InputError(f"The events are {given!r:.60}. Give one number for each intensity.")
    return tuple((intensity, None if pd.isna(seen) else seen) for intensity, seen in pairs)


class HiddenStateMap(Widget):
    """A map of a model's hidden states, with their transitions and fragility curves.

    Parameters
    ----------
    model
        A fitted sequence model of `risknb.fragility`, such as an HMM or an LSTM.
    sequences
        Its kind of table, with a row an event.
    intensity
        Where the transition matrix is taken; by default the rows' median.
    n_states
        The number of states or clusters. Another number clusters or fits again.
    selected
        The index labels of the rows that make the `selection`.
    events
        A sequence of your own: pairs of an intensity and the damage seen, or None.
    remember
        A file that keeps the edits, besides the notebook, and assignments too.

    Examples
    --------
    >>> import risknb as rn
    >>> table = rn.datasets.earthquake_sequences(100)
    >>> states = rn.HiddenStateMap(rn.fragility.DependentHMM(2).fit(table), table)
    >>> states.intensity = 0.8
    >>> states.transitions.shape
    (2, 2)
    """

    _name = "hidden_state_map"
    _title = "Hidden-state map"
    _outcome: tuple[MapPicture, StatePictures]

    intensity: Input[float | None] = Input()
    n_states: Input[int] = Input(
        lambda self: self._first.n_states, check=lambda size: as_whole(size, "n_states", 1)
    )
    selected: Input[tuple[Hashable, ...]] = Input(
        (), entries=lambda self: SelectedEvents(self._first.points)
    )
    events: Input[tuple[tuple[float | None, Any], ...]] = Input(
        (), check=_as_events, entries=Events()
    )
    sequence: Input[Hashable] = Input(check=plain, lasting=False)
    step: Input[int] = Input(1, check=lambda step: as_whole(step, "step", 1), lasting=False)
    colour_by: Input[str] = Input("state", lasting=False)

    def __init__(
        self,
        model: Any,
        sequences: Any,
        *,
        intensity: float | None = None,
        n_states: int | None = None,
        selected: Iterable[Hashable] = (),
        events: Iterable[Any] = (),
        remember: PathLike | None = None,
    ) -> None:
        sources = sources_of("HiddenStateMap", model=model, sequences=sequences)
        if not hasattr(model, "hidden_states"):
            raise InputError(
                f"The model is a {type(model).__name__}, which has no hidden states. Give a fitted "
                "DependentHMM or LSTMFragility, and then the table."
            )
        table = as_table(sequences, "table of sequences").copy()
        self._table = table if table.index.is_unique else table.reset_index(drop=True)
        self._first: HiddenStates = model.hidden_states(self._table)
        self._kept: dict[int, tuple[MapPicture, StatePictures]] = {}
        self._masked: tuple[Any, Flags | None] = ((), None)
        self._pointed_at: PointedAt | None = None
        inputs = {"intensity": intensity, "n_states": n_states, "selected": selected}
        super().__init__(sources, inputs | {"events": events}, {}, remember)

    @Result.of("intensity", "n_states")
    def transitions(self) -> pd.DataFrame:
        """P(state after | state before) for an event of this `intensity`."""
        return self._states.transitions(self.intensity)

    @Result.of("selected", "n_states")
    def selection(self) -> pd.DataFrame:
        """The selected rows, with each one's `hidden_state`."""
        rows = self._table.assign(hidden_state=self._states.points["state"])
        mask = self._mask(self.selected)
        return rows.iloc[:0] if mask is None else rows[mask]

    @Result.of("n_states")
    def states(self) -> HiddenStates:
        """Everything on screen, as the model's `hidden_states` gives it."""
        return self._states

    @property
    def _states(self) -> HiddenStates:
        return self._outcome[0].states

    def _combine(self, state: State, changes: Changes) -> State:
        if "events" in changes and changes["events"] != state["events"]:
            state |= {"sequence": None, "step": max(len(changes["events"]), 1)}
        return state | changes

    def _is_slow(self, wanted: State) -> bool:
        return wanted["n_states"] not in self._kept

    def _compute(self, wanted: State, progress: Progress) -> tuple[State, Any]:
        if (size := wanted["n_states"]) > max(_MOST_STATES, self._first.n_states):
            raise InputError(f"n_states is {size}, but the map shows at most {_MOST_STATES}.")
        if not (pictures := self._kept.get(size)):
            states = self._first.with_states(size, progress)
            pictures = MapPicture(states), StatePictures(states)
            self._kept = dict([*self._kept.items()][1 - _KEPT :]) | {size: pictures}
        selected, sequence = wanted["selected"], wanted["sequence"]
        if selected is not self._masked[0]:
            selected = tuple(self._table.index[self._mask_of(selected)].tolist())
        if sequence is not None:
            pictures[0].states.rows_of(sequence)
        if wanted["events"]:
            pictures[1].followed(wanted["events"])
        checked = {
            "intensity": self._checked_intensity(wanted["intensity"], pictures[1].median),
            "selected": selected,
            "colour_by": as_choice(wanted["colour_by"], "colouring", pictures[0].colourings),
        }
        return wanted | checked, pictures

    def _checked_intensity(self, intensity: Any, median: float | None) -> float | None:
        if intensity is None:
            return median
        if median is None:
            raise InputError("This model has no intensity: time alone moves it. Leave that out.")
        if (number := as_number(intensity, "The intensity")) <= 0:
            raise InputError(f"The intensity is {intensity}. Give a number above 0.")
        return number

    def _mask_of(self, labels: Any) -> Flags:
        wanted = pd.Index(names_in(labels), tupleize_cols=False)
        if wanted.dtype == bool:
            raise InputError("Give the rows' labels, as in table.index[condition], not a mask.")
        rows = self._table.index.get_indexer(wanted)
        if (rows < 0).any():
            raise InputError(f"There is no row {listing(wanted[rows < 0], 3)} in the index.")
        return np.bincount(rows, minlength=len(self._table)) > 0

    def _mask(self, selected: tuple[Hashable, ...]) -> Flags | None:
        if selected is not self._masked[0]:
            self._masked = selected, self._mask_of(selected) if selected else None
        return self._masked[1]

    def _settings(self) -> Mapping[str, Any]:
        return {"model": type(self._first.model).__name__, **self._first.model.get_params()}

    def _on_slide(self, position: float) -> Changes:
        return {"intensity": self._outcome[1].intensity_at(position)}

    def _on_lasso(self, polygon: list[list[float]]) -> Changes:
        return {"selected": self._table.index[self._outcome[0].inside(polygon)]}

    def _on_select_state(self, state: int) -> Changes:
        return {"selected": self._table.index[self._states.points["state"] == state]}

    def _on_pick(self, row: int | None) -> Changes:
        if row is None:
            return {"sequence": None}
        points = self._outcome[0].points
        return {"sequence": points["sequence"].iloc[row], "step": points["step"].iloc[row]}

    def _on_find(self, text: str) -> Changes:
        return {"sequence": self._outcome[0].sequence_named(text), "step": 1}

    def _on_point(self, dot: int) -> None:
        self._pointed_at = PointedAt(dot, self._outcome[0].described(dot))

    def _on_add_event(self) -> Changes:
        return {"events": [*self.events, (self.intensity, None)], "sequence": None}

    def _on_copy(self) -> Changes:
        return {
            "events": self._outcome[1].events_of(self.sequence)[:_MOST_EVENTS],
            "sequence": None,
        }

    def _on_event(self, at: int, intensity: float | None, seen: float | None) -> Changes | None:
        if at >= len(self.events):  # It was removed while this gesture waited.
            return None
        is_level = seen is not None and self._states.outcome == "damage"
        events = list(self.events)
        events[at] = intensity, self._states.levels[int(seen or 0)] if is_level else seen
        return {"events": events, "step": at + 1}

    def _on_remove_event(self, at: int) -> Changes:
        return {"events": self.events[:at] + self.events[at + 1 :]}

    def _draw(self, frozen: bool) -> Parts:
        picture, states = self._outcome
        journey = states.journey(self.sequence, self.events, picture)
        step = min(self.step, len(journey["events"]) if journey else states.steps)
        mask = self._mask(self.selected)
        return {
            "choice": {
                "summary": f"{type(self._first.model).__name__}, {self._size()}",
                "states": self._wanted["n_states"],
                "canChange": self._first.can_change_states,
                "colourings": picture.colourings,
                "colourBy": self.colour_by,
                "selected": len(self.selected),
                "pointedAt": self._pointed_at,
                "step": step,
            },
            "dots": picture.dots,
            "colours": picture.colours(self.colour_by),
            "lit": None if mask is None else picture.lit(mask),
            "moves": states.moves(self.intensity),
            "curves": states.curves,
            "mixture": states.mixture(min(step, states.steps)),
            "journey": journey,
        }

    def _plain(self) -> pd.DataFrame:
        states, at = self._states, self.intensity and [self.intensity]
        chances = states.fragility(at).to_numpy().reshape(states.n_states, -1)
        names = [f"{states.outcome} ≥ {show(level)}" for level in states.levels[1:]]
        return (
            states.transitions(self.intensity)
            .add_prefix("to ")
            .join(pd.DataFrame(chances, columns=names))
        )

    def _size(self) -> str:
        return (
            f"{count(len(self._table), 'event')} in {count(self._outcome[0].sequences, 'sequence')}"
        )
