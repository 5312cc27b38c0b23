"""All six widgets in one notebook, through a kernel restart, a reload and another server."""

import json
import sys

import pytest
from playwright.sync_api import expect

from scripts.driver import Lab, awaited
from scripts.driver import server as jupyter_server
from tests.browser.support import (
    expect_position,
    position,
    serious_findings,
    slider_in,
    wait_until_still,
)
from tests.widgets.cases import CASES

PANEL = "jupyterapp.shell.currentWidget"
# Each widget's data has the same names as the next one's, so each cell has its own setup.
CELLS = [f"import risknb as rn\n{case.setup}\n{case.build.format('')}" for case in CASES]


@pytest.fixture
def lab(server):
    server.close()
    server.open()
    server.problems.clear()
    yield server
    server.close()
    server.open()


def views(lab, live=True):
    shown = lab.page.locator(".jp-Notebook:visible .risknb")
    found = shown.filter(**{"has_not_text" if live else "has_text": "Snapshot: not live"})
    expect(found).to_have_count(len(CASES))
    return found.all()


def expect_positions(shown, positions):
    for view, case, expected in zip(shown, CASES, positions, strict=True):
        expect_position(slider_in(view, case.slider), expected)


def nudge_each(lab):
    """Move each widget's slider by one step, and give where they all are."""
    positions = []
    for view, case in zip(views(lab), CASES, strict=True):
        slider = slider_in(view, case.slider)
        positions.append(position(slider) - 1)
        slider.press("ArrowLeft")
        wait_until_still(view)
    return positions


def save(lab):
    lab.command("docmanager:save")
    assert not lab.page.evaluate(f"{PANEL}.model.dirty")
    return lab.folder / lab.page.evaluate(f"{PANEL}.context.path")


def test_edits_outlive_the_kernel_the_page_and_the_server(lab, chrome, tmp_path):
    for cell in CELLS:
        lab.show(cell)
    assert '"risknb"' not in save(lab).read_text("utf-8")
    positions = nudge_each(lab)
    assert lab.page.evaluate(f"{PANEL}.model.dirty")
    expect(lab.page.get_by_text("not saved with the notebook")).to_have_count(0)

    lab.restart()
    for view, case in zip(views(lab), CASES, strict=True):
        expect(view).to_contain_text("Disconnected from the kernel")
        view.get_by_role("button", name="Code").click()
        assert f"rn.{case.name}(" in view.get_by_label("Python code").input_value()
    file = save(lab)
    # The explorer and the editor have panels of meanings, which a snapshot cannot open.
    assert file.read_text("utf-8").count(r"\"meanings\":{\"json\":\"null\"") == 2

    lab.visit(lab.page.url)
    lab.command("docmanager:open", path=file.name)
    lab.wait_for_kernel()
    expect_positions(views(lab, live=False), positions)
    lab.command("notebook:run-all-cells")
    expect_positions(views(lab), positions)
    positions = nudge_each(lab)
    save(lab)
    expect_positions(views(lab), positions)  # Renewing the snapshots leaves the live views alone.
    lab.close()

    command = [sys.executable, "-m", "notebook", "--JupyterNotebookApp.expose_app_in_browser=True"]
    with jupyter_server(command, tmp_path, cwd=lab.folder) as info:
        other = Lab(chrome.new_page(viewport={"width": 1300, "height": 1100}), lab.folder)
        other.visit(f"{info['url']}notebooks/{file.name}?token={info['token']}")
        other.wait_for_kernel()
        other.command("notebook:run-all-cells")
        expect_positions(views(other), positions)
        before = [cell["metadata"].get("risknb") for cell in json.loads(file.read_bytes())["cells"]]
        nudge_each(other)
        after = [
            cell["metadata"].get("risknb") for cell in json.loads(save(other).read_bytes())["cells"]
        ]
        assert sum(old != new for old, new in zip(before, after, strict=True)) == len(CASES)
        other.page.close()


def test_an_edit_is_set_aside_restored_saved_in_the_plain_table_and_removed(lab):
    case = next(case for case in CASES if case.name == "AttentionTriage")
    code = f"w = {case.build.format('')}\nw"
    lab.run(f"import risknb as rn\n{case.setup}")
    at = lab.start(code)
    lab.finish(at)
    slider_in(lab.page, case.slider).press("ArrowLeft")
    lab.until("w.capacity == 19")
    lab.run("capacity = 50")
    view = lab.show(code, at)
    expect(view).to_contain_text("1 edit is set aside")
    view.get_by_role("button", name="Review").click()
    assert serious_findings(view) == []
    view.get_by_role("listitem").get_by_role("button", name="Restore").click()
    expect_position(slider_in(view, case.slider), 19)

    def saved_html():
        lab.command("docmanager:save")
        return lab.outputs(at)[0]["data"]["text/html"].partition("</script>")[2]

    while "<table" not in (html := saved_html()):  # It comes once the hand rests.
        lab.page.wait_for_timeout(100)
    assert html.count("<td>yes</td>") == 19

    lab.page.evaluate("void jupyterapp.commands.execute('risknb:remove-edits')")
    lab.page.get_by_role("button", name="Remove", exact=True).click()
    expect(view).to_have_count(0)
    assert '"risknb"' not in save(lab).read_text("utf-8")
    expect_position(slider_in(lab.show(code, at), case.slider), 50)

    awaited(lab.page, f"async () => {{ {PANEL}.model.sharedModel.deleteCell({at}) }}")
    view = lab.show("w")
    slider_in(view, case.slider).press("ArrowLeft")
    expect(view).to_contain_text('add remember="edits.json"')
    assert lab.problems == []
