"""Markdown, in which HTML stays text and no picture is left outside the page."""

import inspect
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from risknb.reporting.pictures import file_address


def note_html(text: str) -> str:
    """A note. Its headings go one level down, since the first level is the report's title."""
    tokens = _MARKDOWN.parse(inspect.cleandoc(text))
    for token in tokens:
        if token.type in {"heading_open", "heading_close"}:
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
    return f'<div class="note">{_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})}</div>'


def caption_html(text: str) -> str:
    """A caption, which is one paragraph."""
    return f"<figcaption>{_MARKDOWN.renderInline(text)}</figcaption>"


def _product(state: StateInline, silent: bool) -> bool:
    """Keep the stars inside a word as they are: as emphasis, 2*3*4 would read 234."""
    before, rest = state.src[state.pos - 1 : state.pos], state.src[state.pos : state.posMax]
    after = rest.lstrip("*")
    is_inside = re.search(r"[^\W_]$|\)$", before) and re.match(r"[^\W_]|\(", after)
    if after == rest or not is_inside:
        return False
    if not silent:
        state.pending += rest.removesuffix(after)
    state.pos += len(rest) - len(after)
    return True


def _image(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    """A file goes into the page. A picture on the web becomes a link, which fetches nothing."""
    image = tokens[at]
    source = str(image.attrs["src"])
    if source.lower().startswith(("http://", "https://", "//")):
        return f'<a href="{escape(source)}">{escape(image.content or source)}</a>'
    if not source.startswith("data:"):
        image.attrs["src"] = file_address(Path(unquote(source)))
    return str(renderer.image(tokens, at, options, env))


_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
_MARKDOWN.inline.ruler.before("emphasis", "product", _product)
_MARKDOWN.add_render_rule("image", _image)
_MARKDOWN.add_render_rule("table_open", lambda *_: '<div class="rn-rows"><table>')
_MARKDOWN.add_render_rule("table_close", lambda *_: "</table></div>")
