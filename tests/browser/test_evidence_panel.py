import pytest
from playwright.sync_api import expect

from tests.browser.support import slider_in, wait_until_still

BRIDGES = """
table = rn.datasets.bridges().drop(columns="Bridge_id").dropna()
w = rn.EvidencePanel(rn.bayes.Network.fit(table, rn.datasets.bridge_arcs()))
w.bind(evidence="evidence", posteriors="beliefs")"""


def test_clicks_change_the_variables_and_an_assignment_changes_the_panel(lab):
    view = lab.show(BRIDGES)
    railway = slider_in(view, "Underneath: Railway")
    railway.click()
    lab.until("evidence == {'Underneath': 'Railway'} and beliefs['Underneath']['Railway'] == 1")
    railway.click()
    railway.click(modifiers=["Shift"])
    lab.until("evidence == {'Underneath': rn.bayes.Not('Railway')}")
    field = view.get_by_label("Bridge_length, typed")
    field.fill("15")
    field.press("Enter")
    lab.until("evidence.get('Bridge_length') == 15")

    lab.run("evidence = {'Bridge_type': 'Arch'}")
    expect(slider_in(view, "Bridge_type: Arch")).to_contain_text("100%")
    expect(field).to_have_value("")
    rows = lab.value("(table.Bridge_type == 'Arch').sum()")
    expect(view).to_contain_text(f"{rows} of ")


def test_a_drag_gives_soft_evidence_in_one_step(lab):
    road = slider_in(lab.show(BRIDGES), "Underneath: Road")
    road.hover()
    box, mouse = road.bounding_box(), lab.page.mouse
    mouse.down()
    mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 5, steps=6)
    mouse.up()
    lab.until("abs(beliefs['Underneath']['Road'] - 0.8) < 0.015 and not w._is_dragging")
    lab.run("w.undo()")
    assert lab.value("len(evidence)") == 0


def test_arcs_are_added_reversed_and_removed_with_the_mouse(lab):
    view = lab.show(BRIDGES)
    start, end = (view.locator(f'[data-variable="{at}"]') for at in (0, 1))
    start.locator(".rn-port").drag_to(end)
    arc = "('Operation', 'Underneath')"
    lab.until(f"{arc} in w.arcs")
    expect(view.locator(".rn-score")).to_contain_text("worse")
    for title, button, condition in [
        ("Operation → Underneath", "Reverse", f"{arc}[::-1] in w.arcs"),
        ("Underneath → Operation", "Remove", "not w.edited"),
    ]:
        path = view.locator(".rn-arc", has_text=title).locator(".rn-reach")
        wait_until_still(view)
        x, y = path.evaluate(
            """path => {
                const middle = path.getPointAtLength(path.getTotalLength() / 2);
                const { x, y } = middle.matrixTransform(path.getScreenCTM());
                return [x, y];
            }"""
        )
        lab.page.mouse.click(x, y)
        view.get_by_role("button", name=button, exact=True).click()
        lab.until(condition)


def test_no_arc_runs_outside_the_picture(lab):
    view = lab.show(f"{BRIDGES}\nw.arcs = set(w.arcs) - {{('Operation', 'Bridge_length')}}\nw")
    wait_until_still(view)
    inside = """sheet => {
        const { x, y, width, height } = sheet.getBBox();
        return [x, y, sheet.clientWidth - x - width, sheet.clientHeight - y - height];
    }"""
    assert min(view.locator(".rn-sheet > svg").evaluate(inside)) > 0


def test_a_case_is_saved_and_a_table_opens(lab):
    view = lab.show(BRIDGES)
    slider_in(view, "Span_No: 2").press("Enter")
    view.get_by_label("Name of the case").fill("north")
    view.get_by_role("button", name="Save as a case").click()
    expect(view.get_by_role("group", name="Cases")).to_contain_text("Span_No = 2")
    view.get_by_role("button", name="Bridge_length", exact=True).click()
    expect(view.get_by_label("Table of Bridge_length").locator("tbody tr")).to_have_count(25)


def test_a_tiny_probability_is_not_zero_and_the_impossible_is_explained(lab):
    view = lab.show(
        "rn.EvidencePanel(rn.bayes.Network({'dam': ['fails', 'holds', 'flies']}, {}, "
        "{'dam': [3e-9, 1 - 3e-9, 0]}))"
    )
    for state, text in [("fails", "3×10⁻⁹"), ("holds", ">99.9%"), ("flies", "0%")]:
        expect(slider_in(view, f"dam: {state}")).to_have_text(state + text)
    slider_in(view, "dam: flies").click()
    expect(view.get_by_role("alert")).to_contain_text("impossible")


def test_a_search_brings_a_node_of_a_large_network_into_view(lab, shared):
    file = str(shared / "reference" / "bayes" / "bif" / "andes.bif")
    view = lab.show(f"rn.EvidencePanel(rn.bayes.Network.read({file!r}))")
    node = view.locator(".rn-node", has_text="SNode_155")
    assert node.bounding_box()["width"] < 60
    view.get_by_label("Find a variable").fill("snode_155")
    view.get_by_label("Find a variable").press("Enter")
    expect(view.locator(".rn-marked")).to_contain_text("SNode_155")
    box, stage = node.bounding_box(), view.locator(".rn-stage").bounding_box()
    assert box["width"] > 100
    assert box["x"] + box["width"] / 2 == pytest.approx(stage["x"] + stage["width"] / 2, abs=2)
