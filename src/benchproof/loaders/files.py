"""Opening a user's file, and reporting all its faults at once."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO, cast

from benchproof.core.errors import BadInput

MB = 1024 * 1024
MAX_BYTES = 512 * MB
FAULTS_SHOWN = 20
_CAUSE_WIDTH = 400


def check_file(path: Path, limit: int = MAX_BYTES) -> None:
    """Refuse what is missing, a folder or too large, before any of it is read."""
    with _reading(path):
        if path.is_dir():
            raise BadInput(f"{path} is a folder: name a file")
        check_size(path, path.stat().st_size, limit)
        if unpacked_name(path) != path:
            with _open(path) as packed:  # The size that it states may be false.
                while packed.read(MB):
                    check_size(path, packed.tell(), limit)


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _open(path: Path) -> IO[bytes]:
    return path.open("rb") if unpacked_name(path) == path else cast(IO[bytes], gzip.open(path))


def check_encoding(path: Path, name: str) -> None:
    """A single-byte encoding reads any file, and would garble one that is UTF-8."""
    try:
        is_utf8 = "é".encode(name, "replace").endswith("é".encode())
    except (LookupError, ValueError):
        raise BadInput(f"--encoding={name} is unknown: try cp1252, mac-roman or utf-16") from None
    with _reading(path), suppress(UnicodeDecodeError), _open(path) as file:
        if not is_utf8 and not file.read().decode().isascii():
            raise BadInput(f"{path} is UTF-8 text: leave out --encoding")


def check_size(path: Path, size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise BadInput(f"{path} holds more than the limit of {limit // MB} MB: split it")


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """The text of a file, without a byte-order mark and with every line end as a newline.

    `encoding` is None for a file that `--encoding` does not apply to.
    """
    codec = "utf-8-sig" if codecs.lookup(encoding or "utf-8").name == "utf-8" else encoding
    with _reading(path, encoding), io.TextIOWrapper(_open(path), codec) as text:
        yield text


@contextmanager
def _reading(path: Path, encoding: str | None = None) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise BadInput(f"{path} does not exist") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as fault:
        raise BadInput(f"{path} is not a whole gzip file ({fault})") from None
    except OSError as fault:
        raise BadInput(f"cannot read {path}: {fault.strerror}") from None
    except UnicodeError as fault:
        advice = "name its encoding, as in --encoding=cp1252, or " * bool(encoding)
        near = ""
        if isinstance(fault, UnicodeDecodeError):
            near = f", at {fault.object[max(fault.start - 12, 0) : fault.end + 8]!r}"
        raise BadInput(
            f"{path} is not {encoding or 'UTF-8'} text{near} "
            f'(of Excel\'s formats, only "CSV UTF-8" is UTF-8): {advice}save it as UTF-8'
        ) from None


class Faults:
    """The bad lines of one file, so that a user can mend them all in one go."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._first: list[tuple[int, str]] = []
        self.count = 0
        # Parquet has no lines, and a whole JSON list may be on one.
        self.by_record = False

    def add(self, line: int, cause: str) -> None:
        if len(cause) > _CAUSE_WIDTH:  # It quotes a long value; the advice is at the end.
            cause = f"{cause[: _CAUSE_WIDTH // 2]} ... {cause[-_CAUSE_WIDTH // 2 :]}"
        self.count += 1
        self._first.append((line, cause))
        self._first.sort(key=lambda fault: fault[0])
        del self._first[FAULTS_SHOWN:]

    def extend(self, other: "Faults") -> None:
        for line, cause in other._first:
            self.add(line, cause)
        self.count += other.count - len(other._first)

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Note a `BadInput` from the block as a fault of this line, and carry on after it."""
        try:
            yield
        except BadInput as fault:
            self.add(line, str(fault))

    def raise_any(self) -> None:
        place = f"{self.path}:{' record ' * self.by_record}"
        lines = [f"{place}{line}: {cause}" for line, cause in self._first]
        if self.count > FAULTS_SHOWN:
            lines.append(f"... and {self.count - FAULTS_SHOWN} more ({self.count} in all)")
        if lines:
            raise BadInput("\n".join(lines))
