"""A suite's cases: from generated screens, the data folder, or what `--screenspot-dir` names."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchproof.core.downloads import MissingData, data_folder, text_sha256
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.records import Remark
from benchproof.suite import Loaded
from benchproof.suites.screenspot.choice import ask_for, pooled_choices
from benchproof.suites.screenspot.export import PUBLISHED_SHA256, read_export
from benchproof.suites.screenspot.generated import generated_screens
from benchproof.suites.screenspot.native import Annotations, platforms_in, read_native
from benchproof.suites.screenspot.point import point_cases
from benchproof.suites.screenspot.suite import (
    ANNOTATIONS,
    ARCHIVE,
    FAMILY,
    IMAGES,
    PUBLISHED_ROWS,
    ScreenspotSettings,
    file_name,
)

_EXPORT = "heldout.jsonl"


def load(suite: str, settings: ScreenspotSettings, *, is_point: bool, is_generated: bool) -> Loaded:
    if is_generated:
        screens, facts = _generated_screens(settings.seed)
    elif not (export := _export_file(settings)):
        screens, facts = _native_screens(settings)
    elif is_point:
        raise MissingData(f"the export holds only the choice form: run `benchproof fetch {FAMILY}`")
    else:
        return _load_export(suite, export)
    if is_point:
        loaded = point_cases(suite, screens.elements, settings.coordinates)
    else:
        loaded = pooled_choices(suite, map(ask_for, screens.elements))
    return Loaded(loaded.cases, (*screens.notes, *loaded.notes), facts=facts | loaded.facts)


def _generated_screens(seed: int) -> tuple[Annotations, JsonObject]:
    import PIL

    warning = Remark.warning(f"generated from seed {seed}", "generated")
    screens = Annotations(generated_screens(seed).elements, (warning,))
    return screens, {"source": "generated", "pillow": PIL.__version__}


def _load_export(suite: str, path: Path) -> Loaded:
    loaded, sha256 = pooled_choices(suite, read_export(path)), text_sha256(path)
    notes = [Remark("better-jev-bench export, in its wording")]
    if sha256 != PUBLISHED_SHA256:
        notes.append(Remark.warning("NOT THE PUBLISHED ROWS", "unpublished data"))
    facts = {"source": "export", "export_sha256": sha256}
    return Loaded(loaded.cases, (*notes, *loaded.notes), facts=facts | loaded.facts)


def _export_file(settings: ScreenspotSettings) -> Path | None:
    """The better-jev-bench export, if it is named or is all that its folder has."""
    source = _source(settings)
    if source.is_file():
        return source
    return source / _EXPORT if (source / _EXPORT).exists() and not platforms_in(source) else None


def _native_screens(settings: ScreenspotSettings) -> tuple[Annotations, JsonObject]:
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
        warning = Remark.warning(f"NOT THE PUBLISHED ROWS: {counts}", "unpublished data")
        found = replace(found, notes=(warning, *found.notes))
    hashes = {name: text_sha256(folder / name) for name in map(file_name, rows)}
    return found, {"source": "native", "annotations_sha256": hashes}


def _source(settings: ScreenspotSettings) -> Path:
    if not settings.screenspot_dir:
        return data_folder() / FAMILY
    source = Path(settings.screenspot_dir).expanduser()
    if not source.exists():
        raise BadInput(f"--screenspot-dir names {source}, which does not exist")
    if source.is_file() and source.suffix.lower() != ".jsonl":
        raise BadInput(f"--screenspot-dir takes a folder, or an export's .jsonl file, not {source}")
    return source
