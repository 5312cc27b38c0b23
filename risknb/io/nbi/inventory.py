"""`read_nbi`: an NBI file as a table in plain labels and SI units."""

import datetime
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from risknb.core.columns import NOT_APPLICABLE, Flags, Floats
from risknb.core.years import latest_year
from risknb.io.files import PathLike, as_path
from risknb.io.nbi import codes
from risknb.io.nbi.columns import (
    MEANINGS,
    NO_DETOUR_KM,
    NO_LOAD_LIMIT_T,
    NO_RESTRICTION_M,
    with_nbi_meanings,
)
from risknb.io.nbi.condition import STRUCTURAL_RATINGS, overall_condition
from risknb.io.nbi.items import Items
from risknb.io.notes import Notes
from risknb.io.spellings import read_date

_Code = tuple[Callable[[Floats], Flags], str]
_NOT_RECORDED: _Code = (lambda values: values <= 0, "0 stands for not recorded")
_NO_DECK: _Code = (lambda widths: widths == 0, "0 stands for a structure under fill, with no deck")
_UNLIMITED: _Code = (lambda heights: heights >= NO_RESTRICTION_M, "stands for no restriction")
# InfoBridge's 110.1 US tons come to just under the cap.
_UNDER_FILL: _Code = (lambda loads: loads.round(1) >= NO_LOAD_LIMIT_T, "stands for no load limit")
_CAPS: dict[str, _Code] = {
    "clearance_m": _UNLIMITED,
    "underclearance_m": _UNLIMITED,
    "operating_rating_t": _UNDER_FILL,
    "inventory_rating_t": _UNDER_FILL,
    "detour_km": (lambda km: km.round() >= NO_DETOUR_KM, "stands for no usable detour"),
}

_TEXTS = {"carries": "7", "crosses": "6A"}
_LABELS = {
    "state": ("1", codes.STATE),
    "owner": ("22", codes.OWNER),
    "road_class": ("26", codes.ROAD_CLASS),
    "status": ("41", codes.STATUS),
    "service_on": ("42A", codes.SERVICE_ON),
    "service_under": ("42B", codes.SERVICE_UNDER),
    "material": ("43A", codes.MATERIAL),
    "design_type": ("43B", codes.DESIGN_TYPE),
    "deck_type": ("107", codes.DECK_TYPE),
    "design_load": ("31", codes.DESIGN_LOAD),
    "clearance_over": ("54A", codes.FEATURE_UNDER),
    "scour": ("113", codes.SCOUR),
}
_RATINGS = STRUCTURAL_RATINGS | {"channel_rating": "61"}
# Each column's item, and the codes that pose as numbers in it.
_NUMBERS: dict[str, tuple[str, list[_Code]]] = {
    "year_built": ("27", [_NOT_RECORDED]),
    "year_rebuilt": ("106", [(lambda years: years == 0, "0 stands for never rebuilt")]),
    "length_m": ("49", [_NOT_RECORDED]),
    "max_span_m": ("48", [_NOT_RECORDED]),
    "main_spans": ("45", [_NOT_RECORDED]),
    "approach_spans": ("46", []),
    "deck_width_m": ("52", [_NO_DECK, (lambda widths: widths >= 999, "999.9 is a filler")]),
    "skew_degrees": ("34", [(lambda angles: angles == 99, "99 stands for a varying skew")]),
    "clearance_m": ("53", [_NOT_RECORDED]),
    "underclearance_m": ("54B", [(lambda heights: heights == 0, "0 stands for not applicable")]),
    "lanes": ("28A", []),
    "lanes_under": ("28B", []),
    "adt": ("29", []),
    "adt_year": ("30", [_NOT_RECORDED]),
    "trucks_pct": ("109", []),
    "detour_km": ("19", []),
    "operating_rating_t": ("64", []),
    "inventory_rating_t": ("66", []),
    "improvement_cost_usd": ("96", [(lambda costs: costs <= 0, "0 stands for no estimate")]),
}
_YEARS, _FIRST_YEAR = ("year_built", "year_rebuilt", "adt_year"), 1600
_ALWAYS = ["is_culvert", "year_built", "length_m", "max_span_m", "spans", "adt", "material"]
_FIRST = [*_ALWAYS, "design_type", "condition", "lowest_rating"]


def read_nbi(path: PathLike, *, sheet: str | None = None) -> pd.DataFrame:
    """A National Bridge Inventory file, one row a structure, indexed by structure number.

    It takes FHWA's delimited files and InfoBridge exports, plain or gzipped. Codes become labels,
    and "Not applicable" is a state. A code for "no limit", such as a clearance of 99.99, becomes
    the top of its scale, and any other code that poses as a number becomes NaN.
    `risknb.notes(table)` lists each by structure. `risknb.meanings(table)` explains the columns.
    """
    file, notes = as_path(path), Notes()
    wanted = {item for item, _ in (*_LABELS.values(), *_NUMBERS.values())}
    items = Items(
        file, sheet, wanted | {*_TEXTS.values(), *_RATINGS.values(), "16", "17", "90"}, notes
    )
    columns: dict[str, Any] = {}
    for column, (item, meanings) in _LABELS.items():
        if item in items:
            columns[column] = items.labels(item, column, meanings)
    for column, item in _RATINGS.items():
        if item in items:
            columns[column] = items.labels(item, column, codes.RATING, ordered=True)
    for column, (item, posers) in _NUMBERS.items():
        if item in items:
            columns[column] = _numbers(items, item, column, posers)
    columns |= _derived(items, columns, notes) | _place_and_time(items, columns)
    columns |= {column: items.text(item).array for column, item in _TEXTS.items() if item in items}
    columns |= {year: entries.array for year, entries in items.years().items()}
    for column in _ALWAYS:
        if column not in columns:
            columns[column] = np.full(len(items.index), np.nan)
            notes.add_about_file(column, f"the file has no item for {column}, so it is all missing")
    ordered = {column: columns[column] for column in _FIRST if column in columns} | columns
    return notes.attach(with_nbi_meanings(pd.DataFrame(ordered, index=items.index)), file.name)


