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


def draw_listing(listing: Listing, dice: Random) -> Image:
    picture = PIL.Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    frames = dice.choice(_COLLAGES) if listing.layout == "collage" else ((0, 0, _WIDTH, _HEIGHT),)
    for frame, wall, wood in zip(
        frames, dice.sample(WALLS, 4), dice.sample(WOODS, 4), strict=False
    ):
        _photo(picture, frame, listing, (wall, wood), dice)
    bands, sides = dice.sample((0, _HEIGHT - _BAND), 2), dice.sample(_SIDES, len(_SIDES))
    for mark in listing.marks:
        if mark.form in BANDS:
            _band(picture, mark, bands.pop(), dice)
        else:
            sticker, (x, y) = _STICKERS[mark.form](mark.text, dice), sides.pop()
            picture.paste(sticker, (x - sticker.width // 2, y - sticker.height // 2), sticker)
    if listing.watermark:
        _watermark(picture, listing.watermark, dice)
    return worn(picture, snapshot_wear(dice))


def _photo(
    picture: PIL.Image.Image,
    frame: tuple[int, int, int, int],
    listing: Listing,
    room: tuple[str, str],
    dice: Random,
) -> None:
    left, top, right, bottom = frame
    (wall, wood), height = room, bottom - top
    floor = top + round(height * dice.uniform(0.6, 0.72))
    picture.paste(wall, frame)
    picture.paste(wood, (left, floor, right, bottom))
    # In a collage it stands towards the middle, clear of the marks.
    x = (left + right) // 2 + (_WIDTH - left - right) // 4
    y = floor + height // 9
    if listing.layout == "pair":
        for shift in (-74, 74):
            put_thing(picture, listing.thing, listing.colour, (x + shift, y), 148)
    else:
        size = dice.randint(230, 280) if listing.layout == "single" else dice.randint(125, 160)
        put_thing(picture, listing.thing, listing.colour, (x, y), size)


def _band(picture: PIL.Image.Image, mark: Mark, top: int, dice: Random) -> None:
    pen = ImageDraw.Draw(picture)
    is_bold = mark.form == "caption" or dice.random() < 0.5
    face = font(dice.choice(("sans", "serif", "mono")), dice.randint(20, 26), is_bold)
    x, anchor = dice.choice(((20, "lm"), (_WIDTH // 2, "mm"), (_WIDTH - 20, "rm")))
    at = (x, top + _BAND // 2)
    if mark.form == "banner":
        pen.rectangle((0, top, _WIDTH, top + _BAND), dice.choice(_LOUD))
        pen.text(at, mark.text, "white", face, anchor)
    else:
        pen.text(at, mark.text, _INK, face, anchor, stroke_width=4, stroke_fill="white")


def _card(width: int, height: int, colour: str) -> tuple[PIL.Image.Image, ImageDraw.ImageDraw]:
    card = PIL.Image.new("RGBA", (width, height))
    pen = ImageDraw.Draw(card)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), 6, colour, "#77736a")
    return card, pen


def _tag(text: str, dice: Random) -> PIL.Image.Image:
    card, pen = _card(196, 84, dice.choice(("white", "#f1e2bf")))
    face = font(dice.choice(("sans", "serif")), 20)
    pen.text((98, 42), text.replace("|", "\n"), _INK, face, "mm", 8, "center")
    return card


def _note(text: str, dice: Random) -> PIL.Image.Image:
    hand, ink = random_hand(dice), dice.choice(INKS)
    lines = [write(line, hand, 1.25, dice) for line in text.split("|")]
    card, _ = _card(max(line.width for line in lines), 108, dice.choice(("#fbf3a4", "#fdfcf7")))
    for n, line in enumerate(lines):
        card.paste(ink, (2, 8 + 44 * n), line)
    return card


def _badge(text: str, dice: Random) -> PIL.Image.Image:
    badge = PIL.Image.new("RGBA", (156, 156))
    pen, inner = ImageDraw.Draw(badge), dice.choice((66, 77))
    spokes = [((77, inner)[n % 2], math.tau * n / 36) for n in range(36)]
    pen.polygon(
        [(78 + r * math.sin(a), 78 + r * math.cos(a)) for r, a in spokes], dice.choice(_LOUD)
    )
    pen.text((78, 78), text.replace("|", "\n"), "white", font("sans", 21, True), "mm", 6, "center")
    return badge


def _barcode(text: str, dice: Random) -> PIL.Image.Image:
    card, pen = _card(180, 100, "white")
    x = 14
    while x < 162:
        bar = dice.choice((1, 2, 2, 4))
        pen.rectangle((x, 12, x + bar - 1, 68), _INK)
        x += bar + dice.choice((2, 2, 3, 4))
    pen.text((90, 84), text, _INK, font("mono", 16), "mm")
    return card


def _qr(text: str, dice: Random) -> PIL.Image.Image:
    """It has the look of one, and encodes nothing."""
    code = PIL.Image.frombytes("1", (25, 25), dice.randbytes(100))
    eyes = ImageDraw.Draw(code)
    for x, y in ((3, 3), (21, 3), (3, 21)):
        for reach, level in ((4, 255), (3, 0), (2, 255), (1, 0)):
            eyes.rectangle((x - reach, y - reach, x + reach, y + reach), level)
    card, pen = _card(128, 150 if text else 128, "white")
    card.paste(code.resize((100, 100)), (14, 14))
    pen.text((64, 132), text, _INK, font("sans", 17), "mm")
    return card


_STICKERS = {"tag": _tag, "note": _note, "badge": _badge, "barcode": _barcode, "qr": _qr}


def _watermark(picture: PIL.Image.Image, name: str, dice: Random) -> None:
    """Once and large, or tiled. It always crosses the item, which shows that it is see-through."""
    is_tiled = dice.random() < 0.5
    face = font(dice.choice(("sans", "serif")), 30 if is_tiled else 58, bold=True)
    veil = PIL.Image.new("L", picture.size)
    pen, level = ImageDraw.Draw(veil), dice.randint(105, 140)
    across = round(face.getlength(name)) + 50
    spots = [(i, j) for i in range(-2, 3) for j in range(-2, 3)] if is_tiled else [(0, 0)]
    for i, j in spots:
        pen.text((_WIDTH // 2 + across * (i + j % 2 / 2), 280 + 120 * j), name, level, face, "mm")
    veil = veil.rotate(dice.choice((0, 18, 28, -20)), PIL.Image.Resampling.BILINEAR)
    # Embossed, to show on dark and on light alike.
    picture.paste("#202028", (2, 2), veil)
    picture.paste("white", (0, 0), veil)
