"""A small canvas with smooth edges, on which games draw their pictures."""

import functools
import importlib.util
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

_OVERSAMPLING = 2


class Canvas:
    def __init__(self, width: int, height: int, colour: str) -> None:
        self._image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), colour)
        self._draw = ImageDraw.Draw(self._image)

    def box(self, x: float, y: float, width: float, height: float, colour: str, radius: float = 0) -> None:
        corners = [_OVERSAMPLING * edge for edge in (x, y, x + width, y + height)]
        self._draw.rounded_rectangle(corners, _OVERSAMPLING * radius, colour)

    def disc(self, x: float, y: float, radius: float, colour: str) -> None:
        self._draw.circle((_OVERSAMPLING * x, _OVERSAMPLING * y), _OVERSAMPLING * radius, colour)

    def polygon(self, points: Sequence[Sequence[float]], colour: str) -> None:
        self._draw.polygon([(_OVERSAMPLING * x, _OVERSAMPLING * y) for x, y in points], colour)

    def line(self, points: Sequence[Sequence[float]], colour: str, width: int) -> None:
        self._draw.line([(_OVERSAMPLING * x, _OVERSAMPLING * y) for x, y in points], colour, _OVERSAMPLING * width)

    def write(
        self,
        x: float,
        y: float,
        text: str,
        size: int,
        colour: str,
        anchor: str = "lm",
        bold: bool = False,
        mono: bool = False,
    ) -> None:
        font = _font(_OVERSAMPLING * size, bold, mono)
        self._draw.text((_OVERSAMPLING * x, _OVERSAMPLING * y), text, colour, font, anchor)

    def image(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)


@functools.cache
def _font(size: int, bold: bool, mono: bool) -> ImageFont.FreeTypeFont:
    # Matplotlib's fonts are the same on every system. Importing it to find them would be slow.
    package = importlib.util.find_spec("matplotlib")
    assert package and package.origin
    name = f"DejaVuSans{'Mono' * mono}{'-Bold' * bold}.ttf"
    return ImageFont.truetype(Path(package.origin).parent / "mpl-data/fonts/ttf" / name, size)
