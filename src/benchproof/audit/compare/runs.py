"""A stored run, with only as much of each row as a comparison needs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from msgspec.json import encode

from benchproof import registry
from benchproof.audit.compare.given import answers_given
from benchproof.audit.regrading import origin_of
from benchproof.audit.stored import check_unchanged, current_manifest
from benchproof.records import Call, Manifest, Row
from benchproof.records.bundle import Bundle
from benchproof.stats.main_score import main_score
from benchproof.stats.timings import is_timing, is_unrepresentative

# The facts of a sample: hashes of its first request, and of the text that this was rendered as.
OPENING = _REQUEST, _PROMPT = "first request", "rendered prompt"
# And its answers.
GIVEN = "given"


@dataclass(frozen=True, eq=False)
class StoredRun:
    bundle: Bundle
    manifest: Manifest
    # Whether it will be paired with another. A series alone may have too many runs to keep.
    keeps_rows: bool = False

    @classmethod
    def read(cls, bundle: Bundle, keeps_rows: bool = False) -> "StoredRun":
        return cls(bundle, current_manifest(bundle), keeps_rows)

    @property
    def id(self) -> str:
        return self.bundle.run_id

    @property
    def origin(self) -> str:
        return origin_of(self.manifest.replace(run_id=self.id))

    @property
    def has_rows(self) -> bool:
        return self.bundle.raw_path.is_file()

    def main_score(self, suite: str) -> str:
        return main_score(suite, self.manifest.suites[suite])

    def rows(self) -> Iterator[Row]:
        check_unchanged(self.bundle, self.manifest)
        return self.bundle.rows()

    @cached_property
    def samples(self) -> dict[str, list[Row]]:
        found = defaultdict(list)
        for row in self._lean_rows():
            found[row.suite].append(row)
        return found

    def _lean_rows(self) -> Iterator[Row]:
        """Without texts and grades. Only speed rows keep calls that do not count."""
        blank = Call(verb="chat", request={})
        for row in self.rows():
            if not (is_speed := row.timed and is_speed_row(row)):
                given, row.calls = answers_given(row), counted_calls(row)
                row.facts = {**_opening(row.calls), GIVEN: given}
            for call in row.calls:
                call.request, call.tool_calls = blank.request, blank.tool_calls
                call.prompt = call.sent = call.reply = call.probabilities = None
                # A speed suite's report needs to know whether thinking was seen.
                call.reasoning = call.reasoning if is_speed else None
            row.grades, row.slices, row.message = [], blank.request, None
            yield row

    def first_requests(self) -> dict[str, int]:
        """A hash of what each sample opened with."""
        # What a layer asks may follow the seed, in which repeats differ.
        seed = self.manifest.settings.get("seed") if "layers" in self.manifest.backend.facts else ""
        if not self.has_rows:
            return {}
        rows = chain.from_iterable(self.samples.values()) if self.keeps_rows else self._lean_rows()
        return {
            f"{row.suite} {row.id} {row.sample} {seed}": row.facts[_REQUEST]
            for row in rows
            if _REQUEST in row.facts
        }


def is_speed_row(row: Row) -> bool:
    """Its suite's report gives its figures, and its prompts differ on purpose to defeat caches."""
    return is_timing(row) and "benchmark" in row.facts and row.suite in registry.reporters()


def counted_calls(row: Row) -> list[Call]:
    """Those that the case itself made, and that succeeded."""
    calls = [call for call in row.calls if call.error is None and not call.rotation]
    only_times = row.timed and is_timing(row)
    return [call for call in calls if not is_unrepresentative(call)] if only_times else calls


def _opening(calls: list[Call]) -> dict[str, int]:
    asked = {_REQUEST: hash(encode(calls[0].request))} if calls else {}
    return asked | {_PROMPT: hash(calls[0].prompt)} if calls and calls[0].prompt else asked
