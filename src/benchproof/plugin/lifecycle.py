"""The start and the end of a case's attempt, wherever its body runs."""

import bdb
import time
import unittest
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from benchproof.core.attempts import LAYERED, SHARED, Attempt, running
from benchproof.core.errors import BackendDown, Unsupported
from benchproof.core.json_types import JsonObject
from benchproof.core.pricing import cost_of, is_priced
from benchproof.core.settings import ModelSettings
from benchproof.core.verdicts import Verdict, judge
from benchproof.plugin.state import Bench, Entry

_NO_OUTCOME = (
    pytest.skip.Exception,
    pytest.xfail.Exception,
    unittest.SkipTest,
)
_ENDS_THE_RUN = (KeyboardInterrupt, pytest.exit.Exception, bdb.BdbQuit)


def begin(entry: Entry) -> Attempt:
    entry.verdict = None
    entry.attempt = Attempt(
        suite=entry.suite,
        id=entry.id,
        sample=entry.sample,
        case=entry.case,
        is_timed=entry.timed,
        position=entry.position,
    )
    return entry.attempt


@contextmanager
def apart_from(attempt: Attempt) -> Iterator[None]:
    """For a shared fixture's set-up. Its calls are kept in the first case's row, and no more."""
    apart = running.in_turn = Attempt(
        suite=attempt.suite, id=attempt.id, sample=attempt.sample, position=attempt.position
    )
    try:
        yield
    finally:
        running.in_turn = attempt
        if calls := [*apart.calls, *apart.facts.get(LAYERED, ()), *apart.facts.get(SHARED, ())]:
            attempt.facts.setdefault(SHARED, []).extend(calls)
        # A call that failed must show somewhere, even if the fixture caught it.
        if not isinstance(apart.fault, Unsupported):
            attempt.fault = attempt.fault or apart.fault


def finish(bench: Bench, entry: Entry, raised: BaseException | None) -> None:
    """Judge the attempt and write its row at once, so that a crash cannot lose it."""
    attempt, run = entry.attempt, entry.run
    entry.attempt = None
    if attempt is None or run is None or run.recorder is None or isinstance(raised, _ENDS_THE_RUN):
        return
    if isinstance(raised, _NO_OUTCOME) and attempt.fault is None:
        entry.skipped = None if run.stopped else str(raised) or "skipped"
        return
    entry.seconds = time.perf_counter() - attempt.started
    entry.verdict = judge(attempt, raised, scored=entry.scored)
    if isinstance(attempt.fault, BackendDown):
        run.stop_for(attempt.fault)
    if run.workers > 1:
        _count_other_workers(attempt.calls, run.workers)
    keep(bench, entry, _row(entry, attempt, entry.verdict) | _expense(run.model, attempt.calls))


def _count_other_workers(calls: list[JsonObject], workers: int) -> None:
    """They are taken to have been as busy as this one."""
    for call in calls:
        if "concurrency" in call:
            call["concurrency"] *= workers
        if "machine_ms" in call:
            call["machine_ms"] /= workers


def keep(bench: Bench, entry: Entry, row: JsonObject) -> None:
    run = entry.run
    assert run is not None
    assert run.recorder is not None
    try:
        run.recorder.append(row)
    except OSError as fault:
        run.stopped = f"cannot write the evidence: {fault.strerror}"
        return
    for listener in bench.listeners:
        listener(entry, row)


def _row(entry: Entry, attempt: Attempt, verdict: Verdict) -> JsonObject:
    optional = {
        "reason": verdict.reason,
        "message": verdict.message,
        "group": entry.group,
        "slices": dict(entry.case.slices) if entry.case else None,
        "grades": attempt.grades,
        "parity": attempt.parity,
        "facts": attempt.facts,
        "timed": entry.timed,
        "contention": attempt.contention,
        "steps": attempt.steps,
    }
    return {
        "suite": entry.suite,
        "id": entry.id,
        "sample": entry.sample,
        "outcome": verdict.outcome,
        "score": verdict.score,
        "item_sha256": entry.sha256,
        **{key: value for key, value in optional.items() if value},
        "calls": attempt.calls,
    }


def _expense(model: ModelSettings, calls: list[JsonObject]) -> JsonObject:
    """The time and money that a case's answers took. Time spent on grading is left out."""
    answered = [call for call in calls if "error" not in call]
    expense: JsonObject = {}
    if answered and all("latency_ms" in call and "batched" not in call for call in answered):
        expense["wall_ms"] = round(sum(call["latency_ms"] for call in answered), 3)
    if answered and is_priced(model):
        expense["cost"] = cost_of(model, calls)
    return expense
