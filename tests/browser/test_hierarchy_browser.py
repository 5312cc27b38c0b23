from playwright.sync_api import expect

from tests.browser.support import overflow, serious_findings


def test_an_observation_changes_the_variables_and_an_assignment_changes_the_browser(lab):
    view = lab.show(
        "w = rn.HierarchyBrowser(rn.datasets.offshore_fleet())\nw.layout.width = '700px'\n"
        "w.bind(observations='seen', selected='where', risk='risk', decisions='decisions')"
    )
    assert (serious_findings(view), overflow(view)) == ([], 0)
    before = lab.value("risk.expected_loss[0]")
    view.get_by_label("Find a node").fill("t070")
    expect(view).to_contain_text("1 found")
    view.get_by_label("Find a node").press("Enter")
    lab.until("where[-1:] == ('T070',)")
    view.locator("canvas").click(position={"x": 20, "y": 118})
    lab.until("where[-1] == 'blades'")
    view.get_by_role("group", name="Known to be").get_by_text("failed").click()
    lab.until("seen == {where: 'failed'} and decisions.action['T070'] == 'repair blades'")
    assert lab.value("risk.expected_loss[0]") > before + 1e6

    lab.run("seen, where = {where[:3]: 'working'}, where[:1]")
    expect(view.locator(".rn-headline")).to_contain_text("Gannet Deep")
    expect(view.locator(".rn-chip")).to_have_text("T070 working")
    expect(view).to_contain_text("would not pay for the call-out")
    view.get_by_role("button", name="Offshore fleet", exact=True).click()
    lab.until("where == ()")
