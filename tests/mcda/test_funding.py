import pandas as pd
import pytest

import risknb as rn
from risknb.mcda import Cost, Rule, ValueModel

BRIDGES = pd.DataFrame(
    {
        "bridge_id": list("abcde"),
        "state": ["Poor", "Poor", "Fair", "Good", "Poor"],
        "traffic": [100, 50, 0, 100, 0],
        "cost": [6, 5, 1, 1, 3],
    }
)
MODEL = ValueModel.from_table(BRIDGES, {"state": 60, "traffic": 40})
POOR = [Rule("state", "==", "Poor")]


def funded(found):
    return "".join(found.query("funded")["bridge_id"])


def test_a_repair_gains_the_fall_in_condition_weighed_by_the_other_swings():
    assert MODEL.benefits(BRIDGES).tolist() == pytest.approx([1.2, 0.9, 0.3, 0, 0.6])


def test_the_user_says_what_a_repair_restores():
    assert MODEL.benefits(BRIDGES, ["Traffic"]).tolist() == pytest.approx([0.8, 0.4, 0, 0.4, 0])
    with pytest.raises(rn.RisknbError, match="no attribute to restore called 'cost'"):
        MODEL.benefits(BRIDGES, ["cost"])


def test_with_no_condition_the_benefit_is_the_total():
    model = ValueModel.from_table(BRIDGES, {"traffic": 1})
    assert model.benefits(BRIDGES).tolist() == [1, 0.5, 0, 1, 0]


def test_a_good_bridge_is_not_funded_for_its_traffic_even_with_money_to_spare():
    assert funded(MODEL.fund(BRIDGES, "cost", 100)) == "abec"


def test_a_backlog_is_funded_in_rank_order_and_its_shortfall_is_told():
    with pytest.warns(rn.RisknbWarning, match="costs 14, which is 4 more.*1 repair waiting"):
        found = MODEL.fund(BRIDGES, "cost", 10, rules=POOR)
    assert funded(found) == "ae"
    assert found.set_index("bridge_id").loc["b", "outcome"] == "must-fix, beyond the budget"


def test_an_unpriced_must_fix_asset_is_named():
    table = BRIDGES.assign(cost=[6, None, 1, 1, 3])
    with pytest.warns(rn.RisknbWarning, match=r"must-fix list has no cost for 1 asset \('b'\)"):
        found = MODEL.fund(table, "cost", 10, rules=POOR)
    assert funded(found) == "aec"


def test_the_budget_counts_the_unfunded_assets_that_need_data():
    table = BRIDGES.assign(state=["Poor", "Poor", "Fair", None, "Poor"], cost=[6, 5, 1, 9, 3])
    with pytest.warns(rn.RisknbWarning, match="Left unfunded: 1 asset that could reach the top"):
        MODEL.fund(table, "cost", 6)


def test_colorados_budget_goes_to_bridges_that_need_it(shared):
    with pytest.warns(rn.RisknbWarning, match="no position"):
        table = rn.read_nbi(shared / "data/nbi/CO22.txt.gz")
    table = table.query("owner == 'State highway agency' and not is_culvert")
    model = ValueModel.from_table(table, {"condition": 100, "adt": 60, "detour_km": 30})
    found = model.fund(table, Cost("length_m", 40_000), 100e6)
    assert set(table["condition"][found["funded"]]) == {"Poor", "Fair"}

    detour = table["detour_km"].mask(table["detour_km"] >= 199)
    detour = (detour.fillna(detour.max()) - detour.min()) / (detour.max() - detour.min())
    traffic = (table["adt"] - table["adt"].min()) / (table["adt"].max() - table["adt"].min())
    fall = table["condition"].map({"Poor": 1, "Fair": 0.5, "Good": 0}).astype(float) * 100 / 190
    expected = fall * (1 + (60 * traffic + 30 * detour) / 90)
    assert found["benefit"][table.index].tolist() == pytest.approx(expected.tolist())
