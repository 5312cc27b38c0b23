"""Where edits outlive the kernel: as a text in a cell's metadata, and in a `remember` file."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from risknb.core.errors import FileError
from risknb.core.frozen import FrozenMap
from risknb.io.envelope import saved_bytes, saved_content
from risknb.io.files import PathLike, as_path, read_bytes, write_atomically
from risknb.widgets.base.edits import Edit, State

_KIND = "edits"


@dataclass(frozen=True)
class Saved:
    """A ledger without what the code gave, since the code gives that again."""

    edits: tuple[Edit, ...] = ()
    aside: tuple[Edit, ...] = ()
    assignments: FrozenMap[tuple[str, str], tuple[str, ...]] = field(default_factory=FrozenMap)
    assigned: tuple[Edit, ...] = ()
    """What the code has assigned. Only a file holds it."""
    file: str | None = None
    """The name of the `remember` file that holds these edits too."""

    def document(self) -> dict[str, Any]:
        """The edits in JSON's types, in the envelope of a saved file."""
        assignments = [(*key, *digests) for key, digests in self.assignments.items()]
        content = {"assignments": assignments, "file": self.file}
        document: dict[str, Any] = json.loads(saved_bytes(_KIND, content))
        # An edit is encoded once in its life, and not at every gesture.
        lists = {"edits": self.edits, "aside": self.aside, "assigned": self.assigned}
        document["content"] |= {name: [e.stored for e in edits] for name, edits in lists.items()}
        return document

    @classmethod
    def read(cls, text: str, source: str) -> Self:
        """The edits in a `document`'s text. `source` names it in an error."""
        content = saved_content(text, source, lambda _: None)
        try:
            edits, aside, assigned = (
                tuple(Edit(**fields) for fields in content[name])
                for name in ("edits", "aside", "assigned")
            )
            digests = {(cell, name): (*rest,) for cell, name, *rest in content["assignments"]}
            return cls(edits, aside, FrozenMap(digests), assigned, content["file"])
        except (KeyError, TypeError, ValueError) as error:
            raise FileError(f"{source} is damaged: its edits cannot be read.") from error


class RememberFile:
    """One widget's share of a file, in which each widget has a record of its own.

    The file is also the saved state of the widget that wrote last, which `risknb.load` opens.

    Parameters
    ----------
    kind
        The widget's class.
    place
        Where the code makes the widget.
    data
        How the code wrote the widget's data. It tells the widget again if its place has changed.
    """

    def __init__(self, path: PathLike, kind: str, place: str, data: str) -> None:
        self.path, self.place = as_path(path).resolve(), place
        self._kind, self._data, self._read_from = f"{kind} state", data, place

    def read(self, taken: Collection[str], may_copy: bool) -> Saved | Mapping[str, Any] | None:
        """The widget's record, if any: its edits or, from a file of format 1, its inputs.

        A widget at a new place takes over the record of one on the same data that is not open, as
        those at the `taken` places are. Otherwise it may start from a copy of the newest.
        """
        records = [each for each in _records(self.path)[::-1] if each["kind"] == self._kind]
        free = [each for each in records if each["place"] not in taken]
        alike = [each for each in records if each["data"] in {self._data, None}]
        own = [each for each in records if each["place"] == self.place]
        own += [each for each in alike if each in free]
        if own:
            self._read_from = own[0]["place"]
        if not (found := own or (alike + free if may_copy else [])):
            return None
        text = json.dumps(found[0]["saved"])
        if found[0]["data"] is not None:
            return Saved.read(text, self.path.name)
        inputs = saved_content(text, self.path.name, lambda _: None)
        if not isinstance(inputs, dict):
            raise FileError("It holds no inputs.")
        return inputs

    def write(self, state: State, saved: Saved) -> None:
        """Store the widget's record beside the others, which another kernel may have changed."""
        ours = [(self._kind, self.place), (self._kind, self._read_from)]
        others = [each for each in _records(self.path) if (each["kind"], each["place"]) not in ours]
        own = _record(self._kind, self.place, self._data, saved.document())
        document = json.loads(saved_bytes(self._kind, state)) | {"widgets": [*others, own]}
        write_atomically(self.path, f"{json.dumps(document)}\n".encode())
        self._read_from = self.place


def _record(kind: str, place: str | None, data: str | None, saved: Any) -> dict[str, Any]:
    return {"kind": kind, "place": place, "data": data, "saved": saved}


def _records(path: Path) -> list[dict[str, Any]]:
    """A file's records, the newest last. A file that is not a widget's is refused."""
    if not path.exists():
        return []
    try:
        document = json.loads(read_bytes(path))
        if not document["kind"].endswith(" state"):
            raise FileError(f"It holds a {document['kind']}.")
        if "widgets" not in document:
            return [_record(document["kind"], None, None, document)]
        return [_record(**each) for each in document["widgets"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise FileError("It is not a file saved by risknb, or it was cut short.") from error
