"""One offline, printable page of widgets, charts, tables and notes, with what lies behind them."""

import datetime
import platform
from html import escape
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Markdown

from risknb.core.columns import ORIGIN
from risknb.core.errors import InputError
from risknb.core.version import __version__
from risknb.core.wording import count, show
from risknb.io.files import PathLike, write_atomically
from risknb.reporting.pictures import Picture, picture_html
from risknb.reporting.text import caption_html, note_html
from risknb.widgets.base import Exhibit, Widget, snapshot

_MOST_ROWS = 1000
_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "numba")


def report(*items: Any, path: PathLike, title: str = "Report") -> Path:
    """Write widgets, charts, pictures, tables, results and notes to one HTML file.

    The page ends with a record of each widget's inputs, weights, seeds and data, and of the
    versions that ran.

    Parameters
    ----------
    *items
        What to show, in order. A text is Markdown, in which HTML stays text. A `Path` is an image
        file. A pair, `(item, "caption")`, gives an item a caption.
    path
        The file to write.
    title
        The page's first heading.

    Returns
    -------
    Path
        The file that was written.
    """
    if not items:
        raise InputError("The report is empty. Give it widgets, charts, tables or notes.")
    sections, records = [], []
    for item, caption in map(_with_caption, items):
        if isinstance(item, Widget):
            exhibit = item.exhibit()
            sections.append(_section(exhibit, caption))
            records.append(_record(exhibit))
        else:
            sections.append(_section(item, caption))
    made = datetime.datetime.now().astimezone().isoformat(" ", "minutes")
    style = (resources.files("risknb.reporting") / "style.css").read_text(encoding="utf-8")
    body = [
        f"<style>{snapshot.bundle('print.css')}{style}</style>",
        f'<script type="module">{snapshot.bundle("print.js")}</script>',
        f'<h1>{escape(title)}</h1><p class="aside">Made on {made} with risknb {__version__}</p>',
        *sections,
        "<section><h2>Record</h2>",
        *records,
        "<h3>Versions</h3>",
        _facts(
            {"risknb": __version__, "Python": platform.python_version()}
            | {name: metadata.version(name) for name in _LIBRARIES}
        ),
        "</section>",
    ]
    return write_atomically(path, snapshot.page(title, "".join(body)).encode())


def _with_caption(item: Any) -> tuple[Any, str]:
    match item:
        case tuple((shown, str(caption))):
            return shown, caption
    return item, ""


def _section(item: Any, caption: str) -> str:
    """A caption goes below a picture, and above anything that may run over several pages."""
    label = caption_html(caption) if caption else ""
    if isinstance(item, Picture):
        return f"<section><figure>{picture_html(item, caption)}{label}</figure></section>"
    if caption:
        return f'<section><figure class="rn-captioned">{label}{_content(item)}</figure></section>'
    return f"<section>{_content(item)}</section>"


def _content(item: Any) -> str:
    if isinstance(item, str | Markdown):
        return note_html(item if isinstance(item, str) else item.data)
    if isinstance(item, Exhibit):
        return item.html
    if isinstance(item, pd.DataFrame | pd.Series):
        return _table(pd.DataFrame(item))
    if not type(item).__module__.startswith("risknb."):
        raise InputError(
            f"A report cannot hold a {type(item).__name__}. Give widgets, charts, matplotlib "
            "figures, images, tables, risknb's results and texts, one after another. For a "
            'caption, give a pair: (item, "caption").'
        )
    if hasattr(item, "_repr_html_"):
        return f'<div class="rn-rows">{item._repr_html_()}</div>'
    return f"<pre>{escape(repr(item))}</pre>"


def _table(table: pd.DataFrame) -> str:
    notes = [table.attrs.get(ORIGIN)]
    if len(table) > _MOST_ROWS:
        notes.append(f"the first {_MOST_ROWS:,} of {count(len(table), 'row')}")
    cells = table.head(_MOST_ROWS).astype(object).map(show)
    with pd.option_context("display.max_colwidth", None):
        rows = cells.to_html(border=0)
    aside = escape("; ".join(filter(None, notes)))
    return f'<div class="rn-rows">{rows}</div><p class="aside">{aside}</p>'


def _record(exhibit: Exhibit) -> str:
    title, code = escape(exhibit.title), escape(exhibit.code)
    return f"<h3>{title}</h3>{_facts(exhibit.facts)}<pre>{code}</pre>"


def _facts(facts: dict[str, str]) -> str:
    rows = (
        f"<tr><th>{escape(name)}</th><td>{escape(fact)}</td></tr>" for name, fact in facts.items()
    )
    return f'<div class="rn-rows record"><table>{"".join(rows)}</table></div>'
