"""The table that ends a run."""

import os
from collections.abc import Generator

import pytest

from benchproof.plugin.state import Bench
from benchproof.scoreboard import printable, run_lines, title


class Summary:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    def pytest_report_header(self) -> str:
        return printable(f"benchproof: {', '.join(run.model.name for run in self.bench.runs)}")

    # Outermost, so that the table follows pytest's own lists.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        yield
        for run in self.bench.runs:
            if run.recorder is None:
                continue
            manifest = run.recorder.manifest
            terminalreporter.write_sep("=", f"benchproof: {title(manifest['backend'])}")
            for line in run_lines(manifest):
                terminalreporter.line(line)
            path = os.path.join(
                self.bench.settings.results_dir, run.recorder.bundle.manifest_path.name
            )
            terminalreporter.line(f"evidence: {path}")
