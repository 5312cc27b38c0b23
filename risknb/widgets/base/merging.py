"""The rules by which a widget's arguments, its data and the user's edits make one state."""

import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from risknb.core.errors import RisknbError
from risknb.widgets.base.edits import Edit, Ledger, State
from risknb.widgets.base.entries import ABSENT, Entries

_MOST_LETTERS = 100


@dataclass(frozen=True)
class Merged:
    """A ledger, with the state that it makes and what was computed from that."""

    ledger: Ledger
    state: State
    outcome: Any


class _OrphanedError(Exception):
    """Some edits left no trace in the state, as a score does whose swing is gone."""

    def __init__(self, entries: set[tuple[str, Any]]) -> None:
        super().__init__("It does not fit. What it belongs to is gone.")
        self.entries = entries


class Merger:
    """Turns changes into edits, and edits into changes. It alters nothing itself.

    Parameters
    ----------
    entries
        How each lasting input splits.
    initial
        The state that the arguments gave.
    arguments
        The inputs that were given as arguments. The others have defaults, which follow the data.
    compute
        Gives the checked state and its outcome after some changes to a state, or raises.
    """

    def __init__(
        self,
        entries: Mapping[str, Entries],
        initial: State,
        arguments: Collection[str],
        compute: Callable[[State, Mapping[str, Any]], tuple[State, Any]],
    ) -> None:
        self._entries, self._arguments, self._compute = entries, arguments, compute
        self._first = {name: each.split(initial[name]) for name, each in entries.items()}

    def differences(self, name: str, before: Any, after: Any) -> dict[Any, Any]:
        """The entries that have changed between two values of an input."""
        if before is after:
            return {}
        old, new = (self._entries[name].split(value) for value in (before, after))
        changed = {key: value for key, value in new.items() if old.get(key, ABSENT) != value}
        return changed | {key: ABSENT for key in old if key not in new}

    def edits_between(self, before: State, after: State, gesture: int) -> Iterator[Edit]:
        """The edits that lead from one state to another."""
        for name, entries in self._entries.items():
            for key, value in self.differences(name, before[name], after[name]).items():
                words = f"{name.replace('_', ' ').capitalize()}: {entries.describe(key, value)}"
                words = textwrap.shorten(words[: 2 * _MOST_LETTERS], _MOST_LETTERS, placeholder="…")
                was = self._source(name, key)
                yield Edit(name, key, words, gesture, value, was, was, entries.mark(key))

    def after_gesture(self, ledger: Ledger, before: State, after: State) -> Ledger:
        """The ledger with a gesture's edits. An entry that is back where it began has none."""
        made = list(self.edits_between(before, after, ledger.next_gesture))
        if not made:
            return ledger
        edits, given = {edit.entry: edit for edit in ledger.edits}, self._split(ledger.given, made)
        for edit in made:
            first_was = edits.get(edit.entry, edit).first_was
            from_code = (each[edit.input].get(edit.key, ABSENT) for each in (given, self._first))
            if first_was == edit.was and all(value == edit.value for value in from_code):
                edits.pop(edit.entry, None)
            else:
                edits[edit.entry] = replace(edit, first_was=first_was)
        return replace(ledger, edits=tuple(edits.values()))

    def after_assignment(self, ledger: Ledger, state: State, assigned: Collection[str]) -> Ledger:
        """The ledger without the edits that the code has changed."""
        entries = self._split(state, ledger.edits)
        ledger = ledger.overruling(
            lambda edit: (
                not self._entries[edit.input].holds(entries[edit.input], edit.key, edit.value)
            ),
            "An assignment in the code changed it.",
        )
        # An edit may hold with another value, as a place does that has shifted.
        edits = (
            replace(edit, value=entries[edit.input].get(edit.key, ABSENT))
            if edit.input in assigned
            else edit
            for edit in ledger.edits
        )
        return replace(ledger, edits=tuple(edits))

    def resume(self, now: Merged, inputs: Collection[str] | None = None) -> Merged:
        """Apply the ledger's edits, or those of some inputs, and any misfits that fit again."""

        def is_due(edit: Edit) -> bool:
            return (inputs is None or edit.input in inputs) and (edit.waits or not edit.reason)

        ledger, due, aside = now.ledger, dict[Any, Edit](), []
        for saved in filter(is_due, (*ledger.edits, *ledger.aside)):
            edit = self._followed(saved, insist=False)
            if not edit.reason and (reason := self._why_overruled(edit)):
                edit = edit.aside(reason)
            if not edit.reason and edit.entry in due:
                edit = edit.aside("A later edit changed it.")
            if edit.reason:
                aside.append(edit)
            else:
                due[edit.entry] = edit
        ledger = replace(
            ledger,
            edits=tuple(edit for edit in ledger.edits if not is_due(edit)),
            aside=(*(edit for edit in ledger.aside if not is_due(edit)), *aside),
        )
        return self._fit(replace(now, ledger=ledger), list(due.values()))

    def restore(self, now: Merged, gestures: Collection[int]) -> Merged:
        """Apply edits that were set aside, over whatever the code and the data say."""
        chosen = [edit for edit in now.ledger.aside if edit.gesture in gestures]
        aside, due = [edit for edit in now.ledger.aside if edit.gesture not in gestures], []
        for saved in sorted(chosen, key=lambda edit: edit.gesture):
            edit = self._followed(saved, insist=True)
            if edit.reason:
                aside.append(edit)
            else:
                source = self._source(*edit.entry)
                due.append(replace(edit, was=source, first_was=source))
        return self._fit(replace(now, ledger=replace(now.ledger, aside=tuple(aside))), due)

    def _source(self, name: str, key: Any) -> Any:
        """What the argument, or else the data, says about an entry. A default says nothing."""
        if name in self._arguments and key in self._first[name]:
            return self._first[name][key]
        return self._entries[name].in_data(key)

    def _why_overruled(self, edit: Edit) -> str | None:
        name, key = edit.entry
        source = self._source(name, key)
        if source in (edit.was, edit.first_was, edit.value):
            return None
        if name in self._arguments and (source is ABSENT or key in self._first[name]):
            return f"The cell now gives another {name}=, which goes first."
        if source is ABSENT:
            return None
        return f"The data has changed, and now has {self._entries[name].describe(key, source)}."

    def _followed(self, edit: Edit, insist: bool) -> Edit:
        """The edit with the key that it has in this data, or set aside."""
        if edit.input not in self._entries:
            return edit.aside(f"This widget has no {edit.input}.")
        entries = self._entries[edit.input]
        try:
            key = entries.follow(edit.key, edit.mark, insist)
        except RisknbError as error:
            return edit.aside(str(error), waits=edit.waits or not edit.reason)
        return replace(edit, key=key, mark=entries.mark(key), reason="", waits=False)

    def _fit(self, now: Merged, edits: list[Edit]) -> Merged:
        """Apply as many edits as will fit. One may only fit after another, hence the rounds."""
        while edits:
            now, misfits = self._fit_halves(now, edits)
            if len(misfits) == len(edits):
                return replace(now, ledger=replace(now.ledger, aside=(*now.ledger.aside, *misfits)))
            edits = [replace(edit, reason="", waits=False) for edit in misfits]
        return now

    def _fit_halves(self, now: Merged, edits: list[Edit]) -> tuple[Merged, list[Edit]]:
        try:
            return self._applied(now, edits), []
        except _OrphanedError as error:
            # Leaving just these out keeps the rest of their gestures, which may be needed together.
            orphans = [edit for edit in edits if edit.entry in error.entries]
            others = [edit for edit in edits if edit.entry not in error.entries]
            now, misfits = self._fit_halves(now, others) if others else (now, [])
            return now, misfits + [edit.aside(str(error), waits=True) for edit in orphans]
        except (RisknbError, ValueError, TypeError, LookupError) as error:
            if len(edits) == 1:
                return now, [edits[0].aside(f"It does not fit. {error}", waits=True)]
        # A gesture's edits may only fit together, as when an arc is reversed.
        cuts = [at for at in range(1, len(edits)) if edits[at].gesture != edits[at - 1].gesture]
        cut = cuts[len(cuts) // 2] if cuts else len(edits) // 2
        now, first = self._fit_halves(now, edits[:cut])
        now, second = self._fit_halves(now, edits[cut:])
        return now, first + second

    def _applied(self, now: Merged, edits: list[Edit]) -> Merged:
        entries = self._split(now.state, edits)
        for edit in edits:
            if edit.value is ABSENT:
                entries[edit.input].pop(edit.key, None)
            else:
                entries[edit.input][edit.key] = edit.value
        changes = {name: self._entries[name].join(each) for name, each in entries.items()}
        state, outcome = self._compute(now.state, changes)
        taken = self._split(state, edits)
        latest = {edit.entry: edit.value for edit in edits}
        put = (entry for entry, value in latest.items() if value is not ABSENT)
        if orphaned := {(name, key) for name, key in put if key not in taken[name]}:
            raise _OrphanedError(orphaned)
        kept = {edit.entry: edit for edit in (*now.ledger.edits, *edits)}
        return Merged(replace(now.ledger, edits=tuple(kept.values())), state, outcome)

    def _split(self, state: State, edits: Sequence[Edit]) -> dict[str, dict[Any, Any]]:
        """The entries of the inputs that these edits are about."""
        names = dict.fromkeys(edit.input for edit in edits)
        return {name: self._entries[name].split(state[name]) for name in names}
