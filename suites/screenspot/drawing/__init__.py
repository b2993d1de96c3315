"""Seeded screens of made-up applications, with the box of everything that can be clicked."""

from random import Random

from benchproof.core.json_types import derive_seed
from benchproof.suites.screenspot.drawing import desktop, mobile, web
from benchproof.suites.screenspot.drawing.canvas import Screen

LAYOUTS = {"desktop": desktop.LAYOUTS, "mobile": mobile.LAYOUTS, "web": web.LAYOUTS}


def draw_screen(platform: str, seed: int, number: int) -> Screen:
    """Screens take a platform's layouts in turn, and each has a random stream of its own."""
    layouts = LAYOUTS[platform]
    return layouts[number % len(layouts)](Random(derive_seed(seed, "screen", platform, number)))
