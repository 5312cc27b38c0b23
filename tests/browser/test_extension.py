"""The JupyterLab extension: tiles, “Explore with risknb”, and snapshots."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

import risknb as rn
from risknb.demo import EXAMPLES
from tests.io.test_nbi import FILE as NBI

ODD = "a\"'); print(1) #\\ é"
TREE = """<opsa-mef><define-fault-tree name="t"><define-gate name="dry"><or>
<basic-event name="pump"/><basic-event name="valve"/></or></define-gate></define-fault-tree>
<model-data>
<define-basic-event name="pump"><float value="0.1"/></define-basic-event>
<define-basic-event name="valve"><float value="0.2"/></define-basic-event>
</model-data></opsa-mef>"""
BIF = """network unknown {\n}\nvariable scour {\n  type discrete [ 2 ] { yes, no };\n}
probability ( scour ) {\n  table 0.25, 0.75;\n}\n"""
SIX = (
    "from risknb.demo import EXAMPLES\nfor build in EXAMPLES.values(): display(build())\n"
    "import risknb as rn\nrn.charts.squashing()"
)


@pytest.fixture(scope="module")
def lab(server):
    server.close()
    server.command("application:toggle-left-area")
    yield server
    server.command("application:toggle-left-area")
    server.close()
    server.open()


def explore(lab, name, words):
    """The path of the notebook that a right-click makes, once its last widget shows these words."""
    lab.command("filebrowser:refresh")
    lab.page.locator(".jp-DirListing-item", has_text=name).click(button="right")
    lab.page.get_by_role("menuitem", name="Explore with risknb").click()
    widget = lab.page.locator(".jp-Notebook:visible .risknb").last
    expect(widget).to_contain_text(words, timeout=90_000)
    path = lab.page.evaluate("jupyterapp.shell.currentWidget.context.path")
    lab.close()
    return path


def test_a_tile_copies_its_tutorial_once_and_never_over_a_students_work(lab):
    file = lab.folder / "03-fleet.ipynb"
    for heading in ["Repair, inspect or wait?", "My own notes"]:
        lab.command("launcher:create")
        lab.page.locator(
            '.jp-LauncherCard[data-category="risknb"]:visible', has_text="Fleet"
        ).click()
        expect(lab.page.locator(".jp-Notebook:visible h1")).to_contain_text(heading)
        lab.wait_for_kernel()
        lab.close()
        file.write_text(
            file.read_text("utf-8").replace("Repair, inspect or wait?", "My own notes"), "utf-8"
        )


@pytest.mark.parametrize("kind", ["csv", "NBI", "bif", "xml"])
def test_a_file_opens_in_its_widget_whatever_its_name(lab, kind, request):
    name = f"{ODD}.{kind}".replace("\\", "")
    if kind == "csv":
        rn.write_table(rn.datasets.culverts(), lab.folder / name)
    elif kind == "NBI":
        name, source = "state.txt.gz", request.getfixturevalue("shared") / "data/nbi/VT22.txt.gz"
        (lab.folder / name).write_bytes(source.read_bytes())
    else:
        (lab.folder / name).write_text(BIF if kind == "bif" else TREE)
    words = {"csv": "48 assets", "NBI": "design type", "bif": "25.0%", "xml": "28.0% chance"}[kind]
    explore(lab, name, words)


def test_a_zipped_nbi_file_is_explored_as_one_in_a_notebook_of_its_name(lab):
    with zipfile.ZipFile(lab.folder / "county.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bridges.txt", NBI)
    assert explore(lab, "county.zip", "design type") == "county.ipynb"


def test_an_explored_files_notebook_replaces_none(lab):
    rn.datasets.culverts().to_parquet(lab.folder / "survey.parquet")
    (lab.folder / "survey.ipynb").write_text("my own work")
    assert explore(lab, "survey.parquet", "48 assets") == "survey 2.ipynb"
    assert (lab.folder / "survey.ipynb").read_text() == "my own work"


def test_a_reopened_notebook_and_its_nbconvert_page_show_every_snapshot(lab, tmp_path):
    lab.open()
    lab.show(SIX, selector=".bqplot.figure")
    expect(lab.page.get_by_role("button", name="Reset", exact=True)).to_have_count(len(EXAMPLES))
    lab.command("docmanager:save")
    name = lab.page.evaluate("jupyterapp.shell.currentWidget.context.path")
    lab.close()
    lab.command("docmanager:open", path=name)
    lab.wait_for_kernel()

    convert = [sys.executable, "-m", "nbconvert", "--to=html", f"--output-dir={tmp_path}"]
    subprocess.run(
        [*convert, lab.folder / name],
        check=True,
        env=os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path)},
    )
    offline = lab.page.context.browser.new_page(offline=True)
    offline.goto(next(tmp_path.glob("*.html")).as_uri())
    for page in (lab.page, offline):
        expect(page.locator(".risknb", has_text="Snapshot: not live")).to_have_count(len(EXAMPLES))
        expect(page.locator(".jp-OutputArea img")).to_have_count(1)
        expect(page.get_by_text("model not found")).to_have_count(0)
    offline.close()
    assert "widgets" not in json.loads((lab.folder / name).read_text("utf-8"))["metadata"]
    lab.close()


def test_after_a_pages_reload_a_running_kernels_widget_is_live_again(lab):
    lab.open()
    lab.show("import risknb as rn\nw = rn.ClusterExplorer(rn.datasets.culverts())\nw")
    lab.command("docmanager:save")
    name = lab.page.evaluate("jupyterapp.shell.currentWidget.context.path")
    lab.visit(lab.page.url)
    lab.command("docmanager:open", path=name)
    lab.page.locator('.risknb:not(:has-text("Snapshot")) circle[data-k="7"]').click()
    lab.until("w.k == 7")
    lab.close()


def test_a_cell_says_so_while_a_kernel_compiles(lab, tmp_path):
    lab.open()
    lab.run(f"%env NUMBA_CACHE_DIR={tmp_path}\nimport risknb as rn")
    at = lab.start("rn.ClusterExplorer(rn.datasets.culverts())")
    notice = lab.page.get_by_text("risknb is compiling").first
    notice.wait_for()
    lab.finish(at)
    expect(notice).to_be_hidden()
    lab.close()
