"""How the user's code came by a widget's data, as far as it can be written down again."""

import ast
import functools
import types
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import executing
from IPython.core.getipython import get_ipython

from risknb.core.errors import InputError
from risknb.widgets.base.notebook import names_of, namespace, notebook, user_frame
from risknb.widgets.base.variables import writer_of

_MODULES = {"risknb": "rn", "pandas": "pd"}
# pandas' functions and methods, and risknb's methods, that give the same each time.
_REPEATABLE = {"read_csv", "read_excel", "read_parquet", "concat", "merge", "join", "query"}
_REPEATABLE |= {"head", "tail", "drop", "dropna", "drop_duplicates", "fillna", "copy", "astype"}
_REPEATABLE |= {"rename", "assign", "set_index", "reset_index", "sort_values", "isin", "between"}
_REPEATABLE |= {"isna", "notna", "fit"}
_IN_PLACE = {"insert", "pop", "update", "append", "extend", "remove", "clear", "sort", "fit"}
_ONLY_LOOKING = {"print", "display", "len", "list", "type", "repr", "sorted"}
_MOST_LETTERS = 600


@dataclass(frozen=True, eq=False)
class Source:
    """One of a widget's data arguments."""

    value: Any
    written: str
    """The argument as the user wrote it."""
    names: frozenset[str]
    """The variables in it."""
    variable: str | None
    """The variable that holds it, if one does."""
    recipe: str | None
    """An expression that gives it in a new notebook, if one is known."""


def sources_of(widget_name: str, **arguments: Any) -> dict[str, Source]:
    """How the user's code wrote the leading arguments of the widget that it is now building."""
    frame = user_frame()
    call = executing.Source.executing(frame).node
    written: dict[str | None, ast.expr] = {}
    earlier: list[ast.stmt] = []
    if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(widget_name):
        written = dict(zip(arguments, call.args, strict=False))
        written |= {given.arg: given.value for given in call.keywords}
        if any(isinstance(each, ast.Starred) for each in call.args):
            written = {}
        if frame.f_locals is frame.f_globals:  # In a function, a name may be any local's.
            earlier = _statements_before(call, frame)
    sources = {}
    for name, value in arguments.items():
        if value is Ellipsis:
            raise InputError(f"The {name} argument is still a placeholder. Put your own for “...”.")
        if value is not None:
            variable = next(iter(names_of(value, namespace())), None)
            node = written.get(name) or ast.Name(variable or name)
            recipe = _recipe(node, earlier, frame.f_globals) if name in written else None
            variable = node.id if variable and isinstance(node, ast.Name) else variable
            sources[name] = Source(value, ast.unparse(node), _names_in(node), variable, recipe)
    return sources


class _UnknownError(Exception):
    """An expression might give something else another time."""


def _recipe(node: ast.expr, earlier: list[ast.stmt], variables: dict[str, Any]) -> str | None:
    if any(writer_of(name) for name in _names_in(node)):
        return None
    try:
        return ast.unparse(_Inliner(earlier, variables).visit(_detached(node)))
    except _UnknownError:
        return None


