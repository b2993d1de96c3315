"""Line icons on a grid of 24, and what a click on each is for."""

import math
from functools import cache

import PIL.Image
from PIL import ImageDraw

_GRID, _OVERSAMPLING = 24, 4
# x, y, x, y, ...
Stroke = tuple[float, ...]


def _arc(x: float, y: float, radius: float, start: int = 0, end: int = 360) -> Stroke:
    """Degrees run clockwise from three o'clock."""
    angles = [math.radians(start + (end - start) * step / 24) for step in range(25)]
    return tuple(v for a in angles for v in (x + radius * math.cos(a), y + radius * math.sin(a)))


def _around(radii: tuple[float, ...], turns: int) -> Stroke:
    """A closed outline whose distance from the centre goes through `radii`, `turns` times."""
    steps = len(radii) * turns
    spokes = [(radii[i % len(radii)], math.tau * i / steps) for i in range(steps + 1)]
    return tuple(v for r, a in spokes for v in (12 + r * math.sin(a), 12 - r * math.cos(a)))


def _frame(left: float, top: float, right: float, bottom: float) -> Stroke:
    return (left, top, right, top, right, bottom, left, bottom, left, top)


_STROKES: dict[str, tuple[Stroke, ...]] = {
    "back": ((20, 12, 4, 12), (11, 5, 4, 12, 11, 19)),
    "bell": (
        (3, 18, 6, 14, *_arc(12, 9, 6, 180, 360), 18, 14, 21, 18, 3, 18),
        (10, 21.5, 14, 21.5),
    ),
    "calendar": (
        _frame(3, 5, 21, 21),
        (3, 10, 21, 10),
        (8, 2, 8, 6),
        (16, 2, 16, 6),
        (7, 15, 9, 15),
    ),
    "camera": ((2, 7, 7, 7, 9, 4, 15, 4, 17, 7, 22, 7, 22, 20, 2, 20, 2, 7), _arc(12, 13, 3.6)),
    "cart": ((1, 3, 5, 3, 8, 16, 19, 16, 22, 7, 6, 7), _arc(9, 20.5, 1), _arc(18, 20.5, 1)),
    "chevron": ((9, 5, 16, 12, 9, 19),),
    "close": ((5, 5, 19, 19), (19, 5, 5, 19)),
    "download": ((12, 3, 12, 15), (7, 10, 12, 15, 17, 10), (3, 16, 3, 21, 21, 21, 21, 16)),
    "file": ((5, 2, 14, 2, 19, 7, 19, 22, 5, 22, 5, 2), (9, 12, 15, 12), (9, 17, 15, 17)),
    "folder": ((2, 4, 9, 4, 11, 7, 22, 7, 22, 20, 2, 20, 2, 4),),
    "forward": ((4, 12, 20, 12), (13, 5, 20, 12, 13, 19)),
    "gear": (_around((10.5, 10.5, 7.5, 7.5), 8), _arc(12, 12, 3)),
    "heart": ((12, 21, *_arc(7.2, 9, 5, 135, 340), *_arc(16.8, 9, 5, 200, 405), 12, 21),),
    "home": ((3, 10, 12, 2, 21, 10, 21, 21, 15, 21, 15, 14, 9, 14, 9, 21, 3, 21, 3, 10),),
    "maximize": (_frame(5, 5, 19, 19),),
    "menu": ((3, 6, 21, 6), (3, 12, 21, 12), (3, 18, 21, 18)),
    "microphone": (
        (*_arc(12, 5, 3, 180, 360), *_arc(12, 11, 3, 0, 180), 9, 5),
        _arc(12, 11, 7, 0, 180),
        (12, 18, 12, 22),
    ),
    "minimize": ((5, 12, 19, 12),),
    "next": ((5, 4, 16, 12, 5, 20, 5, 4), (19, 4, 19, 20)),
    "pause": (_frame(6, 4, 9, 20), _frame(15, 4, 18, 20)),
    "previous": ((19, 4, 8, 12, 19, 20, 19, 4), (5, 4, 5, 20)),
    "printer": (
        (6, 8, 6, 2, 18, 2, 18, 8),
        (6, 18, 2, 18, 2, 8, 22, 8, 22, 18, 18, 18),
        _frame(6, 14, 18, 22),
    ),
    "refresh": ((*_arc(12, 12, 8.5, 25, 320), 21, 9), (21, 3, 21, 9, 15, 9)),
    "search": (_arc(10, 10, 7), (15, 15, 21, 21)),
    "share": (
        _arc(18, 5, 2.6),
        _arc(5, 12, 2.6),
        _arc(18, 19, 2.6),
        (15.5, 6.4, 7.5, 10.7),
        (7.5, 13.3, 15.5, 17.6),
    ),
    "star": (_around((10.5, 4.6), 5),),
    "trash": (
        (3, 6, 21, 6),
        (5, 6, 6, 22, 18, 22, 19, 6),
        (9, 6, 9, 2, 15, 2, 15, 6),
        (10, 11, 10, 17),
        (14, 11, 14, 17),
    ),
    "user": (_arc(12, 7, 4.2), _arc(12, 23, 8.5, 190, 350)),
}
PURPOSES = {
    "back": "go back one page",
    "bell": "view notifications",
    "calendar": "open the calendar",
    "camera": "take a photo",
    "cart": "view the shopping cart",
    "close": "close this window",
    "download": "download this song",
    "forward": "go forward one page",
    "gear": "open the settings",
    "heart": "like this song",
    "home": "go to the home page",
    "maximize": "maximize this window",
    "menu": "open the navigation menu",
    "microphone": "use voice input",
    "minimize": "minimize this window",
    "next": "skip to the next track",
    "pause": "pause the music",
    "previous": "play the previous track",
    "printer": "print the selected item",
    "refresh": "refresh the list",
    "search": "start a search",
    "share": "share this",
    "star": "mark it with a star",
    "trash": "delete the selected item",
    "user": "open my profile",
}


@cache
def icon_mask(name: str, size: int) -> PIL.Image.Image:
    mask = PIL.Image.new("L", (size * _OVERSAMPLING,) * 2)
    pen, scale = ImageDraw.Draw(mask), mask.width / _GRID
    for stroke in _STROKES[name]:
        pen.line([value * scale for value in stroke], 255, round(1.9 * scale), "curve")
    return mask.reduce(_OVERSAMPLING)
