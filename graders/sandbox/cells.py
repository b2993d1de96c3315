"""The processes of one sample: started, watched, and ended."""

import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack

from benchproof.graders.sandbox.inside.failures import ENDED, Failed, await_start, killed
from benchproof.graders.sandbox.inside.wire import Channel
from benchproof.graders.sandbox.jail import Jail, SandboxFault
from benchproof.graders.sandbox.limits import MIB, Limits
from benchproof.graders.sandbox.watch import TICK_S, Watch


class Cells(ExitStack):
    """`lend_jail` gives the jail for the next cell, and leaves its clean-up on the stack."""

    def __init__(
        self, lend_jail: Callable[[ExitStack, bool], Jail], limits: Limits, stop: threading.Event
    ) -> None:
        super().__init__()
        self.watch = Watch(limits, stop)
        self.max_bytes = limits.result_mb * MIB
        self._lend_jail = lend_jail

    def start(self, role: bytes, *more: socket.socket, numpy: bool = False) -> socket.socket:
        """Starts a cell, and gives the other end of its first socket."""
        jail = self._lend_jail(self, numpy)
        if jail not in self.watch.jails:
            self.watch.jails.append(jail)
            self.callback(jail.clear)
        ours, theirs = socket.socketpair()
        self.enter_context(ours)
        with theirs:
            jail.fork(role, theirs, *more)
        return ours

    def channel(self, end: socket.socket) -> Channel:
        """To a cell that has started. Waiting on it keeps the watch."""
        end.settimeout(TICK_S)
        await_start(channel := Channel(end, self.watch.tick))
        return channel

    def failure_of(self, work: Callable[["Cells"], None]) -> Failed | None:
        """A solution's process that ended is its own fault, unless it was killed."""
        try:
            work(self)
        except Failed as failed:
            if failed.reason == ENDED:
                was_killed = self.watch.jails[0].first_was_killed()
                failed = killed() if was_killed else Failed("invalid", str(failed))
            if failed.reason == "sandbox":
                raise SandboxFault(f"the sandbox failed: {failed}") from None
            return failed
        return None
