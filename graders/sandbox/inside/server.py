"""Process 1 of a sandbox. It forks a cell for each solution and for each judge.

It is only ever handed sockets, never code or tests, so a cell inherits no trace of another.
"""

import builtins
import ctypes
import gc
import json
import os
import random
import resource
import signal
import socket
import sys
import time
from importlib import import_module
from typing import Any, NoReturn

from benchproof.graders.sandbox.inside import checked, judge, names, solution
from benchproof.graders.sandbox.inside.link import Link
from benchproof.graders.sandbox.inside.wire import (
    CHECKED,
    CLEAR,
    INQUEST,
    JUDGE,
    KILLED,
    NOBODY,
    READY,
    Channel,
)

# Importing these in every cell would cost more than all the rest.
_COMMON = ("bisect", "collections", "copy", "functools", "heapq", "math", "re", "string", "typing")
_INQUEST_LOOKS = 400
_WITHOUT_REAPING = os.WEXITED | os.WNOHANG | os.WNOWAIT
# Signals that no fault of a program raises.
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_CLONE_NEWNS, _CLONE_NEWPID = 0x20000, 0x20000000
_MS_NOSUID_NODEV_NOEXEC = 0xE
_PR_SET_DUMPABLE, _PR_SET_KEEPCAPS = 4, 8
_CAP_SYS_ADMIN = 1 << 21
_CAP_HEADER = (ctypes.c_uint32 * 2)(0x20080522, 0)
_CapSets = ctypes.c_uint32 * 6

_libc = ctypes.CDLL(None, use_errno=True)
_CALLS = {name: _libc[name] for name in ("capset", "mount", "prctl", "setns", "unshare")}


def _system(name: str, *arguments: object) -> None:
    if _CALLS[name](*arguments) < 0:
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")


def _keep_only(capabilities: int) -> None:
    _system("capset", _CAP_HEADER, _CapSets(capabilities, capabilities))


class Server:
    """With `reused`, it keeps the one capability that gives each cell namespaces of its own."""

    def __init__(self, control: socket.socket, settings: dict[str, Any]) -> None:
        self.control = control
        self.is_reused = settings["reused"]
        self.tmpfs = settings["tmpfs"].encode()
        self.rlimits = [(getattr(resource, k), (v, v)) for k, v in settings["rlimits"].items()]
        self.cells: list[int] = []
        # Root is exempt from the limit on processes.
        if os.getuid() == 0:
            _system("prctl", _PR_SET_KEEPCAPS, 1, 0, 0, 0)
            os.setgroups([])
            os.setresgid(NOBODY, NOBODY, NOBODY)
            os.setresuid(NOBODY, NOBODY, NOBODY)
        _keep_only(_CAP_SYS_ADMIN if self.is_reused else 0)
        # No core file, nor a crash reporter of the host's.
        _system("prctl", _PR_SET_DUMPABLE, 0, 0, 0, 0)
        self.itself = os.pidfd_open(os.getpid()) if self.is_reused else -1

    def serve(self) -> None:
        """Until the other end closes, for whatever reason. Its exit ends every process here."""
        self.control.send(READY.encode())
        while True:
            order, ends, _, _ = socket.recv_fds(self.control, 1, 2)
            if not order:
                return
            if order == CLEAR:
                self.clear()
            elif order == INQUEST:
                self.control.send((KILLED if self.first_was_killed() else READY).encode())
            else:
                self.fork(order, ends)

    def fork(self, role: bytes, ends: list[int]) -> None:
        if self.is_reused:
            _system("unshare", _CLONE_NEWPID)
        if (pid := os.fork()) == 0:
            self.run_cell(role, ends)
        self.cells.append(pid)
        if self.is_reused:
            _system("setns", self.itself, _CLONE_NEWPID)
        for end in ends:
            os.close(end)

    def clear(self) -> None:
        """A cell is process 1 of its namespace, so once it is reaped all its children are gone."""
        for pid in self.cells:
            os.kill(pid, signal.SIGKILL)
        while self.cells:
            os.waitpid(self.cells.pop(), 0)
        self.control.send(READY.encode())

    def first_was_killed(self) -> bool:
        """A cell's line closes a moment before it has ended."""
        for _ in range(_INQUEST_LOOKS):
            if ended := os.waitid(os.P_PID, self.cells[0], _WITHOUT_REAPING):
                return ended.si_code == os.CLD_KILLED and ended.si_status in _FROM_OUTSIDE
            time.sleep(0.005)
        return False

    def run_cell(self, role: bytes, ends: list[int]) -> NoReturn:
        try:
            first, *others = (Channel(socket.socket(socket.AF_UNIX, fileno=end)) for end in ends)
            try:
                self.confine()
            except (OSError, ValueError) as fault:
                first.send(str(fault))
                raise
            first.send(READY)
            if role == JUDGE:
                judge.serve(first, *others)
            else:
                (checked if role == CHECKED else solution).serve(first)
        finally:
            os._exit(1)

    def confine(self) -> None:
        self.control.close()
        # A signal to its process group would otherwise cross namespaces.
        os.setpgid(0, 0)
        if self.is_reused:
            os.close(self.itself)
            _system("unshare", _CLONE_NEWNS)
            flags = ctypes.c_ulong(_MS_NOSUID_NODEV_NOEXEC)
            _system("mount", b"tmpfs", b"/tmp", b"tmpfs", flags, self.tmpfs)
            _keep_only(0)
        os.chdir("/tmp")
        null = os.open("/dev/null", os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(null, standard)
        os.close(null)
        for which, limit in self.rlimits:
            resource.setrlimit(which, limit)
        # Tests that draw their inputs draw the same ones for every model.
        random.seed(0)


def _rehearse() -> None:
    """Python sets up its compiler, and tunes code, on first use. Each cell would do that again."""
    compile("def f(): pass", "", "exec")
    one, other = socket.socketpair()
    with one, other:
        sender, receiver = Link(Channel(one)), Link(Channel(other))
        for _ in range(10):
            sender.send(["special", ([1.0], {"a": ()})])
            receiver.receive()


def main() -> None:
    settings = json.loads(sys.argv[1])
    control = socket.socket(fileno=settings["control"])
    del sys.argv[1:]
    # bubblewrap leaves some of its descriptors open. Unlike `close`, this minds none that is not.
    for end in settings["spare"]:
        os.closerange(end, end + 1)
    # Process 1 receives only the signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for name in (*_COMMON, *settings["packages"]):
        import_module(name)
    import_module("site").setquit()
    names.BUILTINS.update(vars(builtins))
    server = Server(control, settings)
    _rehearse()
    # A collection would copy every page.
    gc.freeze()
    server.serve()
