"""Writes the TypeScript types of the widgets' parts from their Python types.

Each `Parts` in `risknb/widgets/<name>/parts.py` becomes `widgets/<name>/parts.ts`, with all that it
refers to. Types from outside that widget's package go to `widgets/shared/parts.ts`.
"""

import ast
import importlib
import inspect
import itertools
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    TypeAliasType,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

import numpy as np
from numpy.typing import NDArray

from risknb.widgets.base.parts import LiveFrame, NotebookParts, StillFrame

ROOT = Path(__file__).parent.parent
WIDGETS = sorted(path.parent.name for path in ROOT.glob("widgets/*/index.tsx"))

_PLAIN = {
    NoneType: "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    object: "unknown",
    NDArray[np.uint8]: "Uint8Array",
    NDArray[np.uint16]: "Uint16Array",
    NDArray[np.int32]: "Int32Array",
    NDArray[np.float32]: "Float32Array",
    NDArray[np.float64]: "Float64Array",
}
_HEADER = "// Written by scripts/part_types.py. Change the Python types, and run `npm run check`.\n"
_IMPORT = 'import type * as shared from "../shared/parts";\n'


class Translation:
    """The TypeScript declarations of some Python types, by folder of `widgets/`."""

    def __init__(self) -> None:
        self._declared: set[Any] = set()
        self._texts: dict[str, list[str]] = defaultdict(list)

    def files(self) -> dict[str, str]:
        """The text of each folder's `parts.ts`."""
        bodies = {folder: "\n".join(texts) for folder, texts in self._texts.items()}
        return {
            folder: f"{_HEADER}{_IMPORT if 'shared.' in body else ''}\n{body}"
            for folder, body in bodies.items()
        }

    def spell(self, hint: Any, folder: str) -> str:
        """A type as a folder's file writes it. The named types in it are declared on the way."""
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Literal:
            return " | ".join(map(json.dumps, arguments))
        if hint in _PLAIN:
            return _PLAIN[hint]
        if isinstance(hint, TypeVar):
            return hint.__name__
        if origin is tuple and arguments[-1] is ...:
            return f"Array<{self.spell(arguments[0], folder)}>"
        inner = [self.spell(argument, folder) for argument in arguments]
        if origin in (Union, UnionType):
            return " | ".join(inner)
        if origin in (list, Sequence):
            return f"Array<{inner[0]}>"
        if origin in (dict, Mapping):
            return f"Record<{', '.join(inner)}>"
        if origin is tuple:
            return f"[{', '.join(inner)}]"
        named = origin or hint
        self._declare(named)
        prefix = "" if _folder_of(named) == folder else "shared."
        return f"{prefix}{named.__name__}{_angled(inner)}"

    def _declare(self, named: Any) -> None:
        if named in self._declared:
            return
        self._declared.add(named)
        folder = _folder_of(named)
        if isinstance(named, TypeAliasType):
            comment, definition = "", self.spell(named.__value__, folder)
        elif is_typeddict(named):
            comment, definition = _comment(named.__doc__), f"{{\n{self._fields(named)}}}"
        elif hasattr(named, "_fields"):  # A named tuple goes as a JSON array.
            comment, definition = _comment(named.__doc__), f"[\n{self._fields(named)}]"
        else:
            raise TypeError(
                f"{named!r} cannot go to the browser. Use a TypedDict, a NamedTuple, a type of "
                "JSON, or an NDArray of a dtype that JavaScript has."
            )
        parameters = _angled([each.__name__ for each in named.__type_params__])
        self._texts[folder].append(
            f"{comment}export type {named.__name__}{parameters} = {definition};\n"
        )

    def _fields(self, record: type) -> str:
        comments, optional = _field_comments(record), getattr(record, "__optional_keys__", ())
        lines = []
        for name, hint in get_type_hints(record).items():
            mark = "?" if name in optional else ""
            lines.append(_comment(comments.get(name), indent="  "))
            lines.append(f"  {name}{mark}: {self.spell(hint, _folder_of(record))},\n")
        return "".join(lines)


def _folder_of(named: Any) -> str:
    return next((name for name in named.__module__.split(".") if name in WIDGETS), "shared")


def _angled(names: list[str]) -> str:
    return f"<{', '.join(names)}>" if names else ""


def _comment(text: str | None, indent: str = "") -> str:
    return f"{indent}/** {' '.join(text.split())} */\n" if text else ""


def _field_comments(record: type) -> dict[str, str]:
    """The string under each field, which Python itself does not keep."""
    comments: dict[str, str] = {}
    for base in getattr(record, "__orig_bases__", ()):
        if is_typeddict(base):
            comments |= _field_comments(base)
    definition = ast.parse(inspect.getsource(record)).body[0]
    for pair in itertools.pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                comments[name] = text
    return comments


def write_types(destination: Path) -> None:
    """Write each `parts.ts` in its folder under `destination`."""
    translation = Translation()
    for part in (StillFrame, LiveFrame, NotebookParts):
        translation.spell(part, "shared")
    for name in WIDGETS:
        translation.spell(importlib.import_module(f"risknb.widgets.{name}.parts").Parts, name)
    for folder, text in translation.files().items():
        (destination / folder).mkdir(exist_ok=True)
        (destination / folder / "parts.ts").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_types(ROOT / "widgets")
