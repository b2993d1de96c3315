"""What a scanner or a phone does to a page, and the file that comes out.

The cost follows the number of bytes: draw a page in mode "L" unless it needs colour.
"""

import io
from dataclasses import dataclass
from random import Random

import PIL.Image
from PIL import ImageChops, ImageFilter

from benchproof.core.images import Image

_GRAIN = 192


@dataclass(frozen=True, kw_only=True)
class Wear:
    # Degrees, anticlockwise. The picture grows, so that no corner is lost.
    skew: float = 0
    # A Gaussian's radius in pixels.
    blur: float = 0
    # The share of the light that the darkest part loses.
    shadow: float = 0
    # The most grey levels that a pixel is moved by.
    noise: int = 0
    # JPEG quality, or None for a PNG.
    quality: int | None = None
    # Where the shadow and the noise fall.
    seed: int = 0


def random_wear(dice: Random, strength: float = 1) -> Wear:
    """At strength 1, type of 16 pixels stays plain to read, or 18 in "mono" and "times"."""
    return Wear(
        skew=strength * dice.uniform(-2.2, 2.2),
        blur=strength * dice.choice((0, dice.uniform(0.4, 0.75))),
        shadow=strength * dice.choice((0, dice.uniform(0.15, 0.4))),
        noise=round(strength * dice.randint(0, 12)),
        quality=round(90 - strength * dice.randint(10, 50)),
        seed=dice.getrandbits(31),
    )


def worn(picture: PIL.Image.Image, wear: Wear, behind: str = "white") -> Image:
    """`picture` is in mode "L" or "RGB". `behind` is the colour that a skew uncovers."""
    dice = Random(wear.seed)
    if wear.skew:
        smooth = PIL.Image.Resampling.BILINEAR
        picture = picture.rotate(wear.skew, smooth, expand=True, fillcolor=behind)
    if wear.blur:
        picture = picture.filter(ImageFilter.GaussianBlur(wear.blur))
    if wear.shadow:
        light = _light(dice, picture.size, wear.shadow)
        picture = ImageChops.multiply(picture, light.convert(picture.mode))
    if wear.noise:
        grain = _grain(dice, picture.size, wear.noise)
        picture = ImageChops.add(picture, grain.convert(picture.mode), offset=-wear.noise)
    return as_png(picture) if wear.quality is None else as_jpeg(picture, wear.quality)


def as_png(picture: PIL.Image.Image) -> Image:
    file = io.BytesIO()
    picture.convert("RGB").save(file, "png", compress_level=1)
    return Image(file.getvalue())


def as_jpeg(picture: PIL.Image.Image, quality: int) -> Image:
    """In RGB, since a grey file would be encoded a second time on its way to a server."""
    file = io.BytesIO()
    picture.convert("RGB").save(file, "jpeg", quality=quality)
    return Image(file.getvalue(), "image/jpeg")


def _light(dice: Random, size: tuple[int, int], depth: float) -> PIL.Image.Image:
    """A soft shadow that falls in from one corner."""
    side, slope, reach = 16, dice.uniform(0.1, 0.9), dice.uniform(0.35, 0.8)
    across, down = (dice.choice((range(side), range(side)[::-1])) for _ in range(2))
    distances = ((slope * x + (1 - slope) * y) / side for y in down for x in across)
    levels = bytes(round(255 * (1 - depth * min(max((reach - d) * 3, 0), 1))) for d in distances)
    light = PIL.Image.frombytes("L", (side, side), levels)
    return light.resize(size, PIL.Image.Resampling.BILINEAR)


def _grain(dice: Random, size: tuple[int, int], reach: int) -> PIL.Image.Image:
    """Levels from 0 to twice `reach`."""
    tile = PIL.Image.frombytes("L", (_GRAIN, _GRAIN), dice.randbytes(_GRAIN**2))
    tile = tile.point([level * (2 * reach + 1) // 256 for level in range(256)])
    grain = PIL.Image.new("L", size)
    for top in range(0, size[1], _GRAIN):
        for left in range(0, size[0], _GRAIN):
            grain.paste(tile, (left, top))
    return grain
