"""`benchproof regrade`: today's graders on a run's stored answers, into a new bundle."""

import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from benchproof import registry
from benchproof.audit.regrading import (
    OfCase,
    Rows,
    has_answers_to_grade,
    regraded_rows,
    write_regraded,
)
from benchproof.audit.stored import check_unchanged, current_manifest
from benchproof.cli.run import run_unseen
from benchproof.core.errors import BadInput
from benchproof.core.options import add_options
from benchproof.core.settings import RunSettings, run_settings
from benchproof.plugin.state import BENCH, ENTRY, SKIPPED_SUITE, Run
from benchproof.records import Manifest, Row, RowKey
from benchproof.records.bundle import Bundle
from benchproof.records.raw import StoredRows
from benchproof.render.scoreboard import run_parts, title
from benchproof.render.table import Part, Table, as_terminal
from benchproof.suite import Reporter

_CHANGES_SHOWN = 20
_ADVICE = (
    "If the run had --cases, give that again with its options; "
    "if it ran your own tests, name them with --tests=PATH; if it ran a plug-in, install that"
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", help="a run's id or manifest")
    parser.add_argument("--tests", metavar="PATH", help="your own tests, if the run was of those")
    named = ("results_dir", "label", *registry.data_options())
    add_options(parser.add_argument, registry.run_table(), only=named)


def main(arguments: Namespace) -> int:
    asked = run_settings(arguments)
    folder = asked.results_folder
    source = Bundle.find(arguments.run, folder)
    check_unchanged(source, manifest := current_manifest(source))
    stored = StoredRows(source.raw_path)
    keys = {row.key for row in source.rows() if has_answers_to_grade(row)}
    if not keys:
        raise BadInput(f"{source.run_id} holds no answer that a grader reads")
    with tempfile.TemporaryDirectory() as scratch:
        replaying = _Replaying(manifest, _settings(manifest, arguments, keys, scratch), keys)
        replay = replaying.run(source, arguments.tests)
        replayed, plan = StoredRows(replay.raw_path), replay.manifest()
        if absent := {suite for suite, _, _ in keys} - {suite for suite, _, _ in replayed}:
            why = plan.skipped.get(min(absent), _ADVICE)
            raise BadInput(f"no case of {min(absent)} can be graded here. {why}")
        regraded = regraded_rows(stored, replayed, replaying.cases)
        bundle = write_regraded(manifest, plan, regraded, folder, asked.label, replaying.reporters)
    written, evidence = bundle.manifest(), f"evidence: {bundle.manifest_path}"
    changes = _changes(stored, StoredRows(bundle.raw_path), keys)
    print(as_terminal([title(written.backend), *run_parts(written), "", *changes, evidence]))
    return int(not written.is_complete)


def _settings(
    manifest: Manifest, arguments: Namespace, keys: set[RowKey], scratch: str
) -> RunSettings:
    settings = registry.stored_settings(manifest.settings | manifest.invocation, arguments)
    suites = {suite for suite, _, _ in keys}
    if not settings.cases and suites <= {suite.name for suite in registry.suites(suites)}:
        settings = replace(settings, suite=tuple(sorted(suites)))
    # The stored rows are the selection, however it was made.
    return replace(settings, limit=None, stop_early=False, results_dir=scratch)


class _Replaying:
    """A pytest plugin that gives the session a stored run's settings and cases."""

    def __init__(self, manifest: Manifest, settings: RunSettings, keys: set[RowKey]) -> None:
        self.manifest, self.settings, self.keys = manifest, settings, keys
        self.reporters: dict[str, Reporter] = {}
        self.cases: dict[RowKey, OfCase] = {}

    def run(self, source: Bundle, tests: str | None) -> Bundle:
        words = ["--bench-backend=replay", f"--bench-model={source.raw_path.resolve()}", "-qq"]
        code, log = run_unseen(tests, words, self)
        bundles = Bundle.all_in(Path(self.settings.results_dir))
        if not bundles or code not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            said = log[-2000:] or "none of its cases was found"
            raise BadInput(f"cannot regrade {source.run_id}: {said}\n{_ADVICE}")
        return bundles[0]

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        bench = session.config.stash[BENCH]
        stored = self.manifest.settings | self.manifest.invocation
        first = stored.get("profile") or stored.get("model") or stored.get("backend")
        names = [name for name in (first, stored.get("model")) if name]
        bench.settings = self.settings
        bench.runs[:] = [Run(bench.runs[-1].model, is_model=False, stands_for=names)]

    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        entries = [item.stash[ENTRY] for item in items if ENTRY in item.stash]
        for e in entries:
            slices = dict(e.case.slices) if e.case else {}
            self.cases[e.suite, e.id, e.sample] = OfCase(
                e.sha256, e.subject, e.group or None, slices
            )
        stored = {e.item for e in entries if (e.suite, e.id, e.sample) in self.keys}
        items[:] = [item for item in items if item in stored or SKIPPED_SUITE in item.stash]
        declared = [*registry.suites(self.manifest.suites), *config.stash[BENCH].declared]
        self.reporters = {suite.name: suite.report for suite in declared if suite.report}


def _changes(stored: Rows, rows: Rows, keys: set[RowKey]) -> Iterator[Part]:
    changed = [
        (key, was, now)
        for key in sorted(keys)
        if (was := _verdict(stored[key])) != (now := _verdict(rows.get(key)))
    ]
    yield f"{len(changed)} of {len(keys)} verdicts changed"
    if kept := len(stored) - len(keys):
        yield f"{kept} rows with nothing to grade were kept as they were"
    moves = Counter((was.split()[0], now.split()[0]) for _, was, now in changed)
    yield from (f"  {was} -> {now}: {count}" for (was, now), count in moves.most_common())
    if changed:
        table = Table(["suite", "id", "sample", "was", "now", ""])
        for key, was, now in changed[:_CHANGES_SHOWN]:
            table.add(*key, was, now, (key in rows and rows[key].message) or "")
        yield table
    if len(changed) > _CHANGES_SHOWN:
        yield f"and {len(changed) - _CHANGES_SHOWN} more"


def _verdict(row: Row | None) -> str:
    if row is None:
        return "gone"
    credit = f"score {row.score}" if row.outcome == "wrong" and row.score else None
    parity = "parity failed" if row.parity and not row.parity.matches else None
    said = ", ".join(filter(None, (row.reason, credit, parity)))
    return f"{row.outcome} ({said})" if said else row.outcome
