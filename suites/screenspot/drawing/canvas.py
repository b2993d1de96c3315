"""A screen while it is drawn: its picture, its controls, and its text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import Literal

import PIL.Image
from PIL import ImageDraw, ImageFont

from benchproof.suites.screenspot.drawing.icons import PURPOSES, icon_mask

# Left, top, width and height.
Area = tuple[int, int, int, int]


@dataclass(frozen=True)
class Theme:
    page: str
    panel: str
    line: str
    ink: str
    faint: str
    accent: str


_LIGHT = ("#ffffff", "#f1f3f6", "#d3d8df", "#1d2430", "#667080")
_DARK = ("#1b1e24", "#292e37", "#434a57", "#eceff4", "#9aa4b2")
_ACCENTS = ("#2f6fe0", "#0e8a6d", "#8250df", "#d2492f", "#c2357c")
PICTURE_COLOURS = ("#e9b872", "#7fb7be", "#a4c27b", "#d98c8c", "#9d94cf", "#6f9bd1", "#c9a58a")


@dataclass(frozen=True)
class Control:
    kind: Literal["text", "icon"]
    # What a user who clicks it wants. Nothing else on the screen does that.
    instruction: str
    area: Area


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def room_for(text: str, size: int) -> int:
    """A width that holds the text. It is not measured, so no box depends on the font engine."""
    return round(size * (0.54 * len(text) + 1.6))


class Screen:
    """Nothing is painted until `picture` is asked for, so what it shows is known at no cost."""

    def __init__(self, random: Random, width: int, height: int) -> None:
        self.theme = Theme(*random.choice((_LIGHT, _LIGHT, _DARK)), random.choice(_ACCENTS))
        self.width, self.height = width, height
        self.controls: list[Control] = []
        # All that is written on it, in the order of drawing.
        self.texts: list[str] = []
        # For questions about it: the entries of its main list, in order, and single values.
        self.entries: list[dict[str, str]] = []
        self.details: dict[str, str] = {}
        self._strokes: list[Callable[[ImageDraw.ImageDraw], None]] = []

    @cached_property
    def picture(self) -> PIL.Image.Image:
        picture = PIL.Image.new("RGB", (self.width, self.height), self.theme.page)
        pen = ImageDraw.Draw(picture)
        for stroke in self._strokes:
            stroke(pen)
        return picture

    def panel(
        self, area: Area, fill: str | None, outline: str | None = None, radius: int = 0
    ) -> None:
        left, top, width, height = area
        corners = (left, top, left + width - 1, top + height - 1)
        self._strokes.append(lambda pen: pen.rounded_rectangle(corners, radius, fill, outline))

    def rule(self, left: int, top: int, width: int) -> None:
        self.panel((left, top, width, 1), self.theme.line)

    def text(
        self, x: int, y: int, text: str, size: int, ink: str | None = None, anchor: str = "lm"
    ) -> None:
        ink = ink or self.theme.ink
        self._strokes.append(lambda pen: pen.text((x, y), text, ink, _font(size), anchor))
        self.texts.append(text)

    def symbol(self, name: str, x: int, y: int, size: int, ink: str | None = None) -> None:
        """An icon that is only decoration, centred on x and y."""
        corner = (x - size // 2, y - size // 2)
        ink = ink or self.theme.ink
        self._strokes.append(lambda pen: pen.bitmap(corner, icon_mask(name, size), ink))

    def icon(self, name: str, x: int, y: int, size: int, ink: str | None = None) -> None:
        self.symbol(name, x, y, size, ink)
        side = size * 8 // 5
        area = (x - side // 2, y - side // 2, side, side)
        self.controls.append(Control("icon", PURPOSES[name], area))

    def target(self, area: Area, instruction: str) -> None:
        """Makes a control of what was written in `area`."""
        self.controls.append(Control("text", instruction, area))

    def link(self, left: int, y: int, label: str, instruction: str, size: int) -> int:
        """Returns its right edge."""
        width = room_for(label, size)
        self.text(left + width // 2, y, label, size, anchor="mm")
        self.target((left, y - size, width, 2 * size), instruction)
        return left + width

    def button(
        self, area: Area, label: str, instruction: str, size: int, filled: bool = True
    ) -> None:
        left, top, width, height = area
        accent = self.theme.accent
        self.panel(area, accent if filled else None, accent, radius=size // 2)
        ink = "#ffffff" if filled else None
        self.text(left + width // 2, top + height // 2, label, size, ink, "mm")
        self.target(area, instruction)

    def field(self, area: Area, hint: str, instruction: str, size: int) -> None:
        left, top, _, height = area
        self.panel(area, self.theme.page, self.theme.line, radius=size // 2)
        self.text(left + size, top + height // 2, hint, size, self.theme.faint)
        self.target(area, instruction)

    def photo(self, random: Random, area: Area) -> None:
        """Hills under a sun, standing in for a photograph."""
        left, top, width, height = area
        sky, far, near = random.sample(PICTURE_COLOURS, 3)
        self.panel(area, sky)
        x, y = left + random.randint(width // 5, width * 4 // 5), top + height // 4
        sun = height // 9
        disc = (x - sun, y - sun, x + sun, y + sun)
        self._strokes.append(lambda pen: pen.ellipse(disc, "#fff6dc"))
        right, bottom = left + width - 1, top + height - 1
        for colour, low, high in ((far, 40, 65), (near, 65, 88)):
            ridge = [
                (left + (width - 1) * step // 5, top + height * random.randint(low, high) // 100)
                for step in range(6)
            ]
            self._polygon([*ridge, (right, bottom), (left, bottom)], colour)

    def _polygon(self, corners: list[tuple[int, int]], fill: str) -> None:
        self._strokes.append(lambda pen: pen.polygon(corners, fill))
