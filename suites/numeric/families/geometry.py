"""Areas, lattice points and volumes."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from math import gcd
from random import Random

from benchproof.suites.numeric.problem import Problem, bullets, rounded, series

_Rectangle = tuple[int, int, int, int]
# The signs of six directions in turn. One corner in each keeps the edges from crossing.
_SECTORS = ((1, 1), (0, 1), (-1, 1), (-1, -1), (0, -1), (1, -1))


def lattice_points(rng: Random) -> Problem:
    corners = [(20 + x * rng.randint(4, 19), 20 + y * rng.randint(4, 19)) for x, y in _SECTORS]
    edges = list(pairwise([*corners, corners[0]]))
    twice_area = sum(x * v - u * y for (x, y), (u, v) in edges)
    on_edges = sum(gcd(u - x, v - y) for (x, y), (u, v) in edges)
    return Problem(
        f"A polygon has the vertices {series(corners)}, joined in that order and back to the "
        f"first. How many points with integer coordinates lie strictly inside it?",
        (twice_area - on_edges) // 2 + 1,
        slip=(twice_area - len(corners)) // 2 + 1,
    )


def single_cover(rng: Random) -> Problem:
    corners = [(rng.randint(0, 18), rng.randint(0, 18)) for _ in range(5)]
    rectangles = [(x, y, x + rng.randint(7, 20), y + rng.randint(7, 20)) for x, y in corners]
    overlaps = {k: sum(map(_common_area, combinations(rectangles, k))) for k in range(1, 6)}
    return Problem(
        "Five rectangles have sides parallel to the axes and these opposite corners:"
        + bullets(f"({x}, {y}) and ({u}, {v})" for x, y, u, v in rectangles)
        + "What is the area, in square units, of the region covered by exactly one of them?",
        sum((-1) ** (k + 1) * k * area for k, area in overlaps.items()),
        slip=sum((-1) ** (k + 1) * area for k, area in overlaps.items()),
    )


def _common_area(rectangles: Sequence[_Rectangle]) -> int:
    left, bottom, right, top = zip(*rectangles, strict=True)
    return int(max(min(right) - max(left), 0) * max(min(top) - max(bottom), 0))


def inner_triangle(rng: Random) -> Problem:
    area = rng.randint(300, 990)
    ratios = [(rng.randint(1, 4), rng.randint(5, 9)) for _ in range(3)]
    x, y, z = (Fraction(far, near) for near, far in ratios)
    bd, ce, af = (f"{near}:{far}" for near, far in ratios)
    # Routh's theorem.
    share = (x * y * z - 1) ** 2 / ((x * y + y + 1) * (y * z + z + 1) * (z * x + x + 1))
    return Problem(
        f"Triangle ABC has an area of {area} square metres. D lies on side BC with BD:DC = {bd}, E "
        f"on side CA with CE:EA = {ce}, and F on side AB with AF:FB = {af}. What is the area of "
        f"the triangle whose vertices are the three points where the segments AD, BE and CF cross "
        f"one another?",
        area * share,
        slip=area * (x * y * z + 1) / ((x + 1) * (y + 1) * (z + 1)),
        form=rounded("in square metres", 2),
    )


def water_level(rng: Random) -> Problem | None:
    length, width, depth = rng.randint(62, 85), rng.randint(32, 45), rng.randint(9, 18)
    blocks = [(rng.randint(12, 20), rng.randint(18, 30), rng.randint(8, 34)) for _ in range(3)]
    water, free = length * width * depth, length * width - sum(a * b for a, b, _ in blocks)
    all_under = Fraction(water + sum(a * b * h for a, b, h in blocks), length * width)
    for a, b, height in sorted(blocks, key=lambda block: block[2]):
        if water > free * height:
            water, free = water + a * b * height, free + a * b
    level = Fraction(water, free)
    if level < min(height for _, _, height in blocks):
        return None
    return Problem(
        f"A tall rectangular tank with a floor of {length} cm by {width} cm holds water {depth} cm "
        f"deep. Three solid steel cuboids are stood side by side on its floor, and no water spills:"
        + bullets(f"base {a} cm by {b} cm, height {h} cm" for a, b, h in blocks)
        + "How high above the floor is the water's surface now?",
        level,
        slip=all_under,
        form=rounded("in centimetres", 2),
    )


FAMILIES = (lattice_points, single_cover, inner_triangle, water_level)
