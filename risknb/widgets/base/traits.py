"""A widget's inputs and results, as traits that `observe` and `link` work with."""

from collections.abc import Callable
from typing import Any, TypeVar

import traitlets

from risknb.core.errors import RisknbError
from risknb.widgets.base.edits import State
from risknb.widgets.base.entries import Entries

Value = TypeVar("Value")
Built = TypeVar("Built")


class ReadOnlyError(RisknbError, traitlets.TraitError, AttributeError):
    """An assignment to a widget's result."""


class Input(traitlets.TraitType[Value, Any]):
    """A part of the widget's state. Setting it goes through `Widget.update`.

    Parameters
    ----------
    default
        What None stands for, or a function of the widget that gives it. Code leaves it out.
    check
        Gives a value in its immutable form, or raises. It is not called with None. A check that
        needs the data or another input belongs in the widget's `_compute`.
    entries
        How the value splits into what an edit covers, or a function of the widget that gives it.
    lasting
        False if it only says where the user is looking. Then it is neither saved nor in Code.
    undoable
        Whether Undo takes a change back although it is not lasting, as for a what-if.
    public
        Gives, from the state, as much of the value as Code and reports may show.
    """

    def __init__(
        self,
        default: Any = None,
        *,
        check: Callable[[Any], Any] | None = None,
        entries: Entries | Callable[[Any], Entries] | None = None,
        lasting: bool = True,
        undoable: bool = False,
        public: Callable[[State], Any] | None = None,
    ) -> None:
        super().__init__(allow_none=True)
        self._default, self._check, self._entries = default, check, entries or Entries()
        self.lasting, self.undoable, self._public = lasting, lasting or undoable, public

    def default_for(self, widget: Any) -> Any:
        """The value that goes without saying."""
        return self._default(widget) if callable(self._default) else self._default

    def entries_for(self, widget: Any) -> Entries:
        """How the value splits and joins."""
        return self._entries if isinstance(self._entries, Entries) else self._entries(widget)

    def checked(self, widget: Any, value: Any) -> Any:
        """The value, or the default, after the input's own check."""
        value = self.default_for(widget) if value is None else value
        return value if value is None or self._check is None else self._check(value)

    def public_part(self, state: State) -> Any:
        """As much of the value as Code and reports may show."""
        return self._public(state) if self._public else state[str(self.name)]

    def get(self, obj: Any, cls: Any = None) -> Any:
        """The value in the widget's present state."""
        return obj.value_of(self.name)

    def set(self, obj: Any, value: Any) -> None:
        """Change the state, or raise and leave it as it was."""
        obj.update(**{str(self.name): value})


class Result(traitlets.TraitType[Value, Any]):
    """A read-only value that follows from some inputs. It is built anew on each read.

    One that is `slow` reaches variables and observers when a drag ends, and not at each step.
    """

    def __init__(self, build: Callable[[Any], Value], inputs: tuple[str, ...], slow: bool) -> None:
        super().__init__(allow_none=True, help=build.__doc__)
        self.build, self.inputs, self.slow = build, frozenset(inputs), slow

    @staticmethod
    def of(*inputs: str, slow: bool = False) -> Callable[[Callable[[Any], Built]], "Result[Built]"]:
        """Declare a method as a result that changes with these inputs."""
        return lambda build: Result(build, inputs, slow)

    def get(self, obj: Any, cls: Any = None) -> Value:
        """The current value, after waiting for any work in hand."""
        value: Value = obj.value_of(self.name)
        return value

    def set(self, obj: Any, value: Any) -> None:
        """Refuse."""
        inputs = " or ".join(sorted(self.inputs))
        raise ReadOnlyError(f"{self.name} is a result, so it cannot be set. Change {inputs}.")
