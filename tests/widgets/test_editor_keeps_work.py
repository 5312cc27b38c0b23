"""The editor's weights, rules and ballots, through reruns and restarts."""

import json
import re
from pathlib import Path

import pytest

import risknb as rn
from risknb.mcda import Log, Rule
from tests.widgets.support import drawn, send

TABLE = """
import pandas as pd
table = pd.DataFrame(
    dict(age=[10, 8, 6, 0, None], traffic=[1, 6, 10, 9, 2], cost=[9, 4, 3, 5, 2]), list("abcde")
)"""
BUILD = "w = rn.SwingWeightEditor(table, rn.mcda.ValueModel.from_table(table, {}){})"
SCORES = "dict(age=100, traffic=20)"


def build(cells, scores=SCORES, more=""):
    cells.run(BUILD.format(scores, more), "editor")
    return cells["w"]


@pytest.fixture
def editor(cells):
    cells.run(TABLE)
    return build(cells)


def hand_in(editor, name, score, scenario="Failure"):
    columns = drawn(editor, "tree")["scenarios"][0]["swings"]
    scores = {str(swing["column"]): score + at for at, swing in enumerate(columns)}
    form = {scenario: {"rating": 50, "scores": scores}}
    details = {"name": name, "note": f"secret of {name}", "scenarios": form, "file": False}
    send(editor, "ballot", details)
    assert editor.error is None


def names(editor):
    return [ballot.name for ballot in editor.ballots]


def test_a_model_built_by_mouse_is_the_same_after_a_restart(cells):
    cells.run(TABLE)
    cells.run("w = rn.SwingWeightEditor(table)", "editor")
    for gesture, details in [
        ("add_swing", {"scenario": None, "column": 0}),
        ("add_swing", {"scenario": "Failure", "column": 1}),
        ("shape", {"column": 1, "shape": "log"}),
        ("add_scenario", {"like": "Failure"}),
        ("rename", {"scenario": "Failure", "name": "Collapse"}),
        ("order", {"scenario": "Collapse", "columns": [1, 0], "centroid": False}),
        ("remove_swing", {"scenario": "Scenario 2", "column": 0}),
        ("swing", {"scenario": "Collapse", "column": 0, "falling": True}),
        ("gaps", {"column": 0, "gaps": "worst"}),
    ]:
        send(cells["w"], gesture, details)
        assert cells["w"].error is None
    before = cells["w"].model
    cells.restart()
    cells.run("w = rn.SwingWeightEditor(table)", "editor")
    assert cells["w"].model == before
    assert cells["w"].set_aside.empty


def test_only_what_was_edited_returns_over_a_new_model(cells, editor):
    send(editor, "score", {"scenario": "Failure", "column": 1, "score": 70})
    send(editor, "shape", {"column": 1, "shape": "log"})
    cells.restart()
    cells.run("table.loc['b', 'age'] = 2")
    editor = build(cells, "dict(age=90, traffic=20, cost=10)")
    assert [swing.score for swing in editor.model.scenarios[0].swings] == [90, 70, 10]
    assert editor.model.attribute("traffic").function == Log(1, 10)
    assert editor.model.attribute("age").mean == pytest.approx(0.45)
    assert editor.set_aside.empty


def test_a_score_that_the_code_now_sets_or_drops_is_set_aside_in_words(cells, editor):
    send(editor, "score", {"scenario": "Failure", "column": 1, "score": 70})
    editor = build(cells, "dict(age=100, traffic=35)")
    assert editor.model.scenario("Failure").swing("traffic").score == 35
    assert editor.set_aside["edit"].tolist() == ["Model: score of traffic in Failure: 70"]
    editor = build(cells, "dict(age=100)")
    with pytest.raises(rn.RisknbError, match="stays set aside"):
        editor.restore()
    assert len(editor.set_aside) == 1


@pytest.mark.parametrize("more", ["", ", remember='meeting.json'"])
def test_three_ballots_outlast_a_corrected_cell(cells, more):
    cells.run(TABLE)
    editor = build(cells, more=more)
    for at, name in enumerate(["works", "roads", "money"]):
        hand_in(editor, name, 10 + 30 * at)
    cells.restart(save=not more)
    cells.run("table.loc['a', 'age'] = 11")
    editor = build(cells, more=more)
    editor.revealed = True
    assert names(editor.consensus) == ["works", "roads", "money"]


def test_a_new_budget_applies_and_the_rest_returns(cells):
    cells.run(TABLE)
    editor = build(cells, more=", cost='cost', budget=5, remember='plan.json'")
    send(editor, "add_rule", {"column": 0, "comparison": ">", "number": 9, "state": None})
    send(editor, "set", {"budget": 6})
    cells.restart(save=False)
    editor = build(cells, more=", cost='cost', budget=12, remember='plan.json'")
    assert (editor.budget, editor.rules) == (12, (Rule("age", ">", 9),))


