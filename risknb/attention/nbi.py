"""US bridges read as inputs of the Italian rules: an analogy, for teaching and testing.

It is not official, and neither FHWA nor any Italian authority endorses it. The choice of items
and every cut that is not one of the rules' own limits are model-made judgements.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from risknb.attention.classes import CLASS_DTYPE, CLASSES
from risknb.attention.inventory import TOLD_OF
from risknb.attention.variables import OTHER
from risknb.attention.vocabulary import VARIABLES
from risknb.core.checks import as_number, as_table, names_in
from risknb.core.columns import ORIGIN, numbers_of
from risknb.core.errors import InputError, unknown, warn
from risknb.core.frozen import FrozenMap
from risknb.core.meanings import declare, renamed_to
from risknb.core.wording import count, listing
from risknb.io.envelope import Saveable
from risknb.io.nbi import codes
from risknb.io.nbi.columns import NO_DETOUR_KM, with_nbi_meanings
from risknb.io.notes import Notes

ANALOGY = "NBI items read as Italian inputs: an analogy, not an official class"

_GIRDER, _CONTINUOUS = "simply_supported_girder", "continuous_girder_or_frame"
_IF_CONTINUOUS = {_GIRDER: _CONTINUOUS, "simply_supported_slab": "fixed_slab"}
_CARRIED = ("length_m", "max_span_m", "spans", "adt", "year_built")
_NEEDED = (
    *_CARRIED, "is_culvert", "design_type", "material", "deck_type", "design_load", "status",
    "operating_rating_t", "trucks_pct", "lanes", "lanes_under", "service_under", "detour_km",
)  # fmt: skip
_IF_THERE = (
    "structure_number", "year_rebuilt", "latitude", "longitude", "state", "carries", "crosses",
)  # fmt: skip
_QUIET_ROAD_ADT = 100
"""Up to this daily traffic, the NBI asks for no share of trucks."""


def _by_code(meanings: Mapping[str, str], **values: str) -> Any:
    """A field that maps `read_nbi`'s labels to values, each of which is given with its codes."""
    pairs = {meanings[code]: value for value, listed in values.items() for code in listed.split()}
    return field(default_factory=lambda: FrozenMap(pairs))


@dataclass(frozen=True)
class NbiMapping(Saveable):
    """The judgements behind `from_nbi`, keyed by the labels of `read_nbi`.

    >>> stricter = NbiMapping(detour_km=5, schemes=NbiMapping().schemes | {"Frame": "other"})
    >>> stricter.schemes["Frame"], stricter.materials["Masonry"]
    ('other', 'masonry')

    Attributes
    ----------
    defect_levels
        By the lowest rating of deck, superstructure and substructure. High is the federal Poor.
    code_classes
        By design load. Any other load is A if built before 1945, and otherwise B.
    schemes, materials
        Anything else is "other". A continuous material makes a girder continuous and a slab fixed.
    composite_decks
        The decks that make a steel girder composite.
    obstacles
        By the service under the bridge. A road with `primary_lanes` or more is primary.
    detour_km
        The longest detour that counts as an alternative.
    salts
        Whether de-icing salts are taken to be used.
    """

    saved_as = "NBI mapping"

    defect_levels: Mapping[int, str] = field(
        default_factory=lambda: FrozenMap((r, CLASSES[min(max(8 - r, 0), 4)]) for r in range(10))
    )
    code_classes: Mapping[str, str] = _by_code(codes.DESIGN_LOAD, A="1 2 3 4", B="5 6", C="9 A B")
    schemes: Mapping[str, str] = _by_code(
        codes.DESIGN_TYPE,
        simply_supported_slab="1",
        simply_supported_girder="2 3 4 5 6 21 22",
        continuous_girder_or_frame="7",
        massive_arch="11",
        slender_arch="12",
    )
    materials: Mapping[str, str] = _by_code(
        codes.MATERIAL,
        rc="1 2",
        steel="3 4",
        prestressed_rc="5 6",
        timber="7",
        masonry="8",
        historic_metal="9",
    )
    composite_decks: tuple[str, ...] = (codes.DECK_TYPE["1"], codes.DECK_TYPE["2"])
    obstacles: Mapping[str, str] = _by_code(
        codes.SERVICE_UNDER,
        natural="0",
        secondary_road="1 6",
        railway="2 4 7 8",
        built_up="3",
        river="5",
        ditch="9",
    )
    primary_lanes: float = 4
    detour_km: float = 20
    salts: bool = False

    def __post_init__(self) -> None:
        as_number(self.primary_lanes, "primary_lanes", 1)
        as_number(self.detour_km, "detour_km", 0)
        if not isinstance(self.salts, bool):
            raise InputError(f"salts is {self.salts!r}. Give True or False.")
        known: dict[str, Collection[Any]] = {
            "defect_levels": range(10),
            "code_classes": codes.DESIGN_LOAD.values(),
            "schemes": codes.DESIGN_TYPE.values(),
            "materials": codes.MATERIAL.values(),
            "composite_decks": codes.DECK_TYPE.values(),
            "obstacles": codes.SERVICE_UNDER.values(),
        }
        for name, keys in known.items():
            given = getattr(self, name)
            if name == "composite_decks":
                given = tuple(names_in(given))
            elif isinstance(given, Mapping | pd.Series):
                given = FrozenMap(dict(given))
            else:
                raise InputError(f"{name} is {given!r}. Give a dict, as NbiMapping().{name} is.")
            for key in given:
                if key not in keys:
                    raise unknown(f"key of {name}", key, keys)
            object.__setattr__(self, name, given)


