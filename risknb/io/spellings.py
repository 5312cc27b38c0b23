"""Numbers and dates as people write them."""

import datetime
import re
import unicodedata
from typing import NamedTuple

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_NUMBER = re.compile(
    r"(?P<before>[-+(]?)\s?(?P<currency>[$€£¥]?)\s?(?P<inner>-?)"
    r"(?P<digits>\d[\d.,' ]*(?<![' ])|[.,]\d+)(?P<exponent>[eE][-+]?\d+)?"
    r"(?P<after>[-)]?)(?P<unit>\s?(%|°[CF]?)|\s[^\W\d][^\s,;$€£]{0,7}|[kmc]?m[23]?|ft|kg|[kKMB]|bn)?"
    r"\s?(?P<currency_after>[$€£]?)"
)
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}
_TIME = r"(?:[ T]+(\d{1,2}):(\d\d)(?::(\d\d))?\s?([AaPp][Mm])?)?"
_MONTH = r"(?P<month>[A-Za-z]{3,9})\.?"
_WORDED_DATES = (
    re.compile(rf"(?P<day>\d{{1,2}})[ -]{_MONTH}[ -](?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"{_MONTH} (?P<day>\d{{1,2}}),? (?P<year>\d{{4}})"),
)
# With points or dashes, 1.2.10 is as likely to be a section's number as a date.
_LOCAL_DATE = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|(?<=/)\d\d)" + _TIME)
_DATE_START = re.compile(r"\d|[A-Za-z]{3,9}\.? \d")

ERRORS = {"#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#wert!", "#name?"}
ERRORS |= {"#spill!", "#calc!", "#bezug!", "#zahl!", "#getting_data", "#field!", "#unknown!"}
# These mean "no value" among numbers, dates and yes/no. Among text they are states.
_NO_VALUE = {"na", "n/a", "n.a.", "nan", "null", "<null>", "none", "-", "--", "–", "—", "?"}
_NO_VALUE |= {"unknown", "unk", "not known", "tbd", "tbc", "no data", "missing"}
_GAPS = {"", *_NO_VALUE, *ERRORS}


class Number(NamedTuple):
    """A number's value under each decimal mark, or None where that mark is impossible."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""
    currency: str = ""


def is_gap(text: str) -> bool:
    """Whether a cell is blank, a formula's error, or says that it has no value."""
    return text.lower() in _GAPS


def is_value(text: str) -> bool:
    """Whether a cell is a number or a date."""
    return bool(text and (read_number(text) or _is_date(text)))


def _is_date(text: str) -> bool:
    return bool(_DATE_START.match(text) and (read_date(text, True) or read_date(text, False)))


def read_number(text: str) -> Number | None:
    """The possible values of a written number, or None if the text is not one.

    >>> read_number("1.234")
    Number(with_point=1.234, with_comma=1234.0, unit='', currency='')
    >>> read_number("(1 234,5) m")
    Number(with_point=None, with_comma=-1234.5, unit='m', currency='')
    """
    if (plain := _PLAIN_NUMBER.fullmatch(text)) and len(plain[1] or "") != len(".000"):
        return Number(value := float(text), None if plain[1] else value)
    return _read_spelt_number(text)


def _read_spelt_number(text: str) -> Number | None:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    if text.lstrip("+-").lower() in {"inf", "infinity"} and text[1] not in "+-":
        return Number(float(text), float(text))
    parts = _NUMBER.fullmatch(text)
    if not parts or (parts["before"] == "(") != (parts["after"] == ")"):
        return None
    sign = "-" if {"-", "("} & {parts["before"], parts["inner"], parts["after"]} else ""

    def value(mark: str) -> float | None:
        if not _DIGITS[mark].fullmatch(parts["digits"]):
            return None
        digits = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(",", ".")
        return float(sign + digits + (parts["exponent"] or ""))

    unit, currency = (parts["unit"] or "").strip(), parts["currency"] or parts["currency_after"]
    number = Number(value("."), value(","), unit, currency)
    return None if number.with_point is None and number.with_comma is None else number


def has_short_year(date: str) -> bool:
    """Whether a written date gives only two digits of its year."""
    return not re.search(r"\d{4}", date)


def read_date(
    text: str, day_first: bool, first_year: int | None = None
) -> datetime.datetime | None:
    """An ISO date, or one with the year last and the month in digits or English; else None.

    A year of two digits lies in the hundred years from `first_year`, by default the last hundred.

    >>> read_date("06/16/2020", day_first=False), read_date("06/16/2020", day_first=True)
    (datetime.datetime(2020, 6, 16, 0, 0), None)
    """
    try:
        if re.match(r"\d{4}([-/])\d\d\1\d\d", text):
            return datetime.datetime.fromisoformat(text.replace("/", "-"))
        if worded := _WORDED_DATES[text[:1].isalpha()].fullmatch(text):
            layout = "%d %B %Y" if len(worded["month"]) > 3 else "%d %b %Y"
            year = _full_year(worded["year"], first_year)
            return datetime.datetime.strptime(f"{worded['day']} {worded['month']} {year}", layout)
        if not (parts := _LOCAL_DATE.fullmatch(text)):
            return None
        first, second, hour, minute, seconds = (
            int(part or 0) for part in parts.group(1, 3, 5, 6, 7)
        )
        year = _full_year(parts[4], first_year)
        if parts[8]:
            hour = hour % 12 + (12 if parts[8].lower() == "pm" else 0)
        # Nobody writes the month first with points between.
        day, month = (first, second) if day_first or parts[2] == "." else (second, first)
        return datetime.datetime(year, month, day, hour, minute, seconds)
    except ValueError:
        return None


def _full_year(digits: str, first_year: int | None) -> int:
    if len(digits) > 2:
        return int(digits)
    first = datetime.date.today().year - 99 if first_year is None else first_year
    return first + (int(digits) - first) % 100