def test_renaming_a_scenario_changes_only_its_label(cells, editor):
    hand_in(editor, "works", 10)
    send(editor, "rename", {"scenario": "Failure", "name": "Collapse"})
    hand_in(editor, "roads", 60, "Collapse")
    cells.restart()
    editor = build(cells, "dict(age=80, traffic=20)")
    editor.revealed = True
    assert editor.model.weights.to_dict() == {"Collapse": {"age": 0.8, "traffic": 0.2}}
    assert names(editor.consensus) == ["works", "roads"]
    assert set(editor.consensus.weights.index.get_level_values("scenario")) == {"Collapse"}


@pytest.mark.parametrize("remember", [False, True])
def test_a_ballot_handed_in_during_tutorial_1b_outlasts_run_all(cells, recwarn, remember):
    file = Path(__file__).parents[2] / "tutorials" / "01b-workshop.ipynb"
    notebook = json.loads(file.read_text(encoding="utf-8"))["cells"]
    sources = ["".join(cell["source"]) for cell in notebook if cell["cell_type"] == "code"]
    lesson = sources[: next(at for at, text in enumerate(sources) if "Student(" in text)]

    def run_all():
        for at, source in enumerate(lesson):
            kept = source.replace("top=20)", "top=20, remember='meeting.json')")
            cells.run(kept if remember else source, f"lesson-{at}")
        return cells["editor"]

    hand_in(editor := run_all(), "me", 40)
    before = editor.model
    for _ in range(2):
        cells.restart(save=not remember)
        editor = run_all()
        assert sorted(names(editor)) == ["Maintenance", "Traffic", "me"]
        assert (editor.sealed, editor.model) == (("me",), before)


def test_a_ballot_that_comes_after_a_reveal_waits_for_the_next(editor):
    hand_in(editor, "works", 10)
    send(editor, "set", {"revealed": True})
    hand_in(editor, "roads", 60)
    assert names(editor.consensus) == ["works"]
    assert "roads" not in editor.to_code()
    editor.revealed = True  # As a cell does that is run again.
    assert names(editor.consensus) == ["works"]
    send(editor, "set", {"revealed": True, "sealed": []})
    assert names(editor.consensus) == ["works", "roads"]


def test_a_ballot_that_is_handed_in_twice_counts_once(editor):
    hand_in(editor, "works", 10)
    hand_in(editor, "works", 10)
    assert names(editor) == ["works"]


def test_only_the_notebooks_metadata_holds_unrevealed_ballots(cells, editor, tmp_path):
    editor.workshop = "stakeholders"
    hand_in(editor, "Zebedee", 10)

    def shared():
        page = rn.report(editor, path=tmp_path / "report.html").read_text(encoding="utf-8")
        page += editor.to_html(tmp_path / "page.html").read_text(encoding="utf-8")
        return re.sub(r"base64,[\w+/=]+", "", page) + editor.to_code()

    assert "Zebedee" not in shared()
    assert "ballots" in editor.to_code().partition("#")[2]
    assert "secret of Zebedee" in drawn(editor, "edits")["text"]
    send(editor, "set", {"revealed": True})
    assert shared().count("secret of Zebedee") >= 3


def built_by_mouse(cells, change):
    """An editor with two attributes, after a restart on a table that `change` has altered."""
    cells.run(TABLE + "\ntable['state'] = ['Good', 'Fair', 'Poor', 'Good', 'Good']")
    cells.run("w = rn.SwingWeightEditor(table)", "editor")
    send(cells["w"], "add_swing", {"scenario": None, "column": 3})
    send(cells["w"], "add_swing", {"scenario": "Failure", "column": 1})
    cells.restart()
    cells.run(change)
    cells.run("w = rn.SwingWeightEditor(table)", "editor")
    return cells["w"]


def test_scales_that_nobody_edited_follow_new_data(cells):
    editor = built_by_mouse(cells, "table.loc['e', ['state', 'traffic']] = 'Very poor', 21")
    assert editor.ranking["total"]["e"] == pytest.approx(1)
    assert editor.model.attribute("traffic").function.scale == (1, 21)
    assert editor.set_aside.empty


def test_a_model_outlasts_the_column_that_it_was_begun_with(cells):
    editor = built_by_mouse(cells, "del table['state']")
    assert [swing.column for swing in editor.model.scenario("Failure").swings] == ["traffic"]
    assert "state" in editor.set_aside["edit"].item()


@pytest.mark.parametrize("lines", ["ba", "b", "c"])
def test_edits_stay_with_their_widget_when_a_cells_lines_move(cells, lines):
    def run(names):
        cells.run("\n".join(name + BUILD.format(SCORES, "")[1:] for name in names), "editors")

    cells.run(TABLE)
    run("b" if lines == "c" else "ab")
    if lines != "c":
        hand_in(cells["a"], "for a", 10)
    hand_in(cells["b"], "for b", 20)
    cells.restart()
    run(lines)
    assert names(cells[lines[0]]) == ["for b"]
