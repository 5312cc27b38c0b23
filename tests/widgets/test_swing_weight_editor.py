import numpy as np
import openpyxl
import pandas as pd
import pytest

import risknb as rn
from risknb.mcda import Clipped, Log, Piecewise, ValueModel
from tests.widgets.support import drawn, send

CLUSTERS, PAPER = rn.datasets.culvert_clusters(), rn.datasets.culvert_model()


def test_it_draws_the_papers_ranking_and_words_the_swings():
    editor = rn.SwingWeightEditor(CLUSTERS, PAPER)
    expected = PAPER.evaluate(CLUSTERS).sort_values("rank")
    pd.testing.assert_frame_equal(
        editor.ranking[expected.columns], expected, check_index_type=False
    )
    ranking = drawn(editor, "ranking")
    assert [row["name"] for row in ranking["rows"]] == [f"cluster {n}" for n in expected.index]
    assert sum(row["dominated"] for row in ranking["rows"]) == 9
    ends = [sum(row["parts"]) + ranking["baseline"] for row in ranking["rows"]]
    np.testing.assert_allclose(ends, expected["total"], atol=3e-4)
    words = [swing["words"] for swing in drawn(editor, "tree")["scenarios"][0]["swings"]]
    assert words[:2] == ["no levee → levee", "rake → no rake"]


def test_rank_changes_count_from_the_start_of_a_drag():
    editor = rn.SwingWeightEditor(CLUSTERS, PAPER)
    before = editor.ranking["rank"]
    for rating in (200, 400):
        send(editor, "rating", {"scenario": "FS4", "rating": rating}, final=False)
    moves = (before - editor.ranking["rank"])[editor.ranking.index]
    assert [row["move"] for row in drawn(editor, "ranking")["rows"]] == moves.tolist()


def test_a_click_says_why():
    editor = rn.SwingWeightEditor(CLUSTERS, PAPER)
    send(editor, "select", {"row": 2})
    why = drawn(editor, "why")
    assert (editor.selected, why["standing"]) == (3, "rank 10 of 15")
    adds = PAPER.contributions(CLUSTERS).loc[3].drop("baseline")
    np.testing.assert_allclose([line["adds"] for line in why["lines"]], adds)
    assert "dominated: cluster 7" in why["sentences"][1]


def test_a_model_is_built_from_a_bare_table():
    table = pd.DataFrame({"year": [1950, 2000, 1975], "kind": ["steel", "wood", "steel"]})
    editor = rn.SwingWeightEditor(table)
    assert editor.ranking["rank"].isna().all()
    send(editor, "add_swing", {"scenario": None, "column": 0})
    send(editor, "swing", {"scenario": "Failure", "column": 0, "falling": True})
    send(editor, "add_swing", {"scenario": "Failure", "column": 1})
    send(editor, "state", {"column": 1, "state": 1, "value": 1})
    np.testing.assert_allclose(editor.ranking["total"].sort_index(), [2 / 3, 1 / 3, 1 / 3])
    send(editor, "add_scenario", {"like": "Failure"})
    send(editor, "rename", {"scenario": "Scenario 2", "name": "Scour"})
    send(editor, "remove_swing", {"scenario": "Scour", "column": 0})
    assert editor.model.weights["Scour"].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("shape", "kind"), [("log", Log), ("clipped", Clipped), ("piecewise", Piecewise)]
)
def test_an_outlier_shows_and_another_shape_is_one_gesture_away(shape, kind):
    table = pd.DataFrame({"length_m": [*range(1, 200), 24_400]})
    editor = rn.SwingWeightEditor(table, ValueModel.from_table(table, {"length_m": 100}))
    assert drawn(editor, "tree")["scenarios"][0]["swings"][0]["crowded"]
    send(editor, "open", {"column": 0})
    bins = drawn(editor, "function")["bins"]
    assert (bins[0], bins[-1]) == (199, 1)
    send(editor, "shape", {"column": 0, "shape": shape})
    assert type(editor.model.attribute("length_m").function) is kind


def test_widening_a_scale_says_that_the_scores_were_rescaled():
    editor = rn.SwingWeightEditor(CLUSTERS, PAPER)
    send(editor, "scale", {"column": 5, "low": 0.04, "high": 145.36})
    assert "2 times as much" in editor.notices[0]
    assert editor.ranking.index.tolist()[:5] == [7, 15, 2, 10, 1]


def test_the_browser_gets_only_a_window_of_a_long_ranking():
    table = rn.datasets.culvert_inventory(20_000)
    editor = rn.SwingWeightEditor(table, ValueModel.from_table(table, {"adt": 1, "spans": 1}))
    send(editor, "find", {"text": "gen-12345"})
    ranking = drawn(editor, "ranking")
    shown = [row["name"] for row in ranking["rows"]]
    assert "GEN-12345" in shown
    assert shown == editor.ranking.index[ranking["start"] :][:24].tolist()


def test_it_follows_an_explorer_and_keeps_its_model(cells):
    cells.run("explorer = rn.ClusterExplorer(rn.datasets.culverts())", "first")
    cells.run("editor = rn.SwingWeightEditor(explorer, rn.datasets.culvert_model())")
    cells.run("editor.bind(cluster_ranking='clusters');")
    editor = cells["editor"]
    send(cells["explorer"], "set", {"k": 5})
    assert (len(cells["clusters"]), len(editor.ranking), editor.model) == (5, 48, PAPER)
    assert editor.ranking["cluster"].sort_index().equals(cells["explorer.clustering.labels"])
    cells.run("explorer = rn.ClusterExplorer(rn.datasets.culverts(), k=3)", "first")
    assert "was replaced" in editor.notices[0]


def test_the_export_has_ranks_flags_and_the_assets_own_text(tmp_path):
    table = pd.DataFrame({"=1+1": [1, None, 3], "total": ["=A1", "b", "c"]}, ["007", "008", "009"])
    editor = rn.SwingWeightEditor(table, ValueModel.from_table(table, {"=1+1": 1}))
    sheet = openpyxl.load_workbook(editor.export(tmp_path / "ranking.xlsx")).active
    assert list(sheet.values) == [
        (
            "row",
            "rank",
            "total",
            "Failure",
            "lowest",
            "highest",
            "needs_data",
            "flags",
            "=1+1",
            "total_",
        ),
        ("009", 1, 1, 1, 1, 1, False, "", 3, "c"),
        ("008", 2, 0.5, 0.5, 0, 1, True, "=1+1 missing, counted as mean", None, "b"),
        ("007", 3, 0, 0, 0, 0, False, "", 1, "=A1"),
    ]
    assert all(cell.data_type != "f" for row in sheet for cell in row)
