"""The images and game replays of a page, scaled down to fit its budget."""

import base64
import io
import math
from collections.abc import Callable, Iterator, Sequence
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
LONGEST_SIDE = 1280
_FRAME = (240, 180)
_MOST_FRAMES = 1000


class Picture(NamedTuple):
    data: str = ""
    width: int = 0
    height: int = 0
    # Of a replay's frames, in ms.
    durations: str = ""


# A picture's name in the page, and how to make it. That gives None if it is not at hand.
_Wanted = tuple[str, Callable[[], Picture | None]]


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
            self._wanted.append((*about, (f"replay-{number}", partial(_replay, path))))
        for sha256 in dict.fromkeys(hashes):
            make = partial(_image, ImageStore(run.stored.bundle.folder), sha256)
            self._wanted.append((*about, (sha256, make)))

    def within(self, budget: int) -> Iterator[tuple[str, Picture]]:
        """As many as fit in that many bytes. The last, named "full", says that the rest did not."""
        done = set()
        for name, make in failures_first(self._wanted):
            if name in done:
                continue
            try:
                picture = make()
            except (BadInput, OSError, PIL.Image.DecompressionBombError):
                # The page says of a damaged file, as of a missing one, that it is not at hand.
                continue
            if picture:
                if (budget := budget - len(picture.data)) < 0:
                    yield "full", Picture()
                    return
                done.add(name)
                yield name, picture


def _image(store: ImageStore, sha256: str) -> Picture | None:
    """Boxes and points are in pixels of the original, so its size goes with it."""
    if (image := store.find(sha256)) is None:
        return None
    picture = image.picture()
    width, height = picture.size
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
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
