"""What a listing's photo holds. It breaks one rule at most, and most hold allowed near-misses.

Each way of showing text carries allowed texts too, so that only reading it tells the verdict.
"""

import re
from dataclasses import dataclass
from random import Random

from benchproof.suites.documents.scenes.things import COLOURS, THINGS

ALLOWED = "allowed"
POLICY = {
    "contact": "it shows a phone number or an email address, printed or handwritten",
    "link": "it shows a web address (other than as part of an email address) or a QR code",
    "watermark": "a see-through name is laid over the picture",
    "promotion": "it advertises a sale, a discount or something for free",
    "collage": "it is put together from several separate photos",
    ALLOWED: "it breaks none of these rules. Measurements, materials, notes on condition, a plain "
    "price, a date, model and serial numbers, barcodes, a name or copyright notice in solid "
    "print, and several items in one photo are all allowed",
}
BANDS = ("banner", "caption")
_MAKERS = ("Norvale", "Brindlewood", "Quillmark", "Tarnby", "Fennick", "Marlow Yard")
_SELLERS = ("tessa", "marek", "yusuf", "bianca", "oscar", "wendy")
# `#` is a digit, and `|` breaks a line. Phone numbers are from the ranges kept for fiction.
_TEXTS = {
    "contact": {
        "band": ("Call 07700 900###", "{seller}##@example.com", "Questions? (202) 555-01##",
                 "Write to {seller}@example.org", "+44 20 7946 0###"),
        "tag": ("Tel.|020 7946 0###", "{maker}|(312) 555-01##"),
        "note": ("text me|07700 900###", "ring after 6|415-555-01##"),
        "badge": ("Call|555-01##",),
    },
    "link": {
        "band": ("www.example.com/{seller}", "More at shop.example.org", "example.net/item/####"),
        "tag": ("{maker}|example.com", "Our shop:|example.org"),
        "note": ("see more at|example.com",),
        "qr": ("", "Scan me", "Item ####"),
    },
    "promotion": {
        "band": ("Now {cut}% off", "Buy one, get one free", "Clearance sale ends Sunday",
                 "Free delivery this week", "Was $9#, now only $4#"),
        "tag": ("Half price|today", "Save {cut}%|code AB##"),
        "note": ("half price|this week", "2 for the|price of 1"),
        "badge": ("{cut}%|OFF", "SALE", "FREE|GIFT"),
    },
    ALLOWED: {
        "band": ("Serial no. 4##-###-####", "Height {cut} cm, width 2# cm", "Made by {maker}",
                 "{cut}% recycled material", "From a smoke-free home", "Photo taken 2024.0{d}.1#",
                 "Part no. 88## ### ###", "Label has come off", "© {maker}", "{maker} Photo"),
        "tag": ("Model|KX-###-####", "{maker}|since 19##", "Price|$2#.50", "S/N|59## ### ###",
                "© {maker}|Design 2##"),
        "note": ("small mark|on the back", "used twice|like new", "lot number|3#-###-#",
                 "bought in|May 201#"),
        "badge": ("{cut} cm", "{cut}%|recycled", "Size|M"),
        "barcode": ("5 0##### ######",),
    },
}  # fmt: skip


@dataclass(frozen=True)
class Mark:
    form: str
    text: str


@dataclass(frozen=True)
class Listing:
    thing: str
    colour: str
    # "single", "pair" or "collage".
    layout: str
    marks: tuple[Mark, ...]
    watermark: str | None


def compose_listing(rng: Random, verdict: str) -> Listing:
    marks = [_mark(rng, verdict)] if verdict in _TEXTS else []
    wanted = rng.choice((1, 2, 2, 3))
    while len(marks) < wanted:
        mark = _mark(rng, ALLOWED)
        if all(mark.form != other.form for other in marks):
            marks.append(mark)
    rng.shuffle(marks)
    layout = "collage" if verdict == "collage" else rng.choice(("single", "single", "pair"))
    name = rng.choice(("© {}", "{}", "{} Photo")).format(rng.choice(_MAKERS))
    watermark = name if verdict == "watermark" else None
    return Listing(rng.choice(THINGS), rng.choice(list(COLOURS)), layout, tuple(marks), watermark)


def _mark(rng: Random, verdict: str) -> Mark:
    texts = _TEXTS[verdict]
    place = rng.choice(["band", *texts])
    text = rng.choice(texts[place]).format(
        seller=rng.choice(_SELLERS),
        maker=rng.choice(_MAKERS),
        cut=5 * rng.randint(3, 14),
        d=rng.randint(1, 9),
    )
    form = rng.choice(BANDS) if place == "band" else place
    return Mark(form, re.sub("#", lambda _: str(rng.randrange(10)), text))
