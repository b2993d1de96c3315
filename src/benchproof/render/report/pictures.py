"""The images and game replays of a page, scaled down to fit its budget."""

import base64
import io
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import PIL.Image
import PIL.ImageSequence

from benchproof.core.errors import BadInput
from benchproof.records import Outcome, Row
from benchproof.records.bundle import Bundle
from benchproof.render.report.image_store import ImageStore, failures_first
from benchproof.render.report.runs import Shown

BUDGET_MB = 20
# A4 at 300 dots an inch fits the first. Pictures get the second when room is short.
LONGEST_SIDE, SHORTER_SIDE = 3600, 1280
_SHORTER_BYTES = 100_000
_FRAME = (240, 180)
_MOST_FRAMES = 1000


class Picture(NamedTuple):
    data: str = ""
    width: int = 0
    height: int = 0
    # Of a replay's frames, in ms.
    durations: str = ""


# Makes a picture with at most so many pixels a side, or gives None if it is not at hand.
_Maker = Callable[[int], Picture | None]
# With the picture's name in the page.
_Wanted = tuple[str, _Maker]


@dataclass
class Pictures:
    _wanted: list[tuple[str, Outcome, _Wanted]] = field(default_factory=list)
    _replays: dict[Shown, dict[str, Path]] = field(default_factory=dict)

    def want(self, run: Shown, row: Row, number: int, hashes: Sequence[str]) -> None:
        """An image goes by its hash, and a replay by the number of its row."""
        if run not in self._replays:
            folder = run.stored.bundle.folder
            videos = (
                Bundle(folder, name).videos_folder for name in (run.stored.origin, run.stored.id)
            )
            near = (each for each in videos if each.parent == folder)
            self._replays[run] = {path.stem: path for each in near for path in each.glob("*.gif")}
        name = f"{row.id}-sample{row.sample}" if row.sample else row.id
        about = row.suite, row.outcome
        if path := self._replays[run].get(name):
            self._wanted.append((*about, (f"replay-{number}", lambda _: _replay(path))))
        for sha256 in dict.fromkeys(hashes):
            make = partial(_image, ImageStore(run.stored.bundle.folder), sha256)
            self._wanted.append((*about, (sha256, make)))

    def within(self, budget: int) -> Iterator[tuple[str, Picture]]:
        """As many as fit in that many bytes. The last, named "full", says that the rest did not."""
        wanted: dict[str, list[_Maker]] = {}
        for name, make in failures_first(self._wanted):
            wanted.setdefault(name, []).append(make)
        side, half = LONGEST_SIDE, budget / 2
        for done, (name, makers) in enumerate(wanted.items(), 1):
            if not (picture := _made(makers, side)):
                continue
            # Large pictures may take the room that later ones need, but only half of all there is.
            reserved = min(half, (len(wanted) - done) * _SHORTER_BYTES)
            if side > SHORTER_SIDE and len(picture.data) > budget - reserved:
                side = SHORTER_SIDE
                picture = _made(makers, side) or picture
            if (budget := budget - len(picture.data)) < 0:
                yield "full", Picture()
                return
            yield name, picture


def _made(makers: Sequence[_Maker], side: int) -> Picture | None:
    """From the first run that has it."""
    for make in makers:
        # The page says of a damaged file, as of a missing one, that it is not at hand.
        with suppress(BadInput, OSError, PIL.Image.DecompressionBombError):
            if picture := make(side):
                return picture
    return None


def _image(store: ImageStore, sha256: str, side: int) -> Picture | None:
    """Boxes and points are in pixels of the original, so its size goes with it."""
    if (image := store.find(sha256)) is None:
        return None
    picture = image.picture()
    width, height = picture.size
    picture.thumbnail((side, side))
    return Picture(_webp(picture, quality=70), width, height)


def _replay(path: Path) -> Picture:
    """Every frame on one sheet, since a browser can neither stop nor step an animated image."""
    frames = []
    with PIL.Image.open(path, formats=["GIF"]) as video:
        # The file holds a run of equal frames as one that lasts longer.
        timed = []
        for frame in PIL.ImageSequence.Iterator(video):
            picture = frame.convert("RGB")
            picture.thumbnail(_FRAME, PIL.Image.Resampling.BILINEAR)
            frames.append(picture)
            timed.append(frame.info.get("duration", 0))
            if len(frames) == _MOST_FRAMES:
                break
    (width, height), columns = frames[0].size, math.ceil(math.sqrt(len(frames)))
    sheet = PIL.Image.new("RGB", (width * columns, height * math.ceil(len(frames) / columns)))
    for number, picture in enumerate(frames):
        sheet.paste(picture, (number % columns * width, number // columns * height))
    durations = ",".join(str(round(each)) for each in timed)
    return Picture(_webp(sheet, quality=45), width, height, durations)


def _webp(picture: PIL.Image.Image, quality: int) -> str:
    file = io.BytesIO()
    picture.save(file, "WEBP", quality=quality, method=1)
    return base64.b64encode(file.getvalue()).decode()