class _Inliner(ast.NodeTransformer):
    """Puts each variable's own expression in its place, and refuses whatever may not repeat."""

    def __init__(self, earlier: list[ast.stmt], variables: dict[str, Any]) -> None:
        self._earlier, self._variables = earlier, variables

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if module := self._module_of(node):
            return ast.Name(module)
        for at in reversed(range(len(self._earlier))):
            statement = self._earlier[at]
            if value := _assigned(statement, node.id):
                inliner = _Inliner(self._earlier[:at], self._variables)
                inlined: ast.expr = inliner.visit(_detached(value))
                if len(ast.unparse(inlined)) > _MOST_LETTERS:
                    break
                return inlined
            if self._may_change(statement, node.id):
                break
        raise _UnknownError

    def visit_Call(self, node: ast.Call) -> ast.AST:
        widgets = {type(widget).__name__ for widget in notebook.widgets}
        name = getattr(node.func, "attr", None)
        is_known = name in _REPEATABLE or (
            self._module_of(node.func) == "rn" and name not in widgets
        )
        if not is_known or "random_state=None" in map(ast.unparse, node.keywords):
            raise _UnknownError
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        # An address may hold a password, and @ in a query names a variable.
        if isinstance(node.value, str) and ("://" in node.value or "@" in node.value):
            raise _UnknownError
        return node

    def _module_of(self, node: ast.expr) -> str | None:
        """Gives "rn" or "pd" for one of these modules or a dotted name in it."""
        while isinstance(node, ast.Attribute):
            node = node.value
        held = self._variables.get(node.id) if isinstance(node, ast.Name) else None
        return _MODULES.get(held.__name__) if isinstance(held, types.ModuleType) else None

    def _may_change(self, statement: ast.stmt, name: str) -> bool:
        for node in ast.walk(statement):
            if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) and _root(node) == name:
                return True
            if isinstance(node, ast.Assign) and ast.unparse(node.value) == name:
                return True  # It may be changed under its other name.
            if isinstance(node, ast.Call) and self._may_change_in(node, name):
                return True
        return False

    def _may_change_in(self, call: ast.Call, name: str) -> bool:
        method = getattr(call.func, "attr", None)
        given = [*call.args, *(each.value for each in call.keywords)]
        if _root(call.func) == name:
            return method in _IN_PLACE or any(each.arg == "inplace" for each in call.keywords)
        if method == "bind":
            return repr(name) in map(ast.unparse, given)
        if _root(call.func) == "get_ipython":  # A magic, which may run any code.
            return name in ast.unparse(call)
        is_harmless = self._module_of(call.func) or method in _REPEATABLE
        is_harmless = is_harmless or _root(call.func) in _ONLY_LOOKING
        return not is_harmless and name in map(ast.unparse, given)


def assigned_variable() -> str | None:
    """The variable that the user's present statement assigns to, if it is a plain assignment."""
    for statement in executing.Source.executing(user_frame()).statements:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            return statement.targets[0].id
    return None


def _statements_before(call: ast.Call, frame: Any) -> list[ast.stmt]:
    """The top-level statements that ran before a call: in earlier cells, and in its own."""
    own = executing.Source.for_frame(frame).tree
    begun = [each for each in getattr(own, "body", []) if each.lineno <= call.lineno]
    # The statement with the call may be a loop, whose assignments are then of unknown effect.
    statements = [*_earlier_cells(), *begun]
    return statements[:-1] if begun and not hasattr(begun[-1], "body") else statements


def _earlier_cells() -> Iterator[ast.stmt]:
    history = getattr(get_ipython(), "history_manager", None)
    if history is None:
        return
    for number, cell in enumerate(history.input_hist_parsed[:-1]):
        try:
            statements = _parsed(cell)
        except SyntaxError:
            continue
        if number in history.exceptions:  # It is not known how far it got.
            statements = [ast.If(ast.Constant(True), statements, [])]
        yield from statements


@functools.lru_cache(maxsize=1000)
def _parsed(cell: str) -> list[ast.stmt]:
    return ast.parse(cell).body


def _assigned(statement: ast.stmt, name: str) -> ast.expr | None:
    """The expression that a plain assignment gives to a name."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=target)], value=value) if target == name:
            return value
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            return dict(zip(map(ast.unparse, targets), values, strict=False)).get(name)
    return None


def _root(node: ast.AST) -> str | None:
    """The variable that a chain of attributes, subscripts and calls starts from."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def _names_in(node: ast.expr) -> frozenset[str]:
    return frozenset(each.id for each in ast.walk(node) if isinstance(each, ast.Name))


def _detached(node: ast.expr) -> ast.expr:
    """A copy of an expression, which can be rewritten."""
    return ast.parse(ast.unparse(node), mode="eval").body
