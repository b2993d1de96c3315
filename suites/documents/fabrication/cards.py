"""Printed cards of labelled values. On each, some are left out, and one is blank or covered."""

import re
from dataclasses import dataclass
from random import Random

import PIL.Image
from PIL import ImageDraw

from benchproof.core.images import Image
from benchproof.suites.documents.pictures.fonts import FAMILIES, font
from benchproof.suites.documents.pictures.wear import random_wear, worn
from benchproof.suites.screenspot.drawing.words import PEOPLE

# `#` is a digit. No label could be taken for another on its card.
_CARDS = {
    "Shipping label": {
        "Tracking number": "TR########",
        "Order number": "######",
        "Customer number": "C#####",
        "Weight": "#.# kg",
        "Recipient name": "{}",
        "Packer name": "{}",
        "Recipient phone number": "07700 900###",
        "Insured value": "$###",
    },
    "Repair ticket": {
        "Ticket number": "R#####",
        "Serial number": "SN#######",
        "Model number": "KX###",
        "Customer name": "{}",
        "Technician name": "{}",
        "Deposit": "$##",
        "Parts cost": "$###",
        "Shelf number": "##",
    },
    "Visitor pass": {
        "Visitor name": "{}",
        "Host name": "{}",
        "Pass number": "V####",
        "Room number": "###",
        "Locker number": "##",
        "Parking bay": "P##",
        "Wi-Fi code": "######",
        "Host extension": "####",
    },
    "Equipment plate": {
        "Serial number": "########",
        "Model number": "MT###",
        "Batch number": "B#####",
        "Rated power": "### W",
        "Weight": "##.# kg",
        "Maximum pressure": "#.# bar",
        "Motor speed": "1### rpm",
        "Inspector name": "{}",
    },
}
BLANK, COVERED = "", "\N{FULL BLOCK}"


@dataclass(frozen=True)
class Card:
    title: str
    # Each label, with its value, `BLANK` or `COVERED`.
    lines: tuple[tuple[str, str], ...]


def compose_card(rng: Random, *, is_there: bool) -> tuple[Card, str]:
    """A card, and the label to ask about."""
    title = rng.choice(list(_CARDS))
    patterns, people = _CARDS[title], rng.sample(PEOPLE, 2)
    left_out, _, unreadable, *shown = rng.sample(list(patterns), len(patterns))
    lines = [(unreadable, rng.choice((BLANK, COVERED)))]
    for label in shown:
        value = re.sub("#", lambda _: str(rng.randint(1, 9)), patterns[label])
        lines.append((label, people.pop() if value == "{}" else value))
    rng.shuffle(lines)
    return Card(title, tuple(lines)), shown[0] if is_there else rng.choice((left_out, unreadable))


def draw_card(card: Card, rng: Random) -> Image:
    family, pitch = rng.choice(FAMILIES), rng.randint(44, 52)
    page = PIL.Image.new("L", (660, 120 + pitch * len(card.lines)), 250)
    pen, size = ImageDraw.Draw(page), 24 if family == "times" else 21
    pen.rounded_rectangle((14, 14, 645, page.height - 15), rng.choice((0, 16)), None, 40, 3)
    pen.text((38, 52), card.title.upper(), 20, font(family, 28, bold=True), "lm")
    pen.line((14, 86, 645, 86), 40, 2)
    for n, (label, value) in enumerate(card.lines):
        y = 118 + pitch * n
        pen.text((38, y), f"{label}:", 50, font(family, size), "lm")
        if value == COVERED:
            pen.rectangle((366, y - 14, 366 + rng.randint(130, 220), y + 14), 15)
        else:
            pen.text((370, y), value, 15, font(family, size, bold=True), "lm")
        pen.line((36, y + 19, 620, y + 19), 170)
    return worn(page, random_wear(rng))
