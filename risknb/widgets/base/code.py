"""Python source that rebuilds a widget. Users' text only ever appears as a string literal."""

import builtins
import dataclasses
import datetime
import keyword
import math
import re
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from risknb.core.checks import plain
from risknb.widgets.base.notebook import names_of, namespace
from risknb.widgets.base.sources import Source

_WIDTH = 88


@dataclasses.dataclass(frozen=True)
class Expression:
    """Python, to be written as it is."""

    text: str


@dataclasses.dataclass(frozen=True)
class Blueprint:
    """All that a widget's Code is written from."""

    variable: str
    kind: str
    sources: Mapping[str, Source]
    options: Mapping[str, Any]
    withheld: Collection[str]
    """The inputs of which `options` has less than the widget."""
    bound: Mapping[str, str]
    leader: "Blueprint | None"
    """The widget that is its first argument, if one is."""

    def all_sources(self) -> list[Source]:
        """The widget's data arguments, and its leader's."""
        return [*self.sources.values(), *(self.leader.all_sources() if self.leader else [])]

    def code(self) -> str:
        """The lines that build the widget, in this notebook or in a new one."""
        writer, lines = Writer(), list[str]()
        call = self.constructor(writer, lines)
        lines.append(f"{self.variable} = {call}")
        lines.append(
            writer.call(f"{self.variable}.bind", [], self.bound) if self.bound else self.variable
        )
        return "\n".join([writer.imports(), "", *lines, ""])

    def constructor(self, writer: "Writer", lines: list[str]) -> str:
        """The constructor's call. What has to come before it is added to the lines."""
        (name, source), *more = self.sources.items()
        if self.leader:
            first, call = Expression(self.leader.variable), self.leader.constructor(writer, lines)
            known = f'globals().get("{first.text}") or ' if source.variable else ""
            lines.append(f"{first.text} = {known}{call}")
        else:
            first = _data(name, source, writer, lines)
        data = {name: _data(name, source, writer, lines) for name, source in more}
        if self.withheld:
            lines.append(f"# What is not yet revealed is left out of: {', '.join(self.withheld)}.")
        return writer.call(f"rn.{self.kind}", [first], {**data, **self.options})


def _data(name: str, source: Source, writer: "Writer", lines: list[str]) -> Expression:
    """How some data was read or, where that is not known, a marked placeholder."""
    if source.recipe:
        if re.search(r"\bpd\.", source.recipe):
            writer.need_pandas()
        return Expression(source.recipe)
    variable, kind = source.variable or f"my_{name}", type(source.value).__name__
    lines.append(f"# PLACEHOLDER: put your {kind} in place of the dots. Its origin is not known.")
    lines.append(f'{variable} = globals().get("{variable}", ...)')
    return Expression(variable)


class Writer:
    """Writes values as expressions, and keeps track of the imports that they need."""

    def __init__(self) -> None:
        self._imports = {"import risknb as rn"}
        self._classes: dict[str, set[str]] = {}

    def imports(self) -> str:
        """The import lines for everything written so far."""
        named = [
            f"from {module} import {', '.join(sorted(names))}"
            for module, names in sorted(self._classes.items())
        ]
        return "\n".join([*sorted(self._imports), *named])

    def need_pandas(self) -> None:
        """Import pandas too."""
        self._imports.add("import pandas as pd")

    def call(self, name: str, values: list[Any], options: Mapping[str, Any], depth: int = 0) -> str:
        """A call with positional and keyword arguments."""
        items = [self.value(value, depth + 1) for value in values]
        items += [f"{key}={self.value(value, depth + 1)}" for key, value in options.items()]
        return _wrapped(f"{name}(", items, ")", depth)

    def value(self, value: Any, depth: int = 0) -> str:
        """An expression that equals the value."""
        match value := plain(value):
            case Expression():
                return value.text
            case float() if not math.isfinite(value):
                return f"float({str(value)!r})"
            case float() if value.is_integer() and abs(value) < 1e15:
                return str(int(value))
            case None | bool() | int() | float() | str():
                return repr(value)
            case Mapping():
                pairs = [f"{self.value(k)}: {self.value(v, depth + 1)}" for k, v in value.items()]
                return _wrapped("{", pairs, "}", depth)
            case tuple() if len(value) > _WIDTH and set(map(type, value)) <= {int, str}:
                return _wrapped("(", list(map(repr, value)), ")", depth)  # A lasso's many rows.
            case tuple() | list():
                items = [self.value(item, depth + 1) for item in value]
                return _wrapped("(", items, ",)" if len(items) == 1 else ")", depth)
            case _ if dataclasses.is_dataclass(value):
                return self._record(value, depth)
        self.need_pandas()
        if isinstance(value, pd.Interval):
            return self.call("pd.Interval", [value.left, value.right, value.closed], {})
        if isinstance(value, datetime.date):
            day = "" if isinstance(value, datetime.datetime) else ".date()"
            return f"pd.Timestamp({value.isoformat()!r}){day}"
        return repr(str(value))

    def _record(self, record: Any, depth: int) -> str:
        kind = type(record)
        self._classes.setdefault(".".join(kind.__module__.split(".")[:2]), set()).add(kind.__name__)
        required, options = [], {}
        for field in dataclasses.fields(record):
            value = getattr(record, field.name)
            if field.default is dataclasses.MISSING:
                required.append(value)
            elif field.compare and value != field.default:
                options[field.name] = value
        return self.call(kind.__name__, required, options, depth)


def variable_for(widget: object, module: str) -> str:
    """The variable that holds a widget or else a name for one, which hides no built-in."""
    names = (name for name in names_of(widget, namespace()) if name.isidentifier())
    noun = module.rpartition("_")[2]
    default = module if hasattr(builtins, noun) else noun
    return next((name for name in names if not keyword.iskeyword(name)), default)


def _wrapped(opening: str, items: list[str], closing: str, depth: int) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if "\n" not in line and 4 * depth + len(line) <= _WIDTH:
        return line
    indent = "    " * (depth + 1)
    is_short = all(len(item) < 12 for item in items)
    rows = [", ".join(items[at : at + 8]) for at in range(0, len(items), 8)] if is_short else items
    body = "".join(f"{indent}{row},\n" for row in rows)
    return f"{opening}\n{body}{'    ' * depth}{closing.lstrip(',')}"
