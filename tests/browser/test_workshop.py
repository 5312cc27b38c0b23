import pandas as pd
import pytest
from playwright.sync_api import expect

import risknb as rn
from tests.browser.support import overflow, serious_findings, slider_in

CELL = """
import risknb as rn
table = {}
scores = dict.fromkeys(["lowest_rating", "adt"], 50)
model = rn.mcda.ValueModel.from_table(table, scores, falling=["lowest_rating"])
w = rn.SwingWeightEditor(table, model, remember={!r})
w.layout.width = "700px"
w"""


def open_tab(view, name):
    view.get_by_role("button", name=name).click()
    expect(view.get_by_role("button", name=name)).to_have_attribute("aria-expanded", "true")
    expect(view.locator(".rn-workshop")).not_to_contain_text("Working…")
    assert (serious_findings(view), overflow(view)) == ([], 0)


def vote(view, name, note, rating, traffic):
    view.get_by_role("button", name="Enter my weights").click()
    expect(view.get_by_role("listbox")).to_have_count(0)
    expect(view.get_by_label("My score of daily traffic")).to_have_value("50")
    view.get_by_label("Your name or role").fill(name)
    view.get_by_label("My score of lowest condition rating").fill(str(rating))
    view.get_by_label("My score of daily traffic").fill(str(traffic))
    view.get_by_label("Why these weights?").fill(note)


def test_two_people_rank_arizonas_culverts_across_a_restart(lab, shared, tmp_path, recwarn):
    source = f"rn.read_nbi({str(shared / 'data/nbi/AZ22.txt.gz')!r}).query('is_culvert')"
    cell = CELL.format(source, str(tmp_path / "workshop.json"))
    view = lab.show(cell)
    open_tab(view, "Stakeholders")
    vote(view, "Maintenance", "=Condition first", 100, 25)
    view.get_by_role("button", name="Hand in").click()
    expect(view.get_by_label("Withdraw Maintenance")).to_be_visible()
    expect(view).not_to_contain_text("Condition first")

    lab.restart()
    lab.clear()
    view = lab.show(cell)
    open_tab(view, "Stakeholders")
    vote(view, "Traffic", "Busy roads", 40, 60)
    with lab.page.expect_download() as download:
        view.get_by_role("button", name="Save as my file").click()
    download.value.save_as(tmp_path / "traffic.json")
    view.get_by_role("button", name="Close").click()
    view.locator("input[type=file]").set_input_files(tmp_path / "traffic.json")
    expect(view.get_by_label("Withdraw Traffic")).to_be_visible()
    view.get_by_role("button", name="Reveal").click()
    expect(view).to_contain_text("=Condition first")
    view.get_by_role("button", name="Use the pooled weights").click()
    assert serious_findings(view) == []

    open_tab(view, "Must-fix")
    view.get_by_label("Column", exact=True).select_option(label="condition")
    view.get_by_label("State", exact=True).select_option(label="Poor")
    view.get_by_role("button", name="Add rule").click()
    expect(view).to_contain_text("11 assets")
    open_tab(view, "Budget")
    view.get_by_label("Cost column").select_option(label="length")
    slider_in(view, "Budget").click(position={"x": 70, "y": 100})
    expect(view).to_contain_text("Best choice")
    with lab.page.expect_download() as download:
        view.get_by_role("button", name="Excel").click()
    download.value.save_as(tmp_path / "plan.xlsx")

    sheets = pd.read_excel(
        tmp_path / "plan.xlsx", None, engine="openpyxl", dtype={"structure_number": str}
    )
    plan, table = sheets["Ranking"].set_index("structure_number"), eval(source, {"rn": rn})
    scaled = table[["lowest_rating", "adt"]].apply(lambda c: (c - c.min()) / (c.max() - c.min()))
    scaled = scaled.fillna(scaled.mean())
    totals = 0.6 * (1 - scaled["lowest_rating"]) + 0.4 * scaled["adt"]
    assert plan["total"].tolist() == pytest.approx(totals[plan.index].tolist())
    assert plan.query("condition == 'Poor'")["funded"].tolist() == [True] * 11
    assert plan.query("funded")["length_m"].sum() <= lab.value("w.budget") + 1e-6
    assert plan.query("funded")["benefit"].sum() > plan.query("top_down")["benefit"].sum()
    assert sheets["Notes"]["note"].tolist() == ["=Condition first", "Busy roads"]


def test_a_ballots_scores_stay_with_their_scenario_when_another_is_removed(lab):
    view = lab.show(
        "model = rn.datasets.culvert_model()\n"
        "w = rn.SwingWeightEditor(rn.datasets.culvert_clusters(), model)\n"
        "w.workshop = 'stakeholders'\nw"
    )
    view.get_by_role("button", name="Enter my weights").click()
    view.get_by_label("My rating of FS2").fill("17")
    lab.run("w.model = rn.mcda.ValueModel(model.attributes, model.scenarios[1:])")
    expect(view.get_by_label("My rating of FS1")).to_have_count(0)
    view.get_by_label("Your name or role").fill("Works")
    view.get_by_role("button", name="Hand in").click()
    lab.until("w.ballots")
    assert lab.value("[each.rating for each in w.ballots[0].model.scenarios]") == [17, 50, 50]


def test_ranges_and_chances_follow_a_drag(lab, tmp_path):
    view = lab.show(CELL.format("rn.datasets.culvert_inventory()", str(tmp_path / "state.json")))
    open_tab(view, "Stability")
    lab.drag(slider_in(view, "Swing score of daily traffic"), to=0.2)
    lab.until("not w._is_dragging and w.edited")
    expect(view.get_by_label("Stability ranges")).to_contain_text(
        f"{lab.value('w.stability.low[1]'):.4g}"
    )
    expect(view.locator(".rn-range")).to_have_count(2)
    open_tab(view, "Uncertain weights")
    view.get_by_role("button", name="nothing").click()
    lab.until("w.uncertainty == 'any'")
    sure = lab.value("((w.acceptability.chance_in_top >= 0.95) & (w.ranking['rank'] <= 100)).sum()")
    expect(view).to_contain_text(f"{sure} of the")
