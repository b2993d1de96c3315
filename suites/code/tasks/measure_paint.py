from itertools import product

from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call

SPEC = """
The infinite plane starts blank. Each stroke (action, x1, y1, x2, y2), in order, changes the
rectangle with those two opposite corners, which may be given in any order: "paint" paints it,
"erase" blanks it, and "flip" swaps painted and blank within it. A rectangle with no area changes
nothing.

Think of the plane as unit squares, where two squares are neighbours if they share a side (a corner
is not enough). Return (area, perimeter, pieces, holes):
- area: the number of painted squares;
- perimeter: the number of sides between a painted square and a blank one;
- pieces: the number of groups of painted squares that are connected through neighbours;
- holes: the number of finite groups of blank squares that are connected through neighbours.

There are at most 10 strokes. Coordinates are integers from -10**9 to 10**9.
"""


def _around(x: int, y: int) -> list[tuple[int, int]]:
    return [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]


def _groups(cells: set[tuple[int, int]]) -> int:
    left, count = set(cells), 0
    while left:
        group, count = [left.pop()], count + 1
        for cell in group:
            found = left.intersection(_around(*cell))
            left -= found
            group += found
    return count


def measure_paint(strokes: list[tuple[str, int, int, int, int]]) -> tuple[int, int, int, int]:
    xs = sorted({x for _, x1, _, x2, _ in strokes for x in (x1, x2)})
    ys = sorted({y for _, _, y1, _, y2 in strokes for y in (y1, y2)})
    painted: set[tuple[int, int]] = set()
    for action, x1, y1, x2, y2 in strokes:
        columns, rows = sorted(map(xs.index, (x1, x2))), sorted(map(ys.index, (y1, y2)))
        cells = set(product(range(*columns), range(*rows)))
        painted = {"paint": painted | cells, "erase": painted - cells, "flip": painted ^ cells}[
            action
        ]
    area = perimeter = 0
    for x, y in painted:
        width, height = xs[x + 1] - xs[x], ys[y + 1] - ys[y]
        area += width * height
        perimeter += sum(height if b == y else width for a, b in {*_around(x, y)} - painted)
    blank = set(product(range(-1, len(xs)), range(-1, len(ys)))) - painted
    return area, perimeter, _groups(painted), _groups(blank) - 1


@st.composite
def _strokes(draw: st.DrawFn) -> list[tuple[object, ...]]:
    unit = draw(st.sampled_from([1, 1, 10**8 + 7]))
    ends = st.integers(-5, 6).map(lambda end: end * unit)
    stroke = st.tuples(st.sampled_from(["paint", "erase", "flip", "flip"]), ends, ends, ends, ends)
    return draw(st.lists(stroke, min_size=4, max_size=10))


TASK = Task(
    reference=measure_paint,
    topic="intervals",
    tier="moderate",
    spec=SPEC,
    written=[
        call([("paint", 0, 0, 3, 3), ("erase", 1, 1, 2, 2)], gives=(8, 16, 1, 1)),
        call([], gives=(0, 0, 0, 0)),
        call([("paint", 1, 0, 1, 5)], gives=(0, 0, 0, 0)),
        call([("paint", 2, 0, 0, 1), ("paint", 2, 1, 3, 0)], gives=(3, 8, 1, 0)),
        call([("paint", 0, 0, 1, 1), ("paint", 1, 1, 2, 2)], gives=(2, 8, 2, 0)),
        call([("flip", 0, 1, 3, 2), ("flip", 1, 0, 2, 3)], gives=(4, 16, 4, 1)),
        call([("paint", 0, 0, 3, 1), ("erase", 1, 0, 2, 1)], gives=(2, 8, 2, 0)),
        call(
            [("flip", 0, 0, 5, 5), ("flip", 1, 1, 4, 4), ("flip", 2, 2, 3, 3)], gives=(17, 36, 2, 1)
        ),
        call([("paint", -(10**9), 0, 10**9, 3)], gives=(6 * 10**9, 4 * 10**9 + 6, 1, 0)),
    ],
    inputs=st.tuples(_strokes()),
    slips=(
        Slip(
            "joins squares at their corners",
            "_around(*cell)",
            "product(*(range(n - 1, n + 2) for n in cell))",
        ),
        Slip(
            "swaps the sides' lengths", "height if b == y else width", "width if b == y else height"
        ),
    ),
)
