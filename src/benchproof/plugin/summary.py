"""The tables that end a run."""

import os
from collections.abc import Generator, Iterator
from pathlib import PurePath

import pytest

from benchproof.core.outputs import check_appendable
from benchproof.core.settings import RunSettings
from benchproof.core.terminal import one_line, terminal_width, width_of, with_command, wrapped
from benchproof.plugin.recorder import Recorder
from benchproof.plugin.resume import how_to_resume
from benchproof.plugin.state import Bench, CannotStart, Run
from benchproof.render.next_steps import first_steps, program
from benchproof.render.scoreboard import effort_parts, is_long, run_parts, title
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
            _write_heading(terminalreporter, run, title(recorder.manifest.backend))
            terminalreporter.line(as_terminal(self._parts(run, recorder)))
        if recorded and (pick := recorded[0][1].manifest.pick):
            from benchproof.render.pick import pick_parts

            terminalreporter.write_sep("=", "benchproof: the pick")
            terminalreporter.line(as_terminal(pick_parts(pick)))
        elif len(recorded) > 1:
            terminalreporter.write_sep("=", "benchproof: all models")
            terminalreporter.line(as_terminal(_all_models(recorded)))
        if any(
            not run.is_complete and not all(e.skipped for e in run.entries) for run, _ in recorded
        ):
            terminalreporter.line(how_to_resume(self.bench))
        elif recorded:
            for text in self._next_steps([recorder for _, recorder in recorded]):
                terminalreporter.line(text)

    def _parts(self, run: Run, recorder: Recorder) -> Iterator[Part]:
        yield from run_parts(recorder.manifest, recorder.bundle, in_full=self._is_verbose)
        reason = recorder.manifest.status_reason or ""
        if run.stopped and not run.is_complete and run.stopped not in reason:
            yield run.stopped
        name = recorder.bundle.manifest_path.name
        yield f"evidence: {os.path.join(self.bench.settings.results_dir, name)}"

    def _next_steps(self, recorded: list[Recorder]) -> Iterator[str]:
        settings = self.bench.settings
        is_brief = any(is_long(each.manifest) for each in recorded) and not self._is_verbose
        if is_brief or len(recorded) > 1:
            elsewhere = [f"--results-dir={settings.results_dir}"] * (
                settings.results_dir != RunSettings.results_dir
            )
            command = [program(), "show", *elsewhere, *(each.bundle.run_id for each in recorded)]
            if is_brief:
                yield with_command("for each suite's detail:", command)
            elif not recorded[0].manifest.pick:
                yield with_command("as Markdown:", [*command, "--markdown"])
        is_tryout = not (self.bench.narrowed_by or any(run.is_model for run in self.bench.runs))
        if is_tryout and self.bench.owns_process and not self.bench.gating:
            yield as_terminal(first_steps())

    @property
    def _is_verbose(self) -> bool:
        return self.bench.config.get_verbosity() > 0


def _write_heading(terminal: pytest.TerminalReporter, run: Run, about: str) -> None:
    """A rule cannot wrap, so what does not fit in it goes under it."""
    name = one_line(PurePath(run.model.name).name)
    headings = (f"benchproof: {about}", f"benchproof: {name}", "benchproof")
    heading = next(each for each in headings if width_of(f"= {each} =") <= terminal_width())
    terminal.write_sep("=", heading)
    if about not in heading:
        terminal.line(wrapped(about))


def _all_models(recorded: list[tuple[Run, Recorder]]) -> Iterator[Part]:
    from benchproof.render.bar_table import bars_parts
    from benchproof.render.lineup import lineup_parts

    manifests = {run.model.name: recorder.manifest for run, recorder in recorded}
    if not any(map(is_long, manifests.values())):
        for suite in dict.fromkeys(name for each in manifests.values() for name in each.suites):
            results = {n: m.suites[suite] for n, m in manifests.items() if suite in m.suites}
            yield from [*effort[1:], ""] if (effort := effort_parts(results, suite)) else []
        yield from [*bars, ""] if (bars := bars_parts(manifests)) else []
    yield from lineup_parts(manifests, [recorder.bundle for _, recorder in recorded])
