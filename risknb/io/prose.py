"""Text that has no table in it, though its commas could be made to give one."""

import csv
import re
import statistics
from pathlib import Path

from risknb.core.errors import FileError
from risknb.io.delimited import SEPARATORS
from risknb.io.formats import no_table
from risknb.io.grid import TOP
from risknb.io.spellings import is_value

_OVERRULE = "If it does hold a table, pass separator= or header=."
_MOTION = re.compile(r"NPTS\s*[=,]|^SAMPLING_INTERVAL_S:", re.MULTILINE)
_MARKDOWN = re.compile(r"# .*\n\s*\n(.*\n)*(##+ \w|```|\|[ :]?---)")
_COMMENT = r"\s*(#|//).*"
# What nearly every line of such a file looks like.
_KINDS = {
    "YAML or a list of settings": rf"\s*(- .*|[\w .-]+(:( .*)?|=.*)|\[.*\]|---)|{_COMMENT}",
    "prose or program code": (
        rf".*[{{}};:]|\s+\S.*|(import|from|def|class) .*|[\w.]+( = .*|\(.*\))|{_COMMENT}"
        r"|([^ ,;\t|]+,? +){4}.*"
    ),
}


def refuse_prose(path: Path, text: bytes) -> None:
    """Refuse a text whose lines share no separator, and look like something else than a column."""
    start = text[:20_000].decode("utf-8-sig", errors="ignore").replace("\0", "")
    lines = [line.rstrip() for line in start.splitlines() if line.strip()][:TOP]
    if _MOTION.search(start):
        raise no_table(path, "a ground motion", "Open it with risknb.fragility.read_motion.")
    if _MARKDOWN.match(start):
        raise no_table(path, "a Markdown document", _OVERRULE)
    if len(lines) < 2 or _splits_evenly(lines):
        return
    if _is_spaced(lines):
        raise FileError(
            f"{path} seems to have spaces between its columns. Pass separator=' ' if so, or "
            "separator=',' if it is one column."
        )
    for kind, pattern in _KINDS.items():
        others = [
            line for line in lines if not re.fullmatch(pattern, line) or is_value(line.strip())
        ]
        is_mostly_so = 4 * len(others) <= len(lines) or 4 * _size(others) <= _size(lines)
        # A short table may stand between a long title and longer footnotes.
        holds_rows = len(others) > 1 and _splits_evenly(others)
        if is_mostly_so and not holds_rows:
            raise no_table(path, kind, _OVERRULE)


def _size(lines: list[str]) -> int:
    return sum(map(len, lines))


def _splits_evenly(lines: list[str]) -> bool:
    """Whether a separator gives most rows the same number of cells. A title may come first."""
    for separator in SEPARATORS:
        widths = [len(cells) for cells in csv.reader(lines, delimiter=separator)]
        lower = widths[len(widths) // 3 :]
        usual = statistics.mode(lower)
        if usual > 1 and 2 * lower.count(usual) > len(lower):
            return True
    return False


def _is_spaced(lines: list[str]) -> bool:
    """Whether the lines are aligned in columns, or are rows of numbers between spaces."""
    body = [line.strip() for line in lines[1:]]
    rows = [line.split() for line in body if not is_value(line)]
    widths = {len(words) for words in rows}
    is_aligned = all("  " in line for line in body) and all(any(map(is_value, row)) for row in rows)
    has_numbers = all(sum(map(is_value, words)) > 1 for words in rows)
    return len(rows) == len(body) and (is_aligned or (has_numbers and len(widths) == 1))
