"""Every widget under real hands, on a laptop's screen with the file browser open."""

from dataclasses import dataclass

import pytest
from playwright.sync_api import expect

from risknb.demo import EXAMPLES
from tests.browser.support import position, slider_in, wait_until_still

ROOM = 590
"""The height of the notebook in a browser's window on a screen of 1366 x 768."""
SOURCES = """jupyterapp.shell.currentWidget.content.widgets
    .map((cell) => cell.model.sharedModel.getSource())"""
IS_DIRTY = "jupyterapp.shell.currentWidget.context.model.dirty"


@dataclass(frozen=True)
class Tour:
    """What a case's widget has for the hand."""

    opens: list[tuple[str, str]]
    """Controls to click in turn, each with what it opens."""
    filled: str
    """Code that gives the widget something to remove."""
    removes: str
    """The button that removes it."""
    left: str
    """An expression that is true if just that has gone."""


TOURS = {
    "ClusterExplorer": Tour(
        [
            ("button:text('Meanings')", ".rn-meanings"),
            ("button:text('Columns')", ".rn-column-list"),
        ],
        "w.selected = [1, 2]",
        "Clear",
        "not w.selected",
    ),
    "SwingWeightEditor": Tour(
        [
            ("button:text('Filter')", ".rn-rule-form"),
            ("[aria-label$='function of basin']", ".rn-details"),
            ("button:text('Add attribute')", ".rn-unused"),
            ("[role=option] >> nth=0", ".rn-why"),
            ("button:text('Stability')", ".rn-workshop:has(table)"),
        ],
        "w.workshop = 'stakeholders'\nw.ballots = [rn.mcda.Ballot(name, paper) for name in 'AB']",
        "Withdraw A",
        "len(w.ballots) == 1",
    ),
    "EvidencePanel": Tour(
        [
            ("button:text-is('Operation')", ".rn-below:has(.rn-parents)"),
            ("button:text('Save as a case')", ".rn-cases thead"),
        ],
        "w.evidence = {'Operation': 'Motorway', 'Underneath': 'Road'}",
        "Retract Operation",
        "len(w.evidence) == 1",
    ),
    "HierarchyBrowser": Tour(
        [(".rn-crumbs button:text('T1')", ".rn-headline")],
        "w.observations = {(*part[:2], name): 'failed' for name in ['T2', 'T3']}",
        "Withdraw T2",
        "len(w.observations) == 1",
    ),
    "HiddenStateMap": Tour(
        [("button:text('Add an event')", ".rn-events")],
        "w.events = [0.3, 0.4]",
        "Remove event 2",
        "len(w.events) == 1",
    ),
    "AttentionTriage": Tour(
        [("[role=option] >> nth=0", ".rn-bridge")],
        "w.selected = 'GEN-00007'",
        "Close the bridge",
        "w.selected is None",
    ),
}


@pytest.fixture(scope="module", autouse=True)
def laptop(server):
    page, usual = server.page, server.page.viewport_size
    page.set_viewport_size({"width": 1366, "height": 768})
    server.command("application:toggle-left-area")
    yield
    server.command("application:toggle-left-area")
    page.set_viewport_size(usual)


@pytest.fixture
def shown(lab):
    """Shows a widget with enough of the notebook above it that it can start below the window."""
    lab.run("print('\\n' * 40)")
    return lab.show


def at_the_lower_edge(control):
    control.evaluate("control => control.scrollIntoView({ block: 'end' })")
    return control


def button(view, name):
    return view.get_by_role("button", name=name)


def test_an_error_shows_by_its_control_and_moves_nothing(lab, case, shown):
    view = shown(f"w = {case.build.format('')}\nw")
    module, name = case.kernel.split(":")
    lab.run(
        "from unittest import mock\n"
        f"patch = mock.patch('{module}.{name}', side_effect=rn.RisknbError('Not now.'))\n"
        "patch.start();"
    )
    try:
        slider, alert = at_the_lower_edge(slider_in(view, case.slider)), view.get_by_role("alert")
        slider.focus()
        before = slider.bounding_box(), view.bounding_box()
        slider.press("ArrowLeft")
        expect(alert).to_be_in_viewport(ratio=1)
        assert (slider.bounding_box(), view.bounding_box()) == before
        note = alert.bounding_box()
        assert 0 < before[0]["y"] - (note["y"] + note["height"]) < 24
        slider.press("Escape")
        expect(alert).to_have_count(0)
    finally:
        lab.run("patch.stop();")


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_fits_the_window(lab, name):
    view = lab.show(f"from risknb.demo import EXAMPLES\nEXAMPLES[{name!r}]()")
    wait_until_still(view)
    assert view.bounding_box()["height"] <= ROOM


