"""From a right-click on a real inventory to a workbook, with no option set."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.support import serious_findings, wait_until_still


def explored(lab, file):
    """The editor of the notebook that "Explore with risknb" makes."""
    (lab.folder / file.name).write_bytes(file.read_bytes())
    lab.command("filebrowser:refresh")
    lab.command("filebrowser:go-to-path", path=file.name)
    lab.page.locator(".jp-DirListing-item", has_text=file.name).first.click(button="right")
    lab.page.get_by_role("menuitem", name="Explore with risknb").click()
    editor = lab.page.locator(".jp-Notebook:visible .rn-editor")
    editor.wait_for(timeout=180_000)
    return editor


def click(editor, name):
    editor.get_by_role("button", name=name, exact=True).click()
    wait_until_still(editor)


def exported(lab, editor):
    assert serious_findings(editor) == []
    with lab.page.expect_download() as download:
        editor.get_by_role("button", name="Excel").click()
    return pd.read_excel(download.value.path(), engine="calamine", converters={0: str})


@pytest.fixture
def data(lab, shared):
    yield shared / "data"
    lab.close()
    lab.open()


def test_arizonas_poor_culverts_lead(lab, data):
    editor = explored(lab, data / "nbi/AZ22.txt.gz")
    click(editor, "condition")
    click(editor, "Filter")
    editor.get_by_label("Column", exact=True).select_option(label="culvert")
    click(editor, "Add filter")
    expect(editor).to_contain_text("4,734 of 8,497 assets")
    sheet = exported(lab, editor)

    raw = pd.read_csv(data / "nbi/AZ22.txt.gz", dtype=str)
    raw = raw[raw["STRUCTURE_TYPE_043B"] == "19"]
    poor = raw["STRUCTURE_NUMBER_008"][raw["BRIDGE_CONDITION"] == "P"].str.strip()
    assert len(sheet) == len(raw)
    assert set(sheet["structure_number"][: len(poor)]) == set(poor)


def test_ontarios_lowest_indices_lead(lab, data):
    file = data / "ontario/bridge_condition_open_data_2020_en.csv.gz"
    editor = explored(lab, file)
    click(editor, "CURRENT BCI")
    editor.get_by_role("button", name="falls with it").click()
    wait_until_still(editor)
    worst = pd.read_csv(file, encoding="utf-8-sig").nsmallest(15, "CURRENT BCI", keep="first")
    first = editor.get_by_role("option").first
    expect(first).to_contain_text(worst["ID (SITE N°)"].iloc[0])
    expect(first).to_contain_text(worst["STRUCTURE NAME"].iloc[0].strip())
    assert exported(lab, editor).iloc[:15, 0].tolist() == worst["ID (SITE N°)"].tolist()


def test_kitcheners_worst_mains_lead_and_not_those_with_no_score(lab, data):
    file = data / "kitchener/water_mains.csv.gz"
    editor = explored(lab, file)
    click(editor, "CONDITION SCORE")
    click(editor, "Low is worse")
    expect(editor).to_contain_text("624 assets could be in the top 100 but lack data")
    worst = pd.read_csv(file).query("CONDITION_SCORE > 0").nsmallest(100, "CONDITION_SCORE")
    assert exported(lab, editor)["WATMAINID"][:100].tolist() == list(map(str, worst["WATMAINID"]))
