"""The widgets in Notebook 7, and in Voilà through `risknb demo`."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from risknb.demo import EXAMPLES
from scripts.driver import Lab, isolated_environment
from scripts.driver import server as jupyter_server
from tests.support import ALONE


def edit_each(page):
    """Each widget answers a gesture, which it can only do through the kernel."""
    for name in EXAMPLES:
        page.get_by_role("tab", name=name).click()
        view = page.locator(".risknb:visible")
        if name == "Hierarchy":
            view.get_by_role("button", name="Auk Bank").click()
            expect(view.locator(".rn-headline")).to_contain_text("Auk Bank")
        else:
            view.get_by_role("slider").last.press("ArrowLeft")
            expect(view.locator(".rn-edited")).to_be_visible()
            expect(view.get_by_text("not saved with the notebook")).to_be_hidden()


def test_the_six_widgets_work_in_notebook_7(chrome, tmp_path):
    command = [sys.executable, "-m", "notebook", "--JupyterNotebookApp.expose_app_in_browser=True"]
    with jupyter_server(command, tmp_path, cwd=tmp_path) as info:
        lab = Lab(chrome.new_page(viewport={"width": 1300, "height": 1100}), tmp_path)
        lab.visit(f"{info['url']}notebooks/{lab.new_file()}?token={info['token']}")
        lab.wait_for_kernel()
        lab.show("from risknb.demo import app\napp()")
        edit_each(lab.page)
        is_dirty = "jupyterapp.shell.currentWidget.context.model.dirty"
        assert lab.page.evaluate(is_dirty)
        lab.page.keyboard.press("Control+s")
        lab.page.wait_for_function(f"!{is_dirty}")
        lab.page.close()


@pytest.fixture(scope="module")
def demo(installed, tmp_path_factory):
    """The address of `risknb demo`, with its token, as `./scripts/lab` alone installs it."""
    home = tmp_path_factory.mktemp("demo")
    command = [installed / ".venv" / "bin" / "risknb", "demo", "--no-browser"]
    command += ["--port", str(30_000 + secrets.randbelow(2000)), "--Voila.ip=127.0.0.1"]
    variables = isolated_environment(home) | ALONE | {"XDG_CACHE_HOME": str(home)}
    log = home / "log"
    with log.open("w") as output:
        voila = subprocess.Popen(
            command, cwd=home, env=variables, stdout=output, stderr=output, start_new_session=True
        )
    try:
        while not (address := re.search(r"http://\S+\?token=\w+", log.read_text())):
            assert voila.poll() is None, log.read_text()
            time.sleep(0.2)
        yield address[0]
    finally:
        os.killpg(voila.pid, signal.SIGTERM)
        voila.wait(30)


def test_risknb_demo_serves_the_six_widgets_behind_a_token(chrome, demo, tmp_path):
    lab = Lab(chrome.new_page(), tmp_path)
    lab.page.goto(demo.partition("?")[0])
    expect(lab.page.get_by_label("Password or token:")).to_be_visible()
    lab.watch()
    failures = set()
    lab.page.on("requestfailed", lambda request: failures.add(request.failure))
    lab.page.goto(demo)
    edit_each(lab.page)
    # Voilà's own page asks for an icon font, and the demo's policy stops that.
    assert [each for each in lab.problems if "fontawesome" not in each] == []
    assert failures == {"csp"}
    lab.page.close()


def test_reloading_the_demo_stops_the_old_kernel_and_a_forged_request_does_not(chrome, demo):
    page, root = chrome.new_page(), demo.partition("?")[0]
    page.goto(demo, timeout=120_000)
    page.locator(".risknb").wait_for(timeout=120_000)
    kernel = json.loads(page.locator("#jupyter-config-data").text_content())["kernelId"]
    # This request has the visitor's cookies, as another site's form would, but cannot quote them.
    assert page.request.post(f"{root}voila/api/shutdown/{kernel}").status == 403
    assert page.request.get(f"{root}api/kernels/{kernel}").status == 200
    page.reload(timeout=120_000)
    deadline = time.monotonic() + 60
    while page.request.get(f"{root}api/kernels/{kernel}").status != 404:
        assert time.monotonic() < deadline, "The kernel is still there."
        time.sleep(0.2)
    page.close()


def test_on_a_phone_the_demo_shows_every_tabs_whole_name(chrome, demo):
    page = chrome.new_page(viewport={"width": 360, "height": 740}, is_mobile=True)
    page.goto(demo, timeout=120_000)
    page.locator(".risknb").wait_for(timeout=120_000)
    for name in EXAMPLES:
        label = page.get_by_role("tab", name=name).locator(".lm-TabBar-tabLabel")
        expect(label).to_be_in_viewport(ratio=1)
        assert label.evaluate("label => label.scrollWidth <= label.clientWidth"), name
    page.close()
