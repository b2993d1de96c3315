"""The controller's hold on xdist: its workers, their messages and its event loop."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any

import execnet
import msgspec
import pytest

from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.plugin.xdist import CHANNEL
from benchproof.plugin.xdist.dealing import Batch


@dataclass(eq=False)
class Member:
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


class _NoScheduler:
    """What xdist asks of a scheduler, for workers that are sent nothing through it."""

    tests_finished = has_pending = collection_is_completed = False

    def __init__(self) -> None:
        self.nodes: list[object] = []

    def add_node(self, node: object) -> None:
        self.nodes.append(node)

    def add_node_collection(self, *_: object) -> None:
        pass

    def remove_node(self, node: object) -> None:
        if node in self.nodes:
            self.nodes.remove(node)


class Crew:
    """A message is a list that begins with its name. A worker's last one is `gone`."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.members: dict[object, Member] = {}
        self._last_down = ""
        self._inbox: SimpleQueue[tuple[Member, list[Json]]] = SimpleQueue()

    @property
    def _xdist(self) -> Any:
        return self.config.pluginmanager.get_plugin("dsession")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        channel = node.workerinput[CHANNEL] = node.gateway.newchannel()
        member = self.members[node] = Member(node.gateway.id, channel)
        wake = self._xdist.queue.put

        def receive(message: bytes) -> None:
            self._inbox.put((member, msgspec.msgpack.decode(message)))
            wake((CHANNEL, {}))

        channel.setcallback(receive)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: object) -> None:
        if member := self.members.pop(node, None):
            self._last_down = member.name
            self._inbox.put((member, ["gone"]))

    def take_over(self) -> None:
        xdist = self._xdist
        xdist.sched, xdist.shouldstop = _NoScheduler(), False
        setattr(xdist, f"worker_{CHANNEL}", lambda: None)
        xdist._clone_node = _if_reachable(xdist._clone_node)

    @property
    def halted(self) -> str | None:
        """Why xdist wants no further case to start, as after `-x` or too many crashes."""
        if self._xdist.shouldstop:
            return re.sub(r"<WorkerController (\w+)>", r"worker \1", str(self._xdist.shouldstop))
        return "too many workers crashed" if self._xdist.shuttingdown or not self.members else None

    def wait(self) -> None:
        """For one event, be it a test's report or a message."""
        try:
            self._xdist.loop_once()
        except pytest.UsageError as fault:
            raise BadInput(f"on worker {self._last_down}: {fault}") from None
        # xdist calls no hook for a worker that ends in an internal error.
        for node in self.members.keys() - self._xdist._active_nodes:
            self.pytest_testnodedown(node)

    def messages(self) -> Iterator[tuple[Member, list[Json]]]:
        while not self._inbox.empty():
            yield self._inbox.get()

    def dismiss(self) -> None:
        for member in self.members.values():
            member.order("end")
        self._xdist.triggershutdown()

    def see_out(self) -> None:
        while not self._xdist.session_finished:
            self.wait()


def _if_reachable(replace: Callable[[object], object]) -> Callable[[object], None]:
    def try_to_replace(node: object) -> None:
        # A machine that has gone down must not take the run with it.
        with suppress(OSError, EOFError, execnet.HostNotFound):
            replace(node)

    return try_to_replace
