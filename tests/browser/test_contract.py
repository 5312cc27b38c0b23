"""Every widget, in real JupyterLab."""

import pytest
from playwright.sync_api import expect

from tests.browser.support import (
    expect_position,
    overflow,
    position,
    serious_findings,
    slider_in,
    wait_until_still,
)
from tests.widgets.cases import HOSTILE


def test_the_left_arrow_moves_a_slider_and_the_notebook_ignores_keys(lab, case, view):
    slider, cells = slider_in(view, case.slider), lab.page.locator(".jp-Notebook .jp-Cell")
    first, count = position(slider), cells.count()
    for key in ["b", "d", "d", "ArrowLeft"]:
        slider.press(key)
    lab.until(f"{case.shown} == {first - 1} and given == w.{case.input}")
    assert cells.count() == count
    slider.press("Control+z")
    expect_position(slider, first)


def test_the_widget_follows_an_assignment_and_its_buttons_work(lab, case, view):
    slider = slider_in(view, case.slider)
    first = position(slider)
    lab.run("given = values[0]")
    changed = lab.value(case.shown)
    assert changed != first
    expect_position(slider, changed)
    for button, expected in [("Undo", first), ("Redo", changed), ("Reset", first)]:
        view.get_by_role("button", name=button).click()
        expect_position(slider, expected)
    view.get_by_role("button", name="Code").click()
    expect(view.get_by_label("Python code")).to_have_value(lab.value("w.to_code()"))


def test_an_error_shows_and_both_halves_keep_the_last_good_value(lab, case, view):
    module, name = case.kernel.split(":")
    slider = slider_in(view, case.slider)
    first = position(slider)
    lab.run(
        "from unittest import mock\n"
        f"patch = mock.patch('{module}.{name}', side_effect=rn.RisknbError('Not <b>now</b>.'))\n"
        "patch.start();"
    )
    try:
        slider.press("ArrowLeft")
        expect(view.get_by_role("alert")).to_have_text("Not <b>now</b>.")
        expect_position(slider, first)
        assert lab.value(case.shown) == first
    finally:
        lab.run("patch.stop();")


def test_a_slow_kernel_gets_no_backlog_and_the_handle_never_moves_back(lab, case, view, tmp_path):
    lab.run(
        "import os\nseen = []\n"
        "def hold(change):\n"
        "    seen.append(change)\n"
        f"    while len(os.listdir({str(tmp_path)!r})) < len(seen): time.sleep(0.02)\n"
        f"w.observe(hold, '{case.input}')"
    )
    slider = slider_in(view, case.slider)
    first, revision = position(slider), view.get_attribute("data-revision")
    try:
        for _ in range(12):
            slider.press("ArrowLeft")
        (tmp_path / "first").touch()  # Python answers the first of the twelve, and no other.
        expect(view).not_to_have_attribute("data-revision", revision)
        assert position(slider) == first - 12
    finally:
        for number in range(30):
            (tmp_path / str(number)).touch()
    wait_until_still(view)
    assert lab.value(f"[{case.shown}, len(seen)]") == [first - 12, 2]


def test_a_loop_of_12_000_assignments_ends_on_the_last(lab, case, view):
    lab.run(f"for n in range(12_000): w.{case.input} = values[n % 5]\nw.{case.input} = values[5]")
    expect_position(slider_in(view, case.slider), lab.value(case.shown))
    assert lab.value(f"w.{case.input} == values[5]")


def test_one_of_two_views_is_closed_and_the_other_works(lab, case, view):
    at = lab.start("w")
    lab.finish(at)
    second = slider_in(lab.page.locator(".risknb").nth(1), case.slider)
    first = position(second)
    second.press("ArrowLeft")
    expect_position(slider_in(view, case.slider), first - 1)
    lab.run("pass", at)
    slider_in(view, case.slider).press("ArrowLeft")
    lab.until(f"{case.shown} == {first - 2}")


