"""Every widget: no work is lost, whatever the code does next."""

import json
import shutil

import pytest

import risknb as rn
from tests.test_saved_files import FOLDER
from tests.widgets.support import drawn, same, send


def run_main(cells, case, more=""):
    cells.run(f"w = {case.build.format(more)}", "main")
    return cells["w"]


def holds(cells, case, n):
    return cells[f"w.{case.input} == values[{n}]"]


def test_edits_outlive_the_kernel_and_can_still_be_undone(cells, case):
    old, first = cells["w"], cells[f"w.{case.input}"]
    assert drawn(old, "edits")["text"] is None
    send(old, *case.gesture(0))
    send(old, *case.gesture(1), final=False)
    cells.restart()
    new = run_main(cells, case)
    assert holds(cells, case, 0)
    assert new.set_aside.empty
    send(new, "undo")
    assert getattr(new, case.input) == first
    assert drawn(new, "edits")["text"] is None
    send(new, "redo")
    assert holds(cells, case, 0)


def test_the_notebook_does_not_keep_an_assignment(cells, case):
    cells.run(f"w.{case.input} = values[0]")
    cells.restart()
    assert not run_main(cells, case).edited


def test_a_new_assignment_takes_effect_and_sets_the_edit_aside(cells, case):
    send(cells["w"], *case.gesture(0))
    cells.run(f"w.{case.input} = values[1]", "assigns")
    assert holds(cells, case, 1)
    cells.restart()
    widget = run_main(cells, case)
    cells.run(f"w.{case.input} = values[1]", "assigns")
    assert holds(cells, case, 1)
    ((number, _, reason),) = drawn(widget, "edits")["aside"]
    assert "assignment" in reason
    send(widget, "restore", {"numbers": [number]})
    assert holds(cells, case, 0)
    assert widget.set_aside.empty


def test_an_edit_made_after_an_assignment_applies_again_when_the_cell_repeats_it(cells, case):
    assign = f"w.{case.input} = values[n]\nduring = w.{case.input}"
    cells.run("n = 1")
    cells.run(assign, "assigns")
    send(cells["w"], *case.gesture(0))
    result = cells[f"w.{case.result}"]
    cells.restart()
    run_main(cells, case)
    cells.run(assign, "assigns")
    assert cells["during == values[1]"]
    assert holds(cells, case, 0)
    assert same(cells[f"w.{case.result}"], result)
    cells.run("n = 2")
    cells.run(assign, "assigns")
    assert holds(cells, case, 2)
    assert len(cells["w"].set_aside) == 1


def test_after_run_all_undo_takes_back_the_last_edit_and_not_a_repeated_assignment(cells, case):
    assign = f"w.{case.input} = values[2]\nw.{case.input} = values[1]"
    cells.run(assign, "assigns")
    send(cells["w"], *case.gesture(0))
    cells.restart()
    widget = run_main(cells, case)
    cells.run(assign, "assigns")
    send(widget, "undo")
    assert holds(cells, case, 1)


def test_the_same_assignment_in_another_cell_is_a_new_one(cells, case):
    cells.run(f"w.{case.input} = values[1]")
    send(cells["w"], *case.gesture(0))
    cells.run(f"w.{case.input} = values[1]")
    assert holds(cells, case, 1)


def test_only_the_user_deletes_an_edit(cells, case):
    send(cells["w"], *case.gesture(0))
    cells.run("w.reset()")
    for _ in range(2):
        cells.restart()
        widget = run_main(cells, case)
        assert (widget.edited, len(widget.set_aside)) == (False, 1)
    send(widget, "discard", {"numbers": []})
    assert drawn(widget, "edits")["text"] is None
    widget.undo()
    widget.restore()
    assert holds(cells, case, 0)


def test_an_edit_outlasts_a_run_on_the_wrong_data(cells, case):
    send(cells["w"], *case.gesture(0))
    cells.run(case.other_data)
    run_main(cells, case)
    cells.restart()
    cells.run(case.setup)
    widget = run_main(cells, case)
    if case.name == "SwingWeightEditor":  # Its other data comes with another model, which won.
        widget.restore()
    assert holds(cells, case, 0)


