"""Generated images are drawn once, and stay in the user's cache until they are sent."""

import hashlib
import inspect
import os
import pickle
import tempfile
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import ParamSpec

import PIL.features
import platformdirs

from benchproof.core.errors import BadInput
from benchproof.core.images import Image, LazyImage
from benchproof.core.json_types import JsonObject, digest
from benchproof.suites.documents.case import DocumentCase
from benchproof.suites.documents.pictures.fonts import font_files

P = ParamSpec("P")
FOLDER_VARIABLE = "BENCHPROOF_IMAGE_CACHE"
_SUITES = Path(__file__).parents[2]
_DRAWING_CODE = (_SUITES / "documents", _SUITES / "screenspot" / "drawing")
# An entry is a checksum of the rest, the hash of the pixels, and the image's file.
_HASH_SIZE = 32


def cached_image(draw: Callable[P, Image], *arguments: P.args, **options: P.kwargs) -> Image:
    """What `draw(*arguments)` gives, without calling it if the cache has that image.

    `draw` is a module's own function, and the arguments can be pickled. It is given copies of
    them, so a `Random` among them is not advanced, and the gold is the same warm or cold. The
    key covers the arguments, all of the family's source, the fonts and Pillow's version.
    """
    recipe = pickle.dumps(partial(draw, *arguments, **options))
    version = _version(inspect.getfile(draw))
    return _CachedImage(_folder() / version / hashlib.sha256(recipe).hexdigest(), recipe)


def pixel_facts(cases: Iterable[DocumentCase]) -> JsonObject:
    """For `Loaded.facts`. Gold is the same everywhere, but pixels may differ with Pillow."""
    hashes = [
        (image.pixels if isinstance(image, _CachedImage) else _hash_pixels(image)).hex()
        for case in cases
        for image in case.images
    ]
    return {"pixels_sha256": digest(hashes), "pillow": PIL.__version__}


class _CachedImage(LazyImage):
    """It holds its bytes only if the cache cannot be written."""

    pixels: bytes
    _path: Path
    _recipe: bytes
    _held: bytes | None

    def __init__(self, path: Path, recipe: bytes) -> None:
        entry, held = _read(path), None
        if entry is None:
            drawn = _draw(recipe)
            entry = _hash_pixels(drawn) + drawn.data
            held = None if _write(path, entry) else drawn.data
        image = Image(entry[_HASH_SIZE:])
        super().__init__(
            sha256=image.sha256,
            size=image.size,
            media_type="image/png" if image.data.startswith(b"\x89PNG") else "image/jpeg",
            pixels=entry[:_HASH_SIZE],
            _path=path,
            _recipe=recipe,
            _held=held,
        )

    @property
    def data(self) -> bytes:
        if self._held is not None:
            return self._held
        # The cache may have been cleared since the run began.
        entry = _read(self._path)
        image = _draw(self._recipe) if entry is None else Image(entry[_HASH_SIZE:])
        if image.sha256 != self.sha256:
            raise BadInput(f"{self._path} changed during the run: run again")
        return image.data


def _draw(recipe: bytes) -> Image:
    # The recipe was pickled by this process. Nothing from the disk is ever unpickled.
    image: Image = pickle.loads(recipe)()
    return image


def _hash_pixels(image: Image) -> bytes:
    return hashlib.sha256(repr(image.size).encode() + image.picture().tobytes()).digest()


def _checksum(path: Path, entry: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + entry).digest()


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    entry = stored[_HASH_SIZE:]
    return entry if stored[:_HASH_SIZE] == _checksum(path, entry) else None


def _write(path: Path, entry: bytes) -> bool:
    """Whole or not at all, as other processes may be reading or writing the same entry."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            written = Path(scratch, path.name)
            written.write_bytes(_checksum(path, entry) + entry)
            written.replace(path)
    except OSError:
        return False
    return True


def _folder() -> Path:
    named = os.environ.get(FOLDER_VARIABLE)
    return (
        Path(named).absolute() if named else platformdirs.user_cache_path("benchproof") / "images"
    )


@cache
def _version(drawing_file: str) -> str:
    """All that decides the pixels, besides the arguments."""
    return hashlib.sha256(_shared_version() + Path(drawing_file).read_bytes()).hexdigest()[:16]


@cache
def _shared_version() -> bytes:
    sources = [path for folder in _DRAWING_CODE for path in sorted(folder.rglob("*.py"))]
    files = [hashlib.sha256(path.read_bytes()).hexdigest() for path in (*sources, *font_files())]
    libraries = [PIL.features.version(name) for name in ("pil", "freetype2", "jpg", "zlib")]
    return digest([libraries, files]).encode()
