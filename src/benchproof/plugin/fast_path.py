"""Reports a case that look-ahead has already finished, without setting it up and tearing it down.

Its fixtures are its neighbours' and its body has run, so those phases would do nothing, at
several times the cost of the case. A plugin that hooks into them turns this shortcut off.
"""

from functools import cached_property

import pytest

from benchproof.plugin import internals
from benchproof.plugin.outcomes import is_failure, mark_tolerated
from benchproof.plugin.state import ENTRY, Bench

_BYPASSED_HOOKS = (
    "pytest_runtest_protocol",
    "pytest_runtest_setup",
    "pytest_runtest_call",
    "pytest_runtest_teardown",
    "pytest_runtest_makereport",
    "pytest_runtest_logstart",
    "pytest_runtest_logreport",
    "pytest_runtest_logfinish",
    "pytest_pyfunc_call",
)
# Where a plugin may look at the reports that the terminal has kept.
_READING_HOOKS = (
    "pytest_report_teststatus",
    "pytest_sessionfinish",
    "pytest_terminal_summary",
    "pytest_unconfigure",
)
# Their hooks serve only tests of their own kind, none of which is started ahead.
_HARMLESS = {"pytest_benchmark", "pytest_asyncio", "anyio", "_hypothesis_pytestplugin"}
# It takes tokens out of tracebacks, and a case that has one takes the usual way.
_HARMLESS |= {"huggingface_hub"}


def has_fast_path(bench: Bench) -> bool:
    is_hooked = any(bench.other_plugins(hook) - _HARMLESS for hook in _BYPASSED_HOOKS)
    return not is_hooked and not bench.config.getoption("setupshow", False)


class FastPath:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._locations: dict[int, tuple[str, int | None, str]] = {}

    @cached_property
    def _is_safe(self) -> bool:
        return has_fast_path(self.bench)

    @cached_property
    def _is_verbose(self) -> bool:
        return self.bench.config.get_verbosity(pytest.Config.VERBOSITY_TEST_CASES) > 0

    @cached_property
    def _has_junit(self) -> bool:
        return bool(self.bench.config.getoption("xmlpath", None))

    @cached_property
    def _tally(self) -> dict[str, list[pytest.TestReport]]:
        """Empty unless cases are only counted. Then any report can stand for another like it."""
        bench = self.bench
        may_read = any(bench.other_plugins(hook) - _HARMLESS - {"xdist"} for hook in _READING_HOOKS)
        is_quiet = bench.is_terse and not (bench.is_worker or self._has_junit or may_read)
        return internals.mere_tally(bench.config) if is_quiet else {}

    @cached_property
    def _last_failed(self) -> dict[object, bool]:
        return internals.last_failed(self.bench.config)

    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        """pytest's own loop, but for the wrappers that it would put round a finished case."""
        bench, items = self.bench, session.items
        is_unusual = session.testsfailed or session.config.option.collectonly or bench.is_worker
        if is_unusual or bench.other_plugins("pytest_runtestloop") or not self._is_safe:
            return None
        for item, following in zip(items, [*items[1:], None], strict=False):
            if not self.pytest_runtest_protocol(item, following):
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            if session.shouldfail:
                raise session.Failed(session.shouldfail)
            if session.shouldstop:
                raise session.Interrupted(session.shouldstop)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        entry = item.stash.get(ENTRY, None)
        if (
            entry is None
            or entry.verdict is None
            # A resumed run's model must open and prove itself, even with no case left to run.
            or not (entry.run and entry.run.opened_at)
            or not (entry.restored or entry in self.bench.tasks)
        ):
            return None
        # The last case of a module or class takes the usual way, which tears those down.
        if nextitem is None or nextitem.parent is not item.parent or not self._is_safe:
            return None
        verdict = entry.verdict
        if is_failure(entry) or "xfail" in item.keywords:
            return None
        self.bench.tasks.pop(entry, None)
        if alike := self._tally.get("passed" if verdict.message is None else verdict.outcome):
            alike.append(alike[-1])
            self._last_failed.pop(item.id, None)
            return True
        # No conftest implements these hooks, so none need be left out.
        hook, location = self.bench.config.hook, self._location(entry.item)
        report = pytest.TestReport(item.id, location, {}, "passed", None, "call")
        report.duration = entry.seconds
        if verdict.message is not None:
            mark_tolerated(report, entry, verdict)
        if self._is_verbose:
            hook.pytest_runtest_logstart(nodeid=item.nodeid, location=location)
        hook.pytest_runtest_logreport(report=report)
        if self._has_junit:
            closing = pytest.TestReport(item.id, location, {}, "passed", None, "teardown")
            closing.user_properties = item.user_properties
            hook.pytest_runtest_logreport(report=closing)
        return True

    def _location(self, item: pytest.Function) -> tuple[str, int | None, str]:
        """Finding a function's source is slow, and its cases differ only in name."""
        function = internals.function_key(item)
        if function not in self._locations:
            path, line, domain = item.location
            self._locations[function] = (path, line, domain.removesuffix(item.name))
        path, line, owner = self._locations[function]
        return path, line, owner + item.name
