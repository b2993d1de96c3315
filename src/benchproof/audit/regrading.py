"""A new bundle from a stored run and the replay of its answers to today's tests."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET

from benchproof import registry
from benchproof.audit.stored import write_run
from benchproof.core.json_types import JsonObject, as_text
from benchproof.core.options import options_with
from benchproof.records import Call, Manifest, Remark, Row, RowKey, SuiteResult
from benchproof.records.bundle import Bundle
from benchproof.records.rows import LAYERED
from benchproof.suite import Reporter

Rows = Mapping[RowKey, Row]
# Under its source's label it would pass for a repeat of it; and no gate has judged it.
_DROPPED = ("label", "baseline", "margin", "tolerance", "parity", "thresholds", "job_summary")


class OfCase(NamedTuple):
    """What a row takes from its case."""

    item_sha256: str
    subject: str | None
    group: str | None
    slices: Mapping[str, str]


def has_answers_to_grade(row: Row) -> bool:
    """An episode's or a timing's score is no grader's, and a replay would measure itself."""
    if row.outcome == "measured":
        is_raw_text = any(call.verb in ("complete", "likelihoods") for call in row.calls)
        return (is_raw_text and not row.timed) or (
            row.score is None and row.facts.keys() <= {LAYERED}
        )
    # A layer that crashed leaves calls that went well, and no answer.
    is_lost = row.outcome == "error" and row.steps and not row.layered
    return row.outcome != "unsupported" and not (row.has_failed_call or is_lost)


def regraded_rows(stored: Rows, replayed: Rows, today: Mapping[RowKey, OfCase]) -> Iterator[Row]:
    """A case that is gone has no row."""
    suites = {suite for suite, _, _ in replayed}
    for key, row in stored.items():
        if key in replayed:
            yield _with_own_calls(replayed[key], row)
        elif row.suite not in suites:
            yield row
        elif key in today and not has_answers_to_grade(row):
            is_stale = row.outcome == "measured" and row.item_sha256 != today[key].item_sha256
            if not is_stale:
                yield row.replace(**today[key]._asdict())


def write_regraded(
    source: Manifest,
    replay: Manifest,
    rows: Iterable[Row],
    folder: Path,
    label: str | None,
    reporters: Mapping[str, Reporter],
) -> Bundle:
    """The model, settings and hardware stay the source's, because the answers and timings do."""
    bundle = Bundle.new(folder, label or f"regraded-{source.run_id[16:].rpartition('-')[0]}")
    remarks = [remark for remark in source.backend.remarks if remark.kind != "regraded"]
    remarks.append(Remark(f"regraded from {source.run_id}", "regraded"))
    plan = source.replace(
        started=replay.started,
        finished=replay.finished,
        backend=source.backend.replace(remarks=remarks),
        invocation=_invocation(source, replay, label),
        gating=None,
        pick=None,
        suites={name: _plan(s, replay.suites.get(name, s)) for name, s in source.suites.items()},
    )
    write_run(bundle, plan, rows, reporters, partial(_shortfalls, source))
    return bundle


def origin_of(manifest: Manifest) -> str:
    """The run in which the model gave these answers."""
    return str(manifest.invocation.get("regraded_from", {}).get("origin", manifest.run_id))


def _plan(stored: SuiteResult, today: SuiteResult) -> SuiteResult:
    """Today's data and scorer, with the selection that the model was given."""
    return today.replace(
        selection_sha256=stored.selection_sha256,
        planned=stored.planned,
        stopped_early=stored.stopped_early,
        available=max(today.available, stored.planned),
    )


def _invocation(source: Manifest, replay: Manifest, label: str | None) -> JsonObject:
    kept = {key: value for key, value in source.invocation.items() if key not in _DROPPED}
    graded_by = {"git": replay.git and replay.git.to_json()}
    kept["regraded_from"] = {
        "run_id": source.run_id,
        "raw_sha256": source.raw_sha256,
        "origin": origin_of(source),
        "graded_by": graded_by | {"benchproof": replay.packages.get("benchproof")},
    }
    given = {
        key: replay.invocation.get(key) for key in options_with(registry.run_table(), "locates")
    }
    return kept | {key: value for key, value in (given | {"label": label}).items() if value}


def _shortfalls(source: Manifest, regraded: Manifest) -> list[str]:
    suites, faults = source.suites.values(), []
    recorded = sum(suite.counts.total for suite in suites)
    rows = sum(suite.counts.total for suite in regraded.suites.values())
    if errors := sum(suite.counts.error for suite in regraded.suites.values()):
        faults.append(f"{errors} of {rows} cases ended in an error")
    if rows < recorded:
        faults.append(f"{recorded - rows} stored cases are gone or were skipped")
    if not source.is_complete and recorded != sum(map(rows_needed, suites)):
        faults.append("its source did not run every case")
    return faults


def rows_needed(suite: SuiteResult) -> int:
    return suite.planned - (suite.stopped_early.not_run if suite.stopped_early else 0)


def _with_own_calls(replayed: Row, stored: Row) -> Row:
    """Today's verdict, on the calls as the model answered them, with their timings and tokens."""
    # As text, because equal objects can hold their options in different orders.
    unused = [(as_text(call.request), call, False) for call in stored.calls if call.step is None]
    unused += [(as_text(call.request), call, True) for call in stored.layered]
    calls: list[Call] = []
    layered: list[Call] = []
    for call in replayed.calls:
        if call.error is not None:
            calls.append(call)
            continue
        _, own, is_layered = unused.pop([each[0] for each in unused].index(as_text(call.request)))
        answered = own if call.answer is UNSET else own.replace(answer=call.answer)
        (layered if is_layered else calls).append(answered)
    facts = replayed.facts
    if layered:
        facts = facts | {LAYERED: [call.to_json() for call in layered]}
        calls += [call for call in stored.calls if call.step is not None]
    # They are sums over every stored call.
    wall_ms, cost = (None, UNSET) if unused else (stored.wall_ms, stored.cost)
    return replayed.replace(
        calls=calls, facts=facts, steps=stored.steps, wall_ms=wall_ms, cost=cost
    )
