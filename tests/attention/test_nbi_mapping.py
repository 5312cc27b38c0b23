import contextlib

import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb.attention import AveragedRules, NbiMapping, Triage, from_nbi, labelled, structural_class
from risknb.core.columns import ORIGIN

ROW = {
    "is_culvert": False, "length_m": 40.0, "max_span_m": 20.0, "spans": 2.0, "adt": 8000.0,
    "year_built": 1960.0, "design_type": "Tee beam", "material": "Concrete",
    "deck_type": "Concrete cast in place", "design_load": "HS 20", "status": "Open",
    "operating_rating_t": 40.0, "trucks_pct": 10.0, "lanes": 2.0, "lanes_under": 0.0,
    "service_under": "Waterway", "detour_km": 20.0, "lowest_rating": 6.0,
}  # fmt: skip
POSTED = {"status": "Posted for load"}


@pytest.mark.parametrize(
    ("items", "name", "expected"),
    [
        (
            {"lowest_rating": [0, 4, 5, 7, 8, np.nan]},
            "defect_level",
            ["High", "High", "Medium-High", "Medium-Low", "Low", None],
        ),
        ({"trucks_pct": [10, np.nan]}, "truck_frequency", [400, None]),
        (
            {"trucks_pct": [np.nan, np.nan, 10], "adt": [100, 101, 100]},
            "truck_frequency",
            [50, None, 5],
        ),
        (
            {"status": ["Posting recommended", "Temporary shoring"], "operating_rating_t": [20, 7]},
            "mass_class",
            [*"CD"],
        ),
        (POSTED | {"operating_rating_t": [99.9]}, "mass_class", ["B"]),
        ({"design_load": ["H 20", "HS 20", "HL 93"]}, "code_class", [*"ABC"]),
        (
            {"design_load": "Unknown", "year_built": [1944, 1945, np.nan]},
            "code_class",
            ["A", "B", None],
        ),
        (POSTED | {"operating_rating_t": [50, 26, 8, 3.5, np.nan]}, "mass_class", [*"BCDE", None]),
        ({"status": ["Open", "Closed", None]}, "mass_class", ["A", "E", None]),
        (
            {"design_type": ["Slab", "Arch, deck", "Truss, thru"]},
            "scheme",
            ["simply_supported_slab", "massive_arch", "other"],
        ),
        (
            {"design_type": ["Slab", "Tee beam"], "material": "Concrete continuous"},
            "scheme",
            ["fixed_slab", "continuous_girder_or_frame"],
        ),
        (
            {"material": "Steel", "design_type": ["Tee beam", "Frame"]},
            "material",
            ["composite", "steel"],
        ),
        (
            {"service_under": "Highway", "lanes_under": [3, 4]},
            "obstacle",
            ["secondary_road", "primary_road"],
        ),
        ({"detour_km": [20, 21, 199, np.nan]}, "alternatives", ["yes", "no", "no", "no"]),
    ],
)
def test_items_become_inputs(items, name, expected):
    is_unknown = None in expected and name != "defect_level"
    with pytest.warns(rn.RisknbWarning, match=name) if is_unknown else contextlib.nullcontext():
        column = from_nbi(pd.DataFrame(ROW | items))[name]
    assert [None if pd.isna(value) else value for value in column] == expected


def test_culverts_are_listed_and_the_table_is_labelled_as_an_analogy():
    bridges = from_nbi(pd.DataFrame(ROW | {"is_culvert": [True, False]}, ["c", "b"]))
    assert bridges.index.tolist() == ["b"]
    assert rn.notes(bridges)["row"].tolist() == ["c"]
    assert "analogy" in bridges.attrs[ORIGIN]
    with pytest.raises(rn.RisknbError, match="only culverts"):
        from_nbi(pd.DataFrame(ROW | {"is_culvert": [True]}))
    with pytest.raises(rn.RisknbError, match="no column 'lanes'"):
        from_nbi(pd.DataFrame([ROW]).drop(columns="lanes"))


def test_no_usable_detour_is_no_alternative_however_far_one_would_drive():
    bridges = from_nbi(pd.DataFrame(ROW | {"detour_km": [198, 199]}), NbiMapping(detour_km=500))
    assert bridges["alternatives"].tolist() == ["yes", "no"]


def test_the_mapping_is_edited_and_saved(tmp_path):
    mapping = NbiMapping(defect_levels=NbiMapping().defect_levels | {6: "H"}, detour_km=5)
    loaded = rn.load(mapping.save(tmp_path / "mapping.json"))
    assert loaded == mapping
    bridges = from_nbi(pd.DataFrame([ROW]), loaded)
    assert (bridges["alternatives"].item(), structural_class(bridges).item()) == ("no", "High")
    with pytest.raises(rn.RisknbError, match="Did you mean 'Slab'"):
        NbiMapping(schemes={"Slabs": "fixed_slab"})
    with pytest.raises(rn.RisknbError, match="Give a dict"):
        NbiMapping(schemes=["Slab"])


def test_a_real_state_stands_in_for_the_generated_inventory_with_one_warning(shared):
    with pytest.warns(rn.RisknbWarning, match="'spans' unknown .* takes the average"):
        bridges = from_nbi(rn.read_nbi(shared / "data" / "nbi" / "VT22.txt.gz"))
    assert set(rn.datasets.inspected_bridges(1)) <= set(bridges)
    model = AveragedRules().fit(labelled(bridges))
    triage = Triage(model, bridges)
    assert set(triage.plan(0).visits.index) == set(bridges.index[bridges["defect_level"] == "High"])
    with pytest.warns(rn.RisknbWarning, match="'adt'"):
        model.predict(bridges.assign(adt=np.nan))
