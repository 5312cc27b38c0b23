"""The editor on tables as people have them: with identifiers, names, codes and gaps."""

import numpy as np
import pandas as pd
import pytest

import risknb as rn
from risknb.mcda import Clipped, Rule, ValueModel
from tests.widgets.support import drawn, send

MAINS = pd.DataFrame(
    {
        "OBJECTID": range(1, 9),
        "MAIN_ID": [f"W-{number}" for number in range(11, 19)],
        "Street": [
            "Elm St",
            "Oak St",
            "King St",
            "Elm Ave",
            "Bay Rd",
            "Mill Ln",
            "Fir Rd",
            "Ash Rd",
        ],
        "latitude": np.linspace(43.1, 43.8, 8),
        "longitude": np.linspace(-80.8, -80.1, 8),
        "width_mm": [18, 24, 80_132, 96, 15, 36, 48, 30],
        "condition_score": [8, 7, 9, 2, -1, 6, 4, 10],
        "state": ["Good", "Fair", "Good", "Poor", None, "Fair", "Poor", "Good"],
        "is_lined": [True, False] * 4,
        "cost": [5, 4, 3, 6, 2, 1, None, 2],
    }
)
WIDTH, SCORE, STATE, LINED = 5, 6, 7, 8


def editor_with(column, **options):
    editor = rn.SwingWeightEditor(MAINS, **options)
    send(editor, "add_swing", {"scenario": None, "column": column})
    return editor


def click(editor, words):
    remedies = (each for r in drawn(editor, "ranking")["remarks"] for each in r["remedies"])
    _, gesture, details = next(each for each in remedies if each[0] == words)
    send(editor, gesture, details)
    assert editor.error is None


def listed(editor):
    return [row["name"] for row in drawn(editor, "ranking")["rows"]]


def test_the_first_view_offers_features_by_topic_with_condition_first():
    topics = drawn(rn.SwingWeightEditor(MAINS), "candidates")
    assert [(each["topic"], [c["name"] for c in each["columns"]]) for each in topics] == [
        ("Condition", ["condition score", "state"]),
        ("Size", ["width"]),
        ("Other numbers", ["cost"]),
        ("Yes or no", ["is lined"]),
    ]


def test_a_condition_added_by_mouse_puts_the_worst_first():
    assert listed(editor_with(STATE))[:2] == ["W-14", "W-17"]


def test_raising_a_state_makes_it_riskier_also_in_a_falling_swing():
    editor = editor_with(STATE)
    send(editor, "state", {"column": STATE, "state": 1, "value": 0.9, "falling": True})
    by_state = editor.ranking["total"].groupby(MAINS["state"]).first()
    assert by_state.to_dict() == pytest.approx({"Good": 0, "Fair": 0.9, "Poor": 1})


def test_an_unknown_direction_shows_both_ends_and_one_click_flips_it():
    editor = editor_with(SCORE)
    rising, falling = drawn(editor, "function")["ends"]
    assert (rising[0], falling[1]) == (["10", "W-18 Ash Rd"], ["2", "W-14 Elm Ave"])
    click(editor, "Low is worse")
    assert listed(editor)[-1] == "W-18"


def test_one_click_turns_a_code_into_an_unknown_for_the_model_and_the_rules():
    editor = editor_with(SCORE, rules=[Rule("condition_score", "<=", 3)])
    click(editor, "Low is worse")
    assert listed(editor)[0] == "W-15"
    click(editor, "Treat as unknown")
    ranking = editor.ranking.set_index("MAIN_ID")
    assert ranking.index[:2].tolist() == ranking.index[ranking["total"] >= 0.75].tolist()
    assert ranking.loc["W-15", ["total", "lowest", "highest"]].tolist() == pytest.approx(
        [3 / 7, 0, 1]
    )
    assert ranking.query("must_fix").index.tolist() == ["W-14"]
    with pytest.warns(rn.RisknbWarning, match="missing"):
        assert editor.model.evaluate(MAINS)["total"][4] == pytest.approx(3 / 7)
    click(editor, "List them")
    assert listed(editor) == ["W-15"]


def test_one_click_clips_a_scale_that_a_mistyped_number_has_set():
    editor = editor_with(WIDTH)
    click(editor, "Clip the scale")
    assert editor.model.attribute("width_mm").function == Clipped(15, 96)
    assert drawn(editor, "ranking")["remarks"] == []


