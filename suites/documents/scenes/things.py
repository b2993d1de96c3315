"""Everyday things as flat drawings on a grid of 100, each standing on its lower edge."""

from functools import lru_cache

import PIL.Image
from PIL import ImageDraw

# Far enough apart that nobody would call one by another's name.
COLOURS = {
    "red": "#d8262c",
    "blue": "#2467d6",
    "green": "#2b9e46",
    "yellow": "#f7d51d",
    "purple": "#8438b8",
}
_PAINTS = {
    "dark": "#2a2a30",
    "white": "#fbfbf8",
    "steel": "#b4bac2",
    "wood": "#b9854f",
    "glass": "#dcecf2",
    "flame": "#ffa51f",
}
_OVERSAMPLING = 2

# A shape is its kind, its paint and its numbers. `box` ends with a radius, `pie` and `arc` have
# two angles, and `line` and `arc` end with a width.
_SHAPES = {
    "balloon": "line dark 50 68 45 79 54 89 48 99 1.2; poly main 50 62 44 71 56 71;"
    "oval main 23 1 77 65; arc white 31 9 69 55 200 245 3",
    "bell": "arc dark 42 2 58 20 0 360 3; oval dark 41 80 59 99; pie main 24 14 76 70 180 360;"
    "poly main 24 42 22 62 17 74 8 82 8 87 92 87 92 82 83 74 78 62 76 42; line main 26 42 74 42 3;"
    "line dark 17 75 83 75 1.2",
    "bicycle": "arc dark 1 61 39 99 0 360 3.5; arc dark 61 61 99 99 0 360 3.5;"
    "line main 20 80 36 53 70 53 47 80 20 80 4; line main 47 80 33 45 4; line main 80 80 67 40 4;"
    "line dark 25 43 41 43 4.5; line dark 60 38 74 38 78 43 3; oval steel 42 75 52 85",
    "boot": "poly main 16 12 56 12 55 54 66 65 86 71 94 79 94 90 14 90 13 74 18 56;"
    "poly dark 13 89 95 89 95 97 48 97 40 93 36 93 36 99 13 99; box main 13 7 59 18 2;"
    "line white 44 28 54 28 2; line white 44 39 54 39 2; line white 44 50 54 50 2;"
    "line white 49 63 57 57 2",
    "bottle": "poly main 43 8 57 8 58 28 68 42 68 96 65 99 35 99 32 96 32 42 42 28;"
    "box steel 41 1 59 9 2; box white 32 60 68 76 0; line dark 41 68 59 68 1.5",
    "camera": "box dark 12 33 25 42 1; poly main 33 41 39 27 63 27 69 41; box main 3 39 97 99 8;"
    "oval steel 28 46 74 92; oval dark 34 52 68 86; oval glass 44 60 53 69;"
    "box white 78 46 91 54 1",
    "candle": "box main 36 34 64 92 2; line dark 50 34 50 26 1.5; box steel 20 91 80 99 4;"
    "poly flame 50 1 56 13 58 20 55 26 50 28 45 26 42 20 44 13; line white 42 37 42 49 2.5",
    "car": "poly main 2 88 2 70 16 66 28 47 63 47 77 65 94 69 98 76 98 88;"
    "poly glass 23 65 31 52 44 52 44 65; poly glass 49 65 49 52 60 52 70 65;"
    "oval dark 13 77 35 99; oval dark 66 77 88 99; oval steel 20 84 28 92; oval steel 73 84 81 92",
    "chair": "box main 31 66 36 91 0; box main 64 66 69 91 0; box main 27 2 34 58 2;"
    "box main 66 2 73 58 2; box main 27 5 73 17 2; box main 33 24 67 31 0; box main 33 38 67 45 0;"
    "box main 19 66 27 99 1; box main 73 66 81 99 1; poly main 27 54 73 54 83 65 83 71 17 71 17 65",
    "clock": "line dark 30 85 20 98 4; line dark 70 85 80 98 4; pie main 10 4 42 34 140 320;"
    "pie main 58 4 90 34 220 40; oval main 11 16 89 94; oval white 19 24 81 86;"
    "line dark 38 46 50 55 67 38 3; line dark 50 27 50 32 2; line dark 50 78 50 83 2;"
    "line dark 22 55 27 55 2; line dark 73 55 78 55 2",
    "guitar": "oval main 27 60 73 99; oval main 33 40 67 71; oval main 34 56 66 80;"
    "box wood 46 10 54 56 0; box dark 44 0 56 14 2; oval dark 43 57 57 71; box dark 41 83 59 87 0;"
    "line white 48 8 48 84 0.7; line white 52 8 52 84 0.7",
    "hammer": "box main 44 22 57 99 4; box steel 14 7 28 29 2;"
    "poly steel 28 12 38 12 40 8 62 8 78 14 89 30 74 22 61 21 60 28 40 28 38 24 28 24",
    "hat": "box main 25 30 75 90 5; box dark 25 72 75 86 0; box main 3 86 97 99 6",
    "headphones": "arc main 11 12 89 100 170 370 9; box dark 20 57 33 99 5; box dark 67 57 80 99 5;"
    "box main 5 61 24 95 8; box main 76 61 95 95 8",
    "key": "poly main 44 34 56 34 56 64 70 64 70 71 56 71 56 77 66 77 66 83 56 83 56 88 72 88 72 96"
    " 56 96 54 99 44 99; oval main 30 1 70 41; oval none 42 11 58 27",
    "kite": "line dark 50 68 42 78 52 88 40 99 1.3; poly main 50 1 78 26 50 70 22 26;"
    "line dark 50 1 50 70 1; line dark 22 26 78 26 1; poly main 35 74 49 82 49 74 35 82;"
    "poly main 44 85 58 93 58 85 44 93",
    "lamp": "box steel 47 44 53 92 0; line dark 63 46 63 62 1; oval dark 61 61 65 65;"
    "poly main 33 3 67 3 83 48 17 48; pie main 28 84 72 114 180 360",
    "mug": "arc main 54 42 96 86 270 90 8; box main 12 30 76 99 9; oval main 12 22 76 40;"
    "oval dark 17 26 71 36",
    "padlock": "arc steel 26 4 74 54 180 360 9; line steel 30.5 28 30.5 48 9;"
    "line steel 69.5 28 69.5 48 9; box main 15 44 85 99 8; oval dark 43 58 57 72;"
    "poly dark 47 68 53 68 56 86 44 86",
    "pencil": "box steel 41 1 59 16 4; box main 41 14 59 76 0; line dark 47 15 47 75 0.7;"
    "line dark 53 15 53 75 0.7; poly wood 41 76 59 76 50 99; poly dark 47 91 53 91 50 99",
    "scissors": "poly steel 26 1 56 48 66 70 60 72 45 54; poly steel 74 1 44 48 34 70 40 72 55 54;"
    "arc main 14 66 46 99 0 360 6; arc main 54 66 86 99 0 360 6; oval dark 48 48 52 52",
    "suitcase": "line dark 38 30 38 3 62 3 62 30 3.5; oval dark 26 89 36 99; oval dark 64 89 74 99;"
    "box main 20 27 80 92 7; line dark 35 37 35 82 1.3; line dark 50 37 50 82 1.3;"
    "line dark 65 37 65 82 1.3",
    "T-shirt": "poly main 36 16 42 24 50 26 58 24 64 16 80 22 98 44 84 55 75 45 75 99 25 99 25 45"
    " 16 55 2 44 20 22",
    "teapot": "arc main 66 50 99 86 250 110 6; poly main 28 88 14 76 9 58 1 47 12 48 20 63 30 66;"
    "oval main 46 31 58 43; box main 36 90 68 99 2; oval main 21 43 83 97;"
    "box main 36 41 68 49 4",
    "umbrella": "line dark 50 2 50 88 3; arc dark 33 79 51.5 99 0 180 3;"
    "pie main 3 8 97 96 180 360; arc dark 30 8 70 96 180 360 1; line dark 50 8 50 52 1",
}
THINGS = tuple(_SHAPES)
# Those whose colour is beyond dispute, as little of them is steel, black or white.
PLAIN_THINGS = tuple(
    name
    for name in THINGS
    if name not in ("bicycle", "clock", "hammer", "headphones", "scissors", "camera")
)


