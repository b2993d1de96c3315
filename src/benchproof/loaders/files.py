"""Opening a user's file, and reporting all its faults at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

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


def check_size(path: Path, size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise BadInput(f"{path} holds more than the limit of {limit // MB} MB: split it")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """The text of a file, without a byte-order mark and with every line end as a newline."""
    with _reading(path), path.open(encoding="utf-8-sig") as text:
        yield text


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise BadInput(f"{path} does not exist") from None
    except OSError as fault:
        raise BadInput(f"cannot read {path}: {fault.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(
            f'{path} is not UTF-8 text (of Excel\'s formats, only "CSV UTF-8" is): save it as UTF-8'
        ) from None


class Faults:
    """The bad lines of one file, so that a user can mend them all in one go."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._first: list[tuple[int, str]] = []
        self.count = 0

    def add(self, line: int, cause: str) -> None:
        if len(cause) > _CAUSE_WIDTH:  # It quotes a long value; the advice is at the end.
            cause = f"{cause[: _CAUSE_WIDTH // 2]} ... {cause[-_CAUSE_WIDTH // 2 :]}"
        self.count += 1
        self._first.append((line, cause))
        self._first.sort(key=lambda fault: fault[0])
        del self._first[FAULTS_SHOWN:]

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Note a `BadInput` from the block as a fault of this line, and carry on after it."""
        try:
            yield
        except BadInput as fault:
            self.add(line, str(fault))

    def raise_any(self) -> None:
        lines = [f"{self.path}:{line}: {cause}" for line, cause in self._first]
        if self.count > FAULTS_SHOWN:
            lines.append(f"... and {self.count - FAULTS_SHOWN} more ({self.count} in all)")
        if lines:
            raise BadInput("\n".join(lines))
