"""Rows among or below the data that are no data: totals, remarks and a repeated header."""

import re
from functools import cached_property
from itertools import takewhile

import numpy as np
import pyarrow.compute as pc

from risknb.core.columns import LARGEST, Flags, Floats, Integers
from risknb.io.grid import NO_STORED_VALUE, TOP, Grid, characters, flags, lengths, matching
from risknb.io.numerals import plain_numbers
from risknb.io.spellings import is_gap, is_value, read_number

_SUM = r"(?:grand |sub[- ]?)?(?:totals?|totale|totaal|sum|summe|zwischensumme|gesamt|insgesamt)"
_MEAN = r"(?:average|mean|mittelwert|moyenne)"
_LABEL = rf"(?i)^(?:(?:.* )?(?:{_SUM}|{_MEAN}):?|(?:{_SUM}|{_MEAN}):? .*)$"
_STEMS = (b"tota", b"sum", b"gesamt", b"average", b"mean", b"mittelwert", b"moyenne")
_STATISTIC = re.compile(r"(?i)(min|max)(imum|\.)?:?|(count|median|st(d|andard)?\.? ?dev\w*\.?):?")
_EARLY, _FEW_DIGITS = 200, 4
_REMARK_MARKS = re.compile(r"^[*#†(©]|:( |$)")


