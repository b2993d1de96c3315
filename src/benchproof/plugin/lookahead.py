"""Runs `async` bodies, and starts those of later cases early so that their calls overlap."""

import asyncio
import time
from collections.abc import Generator, Hashable
from contextlib import suppress
from functools import cached_property

import pytest

from benchproof.core.errors import WrongAnswer
from benchproof.plugin import internals
from benchproof.plugin.entries import parameters
from benchproof.plugin.fast_path import has_fast_path
from benchproof.plugin.lifecycle import begin, finish
from benchproof.plugin.outcomes import is_failure
from benchproof.plugin.state import ENTRY, Bench, Entry
from benchproof.records.attempts import Attempt, running
from benchproof.records.verdicts import unwrapped

# These prepare tests, and never skip one that uses the model.
_HARMLESS_SET_UP = {"pytest_asyncio", "anyio", "pytest_benchmark"}
# A case that ends sooner than this leaves the rest of the time to those after it.
_TURN_S = 0.05


class LookAhead:
    """Only an unbroken stretch of cases with the same fixtures and marks is started together.

    So an early body gets the very fixtures that pytest would give it, a skip that would hit it
    has hit the first of the stretch, and no call is in flight while any other test runs.
    """

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._cohort: set[Attempt] = set()
        # The position of the first item that has not been started.
        self._next = 0
        self._failures = 0
        # The part of the current case's turn that later cases took.
        self._lent_s = 0.0
        # The case that pytest set up last, with its stretch and its fixtures.
        self._lead: tuple[Entry, Hashable, dict[str, object]]
        self._fixtures: dict[int, tuple[tuple[str, ...], Hashable] | None] = {}
        self._parameters: dict[int, set[str]] = {}

    @cached_property
    def _has_fast_path(self) -> bool:
        return has_fast_path(self.bench)

    def _may_skip(self) -> set[str]:
        """Whatever hooks into set-up may refuse any one case, which must then not have run."""
        return self.bench.other_plugins("pytest_runtest_setup") - _HARMLESS_SET_UP

    def pytest_report_collectionfinish(self) -> list[str]:
        return [
            f"benchproof: look-ahead is off, as {name} implements pytest_runtest_setup"
            for name in sorted(self._may_skip())
        ]

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        entry = pyfuncitem.stash.get(ENTRY, None)
        if entry is not None and entry.restored:
            return True
        if entry is None or entry.body is None:
            return None
        until = time.monotonic() + _TURN_S
        if entry not in self.bench.tasks:
            self._next = entry.position + 1
            self._lead = (entry, self._stretch(entry), dict(pyfuncitem.funcargs))
            self._start(entry, pyfuncitem.funcargs)
            self._fill_window()
        elif entry.run and not entry.run.batches:
            self._fill_window()
        if len(self.bench.tasks) > 1:
            # A thread that has lost its case must not be taken for this one's.
            running.in_turn = None
        try:
            raised = self.bench.wait(self.bench.tasks[entry])
        except asyncio.CancelledError:
            entry.attempt = None
            raised = pytest.skip.Exception(f"not finished: {entry.run and entry.run.stopped}")
        del self.bench.tasks[entry]
        if self._has_fast_path and "xfail" not in pyfuncitem.keywords:
            ended = time.monotonic()
            # A later case that was cancelled is met again in its turn.
            with suppress(asyncio.CancelledError):
                self._finish_more(entry, until)
            self._lent_s = time.monotonic() - ended
        if raised is not None:
            raise raised
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, object, object]:
        call.duration, self._lent_s = max(call.duration - self._lent_s, 0), 0.0
        return (yield)

    def _finish_more(self, entry: Entry, until: float) -> None:
        """The fast path takes only finished cases, and pytest's own costs more than a quick one.

        After a failure it stops, so that what later failures print is shown with them.
        """
        run, position = entry.run, entry.position
        assert run is not None
        # Each of these ends before the next starts, and before pytest goes on.
        is_serial = run.concurrency == 1 and run.workload.concurrency != 1
        while entry.verdict and not self._failures and time.monotonic() < until:
            if (position := position + 1) == self._next and not (is_serial and self._advance()):
                return
            entry = self.bench.queue[position].stash[ENTRY]
            if (task := self.bench.tasks.get(entry)) and not task.done():
                running.in_turn = entry.attempt if is_serial else None
                self.bench.wait(task)

    def _fill_window(self) -> None:
        run = self._lead[0].run
        assert run is not None
        # Finished bodies wait for pytest to report them, so that one slow case idles no others.
        while (
            run.concurrency > 1
            and len(self._cohort) < run.concurrency
            and len(self._cohort) < run.wave
            and len(self.bench.tasks) < run.concurrency * 8
            and self._advance()
        ):
            pass

    def _advance(self) -> bool:
        """Starts the next case, unless it needs no run. False at the end of the stretch."""
        lead, stretch, fixtures = self._lead
        if (
            stretch is None
            or self._next >= len(self.bench.queue)
            or not lead.run
            or lead.run.stopped
        ):
            return False
        entry = self.bench.queue[self._next].stash.get(ENTRY, None)
        if entry is None or entry.body is None or self._stretch(entry) != stretch:
            return False
        if not (entry.restored or entry.dropped):
            self._start(entry, fixtures)
        self._next += 1
        return True

    def _start(self, entry: Entry, fixtures: dict[str, object]) -> None:
        item = entry.item
        if (key := internals.function_key(item)) not in self._parameters:
            found = internals.fixture_definitions(item).items()
            self._parameters[key] = {n for n, each in found if internals.is_parameter(each[-1])}
        arguments = {
            name: item.callspec.params[name] if name in self._parameters[key] else fixtures[name]
            for name in internals.argument_names(item)
        }
        attempt = entry.attempt or begin(entry)
        attempt.cohort = self._cohort
        self._cohort.add(attempt)
        task = self.bench.tasks[entry] = self.bench.loop.create_task(
            self._run(entry, attempt, arguments)
        )
        # A task that is cancelled before it starts runs no `finally`.
        task.add_done_callback(lambda _: self._cohort.discard(attempt))

    async def _run(
        self, entry: Entry, attempt: Attempt, arguments: dict[str, object]
    ) -> BaseException | None:
        """Returns what the body raised, to be raised again when pytest reaches the case."""
        assert entry.body is not None
        if self._has_failed_enough() or (entry.run and entry.run.stopped):
            raise asyncio.CancelledError
        running.ahead.set(attempt)
        raised = None
        try:
            await entry.body(**arguments)
        except KeyboardInterrupt:
            # Raised inside a task it would be reported as lost, so pytest's own wait raises it.
            self.bench.loop.call_soon(_interrupt)
            return None
        except BaseException as exception:
            if entry.cancelled:
                raise
            raised = exception
        finally:
            self._cohort.discard(attempt)
        finish(self.bench, entry, raised and unwrapped(raised))
        if isinstance(raised, WrongAnswer) and not is_failure(entry):
            # It is never shown, and its frames are a cycle that would keep the whole case alive.
            raised.__traceback__ = None
        if entry.run and not entry.run.stands_for:
            self._failures += is_failure(entry) and "xfail" not in entry.item.keywords
        # A batching backend gets whole waves: topping up one by one would give it batches of one.
        if entry.run and not entry.run.batches:
            self._fill_window()
        return raised

    def _has_failed_enough(self) -> bool:
        """With -x or --maxfail, pytest will stop before it reaches any later case."""
        return bool(0 < (self.bench.config.option.maxfail or 0) <= self._failures)

    def _stretch(self, entry: Entry) -> Hashable:
        """Equal for cases that may run together; None for one that must run in turn."""
        if entry.timed:
            return None
        item = entry.item
        key = internals.function_key(item)
        if key not in self._fixtures:
            self._fixtures[key] = None if self._may_skip() else _shared_fixtures(item)
        if (shared := self._fixtures[key]) is None:
            return None
        names, identity = shared
        given = parameters(item)
        marks = [
            id(mark) if mark.args or mark.kwargs else mark.name
            for mark in item.iter_markers()
            if mark.name != "parametrize"
        ]
        return identity, tuple(id(given.get(name)) for name in names), tuple(marks)


def _interrupt() -> None:
    raise KeyboardInterrupt


def _shared_fixtures(item: pytest.Function) -> tuple[tuple[str, ...], Hashable] | None:
    """The fixtures that a test function shares with its neighbours, if it has no others."""
    definitions = internals.fixture_definitions(item)
    # `mock.patch` on a test changes shared state, and undoes it in the order it was done.
    if "request" in internals.argument_names(item) or getattr(item.function, "patchings", None):
        return None
    shared = {}
    for name in item.fixturenames:
        definition = definitions[name][-1] if definitions.get(name) else None
        if definition is None:
            if name != "request":
                return None
        # Outside a class, pytest makes a class's fixture anew for each test.
        elif definition.scope != "function" and (definition.scope != "class" or item.cls):
            shared[name] = definition
        elif not internals.is_parameter(definition):
            return None
    names = tuple(sorted(shared))
    all_session = all(definition.scope == "session" for definition in shared.values())
    return names, (tuple(shared[name] for name in names), None if all_session else item.parent)
