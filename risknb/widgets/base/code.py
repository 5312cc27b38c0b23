"""Python source that rebuilds a widget. Users' text only ever appears as a string literal."""

import ast
import dataclasses
import datetime
import keyword
import math
from collections.abc import Mapping
from typing import Any

import executing
import pandas as pd

from risknb.core.checks import plain
from risknb.widgets.base.notebook import names_of, namespace, user_frame

_WIDTH = 88


@dataclasses.dataclass(frozen=True)
class Source:
    """An expression, to be written as it is."""

    text: str


def sources_of(widget_name: str, **arguments: Any) -> dict[str, Source]:
    """How the user's code wrote the leading arguments of the widget that it is now building."""
    call = executing.Source.executing(user_frame()).node
    written: dict[str | None, ast.expr] = {}
    if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(widget_name):
        written = dict(zip(arguments, call.args, strict=False))
        written |= {given.arg: given.value for given in call.keywords}
    sources = {}
    for name, value in arguments.items():
        if name in written and not isinstance(written[name], ast.Starred):
            sources[name] = Source(ast.unparse(written[name]))
        elif value is not None:
            sources[name] = Source(next(iter(names_of(value, namespace())), name))
    return sources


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

    def call(self, name: str, values: list[Any], options: Mapping[str, Any], depth: int = 0) -> str:
        """A call with positional and keyword arguments."""
        items = [self.value(value, depth + 1) for value in values]
        items += [f"{key}={self.value(value, depth + 1)}" for key, value in options.items()]
        return _wrapped(f"{name}(", items, ")", depth)

    def value(self, value: Any, depth: int = 0) -> str:
        """An expression that equals the value."""
        match value := plain(value):
            case Source():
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
            case tuple() | list():
                items = [self.value(item, depth + 1) for item in value]
                return _wrapped("(", items, ",)" if len(items) == 1 else ")", depth)
            case _ if dataclasses.is_dataclass(value):
                return self._record(value, depth)
        self._imports.add("import pandas as pd")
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


def variable_for(widget: object, default: str) -> str:
    """The variable that holds a widget, or a name for one."""
    names = (name for name in names_of(widget, namespace()) if name.isidentifier())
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
