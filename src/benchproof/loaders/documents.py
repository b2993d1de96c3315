"""A user's document as a model can be given it: text, or upright page images."""

import os
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Literal

from benchproof.core.errors import BadInput
from benchproof.core.images import Image, ImageFile
from benchproof.loaders.files import MB, check_file, open_text
from benchproof.loaders.pages import pdf_pages, pdf_texts, tiff_pages

MAX_TEXT_BYTES = 32 * MB
_TEXT = (".txt", ".text", ".md", ".eml", ".html", ".htm", ".xml", ".json", ".csv", ".tsv", ".log")
_PICTURES = (".png", ".jpg", ".jpeg")
_TIFF = (".tif", ".tiff")


@dataclass(frozen=True)
class Document:
    """It has `text` or `images`, never both. The images stay on disk until they are sent."""

    # For the evidence: a case keeps it as its slice `source`.
    source: Literal["text", "image", "pdf-text", "pdf-images"]
    text: str | None = None
    images: tuple[Image, ...] = ()


class Documents:
    """The documents that one gold file names, each read once."""

    def __init__(self, folder: Path, pdf: str | None = None) -> None:
        self._folder, self._pdf, self.paths = folder, pdf, Paths(folder)
        self._read: dict[tuple[Path, str | None], Document] = {}

    @property
    def has_pdf(self) -> bool:
        return any(each.source.startswith("pdf") for each in self._read.values())

    def read(self, name: object, pdf: str | None = None) -> Document:
        """`name` is a cell: a path from the folder, written with either kind of slash."""
        key = (self._folder / self.paths.name(name), pdf or self._pdf)
        if key not in self._read:
            self._read[key] = read_document(*key)
        return self._read[key]


def read_document(path: Path, pdf: str | None = None) -> Document:
    """Raises `BadInput`, naming the file, if it is missing, damaged or past a limit.

    `pdf` is "text" or "images". Without it, only a PDF that has one reading is read: a scan.
    """
    extension = path.suffix.lower()
    check_file(path)
    if extension in _TEXT:
        return Document("text", text=_text(path))
    if extension in _PICTURES:
        return Document("image", images=(ImageFile(path),))
    if extension in _TIFF:
        return Document("image", images=tiff_pages(path))
    if extension == ".pdf":
        return _pdf(path, pdf)
    raise BadInput(f"{path} is of no known type: save it as .txt, .pdf, .png, .jpg or .tiff")


def _text(path: Path) -> str:
    check_file(path, MAX_TEXT_BYTES)
    with open_text(path) as file:
        text = file.read().strip()
    if not text:
        raise BadInput(f"{path} is empty")
    if "\0" in text:
        raise BadInput(f"{path} is not text, as it holds zero bytes: save it as UTF-8")
    return text


def _pdf(path: Path, pdf: str | None) -> Document:
    if pdf != "images":
        texts = pdf_texts(path)
        if None not in texts:
            text = "\n\n".join(filter(None, texts))
            if not text:
                raise BadInput(f"{path} has only blank pages")
            if pdf is None:
                raise BadInput(
                    f"{path} has a text layer: give the model that with --pdf=text, "
                    "or its pages with --pdf=images"
                )
            return Document("pdf-text", text=text)
        if pdf == "text":
            raise BadInput(
                f"page {texts.index(None) + 1} of {path} has no text layer, or a form with "
                "values outside it: "
                "run OCR on it, or, for fields, give the model its pages with --pdf=images"
            )
    return Document("pdf-images", images=pdf_pages(path))


class Paths:
    """Gives each file one name, so that two spellings of it cannot count as two documents."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def name(self, cell: object) -> str:
        """The path from the folder. Windows and macOS ignore letter case, and so does this."""
        if isinstance(cell, str) and not cell.strip():
            raise BadInput("the row names no file")
        if not isinstance(cell, str) or "\0" in cell:
            raise BadInput(f"the file must be a path, relative to this file, not {cell!r:.80}")
        found = PurePosixPath()
        for part in PurePosixPath(cell.strip().replace("\\", "/")).parts:
            alike = self._listing(self._folder / found).get(_folded(part), [])
            found /= alike[0] if len(alike) == 1 else part
        # Explorer's "Copy as path" adds the quotes.
        if PureWindowsPath(cell.strip(' "')).drive and not os.path.exists(self._folder / found):
            raise BadInput(
                f"{cell.strip()} is on a drive that is not here, or does not exist: "
                f"write its path from {self._folder.resolve().name}/, the folder of this file"
            )
        return str(found)

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            self._listings[folder] = defaultdict(list)
            with suppress(OSError):  # Opening the file says what is wrong.
                for each in folder.iterdir():
                    self._listings[folder][_folded(each.name)].append(each.name)
        return self._listings[folder]


def _folded(name: str) -> str:
    """macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).lower()
