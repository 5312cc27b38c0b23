import sys

import pytest

import risknb as rn
from risknb.course import Student, grade


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def high_bridges(student):
    table = rn.datasets.inspected_bridges(500, student.seed)
    return (rn.attention.structural_class(table) == "High").sum()


def test_a_known_mistake_gets_its_own_hint_and_no_hint_gives_the_answer_away():
    me = Student("s1")
    assert me.check("5.2", 0.99)
    assert "total length" in me.check("5.2", 0.109).message
    assert "percentage" in me.check("5.2", 99).message
    assert "0.99" not in me.check("5.2", "much").message
    assert "waiting" in me.check("5.1", ...).message
    assert "one number" in me.check("5.1", [3]).message


def test_grading_checks_each_students_answers_on_their_own_data(tmp_path):
    first, second = Student("s1"), Student("../<b>s2")
    assert high_bridges(first) != high_bridges(second)
    for student in (first, second):
        student.check("5.1", high_bridges(first))
    Student("S1").check("5.2", 0.99)
    (tmp_path / "answers-cut.json").write_text("{")
    marks = grade(tmp_path)
    assert marks["right"].to_dict() == {
        "answers--b-s2.json": 0,
        "answers-cut.json": 0,
        "answers-s1.json": 2,
    }
    assert marks["5.2"].isna().tolist() == [True, True, False]
    assert "cut short" in marks["problem"]["answers-cut.json"]


def test_another_students_file_is_left_alone():
    Student("s1", "shared.json").check("5.2", 0.99)
    with pytest.raises(rn.RisknbError, match="answers of 's1'"):
        Student("s2", "shared.json").check("5.2", 0)
    assert rn.load("shared.json")["answers"] == {"5.2": 0.99}


def test_without_torch_a_tutorial_stops_with_one_line(cells, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    capsys.readouterr()
    assert not cells.shell.run_cell("rn.course.needs_torch()").success
    (line,) = capsys.readouterr().out.splitlines()
    assert "%pip install torch" in line