def test_first_shown_in_a_hidden_tab_it_gets_its_full_size(lab, case):
    lab.run(f"import ipywidgets as ui\nw = {case.build.format('')}")
    tabs = lab.show("ui.Tab([ui.Label('first'), w], titles=['A', 'B'])", selector=".widget-tab")
    tabs.get_by_text("B", exact=True).click()
    expect(slider_in(tabs, case.slider)).to_be_visible()
    assert tabs.locator(".risknb").bounding_box()["width"] > 0.9 * tabs.bounding_box()["width"]
    for picture in tabs.locator("svg:not(.rn-icon), canvas").all():
        expect(picture).not_to_have_attribute("width", "0")


@pytest.fixture(params=["disabled", "perCommTarget"])
def subshells(request, lab):
    if request.param != "disabled":
        lab.set_subshells(request.param)
        lab.run("import risknb as rn, time")
    yield request.param
    if request.param != "disabled":
        lab.set_subshells("disabled")


def test_a_gesture_during_a_running_cell_ends_in_one_state(lab, subshells, case, tmp_path):
    view = lab.show(f"w = {case.build.format('')}\nw.bind({case.input}='given')")
    slider = slider_in(view, case.slider)
    first = position(slider)
    at = lab.start(
        # ipykernel 7.4 hands a message to the shell that spoke last, unless it forgets which.
        "vars(w.comm).pop('_reply_subshell_id', None)\n"
        "before = given\nprint('started', flush=True)\n"
        f"while not __import__('os').path.exists({str(tmp_path / 'go')!r}): time.sleep(0.02)\n"
        f"print(given is before, w.{case.input} == before)"
    )
    lab.page.get_by_text("started", exact=True).wait_for()
    try:
        slider.press("ArrowLeft")
        if subshells == "disabled":
            expect(view).to_contain_text("Waiting for the kernel")
        else:
            expect(view.get_by_text("Edited", exact=True)).to_be_visible()
    finally:
        (tmp_path / "go").touch()
    assert lab.finish(at).split() == ["started", "True", str(subshells == "disabled")]
    lab.until(f"{case.shown} == {first - 1} and given == w.{case.input}")
    expect_position(slider, first - 1)


def test_running_the_cell_again_keeps_the_gesture(lab, case):
    code = f"w = {case.build.format('')}\nw"
    at = lab.start(code)
    lab.finish(at)
    slider = slider_in(lab.page, case.slider)
    first = position(slider)
    slider.press("ArrowLeft")
    lab.until("w.edited")
    view = lab.show(code, at)
    expect(view).to_contain_text("Your changes were kept")
    expect_position(slider_in(view, case.slider), first - 1)


def test_users_text_is_text_live_and_in_an_offline_file(lab, case, tmp_path):
    view = lab.show(f"{case.hostile}\nw = {case.build.format('')}\nw")
    lab.run(f"w.to_html({str(tmp_path / 'page.html')!r});")
    page = lab.page.context.browser.new_page(offline=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "page.html").as_uri())
    snapshot = page.locator(".risknb")
    expect(snapshot).to_contain_text("Snapshot")
    for each in (view, snapshot):
        for text in HOSTILE:
            expect(each).to_contain_text(text)
        assert each.locator("img").count() == 0
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []
    assert serious_findings(snapshot) == []
    page.close()


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_it_fits_700_px_with_no_serious_axe_finding(lab, case, theme):
    lab.theme(theme)
    view = lab.show(f"w = {case.build.format('')}\nw.layout.width = '700px'\n{case.open_all}\nw")
    assert view.bounding_box()["width"] == pytest.approx(700, abs=8)
    assert overflow(view) == 0
    assert serious_findings(view) == []
    paper = view.evaluate("view => +getComputedStyle(view).backgroundColor.match(/\\d+/)[0]")
    assert (paper < 128) == (theme == "Dark")
