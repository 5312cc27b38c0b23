"""Reports and snapshots, printed to PDF by Chromium."""

import contextlib

import numpy as np
import pandas as pd
import pypdfium2
import pytest

import risknb as rn
from risknb.demo import EXAMPLES

# Chromium tells this listener while the page has its printed layout.
NOTE_WHAT_IS_CUT = """() => matchMedia("print").addEventListener("change", ({ matches }) => {
  if (!matches) return;
  const cut = (window.cut = []);
  for (const part of document.querySelectorAll(".risknb, .risknb *, .rn-rows")) {
    const style = getComputedStyle(part);
    const isScrolled = /auto|scroll/.test(style.overflow) &&
      (part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1);
    const isPlot = part.matches("svg[width]:not(.rn-sheet > *)");
    const isTooWide = isPlot && part.getAttribute("width") > part.parentNode.clientWidth + 1;
    const isOffThePage = (isPlot || part.matches(".risknb, td")) &&
      part.getBoundingClientRect().right > document.documentElement.clientWidth;
    if (isScrolled || isTooWide || isOffThePage) cut.push(part.outerHTML.slice(0, 100));
  }
})"""


@pytest.fixture
def page(chrome):
    page = chrome.new_page(viewport={"width": 1366, "height": 768}, offline=True)
    yield page
    page.close()


@pytest.fixture
def printed(page):
    """Opens a file, waits for its widgets, and gives its PDF."""

    def print_file(file, widgets):
        page.goto(file.as_uri())
        page.wait_for_function(f"document.querySelectorAll('.risknb').length === {widgets}")
        page.evaluate(NOTE_WHAT_IS_CUT)
        return documents.enter_context(pypdfium2.PdfDocument(page.pdf(format="A4")))

    with contextlib.ExitStack() as documents:
        yield print_file


def text_of(pdf):
    return "\n".join(sheet.get_textpage().get_text_bounded() for sheet in pdf)


def images_of(sheet):
    return list(sheet.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


@pytest.mark.parametrize("window", [400, 1366])
def test_a_printed_maps_labels_stand_by_their_dots(page, printed, tmp_path, window):
    # Three tight groups, so that a label which is out of place lies on blank paper.
    corners = np.repeat([[0, 0], [100, 0], [40, 100]], 8, axis=0)
    table = pd.DataFrame(corners + np.random.default_rng(0).random((24, 2)), columns=["a", "b"])
    page.set_viewport_size({"width": window, "height": 768})
    file = rn.report(rn.ClusterExplorer(table, k=3), path=tmp_path / "report.html")
    sheet = printed(file, widgets=1)[0]

    (image,) = images_of(sheet)
    left, bottom, right, top = image.get_bounds()
    opacity = image.get_bitmap(render=True).to_numpy()[..., 3]
    down, across = np.nonzero(opacity > 128) / np.array(opacity.shape)[:, None]
    dots = np.c_[left + across * (right - left), top - down * (top - bottom)]
    text = sheet.get_textpage()
    boxes = [text.get_charbox(at) for at in range(text.count_chars())]
    centres = [np.reshape(box, (2, 2)).mean(axis=0) for box in boxes]
    labels = [
        (x, y)
        for at, (x, y) in enumerate(centres)
        if left < x < right and bottom < y < top and text.get_text_range(at, 1).isdigit()
    ]
    assert len(labels) == 3
    for label in labels:
        assert np.hypot(*(dots - label).T).min() < 8  # In points: it stands just beside them.


def test_nothing_in_any_widget_is_cut_on_paper_and_the_screen_is_as_before(page, printed, tmp_path):
    widgets = [build() for build in EXAMPLES.values()]
    culverts = rn.datasets.culvert_inventory(200)
    model = rn.mcda.ValueModel.from_table(culverts, {"adt": 100, "length_m": 50})
    for tab in ("stability", "budget"):
        widgets.append(rn.SwingWeightEditor(culverts, model, cost=rn.mcda.Cost("length_m", 1)))
        widgets[-1].workshop = tab
    file = rn.report(*widgets, culverts.head(), path=tmp_path / "report.html")
    pdf = printed(file, len(widgets))
    assert page.evaluate("window.cut") == []
    # A canvas that is printed as vectors comes out at a slightly wrong scale.
    assert sum(len(images_of(sheet)) for sheet in pdf) >= page.locator("canvas").count()

    sizes = "[...document.querySelectorAll('.risknb, svg, table')].map((e) => e.clientWidth)"
    after = page.evaluate(sizes)
    page.reload()
    page.wait_for_function(f"after => String({sizes}) === String(after)", arg=after)


@pytest.mark.parametrize("alone", [False, True], ids=["report", "to_html"])
def test_a_printed_ranking_has_all_of_its_first_100_rows(printed, tmp_path, alone):
    names = [f"asset {number:03}" for number in range(150)]
    table = pd.DataFrame({"load": np.arange(150.0, 0, -1)}, index=names)
    editor = rn.SwingWeightEditor(table, rn.mcda.ValueModel.from_table(table, {"load": 100}))
    file = tmp_path / "report.html"
    file = editor.to_html(file) if alone else rn.report(editor, path=file)
    text = text_of(printed(file, widgets=1)).partition("Record")[0]
    assert "the first 100 of 150" in text
    assert [name for name in names if name in text] == names[:100]


def test_a_wide_table_is_printed_whole_with_each_cell_beside_its_rows_name(printed, tmp_path):
    rows = ["north", "south"]
    heads = pd.MultiIndex.from_product([[f"group{n}" for n in range(8)], list("abcde")])
    cells = [[f"{row}{column:02}" for column in range(40)] for row in rows]
    file = rn.report(pd.DataFrame(cells, rows, heads), path=tmp_path / "report.html")
    lines = [line.split() for line in text_of(printed(file, widgets=0)).splitlines()]
    for row, expected in zip(rows, cells, strict=True):
        assert [cell for line in lines if line[:1] == [row] for cell in line[1:]] == expected