def test_two_widgets_of_one_cell_keep_their_own_edits(cells, case):
    both = f"other = {case.build.format('')}\nw = {case.build.format('')}"
    cells.run(both, "both")
    send(cells["other"], *case.gesture(1))
    send(cells["w"], *case.gesture(0))
    cells.restart()
    cells.run(both, "both")
    assert cells[f"other.{case.input} == values[1]"]
    assert holds(cells, case, 0)


def test_an_edit_that_comes_back_as_the_argument_is_still_kept(cells, case):
    code = f"w = {case.build.format('')}\nw.bind({case.input}={case.argument!r});"
    cells.run(code, "main")
    send(cells["w"], *case.gesture(0))
    cells.run(code, "main")
    send(cells["w"], *case.gesture(1))
    cells.restart()
    cells.run(case.setup)
    cells.run(code, "main")
    assert holds(cells, case, 1)


def test_edits_go_on_after_the_widgets_code_is_pasted_into_its_cell(cells, case):
    send(cells["w"], *case.gesture(0))
    code = cells["w"].to_code()
    cells.run(code, "main")
    send(cells["w"], *case.gesture(1))
    cells.restart()
    cells.run(code, "main")
    assert holds(cells, case, 1)
    assert cells["w"].set_aside.empty


def test_remember_keeps_edits_and_assignments_in_any_cell(cells, case, tmp_path):
    build = "w = " + case.build.format(", remember='state.json'")
    cells.run(build)
    send(cells["w"], *case.gesture(0))
    send(cells["w"], *case.gesture(1), final=False)
    assert rn.load(tmp_path / "state.json")[case.input] == cells["values[0]"]
    assert not drawn(cells["w"], "edits")["needsHost"]
    cells.restart(save=False)
    cells.run(build)
    assert holds(cells, case, 0)
    assert "Restored from state.json" in cells["w"].notices[0]
    cells.run(f"w.{case.input} = values[2]")
    cells.restart(save=False)
    cells.run(build)
    assert holds(cells, case, 2)


def test_adding_remember_takes_the_edits_along(cells, case):
    send(cells["w"], *case.gesture(0))
    run_main(cells, case, ", remember='state.json'")
    cells.restart(save=False)
    run_main(cells, case, ", remember='state.json'")
    assert holds(cells, case, 0)


def test_two_widgets_on_one_file_erase_nothing(cells, case):
    build = case.build.format(", remember='state.json'")
    for name in "ab":
        cells.run(f"{name} = {build}", name)
    send(cells["a"], *case.gesture(0))
    send(cells["b"], *case.gesture(1))
    send(cells["a"], *case.gesture(2))
    cells.restart(save=False)
    for name in "ba":
        cells.run(f"{name} = {build}", name)
    assert cells[f"a.{case.input} == values[2] and b.{case.input} == values[1]"]


def test_a_state_of_format_1_is_restored_whole_and_goes_on(cells, case, tmp_path):
    file = shutil.copy(FOLDER / f"{case.name}-state.json", tmp_path / "state.json")
    stored = rn.load(file)
    widget = run_main(cells, case, ", remember='state.json'")
    assert {name: getattr(widget, name) for name in stored} == stored
    assert widget.edited
    assert widget.set_aside.empty
    send(widget, *case.gesture(3))
    edited = getattr(widget, case.input)
    assert edited != stored[case.input]
    cells.restart(save=False)
    assert getattr(run_main(cells, case, ", remember='state.json'"), case.input) == edited


def test_another_kind_of_file_is_reported_and_left(cells, case, tmp_path):
    file = tmp_path / "state.json"
    file.write_text(json.dumps({"notes": "mine"}))
    widget = run_main(cells, case, ", remember='state.json'")
    assert "left untouched" in widget.notices[0]
    send(widget, *case.gesture(1))
    assert json.loads(file.read_text()) == {"notes": "mine"}
    assert drawn(widget, "edits")["needsHost"]


def test_bind_refuses_the_widgets_own_data(cells, case):
    name = case.build.partition("(")[2].partition(",")[0]
    data = cells[name]
    with pytest.raises(rn.RisknbError, match="own data"):
        cells.run(f"w.bind({case.result}={name!r})")
    assert cells[name] is data
