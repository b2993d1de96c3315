"""A worker: runs the batches that it is dealt, and sends each row as its case ends."""

import os
import socket
import sys
from contextlib import suppress
from queue import SimpleQueue
from types import SimpleNamespace
from typing import cast

import msgspec
import pytest

from benchproof.core.json_types import Json
from benchproof.plugin import internals
from benchproof.plugin.recorder import Recorder
from benchproof.plugin.state import ENTRY, Bench, Entry, ManagedServer, Run
from benchproof.plugin.xdist import fingerprint, tear_down, why_to_stop
from benchproof.records import BackendInfo, Row
from benchproof.records.bundle import Bundle
from benchproof.records.environment import hardware, loaded_packages
from benchproof.records.raw import encode_row
from benchproof.records.verdicts import Verdict


class _Relay:
    """Stands where a run's `Recorder` would."""

    def __init__(self, worker: "Worker", bundle: Bundle) -> None:
        self.bundle = bundle
        self.manifest = SimpleNamespace(backend=None)
        self._worker = worker

    def describe(self, backend: BackendInfo, concurrency: int) -> None:
        self.manifest.backend = backend
        self._worker.send("opened", backend.to_json(), concurrency)

    def append(self, row: Row) -> None:
        """A listener sends the row, as only it knows the item."""


class Worker:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._channel = internals.channel_to_controller(bench.config)
        self._orders: SimpleQueue[list[Json]] = SimpleQueue()
        self._indices: dict[pytest.Item, int] = {}
        self._run: Run | None = None
        self._last: pytest.Item | None = None
        bench.is_worker = True
        bench.listeners.append(self._send_row)

    def send(self, *message: Json) -> None:
        # The controller has gone, which also ends the orders.
        with suppress(OSError):
            self._channel.send(msgspec.msgpack.encode(message))

    def _send_row(self, entry: Entry, row: Row) -> None:
        self.send("row", self._indices[entry.item], encode_row(row))

    def _receive(self, message: bytes | None) -> None:
        """In execnet's thread, so that a stop reaches a batch that is running."""
        order = msgspec.msgpack.decode(message) if message else ["end"]
        if order[0] in ("stop", "end") and self._run:
            self._run.stopped = self._run.stopped or "the run was stopped"
        if order[0] == "end" and self.bench.tasks:
            self.bench.loop.call_soon_threadsafe(self.bench.cancel_all)
        if order[0] != "stop":
            self._orders.put(order)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        """xdist's own loop follows, with nothing to do but shut down."""
        self.bench.assign(session.items)
        self._indices = {item: index for index, item in enumerate(session.items)}
        self._channel.setcallback(self._receive, endmarker=None)
        self.send("ready", socket.gethostname(), fingerprint(session.items), hardware())
        for name, *arguments in iter(self._orders.get, ["end"]):
            getattr(self, f"_{name}")(session, *arguments)

    def _begin(
        self, _: pytest.Session, index: int, run_id: str, server: Json, workers: int, threads: int
    ) -> None:
        run = self._run = self.bench.runs[index]
        run.recorder = cast(Recorder, _Relay(self, Bundle(self.bench.results_dir, run_id)))
        run.workers = workers
        run.server = ManagedServer(*server) if server else None
        # The workers of a machine divide its cores, where each would otherwise take them all.
        if "OMP_NUM_THREADS" not in os.environ:
            os.environ["OMP_NUM_THREADS"] = str(threads)
            if torch := sys.modules.get("torch"):
                torch.set_num_threads(threads)

    def _batch(self, session: pytest.Session, batch: list[tuple[int, Json]]) -> None:
        """Each item comes with its verdict, if it has one from earlier."""
        items = [session.items[index] for index, _ in batch]
        for item, (_, verdict) in zip(items, batch, strict=True):
            if verdict:
                item.stash[ENTRY].verdict, item.stash[ENTRY].restored = Verdict(*verdict), True
        self.bench.line_up(items)
        set_current_item = internals.current_item_setter(session.config)
        # With the session as the next item, only its own fixtures outlive the batch.
        for item, following in zip(items, [*items[1:], session], strict=True):
            entry = item.stash.get(ENTRY, None)
            # Once pytest wants to stop it tears everything down, and a case would run again.
            is_finished_ahead = entry in self.bench.tasks and not why_to_stop(session)
            if self._run and self._run.stopped and not is_finished_ahead:
                continue
            set_current_item(self._indices[item])
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            self._last = item
            if self._run:
                self._run.stopped = self._run.stopped or why_to_stop(session)
            if entry and entry.skipped:
                self.send("skipped", self._indices[item], entry.skipped)
        if self._last:
            tear_down(self._last, keeping_session=True)
        assert self._run is not None
        self.send("done", self._run.stopped, self._run.summaries)

    def _close(self, _: pytest.Session) -> None:
        """Frees the model, which then says all it knows."""
        assert self._run is not None
        assert self._run.recorder is not None
        if self._last:
            tear_down(self._last)
        backend: BackendInfo | None = self._run.recorder.manifest.backend
        self.send("closed", backend.to_json() if backend else None, loaded_packages())
        self._run = None
