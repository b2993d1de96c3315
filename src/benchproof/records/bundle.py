"""A bundle's two files on disk."""

import json
import os
import re
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from benchproof.core.atomic import replacing
from benchproof.core.downloads import file_sha256
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject, encodable, storable
from benchproof.core.masking import masked_run
from benchproof.records import FORMAT
from benchproof.records.ignoring import keep_out_of_git

_MANIFEST = ".manifest.json"
# A suite, an id and a sample.
RowKey = tuple[str, str, int]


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
        """From the path of either file, from a run's id or the start of one, or from a label."""
        path = Path(run).expanduser()
        run_id = path.name.removesuffix(_MANIFEST).removesuffix(".raw")
        for bundle in (cls(path.parent, run_id), cls(folder, run_id)):
            if bundle.manifest_path.is_file():
                return [bundle]
        alike = [bundle for bundle in cls.all_in(folder) if bundle.run_id.startswith(run)]
        alike = alike or cls.by_label(folder).get(encodable(run), [])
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

    def read_manifest(self) -> JsonObject:
        try:
            manifest = json.loads(self.manifest_path.read_bytes())
        except (OSError, ValueError) as fault:
            raise BadInput(f"cannot read {self.manifest_path}: {fault}") from None
        if not isinstance(manifest, dict) or not {"format", "suites", "backend"} <= set(manifest):
            raise BadInput(f"{self.manifest_path} is not a benchproof manifest")
        if manifest["format"] != FORMAT:
            raise BadInput(
                f"{self.manifest_path} has format {manifest['format']}: upgrade benchproof"
            )
        return masked_run(storable(manifest))

    def write_manifest(self, manifest: JsonObject) -> None:
        with replacing(self.manifest_path) as draft, draft.open("w") as file:
            file.write(json.dumps(masked_run(storable(manifest)), indent=1) + "\n")
            file.flush()
            os.fsync(file.fileno())

    def raw_sha256(self) -> str:
        return file_sha256(self.raw_path)


def read_raw(path: Path) -> Iterator[JsonObject]:
    """The rows of a `.raw` file. A last line with no line end is a write that was cut short."""
    return (row for _, row in _placed_rows(path))


def key_of(row: JsonObject) -> RowKey:
    return row["suite"], row["id"], row["sample"]


class StoredRows(Mapping[RowKey, JsonObject]):
    """A `.raw` file's rows, each read when it is asked for: together they may not fit in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._places = {key_of(row): place for place, row in _placed_rows(path)}

    def __getitem__(self, key: RowKey) -> JsonObject:
        with self._path.open("rb") as file:
            file.seek(self._places[key])
            return msgspec.json.decode(file.readline(), type=JsonObject)

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[RowKey]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def _placed_rows(path: Path) -> Iterator[tuple[int, JsonObject]]:
    try:
        file = path.open("rb")
    except OSError as fault:
        raise BadInput(f"cannot read {path}: {fault.strerror}") from None
    with file:
        place = 0
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):
                return
            try:
                row = msgspec.json.decode(line)
            except ValueError:
                row = None
            if not isinstance(row, dict) or not {"suite", "id", "sample", "outcome"} <= set(row):
                raise BadInput(f"{path}:{number}: this is not a row of evidence")
            yield place, row
            place += len(line)


class RawWriter:
    """Hands each row to the system as it comes, so a killed run loses no finished one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("ab", buffering=0)
        self._fault: OSError | None = None

    def append(self, row: JsonObject) -> None:
        # After half a row, as on a full disk, another would spoil a line that is not the last.
        if self._fault:
            raise self._fault
        unwritten = memoryview(encode_row(row))
        try:
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as fault:
            self._fault = fault
            raise

    def drop_errors(self) -> None:
        """Make way for the cases that run again: those that failed, and a torn last line."""
        with replacing(self._path) as draft, draft.open("wb") as file:
            kept = (row for row in read_raw(self._path) if row["outcome"] != "error")
            file.writelines(map(encode_row, kept))
            file.flush()
            os.fsync(file.fileno())
        self._file.close()
        self._file = self._path.open("ab", buffering=0)

    def close(self) -> None:
        self._file.close()


def _as_plain(value: object) -> Json:
    # Arrays and their scalars, from numpy or torch.
    return value.tolist() if hasattr(value, "tolist") else repr(value)


_encode = msgspec.json.Encoder(enc_hook=_as_plain).encode


def encode_row(row: JsonObject) -> bytes:
    """NaN and Infinity, which JSON lacks, become null: just as invalid a probability."""
    try:
        return _encode(row) + b"\n"
    except (UnicodeEncodeError, TypeError):
        # Half a surrogate pair, or a key that is not text, must not cost the row.
        row = row | {"slices": storable(row["slices"])} if "slices" in row else row
        text = json.dumps(row, ensure_ascii=False, default=_as_plain, skipkeys=True)
        return _encode(json.loads(text.encode(errors="replace"))) + b"\n"
