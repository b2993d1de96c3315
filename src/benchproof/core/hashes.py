"""The sha256 of large files, worked out once."""

import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from benchproof.core import downloads as data
from benchproof.core.errors import BadInput
from benchproof.core.json_types import digest

SHA256 = re.compile(r"[0-9a-f]{64}")


def file_sha256(path: Path) -> str:
    """Remembered in the user's cache until the file changes."""
    try:
        stat = path.stat()
        # Copying can keep a size and an mtime, but not a ctime.
        version = [str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
        note = platformdirs.user_cache_path("benchproof") / "hashes" / digest(version)
        with suppress(OSError, ValueError):
            if SHA256.fullmatch(known := note.read_text()):
                return known
        sha256 = data.file_sha256(path)
    except OSError as fault:
        raise BadInput(f"cannot read {path}: {fault.strerror}") from None
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(sha256)
    return sha256


def quick_sha256(path: Path) -> str:
    """For files of any size: a small one is read again sooner than it is remembered."""
    return (file_sha256 if path.stat().st_size > 2**20 else data.file_sha256)(path)
