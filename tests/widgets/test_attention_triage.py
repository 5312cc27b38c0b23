import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import risknb as rn
from risknb import attention
from tests.widgets.support import drawn, send

BRIDGES = rn.datasets.inspected_bridges(300)
UNSEEN = BRIDGES.drop(columns="defect_level")


@pytest.fixture
def triage():
    return rn.AttentionTriage(attention.AveragedRules(GaussianNB()).fit(BRIDGES), UNSEEN)


def test_a_poor_bridge_stays_on_the_plan_until_its_inspection_is_withdrawn(triage):
    last = triage.plan.index[-1]
    click = {"row": UNSEEN.index.get_loc(last), "result": "High"}
    send(triage, "inspect", click)
    triage.capacity = 0
    assert triage.plan.query("on_plan").index.tolist() == [last]
    send(triage, "inspect", click)
    assert not triage.plan["on_plan"].any()


def test_a_what_if_follows_the_rules_and_leaves_the_plan_alone(triage):
    before, triage.selected = triage.plan, "GEN-00007"
    changes = {"defect_level": "Low", "mass_class": "E"}
    for field, value in changes.items():
        send(triage, "suppose", {"field": field, "value": value})
    expected = attention.structural_class(UNSEEN.assign(**changes))["GEN-00007"]
    bridge = drawn(triage, "bridge")
    assert bridge["supposed"][attention.CLASSES.index(expected)] == 1
    assert bridge["path"][-1][3] == expected
    assert triage.plan.equals(before)
    triage.selected = "GEN-00008"
    assert triage.what_if == {}


@pytest.mark.parametrize(("by", "first"), [("adt", UNSEEN["adt"].idxmax()), ("name", "GEN-00300")])
def test_the_list_sorts_and_the_plan_keeps_its_order(triage, by, first):
    triage.update(sort_by=by, descending=True)
    assert drawn(triage, "list")["rows"][0]["name"] == first
    assert triage.plan["rank"].is_monotonic_increasing


def test_the_export_has_the_plan_and_the_bridges_own_columns(triage, tmp_path):
    table = rn.read_table(triage.export(tmp_path / "plan.xlsx"), index="bridge")
    assert table.index.tolist() == triage.plan.index.tolist()
    assert table["on_plan"].sum() == 30
    assert table["length_m"].equals(UNSEEN["length_m"][table.index])


@pytest.fixture
def register():
    """As a spreadsheet has it: numbered rows, its own headings, and its own rank and reason."""
    table = BRIDGES.reset_index(drop=True).rename(columns={"adt": "ADT"})
    table.insert(0, "Bridge ID", [f"IT-MARCHE-PROVINCIA-PU-{900 - row}" for row in table.index])
    return table.assign(
        Road=[f"SP {row % 90} Flaminia" for row in table.index], rank=7, reason="age"
    )


def test_a_bridge_is_called_the_same_on_screen_in_the_plan_and_in_the_export(register, tmp_path):
    model = attention.AveragedRules(GaussianNB()).fit(register)
    triage = rn.AttentionTriage(model, register.drop(columns="defect_level"))
    bridge = "IT-MARCHE-PROVINCIA-PU-811"
    send(triage, "find", {"text": "sp 89 flam"})
    send(triage, "inspect", {"row": drawn(triage, "bridge")["id"], "result": "High"})
    assert (triage.selected, triage.inspections) == (bridge, {bridge: "High"})
    triage.selected = None
    send(triage, "scroll", {"start": 0})
    row = drawn(triage, "list")["rows"][0]
    assert (row["name"], row["beside"]) == (bridge, "SP 89 Flaminia")
    assert row["short"] == "…-PROVINCIA-PU-811"
    assert triage.plan.iloc[0, :3].tolist() == [bridge, "SP 89 Flaminia", 1]
    exported = pd.read_csv(triage.export(tmp_path / "plan.csv"))
    assert exported.iloc[0, :3].to_dict() == {"Bridge ID": bridge, "Road": row["beside"], "rank": 1}
    own = ["rank (inventory)", "reason (inventory)", "reason"]
    assert exported.loc[0, own].tolist() == [7, "age", "known poor"]


def test_the_list_sorts_by_identifier_and_by_a_feature_however_it_is_spelt(register):
    triage = rn.AttentionTriage(attention.AveragedRules(GaussianNB()).fit(register), register)
    triage.sort_by = "name"
    assert drawn(triage, "list")["rows"][0]["name"] == register["Bridge ID"].min()
    triage.update(sort_by="ADT", descending=True)
    assert drawn(triage, "list")["rows"][0]["id"] == register["ADT"].idxmax()
    triage.update(selected=0, what_if={"Mass class": "E"})
    assert drawn(triage, "bridge")["changed"] == ["mass_class"]