def _numbers(items: Items, item: str, column: str, posers: list[_Code]) -> Floats:
    """An item's measurements, without its codes and without what cannot be true."""
    values = items.numbers(item, column)
    for is_code, meaning in posers:
        items.discard(values, is_code(values), item, column, meaning)
    if column in _YEARS:
        is_wrong = (values < _FIRST_YEAR) | (values > latest_year())
        why = f"not a year from {_FIRST_YEAR} to {latest_year()}"
    else:
        is_wrong = (values < 0) | (values > 100) if column == "trucks_pct" else values < 0
        why = "not a possible value"
    items.discard(values, is_wrong, item, column, why, routine=False)
    if column in _CAPS:
        _cap(items, values, item, column)
    return values


def _cap(items: Items, values: Floats, item: str, column: str) -> None:
    """Give every code for "this or more" the one number that tops the column's scale."""
    (is_code, meaning), cap = _CAPS[column], MEANINGS[column]["cap"]
    changed = is_code(values) & (values != cap)
    items.note(changed, item, column, f"{meaning}, so read as {cap:g} {MEANINGS[column]['unit']}")
    values[changed] = cap


def _derived(items: Items, columns: dict[str, Any], notes: Notes) -> dict[str, Any]:
    is_culvert = np.asarray(columns["design_type"] == "Culvert")
    if (is_untyped := np.asarray(columns["design_type"].isna())).any():
        if (ratings := columns.get("culvert_rating")) is not None:
            is_culvert = is_culvert | (is_untyped & ratings.notna() & (ratings != NOT_APPLICABLE))
        reason = "no design type, so taken as a culvert only if it is rated as one"
        items.note(is_untyped, "43B", "is_culvert", reason, routine=False)
    derived = {"is_culvert": is_culvert}
    if "main_spans" in columns:
        derived["spans"] = _spans(items, columns, notes)
    if "improvement_cost_usd" in columns:
        derived["improvement_cost_usd"] = columns["improvement_cost_usd"] * 1000
    if "detour_km" in columns:
        capped = columns["detour_km"] == 159
        items.note(capped, "19", "detour_km", "probably 99 miles, a cap; kept as it is")
    return derived | overall_condition(items, columns, is_culvert, notes)


def _spans(items: Items, columns: dict[str, Any], notes: Notes) -> Floats:
    main: Floats = columns["main_spans"]
    consequence = "so spans counts only the main spans"
    if "46" not in items:
        notes.add_about_file("spans", f"the file has no item 46 (approach_spans), {consequence}")
        return main.copy()
    is_blank = np.isnan(columns["approach_spans"]) & ~np.isnan(main)
    items.note(is_blank, "46", "approach_spans", f"no count, {consequence}", routine=False)
    return np.where(is_blank, main, main + columns["approach_spans"])


def _place_and_time(items: Items, columns: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if "16" in items and "17" in items:
        latitude, longitude = _degrees(items, "16", "latitude"), _degrees(items, "17", "longitude")
        outside = ~((latitude > 13) & (latitude < 72) & (longitude > 64) & (longitude < 180))
        outside &= ~(np.isnan(latitude) & np.isnan(longitude))
        items.discard(latitude, outside, "16", "latitude", "no position in the US", routine=False)
        items.discard(longitude, outside, "17", "longitude", "no position in the US")
        is_east = np.asarray(columns.get("state", "") == "GU")
        found |= {"latitude": latitude, "longitude": np.where(is_east, longitude, -longitude)}
    if "90" in items:
        dates = items.each("90", _inspection_date, "datetime64[us]").to_numpy()
        unread = np.isnat(dates) & items.is_filled("90")
        items.note(unread, "90", "inspected", "not a date, so read as missing", routine=False)
        found["inspected"] = dates
    return found


def _degrees(items: Items, item: str, column: str) -> Floats:
    """Unsigned decimal degrees. FHWA packs 33°34'35.04" as 33343504."""
    values = np.abs(items.numbers(item, column))
    if "decimal" in items.headers[item]:
        return values
    minutes, seconds = values // 1e4 % 100, values % 1e4 / 100
    items.note((seconds > 60) & (minutes <= 60), item, column, "over 60 seconds; may be 1 km off")
    degrees: Floats = values // 1e6 + minutes / 60 + seconds / 3600
    items.discard(degrees, minutes > 60, item, column, "over 60 minutes")
    return degrees


def _inspection_date(text: str) -> datetime.datetime | None:
    """The first of the month for FHWA's MMYY, or InfoBridge's full date."""
    digits = re.sub(r"^1\D(?=\d{3}$)", "1", text)  # A spreadsheet may write 1221 as 1,221.
    if not (packed := re.fullmatch(r"(0?[1-9]|1[0-2])(\d\d)([.,]0+)?", digits)):
        date = read_date(text, day_first=False)
        return date and date.replace(tzinfo=None)
    year = int(packed[2])
    return datetime.datetime(year + (1900 if year > 60 else 2000), int(packed[1]), 1)
