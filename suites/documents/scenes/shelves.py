"""A shop's shelves: different things, each above its own price tag, and some empty places."""

from dataclasses import dataclass
from random import Random

import PIL.Image
from PIL import ImageDraw

from benchproof.core.images import Image
from benchproof.suites.documents.pictures.fonts import font
from benchproof.suites.documents.pictures.wear import Wear, worn
from benchproof.suites.documents.scenes.things import COLOURS, put_thing

WALLS = ("#efe9dd", "#e4e8ec", "#ece4e0", "#e6e9e0", "#f3f1ec", "#dfdcd6")
WOODS = ("#9a7048", "#6d5340", "#b79a72", "#77797e")
_GRIDS = ((4, 3), (5, 3), (6, 2))
_PLACE_WIDTH, _PLACE_HEIGHT, _BOARD, _MARGIN = 144, 176, 34, 20


@dataclass(frozen=True)
class Ware:
    thing: str
    colour: str
    price: str
    # Counted along the rows, from the top left.
    place: int
    size: int


@dataclass(frozen=True)
class Shelves:
    columns: int
    rows: int
    wall: str
    wood: str
    family: str
    wares: tuple[Ware, ...]

    def empty_places(self) -> list[int]:
        taken = [ware.place for ware in self.wares]
        return [place for place in range(self.columns * self.rows) if place not in taken]


def stock_shelves(rng: Random, things: list[str]) -> Shelves:
    """Takes as many of `things`, from the first on, as leave two to four places empty."""
    columns, rows = rng.choice(_GRIDS)
    places = rng.sample(range(columns * rows), columns * rows - rng.randint(2, 4))
    currency, wholes = rng.choice("$£€"), rng.sample(range(3, 100), len(places))
    wares = tuple(
        Ware(
            thing,
            rng.choice(list(COLOURS)),
            f"{currency}{whole}.{5 * rng.randrange(20):02}",
            place,
            rng.randint(108, 126),
        )
        for thing, whole, place in zip(things, wholes, places, strict=False)
    )
    family = rng.choice(("sans", "serif"))
    return Shelves(columns, rows, rng.choice(WALLS), rng.choice(WOODS), family, wares)


def snapshot_wear(rng: Random) -> Wear:
    """Light enough to leave colours and prices plain."""
    return Wear(
        shadow=rng.uniform(0.05, 0.2),
        noise=rng.randint(2, 6),
        quality=rng.randint(72, 88),
        seed=rng.getrandbits(31),
    )


def draw_shelves(shelves: Shelves, rng: Random) -> Image:
    """`rng` moves the frame and the light, so that two photos of one scene share no pixels."""
    width = shelves.columns * _PLACE_WIDTH + 2 * _MARGIN
    height = shelves.rows * _PLACE_HEIGHT + 2 * _MARGIN
    left, top = (_MARGIN + rng.randint(-9, 9) for _ in range(2))
    picture = PIL.Image.new("RGB", (width, height), shelves.wall)
    pen = ImageDraw.Draw(picture)
    boards = [top + _PLACE_HEIGHT * (row + 1) - _BOARD for row in range(shelves.rows)]
    for y in boards:
        pen.rectangle((0, y, width, y + _BOARD), shelves.wood)
        pen.line((0, y + _BOARD, width, y + _BOARD), "#40362c", 2)
    for ware in shelves.wares:
        row, column = divmod(ware.place, shelves.columns)
        x, y = left + _PLACE_WIDTH * column + _PLACE_WIDTH // 2, boards[row]
        put_thing(picture, ware.thing, ware.colour, (x, y), ware.size)
        pen.rounded_rectangle((x - 44, y + 4, x + 44, y + _BOARD - 4), 3, "white")
        pen.text((x, y + _BOARD // 2), ware.price, "#17171a", font(shelves.family, 20), "mm")
    return worn(picture, snapshot_wear(rng))
