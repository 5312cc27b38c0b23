"""What each column of `read_nbi` means. Generated inventories that imitate it say the same."""

from typing import Any

import pandas as pd

from risknb.core.meanings import declare

NO_RESTRICTION_M = 30.0
NO_LOAD_LIMIT_T = 99.9
NO_DETOUR_KM = 199.0

_RATED = {"role": "condition", "worse": "low"}
_CLEARANCE = {"unit": "m", "worse": "low", "cap": NO_RESTRICTION_M}
_LOAD = {"unit": "t", "worse": "low", "cap": NO_LOAD_LIMIT_T}
_MAY_NOT_APPLY = {"blank": "not applicable"}
# The reader has dealt with every code, so a traffic count of 999 is a count.
_USUAL = {"role": "measure", "unit": "", "worse": None, "unknown": ()}

_PARTICULAR: dict[str, dict[str, Any]] = {
    "condition": {"label": "condition", **_RATED},
    "lowest_rating": {"label": "lowest condition rating", **_RATED},
    "deck_rating": {"label": "deck condition", **_RATED},
    "superstructure_rating": {"label": "superstructure condition", **_RATED},
    "substructure_rating": {"label": "substructure condition", **_RATED},
    "culvert_rating": {"label": "culvert condition", **_RATED},
    "channel_rating": {"label": "channel condition", **_RATED},
    "carries": {"label": "road carried", "role": "name"},
    "crosses": {"label": "feature crossed", "role": "name"},
    "latitude": {"label": "latitude", "role": "position", "unit": "°"},
    "longitude": {"label": "longitude", "role": "position", "unit": "°"},
    "state": {"label": "state"},
    "owner": {"label": "owner", "unknown": ("Unknown",)},
    "is_culvert": {"label": "culvert"},
    "material": {"label": "material"},
    "design_type": {"label": "design type"},
    "deck_type": {"label": "deck type"},
    "design_load": {"label": "design load", "unknown": ("Unknown",)},
    "road_class": {"label": "road class"},
    "status": {"label": "open, posted or closed"},
    "service_on": {"label": "service carried"},
    "service_under": {"label": "service underneath"},
    "clearance_over": {"label": "road or railway underneath"},
    "scour": {"label": "scour"},
    "year_built": {"label": "year built", "worse": "low"},
    "year_rebuilt": {"label": "year rebuilt", **_MAY_NOT_APPLY},
    "inspected": {"label": "last inspection"},
    "length_m": {"label": "length", "unit": "m"},
    "max_span_m": {"label": "longest span", "unit": "m"},
    "spans": {"label": "spans"},
    "main_spans": {"label": "main spans"},
    "approach_spans": {"label": "approach spans"},
    "deck_width_m": {"label": "deck width", "unit": "m", **_MAY_NOT_APPLY},
    "skew_degrees": {"label": "skew", "unit": "°"},
    "clearance_m": {"label": "clearance above the deck", **_CLEARANCE},
    "underclearance_m": {"label": "clearance underneath", **_CLEARANCE, **_MAY_NOT_APPLY},
    "lanes": {"label": "lanes"},
    "lanes_under": {"label": "lanes underneath"},
    "adt": {"label": "daily traffic", "worse": "high"},
    "adt_year": {"label": "year of the traffic count"},
    "trucks_pct": {"label": "share of trucks", "unit": "%", "worse": "high"},
    "detour_km": {"label": "detour", "unit": "km", "worse": "high", "cap": NO_DETOUR_KM},
    "operating_rating_t": {"label": "operating load rating", **_LOAD},
    "inventory_rating_t": {"label": "inventory load rating", **_LOAD},
    "improvement_cost_usd": {"label": "improvement cost", "unit": "$"},
}
MEANINGS = {column: _USUAL | stated for column, stated in _PARTICULAR.items()}


def with_nbi_meanings(table: pd.DataFrame) -> pd.DataFrame:
    """The table, with the meaning stated of each column that is named as one of `read_nbi`."""
    return declare(table, {name: MEANINGS[name] for name in table.columns if name in MEANINGS})
