"""Charts, matplotlib figures and images, each held in the page itself."""

import base64
import io
from html import escape
from pathlib import Path
from typing import Any

from IPython import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from risknb.charts.chart import Chart
from risknb.charts.still import picture
from risknb.core.errors import FileError, InputError

Picture = Chart | Figure | Axes | Image.Image | display.Image | display.SVG | Path

# By Pillow's names for them. Many phones' JPEG files are "MPO".
_SHOWN_BY_BROWSERS = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "GIF": "gif", "WEBP": "webp"}
_PRINT_DPI, _SCREEN_DPI = 192, 96


def picture_html(item: Picture, caption: str) -> str:
    """An image element. Its caption, or else its title, describes it to a screen reader."""
    title, size = "Picture", ""
    if isinstance(item, Chart):
        title, source = item.title, _address("image/png", picture(item, "png"))
    elif isinstance(item, Figure | Axes):
        figure: Any = item.get_figure(root=True)
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png", dpi=_PRINT_DPI, bbox_inches="tight")
        size = f' width="{Image.open(buffer).width * _SCREEN_DPI // _PRINT_DPI}"'
        source = _address("image/png", buffer.getvalue())
    else:
        source = _image_address(item)
    return f'<img alt="{escape(caption or title)}" src="{source}"{size}>'


def file_address(file: Path) -> str:
    """An address that holds the whole of an image file."""
    try:
        content = file.expanduser().read_bytes()
        if file.suffix.lower() == ".svg":  # In an image element, an SVG can neither run nor fetch.
            return _address("image/svg+xml", content)
        return _raster_address(content)
    except OSError as error:
        reason = error.strerror or "it is not an image"
        raise FileError(
            f"The report cannot show {file}: {reason}. Give a PNG, JPEG, SVG or other image file."
        ) from error


def _image_address(item: Any) -> str:
    if isinstance(item, Path):
        return file_address(item)
    if isinstance(item, Image.Image):
        return _as_png(item)
    if item.data is None:
        raise InputError(
            f"A report works offline, so it cannot show {item.url}. Save the image, and give its "
            "Path."
        )
    if isinstance(item, display.SVG):
        return _address("image/svg+xml", item.data.encode())
    return _raster_address(item.data)


def _raster_address(content: bytes) -> str:
    image = Image.open(io.BytesIO(content))
    if image.format in _SHOWN_BY_BROWSERS:
        return _address(f"image/{_SHOWN_BY_BROWSERS[image.format]}", content)
    return _as_png(image)


def _as_png(image: Image.Image) -> str:
    buffer = io.BytesIO()
    ImageOps.exif_transpose(image).convert("RGBA").save(buffer, "PNG")
    return _address("image/png", buffer.getvalue())


def _address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
