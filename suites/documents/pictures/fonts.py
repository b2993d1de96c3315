"""The fonts of generated images. They ship with benchproof, as other fonts would be other cases.

`typefaces` holds DejaVu and STIX General, unchanged from matplotlib's copies, with their licences.
"""

from functools import cache
from pathlib import Path

from PIL import ImageFont

_FOLDER = Path(__file__).with_name("typefaces")
# Regular, bold and italic. All cover Western Europe and €£¥.
_FILES = {
    "sans": ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique"),
    "serif": ("DejaVuSerif", "DejaVuSerif-Bold", "DejaVuSerif-Italic"),
    "mono": ("DejaVuSansMono", "DejaVuSansMono-Bold", "DejaVuSansMono-Oblique"),
    "times": ("STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic"),
}
FAMILIES = tuple(_FILES)


@cache
def font(
    family: str, size: int, bold: bool = False, italic: bool = False
) -> ImageFont.FreeTypeFont:
    """`size` is in pixels. Bold or italic, not both. Every build of Pillow has the basic layout."""
    path = _FOLDER / f"{_FILES[family][bold + 2 * italic]}.ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def font_files() -> list[Path]:
    return sorted(_FOLDER.glob("*.ttf"))
