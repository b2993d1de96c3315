"""Grades the point on an image that a reply gives."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from benchproof.core.chat import Reply
from benchproof.core.errors import BadInput, Unsupported, WrongAnswer
from benchproof.graders.reply import answer_text, ending, grading

# Width and height.
Size = tuple[int, int]
_SCALES = {"0-1000": 1000, "0-100": 100, "0-1": 1}
COORDINATES = ("pixels", "resized", *_SCALES)


class Box(NamedTuple):
    """In pixels of the image as it was sent."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def holds(self, x: float | Fraction, y: float | Fraction) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def is_within(self, size: Size) -> bool:
        return 0 <= self.left < self.right <= size[0] and 0 <= self.top < self.bottom <= size[1]


def point_instruction(size: Size, coordinates: str = "pixels") -> str:
    """The sentences that ask for a point, and say how it is measured."""
    _check_coordinates(coordinates)
    if coordinates == "pixels":
        units = f"in pixels; the image is {size[0]} pixels wide and {size[1]} high"
    elif coordinates == "resized":
        units = "in pixels"
    else:
        units = f"each on a scale from 0 to {_SCALES[coordinates]} across the whole image"
    return (
        "Answer with one point, written as (x, y). "
        f"x is measured from the left edge and y from the top edge, {units}."
    )


def extents(size: Size, seen: Size | None) -> dict[str, Size]:
    """How far x and y run in each convention. `seen` is the size that the model was shown."""
    scaled = {name: (scale, scale) for name, scale in _SCALES.items()}
    return {"pixels": size, **scaled} | ({"resized": seen} if seen else {})


def assert_point(
    reply: Reply | str, box: Sequence[float], size: Size, coordinates: str = "pixels"
) -> None:
    """The reply's point must lie in `box`, edges included: left, top, width and height in pixels.

    The point is read in `coordinates` alone, since trying each convention would give a model
    several guesses. The grade records which others would have hit, to show a wrong setting.
    """
    from benchproof.parsing.point import read_point

    __tracebackhide__ = True
    _check_coordinates(coordinates)
    if len(box) != 4 or not (gold := Box(*box)).is_within(size):
        raise BadInput(
            f"the box {list(box)} is not left, top, width and height within {size[0]}x{size[1]}"
        )
    known = extents(size, _size_seen(reply))
    if coordinates not in known:
        raise Unsupported("image", "the backend does not say what size it resized the image to")

    def in_pixels(x: Fraction, y: Fraction, extent: Size) -> tuple[Fraction, Fraction]:
        return x * size[0] / extent[0], y * size[1] / extent[1]

    expected = f"a point from {_shown(gold.left, gold.top)} to {_shown(gold.right, gold.bottom)}"
    chance = gold.width * gold.height / (size[0] * size[1])
    given = {"gold": list(gold), "coordinates": coordinates, "chance": chance}
    with grading("point", expected, **given) as facts:
        text = answer_text(reply)
        if (point := read_point(text)) is None:
            raise WrongAnswer("no answer", f"the reply commits to no one point; {ending(text)}")
        x, y = point
        pixel = in_pixels(x, y, known[coordinates])
        facts["answer"], facts["written"] = _shown(*pixel), [float(x), float(y)]
        facts["off_image"] = not Box(0, 0, *size).holds(*pixel)
        facts["hits_as"] = [name for name in known if gold.holds(*in_pixels(x, y, known[name]))]
        facts["hits_swapped"] = gold.holds(*in_pixels(y, x, known[coordinates]))
        if not gold.holds(*pixel):
            missed = "image" if facts["off_image"] else "box"
            read_as = f"{_shown(x, y)}, read as {coordinates},"
            raise WrongAnswer("mismatch", f"{read_as} is outside the {missed}")


def _check_coordinates(coordinates: str) -> None:
    if coordinates not in COORDINATES:
        raise BadInput(f"coordinates are one of {', '.join(COORDINATES)}, not {coordinates!r}")


def _size_seen(reply: Reply | str) -> Size | None:
    """Of the last image, where there were several."""
    sizes = (reply.trace.extra or {}).get("image_sizes") if isinstance(reply, Reply) else None
    return (sizes[-1][0], sizes[-1][1]) if sizes else None


def _shown(x: float | Fraction, y: float | Fraction) -> str:
    return f"({float(x):g}, {float(y):g})"
