"""A sheet of paper to set type on. It grows to hold what is put on it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

import PIL.Image
from PIL import ImageDraw

from benchproof.suites.documents.pictures.fonts import font

Align = Literal["left", "centre", "right"]
Box = tuple[int, int, int, int]
_SHIFTS = {"left": 0, "centre": 0.5, "right": 1}


class Type(NamedTuple):
    family: str
    size: int
    bold: bool = False

    @property
    def leading(self) -> int:
        return round(self.size * 1.4)

    def width(self, text: str) -> int:
        return sum(_glyph(self, letter).advance for letter in text)

    def wrapped(self, text: str, width: int) -> list[str]:
        lines = [""]
        for word in text.split(" "):
            if lines[-1] and self.width(f"{lines[-1]} {word}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        return lines


class Words(NamedTuple):
    text: str
    type: Type
    box: Box
    ink: int


@dataclass
class Sheet:
    width: int
    words: list[Words] = field(default_factory=list)
    # Rules and tinted bands, with their grey level. They lie under the words.
    bands: list[tuple[Box, int]] = field(default_factory=list)

    def put(
        self, x: int, y: int, text: str, type: Type, align: Align = "left", ink: int = 0
    ) -> int:
        """Gives the top of the next line."""
        width = type.width(text)
        left = x - round(width * _SHIFTS[align])
        self.words.append(Words(text, type, (left, y, left + width, y + type.leading), ink))
        return y + type.leading

    def put_lines(
        self, x: int, y: int, lines: Iterable[str], type: Type, align: Align = "left"
    ) -> int:
        for line in lines:
            y = self.put(x, y, line, type, align)
        return y

    def rule(self, left: int, right: int, y: int) -> None:
        self.bands.append(((left, y, right, y + 1), 90))

    def picture(self, height: int, paper: int) -> PIL.Image.Image:
        picture = PIL.Image.new("L", (self.width, height), paper)
        for box, level in self.bands:
            picture.paste(level, box)
        for text, type, (x, y, _, _), ink in self.words:
            for letter in text:
                glyph = _glyph(type, letter)
                if letter != " ":
                    picture.paste(ink, (x + glyph.left, y + glyph.top), glyph.mask)
                x += glyph.advance
        return picture


class _Glyph(NamedTuple):
    mask: PIL.Image.Image
    left: int
    top: int
    advance: int


@lru_cache(maxsize=8192)
def _glyph(type: Type, letter: str) -> _Glyph:
    """Pillow renders every letter anew each time, which would be most of a page's cost."""
    face = font(*type)
    left, top, right, bottom = map(int, face.getbbox(letter, anchor="ls"))
    mask = PIL.Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), letter, 255, face, anchor="ls")
    return _Glyph(mask, left, type.size + top, round(face.getlength(letter)))
