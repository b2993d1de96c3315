"""The tables that end a run."""

import os
from collections.abc import Generator, Iterator

import pytest

from benchproof.core.masking import MASK
from benchproof.core.outputs import check_appendable
from benchproof.core.terminal import one_line, printable
from benchproof.plugin.recorder import Recorder
from benchproof.plugin.resume import resume_command
from benchproof.plugin.state import Bench, CannotStart, Run
from benchproof.render.scoreboard import models_parts, run_parts, title
from benchproof.render.table import Part, as_terminal


class Summary:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        if given := bench.settings.job_summary:
            check_appendable(bench.path(given))

    def pytest_report_header(self) -> str:
        return one_line(f"benchproof: {', '.join(run.model.name for run in self.bench.runs)}")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        except CannotStart as fault:
            raise pytest.UsageError(fault.msg) from None

    # Outermost, so that the table follows pytest's own lists.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        yield
        recorded = [(run, run.recorder) for run in self.bench.runs if run.recorder]
        for run, recorder in recorded:
            terminalreporter.write_sep("=", f"benchproof: {title(recorder.manifest.backend)}")
            terminalreporter.line(as_terminal(self._parts(run, recorder)))
        if recorded and (pick := recorded[0][1].manifest.pick):
            from benchproof.render.pick import pick_parts

            terminalreporter.write_sep("=", "benchproof: the pick")
            terminalreporter.line(as_terminal(pick_parts(pick)))
        elif len(recorded) > 1:
            from benchproof.render.bar_table import bars_parts

            terminalreporter.write_sep("=", "benchproof: all models")
            manifests = {run.model.name: recorder.manifest for run, recorder in recorded}
            parts = [*models_parts(manifests), *bars_parts(manifests)]
            terminalreporter.line(as_terminal(parts).rstrip())
        if any(
            not run.is_complete and not all(e.skipped for e in run.entries) for run, _ in recorded
        ):
            terminalreporter.line(printable(self._how_to_resume()))

    def _how_to_resume(self) -> str:
        config, command = self.bench.config, resume_command(self.bench)
        if config.getoption("lf", False) or config.getoption("stepwise", False):
            return "to go on, run the same command: --lf and --sw choose other cases each time"
        return f"to resume{f', with the key in place of {MASK}' * (MASK in command)}: {command}"

    def _parts(self, run: Run, recorder: Recorder) -> Iterator[Part]:
        yield from run_parts(recorder.manifest)
        reason = recorder.manifest.status_reason or ""
        if run.stopped and not run.is_complete and run.stopped not in reason:
            yield run.stopped
        name = recorder.bundle.manifest_path.name
        yield f"evidence: {os.path.join(self.bench.settings.results_dir, name)}"
