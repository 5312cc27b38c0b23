"""A widget without a kernel: its own bundle, a frozen state, and a plain table behind it."""

import base64
import functools
import html
import json
import uuid
from collections.abc import Mapping
from importlib import resources
from typing import Any

import pandas as pd

from risknb.core.errors import FileError
from risknb.core.wording import show
from risknb.widgets.base.screen import encode_part

CHOOSER: dict[str, Any] = {"application/vnd.risknb.view+json": {"version": 1}}
"""In an output, this has the Lab extension choose between the live widget and its snapshot."""
_PLAIN_ROWS = 20


@functools.cache
def bundle(name: str) -> str:
    """A built script or style sheet, as text. Given a path, anywidget would watch it for ever."""
    try:
        return (resources.files("risknb") / "static" / name).read_text(encoding="utf-8")
    except FileNotFoundError:
        raise FileError(f"{name} has not been built. Install risknb with pip first.") from None


def fragment(widget: str, title: str, parts: Mapping[str, Any], table: pd.DataFrame) -> str:
    """HTML for a cell's output. If its script runs, the snapshot replaces the plain table.

    When a notebook is saved, the Lab extension renews the state and the table in it.
    """
    frozen = {}
    for name, value in parts.items():
        part = encode_part(value)
        frozen[name] = part | {"buffers": [_base64(buffer) for buffer in part["buffers"]]}
    state = json.dumps(frozen).replace("<", "\\u003c")
    script = "data:text/javascript;base64," + _base64(bundle(f"{widget}.js").encode())
    styles = json.dumps(bundle(f"{widget}.css")).replace("<", "\\u003c")
    identifier = f"risknb-{uuid.uuid4().hex}"
    # A page's MathJax would take the dollar signs in users' text for formulas.
    return (
        f'<div id="{identifier}" class="tex2jax_ignore mathjax_ignore">'
        f'<script type="module">import {{ snapshot }} from "{script}";'
        f'snapshot("{identifier}", {styles},\n{state});</script>'
        f"<div><p><b>{html.escape(title)}</b>: a snapshot. Run the cell to work with it.</p>"
        f"{plain_table(table)}</div></div>"
    )


def plain_table(table: pd.DataFrame) -> str:
    """A table's first rows, as HTML."""
    shown = table.head(_PLAIN_ROWS).map(show).to_html(max_cols=12, border=0)
    is_cut = len(table) > _PLAIN_ROWS
    return shown + (f"<p>The first {_PLAIN_ROWS} of {len(table):,} rows.</p>" if is_cut else "")


def page(title: str, body: str) -> str:
    """A whole page around a fragment."""
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{html.escape(title)}</title><link rel="icon" href="data:,"></head>'
        '<body style="max-width:1100px;margin:1.5rem auto;padding:0 1rem;font-family:sans-serif">'
        f"<main>{body}</main></body></html>"
    )


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")