def put_thing(
    picture: PIL.Image.Image, name: str, colour: str, foot: tuple[int, int], size: int
) -> None:
    """`foot` is the middle of its lower edge."""
    sprite = _sprite(name, colour, size)
    picture.paste(sprite, (foot[0] - size // 2, foot[1] - size), sprite)


@lru_cache(maxsize=32)
def _sprite(name: str, colour: str, size: int) -> PIL.Image.Image:
    sprite = PIL.Image.new("RGBA", (size * _OVERSAMPLING,) * 2)
    pen, scale = ImageDraw.Draw(sprite), sprite.width / 100
    paints = {**_PAINTS, "main": COLOURS[colour], "none": "#00000000"}
    edge, thin = _PAINTS["dark"], max(round(scale * 0.9), 1)
    for shape in _SHAPES[name].split(";"):
        kind, paint, *words = shape.split()
        fill, given = paints[paint], [float(word) for word in words]
        at = [number * scale for number in given]
        match kind:
            case "box":
                pen.rounded_rectangle([round(n) for n in at[:4]], round(at[4]), fill, edge, thin)
            case "oval":
                pen.ellipse(at, fill, edge, thin)
            case "pie":
                pen.pieslice(at[:4], given[4], given[5], fill, edge, thin)
            case "poly":
                pen.polygon(at, fill)
                pen.line(at + at[:2], edge, thin)
            case "arc":
                pen.arc(at[:4], given[4], given[5], fill, round(at[6]))
            case "line":
                pen.line(at[:-1], fill, max(round(at[-1]), 1), "curve")
    return sprite.reduce(_OVERSAMPLING)