def test_what_a_click_opens_comes_into_view(case, shown):
    view = shown(f"w = {case.build.format('')}\nw")
    for control, opened in [*TOURS[case.name].opens, ("button:text-is('Code')", ".rn-code")]:
        at_the_lower_edge(view.locator(control)).click()
        expect(view.locator(opened)).to_be_in_viewport(ratio=0.99)
        wait_until_still(view)


def test_a_double_click_removes_one_thing_and_the_keys_stay_in_the_widget(lab, case, view):
    tour, keyboard = TOURS[case.name], lab.page.keyboard
    lab.run(tour.filled)
    lab.page.locator(".jp-Notebook .cm-content").last.click()
    keyboard.type(" # typed")
    sources = lab.page.evaluate(SOURCES)

    button(view, tour.removes).dblclick()
    expect(button(view, tour.removes)).to_have_count(0)
    wait_until_still(view)
    assert lab.value(tour.left)
    expect(view.locator(":focus")).to_have_count(1)

    slider = slider_in(view, case.slider)
    first = position(slider)
    slider.press("ArrowLeft")
    lab.until(f"{case.shown} == {first - 1}")
    field = view.locator(".rn-field:visible").or_(slider).last
    for key in ["Control+z", "Control+s"]:
        field.press(key)
    lab.until(f"{case.shown} == {first}")
    wait_until_still(view)
    assert lab.page.evaluate(SOURCES) == sources

    lab.run("pass")
    assert lab.page.evaluate(IS_DIRTY)
    slider.press("Control+s")
    lab.page.wait_for_function(f"!{IS_DIRTY}")


def test_the_keys_browse_parents_until_enter_and_undo_spares_the_code(lab):
    view = lab.show(
        "table = rn.datasets.bridges().drop(columns='Bridge_id').dropna()\n"
        "w = rn.EvidencePanel(rn.bayes.Network.fit(table, []))\nw.opened = 'Span_No'\nw"
    )
    lab.page.locator(".jp-Notebook .cm-content").last.click()
    lab.page.keyboard.type("# typed")
    sources, menu = lab.page.evaluate(SOURCES), view.get_by_label("Add a parent")
    for key in ["ArrowDown", "ArrowDown", "Enter"]:
        menu.press(key)
    wait_until_still(view)
    assert lab.value("list(w.arcs)") == [["Underneath", "Span_No"]]
    menu.press("Control+z")
    lab.until("not w.arcs")

    # The browser's own undo, in a field that has nothing of its own to take back.
    field = view.get_by_label("Name of the case")
    field.evaluate("field => { field.value = 'north' }")
    field.press("Control+z")
    assert lab.page.evaluate(SOURCES) == sources


def test_enter_straight_after_a_paste_finds_that_name(lab):
    view = lab.show("w = rn.HierarchyBrowser(rn.datasets.offshore_fleet())\nw")
    field = view.get_by_label("Find a node")
    field.fill("T1")
    wait_until_still(view)
    field.evaluate(
        """field => {
            field.value = "T070";
            field.dispatchEvent(new InputEvent("input", { inputType: "insertFromPaste" }));
            field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
        }"""
    )
    wait_until_still(view)
    assert lab.value("w.selected[-1]") == "T070"


def test_a_ballot_or_a_rule_goes_in_once_however_it_is_clicked(lab):
    view = lab.show(
        "table, paper = rn.datasets.culvert_clusters(), rn.datasets.culvert_model()\n"
        "w = rn.SwingWeightEditor(table, paper)\nw.workshop = 'stakeholders'\nw"
    )
    twice_before_the_reply = "button => { button.click(); button.click() }"
    for name in ["Ann", "Bo"]:
        button(view, "Enter my weights").click()
        view.get_by_label("Your name or role").fill(name)
        if name == "Ann":
            button(view, "Hand in").dblclick()
        else:
            button(view, "Hand in").evaluate(twice_before_the_reply)
        expect(button(view, "Stakeholders")).to_be_focused()
        expect(button(view, f"Withdraw {name}")).to_be_in_viewport()
        wait_until_still(view)
        assert lab.value("w.error") is None
    button(view, "Must-fix").click()
    button(view, "Add rule").dblclick()
    wait_until_still(view)
    assert lab.value("[len(w.ballots), len(w.rules), w.model == paper, w.error]") == [
        2,
        1,
        True,
        None,
    ]


def test_the_strip_of_events_follows_its_event(lab):
    view = lab.show(
        "table = rn.datasets.earthquake_sequences(20)\n"
        "rn.HiddenStateMap(rn.fragility.DependentMarkov().fit(table), table, events=[0.3] * 20)"
    )
    chosen = view.locator(".rn-events .rn-is-chosen")
    button(view, "Add an event").click()
    expect(chosen).to_contain_text("21")
    expect(chosen).to_be_in_viewport(ratio=0.99)
    slider_in(view, "Step").press("Home")
    expect(chosen.get_by_label("Remove event 1", exact=True)).to_be_in_viewport(ratio=0.99)
