import pandas as pd
import pytest

import risknb as rn
from risknb import datasets
from risknb.core.columns import ORIGIN


@pytest.mark.parametrize("generate", [datasets.bridges, datasets.bridge_inventory])
def test_generated_tables_say_so_and_follow_their_seed(generate):
    assert "generated" in generate(1).attrs[ORIGIN]
    pd.testing.assert_frame_equal(generate(50, 1), generate(50, 1))
    assert not generate(50, 1).equals(generate(50, 2))


def test_the_generated_bridges_answer_the_studys_questions_like_an_engineer():
    raw = datasets.bridges()
    assert (raw["Max_span_length"] <= raw["Bridge_length"]).all()
    synonyms = {"Hollow box": ["Hollow box, walkable", "Hollow box, crawlable"]}
    table = rn.bayes.prepare(
        raw, identifier="Bridge_id", merge={"Cross_section_type": synonyms}, complete=True
    )
    assert 1300 < len(table) < 1500 < len(raw)
    network = rn.bayes.Network.fit(table, datasets.bridge_arcs())
    assert len(network.variables) == 9
    assert max(len(network.states(name)) for name in table) <= 6
    short, long = (network.posteriors({"Max_span_length": span}) for span in (4, 25))
    assert short["Bridge_type"].idxmax() == "Frame"
    assert long["Bridge_type"].idxmax() == "Plate girder"
    assert network.matching_rows({"Operation": "District road", "Underneath": "Railway"}) > 20


def test_nbi_bridges_keeps_every_bridge_and_fits_without_a_warning_despite_gaps():
    inventory = datasets.bridge_inventory(500)
    first = inventory.index[~inventory["is_culvert"] & (inventory["service_under"] == "Waterway")][
        0
    ]
    inventory.loc[first, ["spans", "max_span_m", "deck_type"]] = None
    inventory.loc[first, "underclearance_m"] = 3.0
    table, binning = datasets.nbi_bridges(inventory), datasets.nbi_binning()
    assert table.index.equals(inventory.index[~inventory["is_culvert"]])
    assert table.attrs[ORIGIN] == "generated data"
    network = rn.bayes.Network.fit(table, datasets.nbi_bridge_arcs(), binning=binning)
    assert network.states("spans") == ("1", "2", "3", "4–5", "≥ 6", "Missing")
    over_water = (table["service_under"] == "Waterway").sum()
    assert network.matching_rows({"underclearance_m": "Not applicable"}) == over_water
    assert rn.bayes.cross_validate(table, ["hc"], binning=binning).loss["loss"].idxmin() == "hc"


def test_an_inventory_without_bridges_or_their_columns_is_explained():
    inventory = datasets.bridge_inventory(100)
    with pytest.raises(rn.RisknbError, match="only culverts"):
        datasets.nbi_bridges(inventory[inventory["is_culvert"]])
    with pytest.raises(rn.RisknbError, match="'deck_type'"):
        datasets.nbi_bridges(inventory.drop(columns="deck_type"))


def test_no_restriction_underneath_is_not_binned_as_a_height():
    inventory = datasets.bridge_inventory(200).query("clearance_over == 'Highway'").iloc[:2]
    table = datasets.nbi_bridges(inventory.assign(underclearance_m=[30, 29.9]))
    assert table["underclearance_m"].isna().tolist() == [True, False]
