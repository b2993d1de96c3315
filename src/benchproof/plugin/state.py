"""What the plugin's features share: the session's settings, its runs and its cases."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from benchproof.attempts import Attempt
from benchproof.cases import Case
from benchproof.errors import BenchError
from benchproof.evidence.recorder import Recorder
from benchproof.options import given_options
from benchproof.scoreboard import printable
from benchproof.settings import ModelSettings, RunSettings
from benchproof.suite import Suite
from benchproof.verdicts import Verdict

Body = Callable[..., Coroutine[Any, Any, object]]


@dataclass(eq=False)
class Run:
    """One model's part of the session, which becomes one bundle."""

    model: ModelSettings
    entries: list["Entry"] = field(default_factory=list)
    recorder: Recorder | None = None
    # The next three are known once the backend is open.
    opened_at: float = 0.0
    concurrency: int = 1
    batches: bool = False
    # Why no further case may start.
    stopped: str | None = None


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
    scored: bool
    run: Run | None
    # The `async` body, where this plugin runs it.
    body: Body | None
    position: int = 0
    attempt: Attempt | None = None
    verdict: Verdict | None = None
    seconds: float = 0.0
    skipped: bool = False


@dataclass
class Collected:
    """A suite as it was collected, before any selection."""

    hashes: dict[str, str] = field(default_factory=dict)
    declared: Suite | None = None
    notes: tuple[str, ...] = ()


class Bench:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.settings = RunSettings(**given_options(config.option, RunSettings))
        model = ModelSettings(**given_options(config.option, ModelSettings))
        self.runs = [Run(model)] if model.name else []
        self.declared: list[Suite] = []
        self.suites: dict[str, Collected] = {}
        # Called with each entry whose row has been written.
        self.listeners: list[Callable[[Entry], None]] = []
        self.tasks: dict[Entry, asyncio.Task[BaseException | None]] = {}

    @cached_property
    def loop(self) -> asyncio.AbstractEventLoop:
        """It turns only while pytest waits for a case, so no other test shares time with it."""
        loop = asyncio.new_event_loop()
        self.config.add_cleanup(loop.close)
        return loop

    @property
    def results_dir(self) -> Path:
        return self.config.invocation_params.dir / Path(self.settings.results_dir).expanduser()

    def cancel_bodies(self) -> None:
        tasks = list(self.tasks.values())
        for task in tasks:
            task.cancel()
        if tasks:
            self.loop.run_until_complete(asyncio.gather(*tasks, return_exceptions=True))
        self.tasks.clear()


@contextmanager
def usage_errors() -> Iterator[None]:
    try:
        yield
    except BenchError as fault:
        raise pytest.UsageError(printable(str(fault))) from None


BENCH = pytest.StashKey[Bench]()
ENTRY = pytest.StashKey[Entry]()
# On the one item that stands for a suite that cannot run here: its name and the reason.
SKIPPED_SUITE = pytest.StashKey[tuple[str, str]]()
