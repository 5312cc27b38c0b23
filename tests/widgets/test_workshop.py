import threading
import time

import pandas as pd
import pytest

import risknb as rn
from risknb.mcda import Ballot, Cost, Log, Rule, ValueModel
from tests.widgets.support import drawn, send

TABLE = pd.DataFrame(
    {
        "age": [10, 8, 6, 0, 2],
        "traffic": [0, 6, 10, 9, 1],
        "condition": ["Fair", "Fair", "Good", "Good", "Poor"],
        "cost": [9, 4, 3, None, 2],
    },
    index=list("abcde"),
)
MODEL = ValueModel.from_table(TABLE, {"age": 100, "traffic": 20})


def analysis(editor, part="analysis"):
    deadline = time.monotonic() + 60
    while (found := drawn(editor, part))["stale"] and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (found["stale"], found["error"]) == (False, None)
    return found["value"]


def drag(editor, score, final):
    send(editor, "score", {"scenario": "Failure", "column": 1, "score": score}, final=final)


def test_slow_work_waits_for_the_end_of_a_drag(cells, monkeypatch):
    cells.shell.user_ns["w"] = editor = rn.SwingWeightEditor(TABLE, MODEL, top=1)
    cells.run("w.workshop = 'stability'\nw.bind(stability='ranges');")
    # a leads b while 100 × (1 − 0.8) > 0.6 × the score of traffic.
    assert analysis(editor)["rows"][1]["high"] == pytest.approx(100 / 3)
    before, seen, threads = cells["ranges"], [], []
    editor.observe(seen.append, "stability")
    pictures = "risknb.widgets.swing_weight_editor.workshop_pictures.stability"
    monkeypatch.setattr(pictures, lambda *_: threads.append(threading.current_thread()) or before)
    for score in (30, 40, 50):
        drag(editor, score, final=False)
    assert drawn(editor, "analysis")["stale"]
    assert (cells["ranges"] is before, seen, threads) == (True, [], [])
    drag(editor, 50, final=True)
    analysis(editor)
    assert cells["ranges"]["score"].tolist() == [100, 50]
    assert len(seen) == len(threads) == 1
    assert threads[0] is not threading.current_thread()


def test_the_smallest_change_is_told_and_can_be_tried():
    editor = rn.SwingWeightEditor(TABLE, MODEL, top=1)
    editor.update(workshop="stability", selected="b")
    assert "traffic 16.7% → 25.0%" in analysis(editor, "reach")
    send(editor, "reach", {"row": 1})
    assert editor.ranking.index[0] == "b"


def test_a_rule_lists_an_asset_and_funds_it_first():
    editor = rn.SwingWeightEditor(TABLE, MODEL, top=2, cost="cost", budget=11)
    send(editor, "add_rule", {"column": 2, "comparison": "==", "number": 2, "state": 2})
    assert editor.rules == (Rule("condition", "==", "Poor"),)
    assert editor.ranking.query("listed").index.tolist() == ["a", "b", "e"]
    funding = editor.funding
    assert [set(funding.query(name).index) for name in ("funded", "top_down", "unpriced")] == [
        set("bce"),
        set("ae"),
        set("d"),
    ]
    editor.update(workshop="budget", budget=1)
    problems = analysis(editor)["problems"]
    assert "costs 2, which is 1 more" in problems[0]
    assert "1 asset ('d')" in problems[1]
    with pytest.warns(rn.RisknbWarning, match="1 more than the budget"):
        assert not editor.funding["funded"].any()


def test_ballots_reach_neither_the_screen_nor_the_export_until_revealed(tmp_path):
    editor = rn.SwingWeightEditor(TABLE, MODEL, top=2)
    editor.workshop = "stakeholders"
    scenarios = {"Failure": {"rating": 50, "scores": {"0": 13, "1": 97}}}
    send(
        editor, "ballot", {"name": "roads", "note": "secret", "scenarios": scenarios, "file": False}
    )
    assert (editor.model, editor.consensus, analysis(editor)) == (MODEL, None, None)
    assert "secret" not in editor.to_html(tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Notes" not in pd.read_excel(editor.export(tmp_path / "a.xlsx"), None, engine="openpyxl")
    editor.revealed = True
    assert analysis(editor)["people"] == [["roads", "secret"]]
    send(editor, "pool")
    assert editor.model.weights["Failure"].tolist() == pytest.approx([13 / 110, 97 / 110])


@pytest.mark.parametrize(
    ("scenario", "columns"), [("Flood", "01"), ("Failure", "0"), ("Failure", "012")]
)
def test_a_ballot_filled_in_for_an_earlier_model_is_handed_back(scenario, columns):
    editor = rn.SwingWeightEditor(TABLE, MODEL)
    scenarios = {scenario: {"rating": 50, "scores": dict.fromkeys(columns, 40)}}
    send(editor, "ballot", {"name": "roads", "note": "", "scenarios": scenarios, "file": False})
    assert editor.error.startswith("The model has just changed")
    assert editor.ballots == ()


def test_ballots_come_from_files_and_one_on_another_scale_is_left_out(tmp_path):
    file = Ballot("works", MODEL).save(tmp_path / "works.json")
    other = Ballot("wide", MODEL.with_function("age", Log(0, 99)))
    editor = rn.SwingWeightEditor(TABLE, MODEL, ballots=[file, other], revealed=True)
    editor.workshop = "stakeholders"
    assert drawn(editor, "workshop")["ballots"] == [["works", True], ["wide", False]]
    assert editor.consensus.ballots == (Ballot("works", MODEL),)
    send(editor, "upload", {"files": [["m.json", MODEL.save(tmp_path / "m.json").read_text()]]})
    assert "m.json holds a value model, not a ballot" in editor.error


def test_to_code_rebuilds_a_workshop(cells):
    cells.shell.user_ns["table"] = TABLE
    cells.run("w = rn.SwingWeightEditor(table)")
    inputs = {
        "model": MODEL,
        "rules": (Rule("age", ">", 3),),
        "cost": Cost(None, 5),
        "budget": 0,
        "ballots": (Ballot("a'b", MODEL, "line\nbreak"),),
        "revealed": True,
        "uncertainty": "order",
    }
    old = cells["w"]
    old.update(**inputs)
    cells.run(old.to_code())
    assert cells["w"] is not old
    assert {name: getattr(cells["w"], name) for name in inputs} == inputs


def test_a_change_between_two_directions_of_one_attribute_is_spelt_out():
    clusters, paper = rn.datasets.culvert_clusters(), rn.datasets.culvert_model()
    editor = rn.SwingWeightEditor(clusters, paper, selected=10)
    editor.workshop = "stability"
    words = editor._draw(frozen=True)["reach"]["value"]
    assert "rake (where it lowers the risk)" in words
    assert "rake (where it raises the risk)" in words
    change = paper.smallest_change(clusters, 10, top=2)
    steps = change.weights["after"] - change.weights["before"]
    assert steps.abs().sum() / 2 == pytest.approx(change.moved)