def from_nbi(inventory: pd.DataFrame, mapping: NbiMapping | None = None) -> pd.DataFrame:
    """A table from `read_nbi` as a table of bridges, labelled as an analogy.

    Culverts are set aside, and `risknb.notes` lists them with each assumption. A blank item stays
    unknown, with one warning here and none from the models. The allowed mass is class A unless the
    bridge is closed (E), or is posted, shored or recommended for posting, when its operating rating
    gives B to E.
    """
    nbi, mapping, notes = as_table(inventory, "NBI table"), mapping or NbiMapping(), Notes()
    nbi = renamed_to(nbi, [*_NEEDED, *_IF_THERE, "lowest_rating"])
    if absent := [column for column in _NEEDED if column not in nbi.columns]:
        raise InputError(
            f"The NBI table has no column {listing(absent)}. Give what read_nbi makes of a file "
            "with all of its items."
        )

    def note(where: Any, column: str | None, reason: str) -> None:
        rows = nbi.index[where].astype(str)
        notes.add(rows, column, [""] * len(rows), reason, routine=True)

    if np.isnan(culverts := numbers_of(nbi["is_culvert"])).any():
        rows = listing(nbi.index[np.isnan(culverts)], 3)
        raise InputError(f"Column 'is_culvert' is missing in row {rows}. Give True or False.")
    note(is_culvert := culverts > 0, None, "a culvert, so set aside")
    nbi = nbi[~is_culvert]
    if nbi.empty:
        raise InputError("The NBI table holds only culverts. Give one with bridges.")

    lanes, detour = numbers_of(nbi["lanes"]), numbers_of(nbi["detour_km"])
    adt = numbers_of(nbi["adt"])
    trucks = adt * numbers_of(nbi["trucks_pct"]) / 100 / np.maximum(lanes, 1)
    is_quiet = np.isnan(trucks) & (adt <= _QUIET_ROAD_ADT)
    trucks = np.where(is_quiet, adt / np.fmax(lanes, 1), trucks)
    note(is_quiet, "truck_frequency", "no share on a quiet road, so all its traffic, which is low")
    note(lanes < 1, "truck_frequency", "no lanes, so counted as one")
    has_detour = detour < NO_DETOUR_KM
    note(~has_detour, "alternatives", "no usable detour is recorded, so taken as none")

    year = numbers_of(nbi["year_built"])
    by_load = _mapped(nbi["design_load"], mapping.code_classes, None)
    by_year = np.select([year < 1945, year >= 1945], ["A", "B"], np.array(None))
    note(pd.isna(by_load), "code_class", "no design load that is mapped, so taken from the year")

    obstacle = _mapped(nbi["service_under"], mapping.obstacles, None)
    is_wide = numbers_of(nbi["lanes_under"]) >= mapping.primary_lanes
    obstacle[(obstacle == "secondary_road") & is_wide] = "primary_road"

    ratings = pd.Series(numbers_of(nbi.reindex(columns=["lowest_rating"])["lowest_rating"]))
    labels = {
        "mass_class": _mass_classes(nbi),
        **_structures(nbi, mapping),
        "code_class": np.where(pd.isna(by_load), by_year, by_load),
        "obstacle": obstacle,
        "alternatives": np.where(has_detour & (detour <= mapping.detour_km), "yes", "no"),
        "salts": np.full(len(nbi), "yes" if mapping.salts else "no"),
    }
    columns: dict[str, Any] = {name: nbi[name].array for name in _CARRIED}
    columns["truck_frequency"] = trucks
    columns |= {name: pd.Categorical(values) for name, values in labels.items()}
    columns["defect_level"] = _levels(ratings, mapping.defect_levels)
    columns |= {name: nbi[name].array for name in _IF_THERE if name in nbi.columns}
    bridges = with_nbi_meanings(pd.DataFrame(columns, nbi.index))
    bridges = declare(bridges, {"truck_frequency": {"worse": "high", "unknown": ()}})
    bridges.attrs[ORIGIN] = ANALOGY
    gaps = bridges[[*_CARRIED, "truck_frequency", *labels]].isna()
    if blank := [name for name in gaps.columns if gaps[name].any()]:
        for name in blank:
            note(gaps[name].to_numpy(), name, "a blank item, so unknown")
        warn(
            f"Blank items leave {listing(blank, 12)} unknown for "
            f"{count(int(gaps.any(axis=1).sum()), 'bridge')}. The rules then allow any value, and "
            "a model takes the average of the bridges that it learnt from. risknb.notes(table) "
            "lists them."
        )
        bridges.attrs[TOLD_OF] = " ".join(blank).replace("year_built", "period")
    return notes.attach(bridges, "the NBI table")


