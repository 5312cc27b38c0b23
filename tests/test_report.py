import hashlib
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from IPython import display
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import expect

import risknb as rn
from risknb.demo import EXAMPLES
from tests.support import ROOT
from tests.widgets.cases import HOSTILE


def test_a_report_opens_offline_with_its_record_and_text_as_text(chrome, tmp_path):
    table = rn.datasets.culvert_inventory(1200).rename(columns={"adt": HOSTILE[0]})
    model = rn.mcda.ValueModel.from_table(table, {HOSTILE[0]: 73})
    widgets = [build() for build in EXAMPLES.values()]
    widgets += [
        rn.SwingWeightEditor(table, model),
        rn.ClusterExplorer(table.head(30), random_state=417),
    ]
    notes = [f"# {HOSTILE[0]}\n{HOSTILE[1]}", table, model, rn.charts.squashing()]
    file = rn.report(*notes, *widgets, path=tmp_path / "report.html", title=HOSTILE[1])

    page, requests = chrome.new_page(offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    expect(page.locator(".risknb")).to_have_count(len(widgets))
    expect(page.locator("h1")).to_have_text(HOSTILE[1])
    expect(page.locator("h2").first).to_have_text(HOSTILE[0])
    expect(page.locator("img")).to_have_count(1)
    digest = hashlib.sha256(table.to_csv(lineterminator="\n").encode()).hexdigest()
    for words in [
        "the first 1,000 of 1,200 rows",
        "generated data",
        ", 73)",
        "seed417",
        digest,
        rn.__version__,
    ]:
        expect(page.locator("main")).to_contain_text(words)
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []
    page.close()


def test_what_cannot_be_shown_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(rn.RisknbError, match="cannot hold a dict"):
        rn.report({}, path=tmp_path / "report.html")
    assert not any(tmp_path.iterdir())


@pytest.fixture
def opened(chrome, tmp_path, monkeypatch):
    """Writes a report and opens it. It must ask for nothing but itself."""
    monkeypatch.chdir(tmp_path)
    page, requests = chrome.new_page(offline=True), []
    page.on("request", lambda request: requests.append(request.url))

    def open_report(*items):
        page.goto(rn.report(*items, path=tmp_path / "report.html").absolute().as_uri())
        return page

    yield open_report
    page.close()
    assert [url for url in requests if not url.startswith("data:")] == [
        (tmp_path / "report.html").as_uri()
    ]


def test_a_note_is_markdown(opened):
    note = """
        # Findings
        Two are **urgent**,
        and see [the code](https://example.org/code).

        ## Detail
        - scour
        - `deck_rating`

        | Bridge | Cost |
        |---|---|
        | Mill Lane | $4,000 |
    """
    page = opened(note, display.Markdown("*Signed*"))
    for selector, texts in {
        "h2": ["Findings"],
        "h3": ["Detail"],
        "strong": ["urgent"],
        "br": [""],
        "a[href='https://example.org/code']": ["the code"],
        "li": ["scour", "deck_rating"],
        "td": ["Mill Lane", "$4,000"],
        "em": ["Signed"],
    }.items():
        expect(page.locator(f".note {selector}")).to_have_text(texts)


@pytest.mark.parametrize(
    "text",
    [
        "<script>document.body.remove()</script> <b>bold</b> <img src='x.png'>",
        "[run](javascript:alert(1))",
        "It costs 2*3*4, or (a+b)*c*(d), or 2**3**4, by max_span_m and deck_width_m.",
    ],
)
def test_html_and_arithmetic_stay_as_they_were_written(opened, text):
    page = opened(text, (pd.Series([1]), text))
    expect(page.locator(".note, figcaption")).to_have_text([text, text])
    expect(page.locator(".note p *, figcaption *")).to_have_count(0)


def test_figures_and_images_of_every_kind_are_inside_the_file(opened):
    photo = Image.new("RGB", (60, 40), "teal")
    files = [Path(f"site photo.{ending}") for ending in ("png", "jpg", "tif")]
    for file in files:
        photo.save(file)
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="40"/>'
    Path("plan.svg").write_text(drawing)
    images = [photo, *files, Path("plan.svg"), display.Image(files[0]), display.SVG(drawing)]
    images.append("![The site](<site photo.png>)")
    axes = pd.Series([1, 3, 2]).plot(ax=Figure((4, 2)).add_subplot())

    page = opened(*images, axes, axes.figure, "![A map](https://example.org/map.png)")
    sizes = page.locator("img").evaluate_all("all => all.map((i) => [i.naturalWidth, i.height])")
    assert sizes[:-2] == [[60, 40]] * len(images)
    # Two inches high on the screen, less the trimmed margin, and at twice that resolution.
    assert all(width > 600 and 160 < height < 200 for width, height in sizes[-2:])
    expect(page.get_by_role("link", name="A map")).to_be_visible()


def test_a_caption_goes_below_a_picture_and_above_a_table(opened):
    page = opened((rn.charts.squashing(), "Figure 1. *Sizes*"), (pd.Series([1]), "Table 1"))
    expect(page.locator("figure > img + figcaption")).to_have_text("Figure 1. Sizes")
    expect(page.locator("figure > figcaption:has(+ .rn-rows)")).to_have_text("Table 1")


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (Path("absent.png"), "absent.png: No such file"),
        ("![](absent.png)", "absent.png: No such file"),
        (Path("table.csv"), "table.csv: it is not an image"),
        (display.Image(url="https://example.org/a.png"), "Save the image, and give its Path"),
        (("A note", "A caption", "More"), "give a pair"),
    ],
)
def test_a_picture_that_cannot_be_shown_is_named(tmp_path, monkeypatch, item, message):
    monkeypatch.chdir(tmp_path)
    Path("table.csv").write_text("a,b")
    with pytest.raises(rn.RisknbError, match=message):
        rn.report(item, path="report.html")


def test_tutorial_6_reports_the_table_of_the_budget_that_it_shows(cells, recwarn):
    notebook = json.loads((ROOT / "tutorials" / "06-together.ipynb").read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cells.run(source := "".join(cell["source"]))
            if "rn.report(" in source:
                break
    before = set(cells["editor.funding"].query("funded").index)
    cells.run("editor.budget /= 2")
    cells.run(source)
    funded = set(cells["editor.funding"].query("funded").index)
    assert funded != before
    page = cells["file"].read_text(encoding="utf-8")
    table = page.partition('<div class="rn-rows"><table')[2].partition("</table>")[0]
    assert set(re.findall(r"GEN-\d+", table)) == funded
