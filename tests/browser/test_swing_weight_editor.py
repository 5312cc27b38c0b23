import pytest
from playwright.sync_api import expect

import risknb as rn
from tests.browser.support import serious_findings, slider_in

# How to load each inventory, its size, and its attributes. The first one's swing is dragged.
INVENTORIES = {
    "generated": ("rn.datasets.culvert_inventory()", 3000, ["year_built", "length_m", "adt"]),
    "Arizona": (
        "rn.read_nbi(data / 'nbi/AZ22.txt.gz').query('is_culvert')",
        4734,
        ["year_built", "length_m", "adt", "detour_km"],
    ),
    "Ontario": (
        "rn.read_table(next(data.glob('ontario/*.gz'))).query('CATEGORY == \"Culvert\"')",
        2060,
        ["YEAR BUILT", "DECK / CULVERTS LENGTH (m)", "CURRENT BCI"],
    ),
    "Charlotte": (
        "rn.read_table(data / 'charlotte/charlotte_CleanData.csv')",
        1221,
        ["CONST DATE", "Length", "Cons Location Score", "Depth"],
    ),
}


@pytest.mark.parametrize("name", INVENTORIES)
def test_from_an_inventory_to_a_ranking_in_a_variable_and_back(lab, name, request):
    load, size, columns = INVENTORIES[name]
    data = "" if name == "generated" else request.getfixturevalue("shared") / "data"
    lab.run(f"from pathlib import Path\ndata = Path({str(data)!r})\ntable = {load}")
    explorer = lab.show("explorer = rn.ClusterExplorer(table)\nexplorer")
    editor = lab.show(
        f"columns = {columns!r}\n"
        "first = rn.mcda.ValueModel.from_table(\n"
        "    table, dict.fromkeys(columns, 50), falling=columns[:1])\n"
        "editor = rn.SwingWeightEditor(explorer, first)\n"
        "editor.bind(model='model', ranking='ranking')"
    )
    explorer.locator('circle[data-k="7"]').click()
    expect(editor).to_contain_text(f"{size:,} assets in 7 clusters")

    before = lab.value("ranking.index")
    slider = slider_in(editor, "Swing score of " + lab.value("first.attributes[0].name"))
    lab.drag(slider, to=0)
    lab.until("model.scenarios[0].swing(columns[0]).score == 0")
    assert lab.value("ranking.index") != before
    assert lab.value("[len(ranking), ranking.cluster.nunique()]") == [size, 7]
    lab.run(
        "rest = table[columns[1:]]\n"
        "top = rest.where(rest.ne(199) | (rest.columns != 'detour_km')).max()  # 199 km is a cap.\n"
        "scaled = ((rest - rest.min()) / (top - rest.min())).clip(upper=1)\n"
        "expected = scaled.fillna(scaled.mean()).mean(axis=1)"
    )
    assert lab.value("(ranking.total - expected).abs().max(skipna=False)") < 1e-12
    top = editor.get_by_role("option").first.locator(".rn-total")
    expect(top).to_have_text(f"{lab.value('expected.max()'):.3f}")

    lab.run("model = first.with_score('Failure', columns[0], 90)")
    expect(slider).to_have_value("90")
    expect(top).to_have_text(f"{lab.value('model.evaluate(table).total.max()'):.3f}")


def test_a_model_is_built_shaped_explained_and_exported(lab):
    view = lab.show("table = rn.datasets.culvert_inventory()\nw = rn.SwingWeightEditor(table)\nw")
    assert serious_findings(view) == []
    view.get_by_role("button", name="daily traffic").click()
    view.get_by_role("button", name="Log", exact=True).click()
    lab.until("isinstance(w.model.attribute('adt').function, rn.mcda.Log)")
    view.get_by_role("button", name="Add attribute").click()
    view.get_by_role("button", name="culvert condition").click()
    expect(view).to_contain_text("Satisfactory")
    expect(view.get_by_role("button", name="falls with it")).to_have_attribute(
        "aria-pressed", "true"
    )
    view.get_by_label("Swing score of culvert condition, typed").fill("80")
    lab.page.keyboard.press("Enter")
    lab.until("w.model.scenarios[0].swing('culvert_rating').score == 80")
    view.get_by_label("Move culvert condition").press("ArrowUp")
    lab.until("w.model.scenarios[0].swing('culvert_rating').score == 100")

    view.get_by_role("option").first.click()
    expect(view.locator(".rn-why")).to_contain_text("rank 1 of 3,000")
    assert serious_findings(view) == []
    with lab.page.expect_download() as download:
        view.get_by_role("button", name="Excel").click()
    download.value.save_as(lab.folder / "ranking.xlsx")
    exported = rn.read_table(lab.folder / "ranking.xlsx", index="structure_number")
    assert exported.index.tolist() == lab.value("w.ranking.index")


def test_up_means_riskier_in_a_falling_swing(lab):
    view = lab.show(
        "states = ['Good', 'Fair', 'Poor', 'Fair', 'Good'] * 2\n"
        "table = rn.with_meaning({'rating': range(10), 'state': states}, 'rating', worse='low')\n"
        "w = rn.SwingWeightEditor(table)\nw"
    )
    view.get_by_role("button", name="rating").click()
    view.get_by_role("button", name="Points").click()
    lab.until("isinstance(w.model.attribute('rating').function, rn.mcda.Piecewise)")
    handles = view.locator(".rn-handle")
    expect(handles).to_have_count(5)
    assert handles.first.bounding_box()["y"] < handles.last.bounding_box()["y"]
    handles.last.press("ArrowUp")
    lab.until("abs(w.ranking.total[9] - 0.05) < 1e-9")

    view.get_by_role("button", name="Add attribute").click()
    view.get_by_role("button", name="state", exact=True).click()
    expect(slider_in(view, "Risk of Poor")).to_have_value("1")
    lab.drag(slider_in(view, "Risk of Fair"), to=1)
    lab.until("w.model.contributions(table).state.round(2).tolist()[:3] == [0, 0.33, 0.33]")


def test_an_asset_selected_before_the_editor_is_shown_is_in_view(lab):
    view = lab.show(
        "table = rn.datasets.culvert_inventory()\n"
        "w = rn.SwingWeightEditor(table, rn.mcda.ValueModel.from_table(table, {'adt': 1}))\n"
        "w.selected = w.ranking.index[500]\nw"
    )
    expect(view.get_by_role("option", selected=True)).to_be_in_viewport()


def test_a_long_ranking_scrolls_to_its_end(lab):
    view = lab.show(
        "table = rn.datasets.culvert_inventory(100_000)\n"
        "w = rn.SwingWeightEditor(table, rn.mcda.ValueModel.from_table(table, {'adt': 1}))\nw"
    )
    view.get_by_role("listbox").evaluate("list => { list.scrollTop = list.scrollHeight }")
    expect(view.get_by_role("option").last).to_contain_text(lab.value("w.ranking.index[-1]"))
    expect(view.get_by_role("option").last).to_be_in_viewport()
