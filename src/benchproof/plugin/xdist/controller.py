"""The controller: deals each model's cases to the workers, and records what they send."""

import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import astuple, replace

import pytest

from benchproof.core.errors import BadInput, BenchError
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.terminal import printable
from benchproof.plugin import internals
from benchproof.plugin.cold_start import COLD_STARTS
from benchproof.plugin.state import ENTRY, Bench, ManagedServer, Run
from benchproof.plugin.xdist import fingerprint, tear_down, why_to_stop
from benchproof.plugin.xdist.crew import Crew, Member
from benchproof.plugin.xdist.dealing import Batch, after_a_crash, group_of, in_groups
from benchproof.plugin.xdist.pooling import Pool

Serving = Callable[[pytest.Config, Run], AbstractContextManager[ManagedServer | None]]


class Controller:
    def __init__(
        self, bench: Bench, crew: Crew, serving: Serving, is_served: Callable[[Run], bool]
    ) -> None:
        self.bench, self.crew = bench, crew
        self._serving, self._is_served = serving, is_served
        self._session: pytest.Session
        self._pool: Pool
        self._waiting: deque[Batch] = deque()
        # The items that pytest has heard the outcome of.
        self._reported: set[int] = set()
        self._fingerprint = ""
        if bench.settings.stop_early:
            raise BadInput("--stop-early reads all cases in one order, so it cannot take -n")

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        session.perform_collect()
        return True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        index = internals.reported_item(report)
        if index is not None and (report.when == "call" or not report.passed):
            self._reported.add(index)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._session, self._fingerprint = session, fingerprint(session.items)
        self.crew.loop.take_over()
        try:
            if session.testsfailed and not session.config.option.continue_on_collection_errors:
                raise session.Interrupted(f"{session.testsfailed} errors during collection")
            for run in self.bench.runs:
                self._pool = Pool(self.bench, run)
                self._run(run)
        except BenchError as fault:
            for run in self.bench.runs:
                run.stop_for(fault)
                if not run.opened_at:
                    run.abandon()
            raise pytest.UsageError(printable(str(fault))) from None
        except KeyboardInterrupt:
            # These rows are paid for.
            for member, (name, *arguments) in self.crew.messages():
                if name == "row":
                    self._row(member, *arguments)
            raise
        finally:
            self.crew.dismiss()
        why = self._pool.run.stopped
        self.crew.see_out()
        # A bundle says which of its cases did not run. Nothing would say so of other tests.
        others = (i for i, item in enumerate(session.items) if ENTRY not in item.stash)
        if unheard := set(others) - self._reported:
            said = f"{len(unheard)} tests did not finish: {why or 'a worker ended'}"
            session.shouldfail = session.shouldfail or said
            raise session.Failed(said)
        return True

    def _run(self, run: Run) -> None:
        """Tests that use no model go with the first one's."""
        here, away = list[int](), list[int]()
        for index, item in enumerate(self._session.items):
            entry = item.stash.get(ENTRY, None)
            if (entry.run if entry else self.bench.runs[0]) is run:
                (here if entry and entry.timed else away).append(index)
        self._until(lambda: all(member.host for member in self.crew.members.values()))
        if not here and not away:
            return
        started = time.perf_counter()
        # Among several models, one whose server does not start is skipped.
        with suppress(pytest.skip.Exception), self._serving(self.bench.config, run) as run.server:
            if starts := self.bench.config.stash.get(COLD_STARTS, None):
                starts[run].open_ms += (time.perf_counter() - started) * 1000
            self._deal(run, away)
            self._run_here(here)
        self._pool.finish()

    def _deal(self, run: Run, indices: list[int]) -> None:
        crew, workers = self.crew, len(self.crew.members)
        if self._is_served(run):
            # The limit is the server's, so it holds for all workers together.
            most = run.needs.concurrency or (run.server and run.server.slots)
            workers = min(workers, most or workers)
        groups = {index: group_of(self._session.items[index]) for index in indices}
        self._waiting = in_groups(groups, max(workers, 1))
        workers = min(workers, len(self._waiting))

        def has_ended() -> bool:
            run.stopped = run.stopped or crew.halted or why_to_stop(self._session)
            if run.stopped and not self._pool.is_stopping:
                self._pool.is_stopping = True
                for member in crew.members.values():
                    member.order("stop")
            for member in crew.members.values():
                if self._waiting and not run.stopped and member.host and not member.batch:
                    self._offer(member, run, workers)
            is_busy = any(member.batch for member in crew.members.values())
            return not is_busy and (not self._waiting or bool(run.stopped))

        self._until(has_ended)
        for member in crew.members.values():
            if member.has_begun:
                member.is_closing = True
                member.order("close")
        self._until(lambda: all(m.host and not m.has_begun for m in crew.members.values()))

    def _offer(self, member: Member, run: Run, workers: int) -> None:
        members = self.crew.members.values()
        taken = {group for each in members if each is not member for group in each.groups}
        if (batch := next((b for b in self._waiting if b.group not in taken), None)) is None:
            return
        if not member.has_begun:
            if sum(each.has_begun for each in members) >= workers:
                return
            if run.server and member.host != socket.gethostname():
                raise BadInput(
                    f"worker {member.name} cannot reach a server that is started for this machine "
                    "alone: start one that it can reach, and give --base-url"
                )
            sharing = min(sum(each.host == member.host for each in members), workers)
            threads = max(member.hardware["cores"] // sharing, 1)
            server = run.server and astuple(run.server)
            run_id = run.recorder.bundle.run_id if run.recorder else ""
            member.order("begin", self.bench.runs.index(run), run_id, server, workers, threads)
            member.has_begun = True
        self._waiting.remove(batch)
        member.batch, member.last = batch, batch.indices[-1]
        if batch.group is not None:
            member.groups.add(batch.group)
        member.order("batch", [(index, self._verdict(index)) for index in member.batch.indices])

    def _verdict(self, index: int) -> Json:
        entry = self._session.items[index].stash.get(ENTRY, None)
        return astuple(entry.verdict) if entry and entry.verdict else None

    def _run_here(self, indices: list[int]) -> None:
        items = [self._session.items[index] for index in indices]
        self.bench.line_up(items)
        for index, item, following in zip(indices, items, [*items[1:], None], strict=False):
            if why_to_stop(self._session) or self._pool.run.stopped:
                tear_down(item)
                return
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            self._reported.add(index)

    def _until(self, is_so: Callable[[], bool]) -> None:
        while not is_so():
            self.crew.wait()
            for member, (name, *arguments) in self.crew.messages():
                getattr(self, f"_{name}")(member, *arguments)

    def _ready(self, member: Member, host: str, collected: str, hardware: JsonObject) -> None:
        if collected != self._fingerprint:
            raise BadInput(
                f"worker {member.name} has other cases than this process: give it the same "
                "benchproof, data and files, and parametrize tests in a fixed order"
            )
        member.host, member.hardware = host, hardware

    def _opened(self, member: Member, backend: JsonObject, concurrency: int) -> None:
        self._pool.opened(member.name, backend, concurrency)

    def _row(self, _: Member, index: int, row: bytes) -> None:
        self._pool.record(self._session.items[index].stash[ENTRY], row)

    def _skipped(self, _: Member, index: int, why: str) -> None:
        self._session.items[index].stash[ENTRY].skipped = why

    def _done(self, member: Member, stopped: str | None, summaries: dict[str, str]) -> None:
        member.batch = None
        self._pool.run.summaries |= summaries
        self._pool.run.stopped = self._pool.run.stopped or stopped

    def _closed(self, member: Member, backend: JsonObject | None, packages: JsonObject) -> None:
        member.has_begun = member.is_closing = False
        member.groups.clear()
        if backend:
            self._pool.closed(backend, member.hardware, packages)

    def _gone(self, member: Member) -> None:
        batch = member.batch or Batch([])
        unfinished = [index for index in batch.indices if index not in self._reported]
        if not unfinished:
            if member.last is not None and (member.batch or member.is_closing):
                self._pool.crashed_in_teardown(self._session.items[member.last])
            return
        if batch.is_suspect and not self._verdict(unfinished[0]):
            self._pool.crashed(self._session.items[unfinished[0]])
            self._reported.add(unfinished[0])
            return
        judged = [index for index in unfinished if self._verdict(index)]
        unjudged = [index for index in unfinished if not self._verdict(index)]
        again = after_a_crash(unjudged, self._pool.concurrency)
        again += [Batch(judged)] if judged else []
        self._waiting.extendleft(replace(each, group=batch.group) for each in reversed(again))
