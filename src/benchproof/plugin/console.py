"""pytest's own output, where benchproof is the whole project: short, and within the terminal.

With -v it has pytest's header, and a line for each case.

PYTEST_DONT_REWRITE
"""

from collections.abc import Generator

import pytest

from benchproof.core.terminal import wrapped
from benchproof.plugin import internals
from benchproof.plugin.state import BENCH, as_refusal


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    try:
        return (yield)
    except pytest.UsageError as fault:
        if config.invocation_params.plugins:
            # Another command or `evaluate` made this run, and passes the message on.
            raise
        raise pytest.UsageError(*map(as_refusal, fault.args)) from None


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    # What --collect-only prints is read by programs.
    if not config.stash[BENCH].runs or config.option.collectonly:
        return
    internals.name_tests_from_the_root(config)
    internals.filter_lines(config, wrapped)
    if config.stash[BENCH].is_terse:
        config.option.no_header = True
        internals.leave_out_progress(config)
        if config.option.reportchars == "fE" and config.option.tbstyle != "no":
            internals.leave_out_short_summary(config)
            config.pluginmanager.register(_GatesOnce())
        config.pluginmanager.register(_NoLetters())


class _NoLetters:
    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self) -> Generator[None, tuple[str, ...], tuple[str, ...]]:
        """Thousands of them would push the table's own lines off the screen."""
        category, _, word = yield
        return category, "", word


class _GatesOnce:
    @pytest.hookimpl(wrapper=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        """A run's closing lines give its gates, so pytest's failures need not."""
        failed = terminalreporter.stats.pop("failed", [])
        if others := [each for each in failed if not getattr(each, "is_stored_gate", False)]:
            terminalreporter.stats["failed"] = others
        try:
            return (yield)
        finally:
            if failed:
                terminalreporter.stats["failed"] = failed
