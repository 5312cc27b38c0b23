"""Edits, entry by entry, when the data and the code around them change."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest

import risknb as rn
from risknb.fragility.hidden import HiddenStates
from tests.widgets.support import drawn, send

TRIAGE = """
from sklearn.naive_bayes import GaussianNB
known = rn.datasets.inspected_bridges(200)
model = rn.attention.AveragedRules(GaussianNB()).fit(known)
table = known.drop(columns="defect_level").head(20)"""
PANEL = """
table = dict(a=[0, 1, 0, 1, 1, 0], b=[0, 1, 1, 1, 0, 0], c=[0, 0, 1, 1, 1, 0], d=[1, 0] * 3)
fit = lambda *arcs: rn.bayes.Network.fit(table, [tuple(arc) for arc in arcs])"""
EDITOR = """
from risknb.mcda import Ballot
table, paper = rn.datasets.culvert_clusters(), rn.datasets.culvert_model()"""
FLEET = """
import pandas as pd
table = pd.DataFrame({"site": ["east", "east", "west", "west"], "age": [1, 2, 3, 4]})
template = rn.datasets.four_component_structure()
fleet = lambda rows: rn.population.Inventory(rows, template, groups="site", ages="age")"""


def build(cells, call):
    """The widget that the cell "main" makes on a new kernel."""
    cells.restart()
    cells.run(f"w = rn.{call}", "main")
    return cells["w"]


def inspect(triage, **results):
    for row, result in results.items():
        send(triage, "inspect", {"row": int(row.removeprefix("row")), "result": result})


def hand_in(cells, editor, name):
    cells.run(f"Ballot({name!r}, paper, 'My reasons').save('ballot.json')")
    send(editor, "upload", {"files": [["ballot.json", Path("ballot.json").read_text()]]})


def test_an_inspection_follows_its_bridge_where_rows_are_only_numbered(cells):
    cells.run(f"{TRIAGE}\ntable = table.reset_index(drop=True)")
    inspect(build(cells, "AttentionTriage(model, table)"), row3="High", row7="Low", row9="Medium")
    cells.run("table.loc[9, 'spans'] += 1\nfewer = table.drop([0, 3]).reset_index(drop=True)")
    triage = build(cells, "AttentionTriage(model, fewer.assign(checked=True))")
    assert triage.inspections == {5: "Low"}
    assert triage.set_aside["edit"].tolist() == [
        "Inspections: row 3: High",
        "Inspections: row 9: Medium",
    ]
    triage.restore(triage.set_aside.index[1])
    assert triage.inspections == {5: "Low", 7: "Medium"}


def test_in_next_years_table_a_newer_finding_wins_visibly(cells):
    cells.run(TRIAGE)
    inspect(build(cells, "AttentionTriage(model, table)"), row1="High", row2="Low", row3="Medium")
    gone, worse, same = cells["table.index[1:4]"]
    cells.run(f"later = table.drop({gone!r})\nlater.loc[{worse!r}, 'defect_level'] = 'High'")
    triage = build(cells, "AttentionTriage(model, later, capacity=5)")
    assert triage.inspections == {same: "Medium"}
    assert triage.plan.loc[worse, "reason"] == "known poor"
    assert triage.set_aside["reason"].tolist() == [
        f"{gone} is not in the table.",
        f"The data has changed, and now has {worse}: High.",
    ]
    with pytest.raises(rn.RisknbError, match="stays set aside"):
        triage.restore()
    assert build(cells, "AttentionTriage(model, later)").inspections[worse] == "Low"


def test_undo_takes_back_a_what_if_before_an_inspection(cells):
    cells.run(TRIAGE)
    triage = build(cells, "AttentionTriage(model, table, selected=table.index[0])")
    inspect(triage, row0="High")
    send(triage, "suppose", {"field": "spans", "value": 19})
    send(triage, "undo")
    assert (triage.what_if, len(triage.inspections)) == ({}, 1)


@pytest.mark.parametrize("remember", ["", ", remember='work.json'"])
def test_a_newly_learned_network_keeps_only_what_was_edited(cells, remember):
    cells.run(PANEL)
    panel = build(cells, f"EvidencePanel(fit('ab', 'bc'){remember})")
    send(panel, "arc", {"parent": 1, "child": 0, "present": True})
    send(panel, "arc", {"parent": 2, "child": 3, "present": True})
    send(panel, "state", {"variable": 0, "state": 1})
    panel = build(cells, f"EvidencePanel(fit('ab', 'dc'), dict(b=0){remember})")
    assert set(panel.arcs) == {("b", "a"), ("d", "c")}
    assert panel.evidence == {"a": 1, "b": 0}
    ((edit, reason),) = panel.set_aside.to_numpy()
    assert edit == "Arcs: c → d added"
    assert "cycle" in reason


def test_a_cell_that_builds_on_the_widgets_own_value_repeats_itself(cells):
    cells.run(PANEL)
    panel = build(cells, "EvidencePanel(fit('ab'))")
    cells.run("w.evidence = w.evidence | {'a': 0}", "assigns")
    send(panel, "state", {"variable": 0, "state": 1})
    send(panel, "state", {"variable": 1, "state": 1})
    for _ in range(2):
        panel = build(cells, "EvidencePanel(fit('ab'))")
        cells.run("w.evidence = w.evidence | {'a': 0}", "assigns")
        assert panel.evidence == {"a": 1, "b": 1}
        assert panel.set_aside.empty


def test_an_empty_input_takes_what_its_variable_holds_and_the_edits_apply_to_that(cells):
    cells.run(f"{PANEL}\nknown = dict(a=0)")
    call = "EvidencePanel(fit('ab')).bind(evidence='known')"
    send(build(cells, call), "state", {"variable": 1, "state": 1})
    cells.run(f"w = rn.{call}", "main")
    assert cells["known"] == {"a": 0, "b": 1}
    cells.restart()
    cells.run("known = dict(c=0)")
    assert build(cells, call).evidence == {"c": 0, "b": 1}
    cells.run("notes = 'mine'")
    with pytest.raises(rn.RisknbError, match="already holds"):
        cells.run("w.bind(cases='notes')")
    assert cells["notes"] == "mine"


@pytest.mark.parametrize("remember", ["", ", remember='work.json'"])
def test_a_ballot_outlives_a_corrected_table_and_a_later_cells_ballots(cells, remember):
    cells.run(EDITOR)
    editor = build(cells, f"SwingWeightEditor(table, paper{remember})")
    cells.run("w.ballots = [Ballot('Works', paper)]", "assigns")
    hand_in(cells, editor, "Roads")
    cells.run("table.loc[1, 'basin'] += 1")
    editor = build(cells, f"SwingWeightEditor(table, paper, top=4{remember})")
    cells.run("w.ballots = [Ballot('Works', paper)]", "assigns")
    assert [ballot.name for ballot in editor.ballots] == ["Works", "Roads"]
    assert editor.top == 4


def test_unrevealed_ballots_are_kept_but_are_not_in_code_or_snapshots(cells):
    cells.run(EDITOR)
    editor = build(cells, "SwingWeightEditor(table, paper)")
    hand_in(cells, editor, "Roads")
    assert "My reasons" in drawn(editor, "edits")["text"]
    assert "My reasons" not in editor.to_code() + editor._repr_mimebundle_()[0]["text/html"]
    assert "not yet revealed" in editor.to_code()


def test_widgets_of_two_kinds_share_a_file_of_format_1(cells, tmp_path):
    released = {"format_version": 1, "kind": "EvidencePanel state"}
    content = {"evidence": {"a": 1, "gone": 0}}
    (tmp_path / "work.json").write_text(json.dumps(released | {"content": content}))
    cells.run(f"{PANEL}\n{EDITOR}")
    send(build(cells, "SwingWeightEditor(table, paper, remember='work.json')"), "set", {"top": 3})
    cells.run(PANEL)
    panel = build(cells, "EvidencePanel(fit('ab'), remember='work.json')")
    assert panel.evidence == {"a": 1}
    assert panel.set_aside["edit"].tolist() == ["Evidence: gone: 0"]


def test_edits_that_never_reached_the_file_are_set_aside(cells, tmp_path):
    cells.run(PANEL)
    panel = build(cells, "EvidencePanel(fit('ab'), remember='work.json')")
    send(panel, "state", {"variable": 0, "state": 1})
    sound = (tmp_path / "work.json").read_bytes()
    (tmp_path / "work.json").write_text("half a fi")
    send(panel, "state", {"variable": 1, "state": 1})
    assert "not saved" in panel.notices[0]
    (tmp_path / "work.json").write_bytes(sound)
    panel = build(cells, "EvidencePanel(fit('ab'), remember='work.json')")
    assert panel.set_aside["edit"].tolist() == ["Evidence: b: 1"]


def test_metadata_that_cannot_be_read_is_reported_and_never_replaced(cells):
    cells.run(PANEL)
    cells.metadata["main"] = {"EvidencePanel 1": '{"format_version": 99, "kind": 0, "content": 0}'}
    panel = build(cells, "EvidencePanel(fit('ab'))")
    send(panel, "state", {"variable": 0, "state": 1})
    assert "newer risknb" in panel.notices[0]
    assert drawn(panel, "edits")["place"] is None


@pytest.mark.parametrize("names", ["table", "table.set_axis(list('ABCD'))"])
def test_an_observation_stays_with_its_structure(cells, names):
    cells.run(f"{FLEET}\ntable = {names}")
    browser = build(cells, "HierarchyBrowser(fleet(table))")
    part = ("west", "S", str(cells["table.index[2]"]), "s1", "c1")
    send(browser, "belief", {"node": browser._nodes.position(part), "state": 0, "percent": 60})
    if names == "table":
        cells.run("later = table.iloc[1:].reset_index(drop=True)")
        expected = ("west", "S", "1", "s1", "c1")
    else:
        cells.run("later = table.assign(site='north', age=table.age + 1)")
        expected = ("north", "S", "C", "s1", "c1")
    assert list(build(cells, "HierarchyBrowser(fleet(later))").observations) == [expected]


def test_the_maps_selection_stays_with_its_events(cells):
    cells.run(
        "table = rn.datasets.earthquake_sequences(20)\n"
        "model = rn.fragility.DependentMarkov().fit(table)"
    )
    states = build(cells, "HiddenStateMap(model, table)")
    send(states, "select_state", {"state": 1})
    first = states.selection["sequence"].iloc[0]
    expected = states.selection.query("sequence != @first").reset_index(drop=True)
    cells.run(f"fewer = table[table.sequence != {first}].reset_index(drop=True)")
    states = build(cells, "HiddenStateMap(model, fewer)")
    cells.run("w.intensity = 0.3")
    pd.testing.assert_frame_equal(states.selection.reset_index(drop=True), expected)
    assert len(expected) > 0
    assert states.set_aside.empty


def test_a_selected_clusters_number_is_not_carried_over_to_other_clusters(cells):
    cells.run("table = rn.datasets.culverts()")
    send(build(cells, "ClusterExplorer(table, k=5)"), "select", {"clusters": [2]})
    assert build(cells, "ClusterExplorer(table, k=5)").selected == (2,)
    explorer = build(cells, "ClusterExplorer(table, k=6)")
    assert (explorer.selected, len(explorer.set_aside)) == ((), 1)


def test_events_that_are_edited_while_the_map_refits_show_at_once_and_are_kept(monkeypatch):
    table = rn.datasets.hidden_state_sequences(60)
    states = rn.HiddenStateMap(rn.fragility.DependentHMM(3).fit(table), table)
    go, refit, refits = threading.Event(), HiddenStates.with_states, []
    monkeypatch.setattr(
        HiddenStates, "with_states", lambda *given: (refits.append(go.wait()), refit(*given))[1]
    )
    try:
        send(states, "set", {"n_states": 2}, wait=False)
        send(states, "add_event", wait=False)
        send(states, "add_event", wait=False)
        send(states, "event", {"at": 0, "intensity": 0.5, "seen": 1}, wait=False)
        assert (len(states.events), states.n_states) == (2, 3)
    finally:
        go.set()
    assert states.transitions.shape == (2, 2)
    assert (states.events[0], len(states.events), len(refits)) == ((0.5, 1), 2, 1)


def test_undo_during_a_refit_takes_back_the_event_that_was_added_after_it(monkeypatch):
    table = rn.datasets.hidden_state_sequences(60)
    states = rn.HiddenStateMap(rn.fragility.DependentHMM(3).fit(table), table)
    go, refit = threading.Event(), HiddenStates.with_states
    monkeypatch.setattr(HiddenStates, "with_states", lambda *given: go.wait() and refit(*given))
    try:
        send(states, "set", {"n_states": 2}, wait=False)
        send(states, "add_event", wait=False)
        send(states, "undo", wait=False)
    finally:
        go.set()
    assert (states.transitions.shape, states.events) == ((2, 2), ())


def test_a_script_with_an_editor_that_follows_an_explorer_exits():
    script = (
        "import risknb as rn\n"
        "table, model = rn.datasets.culverts(), rn.datasets.culvert_model()\n"
        "rn.SwingWeightEditor(rn.ClusterExplorer(table), model).ranking"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=600)


@pytest.mark.parametrize(
    "numbered",
    ["{}.rename_axis('row')", "{}.reset_index()", "{}.assign(OBJECTID=lambda t: t.index + 1)"],
)
def test_an_inspection_follows_its_bridge_when_a_row_counter_starts_afresh(cells, numbered):
    cells.run(
        "bridges = rn.datasets.inspected_bridges(60)\n"
        "model = rn.attention.AveragedRules().fit(bridges)\n"
        "bridges = bridges.drop(columns='defect_level')"
    )
    build = f"w = rn.AttentionTriage(model, {numbered.format('bridges.reset_index(drop=True)')})"
    cells.run(build, "triage")
    send(cells["w"], "inspect", {"row": 5, "result": "High"})
    (before,) = cells["w"].inspections
    cells.restart()
    cells.run("bridges = bridges[1:]")
    cells.run(build, "triage")
    assert [int(label) for label in cells["w"].inspections] == [int(before) - 1]


def test_one_blank_identifier_loses_no_other_bridges_inspection(cells):
    cells.run(
        "bridges = rn.datasets.inspected_bridges(60)\n"
        "model = rn.attention.AveragedRules().fit(bridges)\n"
        "bridges = bridges.drop(columns='defect_level').reset_index()"
    )
    cells.run("w = rn.AttentionTriage(model, bridges)", "triage")
    send(cells["w"], "inspect", {"row": 5, "result": "High"})
    before = cells["w"].inspections
    cells.restart()
    cells.run("bridges.iloc[50, 0] = None")
    cells.run("w = rn.AttentionTriage(model, bridges)", "triage")
    assert cells["w"].inspections == before
