"""The saved file: JSON that says what it holds and which format it is in."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from risknb.core.errors import FileError, InputError, RisknbError
from risknb.core.version import __version__
from risknb.io.files import PathLike, as_path, read_bytes, write_atomically
from risknb.io.records import Record, decode, encode

FORMAT_VERSION = 2
"""Format 2 only adds fields, whose defaults give a file in format 1 the meaning that it had."""
MOST_LEVELS = 200
"""How deep a saved file's lists and objects may nest."""
_READABLE_UP_TO = 200_000  # characters; beyond that a file is data, and indenting triples it


class Saveable(Record):
    """A model with a `save` method. `risknb.load` opens the file again."""

    saved_as: ClassVar[str]

    def save(self, path: PathLike) -> Path:
        """Write this to a JSON file that `risknb.load` opens."""
        return write_saved(path, self.saved_as, self)

    def _try_out(self) -> None:
        """Use what no constructor has checked, so that an edited file fails as it is opened."""


def write_saved(path: PathLike, kind: str, content: Any) -> Path:
    """Write the content, in its envelope, atomically."""
    return write_atomically(path, saved_bytes(kind, content))


def saved_bytes(kind: str, content: Any) -> bytes:
    """The content in its envelope."""
    document = {
        "format_version": FORMAT_VERSION,
        "written_by": f"risknb {__version__}",
        "kind": kind,
        "content": encode(content),
    }
    if _is_too_deep(document):
        raise InputError(f"This {kind} nests over {MOST_LEVELS} levels deep, and cannot be saved.")
    text = json.dumps(document, allow_nan=False)
    if len(text) < _READABLE_UP_TO:
        text = json.dumps(document, indent=1)
    return f"{text}\n".encode()


def read_saved(path: PathLike, prepare: Callable[[str], object]) -> Any:
    """A saved file's content. `prepare` gets its kind first, to import its types or refuse it."""
    return saved_content(read_bytes(as_path(path)), str(as_path(path)), prepare)


def saved_content(data: bytes | str, file: str, prepare: Callable[[str], object]) -> Any:
    """As `read_saved`, for a file that has been read."""
    try:
        document = json.loads(data)
        version, kind, content = (document[key] for key in ("format_version", "kind", "content"))
        is_newer = version > FORMAT_VERSION
        if _is_too_deep(document):
            raise RecursionError
    except RecursionError:
        raise FileError(f"{file} nests over {MOST_LEVELS} levels deep. No model does.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise FileError(f"{file} is not a file saved by risknb, or it was cut short.") from error
    if is_newer:
        raise FileError(
            f"{file} was saved by a newer risknb, in format {version}; this one reads up to format "
            f"{FORMAT_VERSION}. Upgrade risknb to open it."
        )
    prepare(str(kind))
    try:
        content = decode(content)
        if isinstance(content, Saveable):
            content._try_out()
        return content
    except RisknbError as error:
        raise FileError(f"{file} holds an invalid {kind}. {error}") from error
    except Exception as error:  # A constructor raises whatever an edited field leads to.
        raise FileError(f"{file} is damaged: its {kind} cannot be rebuilt ({error!r}).") from error


def _is_too_deep(document: Any) -> bool:
    level = [document]
    for _ in range(MOST_LEVELS):
        parts = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for part in parts for item in part if isinstance(item, (list, dict))]
        if not level:
            return False
    return True
