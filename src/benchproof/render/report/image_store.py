"""The images that runs sent, each under its hash, in one folder beside their bundles."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from benchproof.core.atomic import replacing
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject
from benchproof.records import Outcome

T = TypeVar("T")
_SHA256 = re.compile("[0-9a-f]{64}")
# The hash of a PDF's or a TIFF's page is not that of any bytes, so a picture of it is kept.
_PAGE = ".page"


@dataclass(frozen=True)
class ImageStore:
    results: Path

    @property
    def folder(self) -> Path:
        return self.results / "images"

    def keep(self, image: Image) -> int:
        """Returns its size in bytes. Other processes may be keeping the same image."""
        from benchproof.loaders.pages import Page

        is_page = isinstance(image, Page)
        path = self.folder / f"{image.sha256}{_PAGE * is_page}"
        if not path.exists():
            if not self.folder.exists():
                self.folder.mkdir(parents=True, exist_ok=True)
                # They may be private documents, and the folder may be in anyone's repository.
                (self.folder / ".gitignore").write_text("*\n")
            with replacing(path) as draft:
                if is_page:
                    image.picture().save(draft, "jpeg", quality=85)
                else:
                    draft.write_bytes(image.data)
        return path.stat().st_size

    def find(self, sha256: str) -> Image | None:
        """Only the very image that the evidence names."""
        if not _SHA256.fullmatch(sha256):
            return None
        if (page := self.folder / f"{sha256}{_PAGE}").is_file():
            return Image(page.read_bytes(), "image/jpeg")
        if not (path := self.folder / sha256).is_file():
            return None
        image = Image(path.read_bytes())
        return image if image.sha256 == sha256 else None


def images_in(request: JsonObject) -> list[str]:
    """The hashes in a recorded request."""
    contents = (message["content"] for message in request.get("messages", ()))
    parts = (part for content in contents if isinstance(content, list) for part in content)
    urls = (part["image_url"]["url"] for part in parts if "image_url" in part)
    return [*request.get("images", ()), *(url.removeprefix("sha256:") for url in urls)]


def failures_first(wanted: Iterable[tuple[str, Outcome, T]]) -> Iterator[T]:
    """Takes a row's suite and outcome with each thing. Suites take turns, so each gets some."""
    turns, ranked = Counter[tuple[bool, str]](), []
    for suite, outcome, thing in wanted:
        queue = (outcome not in ("wrong", "error"), suite)
        turns[queue] += 1
        ranked.append(((queue[0], turns[queue]), thing))
    return (thing for _, thing in sorted(ranked, key=lambda pair: pair[0]))
