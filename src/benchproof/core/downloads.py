"""Public data files: where they live, how they are checked, and their download."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from benchproof.core.errors import BadInput, BenchError

# In a folder of unpacked or generated files: the sha256 of each, and where they came from.
HASH_LIST = "sha256.json"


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


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_hash_list(folder: Path, origin: str) -> None:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    hashes = {path.relative_to(folder).as_posix(): file_sha256(path) for path in files}
    (folder / HASH_LIST).write_text(json.dumps({"origin": origin, "files": hashes}, indent=1))


def read_hash_list(folder: Path) -> tuple[str, dict[str, str]]:
    """The origin and the hashes that `write_hash_list` recorded."""
    try:
        listed = json.loads((folder / HASH_LIST).read_bytes())
        return listed["origin"], dict(listed["files"])
    except (OSError, ValueError, KeyError, TypeError):
        raise BadInput(f"{folder / HASH_LIST} is missing or damaged") from None


def unchanged_origin(folder: Path) -> str:
    """Where a folder's files came from, provided that each still has its recorded hash."""
    origin, hashes = read_hash_list(folder)
    for name, sha256 in hashes.items():
        if file_sha256(folder / name) != sha256:
            raise BadInput(f"{folder / name} has changed")
    return origin


@dataclass(frozen=True)
class DataFile:
    """`name` is the path inside the data folder; `url` names a pinned commit."""

    name: str
    url: str
    digest: str
    digest_of: Callable[[Path], str] = text_sha256
    # What `digest` is, for a file whose hash was never published.
    # In bytes, for a download so large that it has to be asked for by name.
    large_size: int | None = None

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
        url = mirror.rstrip("/") + urlsplit(self.url).path if mirror else self.url
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.path.parent) as scratch:
                self._install(url, Path(scratch))
        except OSError as fault:
            raise BadInput(f"cannot fetch {url}: {fault}") from None
        return True

    def _install(self, url: str, scratch: Path) -> None:
        download = _download(url, scratch)
        if not self.is_intact(download):
            raise self._mismatch(url)
        download.replace(self.path)

    def _mismatch(self, url: str) -> BadInput:
        return BadInput(f"{url} does not match its pinned hash, so it was not kept")


@dataclass(frozen=True)
class DataArchive(DataFile):
    """A zip file, whose hash is `digest`. It holds the folder `name`, and only that is kept."""

    digest_of: Callable[[Path], str] = unchanged_origin

    def _install(self, url: str, scratch: Path) -> None:
        import zipfile

        download = _download(url, scratch)
        if file_sha256(download) != self.digest:
            raise self._mismatch(url)
        # `extractall` makes no links, and keeps every member inside the folder that it is given.
        with zipfile.ZipFile(download) as archive:
            archive.extractall(scratch / "unpacked")
        folder = scratch / "unpacked" / self.path.name
        if not folder.is_dir():
            raise BadInput(f"{url} holds no folder {self.path.name}")
        write_hash_list(folder, self.digest)
        if self.path.exists():
            self.path.replace(scratch / "replaced")
        folder.replace(self.path)


def _download(url: str, folder: Path) -> Path:
    import shutil
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=60) as response, (folder / "download").open("wb") as file:
            shutil.copyfileobj(response, file)
    except (HTTPException, ValueError) as fault:
        raise OSError(fault) from None
    return folder / "download"
