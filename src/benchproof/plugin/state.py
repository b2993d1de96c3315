"""What the plugin's features share: the session's settings, its runs and its cases."""

import asyncio
import gc
import sys
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pytest

from benchproof.core.cases import Case, DecisionCase
from benchproof.core.errors import BenchError
from benchproof.core.json_types import JsonObject
from benchproof.core.options import flag_of
from benchproof.core.settings import ModelSettings, RunSettings
from benchproof.core.terminal import printable, wrapped
from benchproof.core.workload import Workload
from benchproof.plugin.internals import PYTEST_PACKAGES, Exit
from benchproof.plugin.loop import new_loop, run_until_done
from benchproof.plugin.recorder import Recorder
from benchproof.records import Gating, Remark, Row, RowKey, StoppedEarly
from benchproof.records.attempts import Attempt
from benchproof.records.verdicts import Verdict
from benchproof.suite import Suite

if TYPE_CHECKING:
    from benchproof.gates.baseline import Baseline

T = TypeVar("T")
_CANCEL_PATIENCE_S = 10
_OWN_PLUGINS = {"benchproof", *PYTEST_PACKAGES}

Body = Callable[..., Coroutine[Any, Any, object]]


@dataclass(frozen=True)
class ManagedServer:
    base_url: str
    identity: JsonObject
    # Requests that it serves at once, where benchproof knows.
    slots: int | None


@dataclass(eq=False)
class Run:
    """One model's part of the session, which becomes one bundle."""

    model: ModelSettings
    is_model: bool
    entries: list["Entry"] = field(default_factory=list)
    workload: Workload = field(default_factory=Workload)
    recorder: Recorder | None = None
    # The next three are known once the backend is open.
    opened_at: float = 0.0
    concurrency: int = 1
    batches: bool = False
    # Under --pick-best a model is loaded once a round.
    loads: int = 0
    # Under xdist: the processes that ask this model at once, and the server started for them all.
    workers: int = 1
    server: ManagedServer | None = None
    # Why no further case may start.
    stopped: str | None = None
    # A fault's message may quote a case. For each that has stood in `stopped`, our own words.
    summaries: dict[str, str] = field(default_factory=dict)
    # For a replay: the names of the model whose answers it gives again, and perhaps its backend.
    stands_for: list[str] | None = None
    backend: Any = None
    # Its answers cannot be scored, so it is incomplete even if every case has a row.
    is_void: bool = False
    # From --stop-early: a cap on the cases in flight, and what it cut from each suite.
    wave: int = sys.maxsize
    stopped_early: dict[str, StoppedEarly] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        if self.recorder is None:
            return not self.stopped
        return self.recorder.manifest.is_complete

    @property
    def stopped_summary(self) -> str | None:
        """What a manifest or a job summary may say of `stopped`."""
        return self.stopped and self.summaries.get(self.stopped, self.stopped)

    def stop_for(self, fault: BenchError) -> None:
        unsaid = "the backend stopped answering" if self.opened_at else "the model did not start"
        said = printable(str(fault)) or unsaid
        self.summaries[said] = fault.summary or unsaid
        self.stopped = self.stopped or said

    def abandon(self) -> None:
        """For a run that could not start: it leaves no bundle."""
        if self.recorder:
            self.recorder.abandon()
            self.recorder = None

    @property
    def names(self) -> list[str]:
        """What a case's `model` may say to mean this run's."""
        return self.stands_for or [name for name in (self.model.name, self.model.model) if name]

    def is_pinned(self, entry: "Entry") -> bool:
        return isinstance(entry.case, DecisionCase) and entry.case.is_pinned_for(self.names)

    @cached_property
    def pinned(self) -> list["Entry"]:
        return list(filter(self.is_pinned, self.entries))


@dataclass(eq=False, slots=True, kw_only=True)
class Entry:
    """A pytest item that uses the model."""

    item: pytest.Function
    suite: str
    id: str
    sample: int
    case: Case | None
    group: str | None
    sha256: str
    subject: str | None
    scored: bool
    timed: bool
    run: Run | None
    # The `async` body, where this plugin runs it.
    body: Body | None
    position: int = 0
    attempt: Attempt | None = None
    verdict: Verdict | None = None
    seconds: float = 0.0
    # Why the test, a mark or a fixture skipped it.
    skipped: str | None = None
    # Its verdict comes from the run that is being resumed.
    restored: bool = False
    # By this plugin. A body may also cancel itself, as a TaskGroup does, and that is its outcome.
    cancelled: bool = False
    # --stop-early or --pick-best has no need of it.
    dropped: bool = False

    @property
    def key(self) -> RowKey:
        return self.suite, self.id, self.sample


@dataclass
class Collected:
    """A suite as it was collected, before any selection."""

    hashes: dict[str, str] = field(default_factory=dict)
    subjects: dict[str, str | None] = field(default_factory=dict)
    declared: Suite | None = None
    notes: Sequence[Remark | str] = ()
    facts: JsonObject = field(default_factory=dict)


