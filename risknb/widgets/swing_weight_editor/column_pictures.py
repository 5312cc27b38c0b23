"""The table's columns, as the editor offers them: for attributes, and for rules and costs."""

from collections.abc import Hashable, Mapping
from typing import TypedDict

from risknb.core.columns import kind_of, states_of
from risknb.core.errors import InputError
from risknb.core.meanings import Meaning
from risknb.core.meanings.topics import TOPICS, topic_of
from risknb.core.wording import show

_MOST_SCORED_STATES, _MOST_LISTED_STATES = 40, 60


class Candidate(TypedDict):
    """A column that can be made an attribute."""

    column: int
    name: str
    header: str
    """As the table spells it."""


class Topic(TypedDict):
    """The candidates under one heading."""

    topic: str
    columns: list[Candidate]


def draw_candidates(meanings: Mapping[Hashable, Meaning]) -> list[Topic]:
    """The columns that can be made attributes, by topic, with condition first."""
    by_topic: dict[str, list[Candidate]] = {topic: [] for topic in TOPICS}
    for position, (name, meaning) in enumerate(meanings.items()):
        if _can_score(meaning):
            candidate: Candidate = {"column": position, "name": meaning.label, "header": show(name)}
            by_topic[topic_of(meaning)].append(candidate)
    return [{"topic": topic, "columns": found} for topic, found in by_topic.items() if found]


class Column(TypedDict):
    """A column that a rule or a cost can use."""

    column: int
    name: str
    topic: str
    states: list[str] | None
    """None for numbers."""
    ordered: bool


def draw_columns(meanings: Mapping[Hashable, Meaning]) -> list[Column]:
    """The columns that a rule or a cost can use, by topic."""
    found: list[Column] = []
    for position, meaning in enumerate(meanings.values()):
        kind = kind_of(meaning.column)
        try:
            states = None if kind == "numeric" else states_of(meaning.column)[1]
        except InputError:
            continue
        if states is None or (kind != "date" and 1 < len(states) <= _MOST_LISTED_STATES):
            found.append(
                {
                    "column": position,
                    "name": meaning.label,
                    "topic": topic_of(meaning),
                    "states": None if states is None else [show(state) for state in states],
                    "ordered": kind == "numeric" or bool(meaning.order),
                }
            )
    return sorted(found, key=lambda column: TOPICS.index(column["topic"]))


def _can_score(meaning: Meaning) -> bool:
    column, kind = meaning.column, kind_of(meaning.column)
    if kind == "date" or meaning.why_not_a_feature:
        return False
    try:
        distinct = column.nunique()
    except (TypeError, NotImplementedError):  # It holds lists.
        return False
    return distinct > 1 and (kind == "numeric" or distinct <= _MOST_SCORED_STATES)
