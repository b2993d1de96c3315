"""The fonts that every installation has: matplotlib's, and Pillow's own."""

import importlib.util
from functools import cache
from pathlib import Path

from PIL import ImageFont

# Regular, bold, italic, and bold italic. All three DejaVu and STIX cover Western Europe and €£¥.
_FILES = {
    "sans": ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSans-BoldOblique"),
    "serif": ("DejaVuSerif", "DejaVuSerif-Bold", "DejaVuSerif-Italic", "DejaVuSerif-BoldItalic"),
    "mono": (
        "DejaVuSansMono",
        "DejaVuSansMono-Bold",
        "DejaVuSansMono-Oblique",
        "DejaVuSansMono-BoldOblique",
    ),
    "times": ("STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic", "STIXGeneralBolIta"),
}
FAMILIES = tuple(_FILES)


@cache
def font(
    family: str, size: int, bold: bool = False, italic: bool = False
) -> ImageFont.FreeTypeFont:
    """`size` is in pixels. The basic layout engine is the one that every build of Pillow has."""
    path = _path(_FILES[family][bold + 2 * italic])
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def font_files() -> list[Path]:
    return [_path(name) for names in _FILES.values() for name in names]


def _path(name: str) -> Path:
    # Importing matplotlib would take longer than drawing a whole test.
    package = importlib.util.find_spec("matplotlib")
    assert package is not None
    return Path(str(package.origin)).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"
