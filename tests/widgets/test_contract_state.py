"""Every widget: Python owns the state, and errors show."""

import gc
import threading
import weakref
from collections.abc import Mapping

import pytest
import traitlets

import risknb as rn
from risknb.widgets.base import Widget
from tests.widgets.cases import CASES, HOSTILE
from tests.widgets.support import as_frame, drawn, same, send


def test_every_widget_has_a_case():
    public = {name: getattr(rn, name) for name in rn.__all__}
    widgets = [name for name, it in public.items() if isinstance(it, type) and Widget in it.mro()]
    assert sorted(widgets) == sorted(case.name for case in CASES)


def test_code_and_mouse_reach_the_same_result(cells, case):
    first = cells[f"w.{case.result}"]
    cells.run(f"other = {case.build.format('')}\nother.{case.input} = values[0]")
    send(cells["w"], *case.gesture(0))
    assert cells[f"w.{case.input} == values[0]"]
    assert same(cells[f"w.{case.result}"], cells[f"other.{case.result}"])
    assert not same(cells[f"w.{case.result}"], first)


def test_inputs_are_immutable_and_results_read_only(cells, case):
    widget = cells["w"]
    assert {getattr(widget, name) for name in widget._inputs}  # Only immutable values hash.
    with pytest.raises(rn.RisknbError, match="is a result"):
        setattr(widget, case.result, None)


def test_editing_a_result_or_the_table_changes_nothing(cells, case):
    before = as_frame(cells[f"w.{case.result}"]).copy()
    result = cells[f"w.{case.result}"]
    if isinstance(result, Mapping):
        for series in result.values():
            series.iloc[:] = 0
    else:
        edited = as_frame(result)
        for at in range(edited.shape[1]):
            edited.iloc[:, at] = edited.iloc[::-1, at].array
    cells.run(f"table.iloc[:, -1] = table.iloc[0, -1]\nw.{case.input} = values[0]\nw.undo()")
    assert same(cells[f"w.{case.result}"], before)


def test_observe_and_link(cells, case):
    widget, changes = cells["w"], []
    cells.run(f"other = {case.build.format('')}")
    traitlets.link((widget, case.input), (cells["other"], case.input))
    widget.observe(changes.append, [case.input, case.result])
    send(widget, *case.gesture(0))
    assert [change.name for change in changes] == [case.input, case.result]
    assert same(changes[1].new, getattr(widget, case.result))
    assert cells[f"other.{case.input} == values[0]"]
    cells.run(f"other.{case.input} = values[1]")
    assert cells[f"w.{case.input} == values[1]"]


def test_a_misspelt_keyword_is_refused(cells, case):
    with pytest.raises(TypeError, match="remembr"):
        cells[case.build.format(", remembr='a.json'")]
    with pytest.raises(rn.RisknbError, match=f"Did you mean '{case.result}'"):
        cells["w"].bind(**{case.result[:-1]: "x"})


def test_a_drag_is_one_step_of_undo(cells, case):
    widget, first = cells["w"], cells[f"w.{case.input}"]
    for n in range(4):
        send(widget, *case.gesture(n), final=n == 3)
    assert drawn(widget, "frame")["edited"]
    send(widget, "undo")
    assert (getattr(widget, case.input), widget.edited) == (first, False)
    widget.redo()
    widget.reset()
    assert getattr(widget, case.input) == first
    widget.undo()
    assert cells[f"w.{case.input} == values[3]"]


@pytest.mark.parametrize("names", ["plain", "hostile"])
def test_to_code_rebuilds_the_state(cells, case, names):
    if names == "hostile":
        cells.run(f"{case.hostile}\nw = {case.build.format('')}")
    else:
        send(cells["w"], *case.gesture(0))
    old = cells["w"]
    assert drawn(old, "code") == old.to_code()
    cells.run(old.to_code())
    assert cells["w"] is not old
    assert getattr(cells["w"], case.input) == getattr(old, case.input)
    assert same(getattr(cells["w"], case.result), getattr(old, case.result))


def test_a_refused_value_keeps_the_last_good_state(cells, case):
    widget = cells["w"]
    send(widget, *case.gesture(0))
    with pytest.raises(rn.RisknbError):
        setattr(widget, case.input, cells[case.refused_value])
    send(widget, *case.refused_gesture)
    assert drawn(widget, "frame")["error"] == widget.error is not None
    assert cells[f"w.{case.input} == values[0]"]
    send(widget, *case.gesture(1))
    assert widget.error is None


def test_a_kernel_that_raises_shows_in_the_widget(cells, case, monkeypatch):
    before = cells[f"w.{case.input}"]
    monkeypatch.setattr(case.kernel.replace(":", "."), lambda *_: 1 / 0)
    send(cells["w"], *case.gesture(0))
    assert "ZeroDivisionError" in drawn(cells["w"], "frame")["error"]
    assert cells[f"w.{case.input}"] == before


def test_the_output_has_a_snapshot_and_a_plain_table_with_text_as_text(cells, case):
    cells.run(f"{case.hostile}\nw = {case.build.format('')}")
    bundle = cells["w"]._repr_mimebundle_()[0]
    assert "application/vnd.jupyter.widget-view+json" in bundle
    script, plain = bundle["text/html"].split("</script>")
    assert "snapshot" in plain
    assert "<table" in plain
    assert "&lt;img" in plain
    assert HOSTILE[0] not in script + plain


def test_a_cell_run_100_times_leaves_one_widget_and_close_leaves_none(cells, case):
    hooks = cells.shell.events.callbacks["post_run_cell"]
    before, threads, made = len(hooks), threading.active_count(), []
    for _ in range(100):
        cells.run(f"w = {case.build.format('')}\nw.bind({case.result}='result')", "main")
        made.append(weakref.ref(cells["w"]))
    gc.collect()
    assert sum(widget() is not None for widget in made) <= 4  # IPython keeps _, __ and ___.
    assert sum(widget() is not None and widget().comm is not None for widget in made) == 1
    assert len(hooks) == before
    assert threading.active_count() <= threads + 2
    cells.run("w.close()")
    assert len(hooks) == before - 1
