"""`--report`: the session's runs as one HTML file, once their bundles are closed."""

from collections.abc import Generator

import pytest

from benchproof.audit.compare.candidates import find_candidates
from benchproof.core.errors import BadInput
from benchproof.core.outputs import REPORT, check_output
from benchproof.core.terminal import printable
from benchproof.plugin.state import Bench, fail
from benchproof.render.report.page import write_report


class HtmlReport:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._name = str(bench.settings.report)
        self._path = bench.path(self._name)
        self._said: str | None = None
        check_output(self._path, REPORT)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        paths = [str(run.recorder.bundle.manifest_path) for run in self.bench.runs if run.recorder]
        if not paths:
            self._said = "no report was written, as nothing was recorded"
            return
        try:
            write_report(find_candidates(paths, self.bench.results_dir), self._path)
            self._said = f"report: {self._name}"
        except BadInput as fault:
            self._said = f"benchproof: {fault}; `benchproof report` makes it from the evidence"
            fail(session)

    # Registered after the summary, so it wraps it, and this line comes last.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        yield
        if self._said:
            terminalreporter.line(printable(self._said))
