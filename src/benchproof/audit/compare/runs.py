"""A stored run, with only as much of each row as a comparison needs."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import msgspec

from benchproof.audit.stored import current_manifest
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.verdicts import Outcome
from benchproof.records.bundle import Bundle
from benchproof.stats.figures import built_in_reporters
from benchproof.stats.timings import is_unrepresentative

_ABSENT = msgspec.Raw(b"")
_TEXTS = ("request", "prompt", "reply")


class Call(msgspec.Struct, gc=False):
    request: msgspec.Raw = _ABSENT
    prompt: msgspec.Raw = _ABSENT
    error: str | None = None
    rotation: int | None = None
    concurrency: int = 1
    batched: bool = False
    attempts: int = 1
    latency_ms: float | None = None
    machine_ms: float | None = None
    ttft_ms: float | None = None
    decode_tokens_per_s: float | None = None
    prompt_tokens: float | None = None
    output_tokens: float | None = None
    reasoning_tokens: float | None = None


class Contention(msgspec.Struct, gc=False):
    noisy: bool


class Sample(msgspec.Struct, gc=False):
    """A row. Its `calls` are those that the case itself made, and that succeeded."""

    suite: str
    id: str
    sample: int
    outcome: Outcome
    item_sha256: str
    score: float | None = None
    reason: str | None = None
    group: str | None = None
    wall_ms: float | None = None
    cost: float | None = None
    calls: tuple[Call, ...] = ()
    timed: bool = False
    contention: Contention | None = None
    # Hashes of its first request, and of the text that this was rendered as.
    asked: int | None = None
    rendered: int | None = None
    # The whole row without its texts, where a speed suite measured it.
    speed_row: JsonObject | None = None

    @property
    def is_noisy(self) -> bool:
        return self.contention is not None and self.contention.noisy


_decode = msgspec.json.Decoder(Sample).decode


@dataclass(frozen=True, eq=False)
class StoredRun:
    bundle: Bundle
    manifest: JsonObject

    @classmethod
    def read(cls, bundle: Bundle) -> "StoredRun":
        return cls(bundle, current_manifest(bundle))

    @property
    def id(self) -> str:
        return self.bundle.run_id

    @property
    def origin(self) -> str:
        """The run in which the model gave these answers."""
        return str(self.manifest["invocation"].get("regraded_from", {}).get("origin", self.id))

    @property
    def has_rows(self) -> bool:
        return self.bundle.raw_path.is_file()

    @cached_property
    def samples(self) -> dict[str, list[Sample]]:
        """By suite."""
        found = defaultdict(list)
        for sample in self._read():
            found[sample.suite].append(sample)
        return found

    def first_requests(self) -> dict[str, int]:
        """A hash of what each sample opened with. Not kept, as a series may have thousands."""
        if not self.has_rows:
            return {}
        # What a layer asks may follow the seed, in which repeats differ.
        seed = self.manifest["settings"].get("seed") if "layers" in self.manifest["backend"] else ""
        asked = (each for each in self._read() if each.asked is not None)
        return {f"{each.suite} {each.id} {each.sample} {seed}": each.asked or 0 for each in asked}

    def _read(self) -> Iterator[Sample]:
        path, sha256 = self.bundle.raw_path, hashlib.sha256()
        try:
            with path.open("rb") as file:
                for number, line in enumerate(file, 1):
                    sha256.update(line)
                    if line.endswith(b"\n"):
                        yield _read_sample(line, f"{path}", number)
        except OSError as fault:
            raise BadInput(f"cannot read {path}: {fault.strerror}") from None
        if self.manifest["raw_sha256"] not in (None, sha256.hexdigest()):
            raise BadInput(f"{path} has changed since its run: see `benchproof verify {self.id}`")


def _read_sample(line: bytes, file: str, number: int) -> Sample:
    try:
        sample = _decode(line)
    except msgspec.DecodeError as fault:
        raise BadInput(f"{file}:{number}: this is not a row of evidence: {fault}") from None
    if sample.timed and sample.outcome == "measured":
        row = msgspec.json.decode(line)
        pairs = zip(sample.calls, row["calls"], strict=True)
        sample.calls = tuple(call for call, each in pairs if not is_unrepresentative(each))
        if "benchmark" in row.get("facts", ()) and sample.suite in built_in_reporters():
            bare = [{k: v for k, v in call.items() if k not in _TEXTS} for call in row["calls"]]
            sample.speed_row = row | {"calls": bare}
    calls = sample.calls = tuple([c for c in sample.calls if c.error is None and not c.rotation])
    # A speed suite's prompts differ on purpose, to keep caches out.
    if calls and not sample.speed_row:
        sample.asked = hash(bytes(calls[0].request))
        sample.rendered = hash(bytes(calls[0].prompt)) if calls[0].prompt else None
    for call in calls:
        # They are views that would keep the whole line in memory.
        call.request = call.prompt = _ABSENT
    return sample
