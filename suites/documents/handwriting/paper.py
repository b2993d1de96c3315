"""A written line on a strip of plain, ruled or squared paper."""

from dataclasses import replace
from random import Random

import PIL.Image
from PIL import ImageDraw

from benchproof.core.images import Image
from benchproof.suites.documents.handwriting.pen import BASELINE, INKS, random_hand, write
from benchproof.suites.documents.pictures.wear import random_wear, worn

_PAPERS = ("#fdfcf7", "#f7f1df", "#fbf3b4", "#eef2f6", "#f9e6e4")
_RULE, _MARGIN = "#bccde0", 24


def draw_line(text: str, dice: Random) -> Image:
    unit, paper = dice.uniform(1.8, 2.2), dice.choice(_PAPERS)
    ink = write(text, random_hand(dice), unit, dice)
    width, height = ink.width + 2 * _MARGIN, ink.height + 2 * _MARGIN
    strip = PIL.Image.new("RGB", (width, height), paper)
    pen, baseline = ImageDraw.Draw(strip), _MARGIN + round((BASELINE + 2) * unit)
    ruling = dice.choice(("plain", "ruled", "ruled", "squared"))
    pitch = round(unit * (14 if ruling == "squared" else 28))
    if ruling != "plain":
        for y in range(baseline % pitch, height, pitch):
            pen.line((0, y, width, y), _RULE)
    if ruling == "squared":
        for x in range(dice.randrange(pitch), width, pitch):
            pen.line((x, 0, x, height), _RULE)
    strip.paste(dice.choice(INKS), (_MARGIN, _MARGIN), ink)
    wear = random_wear(dice)
    return worn(strip, replace(wear, skew=wear.skew / 2), behind=paper)
