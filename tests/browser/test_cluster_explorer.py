from playwright.sync_api import expect

from tests.browser.support import serious_findings


def test_k_columns_and_clusters_are_chosen_with_the_mouse(lab):
    view = lab.show("w = rn.ClusterExplorer(rn.datasets.culverts())\nw.bind(selection='rows')")
    view.locator('circle[data-k="4"]').click()
    expect(view.locator("tbody tr")).to_have_count(4)
    view.get_by_label("Select cluster 1").check()
    lab.until("rows.index.equals(w.clustering.labels.loc[lambda labels: labels == 1].index)")
    expect(view).to_contain_text(f"{lab.value('len(rows)')} rows selected")
    view.get_by_role("button", name="Columns").click()
    assert serious_findings(view) == []
    view.get_by_role("checkbox", name="basin").uncheck()
    expect(view.locator("circle[data-k]")).to_have_count(13)
    assert lab.value("['basin' in w.columns, w.k]") == [False, 4]


def test_a_dot_on_the_map_names_its_rows_and_selects_its_cluster(lab):
    view = lab.show("w = rn.ClusterExplorer({'a': [0, 0, 0, 9], 'b': [0, 0, 0, 9]}, k=2)\nw")
    canvas = view.locator(".rn-scatter canvas")
    x, y = view.locator(".rn-scatter g > path").first.evaluate(
        "leader => { const { x, y } = leader.getPointAtLength(0); return [x, y] }"
    )
    canvas.hover(position={"x": x, "y": y})
    expect(view).to_contain_text("Cluster 0: row 0 and 2 more just like it")
    canvas.click(position={"x": x, "y": y})
    lab.until("w.selection.index.tolist() == [0, 1, 2]")


def test_long_work_shows_progress_and_is_cancelled(lab):
    view = lab.show("w = rn.ClusterExplorer(rn.datasets.culvert_inventory(10_000))\nw")
    view.get_by_role("button", name="Columns").click()
    view.get_by_role("checkbox", name="spans").uncheck()
    view.get_by_role("button", name="Cancel").dispatch_event("click")
    expect(view.get_by_role("checkbox", name="spans")).to_be_checked()
    assert lab.value("'spans' in w.columns")


def test_a_code_is_settled_and_a_meaning_overruled_with_the_mouse(lab):
    table = "{'score': [-1, -1, 2, 3, 4, 7, 8, 9], 'age': [1, 2, 3, 4, 50, 60, 70, 80]}"
    view = lab.show(f"w = rn.ClusterExplorer({table})\nw")
    expect(view).to_contain_text("score is −1 in 2 rows")
    view.get_by_role("button", name="Treat as unknown").click()
    expect(view.locator(".rn-suspect")).to_have_count(0)
    view.get_by_role("button", name="Meanings").click()
    expect(view.get_by_label("Unknown codes of score")).to_have_value("-1")
    assert serious_findings(view) == []
    view.get_by_label("Worse end of score").select_option(label="Low")
    view.get_by_label("Unit of age").fill("years")
    view.get_by_label("Unit of age").press("Enter")
    expect(view.get_by_label("Cluster profiles")).to_contain_text("age (years)")
    lab.until(
        "w.meanings == {'score': {'unknown': (-1,), 'worse': 'low'}, 'age': {'unit': 'years'}}"
    )
