"""The pages of PDF and TIFF files. A page is drawn when it is sent, and is not kept."""

import hashlib
import io
import math
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchproof.core.errors import BadInput
from benchproof.core.images import MAX_PIXELS, LazyImage, as_seen
from benchproof.core.json_types import digest

if TYPE_CHECKING:
    import PIL.Image

MAX_PAGES = 1000
PDF_DPI = 150
# A3 at that resolution. Scanners that count pixels as points write far larger pages.
PDF_PIXELS = 4_400_000
# A page that is mostly a picture and has fewer letters is a scan with a stamp on it.
_STAMP_LENGTH = 40
_SUBFILE_TYPE, _IS_THUMBNAIL = 254, 1
# PDFium may be called by one thread at a time, even for different files.
_PDFIUM = threading.Lock()

Size = tuple[int, int]


class Page(LazyImage):
    """Its hash is of the file and the page's number, since pixels vary with the library's build."""

    path: Path
    index: int
    version: tuple[int, int]
    draw: Callable[[Path, int], "PIL.Image.Image"]

    def picture(self) -> "PIL.Image.Image":
        if _version(self.path) != self.version:
            raise BadInput(f"{self.path} changed during the run")
        return self.draw(self.path, self.index)

    @property
    def data(self) -> bytes:
        file = io.BytesIO()
        self.picture().save(file, "png", compress_level=3)
        return file.getvalue()


def pdf_pages(path: Path) -> tuple[Page, ...]:
    with _pdf(path) as pdf:
        sizes = {n: _pdf_size(page) for n, page in enumerate(_each_page(pdf))}
    return _pages(path, sizes, _draw_pdf)


def pdf_texts(path: Path) -> list[str | None]:
    """Each page's text layer: "" if the page is blank, and None if it must be looked at."""
    with _pdf(path) as pdf:
        return [_page_text(page) for page in _each_page(pdf)]


def tiff_pages(path: Path) -> tuple[Page, ...]:
    from PIL import ImageSequence

    with _tiff(path) as file:
        _check_count(path, sum(1 for _ in islice(ImageSequence.Iterator(file), MAX_PAGES + 1)))
        sizes = {
            n: _tiff_picture(path, frame).size
            for n, frame in enumerate(ImageSequence.Iterator(file))
            if n == 0 or not frame.getexif().get(_SUBFILE_TYPE, 0) & _IS_THUMBNAIL
        }
    return _pages(path, sizes, _draw_tiff)


def _pages(
    path: Path, sizes: dict[int, Size], draw: Callable[[Path, int], "PIL.Image.Image"]
) -> tuple[Page, ...]:
    with path.open("rb") as file:
        whole = hashlib.file_digest(file, "sha256").hexdigest()
    shared = {"path": path.absolute(), "version": _version(path), "draw": draw}
    return tuple(
        Page(**shared, index=index, size=size, sha256=digest([whole, index, size]))
        for index, size in sizes.items()
    )


def _version(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        raise BadInput(f"{path} was removed during the run") from None
    return status.st_size, status.st_mtime_ns


def _check_count(path: Path, pages: int) -> None:
    if pages > MAX_PAGES:
        raise BadInput(f"{path} has over {MAX_PAGES:,} pages: split it")


@contextmanager
def _pdf(path: Path) -> Iterator[Any]:
    import pypdfium2

    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(path)) as pdf:
            if pdf.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL:
                raise BadInput(
                    f"{path} is an XFA form, whose pages only Adobe's programs can show: "
                    "print it to a PDF there"
                )
            # Joining or splitting PDFs keeps a form's fields, but often not the mark of a form.
            pdf.get_formtype = lambda: pypdfium2.raw.FORMTYPE_ACRO_FORM
            pdf.init_forms()  # Else a filled-in form is drawn empty.
            _check_count(path, len(pdf))
            yield pdf
    except pypdfium2.PdfiumError as fault:
        if fault.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise BadInput(f"{path} is encrypted: save a copy with no password") from None
        raise BadInput(f"cannot read {path}, which is damaged or not a PDF: {fault}") from None


def _each_page(pdf: Any) -> Iterator[Any]:
    for index in range(len(pdf)):
        with closing(pdf[index]) as page:
            yield page


def _pdf_scale(page: Any) -> float:
    return min(PDF_DPI / 72, math.sqrt(PDF_PIXELS / max(math.prod(page.get_size()), 1)))


def _pdf_size(page: Any) -> Size:
    width, height = (math.ceil(side * _pdf_scale(page)) for side in page.get_size())
    return width, height


def _draw_pdf(path: Path, index: int) -> "PIL.Image.Image":
    from benchproof.loaders.pdf_text import has_lost_fields

    with _pdf(path) as pdf:
        with closing(pdf[index]) as page:
            if has_lost_fields(page):  # PDFium draws those only as a part of the page.
                page.flatten()
        with closing(pdf[index]) as page, closing(page.render(scale=_pdf_scale(page))) as bitmap:
            picture: PIL.Image.Image = bitmap.to_pil().convert("RGB")
            return picture


def _page_text(page: Any) -> str | None:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    from benchproof.loaders.pdf_text import OnlyDrawn, page_text

    with closing(page.get_textpage()) as layer:
        printed = len(layer.get_text_range().strip())
        if not printed and any(page.get_objects()):
            return None
        if printed < _STAMP_LENGTH:
            for picture in page.get_objects(filter=[FPDF_PAGEOBJ_IMAGE]):
                left, bottom, right, top = picture.get_bounds()
                if 2 * (right - left) * (top - bottom) > math.prod(page.get_size()):
                    return None
        try:
            return page_text(page, layer)
        except OnlyDrawn:
            return None


@contextmanager
def _tiff(path: Path) -> Iterator["PIL.Image.Image"]:
    import PIL.Image

    try:
        with warnings.catch_warnings(action="ignore"):
            # Pillow only warns of a list of pages that is cut short.
            warnings.filterwarnings("error", "(?i)corrupt exif|.*truncated")
            with PIL.Image.open(path, formats=["TIFF"]) as file:
                yield file
    except BadInput:
        raise
    except PIL.Image.DecompressionBombError:
        raise _too_large(path) from None
    except Exception as fault:  # A damaged TIFF raises errors of many kinds.
        raise BadInput(f"cannot read {path}, which is damaged or not a TIFF: {fault}") from None


def _too_large(path: Path) -> BadInput:
    return BadInput(f"a page of {path} has over {MAX_PIXELS:,} pixels: scale it down")


def _draw_tiff(path: Path, index: int) -> "PIL.Image.Image":
    with _tiff(path) as file:
        file.seek(index)
        return _tiff_picture(path, file)


def _tiff_picture(path: Path, frame: "PIL.Image.Image") -> "PIL.Image.Image":
    if frame.width * frame.height > MAX_PIXELS:
        raise _too_large(path)
    across, down = map(float, frame.info.get("dpi", (1, 1)))
    is_turned = frame.getexif().get(0x0112, 1) > 4
    picture = as_seen(frame)
    if not 1.5 * down < across < 2.5 * down:
        return picture
    # A fax has half as many dots down the page as across it.
    width, height = picture.size
    stretch = across / down
    return picture.resize(
        (round(width * stretch), height) if is_turned else (width, round(height * stretch))
    )
