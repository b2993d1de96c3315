"""The processes of one sample: started, watched, and ended."""

import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack

from benchproof.graders.sandbox.inside.remote import ENDED, Failed, Remote, await_start, killed
from benchproof.graders.sandbox.inside.wire import CHECKED, Channel
from benchproof.graders.sandbox.jail import Jail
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
        """Waiting on it keeps the watch."""
        end.settimeout(TICK_S)
        return Channel(end, self.watch.tick)

    def remote(self) -> Remote:
        """Starts a cell that is asked from out here."""
        channel = self.channel(self.start(CHECKED))
        await_start(channel)
        return Remote(channel, self.max_bytes)

    def cause_of(self, failed: Failed) -> Failed:
        """A solution's process that ended is its own fault, unless it was killed."""
        if failed.reason != ENDED:
            return failed
        return (
            killed() if self.watch.jails[0].first_was_killed() else Failed("invalid", str(failed))
        )
