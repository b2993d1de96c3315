"""How the five outcomes appear to pytest: in the terminal, JUnit, the exit code and `--lf`."""

from collections.abc import Generator

import pytest

from benchproof.core.errors import BenchError, ParityMismatch, WrongAnswer
from benchproof.core.terminal import printable
from benchproof.plugin import internals
from benchproof.plugin.lifecycle import apart_from, begin, finish
from benchproof.plugin.state import ENTRY, Bench, Entry
from benchproof.records.attempts import running
from benchproof.records.verdicts import Verdict, unwrapped

_STATUS = {
    "wrong": ("wrong", "w", ("WRONG", {"yellow": True})),
    "unsupported": ("unsupported", "u", ("UNSUPPORTED", {"yellow": True})),
}
# pytest's list of failures takes quadratic time, and nobody reads thousands.
_FAILURES_SHOWN = 20


def is_failure(entry: Entry) -> bool:
    if (verdict := entry.verdict) is None:
        return False
    is_unscored_miss = verdict.outcome == "wrong" and not entry.scored
    return is_unscored_miss or verdict.outcome == "error" or bool(verdict.parity_failure)


def mark_tolerated(report: pytest.TestReport, entry: Entry, verdict: Verdict) -> None:
    """Neither a pass nor a failure."""
    text = _explanation(verdict)
    report.outcome = "skipped"
    report.longrepr = (str(entry.item.path), (report.location[1] or 0) + 1, text)
    report.__dict__["bench_outcome"] = verdict.outcome
    if verdict.outcome == "wrong":
        # JUnit then shows an expected failure: no pass, and no red build.
        report.wasxfail = text


def _explanation(verdict: Verdict) -> str:
    reason = f" ({verdict.reason})" if verdict.reason else ""
    return printable(verdict.parity_failure or f"{verdict.outcome}{reason}: {verdict.message}")


class Outcomes:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        entry = item.stash.get(ENTRY, None)
        running.in_turn = None
        if entry is None or entry in self.bench.tasks:
            return
        assert entry.run is not None
        if entry.run.stopped:
            last = item.session.items[-1].stash.get(ENTRY, None)
            if last is not None and last.run is entry.run:
                item.session.shouldfail = "benchproof stopped the run"
            pytest.skip(f"not run: {printable(entry.run.stopped)}")
        if not entry.restored:
            running.in_turn = begin(entry)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object]
    ) -> Generator[None, object, object]:
        if fixturedef.scope == "function" or running.in_turn is None:
            return (yield)
        with apart_from(running.in_turn):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        if call.when == "teardown" or (call.when == "setup" and call.excinfo is None):
            return None
        entry = item.stash.get(ENTRY, None)
        if entry is None:
            return None
        running.in_turn = None
        raised = unwrapped(call.excinfo.value) if call.excinfo else None
        if entry not in self.bench.tasks:
            finish(self.bench, entry, raised)
        elif call.when == "setup":
            self.bench.cancel(entry)
            del self.bench.tasks[entry]
        verdict = entry.verdict
        if verdict is None or (verdict.message is None and verdict.parity_failure is None):
            return None
        explained = isinstance(raised, BenchError | WrongAnswer | ParityMismatch | None)
        return self._report(entry, verdict, call) if explained else None

    def _report(
        self, entry: Entry, verdict: Verdict, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """A report without a traceback, which would cost more than the case itself."""
        excinfo, call.excinfo = call.excinfo, None
        report = pytest.TestReport.from_item_and_call(entry.item, call)
        if not is_failure(entry):
            mark_tolerated(report, entry, verdict)
        else:
            report.outcome, report.longrepr = "failed", _explanation(verdict)
            call.excinfo = excinfo  # for --pdb
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> object:
        return _STATUS.get(getattr(report, "bench_outcome", ""))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        entries = (entry for run in self.bench.runs for entry in run.entries)
        wrong = (e.item for e in entries if e.verdict and e.verdict.outcome == "wrong")
        internals.last_failed(session.config).update((item.id, True) for item in wrong)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        stats = terminalreporter.stats
        failed = stats.get("failed", [])
        ours = {entry.item.nodeid for run in self.bench.runs for entry in run.entries if failed}
        hidden = [report for report in failed if report.nodeid in ours][_FAILURES_SHOWN:]
        if not hidden:
            return (yield)
        hidden_ids = set(map(id, hidden))
        stats["failed"] = [report for report in failed if id(report) not in hidden_ids]
        try:
            return (yield)
        finally:
            stats["failed"] = failed
            terminalreporter.line(f"... and {len(hidden)} more failed cases, all in the evidence")
