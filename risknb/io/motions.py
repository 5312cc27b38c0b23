"""Ground-motion records in files: PEER's AT2, and two columns of time and acceleration."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from risknb.core.checks import as_choice
from risknb.core.columns import Floats
from risknb.core.errors import FileError, InputError
from risknb.core.wording import count
from risknb.io.files import PathLike, as_path
from risknb.io.notes import Notes
from risknb.io.sheets import open_sheet

GRAVITY = 9.80665
IN_G = {"g": 1.0, "m/s2": 1 / GRAVITY, "cm/s2": 0.01 / GRAVITY, "in/s2": 0.0254 / GRAVITY}

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[Ee][-+]?\d+)?"
_SIZE = re.compile(
    rf"NPTS\s*=\s*(\d{{1,12}})[\s,]*DT\s*=\s*({_NUMBER})|^(\d{{1,12}})\s+({_NUMBER})\s+NPTS",
    re.IGNORECASE,
)
_PER_SECOND_SQUARED = r"[/_ ]s(?:ec)?(?:\^?2|/s)"
_UNIT_WORDS = {
    "g": r"[(\[] ?g ?[)\]]|(?:_|\bin |\bof )g\b",
    "m/s2": rf"(?<![a-z])m{_PER_SECOND_SQUARED}",
    "cm/s2": rf"(?<![a-z])(?:cm{_PER_SECOND_SQUARED}|gals?\b)",
    "in/s2": rf"(?<![a-z])in{_PER_SECOND_SQUARED}",
}
_SHORT_TIMES = {"ms|msecs?|millis(?:ec(?:ond)?s?)?": 1e-3, "[uμ]s|usecs?|microseconds?": 1e-6}
Line = tuple[int, str]


class Samples(NamedTuple):
    """Accelerations in g, the seconds between them, and what the file calls them."""

    acceleration: Floats
    time_step: float
    name: str


def read_samples(path: PathLike, unit: str | None = None) -> Samples:
    """A record in either layout. `unit` is needed if the header names none."""
    file, notes = as_path(path), Notes()
    grid = open_sheet(file, notes)
    lines = []
    for number, cells in zip(grid.lines.tolist(), grid.rows(range(len(grid.lines))), strict=True):
        text = " ".join(cells).strip().replace("−", "-")
        text = unicodedata.normalize("NFKC", text)
        if text:  # A comma that is left between digits is no separator, so it is a decimal mark.
            lines.append((number, re.sub(r"(?<=\d),(?=\d)", ".", text)))
    notes.attach(pd.DataFrame(), file.name)
    try:
        for at, (_, text) in enumerate(lines[:10]):
            if size := _SIZE.search(text):
                points, step = filter(None, size.groups())
                values = _peer_values(lines[at + 1 :], int(points))
                name = lines[at - 2][1] if at >= 3 else file.stem
                return Samples(values * _scale(lines[:at], unit), float(step), name)
        first = _first_sample([text for _, text in lines])
        times, values = _two_columns(lines[first:])
        step = even_step(times * _seconds(lines[:first]))
        return Samples(values * _scale(lines[:first], unit), step, file.stem)
    except InputError as error:
        raise FileError(f"{file} cannot be read as a ground motion. {error}") from None


def even_step(times: Floats) -> float:
    """The time between samples, if it is constant but for rounding."""
    if len(times) < 2:
        raise InputError(
            f"It has {count(len(times), 'sample')}. Give two or more, as plain numbers."
        )
    step, gaps = float(times[-1] - times[0]) / (len(times) - 1), np.diff(times)
    if not (np.abs(gaps - step) < 0.3 * step).all():
        at = int(np.abs(gaps - np.median(gaps)).argmax())
        raise InputError(
            f"Its time goes from {times[at]:g} to {times[at + 1]:g}, which is not an even step "
            "forward. Give the time first, in seconds, and resample it at a constant step."
        )
    return float(f"{step:.12g}")


def _numbers(text: str) -> list[float]:
    """The numbers on a line; none if it holds anything else."""
    words = re.sub(r"(?<=[\d.])-", " -", text).split()  # Fortran leaves no room before a minus.
    found = [float(word) for word in words] if all(re.fullmatch(_NUMBER, w) for w in words) else []
    return found if all(abs(number) < 1e100 for number in found) else []


def _first_sample(texts: list[str]) -> int:
    """Where the header ends. A faulty first sample is not taken for a part of it."""
    words = [text.split() for text in texts]
    first = next((at for at, each in enumerate(words) if _numbers(" ".join(each[:2]))), len(words))
    if 0 < first < len(words) and _numbers(words[first][0])[0] > 0:
        before = words[first - 1]
        return first - bool(_numbers(before[0]) or _numbers(before[-1]))
    return first


def _peer_values(lines: list[Line], points: int) -> Floats:
    values: list[float] = []
    for number, text in lines:
        found = _numbers(text)
        if not found and len(values) < points:
            raise InputError(f"Line {number} is {text[:60]!r}. It should hold only numbers.")
        values += found
    if len(values) < points or any(values[points:]):
        raise InputError(
            f"Its header gives {count(points, 'point')}, but it holds {len(values):,}. "
            "Download it again, or correct NPTS."
        )
    return np.array(values[:points])


def _two_columns(lines: list[Line]) -> Floats:
    rows = [_numbers(text) for _, text in lines]
    for (number, text), row in zip(lines, rows, strict=True):
        if len(row) != 2:
            raise InputError(
                f"Line {number} is {text[:60]!r}. Give a time and an acceleration on each line, "
                "or use read_table and motions_from_table."
            )
    return np.array(rows).reshape(-1, 2).T


def _seconds(header: list[Line]) -> float:
    """The seconds in the header's unit of time. It follows the word for time: Ms is a magnitude."""
    text = " ".join(text for _, text in header).lower()
    for words, seconds in _SHORT_TIMES.items():
        if re.search(rf"\b(?:t|time|zeit)(?: in |[ _/,(\[]+)(?:{words})\b", text):
            return seconds
    return 1.0


def _scale(header: list[Line], unit: str | None) -> float:
    if unit is not None:
        return IN_G[as_choice(unit, "unit", IN_G)]
    text = " ".join(text for _, text in header).lower()
    if other := re.search(r"(velocity|displacement) time (series|history)", text):
        raise InputError(f"It holds a {other[1]}. Give the acceleration, which ends in .AT2.")
    named = [name for name, words in _UNIT_WORDS.items() if re.search(words, text)]
    if len(named) != 1:
        raise InputError(
            "Its header does not settle the unit of acceleration. "
            f"Give unit= as one of {', '.join(map(repr, IN_G))}."
        )
    return IN_G[named[0]]
