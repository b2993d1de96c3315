"""The start and the end of a case's attempt, wherever its body runs."""

import bdb
import time
import unittest
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from benchproof.core.errors import BackendDown, Unsupported
from benchproof.core.settings import ModelSettings
from benchproof.plugin.state import Bench, Entry
from benchproof.records.attempts import Attempt, running
from benchproof.records.pricing import cost_of, is_priced
from benchproof.records.rows import LAYERED, SHARED, Call, Row
from benchproof.records.verdicts import Verdict, judge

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
        own = map(Call.to_json, apart.calls)
        if calls := [*own, *apart.facts.get(LAYERED, ()), *apart.facts.get(SHARED, ())]:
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
    keep(bench, entry, _row(entry, attempt, entry.verdict, run.model))


def _count_other_workers(calls: list[Call], workers: int) -> None:
    """They are taken to have been as busy as this one."""
    for call in calls:
        if call.concurrency:
            call.concurrency *= workers
        if call.machine_ms:
            call.machine_ms /= workers


def keep(bench: Bench, entry: Entry, row: Row) -> None:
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


def _row(entry: Entry, attempt: Attempt, verdict: Verdict, model: ModelSettings) -> Row:
    row = Row(
        suite=entry.suite,
        id=entry.id,
        sample=entry.sample,
        outcome=verdict.outcome,
        score=verdict.score,
        item_sha256=entry.sha256,
        subject=entry.subject,
        reason=verdict.reason,
        message=verdict.message or None,
        line=entry.case.read_from.line if entry.case and entry.case.read_from else None,
        group=entry.group or None,
        slices=dict(entry.case.slices) if entry.case else {},
        grades=attempt.grades,
        parity=attempt.parity,
        facts=attempt.facts,
        timed=entry.timed,
        contention=attempt.contention,
        steps=attempt.steps,
        calls=attempt.calls,
    )
    # The time and money that its answers took. Time spent on grading is left out.
    if answered := [call for call in row.calls if call.error is None]:
        if all(call.latency_ms is not None and not call.batched for call in answered):
            row.wall_ms = round(sum(call.latency_ms or 0 for call in answered), 3)
        if is_priced(model):
            row.cost = cost_of(model, answered)
    return row
