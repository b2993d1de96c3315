"""Public data files: where they live, how they are checked, and their download."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from benchproof.errors import BadInput, BenchError


class MissingData(BenchError):
    """A suite's files are not on this machine. The suite is skipped, and the manifest says so."""


def data_folder() -> Path:
    if named := os.environ.get("BENCHPROOF_DATA"):
        return Path(named).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("benchproof") / "data"


def text_sha256(path: Path) -> str:
    """Upstream hashes are of LF bytes, which a Windows checkout rewrites."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


@dataclass(frozen=True)
class DataFile:
    """`name` is the path inside the data folder; `url` names a pinned commit."""

    name: str
    url: str
    digest: str
    digest_of: Callable[[Path], str] = text_sha256

    @property
    def path(self) -> Path:
        return data_folder() / self.name

    def is_intact(self, path: Path) -> bool:
        try:
            return self.digest_of(path) == self.digest
        except (BadInput, OSError):
            return False

    def checked_path(self, suite: str) -> Path:
        """The file, if it is the pinned one: other data must never be scored under its name."""
        fetch = f"run `benchproof fetch {suite}`"
        if not self.path.exists():
            raise MissingData(f"{self.name} is not in the data folder: {fetch}")
        if not self.is_intact(self.path):
            raise BadInput(f"{self.path} differs from the pinned version: {fetch} to replace it")
        return self.path

    def fetch(self, mirror: str | None = None) -> bool:
        """Download unless it is here and intact. A bad download never replaces a file."""
        if self.is_intact(self.path):
            return False
        import pooch

        url = mirror.rstrip("/") + urlsplit(self.url).path if mirror else self.url
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.path.parent) as scratch:
                download = Path(scratch, self.path.name)
                pooch.HTTPDownloader(timeout=60)(url, download, None)
                if not self.is_intact(download):
                    raise BadInput(f"{url} does not match its pinned hash, so it was not kept")
                download.replace(self.path)
        except OSError as fault:
            raise BadInput(f"cannot fetch {url}: {fault}") from None
        return True
