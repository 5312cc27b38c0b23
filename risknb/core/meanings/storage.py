"""Where stated meanings are kept: in a table's `attrs`, which pandas hands on to its slices."""

import functools
import json
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from risknb.core.meanings.names import key_of

KEY = "risknb_meanings"
"""Its value is one JSON text, since pandas deep-copies `attrs` in every operation."""

Stated = Mapping[str, Any]
"""Some fields of a `Meaning`."""


def stated_for(data: pd.DataFrame | pd.Series, name: Hashable) -> Stated:
    """What has been stated about a column, also under another spelling of its name."""
    if KEY not in data.attrs:
        return {}
    exact, by_key = _parsed(data.attrs[KEY])
    return exact.get(str(name)) or by_key.get(key_of(name), {})


def statements_of(table: pd.DataFrame) -> dict[Hashable, Stated]:
    """What has been stated about the columns that a table has now, as `declare` takes it."""
    return {name: stated for name in table.columns if (stated := stated_for(table, name))}


def store(table: pd.DataFrame, stated: Mapping[Any, Stated]) -> None:
    """Add to what is stated about the table's columns, in place."""
    keep_meanings_through_joins()
    added = {str(name): {**stated_for(table, name), **more} for name, more in stated.items()}
    table.attrs[KEY] = json.dumps(json.loads(table.attrs.get(KEY, "{}")) | added)


@functools.lru_cache(maxsize=64)
def _parsed(text: str) -> tuple[dict[str, Stated], dict[str, Stated]]:
    exact: dict[str, Stated] = json.loads(text)
    return exact, {key_of(name): stated for name, stated in exact.items()}


@functools.cache
def keep_meanings_through_joins() -> None:
    """Have `join`, `merge`, `concat`, `melt` and `rename` hand on the meanings of all their inputs.

    pandas drops `attrs` unless every input has the same, so joining a list of costs to an
    inventory would turn its ratings upside down. A subclass of DataFrame would not help where the
    inventory is the right-hand table. So this wraps the hook that pandas calls after each
    operation, and the constructor, through which it joins a Series. They act only on tables that
    have stated meanings, and touch no other key.
    """
    frames: Any = pd.DataFrame
    finalize, construct = frames.__finalize__, frames.__init__

    @functools.wraps(construct)
    def construct_with_meanings(
        table: pd.DataFrame, data: Any = None, *more: Any, **named: Any
    ) -> None:
        construct(table, data, *more, **named)
        if isinstance(data, dict):
            _state_gathered(table, data)

    @functools.wraps(finalize)
    def finalize_with_meanings(table: pd.DataFrame, other: Any, *more: Any, **named: Any) -> Any:
        finalize(table, other, *more, **named)
        if not isinstance(other, pd.DataFrame | pd.Series):
            inputs = getattr(other, "input_objs", ())
            if any(KEY in each.attrs for each in inputs):
                table.attrs[KEY] = json.dumps(_joined(table.columns, inputs))
        elif named.get("method") == "melt" and KEY in other.attrs:
            _state_melted(table, other)
        elif named.get("method") == "rename" and KEY in other.attrs:
            pairs = zip(other.columns, table.columns, strict=True)
            moved = {str(new): stated_for(other, old) for old, new in pairs}
            table.attrs[KEY] = json.dumps({name: each for name, each in moved.items() if each})
        return table

    frames.__finalize__, frames.__init__ = finalize_with_meanings, construct_with_meanings


def _state_gathered(table: pd.DataFrame, columns: dict[Any, Any]) -> None:
    """Give a table made of Series their meanings. One under a new name may mean something new."""
    series = (
        each for each in columns.values() if isinstance(each, pd.Series) and KEY in each.attrs
    )
    own = (each for each in series if columns.get(each.name) is each)
    if stated := {each.name: found for each in own if (found := stated_for(each, each.name))}:
        store(table, stated)


def _joined(columns: pd.Index, inputs: Sequence[pd.DataFrame | pd.Series]) -> dict[str, Stated]:
    """The stated meanings of a join's columns. One that got a suffix keeps its meaning."""
    series = [each for each in inputs if isinstance(each, pd.Series)]
    if len(series) == len(inputs) == len(columns):
        # Columns set side by side may get new names, as in concat({2021: old, 2022: new}, axis=1).
        pairs = zip(columns, series, strict=True)
        return {
            str(name): stated for name, each in pairs if (stated := stated_for(each, each.name))
        }
    sources: dict[str, list[Stated]] = {}
    for each in inputs:
        for name in each.columns if isinstance(each, pd.DataFrame) else [each.name]:
            sources.setdefault(str(name), []).append(stated_for(each, name))
    repeated = sorted((name for name, found in sources.items() if len(found) > 1), key=len)
    joined = {}
    for name in map(str, columns):
        stems = [name] if name in sources else [stem for stem in repeated if name.startswith(stem)]
        if stems and (stated := next((each for each in sources[stems[-1]] if each), {})):
            joined[name] = stated
    return joined


def _state_melted(long: pd.DataFrame, wide: Any) -> None:
    """Give a melted table's last column, of values, the parts that all its sources agree on."""
    sources = [stated_for(wide, name) for name in long.iloc[:, -2].unique()]
    if sources:
        agreed = {
            part: value
            for part, value in sources[0].items()
            if all(part in each and each[part] == value for each in sources)
        }
        store(long, {long.columns[-1]: agreed})
