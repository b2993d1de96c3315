"""Screenshots on disk, and the elements that are asked for on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchproof.errors import BadInput
from benchproof.graders.point import Box
from benchproof.images import Image

_FAULTS_SHOWN = 20


class Screenshot(Image):
    """An image whose bytes stay on disk until they are sent: the real ones fill 1.3 GB."""

    path: Path

    def __init__(self, path: Path, image: Image) -> None:
        known = {"sha256": image.sha256, "size": image.size, "media_type": image.media_type}
        vars(self).update(known, path=path)

    @property
    def data(self) -> bytes:
        data = self.path.read_bytes()
        if Image(data).sha256 != self.sha256:
            raise BadInput(f"{self.path} changed during the run")
        return data

    @property
    def shown(self) -> bytes:
        return Image(self.data, self.media_type).shown

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Image) and other.sha256 == self.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)


@dataclass(frozen=True, kw_only=True)
class Element:
    id: str
    screenshot: Screenshot
    instruction: str
    box: Box
    slices: Mapping[str, str]


def open_screenshots(hashes: Mapping[Path, str | None], remedy: str) -> dict[Path, Screenshot]:
    """Each must be whole, and have its hash if one is known. Every bad one is named."""
    screenshots, faults = {}, []
    for path, recorded in hashes.items():
        try:
            screenshots[path] = _checked(path, recorded)
        except BadInput as fault:
            faults.append(str(fault))
    if faults:
        summary = f"{len(faults)} of {len(hashes)} screenshots cannot be used: {remedy}"
        raise BadInput("\n".join([*faults[:_FAULTS_SHOWN], summary]))
    return screenshots


def _checked(path: Path, recorded: str | None) -> Screenshot:
    try:
        status = path.stat()
    except OSError:
        raise BadInput(f"{path} is missing") from None
    screenshot = _read_once(path, (status.st_ino, status.st_size, status.st_ctime_ns))
    if recorded not in (None, screenshot.sha256):
        raise BadInput(f"{path} does not match its recorded hash")
    return screenshot


@cache
def _read_once(path: Path, version: tuple[int, ...]) -> Screenshot:
    """Both forms load the same files."""
    return Screenshot(path, Image.load(path))
