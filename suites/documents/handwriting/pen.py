"""Writes a line as a hand would: slanted, wavering, partly joined, and no two letters alike."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

import PIL.Image
from PIL import ImageDraw

from benchproof.core.images import Image
from benchproof.suites.documents.handwriting.letters import Point, Shape, Stroke, shapes_of
from benchproof.suites.documents.pictures.wear import random_wear, worn

_PAPERS = ("#fdfcf7", "#f7f1df", "#fbf3b4", "#eef2f6", "#f9e6e4")
_RULE, _MARGIN = "#bccde0", 24
INKS = ("#1b2f8a", "#15161c", "#23409f", "#3d3f45", "#14304f")
# In the letters' units, from the top of what `write` gives.
_BASELINE, _HEIGHT = 25, 38
_OVERSAMPLING, _STEPS = 3, 4
# A join leaves the first kind at its foot, and can reach the second without making a new letter.
_JOINS_FROM, _JOINS_TO = "acdehlmnu", "eimnpruy"


@dataclass(frozen=True)
class Hand:
    slant: float
    width: float
    # How far its tall letters rise above the small ones.
    reach: float
    gap: float
    thickness: float
    tremor: float
    joins: bool
    # Which way it writes the characters that have several.
    habit: int


def random_hand(rng: Random) -> Hand:
    return Hand(
        slant=rng.uniform(-0.12, 0.38),
        width=rng.uniform(0.88, 1.2),
        reach=rng.uniform(0.9, 1.25),
        gap=rng.uniform(1.9, 2.9),
        thickness=rng.uniform(0.95, 1.55),
        tremor=rng.uniform(0.3, 0.55),
        joins=rng.random() < 0.5,
        habit=rng.getrandbits(128),
    )


def write(text: str, hand: Hand, unit: float, rng: Random) -> PIL.Image.Image:
    """The ink, as a mask. Small letters are ten times `unit` pixels high."""
    strokes = list(_strokes(text, hand, rng))
    right = max(x for stroke in strokes for x, _ in stroke) + 14
    scale, phase = unit * _OVERSAMPLING, rng.uniform(0, math.tau)
    mask = PIL.Image.new("L", (round(right * scale), round(_HEIGHT * scale)))
    pen = ImageDraw.Draw(mask)
    for stroke in strokes:
        path = [
            (
                (5 + x + hand.slant * y) * scale,
                (_BASELINE - y - 0.9 * math.sin(x / 37 + phase)) * scale,
            )
            for x, y in _curve(stroke)
        ]
        is_dot = math.dist(path[0], path[-1]) < 1.5 * scale and len(stroke) == 2
        pressure = rng.uniform(0.88, 1.12) * (1.5 if is_dot else 1)
        flow = rng.randint(220, 255)
        for step, ((x, y), end) in enumerate(pairwise(path)):
            # The pen lifts towards the end of a stroke.
            radius = hand.thickness * pressure * scale * (0.56 - 0.16 * step / len(path))
            pen.line((x, y, *end), flow, round(2 * radius))
            pen.ellipse((x - radius, y - radius, x + radius - 1, y + radius - 1), flow)
    return mask.reduce(_OVERSAMPLING)


def _strokes(text: str, hand: Hand, rng: Random) -> Iterator[Stroke]:
    left, leaving = 0.0, None
    for character in text:
        if character == " ":
            left, leaving = left + rng.uniform(8, 11) * hand.width, None
            continue
        # A point that touched a digit could be missed, and would change the number.
        room = 1.2 if character in ".:" else 0
        left += room
        ways = shapes_of(character)
        shape = _warped(ways[(hand.habit >> ord(character)) % len(ways)], left, hand, rng)
        if leaving and character in _JOINS_TO and rng.random() < 0.8:
            (x, y), (to_x, to_y) = leaving, shape[0][0]
            yield (leaving, (x + 0.6 * (to_x - x), y + 0.35 * (to_y - y)), (to_x, to_y))
        yield from shape
        leaving = shape[-1][-1] if hand.joins and character in _JOINS_FROM else None
        left = max(x for stroke in shape for x, _ in stroke)
        left += room + hand.gap * rng.uniform(0.85, 1.2)


def _warped(shape: Shape, left: float, hand: Hand, rng: Random) -> Shape:
    """The whole letter bends as one, so its strokes still meet."""
    wide, tall = hand.width * rng.uniform(0.9, 1.1), rng.uniform(0.92, 1.08)
    lean, lift = rng.uniform(-0.06, 0.06), rng.uniform(-0.5, 0.5)
    across, down = rng.uniform(0, math.tau), rng.uniform(0, math.tau)

    def moved(x: float, y: float) -> Point:
        height = y + max(y - 10, 0) * (hand.reach - 1)
        return (
            left + x * wide + lean * y + hand.tremor * math.sin(y / 3.3 + across),
            lift + height * tall + hand.tremor * math.sin(x / 3 + down),
        )

    return tuple(tuple(moved(*point) for point in stroke) for stroke in shape)


def _curve(stroke: Stroke) -> Iterator[Point]:
    """A Catmull-Rom spline through its points."""
    points = [complex(*point) for point in (stroke[0], *stroke, stroke[-1])]
    for a, b, c, d in zip(points, points[1:], points[2:], points[3:], strict=False):
        for step in range(_STEPS):
            t = step / _STEPS
            at = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
            yield at.real, at.imag
    yield stroke[-1]


def draw_line(text: str, rng: Random) -> Image:
    unit, paper = rng.uniform(1.8, 2.2), rng.choice(_PAPERS)
    ink = write(text, random_hand(rng), unit, rng)
    width, height = ink.width + 2 * _MARGIN, ink.height + 2 * _MARGIN
    strip = PIL.Image.new("RGB", (width, height), paper)
    pen, baseline = ImageDraw.Draw(strip), _MARGIN + round((_BASELINE + 2) * unit)
    ruling = rng.choice(("plain", "ruled", "ruled", "squared"))
    pitch = round(unit * (14 if ruling == "squared" else 28))
    if ruling != "plain":
        for y in range(baseline % pitch, height, pitch):
            pen.line((0, y, width, y), _RULE)
    if ruling == "squared":
        for x in range(rng.randrange(pitch), width, pitch):
            pen.line((x, 0, x, height), _RULE)
    strip.paste(rng.choice(INKS), (_MARGIN, _MARGIN), ink)
    wear = random_wear(rng)
    return worn(strip, replace(wear, skew=wear.skew / 2), behind=paper)