def test_an_asset_has_one_identity_and_find_goes_through_its_namesakes(tmp_path):
    editor = editor_with(STATE, rules=[Rule("state", "==", "Poor")], cost="cost", budget=7)
    assert editor.ranking["MAIN_ID"].tolist() == listed(editor)
    assert drawn(editor, "ranking")["rows"][0]["beside"] == "Elm Ave"
    with pytest.warns(rn.RisknbWarning, match=r"no cost for 1 asset \('W-17'\)"):
        assert editor.funding["MAIN_ID"].tolist() == listed(editor)
    exported = pd.read_csv(editor.export(tmp_path / "ranking.csv"))
    assert exported.columns[:4].tolist() == ["MAIN_ID", "Street", "rank", "total"]
    assert exported["MAIN_ID"].tolist() == listed(editor)
    for expected in ("W-14", "W-11", "W-14"):
        send(editor, "find", {"text": "elm"})
        assert drawn(editor, "why")["name"] == expected
    editor.selected = "W-13"
    assert editor.selected == 2


def test_a_filter_narrows_the_ranking_and_changes_no_total():
    editor = editor_with(STATE)
    before = editor.ranking["total"]
    send(editor, "add_filter", {"column": LINED, "comparison": "==", "number": 1, "state": 1})
    assert listed(editor) == ["W-17", "W-15", "W-11", "W-13"]
    assert editor.ranking["rank"].tolist() == [1, 2, 3, 3]
    assert editor.ranking["total"].equals(before[editor.ranking.index])
    send(editor, "find", {"text": "Oak"})
    assert "passes the filter" in editor.error
    with pytest.raises(rn.RisknbError, match="No asset passes"):
        editor.where = [Rule("cost", ">", 99)]
    send(editor, "remove_filter", {"text": "is_lined is yes"})
    assert len(editor.ranking) == 8


def test_ticked_clusters_narrow_the_ranking():
    explorer = rn.ClusterExplorer(rn.datasets.culverts())
    editor = rn.SwingWeightEditor(explorer, rn.datasets.culvert_model())
    send(explorer, "select", {"clusters": [0, 2]})
    assert set(editor.ranking.index) == set(explorer.selection.index)
    assert set(editor.cluster_ranking.index) == {0, 2}
    assert drawn(editor, "about")["ticked"].startswith("Only clusters 0 and 2")
    explorer.selected = []
    assert len(editor.ranking) == 48


def test_the_list_marks_and_filters_the_funded_assets():
    editor = editor_with(STATE, cost="cost", budget=8)
    # 1 for 6 and 0.5 for 1 beat 0.5 for 4, 0.5 for 1 and the mean, 3/7, for 2.
    rows = editor._draw(frozen=True)["ranking"]["rows"]
    assert [row["name"] for row in rows if row["funded"]] == ["W-14", "W-16"]
    send(editor, "set", {"view": "funded"})
    assert listed(editor) == ["W-14", "W-16"]


def test_the_workbook_records_the_budget_the_rules_and_the_value_functions(tmp_path):
    model = ValueModel.from_table(MAINS, {"state": 1})
    rules = [Rule("state", "<=", "Fair")]
    editor = rn.SwingWeightEditor(MAINS, model, rules=rules, cost="cost", budget=8)
    book = pd.read_excel(editor.export(tmp_path / "plan.xlsx"), None, engine="openpyxl")
    settings = dict(book["Settings"].to_numpy())
    assert settings["must-fix rule"] == "state ≤ Fair"
    assert [settings[name] for name in ("budget", "spent", "shortfall")] == [8, 7, 3]
    assert settings["must-fix, but has no cost"] == "W-17"
    risks = book["Value functions"].set_index("entry")["risk"]
    assert risks.to_dict() == {"Poor": 1, "Fair": 0.5, "Good": 0}
    assert (
        book["Ranking"].set_index("MAIN_ID").loc["W-12", "outcome"] == "must-fix, beyond the budget"
    )


def test_the_editors_own_export_is_not_taken_for_features(tmp_path):
    editor = editor_with(STATE, cost="cost", budget=8)
    exported = rn.read_table(
        editor.export(tmp_path / "ranking.xlsx"), keep_codes=["condition_score"]
    )
    roles = rn.meanings(exported)["role"]
    features = roles.index[roles.isin(["measure", "condition"])].tolist()
    assert features == ["width_mm", "condition_score", "state", "is_lined", "cost_"]
