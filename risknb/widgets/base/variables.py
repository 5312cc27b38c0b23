"""Notebook variables that are kept in step with a widget."""

import keyword
import weakref
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from risknb.core.errors import InputError, RisknbError
from risknb.widgets.base.notebook import namespace, notebook

_DELETED = object()
_ALL: "weakref.WeakSet[Variables]" = weakref.WeakSet()


@dataclass
class Binding:
    """A variable that follows an attribute. The widget may overwrite only the object it `held`."""

    attribute: str
    variables: dict[str, Any]
    cell: str | None
    """The cell that bound it."""
    held: Any = None
    offered: Any = None
    """The last of the user's own objects that the widget took from it."""
    is_stale: bool = False


class Variables:
    """One widget's bound variables, by name.

    Parameters
    ----------
    inputs
        The attributes that can be assigned.
    value_of, assign
        Read an attribute, and set some inputs.
    tell
        Shows a notice on a topic, or withdraws it if it is None.
    """

    def __init__(
        self,
        inputs: Collection[str],
        value_of: Callable[[str], Any],
        assign: Callable[[Mapping[str, Any]], None],
        tell: Callable[[str, str | None], None],
    ) -> None:
        self._inputs, self._value_of, self._assign, self._tell = inputs, value_of, assign, tell
        self.bindings: dict[str, Binding] = {}
        _ALL.add(self)

    def bind(self, attribute: str, name: str, cell: str | None, offered: Any = None) -> None:
        """Write a variable now, and keep it in step. A widget that had the name gives it up."""
        for other in list(_ALL):
            if other is not self and name in other.bindings:
                other.release(name, "a newer widget has taken it over")
        binding = Binding(attribute, namespace(), cell, self._value_of(attribute), offered)
        binding.variables[name] = binding.held
        self.bindings[name] = binding
        self._tell(f"variable {name}", None)

    def take_over(self, old: "Variables", cell: str | None) -> None:
        """Carry on a replaced widget's bindings. Its own `cell` binds again what it still wants."""
        for name, binding in list(old.bindings.items()):
            if binding.cell != cell and binding.variables.get(name) is binding.held:
                self.bind(binding.attribute, name, binding.cell, binding.offered)

    def release(self, name: str, why: str) -> str:
        """Stop writing a variable, and say so in the widget."""
        attribute = self.bindings.pop(name).attribute
        message = (
            f"The variable {name!r} no longer follows this widget: {why.rstrip('.')}. "
            f"bind({attribute}={name!r}) connects it again."
        )
        self._tell(f"variable {name}", message)
        return message

    def mark_stale(self, attributes: Iterable[str]) -> None:
        """These attributes have changed."""
        for binding in self.bindings.values():
            binding.is_stale |= binding.attribute in attributes

    def write(self) -> None:
        """Rebind the stale variables, but never under a running cell or over a user's object."""
        if notebook.is_under_a_cell:
            return
        for name, binding in list(self.bindings.items()):
            if binding.is_stale and binding.variables.get(name, _DELETED) is binding.held:
                binding.variables[name] = binding.held = self._value_of(binding.attribute)
                binding.is_stale = False

    def read(self) -> list[str]:
        """Take up what the user has assigned. Gives a message for each name that is released."""
        if notebook.is_under_a_cell:
            return []
        messages, offered = [], {}
        for name, binding in list(self.bindings.items()):
            value = binding.variables.get(name, _DELETED)
            if value is binding.held:
                continue
            if value is _DELETED:
                self.release(name, "it was deleted")
            elif binding.attribute in self._inputs:
                offered[name] = binding.held = binding.offered = value
                binding.is_stale = False  # It may not be overwritten unless it is accepted.
            else:
                messages.append(self.release(name, "it was given another value, which is kept"))
        if offered:
            changes = {self.bindings[name].attribute: value for name, value in offered.items()}
            try:
                self._assign(changes)
            except RisknbError as error:
                why = f"it was given a value that the widget cannot take, which is kept. {error}"
                messages += [self.release(name, why) for name in offered]
            else:
                self.mark_stale(changes)
        return messages


def check_names(names: Mapping[str, str]) -> None:
    """Refuse what cannot be the names of these attributes' variables."""
    for attribute, name in names.items():
        if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
            given = repr(name) if isinstance(name, str) else f"a {type(name).__name__}"
            raise InputError(
                f"bind takes a variable's name in quotes, as in {attribute}='{attribute}'; "
                f"{given} is not one."
            )
    if len(set(names.values())) < len(names):
        raise InputError("Two attributes cannot share one variable. Give each its own name.")


def writer_of(name: str) -> Binding | None:
    """The binding that wrote what a variable holds, if a widget did and not the user."""
    bindings = (each.bindings.get(name) for each in _ALL)
    return next((b for b in bindings if b and b.variables.get(name, _DELETED) is b.held), None)
