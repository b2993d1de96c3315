"""A bundle's two files on disk."""

import json
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from benchproof.core.atomic import replacing
from benchproof.core.downloads import file_sha256
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject, encodable, storable
from benchproof.core.masking import masked_run
from benchproof.records.ignoring import keep_out_of_git
from benchproof.records.manifest import FORMAT, Manifest
from benchproof.records.migration import migrated, with_todays_keys
from benchproof.records.raw import read_rows
from benchproof.records.rows import Row

_MANIFEST = ".manifest.json"
# With a time of day it is taken for an id, so that no other manifest need be readable.
_START_OF_ID = re.compile(r"\d{8}-\d{6}")


@dataclass(frozen=True)
class Bundle:
    folder: Path
    run_id: str

    @classmethod
    def new(cls, folder: Path, name: str) -> "Bundle":
        slug = re.sub(r"[^A-Za-z0-9_.]+", "-", name.rstrip("/").rpartition("/")[2])[:48].strip("-.")
        stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
        return cls(folder, f"{stamp}-{slug}-{secrets.token_hex(3)}")

    @classmethod
    def all_in(cls, folder: Path) -> list["Bundle"]:
        """Oldest first."""
        paths = folder.glob(f"*{_MANIFEST}")
        ordered = sorted(paths, key=lambda path: (path.name[:15], path.stat().st_mtime_ns))
        return [cls(folder, path.name.removesuffix(_MANIFEST)) for path in ordered]

    @classmethod
    def by_label(cls, folder: Path) -> dict[str, list["Bundle"]]:
        labelled: dict[str, list[Bundle]] = {}
        for bundle in cls.all_in(folder):
            if label := bundle.read_manifest().get("invocation", {}).get("label"):
                labelled.setdefault(label, []).append(bundle)
        return labelled

    @classmethod
    def find(cls, run: str, folder: Path) -> "Bundle":
        alike = cls.matching(run, folder)
        if len(alike) > 1:
            raise BadInput(f"{len(alike)} runs in {folder} match {run!r}")
        return alike[0]

    @classmethod
    def matching(cls, run: str, folder: Path) -> list["Bundle"]:
        """From the path of either file or a run's id, else a label, else the start of an id."""
        path = Path(run).expanduser()
        run_id = path.name.removesuffix(_MANIFEST).removesuffix(".raw")
        for bundle in (cls(path.parent, run_id), cls(folder, run_id)):
            if bundle.manifest_path.is_file():
                return [bundle]
        alike = [bundle for bundle in cls.all_in(folder) if bundle.run_id.startswith(run)]
        # A label such as "2" also starts every id.
        if not alike or not _START_OF_ID.match(run):
            alike = cls.by_label(folder).get(encodable(run), alike)
        if not alike:
            raise BadInput(f"no runs in {folder} match {run!r}")
        return alike

    @property
    def manifest_path(self) -> Path:
        return self.folder / f"{self.run_id}{_MANIFEST}"

    @property
    def raw_path(self) -> Path:
        return self.folder / f"{self.run_id}.raw"

    @property
    def videos_folder(self) -> Path:
        return self.folder / f"{self.run_id}.videos"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Whoever is to write the bundle holds this from before reading it until the end."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / f".{self.run_id}.lock", timeout=0, thread_local=False)
        with self.writing():
            self.folder.mkdir(parents=True, exist_ok=True)
            keep_out_of_git(self.folder)
            try:
                lock.acquire()
            except Timeout:
                raise BadInput(
                    f"{self.raw_path} is being written by a run that is still going"
                ) from None
        try:
            yield
        finally:
            # While it is held: filelock then sees that a rival has locked a deleted file.
            with suppress(OSError):
                os.unlink(lock.lock_file)
            lock.release()

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as fault:
            raise BadInput(f"cannot write evidence in {self.folder}: {fault.strerror}") from None

    def manifest(self) -> Manifest:
        data = self.read_manifest()
        if is_old := data["format"] == 1:
            data = with_todays_keys(data)
        try:
            manifest = Manifest.from_json(data)
        except msgspec.ValidationError as fault:
            raise BadInput(f"{self.manifest_path} is not a valid manifest: {fault}") from None
        return migrated(manifest) if is_old else manifest

    def read_manifest(self) -> JsonObject:
        """The JSON, in whichever format it was written."""
        try:
            manifest = json.loads(self.manifest_path.read_bytes())
        except (OSError, ValueError) as fault:
            raise BadInput(f"cannot read {self.manifest_path}: {fault}") from None
        if not isinstance(manifest, dict) or not {"format", "suites", "backend"} <= set(manifest):
            raise BadInput(f"{self.manifest_path} is not a benchproof manifest")
        if manifest["format"] not in range(1, FORMAT + 1):
            raise BadInput(
                f"{self.manifest_path} has format {manifest['format']}: upgrade benchproof"
            )
        return masked_run(storable(manifest))

    def write_manifest(self, manifest: Manifest | JsonObject) -> None:
        data = manifest if isinstance(manifest, dict) else manifest.to_json() | {"format": FORMAT}
        with replacing(self.manifest_path) as draft, draft.open("w") as file:
            file.write(json.dumps(masked_run(storable(data)), indent=1) + "\n")
            file.flush()
            os.fsync(file.fileno())

    def rows(self) -> Iterator[Row]:
        return read_rows(self.raw_path)

    def raw_sha256(self) -> str:
        return file_sha256(self.raw_path)


def as_stored(manifest: Manifest) -> Manifest:
    """Masked, and with what a user's code gave as plain JSON: so it compares with a stored one."""
    return Manifest.from_json(masked_run(storable(manifest.to_json())))
