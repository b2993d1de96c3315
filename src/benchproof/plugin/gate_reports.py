"""Judges a finished run's gates, and reports each as a test case of its own."""

from collections import Counter, defaultdict

import pytest

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.terminal import printable
from benchproof.gates.aligning import aligned, collected, identities
from benchproof.gates.gate import gate
from benchproof.gates.judging import judge
from benchproof.plugin import internals
from benchproof.plugin.state import Bench, Run, fail
from benchproof.records import Gate, Gating, Manifest
from benchproof.records.bundle import Bundle
from benchproof.render.job_summary import NOT_GATED, append_job_summary, awaits_merge
from benchproof.stats.rows import ATTEMPTED

_FILE = "gates"


def judged(bench: Bench, run: Run, bundle: Bundle, manifest: Manifest) -> Manifest:
    """With its `gating` and `gates`. The first says why a case has no row."""
    unanswered = defaultdict(set)
    for entry in run.pinned:
        if entry.skipped or (entry.verdict and entry.verdict.outcome not in ATTEMPTED):
            unanswered[entry.suite].add(entry.id)
    gating = (manifest.gating or Gating(narrowed_by=bench.narrowed_by)).replace(
        missing=_missing(bench, run),
        unanswered_pins={suite: sorted(ids) for suite, ids in unanswered.items()},
    )
    gates = judge(manifest.replace(gating=gating), bundle.rows, bench.baseline)
    return manifest.replace(gating=gating, gates=gates) if gates or bench.gating else manifest


def _missing(bench: Bench, run: Run) -> JsonObject:
    """The baseline's cases that have no row, for a reason other than not being selected."""
    missing: JsonObject = defaultdict(dict)
    accepted = bench.baseline.suites if bench.baseline else {}
    skipped = {(entry.suite, entry.id) for entry in run.entries if entry.skipped}
    for suite in sorted(accepted.keys() & {entry.suite for entry in run.entries}):
        cases = bench.suites[suite]
        ids = aligned(identities(accepted[suite]), collected(cases.hashes, cases.subjects))
        for id in accepted[suite]:
            if (suite, ids.get(id, id)) in skipped:
                missing[suite][id] = "skipped"
            elif id not in ids:
                missing[suite][id] = "vanished"
    return dict(missing)


def report_gates(bench: Bench, session: pytest.Session) -> None:
    seen: Counter[str] = Counter()
    internals.end_progress_line(session.config)
    for run in bench.runs:
        manifest = run.recorder.manifest if run.recorder and run.recorder.is_writing else None
        gates = manifest.gates if manifest else []
        if awaits_merge(manifest):
            session.config.get_terminal_writer().line(f"benchproof: {NOT_GATED}")
        elif bench.gating and not gates:
            gates = [
                gate("gates", "invalid", run.stopped_summary or "no case was put to the model")
            ]
        session.testscollected += len(gates)
        for each in gates:
            name = each.title(*([run.model.name] if len(bench.runs) > 1 else []))
            seen[name] += 1
            name += f"#{seen[name]}" * (seen[name] > 1)
            _report(session, printable(name), each, bool(manifest and manifest.gates))
        try:
            folder = session.config.invocation_params.dir
            stored = (run.recorder.bundle, manifest) if run.recorder and manifest else None
            append_job_summary(bench.settings, folder, stored, run.model.name, gates)
        except BadInput as fault:
            session.config.get_terminal_writer().line(printable(f"\nbenchproof: {fault}"), red=True)
            fail(session)


def _report(session: pytest.Session, name: str, gate: Gate, is_stored: bool) -> None:
    nodeid, location, hook = f"{_FILE}::{name}", (_FILE, None, name), session.config.hook
    lines = [f"{gate.verdict}: {gate.summary}", *map(str, gate.notes), *gate.details]
    text = printable("\n".join(lines))
    call = pytest.TestReport(nodeid, location, {}, "passed", None, "call", is_stored_gate=is_stored)
    if gate.verdict != "pass":
        call.outcome, call.longrepr = "failed", text
        fail(session)
    closing = pytest.TestReport(nodeid, location, {}, "passed", None, "teardown")
    closing.user_properties += [("verdict", gate.verdict), ("summary", gate.summary)]
    closing.user_properties += [("note", note.text) for note in gate.notes]
    last_failed = internals.last_failed(session.config)
    known = len(last_failed)
    hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
    hook.pytest_runtest_logreport(report=call)
    hook.pytest_runtest_logreport(report=closing)
    hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)
    # --lf cannot select a gate, so it must not remember one.
    if len(last_failed) > known:
        last_failed.popitem()
