"""Every widget: bound variables, and cells that are run again."""

import pytest

import risknb as rn
from tests.widgets.support import same, send


@pytest.fixture
def bound(cells, case):
    code = f"w = {case.build.format('')}\nw.bind({case.input}='given', {case.result}='result');"
    cells.run(code, "main")
    return code


def test_variables_follow_a_gesture(cells, case, bound):
    first = cells["result"]
    send(cells["w"], *case.gesture(0))
    assert cells["given == values[0]"]
    assert same(cells["result"], cells[f"w.{case.result}"])
    assert not same(cells["result"], first)


def test_an_assignment_reaches_the_widget_when_the_cell_ends(cells, case, bound):
    cells.run(f"given = values[1]\nduring = w.{case.input}")
    assert cells[f"during != w.{case.input} == values[1]"]
    assert same(cells["result"], cells[f"w.{case.result}"])


def test_setting_an_input_rebinds_within_the_cell(cells, case, bound):
    cells.run(f"w.{case.input} = values[2]\nduring = result")
    assert same(cells["during"], cells[f"w.{case.result}"])


def test_a_gesture_never_rebinds_under_a_running_cell(cells, case, bound):
    cells.shell.user_ns["drag"] = lambda: send(cells["w"], *case.gesture(0))
    cells.run("before = result\ndrag()\nunchanged = result is before")
    assert cells["unchanged and given == values[0]"]
    assert same(cells["result"], cells[f"w.{case.result}"])


@pytest.mark.parametrize("name", ["given", "result"])
def test_a_users_object_survives_and_the_name_is_released(cells, case, bound, name):
    with pytest.warns(rn.RisknbWarning, match=f"'{name}' no longer follows"):
        cells.run(f"mine = {name} = ['my own work']")
    send(cells["w"], *case.gesture(0))
    assert cells[f"{name} is mine"]
    assert f"'{name}' no longer follows" in cells["w"].notices[0]


def test_unbind_leaves_the_last_value(cells, case, bound):
    cells.run("w.unbind('result')\nlast = result")
    send(cells["w"], *case.gesture(0))
    assert cells["result is last and given == values[0]"]


def test_a_rerun_with_equal_arguments_keeps_the_gestures(cells, case, bound):
    first = cells["given"]
    send(cells["w"], *case.gesture(0))
    cells.run(case.setup)
    cells.run(bound, "main")
    assert cells[f"given == w.{case.input} == values[0] and w.edited"]
    send(cells["w"], *case.gesture(1))
    assert cells["given == values[1]"]
    send(cells["w"], "reset")
    assert cells["given"] == first


def test_changed_arguments_win_and_one_undo_brings_the_old_state_back(cells, case, bound):
    send(cells["w"], *case.gesture(0))
    cells.run(f"{case.argument} = values[1]")
    cells.run(bound, "main")
    assert cells["given == values[1] and not w.edited"]
    assert "goes first" in cells["w"].set_aside["reason"].iloc[0]
    cells.run("w.undo()")
    assert cells["given == values[0]"]


def test_a_binding_made_in_another_cell_survives_a_rerun(cells, case):
    cells.run(f"w.bind({case.result}='result');")
    cells.run(f"w = {case.build.format('')}", "main")
    send(cells["w"], *case.gesture(0))
    assert same(cells["result"], cells[f"w.{case.result}"])
