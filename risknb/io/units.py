"""Units and words of scale beside the numbers of a column."""

from collections.abc import Mapping
from typing import NamedTuple

from risknb.io.spellings import Number

_METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0, "km": 1000.0, "in": 0.0254, "ft": 0.3048}
_METRES |= {"yd": 0.9144, "mi": 1609.344}
_CURRENCIES = {"$", "€", "£", "¥"}
_OTHERS = {"%", "°", "°C", "°F", "m²", "m³", "km²", "ft²", "ha", "kg", "t", "g", "lb", "kip", "s"}
_OTHERS |= {"ms", "min", "h", "days", "years", "Hz", "kN", "MN", "kNm", "kPa", "MPa", "psi", "ksi"}
_OTHERS |= {"bar", "kV", "kW", "MW", "km/h", "mph", "m/s", "m/s²", "m³/s", "l/s", "veh/day"}
_UNITS = {unit: unit for unit in (*_METRES, *_CURRENCIES, *_OTHERS)}
_UNITS |= {"m2": "m²", "m3": "m³", "km2": "km²", "ft2": "ft²", "m/s2": "m/s²", "m3/s": "m³/s"}
_UNITS |= {"feet": "ft", "foot": "ft", "inch": "in", "inches": "in", "miles": "mi", "deg": "°"}
_UNITS |= {"metres": "m", "meters": "m", "year": "years", "yr": "years", "yrs": "years"}
_UNITS |= {"USD": "$", "EUR": "€", "GBP": "£", "pct": "%", "kips": "kip", "lbs": "lb", "sec": "s"}

_SCALES = {"thousand": 1e3, "tsd": 1e3, "million": 1e6, "mio": 1e6, "billion": 1e9, "mrd": 1e9}
# Beside anything but money these may be metres, mils, kelvins or part of an identifier.
_SCALES_OF_MONEY = {"k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "mil": 1e6, "b": 1e9, "bn": 1e9}


class Quantity(NamedTuple):
    """A column's one unit, and the factor that brings each cell into it."""

    unit: str
    factors: dict[str, float]


def unit_named(text: str) -> str:
    """The unit that a text names, in its usual spelling, or "" if it is no known unit.

    >>> unit_named("[m2]"), unit_named("Feet"), unit_named("A")
    ('m²', 'ft', '')
    """
    word = text.strip("()[]. ")
    return _UNITS.get(word) or (_UNITS.get(word.lower(), "") if len(word) > 1 else "")


def quantity_of(numbers: Mapping[str, Number], stated: str, fractions: set[str]) -> Quantity | None:
    """How a column's cells come to one unit, or None if nothing settles that.

    `stated` is the unit in the header. `fractions` are the cells that a workbook holds as
    numbers, among which 12% is 0.12.

    >>> quantity_of({"12": Number(12, 12), "50 ft": Number(50, 50, "ft")}, "m", set())
    Quantity(unit='m', factors={'50 ft': 0.3048})
    >>> quantity_of({"12": Number(12, 12), "12 A": Number(12, 12, "A")}, "", set())
    """
    marked = {cell: number for cell, number in numbers.items() if number.unit or number.currency}
    if not marked:
        return Quantity("", {})
    if any(number.currency for number in marked.values()):
        return _money(marked, stated)
    if all(number.unit.lower() in _SCALES for number in marked.values()) and not stated:
        return Quantity("", {cell: _SCALES[number.unit.lower()] for cell, number in marked.items()})
    units = {cell: unit_named(number.unit) or number.unit for cell, number in marked.items()}
    found, target = set(units.values()), unit_named(stated)
    bare = {cell: number for cell, number in numbers.items() if cell not in marked}
    if (
        found == {"%"}
        and bare
        and all(abs(number.with_point or 0) <= 1 for number in bare.values())
    ):
        return Quantity("", dict.fromkeys(marked, 0.01)) if fractions >= bare.keys() else None
    if target in _METRES and found <= _METRES.keys():
        return Quantity(
            target, {cell: _METRES[unit] / _METRES[target] for cell, unit in units.items()}
        )
    if len(found) > 1:
        return None
    unit = found.pop()
    if target or stated == unit:
        return Quantity(unit, {}) if unit in {target, stated} else None
    is_unit = unit in _UNITS or (unit[0].islower() and len(unit) > 1)
    return Quantity(unit, {}) if is_unit and not bare else None


def _money(marked: Mapping[str, Number], stated: str) -> Quantity | None:
    currencies = {number.currency for number in marked.values()} - {""}
    scales = {"": 1.0, **_SCALES, **_SCALES_OF_MONEY}
    words = {cell: number.unit.lower().rstrip(".") for cell, number in marked.items()}
    if len(currencies) > 1 or not scales.keys() >= set(words.values()):
        return None
    currency = currencies.pop()
    # Under "cost ($M)", nothing says whether $1.2 M and 0.9 are on one scale.
    if stated and unit_named(stated) != currency and any(words.values()):
        return None
    return Quantity(currency, {cell: scales[word] for cell, word in words.items()})