class Bench:
    def __init__(self, config: pytest.Config, settings: RunSettings, runs: list[Run]) -> None:
        self.config = config
        self.settings = settings
        self.runs = runs
        self.is_standalone = config.pluginmanager.has_plugin("benchproof.plugin.standalone")
        self.is_worker = False
        # True under `evaluate`.
        self.is_embedded = False
        # An interruption came while the run was closing, and was not acted on.
        self.has_deferred_signal = False
        self.declared: list[Suite] = []
        self.suites: dict[str, Collected] = {}
        self.before_sharding: list[Entry] = []
        # The items that this process is to run next, in order. An entry's position is its place.
        self.queue: Sequence[pytest.Item] = ()
        # Called with each row that has been written.
        self.listeners: list[Callable[[Entry, Row], None]] = []
        self.tasks: dict[Entry, asyncio.Task[BaseException | None]] = {}
        # The gates that were asked for, as the manifest keeps them.
        self.gating: Gating | None = None
        self.baseline: Baseline | None = None

    @property
    def owns_process(self) -> bool:
        """False in a project's own tests and under `evaluate`, whose process goes on afterwards."""
        return self.is_standalone and not self.is_embedded

    @property
    def is_terse(self) -> bool:
        """Whether pytest prints nothing for each case, so that our progress stands alone."""
        return (
            self.is_standalone
            and self.config.get_verbosity(pytest.Config.VERBOSITY_TEST_CASES) <= 0
        )

    @cached_property
    def narrowed_by(self) -> list[str]:
        """What on the command line may have left whole suites out."""
        config, folder = self.config, self.config.invocation_params.dir
        used = {
            "-k": config.option.keyword,
            "-m": config.option.markexpr,
            "--lf": config.getoption("lf", False),
            "--deselect": config.getoption("deselect", None),
            "--suite": self.settings.suite,
            flag_of(self.settings.own_data or "cases"): self.settings.own_data,
            "--shard": self.settings.shard,
            "a path": any((folder / arg.partition("::")[0]).is_file() for arg in config.args),
        }
        return [name for name, value in used.items() if value]

    def line_up(self, items: Sequence[pytest.Item]) -> None:
        self.queue = items
        for position, item in enumerate(items):
            if entry := item.stash.get(ENTRY, None):
                entry.position = position

    def assign(self, items: Sequence[pytest.Item]) -> None:
        """Give each run its cases, once all selection is done."""
        self.line_up(items)
        for item in items:
            if (entry := item.stash.get(ENTRY, None)) and entry.run:
                entry.run.entries.append(entry)
        is_debugging = any(self.config.getoption(name, False) for name in ("usepdb", "trace"))
        for run in self.runs:
            # The needs decide how a model is set up, which must be the same in every shard.
            whole = self.before_sharding or run.entries
            run.workload = Workload(
                cases=[entry.case for entry in whole if entry.case and entry.run is run],
                concurrency=1 if is_debugging else self.settings.concurrency,
            )

    def samples(self, suite: Suite | None) -> int:
        slow = self.settings.slow_samples if suite and suite.slow else None
        return slow or self.settings.samples

    @cached_property
    def loop(self) -> asyncio.AbstractEventLoop:
        """It turns only while pytest waits for a case, so no other test shares time with it."""
        loop = new_loop()
        self.config.add_cleanup(loop.close)
        return loop

    def wait(self, work: Awaitable[T]) -> T:
        return run_until_done(self.loop, work)

    @property
    def results_dir(self) -> Path:
        return self.path(self.settings.results_dir)

    def path(self, given: str) -> Path:
        """What an option names, even if a test has changed the working folder."""
        return self.config.invocation_params.dir / Path(given).expanduser()

    @contextmanager
    def starting(self, run: Run) -> Iterator[None]:
        """A model that cannot start is one error, not one for each case, and leaves no bundle.

        Among several models it costs only its own run.
        """
        try:
            yield
        except BenchError as fault:
            run.stopped = None
            run.stop_for(fault)
            if len(self.runs) > 1 or self.is_worker or run.opened_at:
                pytest.skip(f"not run: {run.stopped}")
            run.abandon()
            raise CannotStart(str(run.stopped), pytest.ExitCode.USAGE_ERROR) from None

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Importing torch makes a million objects that all stay alive, so none is collected."""
        if not (self.owns_process and gc.isenabled()):
            yield
            return
        gc.disable()
        try:
            yield
        finally:
            gc.freeze()
            gc.enable()

    def other_plugins(self, hook: str) -> set[str]:
        """The packages and conftest files, pytest and benchproof aside, that implement a hook."""
        functions = (each.function for each in getattr(self.config.hook, hook).get_hookimpls())
        return {f.__module__.partition(".")[0] for f in functions} - _OWN_PLUGINS

    def cancel(self, entry: Entry) -> None:
        entry.cancelled = True
        self.tasks[entry].cancel()

    def cancel_all(self) -> None:
        for entry in self.tasks:
            self.cancel(entry)

    def cancel_bodies(self) -> None:
        tasks = list(self.tasks.values())
        self.cancel_all()
        if tasks:
            self.wait(asyncio.wait(tasks, timeout=_CANCEL_PATIENCE_S))
        self.tasks.clear()


def fail(session: pytest.Session) -> None:
    """For a fault that no test has reported. A worse exit code stands."""
    if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


class CannotStart(Exit):
    """Of all exceptions, only an exit gets out of a fixture without failing its test."""


@contextmanager
def usage_errors() -> Iterator[None]:
    try:
        yield
    except BenchError as fault:
        raise pytest.UsageError(printable(str(fault))) from None


def as_refusal(message: object) -> str:
    """Wrapped so that it fits after the word that pytest puts before a usage error."""
    return wrapped(f"ERROR: {message}").removeprefix("ERROR: ")


BENCH = pytest.StashKey[Bench]()
BODY = pytest.StashKey[Body]()
ENTRY = pytest.StashKey[Entry]()
# On the one item that stands for a suite that cannot run here: its name and the reason.
SKIPPED_SUITE = pytest.StashKey[tuple[str, str]]()
