"""The workers as the controller sees them, and their messages."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any

import msgspec
import pytest

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.plugin.internals import XdistLoop
from benchproof.plugin.xdist.scheduling import Batch


@dataclass(eq=False)
class Node:
    name: str
    channel: Any
    # Known once it has collected.
    host: str | None = None
    hardware: JsonObject = field(default_factory=dict)
    # It has been told of the present model, and has not yet closed it.
    has_begun: bool = False
    batch: Batch | None = None
    groups: set[str] = field(default_factory=set)
    # The last item that it was given.
    last: int | None = None
    is_closing: bool = False

    def order(self, *message: Json) -> None:
        # xdist reports a worker that has gone.
        with suppress(OSError):
            self.channel.send(msgspec.msgpack.encode(message))


class Nodes:
    """A message is a list that begins with its name. A worker's last one is `gone`."""

    def __init__(self, config: pytest.Config) -> None:
        self.loop = XdistLoop(config)
        self.alive: dict[object, Node] = {}
        self._last_down = ""
        self._inbox: SimpleQueue[tuple[Node, list[Json]]] = SimpleQueue()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: object) -> None:
        worker = self.alive[node] = Node(*self.loop.open_channel(node))

        def receive(message: bytes) -> None:
            self._inbox.put((worker, msgspec.msgpack.decode(message)))
            self.loop.wake()

        worker.channel.setcallback(receive)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: object) -> None:
        if worker := self.alive.pop(node, None):
            self._last_down = worker.name
            self._inbox.put((worker, ["gone"]))

    @property
    def halted(self) -> str | None:
        """Why xdist wants no further case to start, as after `-x` or too many crashes."""
        has_crashed = self.loop.is_shutting_down() or not self.alive
        return self.loop.why_to_stop() or ("too many workers crashed" if has_crashed else None)

    def wait(self) -> None:
        """For one event, be it a test's report or a message."""
        try:
            active = self.loop.turn()
        except pytest.UsageError as fault:
            raise BadInput(f"on worker {self._last_down}: {fault}") from None
        # xdist calls no hook for a worker that ends in an internal error.
        for node in self.alive.keys() - active:
            self.pytest_testnodedown(node)

    def messages(self) -> Iterator[tuple[Node, list[Json]]]:
        while not self._inbox.empty():
            yield self._inbox.get()

    def dismiss(self) -> None:
        for worker in self.alive.values():
            worker.order("end")
        self.loop.shut_down()

    def see_out(self) -> None:
        while not self.loop.has_finished():
            self.wait()
