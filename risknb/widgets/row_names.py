"""What a table's rows are called on screen, and finding one by what it is called."""

import os
from functools import cached_property

import numpy as np
import pandas as pd

from risknb.core.columns import Integers
from risknb.core.errors import InputError
from risknb.core.meanings import Identity
from risknb.core.wording import show

_LONGEST = 18


class RowNames:
    """Each row's identity as text, and the name or road that goes beside it."""

    def __init__(
        self, table: pd.DataFrame, noun: str = "row", identity: Identity | None = None
    ) -> None:
        self._table, self._noun = table, noun
        self.identity = identity or Identity(table)
        self._labels = labels = self.identity.labels
        is_bare_number = pd.api.types.is_integer_dtype(labels) and self.identity.column is None
        self._prefix = f"{labels.name or noun} " if is_bare_number else ""

    def of_rows(self, rows: Integers) -> "RowNames":
        """The same names, for the rows at some positions."""
        return RowNames(self._table.take(rows), self._noun, self.identity.of_rows(rows))

    def at(self, rows: Integers) -> list[str]:
        """The identities of the rows at some positions."""
        return [self._prefix + _text(label) for label in self._labels.take(rows).tolist()]

    def shortened(self, rows: Integers) -> list[str]:
        """The same for a narrow list. A long one loses what all share, then its middle."""
        return [self._shortened(text) for text in self.at(rows)]

    def beside(self, rows: Integers) -> list[str]:
        """The names or roads of the rows at some positions; empty where there is none."""
        columns = [self._table[name].iloc[rows] for name in self.identity.name_columns[:2]]
        parts = ([_text(entry) if pd.notna(entry) else "" for entry in each] for each in columns)
        joined = [" · ".join(filter(None, texts)) for texts in zip(*parts, strict=True)]
        return joined or [""] * len(rows)

    def find(self, text: str) -> int:
        """The position of the first row that `matching` gives."""
        return int(self.matching(text)[0])

    def matching(self, text: str) -> Integers:
        """The row with this identity, or else those whose identity, name or road contains it."""
        wanted = text.strip().casefold()
        if (exact := self._identities.isin([wanted, self._prefix.casefold() + wanted])).any():
            return np.flatnonzero(exact)
        matches = np.asarray(self._identities.str.contains(wanted, regex=False))
        for name in self.identity.name_columns:
            names = self._table[name].astype("str").str.casefold()
            matches = matches | names.str.contains(wanted, regex=False, na=False).to_numpy(bool)
        if not matches.any():
            raise InputError(f"No {self._noun}'s name contains {text!r}.")
        return np.flatnonzero(matches)

    @cached_property
    def usual_length(self) -> int:
        """The length of the longest shortened identity in a sample, for laying out a list."""
        return max(map(len, self.shortened(self._sample)))

    def _shortened(self, text: str) -> str:
        if len(text) <= _LONGEST:
            return text
        start, end = self._shared_ends
        if len(start) > 1 and text.startswith(start):
            text = "…" + text[min(len(start), len(text) - _LONGEST + 1) :]
        if len(text) > _LONGEST and len(end) > 1 and text.endswith(end):
            text = text[: max(len(text) - len(end), _LONGEST - 1)] + "…"
        half = _LONGEST // 2
        return text if len(text) <= _LONGEST else f"{text[: half - 1]}…{text[-half:]}"

    @cached_property
    def _sample(self) -> Integers:
        return np.linspace(0, len(self._labels) - 1, 200).astype(np.intp)

    @cached_property
    def _shared_ends(self) -> tuple[str, str]:
        """The start and the end that the long identities have in common."""
        long = [text for text in self.at(np.arange(len(self._labels))) if len(text) > _LONGEST]
        reversed_end = os.path.commonprefix([text[::-1] for text in long])  # noqa: RUF071
        return os.path.commonprefix(long), reversed_end[::-1]  # noqa: RUF071

    @cached_property
    def _identities(self) -> pd.Index:
        return pd.Index([name.casefold() for name in self.at(np.arange(len(self._labels)))])


def _text(label: object) -> str:
    """An identifier keeps all its digits, with no separators."""
    if isinstance(label, tuple):
        return " / ".join(map(_text, label))
    if isinstance(label, float) and label == label:
        return str(label).removesuffix(".0")
    return str(label) if type(label) is int else show(label)
