"""An image given to a model. Evidence refers to it by hash."""

import base64
import hashlib
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from benchproof.core.errors import BadInput

if TYPE_CHECKING:
    import PIL.Image

# An 8K screen has 33 million.
MAX_PIXELS = 64_000_000
MAX_FILE_BYTES = 256 << 20
_ORIENTATION = 0x0112
_QUARTER_TURNS = (5, 6, 7, 8)


@dataclass(frozen=True)
class Image:
    # The file's own bytes, which the hash is of. A model is given `picture` or `shown`.
    data: bytes = field(repr=False)
    media_type: str = "image/png"

    @classmethod
    def load(cls, path: Path | str) -> "Image":
        """Read a PNG or JPEG file. Its content decides the type, not its name."""
        data = _read(Path(path))
        with _opened(data, str(path)) as file:
            # Each reads the file to its end, at a small part of the cost of its pixels.
            if file.format == "PNG":
                file.verify()
                return cls(data)
            file.draft(None, (1, 1))
            file.load()
            return cls(data, "image/jpeg")

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def size(self) -> tuple[int, int]:
        """Width and height, once it is upright."""
        with _opened(self.data, self.reference()) as file:
            width, height = file.size
            return (height, width) if _orientation(file) in _QUARTER_TURNS else (width, height)

    def picture(self) -> "PIL.Image.Image":
        """As a person sees it: upright, in 8-bit RGB, and white where it is transparent."""
        with _opened(self.data, self.reference()) as file:
            return as_seen(file)

    @cached_property
    def shown(self) -> bytes:
        """A file of `media_type` that holds `picture`, since servers ignore turns and alpha."""
        encoded = io.BytesIO()
        try:
            with _opened(self.data, self.reference()) as file:
                if _orientation(file) == 1 and _is_opaque_colour(file):
                    return self.data
                kind = self.media_type.removeprefix("image/")
                as_seen(file).save(encoded, kind, quality=95, subsampling=0)
        except _NotAnImage:
            # Only `load` insists on PNG or JPEG. What else a server reads is for it to say.
            return self.data
        return encoded.getvalue()

    def reference(self) -> str:
        return f"sha256:{self.sha256}"

    def base64(self) -> str:
        return base64.b64encode(self.shown).decode()

    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64()}"


class LazyImage(Image):
    """An image whose bytes are fetched each time they are used, so that any set fits in memory.

    A subclass gives `data`, and what is known without it: `sha256`, `size` and `media_type`.
    """

    def __init__(self, **known: object) -> None:
        vars(self).update(known)

    @property
    def shown(self) -> bytes:
        return Image(self.data, self.media_type).shown

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Image) and other.sha256 == self.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)


class ImageFile(LazyImage):
    """A PNG or JPEG file, which is checked at once and stays on disk."""

    path: Path

    def __init__(self, path: Path) -> None:
        image = Image.load(path)
        super().__init__(
            path=path.absolute(), sha256=image.sha256, size=image.size, media_type=image.media_type
        )

    @property
    def data(self) -> bytes:
        data = _read(self.path)
        if Image(data).sha256 != self.sha256:
            raise BadInput(f"{self.path} changed during the run")
        return data


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path} holds over {MAX_FILE_BYTES >> 20} MB: scale it down")
        return path.read_bytes()
    except (OSError, ValueError) as fault:
        raise BadInput(f"cannot read the image {path}: {fault}") from None


class _NotAnImage(BadInput):
    pass


@contextmanager
def _opened(data: bytes, name: str) -> Iterator["PIL.Image.Image"]:
    """The header gives the size, so an image that is too large is never decoded."""
    import PIL.Image

    too_large = BadInput(f"{name} has over {MAX_PIXELS:,} pixels: scale it down")
    try:
        with warnings.catch_warnings(action="ignore"):
            file = PIL.Image.open(io.BytesIO(data), formats=["PNG", "JPEG"])
        with file:
            if file.width * file.height > MAX_PIXELS:
                raise too_large
            yield file
    except PIL.UnidentifiedImageError:
        raise _NotAnImage(f"{name} is not a PNG or JPEG image") from None
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, IndexError) as fault:
        raise BadInput(f"cannot read the image {name}, which is damaged: {fault}") from None


def _orientation(file: "PIL.Image.Image") -> int:
    import PIL.Image

    # A PNG's own method decodes every pixel, to look for a tag after them, where viewers do not.
    found = PIL.Image.Image.getexif(file).get(_ORIENTATION, 1)
    return int(found) if found in range(1, 9) else 1


def _is_opaque_colour(file: "PIL.Image.Image") -> bool:
    if file.mode == "RGBA":
        return file.getchannel("A").getextrema() == (255, 255)
    return file.mode == "RGB" and not file.has_transparency_data


def as_seen(file: "PIL.Image.Image") -> "PIL.Image.Image":
    """Upright, in 8-bit RGB, and white where it is transparent."""
    import PIL.Image
    import PIL.ImageOps

    # Read before the pixels are, so that the turn is the one that `size` allows for.
    _orientation(file)
    picture = PIL.ImageOps.exif_transpose(file)
    if picture.mode.startswith("I"):
        picture = _eight_bit_grey(picture)
    if picture.has_transparency_data:
        white = PIL.Image.new("RGBA", picture.size, "white")
        picture = PIL.Image.alpha_composite(white, picture.convert("RGBA"))
    picture = picture.convert("RGB")
    picture.info.clear()
    return picture


def _eight_bit_grey(picture: "PIL.Image.Image") -> "PIL.Image.Image":
    """Pillow's own conversion clips at 255, which leaves nearly all of it white."""
    import numpy as np
    import PIL.Image

    levels = np.asarray(picture)
    is_clear = levels == picture.info.get("transparency", -1)
    return PIL.Image.fromarray(np.where(is_clear, 255, levels >> 8).astype(np.uint8))
