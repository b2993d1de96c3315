"""Screenshots on disk, and the elements that are asked for on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.images import ImageFile
from benchproof.graders.point import Box
from benchproof.loaders.files import FAULTS_SHOWN


@dataclass(frozen=True, kw_only=True)
class Element:
    id: str
    screenshot: ImageFile
    instruction: str
    box: Box
    slices: Mapping[str, str]


def open_screenshots(hashes: Mapping[Path, str | None], remedy: str) -> dict[Path, ImageFile]:
    """Each must be whole, and have its hash if one is known. Every bad one is named."""
    screenshots, faults = {}, []
    for path, recorded in hashes.items():
        try:
            screenshots[path] = _checked(path, recorded)
        except BadInput as fault:
            faults.append(str(fault))
    if faults:
        summary = f"{len(faults)} of {len(hashes)} screenshots cannot be used: {remedy}"
        raise BadInput("\n".join([*faults[:FAULTS_SHOWN], summary]))
    return screenshots


def _checked(path: Path, recorded: str | None) -> ImageFile:
    try:
        status = path.stat()
    except OSError:
        raise BadInput(f"{path} is missing") from None
    screenshot = _read_once(path, (status.st_ino, status.st_size, status.st_ctime_ns))
    if recorded not in (None, screenshot.sha256):
        raise BadInput(f"{path} does not match its recorded hash")
    return screenshot


@cache
def _read_once(path: Path, version: tuple[int, ...]) -> ImageFile:
    """Both forms load the same files."""
    return ImageFile(path)
