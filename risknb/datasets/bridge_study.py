"""The variables and arcs of the bridge study, and their counterparts in the NBI.

The study is "Using Bayesian networks to estimate bridge characteristics in early road designs". Its
database is not public, so the tables made here are generated, and describe no real bridges.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from risknb.core.checks import as_table, as_whole, require_columns
from risknb.core.columns import NOT_APPLICABLE, ORIGIN, Floats, numbers_of
from risknb.core.errors import InputError
from risknb.core.seeds import RandomState, seed_from
from risknb.io.nbi.columns import NO_RESTRICTION_M, with_nbi_meanings

if TYPE_CHECKING:
    from risknb.bayes import Binner

_PARENTS = {
    "Bridge_length": ["Operation", "Underneath"],
    "Max_span_length": ["Underneath", "Bridge_length"],
    "Span_No": ["Underneath", "Bridge_length", "Max_span_length"],
    "Pier_height": ["Underneath", "Bridge_length"],
    "Bridge_type": ["Max_span_length", "Span_No"],
    "Cross_section_type": ["Bridge_type", "Bridge_length"],
    "Cross_section_depth": ["Max_span_length", "Cross_section_type"],
}
_NBI_PARENTS = {
    "service_on": [],
    "service_under": [],
    "length_m": ["service_on", "service_under"],
    "underclearance_m": ["service_under"],
    "max_span_m": ["length_m", "service_under"],
    "spans": ["length_m", "max_span_m"],
    "material": ["max_span_m", "spans"],
    "design_type": ["material", "max_span_m"],
    "deck_type": ["design_type", "material"],
}

# Share, and the factor on a crossing's length: a faster road bends less to shorten it.
_OPERATIONS = {
    "Motorway": (0.24, 1.7),
    "Federal road": (0.24, 1.25),
    "State road": (0.2, 1.0),
    "District road": (0.22, 0.8),
    "Farm track": (0.1, 0.6),
}
# Share; the typical length, the span that calls for a pier and the pier height, in metres.
_CROSSINGS = {
    "Stream": (0.26, 6, 14, 2.4),
    "Road": (0.32, 22, 21, 5.2),
    "Railway": (0.16, 32, 24, 7.0),
    "River": (0.16, 60, 38, 8.5),
    "Valley": (0.1, 140, 45, 21.0),
}
# The span in metres that each type suits best.
_TYPES = {"Frame": 5, "Slab": 12, "Plate girder": 25, "Box girder": 55, "Arch": 60}
_SLENDERNESS = {"Solid slab": 19, "Voided slab": 22, "T-beam": 15, "Multi-girder": 18, "Box": 21}
_HOLLOW = ("Hollow box", "Hollow box, walkable", "Hollow box, crawlable")

# Share and typical length in metres.
_NBI_CROSSINGS = {
    "Waterway": (0.62, 19),
    "Highway": (0.24, 58),
    "Railroad": (0.07, 52),
    "Highway-waterway": (0.04, 120),
    "Highway-railroad": (0.03, 150),
}
_NBI_SPANS = {"Wood or timber": 6, "Concrete": 10, "Prestressed concrete": 24, "Steel": 36}
_GIRDER, _BOX = "Stringer/multi-beam or girder", "Box beam or girders, multiple"


def bridges(size: int = 1500, random_state: RandomState = 0) -> pd.DataFrame:
    """A generated export of `size` bridges with the study's nine variables. Lengths are in metres.

    It needs the study's tidying: 1% of the bridges are listed twice under one `Bridge_id`, about 7%
    have a gap, and "Hollow box" is also spelt "Hollow box, walkable" and "Hollow box, crawlable".

    >>> table = bridges()
    >>> len(table), table["Bridge_id"].nunique()
    (1515, 1500)
    """
    size, random = as_whole(size, "size", 1), np.random.default_rng(seed_from(random_state))
    operation, factor = _drawn(_OPERATIONS, size, random)
    underneath, typical, reach, height = _drawn(_CROSSINGS, size, random)
    length = (typical * factor * random.lognormal(0, 0.42, size)).clip(min=2)
    spans, span = _spanned(length, reach, 5, random)

    fit = {kind: _suitability(span, best) for kind, best in _TYPES.items()}
    fit["Frame"] -= 2.5 * (spans > 1)
    fit["Arch"] -= np.where(underneath == "Valley", 1.5, 3.5)
    kind = _chosen(fit, random)
    is_slab, is_girder = np.isin(kind, ["Frame", "Slab"]), kind == "Plate girder"
    section = _chosen(
        {
            "Solid slab": 6 * is_slab - span / 8,
            "Voided slab": 4 * is_slab - 18 / span + 0.8,
            "T-beam": 3.6 * is_girder + 4 * (kind == "Arch") - 0.5,
            "Multi-girder": 5.5 * is_girder - 1,
            "Box": 6 * (kind == "Box girder") + 4 * (kind == "Arch") - 1,
        },
        random,
    )
    depth = 0.1 + span / pd.Series(_SLENDERNESS)[section].to_numpy()
    depth *= random.lognormal(0, 0.12, size)
    spelling = np.where(random.random(size) < 0.5, 0, np.where(depth > 2, 1, 2))
    height = height * (length / typical) ** 0.25 * random.lognormal(0, 0.2, size)
    table = pd.DataFrame(
        {
            "Bridge_id": [f"GEN-{number:05}" for number in range(1, size + 1)],
            "Operation": operation,
            "Underneath": underneath,
            "Bridge_length": length.round(1),
            "Span_No": spans,
            "Max_span_length": span.round(1),
            "Pier_height": height.round(1),
            "Bridge_type": kind,
            "Cross_section_type": np.where(section == "Box", np.take(_HOLLOW, spelling), section),
            "Cross_section_depth": depth.round(2),
        }
    )
    gaps = {"Pier_height": 0.04, "Cross_section_depth": 0.02, "Cross_section_type": 0.01}
    for name, share in gaps.items():
        table[name] = table[name].mask(random.random(size) < share)
    repeats = random.choice(size, size // 100, replace=False)
    rows = np.sort(np.r_[np.arange(size), repeats])
    bridges: pd.DataFrame = table.iloc[rows].reset_index(drop=True)
    bridges.attrs[ORIGIN] = "generated data"
    return bridges


def bridge_arcs() -> list[tuple[str, str]]:
    """An expert's arcs for `bridges`, read from the study's text. Its figure was not available.

    The text says that length and longest span follow from the situation, spans and pier height from
    both situation and design, the rest from the design, and that the cross-section depends on type
    and length. The choice of parents within those rules is this project's, and so is counting the
    length as part of the longest span's situation.
    """
    return [(parent, child) for child, parents in _PARENTS.items() for parent in parents]


def nbi_bridges(inventory: Any) -> pd.DataFrame:
    """Nine variables for every structure of a `read_nbi` table but the culverts.

    The numbers stay raw, so that validation can bin them inside each fold: pass
    `binning=nbi_binning()`. The underclearance is blank where no road or railway is underneath,
    and where it is only recorded as "no restriction".

    >>> nbi_bridges(bridge_inventory()).shape
    (2746, 9)
    """
    inventory = as_table(inventory, "inventory")
    require_columns(inventory, ["is_culvert", "clearance_over", *_NBI_PARENTS])
    kept = inventory[~inventory["is_culvert"].to_numpy(bool, na_value=False)]
    if kept.empty:
        raise InputError("The inventory holds only culverts. Give one that has bridges.")
    table: pd.DataFrame = kept[list(_NBI_PARENTS)]
    is_open = kept["clearance_over"].isin([NOT_APPLICABLE]).to_numpy()
    is_unlimited = numbers_of(table["underclearance_m"]) >= NO_RESTRICTION_M
    return table.assign(underclearance_m=table["underclearance_m"].mask(is_open | is_unlimited))


def nbi_binning() -> "Binner":
    """The bins for `nbi_bridges`: five quantiles of length and span, three of underclearance.

    Spans are 1, 2, 3, 4–5 or more. A blank underclearance is "Not applicable". What else a state
    did not record, which is a handful of spans, becomes the state "Missing".
    """
    from risknb.bayes import Binner

    return Binner(
        columns={"underclearance_m": 3, "spans": [1, 2, 3, 5]},
        not_applicable=["underclearance_m"],
        expected_gaps=list(_NBI_PARENTS),
    )


def nbi_bridge_arcs() -> list[tuple[str, str]]:
    """Arcs for `nbi_bridges` in the order of design: situation, spans, material, type, deck."""
    return [(parent, child) for child, parents in _NBI_PARENTS.items() for parent in parents]


def bridge_inventory(size: int = 3000, random_state: RandomState = 0) -> pd.DataFrame:
    """A generated inventory with the columns of `read_nbi` that `nbi_bridges` needs.

    Like a real one, it includes culverts, and has no underclearance over water.
    """
    size, random = as_whole(size, "size", 1), np.random.default_rng(seed_from(random_state))
    under, typical = _drawn(_NBI_CROSSINGS, size, random)
    is_dry = under != "Waterway"
    on = _chosen(
        {
            "Highway": np.full(size, 3.0),
            "Highway-pedestrian": 0.6 + 0.8 * is_dry,
            "Interchange, second level": np.where(under == "Highway", 2, -np.inf),
            "Railroad": np.where(under == "Highway", 0.5, -np.inf),
        },
        random,
    )
    length = 6.1 + (typical - 6) * random.lognormal(0, np.where(is_dry, 0.45, 0.85))
    spans, span = _spanned(length, 3.4 * np.sqrt(length), 40, random)
    base = _chosen({name: _suitability(span, best) for name, best in _NBI_SPANS.items()}, random)
    is_timber, is_concrete, is_prestressed, is_steel = (base == name for name in _NBI_SPANS)
    is_continuous = ~is_timber & (spans > 1) & (random.random(size) < 0.75)
    design = _chosen(
        {
            _GIRDER: 3.0 * (is_steel | is_timber) + 1.2 * is_prestressed,
            "Slab": 4 * is_concrete - span / 6,
            "Tee beam": 3.0 * is_concrete - 1.5,
            _BOX: 5.5 * is_prestressed - span / 9 - 1,
            "Truss, thru": np.where(is_steel, span / 25 - 1.5, -np.inf),
        },
        random,
    )
    is_culvert = ~is_dry & (length < 13) & ~is_timber & (random.random(size) < 0.85)
    deck = _chosen(
        {
            "Concrete cast in place": np.full(size, 3.0),
            "Concrete precast panels": 2.5 * (design == _BOX),
            "Corrugated steel": np.where(is_steel, 3 - span / 15, -np.inf),
            "Wood or timber": 7.0 * is_timber - 2,
        },
        random,
    )
    over_rails = np.isin(under, ["Railroad", "Highway-railroad"])
    clearance = np.where(over_rails, 7.1, 5.1) * random.lognormal(0, 0.09, size)
    labels = {
        "material": np.where(is_continuous, np.char.add(base, " continuous"), base),
        "design_type": np.where(is_culvert, "Culvert", design),
        "service_on": on,
        "service_under": under,
        "deck_type": np.where(is_culvert, NOT_APPLICABLE, deck),
        "clearance_over": np.select([over_rails, is_dry], ["Railroad", "Highway"], NOT_APPLICABLE),
    }
    table = pd.DataFrame(
        {
            "is_culvert": is_culvert,
            "length_m": length.round(1),
            "max_span_m": span.round(1),
            "spans": spans,
            **{name: pd.Categorical(column) for name, column in labels.items()},
            "underclearance_m": np.where(is_dry, clearance.round(2), np.nan),
        },
        pd.Index([f"GEN-{number:05}" for number in range(1, size + 1)], name="structure_number"),
    )
    table.attrs[ORIGIN] = "generated data"
    return with_nbi_meanings(table)


def _drawn(
    kinds: Mapping[str, tuple[float, ...]], size: int, random: np.random.Generator
) -> list[Any]:
    """Kinds drawn by their shares: the names, and then each of their figures."""
    shares, *figures = np.transpose(list(kinds.values()))
    picks = random.choice(len(kinds), size, p=shares)
    return [np.array(column)[picks] for column in (list(kinds), *figures)]


def _spanned(
    length: Floats, reach: Floats, most: int, random: np.random.Generator
) -> tuple[Any, Floats]:
    """The number of spans and the longest. End spans are shorter, and abutments take some room."""
    spans = (length / (reach * random.lognormal(0, 0.25, len(length)))).round().clip(1, most)
    longest = np.where(spans > 1, random.uniform(1, 1.3, len(length)), 1) * 0.92 * length / spans
    return spans.astype(int), longest


def _suitability(span: Floats, best: float) -> Any:
    return -4 * np.log(span / best) ** 2


def _chosen(merits: Mapping[str, Any], random: np.random.Generator) -> Any:
    """For each row, one option with a chance in proportion to exp(merit)."""
    table = np.array(list(merits.values()), dtype=float)
    return np.array(list(merits))[(table + random.gumbel(size=table.shape)).argmax(axis=0)]
