"""A listing's photo: the item in the middle, and each mark in a place of its own."""

import math
from random import Random

import PIL.Image
from PIL import ImageDraw

from benchproof.core.images import Image
from benchproof.suites.documents.handwriting.pen import INKS, random_hand, write
from benchproof.suites.documents.moderation.listings import BANDS, Listing, Mark
from benchproof.suites.documents.pictures.fonts import font
from benchproof.suites.documents.pictures.wear import worn
from benchproof.suites.documents.scenes.shelves import WALLS, WOODS, snapshot_wear
from benchproof.suites.documents.scenes.things import put_thing

_WIDTH, _HEIGHT, _BAND = 720, 520, 46
_SIDES = ((112, 150), (608, 150), (112, 365), (608, 365))
_LOUD = ("#c62828", "#1d4f91", "#1e6b45", "#222228", "#b4480b")
_COLLAGES = (
    ((0, 0, 354, 520), (366, 0, 720, 520)),
    ((0, 0, 354, 520), (366, 0, 720, 254), (366, 266, 720, 520)),
    ((0, 0, 354, 254), (366, 0, 720, 254), (0, 266, 354, 520), (366, 266, 720, 520)),
)
_INK = "#17171a"


def draw_listing(listing: Listing, rng: Random) -> Image:
    picture = PIL.Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    frames = rng.choice(_COLLAGES) if listing.layout == "collage" else ((0, 0, _WIDTH, _HEIGHT),)
    for frame, wall, wood in zip(frames, rng.sample(WALLS, 4), rng.sample(WOODS, 4), strict=False):
        _photo(picture, frame, listing, (wall, wood), rng)
    bands, sides = rng.sample((0, _HEIGHT - _BAND), 2), rng.sample(_SIDES, len(_SIDES))
    for mark in listing.marks:
        if mark.form in BANDS:
            _band(picture, mark, bands.pop(), rng)
        else:
            sticker, (x, y) = _STICKERS[mark.form](mark.text, rng), sides.pop()
            picture.paste(sticker, (x - sticker.width // 2, y - sticker.height // 2), sticker)
    if listing.watermark:
        _watermark(picture, listing.watermark, rng)
    return worn(picture, snapshot_wear(rng))


def _photo(
    picture: PIL.Image.Image,
    frame: tuple[int, int, int, int],
    listing: Listing,
    room: tuple[str, str],
    rng: Random,
) -> None:
    left, top, right, bottom = frame
    (wall, wood), height = room, bottom - top
    floor = top + round(height * rng.uniform(0.6, 0.72))
    picture.paste(wall, frame)
    picture.paste(wood, (left, floor, right, bottom))
    # In a collage it stands towards the middle, clear of the marks.
    x = (left + right) // 2 + (_WIDTH - left - right) // 4
    y = floor + height // 9
    if listing.layout == "pair":
        for shift in (-74, 74):
            put_thing(picture, listing.thing, listing.colour, (x + shift, y), 148)
    else:
        size = rng.randint(230, 280) if listing.layout == "single" else rng.randint(125, 160)
        put_thing(picture, listing.thing, listing.colour, (x, y), size)


def _band(picture: PIL.Image.Image, mark: Mark, top: int, rng: Random) -> None:
    pen = ImageDraw.Draw(picture)
    is_bold = mark.form == "caption" or rng.random() < 0.5
    face = font(rng.choice(("sans", "serif", "mono")), rng.randint(20, 26), is_bold)
    x, anchor = rng.choice(((20, "lm"), (_WIDTH // 2, "mm"), (_WIDTH - 20, "rm")))
    at = (x, top + _BAND // 2)
    if mark.form == "banner":
        pen.rectangle((0, top, _WIDTH, top + _BAND), rng.choice(_LOUD))
        pen.text(at, mark.text, "white", face, anchor)
    else:
        pen.text(at, mark.text, _INK, face, anchor, stroke_width=4, stroke_fill="white")


def _card(width: int, height: int, colour: str) -> tuple[PIL.Image.Image, ImageDraw.ImageDraw]:
    card = PIL.Image.new("RGBA", (width, height))
    pen = ImageDraw.Draw(card)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), 6, colour, "#77736a")
    return card, pen


def _tag(text: str, rng: Random) -> PIL.Image.Image:
    card, pen = _card(196, 84, rng.choice(("white", "#f1e2bf")))
    face = font(rng.choice(("sans", "serif")), 20)
    pen.text((98, 42), text.replace("|", "\n"), _INK, face, "mm", 8, "center")
    return card


def _note(text: str, rng: Random) -> PIL.Image.Image:
    hand, ink = random_hand(rng), rng.choice(INKS)
    lines = [write(line, hand, 1.25, rng) for line in text.split("|")]
    card, _ = _card(max(line.width for line in lines), 108, rng.choice(("#fbf3a4", "#fdfcf7")))
    for n, line in enumerate(lines):
        card.paste(ink, (2, 8 + 44 * n), line)
    return card


def _badge(text: str, rng: Random) -> PIL.Image.Image:
    badge = PIL.Image.new("RGBA", (156, 156))
    pen, inner = ImageDraw.Draw(badge), rng.choice((66, 77))
    spokes = [((77, inner)[n % 2], math.tau * n / 36) for n in range(36)]
    pen.polygon(
        [(78 + r * math.sin(a), 78 + r * math.cos(a)) for r, a in spokes], rng.choice(_LOUD)
    )
    pen.text((78, 78), text.replace("|", "\n"), "white", font("sans", 21, True), "mm", 6, "center")
    return badge


def _barcode(text: str, rng: Random) -> PIL.Image.Image:
    card, pen = _card(180, 100, "white")
    x = 14
    while x < 162:
        bar = rng.choice((1, 2, 2, 4))
        pen.rectangle((x, 12, x + bar - 1, 68), _INK)
        x += bar + rng.choice((2, 2, 3, 4))
    pen.text((90, 84), text, _INK, font("mono", 16), "mm")
    return card


def _qr(text: str, rng: Random) -> PIL.Image.Image:
    """It has the look of one, and encodes nothing."""
    code = PIL.Image.frombytes("1", (25, 25), rng.randbytes(100))
    eyes = ImageDraw.Draw(code)
    for x, y in ((3, 3), (21, 3), (3, 21)):
        for reach, level in ((4, 255), (3, 0), (2, 255), (1, 0)):
            eyes.rectangle((x - reach, y - reach, x + reach, y + reach), level)
    card, pen = _card(128, 150 if text else 128, "white")
    card.paste(code.resize((100, 100)), (14, 14))
    pen.text((64, 132), text, _INK, font("sans", 17), "mm")
    return card


_STICKERS = {"tag": _tag, "note": _note, "badge": _badge, "barcode": _barcode, "qr": _qr}


def _watermark(picture: PIL.Image.Image, name: str, rng: Random) -> None:
    """Once and large, or tiled. It always crosses the item, which shows that it is see-through."""
    is_tiled = rng.random() < 0.5
    face = font(rng.choice(("sans", "serif")), 30 if is_tiled else 58, bold=True)
    veil = PIL.Image.new("L", picture.size)
    pen, level = ImageDraw.Draw(veil), rng.randint(105, 140)
    across = round(face.getlength(name)) + 50
    spots = [(i, j) for i in range(-2, 3) for j in range(-2, 3)] if is_tiled else [(0, 0)]
    for i, j in spots:
        pen.text((_WIDTH // 2 + across * (i + j % 2 / 2), 280 + 120 * j), name, level, face, "mm")
    veil = veil.rotate(rng.choice((0, 18, 28, -20)), PIL.Image.Resampling.BILINEAR)
    # Embossed, to show on dark and on light alike.
    picture.paste("#202028", (2, 2), veil)
    picture.paste("white", (0, 0), veil)
