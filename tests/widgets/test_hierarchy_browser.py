import json

import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb.population import Belief, Failure, Inspection, Inventory
from tests.widgets.support import drawn, send

PAIR = Inventory(
    pd.DataFrame({"id": ["A", "B"]}), rn.datasets.four_component_structure(), names="id"
)
C1 = ("All", "S", "A", "s1", "c1")


def icicle_row(browser, level):
    browser._screen.flush()
    part = browser.get_state()["_part_icicle"]
    row = json.loads(part["json"])["rows"][level]
    arrays = {name: row[name] for name in ("nodes", "values")}
    return {k: np.frombuffer(part["buffers"][v["$buffer"]], v["dtype"]) for k, v in arrays.items()}


def test_an_observation_shows_at_every_level_and_a_second_click_withdraws_it():
    browser = rn.HierarchyBrowser(PAIR, selected=C1[:3])
    click = {"node": PAIR.nodes.position(C1), "kind": "state", "which": 1}
    send(browser, "observe", click)
    assert browser.observations == {C1: "failed"}
    c1, c2, c3, c4 = 1 - (1 - np.array([0.05, 0.08, 0.04, 0.1])) ** 2  # The last step and the next.
    a, b = 1 - (1 - c2) * (1 - c3 * c4), 1 - (1 - c1 * c2) * (1 - c3 * c4)
    assert drawn(browser, "place")["chance"] == pytest.approx(a)
    assert icicle_row(browser, 3)["values"] == pytest.approx([a, b])
    assert browser.risk["expected_loss"][0] == pytest.approx(300 * (a + b))
    assert drawn(browser, "part")["actions"][0][0] == browser.decisions["action"][0] == "repair s1"
    send(browser, "observe", click)
    assert browser.observations == {}


def test_an_inspection_updates_a_belief_that_was_set():
    browser, node = rn.HierarchyBrowser(PAIR, selected=C1), PAIR.nodes.position(C1)
    send(browser, "belief", {"node": node, "state": 1, "percent": 50})
    send(browser, "observe", {"node": node, "kind": "inspection", "which": 1})
    assert browser.observations == {
        C1: (Belief({"working": 0.5, "failed": 0.5}), Inspection("failed"))
    }
    part = drawn(browser, "part")
    assert (part["percents"], part["failed"]) == ([50, 50], pytest.approx(0.9))


def test_a_cell_of_many_shows_and_selects_its_worst():
    fleet = rn.datasets.offshore_fleet(3000)
    turbine = fleet.nodes.at_level("structure")[1234]
    browser = rn.HierarchyBrowser(fleet, {turbine: Failure("shutdown")})
    row = icicle_row(browser, 3)
    (cell,) = np.flatnonzero(row["values"] > 0.99)
    assert len(row["values"]) <= 480
    send(
        browser,
        "select_worst",
        {"first": int(row["nodes"][cell]), "stop": int(row["nodes"][cell + 1])},
    )
    assert browser.selected == fleet.nodes.path(turbine)
    assert not browser.edited


def test_the_canadian_turbines_draw_at_every_level(shared, recwarn):
    table = rn.read_table(shared / "data" / "wind" / "Wind_Turbine_Database_FGP.csv")
    fleet = rn.datasets.canadian_fleet(table)
    browser = rn.HierarchyBrowser(fleet)
    assert len(browser.decisions) == 6700
    for node in fleet.nodes.lineage(len(fleet.nodes) - 3004):
        send(browser, "select", {"node": node})
        assert browser.error is None
        assert node in [row.get("node") for row in drawn(browser, "tree")["rows"]]
        assert sum(len(part["json"]) for part in browser._screen.parts.values()) < 60_000


def test_find_prefers_the_very_name_to_a_riskier_one_that_contains_it():
    table = pd.DataFrame({"id": ["T10", "T1"]})
    fleet = Inventory(table, rn.datasets.four_component_structure(), names="id")
    browser = rn.HierarchyBrowser(fleet, {("All", "S", "T10"): "failed"})
    for text, found in [("t1 ", "T1"), ("1", "T10")]:
        send(browser, "find", {"text": text})
        assert browser.selected[-1] == found
    send(browser, "find", {"text": "T2"})
    assert browser.error == "No node's name contains 'T2'."
    send(browser, "cancel")
    assert browser.error is None
