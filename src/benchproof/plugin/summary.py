"""The tables that end a run."""

import os
from collections.abc import Generator, Iterator

import pytest

from benchproof.core.outputs import check_appendable
from benchproof.core.settings import RunSettings
from benchproof.core.terminal import one_line, with_command
from benchproof.plugin.recorder import Recorder
from benchproof.plugin.resume import how_to_resume
from benchproof.plugin.state import Bench, CannotStart, Run
from benchproof.render.next_steps import first_steps, program
from benchproof.render.scoreboard import is_long, models_parts, run_parts, title
from benchproof.render.table import Part, as_terminal


class Summary:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        if given := bench.settings.job_summary:
            check_appendable(bench.path(given))

    # Last, as pytest prints these in reverse.
    @pytest.hookimpl(trylast=True)
    def pytest_report_collectionfinish(self) -> list[str]:
        names = ", ".join(run.model.name for run in self.bench.runs)
        return [one_line(f"benchproof: {names}")] * (self.bench.config.get_verbosity() >= 0)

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
            terminalreporter.line(how_to_resume(self.bench))
        elif recorded:
            for text in self._next_steps([recorder for _, recorder in recorded]):
                terminalreporter.line(text)

    def _parts(self, run: Run, recorder: Recorder) -> Iterator[Part]:
        yield from run_parts(recorder.manifest, in_full=self._is_verbose)
        reason = recorder.manifest.status_reason or ""
        if run.stopped and not run.is_complete and run.stopped not in reason:
            yield run.stopped
        name = recorder.bundle.manifest_path.name
        yield f"evidence: {os.path.join(self.bench.settings.results_dir, name)}"

    def _next_steps(self, recorded: list[Recorder]) -> Iterator[str]:
        settings = self.bench.settings
        if any(is_long(each.manifest) for each in recorded) and not self._is_verbose:
            elsewhere = [f"--results-dir={settings.results_dir}"] * (
                settings.results_dir != RunSettings.results_dir
            )
            command = [program(), "show", *elsewhere, recorded[0].bundle.run_id]
            yield with_command("for each suite's detail:", command)
        is_tryout = not (self.bench.narrowed_by or any(run.is_model for run in self.bench.runs))
        if is_tryout and self.bench.owns_process and not self.bench.gating:
            yield as_terminal(first_steps())

    @property
    def _is_verbose(self) -> bool:
        return self.bench.config.get_verbosity() > 0
