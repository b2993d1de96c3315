"""Where the real screens come from: the data folder, or what `--screenspot-dir` names."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchproof.core.downloads import DataArchive, DataFile, MissingData, data_folder, text_sha256
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import RunSettings
from benchproof.suites.screenspot.native import (
    IMAGES,
    PUBLISHED_ROWS,
    Annotations,
    file_name,
    platforms_in,
    read_array,
    read_native,
)

FAMILY = "screenspot"
_EXPORT = "heldout.jsonl"
_REVISION = "5efbb1f1b5463a575f2eb7bc30fe29e49c15f93c"
_UPSTREAM = f"https://huggingface.co/datasets/OS-Copilot/ScreenSpot-v2/resolve/{_REVISION}"


def _row_count(path: Path) -> str:
    return str(len(read_array(path)))


ANNOTATIONS = tuple(
    DataFile(
        f"{FAMILY}/{file_name(platform)}",
        f"{_UPSTREAM}/{file_name(platform)}",
        str(rows),
        _row_count,
        pinned_by="row count",
    )
    for platform, rows in PUBLISHED_ROWS.items()
)
ARCHIVE = DataArchive(
    f"{FAMILY}/{IMAGES}",
    f"{_UPSTREAM}/{IMAGES}.zip",
    "750555b8b06e3898634c610cd904600feb7ec7ca530e625a00c1416a73d829ee",
    large_size=1_331_012_233,
)


def export_file(settings: RunSettings) -> Path | None:
    """The better-jev-bench export, if it is named or is all that its folder has."""
    source = _source(settings)
    if source.is_file():
        return source
    return source / _EXPORT if (source / _EXPORT).exists() and not platforms_in(source) else None


def native_screens(settings: RunSettings) -> tuple[Annotations, JsonObject]:
    """The elements, and the facts that identify their files."""
    folder = _source(settings)
    if settings.screenspot_dir:
        if not platforms_in(folder):
            raise BadInput(
                f"{folder} holds neither {file_name('desktop')} and its like nor {_EXPORT}: "
                "give --screenspot-dir the folder that does"
            )
        remedy = f"unpack {IMAGES}.zip in {folder}"
    else:
        remedy = f"run `benchproof fetch {FAMILY}` (1.3 GB)"
        if not all(file.path.exists() for file in (*ANNOTATIONS, ARCHIVE)):
            raise MissingData(f"ScreenSpot-v2 is not in the data folder: {remedy}")
        for file in ANNOTATIONS:
            file.checked_path(FAMILY)
    found = read_native(folder, remedy)
    rows = Counter(element.slices["platform"] for element in found.elements)
    if rows != PUBLISHED_ROWS:
        counts = ", ".join(f"{name} {rows[name]} of {n}" for name, n in PUBLISHED_ROWS.items())
        found = replace(found, notes=(f"NOT THE PUBLISHED ROWS: {counts}", *found.notes))
    hashes = {name: text_sha256(folder / name) for name in map(file_name, rows)}
    return found, {"source": "native", "annotations_sha256": hashes}


def _source(settings: RunSettings) -> Path:
    if not settings.screenspot_dir:
        return data_folder() / FAMILY
    source = Path(settings.screenspot_dir).expanduser()
    if not source.exists():
        raise BadInput(f"--screenspot-dir names {source}, which does not exist")
    if source.is_file() and source.suffix.lower() != ".jsonl":
        raise BadInput(f"--screenspot-dir takes a folder, or an export's .jsonl file, not {source}")
    return source