class Body:
    """The filled rows below a header. Each method gives positions in the grid."""

    def __init__(self, grid: Grid, rows: Integers) -> None:
        self._grid, self._rows = grid, rows
        self._counts = grid.filled[rows]
        # A short table may have more footnotes than rows.
        last = np.flatnonzero(self._counts > 1)[-1:].sum()
        self._usual = int(np.median(self._counts[: last + 1][:1000]))
        self._sample = grid.rows(rows[self._counts >= self._usual][:TOP])
        self._first = next(at for at, cell in enumerate(self._sample[0]) if cell)
        self._is_sparse = self._counts <= max(self._usual // 3, min(2, self._usual - 1))
        self._runs: dict[int, Floats] = {}

    def repeating(self, header: list[int]) -> Integers:
        """The rows that repeat the header, as after a page break."""
        found = []
        for names in self._grid.rows(header):
            at = next(at for at, name in enumerate(names) if name)
            alike = self._rows[flags(pc.equal(self._grid.columns[at], names[at]))[self._rows]]
            rows = zip(alike.tolist(), self._grid.rows(alike), strict=True)
            found += [row for row, cells in rows if cells == names and sum(map(bool, names)) > 1]
        return np.array(found, dtype=np.intp)

    def totals(self) -> Integers:
        """The rows that sum or average those above.

        No one sign is enough, since a rating may be "Average" and three numbers may add up by
        chance. A row needs two of: a label such as "Total", a blank where every asset has an
        entry, and numbers that add up.
        """
        is_candidate = self._is_labelled | self._lacks_first_cell
        is_candidate[np.flatnonzero(self._counts > 1)[-1:]] = True
        assets = self._rows[~is_candidate & (self._counts >= self._usual)][:TOP]
        needed = [
            at for at, cells in enumerate(zip(*self._grid.rows(assets), strict=True)) if all(cells)
        ]
        places = np.flatnonzero(is_candidate[1:]) + 1
        early, late = places[:_EARLY], places[_EARLY:]
        found = self._totals_among(early, needed, [])
        # Subtotals show early. Without them, thousands of rows rated "Average" need no look.
        found = self._totals_among(late if found else late[-TOP:], needed, found)
        if found and self._is_at_foot(found[-1]):
            return np.asarray(self._rows[found + self._statistics_after(found[-1])])
        # Subtotals run on to the last group. If they stop short, small sums may be chance.
        return np.asarray(self._rows[[place for place in found if not self._may_be_chance(place)]])

    def _may_be_chance(self, place: int) -> bool:
        digits = re.findall(r"\d", "".join(self._grid.rows([self._rows[place]])[0]))
        return not self._is_labelled[place] and len(digits) <= _FEW_DIGITS

    def _is_at_foot(self, place: int) -> bool:
        """Whether nothing follows a row but remarks and other statistics."""
        below = place + len(self._statistics_after(place)) + 1
        return bool(self._is_sparse[below:].all())

    def _statistics_after(self, place: int) -> list[int]:
        """The rows such as "Max" and "Count" that follow a row without a break."""
        rows = self._grid.rows(self._rows[place + 1 : place + 7])
        named = takewhile(lambda cells: _STATISTIC.fullmatch(next(filter(None, cells))), rows)
        return [place + step for step, _ in enumerate(named, 1)]

    def _totals_among(self, places: Integers, needed: list[int], earlier: list[int]) -> list[int]:
        found = earlier.copy()
        for place, cells in zip(places.tolist(), self._grid.rows(self._rows[places]), strict=True):
            if self._is_total(place, cells, not all(cells[at] for at in needed), found):
                found.append(place)
        return found

    def remarks(self, totals: Integers) -> Integers:
        """The rows with a heading or a note. An asset with nothing but its identifier is none."""
        if self._usual < 2:
            return self._rows[:0]
        is_total = np.isin(self._rows, totals)
        is_sparse = self._is_sparse & ~is_total
        last_asset = np.flatnonzero(~is_sparse & ~is_total)[-1:].sum()
        places = np.flatnonzero(
            is_sparse & ((self._counts == 1) | (self._rows > self._rows[last_asset]))
        )
        is_spaced = (np.diff(self._rows[: last_asset + 1]) > 1).sum() * 2 > last_asset
        found, is_below_table = [], False
        for place, cells in zip(places.tolist(), self._grid.rows(self._rows[places]), strict=True):
            if place > last_asset:
                follows_a_gap = self._rows[place] > self._rows[place - 1] + 1 and not is_spaced
                is_below_table |= bool(follows_a_gap or is_total[place - 1])
            if self._is_remark(cells, is_below_table, self._grid.widths[self._rows[place]]):
                found.append(place)
                is_below_table |= bool(place > last_asset)
        return np.asarray(self._rows[found])

    def _is_remark(self, cells: list[str], is_below_table: bool, width: int) -> bool:
        at, text = next((at, cell) for at, cell in enumerate(cells) if cell)
        if not _is_wording(text):
            return False
        above = [row[at] for row in self._sample]
        if _REMARK_MARKS.search(text) and not any(map(_REMARK_MARKS.search, above)):
            return True
        is_among_names = any(map(_is_wording, above))
        if is_below_table:
            return not (is_among_names and any(map(is_value, cells)))
        is_alone = sum(map(bool, cells)) == 1
        return is_alone and (
            (width == 1 and self._usual > 2) or (" " in text and not is_among_names)
        )

    def _is_total(self, place: int, cells: list[str], is_hollow: bool, earlier: list[int]) -> bool:
        values = {at: cell for at, cell in enumerate(cells) if _is_number(cell)}
        words = [cell for cell in cells if not is_gap(cell) and not _is_number(cell)]
        label = next((word for word in words if re.match(_LABEL, word)), None)
        if len(words) > (2 if label else 1) or not (label or is_hollow):
            return False
        leads = label is not None and next(filter(None, cells)) == label
        if leads and len(words) == 1 and self._needs_no_proof(place, words[0], is_hollow):
            return True
        first_above = self._grid.columns[self._first][self._rows[place - 1]].as_py()
        is_mean = label is not None and re.search(rf"(?i){_MEAN}", label) is not None
        has_own_name = not leads and cells[self._first] != first_above
        if label and has_own_name and (is_mean or not is_hollow):
            return False  # The word is one of this asset's states.
        fits = [self._adds_up(at, cell, place, earlier, is_mean) for at, cell in values.items()]
        has_several_above = place - len(earlier) > 1  # Two assets may well be alike.
        if label is None:
            return all(fits) and len(fits) > len(words) and has_several_above
        if is_mean:
            is_state = self._is_state(place, cells.index(label), earlier)
            return any(fits) and all(fits) and has_several_above and not is_state
        return any(fits) and (is_hollow or (all(fits) and has_several_above))

    def _needs_no_proof(self, place: int, label: str, is_hollow: bool) -> bool:
        """Whether a label that leads its row makes it a total, even if the sums are out of date."""
        if re.fullmatch(rf"(?i){_SUM}:?", label):
            return is_hollow or (self._is_at_foot(place) and self._is_labelled.sum() == 1)
        # "North total" and "Total length" are labels, but "Total Depot" may be a place.
        is_phrase = re.fullmatch(rf"(?i:.* {_SUM}|{_SUM} (?-i:[^A-Z]*)):?", label) is not None
        return is_phrase and is_hollow and self._is_at_foot(place)

    def _is_state(self, place: int, at: int, earlier: list[int]) -> bool:
        """Whether a word such as "Average" rates assets: it recurs, and follows no total."""
        if earlier and earlier[-1] == place - 1:
            return False
        column = self._grid.columns[at]
        return bool(flags(pc.equal(column, column[self._rows[place]]))[self._rows].sum() > 1)

    def _adds_up(self, at: int, cell: str, place: int, earlier: list[int], is_mean: bool) -> bool:
        """Whether a cell is the sum or mean of its group, or of all the assets above it."""
        if cell == NO_STORED_VALUE:
            return True
        run = self._running(at)
        stated = _number_in(cell)
        decimals = len(found[1]) if (found := re.search(r"[.,](\d+)\D*$", cell)) else 0
        room = max(0.5 * 10.0**-decimals, 1e-9 * abs(stated))

        def fits(total: float, count: float) -> bool:
            return bool(
                stated and count and abs(total / (count if is_mean else 1) - stated) <= room
            )

        if fits(*run[place] - run[earlier[-1] + 1 if earlier else 0]):
            return True
        left_out = np.array(earlier, dtype=np.intp)
        return fits(*run[place] - (run[left_out + 1] - run[left_out]).sum(axis=0))

    def _running(self, at: int) -> Floats:
        """For each row, the sum and the count of a column's numbers above it."""
        if at not in self._runs:
            texts = self._grid.columns[at].take(self._rows)
            if (numbers := plain_numbers(texts)) is None:
                coded = texts.dictionary_encode()
                distinct = np.array([_number_in(cell) for cell in coded.dictionary.to_pylist()])
                numbers = distinct[coded.indices.to_numpy()]
            is_number = np.append(False, np.abs(numbers) <= LARGEST)
            terms = np.where(is_number, np.append(0, numbers), 0)
            self._runs[at] = np.column_stack([terms, is_number]).cumsum(axis=0)
        return self._runs[at]

    @cached_property
    def _is_labelled(self) -> Flags:
        """Which rows have a word such as "Total" in one of their first cells."""
        found = np.zeros(len(self._grid.lines), dtype=bool)
        for column in list(self._grid.columns.values())[: self._first + 4]:
            held = characters(column.slice(self._rows[0])).translate(None, b"0123456789.-").lower()
            if any(stem in held for stem in _STEMS):
                found |= matching(column, _LABEL)
        return np.asarray(found[self._rows])

    @cached_property
    def _lacks_first_cell(self) -> Flags:
        """The rows without an entry in the first column, if that is the exception."""
        is_blank: Flags = lengths(self._grid.columns[self._first])[self._rows] == 0
        return is_blank if 2 * is_blank.sum() < len(is_blank) else np.zeros_like(is_blank)


def _is_wording(text: str) -> bool:
    """Whether a cell is in words, unlike a number or an identifier such as B12."""
    if is_value(text) or is_gap(text):
        return False
    return not re.search(r"\d", text) or (" " in text and bool(re.search(r"[^\W\d]{3}", text)))


def _is_number(cell: str) -> bool:
    return cell == NO_STORED_VALUE or not np.isnan(_number_in(cell))


def _number_in(cell: str) -> float:
    number = read_number(cell) if cell else None
    value = number and (number.with_comma if number.with_point is None else number.with_point)
    return float(value) if value is not None and abs(value) <= LARGEST else np.nan
