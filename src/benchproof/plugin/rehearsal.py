"""Before a resume: today's tests run on the stored answers, to see that they ask the same."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import cast

import pytest

from benchproof.audit.regrading import has_answers_to_grade
from benchproof.audit.resuming import refuse
from benchproof.backends.replay import RawReplay
from benchproof.core.errors import CallFailed
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Request
from benchproof.plugin import internals
from benchproof.plugin.recorder import Recorder
from benchproof.plugin.state import ENTRY, Bench, Entry, Run
from benchproof.records import BackendInfo, Manifest, Row
from benchproof.records.attempts import Attempt
from benchproof.records.bundle import Bundle
from benchproof.records.raw import decode_row, encode_row
from benchproof.records.sources import is_built_in

_ADVICE = "Undo the change, or run again without --resume"


class _Answers(RawReplay):
    """Unless its code was edited, a test ends at its last request: grading may be slow or paid."""

    def __init__(self, bundle: Bundle, edited: set[str]) -> None:
        super().__init__(str(bundle.raw_path))
        self._edited = edited
        self._entry: Entry
        self._left = 0

    def begin(self, entry: Entry) -> None:
        self._entry, self._left = entry, len(self.rows[entry.key].asked_calls)
        self.used.clear()

    def find(self, attempt: Attempt, request: Request) -> JsonObject:
        # A shared fixture is set up for whichever case comes first.
        if attempt is not self._entry.attempt:
            return self._shared.get(json.dumps(request.record())) or super().find(attempt, request)
        answer = super().find(attempt, request)
        self._left -= 1
        if attempt.suite not in self._edited and not self._left:
            raise CallFailed("all of its requests have been seen")
        return answer

    @cached_property
    def _shared(self) -> dict[str, JsonObject]:
        calls = (call for row in self.rows.values() for call in row.fixture_calls)
        return {json.dumps(call.request): call.to_json() for call in calls if call.error is None}


class _Listener:
    """Stands where a run's `Recorder` would."""

    def __init__(self, bundle: Bundle, manifest: Manifest) -> None:
        self.bundle, self.manifest = bundle, manifest
        self.row: Row | None = None

    def describe(self, backend: BackendInfo, concurrency: int) -> None:
        """Nothing of a rehearsal is kept."""

    def append(self, row: Row) -> None:
        self.row = decode_row(encode_row(row))


def check_same_requests(
    bench: Bench, run: Run, bundle: Bundle, earlier: Manifest, plan: Manifest
) -> None:
    """It needs no model and writes nothing, so a refusal leaves the bundle as it was."""
    edited = {
        name
        for name, suite in earlier.suites.items()
        if suite.source_sha256 not in (None, plan.suites[name].source_sha256)
    }
    restored = [entry for entry in run.entries if entry.restored]
    # A timed test may vary its prompts on purpose, to defeat a cache.
    if timed := {entry.suite for entry in restored if entry.timed} & edited:
        refuse(earlier, [f"the timed tests of {min(timed)} were edited. {_ADVICE}"])
    answers = _Answers(bundle, edited)
    entries = list(_doubtful(restored, answers))
    if not entries:
        return
    with _standing_in(bench, run, answers, _Listener(bundle, plan.replace())) as stand_in:
        for entry, following in zip(entries, [*entries[1:], None], strict=True):
            stored, today = answers.rows[entry.key], _rehearse(entry, following, stand_in)
            change = today and _change(stored, today, entry.suite in edited)
            if today and change:
                # A prompt with a random value never repeats, so only its code can be compared.
                again = None if entry.suite in edited else _rehearse(entry, following, stand_in)
                if again is None or _requests(again) == _requests(today):
                    refuse(earlier, [f"{entry.suite} {entry.id} {change}. {_ADVICE}"])


def _requests(row: Row) -> Counter[str]:
    """As text, because equal objects can hold their options in different orders."""
    return Counter(json.dumps(call.request) for call in row.asked_calls)


def _doubtful(entries: list[Entry], answers: _Answers) -> Iterator[Entry]:
    """A built-in test sends its case as it is, so one case shows that the test is unchanged."""
    rehearsed = set()
    for entry in entries:
        stored = answers.rows[entry.key]
        if entry.timed or not stored.asked_calls:
            continue
        if not is_built_in(entry.item.path):
            yield entry
        elif has_answers_to_grade(stored):
            test = (entry.suite, entry.item.originalname)
            if test not in rehearsed or not _is_its_only_request(entry, stored):
                rehearsed.add(test)
                yield entry


def _is_its_only_request(entry: Entry, stored: Row) -> bool:
    with suppress(NotImplementedError):
        asked = [call.request for call in stored.asked_calls if not call.rotation]
        return bool(
            entry.case and json.dumps([entry.case.first_request().record()]) == json.dumps(asked)
        )
    return False


def _change(stored: Row, today: Row, has_run_to_its_end: bool) -> str | None:
    then, now = _requests(stored), _requests(today)
    is_whole = has_run_to_its_end and stored.outcome != "unsupported"
    if not now and today.outcome == "error":
        return f"now fails before its first request ({today.message})"
    # An earlier version kept a fixture's calls among those of the first case.
    by_fixtures = Counter(json.dumps(call.request) for call in today.fixture_calls)
    if then - now - by_fixtures or (is_whole and now - then):
        return "now sends another request than the one that was answered"
    is_comparable = is_whole and all(
        row.outcome in ("correct", "wrong") and row.reason != "timed out" for row in (stored, today)
    )
    if is_comparable and stored.score != today.score:
        return "is now graded in another way (`benchproof regrade` grades stored answers again)"
    return None


def _rehearse(entry: Entry, following: Entry | None, stand_in: Run) -> Row | None:
    """The row that the case gets today; None if it is skipped."""
    item, listener = entry.item, cast(_Listener, stand_in.recorder)
    listener.row = None
    properties = list(item.user_properties)
    item.stash[ENTRY] = replace(entry, run=stand_in, verdict=None, restored=False)
    stand_in.backend.begin(item.stash[ENTRY])
    try:
        internals.run_unreported(item, following.item if following else None)
    finally:
        item.stash[ENTRY], item.user_properties[:] = entry, properties
    return listener.row


@contextmanager
def _standing_in(bench: Bench, run: Run, answers: _Answers, listener: _Listener) -> Iterator[Run]:
    stand_in = Run(
        ModelSettings(backend=answers.name),
        is_model=False,
        entries=run.entries,
        workload=replace(run.workload, concurrency=1),
        recorder=cast(Recorder, listener),
        stands_for=run.names,
        backend=answers,
    )
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setattr(bench, "runs", [stand_in if each is run else each for each in bench.runs])
        patch.setattr(bench, "settings", replace(bench.settings, guard="off"))
        patch.setattr(bench, "listeners", [])
        # --pdb would stop wherever a test is cut short here.
        if debugger := bench.config.pluginmanager.unregister(name="pdbinvoke"):
            stack.callback(bench.config.pluginmanager.register, debugger, "pdbinvoke")
        try:
            yield stand_in
        finally:
            internals.tear_down(run.entries[0].item.session)
            # As by --max-time: cases were skipped unseen, so nothing may be added.
            run.stopped = run.stopped or stand_in.stopped
