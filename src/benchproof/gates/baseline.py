"""A baseline: an accepted run's answers, in a file to commit."""

import hashlib
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchproof import registry
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.masking import masked_run
from benchproof.gates.baseline_lines import Reader, lines_of
from benchproof.gates.baseline_rows import (
    BaselineRow,
    Items,
    baseline_row,
    by_suite,
    concealed_answer,
    hashed,
)
from benchproof.gates.option_names import OptionNames
from benchproof.records import Manifest
from benchproof.records.bundle import Bundle

# The first kept options and settings as text, and no hash of a reply. It and the second had one
# line a row, with neither a subject nor a label.
FORMAT = 3
# Any other setting that is text may hold a question, its options or a prompt.
_PLAIN_SETTINGS = ("model", "backend", "device", "dtype")


class SuiteHeader(msgspec.Struct, frozen=True):
    rows: int
    scorer_version: int
    available: int | None = None


class Header(msgspec.Struct, frozen=True):
    baseline_format: int
    reason: str | None
    run_id: str
    is_model: bool
    backend: JsonObject
    settings: JsonObject
    suites: dict[str, SuiteHeader]


@dataclass(frozen=True)
class Baseline:
    header: Header
    suites: dict[str, Items]
    # Of the baseline file, or of a run's .raw file.
    sha256: str
    # The options that it may name, by their hashes. A run's are worked out only if needed.
    labels: Callable[[], Mapping[str, str]] = dict

    @property
    def has_texts(self) -> bool:
        return self.header.baseline_format > 1

    def is_a_part(self, suite: str) -> bool:
        """Whether its run left out some of this suite, as far as it tells."""
        if (size := self.header.suites.get(suite)) is None:
            return False
        return size.rows < size.available if size.available else "limit" in self.header.settings

    def encoded(self) -> bytes:
        records = (row for items in self.suites.values() for item in items.values() for row in item)
        return msgspec.json.Encoder().encode_lines([self.header, *lines_of(records, self.labels())])


def concealed_settings(settings: JsonObject, suites: Iterable[str]) -> JsonObject:
    """Only those that bear on these suites: once hashed, a default could not be told."""
    return {
        name: value if name in _PLAIN_SETTINGS or isinstance(value, int | float) else hashed(value)
        for name, value in registry.relevant(settings, suites).items()
    }


def load_baseline(path: Path) -> Baseline:
    """From a file that `benchproof accept` wrote, or from either file of a run."""
    if not path.is_file():
        raise BadInput(f"there is no baseline {path}: `benchproof accept RUN` writes one")
    if path.name.endswith((".manifest.json", ".raw")):
        return baseline_of(Bundle.find(str(path), path.parent), reason=None)
    return read_baseline(path)


def baseline_of(bundle: Bundle, reason: str | None) -> Baseline:
    manifest = bundle.manifest()
    if fault := _unfit(bundle, manifest):
        raise BadInput(f"{bundle.run_id} cannot be a baseline: {fault}")
    suites = by_suite(map(baseline_row, bundle.rows()))
    backend, plans = manifest.backend.identity, manifest.suites
    sizes = {
        name: SuiteHeader(_rows(items), plans[name].scorer_version, plans[name].available)
        for name, items in suites.items()
    }
    is_model, settings = bool(backend.pop("is_model")), concealed_settings(manifest.settings, plans)
    header = Header(FORMAT, reason, bundle.run_id, is_model, backend, settings, sizes)
    return Baseline(header, suites, str(manifest.raw_sha256), OptionNames(bundle.rows).shared)


def _unfit(bundle: Bundle, manifest: Manifest) -> str | None:
    suites = manifest.suites.values()
    if not manifest.is_complete:
        return "it is incomplete. Finish it with --resume"
    if manifest.selection.last_failed:
        return "--lf chose its cases for being wrong. Run again without it"
    if any(suite.stopped_early for suite in suites):
        option = "--pick-best" if manifest.invocation.get("pick_best") else "--stop-early"
        return f"it stopped early. Run again without {option}"
    if all(suite.counts.total == suite.counts.unsupported for suite in suites):
        return "the model attempted none of its cases"
    if not bundle.raw_path.is_file():
        return f"{bundle.raw_path} is missing. Commit what `benchproof accept` writes instead"
    if bundle.raw_sha256() != manifest.raw_sha256:
        return f"{bundle.raw_path} has changed since its manifest was written"
    return None


def read_baseline(path: Path) -> Baseline:
    try:
        content = path.read_bytes()
    except OSError as fault:
        raise BadInput(f"cannot read {path}: {fault.strerror}") from None
    first, *lines = content.removeprefix(BOM_UTF8).rstrip().splitlines() or [b""]
    header, reader = _header(path, first), Reader()
    for number, line in enumerate(lines, 2):
        try:
            if header.baseline_format == FORMAT:
                reader.add(line)
            else:
                record = msgspec.json.decode(line, type=BaselineRow)
                answers = tuple(map(concealed_answer, record.answers))
                reader.records.append(replace(record, answers=answers))
        except ValueError as fault:
            raise BadInput(f"{path}:{number}: this is not a row of a baseline: {fault}") from None
    for (_, id, _), count in Counter((r.suite, r.id, r.sample) for r in reader.records).items():
        if count > 1:
            raise BadInput(f"{path}: {id!r} is there twice. Accept a run again")
    suites = by_suite(reader.records)
    # A lost line would turn its case into a new one, which no gate judges.
    promised = {name: suite.rows for name, suite in header.suites.items()}
    if (
        reader.lacks_details
        or not suites
        or promised != {name: _rows(items) for name, items in suites.items()}
    ):
        raise BadInput(f"{path} does not hold the rows that its header counts. Accept a run again")
    return Baseline(header, suites, hashlib.sha256(content).hexdigest(), reader.names.copy)


def _header(path: Path, line: bytes) -> Header:
    try:
        given = msgspec.json.decode(line, type=JsonObject)
        if given.get("baseline_format", FORMAT) in (2, FORMAT):
            return msgspec.convert(given, Header)
        if given["baseline_format"] == 1:
            header = msgspec.convert(masked_run(given), Header)
            return replace(header, settings=concealed_settings(header.settings, header.suites))
    except ValueError:
        raise BadInput(f"{path} is not a baseline: `benchproof accept RUN` writes one") from None
    raise BadInput(f"{path} has format {given['baseline_format']}: upgrade benchproof")


def _rows(items: Items) -> int:
    return sum(map(len, items.values()))