def _mapped(column: pd.Series, values: Mapping[Any, Any], otherwise: str | None) -> Any:
    """Each cell's value, and None at a gap."""
    positions, states = pd.factorize(column)
    return np.array([*(values.get(state, otherwise) for state in states), None], object)[positions]


def _levels(ratings: pd.Series, levels: Mapping[int, str]) -> pd.Categorical:
    variable, named = VARIABLES["defect_level"], {}
    for rating, level in levels.items():
        if (option := variable.option_of(level)) is None:
            raise unknown("defect level", level, CLASSES)
        named[rating] = variable.options[option]
    return pd.Categorical(_mapped(ratings, named, None), dtype=CLASS_DTYPE)


def _structures(nbi: pd.DataFrame, mapping: NbiMapping) -> dict[str, Any]:
    scheme = _mapped(nbi["design_type"], mapping.schemes, OTHER)
    material = _mapped(nbi["material"], mapping.materials, OTHER)
    has_slab = nbi["deck_type"].isin(mapping.composite_decks).to_numpy()
    material[(material == "steel") & (scheme == _GIRDER) & has_slab] = "composite"
    is_continuous = nbi["material"].isin([codes.MATERIAL[code] for code in "246"]).to_numpy()
    for simple, continuous in _IF_CONTINUOUS.items():
        scheme[is_continuous & (scheme == simple)] = continuous
    return {"scheme": scheme, "material": material}


def _mass_classes(nbi: pd.DataFrame) -> Any:
    status, rating = nbi["status"], numbers_of(nbi["operating_rating_t"])
    by_rating = VARIABLES["mass_class"].thresholds[:3].searchsorted(rating, side="right")
    posted = np.array([*"EDCB", None])[np.where(np.isnan(rating), -1, by_rating)]
    # B should be posted, and D would be but for its shoring.
    is_posted = status.isin([codes.STATUS[code] for code in "PRBD"])
    cases = [status.isna(), status.isin([codes.STATUS["K"]]), is_posted]
    return np.select(cases, [np.array(None), "E", posted], "A")
