"""Stops a run in which case after case fails in its set-up with the same error."""

from collections.abc import Generator

import pytest

from benchproof.core.masking import scrubbed
from benchproof.core.terminal import printable
from benchproof.plugin.state import ENTRY, Run

# Fewer could be a fixture that fails on a few cases, which should cost only those.
_IN_A_ROW = 10
_SUMMARY = f"the set-up of {_IN_A_ROW} cases in a row failed with the same error"


class BrokenSetUp:
    def __init__(self) -> None:
        self._last: tuple[Run, str] | None = None
        self._count = 0

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        raised = call.excinfo
        report = yield
        entry = item.stash.get(ENTRY, None)
        if call.when == "setup" and entry and entry.run:
            if raised and report.failed:
                self._count_in(entry.run, _cause(raised.value))
            elif report.passed:
                self._last = None
        return report

    def _count_in(self, run: Run, cause: str) -> None:
        self._count = self._count + 1 if self._last == (run, cause) else 1
        self._last = run, cause
        if self._count >= _IN_A_ROW and not run.stopped:
            run.stopped = printable(scrubbed(f"{_SUMMARY}: {cause}"))
            run.summaries[run.stopped] = _SUMMARY


def _cause(raised: BaseException) -> str:
    if isinstance(raised, pytest.FixtureLookupError):
        return f"there is no fixture {raised.argname!r}"
    return f"{type(raised).__name__}: {raised}"
