"""Reading and writing bytes, with errors that name the file."""

import gzip
import os
import shutil
import stat
import uuid
import zlib
from pathlib import Path
from typing import BinaryIO

from risknb.core.errors import FileError, InputError

PathLike = str | os.PathLike[str]

MOST_BYTES = 1_000_000_000
_MOST_EXPANSION, _ALWAYS_UNPACKED = 200, 50_000_000


def as_path(path: PathLike) -> Path:
    """The path, with `~` expanded."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A file's path was expected, not a {type(path).__name__}.")
    return Path(path).expanduser()


def read_bytes(path: Path) -> bytes:
    """A file's contents, unpacked if its name ends in .gz."""
    try:
        if (size := path.stat().st_size) > MOST_BYTES:
            raise FileError(
                f"{path} has {size:,} bytes, and the limit is {MOST_BYTES:,}. Split it."
            )
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with path.open("rb") as file:
            return unzipped(path, file, size)
    except FileNotFoundError:
        raise FileError(f"There is no file {path.name!r} in {path.absolute().parent}.") from None
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error}.") from error


def unzipped(path: Path, packed: BinaryIO, size: int) -> bytes:
    """What a gzipped file of this size holds."""
    try:
        with gzip.open(packed) as file:
            data = file.read(_room_to_unpack(size) + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(f"{path} cannot be read: {error}.") from error
    require_modest_packing(path, size, len(data))
    return data


def require_modest_packing(path: Path, packed: int, unpacked: int) -> None:
    """Refuse a file that unpacks to far more than any real table does."""
    if unpacked > (room := _room_to_unpack(packed)):
        raise FileError(
            f"{path} unpacks to more than {room:,} bytes, the limit for a file of its size. "
            "If it is sound, unpack it or save it as CSV, and read that."
        )


def _room_to_unpack(packed: int) -> int:
    return min(max(packed * _MOST_EXPANSION, _ALWAYS_UNPACKED), MOST_BYTES)


def write_atomically(path: PathLike, data: bytes) -> Path:
    """Write a file so that a crash leaves either the old contents or the new, never a mix."""
    target = as_path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if _is_read_only(target):
            raise FileError(
                f"{target} is read-only, so it is left as it is. Choose another name, or make the "
                "file writable."
            )
        try:
            with draft.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(
            f"{target} cannot be written: {error.strerror}. Check that its folder exists, that you "
            "may write there, and that no other program has the file open."
        ) from error
    return target


def _is_read_only(file: Path) -> bool:
    """Replacing a file needs no right to write to it, and an administrator has every right."""
    if not file.is_file():
        return False
    anyone_may_write = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
    return not (file.stat().st_mode & anyone_may_write and os.access(file, os.W_OK))
