"""The controller: deals each model's cases to the workers, and records what they send."""

import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, replace

import pytest

from benchproof.backends.naming import kind_of
from benchproof.core.errors import BadInput, BenchError
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.terminal import printable
from benchproof.plugin import internals
from benchproof.plugin.cold_start import COLD_STARTS
from benchproof.plugin.server import serving
from benchproof.plugin.state import ENTRY, Bench, Run
from benchproof.plugin.xdist import fingerprint, tear_down, why_to_stop
from benchproof.plugin.xdist.gateways import Gateways
from benchproof.plugin.xdist.nodes import Node, Nodes
from benchproof.plugin.xdist.results import RunResults
from benchproof.plugin.xdist.scheduling import Batch, after_a_crash, group_of, in_groups
from benchproof.records import BackendInfo


def controller_plugins(bench: Bench) -> list[object]:
    nodes = Nodes(bench.config)
    return [nodes, Gateways(bench.config), Controller(bench, nodes)]


class Controller:
    def __init__(self, bench: Bench, nodes: Nodes) -> None:
        self.bench, self.nodes = bench, nodes
        self._session: pytest.Session
        self._results: RunResults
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
        self.nodes.loop.take_over()
        try:
            if session.testsfailed and not session.config.option.continue_on_collection_errors:
                raise session.Interrupted(f"{session.testsfailed} errors during collection")
            for run in self.bench.runs:
                self._results = RunResults(self.bench, run)
                self._run(run)
        except BenchError as fault:
            for run in self.bench.runs:
                run.stop_for(fault)
                if not run.opened_at:
                    run.abandon()
            raise pytest.UsageError(printable(str(fault))) from None
        except KeyboardInterrupt:
            # These rows are paid for.
            for node, (name, *arguments) in self.nodes.messages():
                if name == "row":
                    self._row(node, *arguments)
            raise
        finally:
            self.nodes.dismiss()
        why = self._results.run.stopped
        self.nodes.see_out()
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
        self._until(lambda: all(node.host for node in self.nodes.alive.values()))
        if not here and not away:
            return
        started = time.perf_counter()
        # Among several models, one whose server does not start is skipped.
        with suppress(pytest.skip.Exception), serving(self.bench.config, run) as run.server:
            if starts := self.bench.config.stash.get(COLD_STARTS, None):
                starts[run].open_ms += (time.perf_counter() - started) * 1000
            self._deal(run, away)
            self._run_here(here)
        self._results.finish()

    def _deal(self, run: Run, indices: list[int]) -> None:
        nodes, workers = self.nodes, len(self.nodes.alive)
        if kind_of(run.model).is_served:
            # The limit is the server's, so it holds for all workers together.
            most = run.workload.concurrency or (run.server and run.server.slots)
            workers = min(workers, most or workers)
        groups = {index: group_of(self._session.items[index]) for index in indices}
        self._waiting = in_groups(groups, max(workers, 1))
        workers = min(workers, len(self._waiting))

        def has_ended() -> bool:
            run.stopped = run.stopped or nodes.halted or why_to_stop(self._session)
            if run.stopped and not self._results.is_stopping:
                self._results.is_stopping = True
                for node in nodes.alive.values():
                    node.order("stop")
            for node in nodes.alive.values():
                if self._waiting and not run.stopped and node.host and not node.batch:
                    self._offer(node, run, workers)
            is_busy = any(node.batch for node in nodes.alive.values())
            return not is_busy and (not self._waiting or bool(run.stopped))

        self._until(has_ended)
        for node in nodes.alive.values():
            if node.has_begun:
                node.is_closing = True
                node.order("close")
        self._until(lambda: all(n.host and not n.has_begun for n in nodes.alive.values()))

    def _offer(self, node: Node, run: Run, workers: int) -> None:
        alive = self.nodes.alive.values()
        taken = {group for each in alive if each is not node for group in each.groups}
        if (batch := next((b for b in self._waiting if b.group not in taken), None)) is None:
            return
        if not node.has_begun:
            if sum(each.has_begun for each in alive) >= workers:
                return
            if run.server and node.host != socket.gethostname():
                raise BadInput(
                    f"worker {node.name} cannot reach a server that is started for this machine "
                    "alone: start one that it can reach, and give --base-url"
                )
            sharing = min(sum(each.host == node.host for each in alive), workers)
            threads = max(node.hardware["cores"] // sharing, 1)
            server = run.server and astuple(run.server)
            run_id = run.recorder.bundle.run_id if run.recorder else ""
            node.order("begin", self.bench.runs.index(run), run_id, server, workers, threads)
            node.has_begun = True
        self._waiting.remove(batch)
        node.batch, node.last = batch, batch.indices[-1]
        if batch.group is not None:
            node.groups.add(batch.group)
        node.order("batch", [(index, self._verdict(index)) for index in node.batch.indices])

    def _verdict(self, index: int) -> Json:
        entry = self._session.items[index].stash.get(ENTRY, None)
        return tuple(entry.verdict) if entry and entry.verdict else None

    def _run_here(self, indices: list[int]) -> None:
        items = [self._session.items[index] for index in indices]
        self.bench.line_up(items)
        for index, item, following in zip(indices, items, [*items[1:], None], strict=False):
            if why_to_stop(self._session) or self._results.run.stopped:
                tear_down(item)
                return
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            self._reported.add(index)

    def _until(self, is_so: Callable[[], bool]) -> None:
        while not is_so():
            self.nodes.wait()
            for node, (name, *arguments) in self.nodes.messages():
                getattr(self, f"_{name}")(node, *arguments)

    def _ready(self, node: Node, host: str, collected: str, hardware: JsonObject) -> None:
        if collected != self._fingerprint:
            raise BadInput(
                f"worker {node.name} has other cases than this process: give it the same "
                "benchproof, data and files, and parametrize tests in a fixed order"
            )
        node.host, node.hardware = host, hardware

    def _opened(self, node: Node, backend: JsonObject, concurrency: int) -> None:
        self._results.opened(node.name, BackendInfo.from_json(backend), concurrency)

    def _row(self, _: Node, index: int, row: bytes) -> None:
        self._results.record(self._session.items[index].stash[ENTRY], row)

    def _skipped(self, _: Node, index: int, why: str) -> None:
        self._session.items[index].stash[ENTRY].skipped = why

    def _done(self, node: Node, stopped: str | None, summaries: dict[str, str]) -> None:
        node.batch = None
        self._results.run.summaries |= summaries
        self._results.run.stopped = self._results.run.stopped or stopped

    def _closed(self, node: Node, backend: JsonObject | None, packages: JsonObject) -> None:
        node.has_begun = node.is_closing = False
        node.groups.clear()
        if backend:
            self._results.closed(BackendInfo.from_json(backend), node.hardware, packages)

    def _gone(self, node: Node) -> None:
        batch = node.batch or Batch([])
        unfinished = [index for index in batch.indices if index not in self._reported]
        if not unfinished:
            if node.last is not None and (node.batch or node.is_closing):
                self._results.crashed_in_teardown(self._session.items[node.last])
            return
        if batch.is_suspect and not self._verdict(unfinished[0]):
            self._results.crashed(self._session.items[unfinished[0]])
            self._reported.add(unfinished[0])
            return
        judged = [index for index in unfinished if self._verdict(index)]
        unjudged = [index for index in unfinished if not self._verdict(index)]
        again = after_a_crash(unjudged, self._results.concurrency)
        again += [Batch(judged)] if judged else []
        self._waiting.extendleft(replace(each, group=batch.group) for each in reversed(again))
