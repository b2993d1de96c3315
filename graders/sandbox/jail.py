"""One bubblewrap process, and the server in it."""

import json
import os
import platform
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from benchproof.core.errors import CallFailed
from benchproof.graders.sandbox import command, seccomp
from benchproof.graders.sandbox.inside.wire import CLEAR, INQUEST, KILLED, NOBODY, READY
from benchproof.graders.sandbox.limits import Limits

_PATIENCE_S = 120


class SandboxFault(CallFailed):
    """The sandbox itself failed, which says nothing about the code that it was given."""


class Jail:
    """If `reused` it serves one sample after another; if not, it may hold only one cell, once.

    bubblewrap dies with the thread that started it, so a jail belongs to that thread.
    """

    def __init__(self, limits: Limits, *, reused: bool, numpy: bool = False) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._control.settimeout(_PATIENCE_S)
        self._process: subprocess.Popen[bytes] | None = None
        with self._talking():
            with theirs:
                self._start(limits, theirs.fileno(), reused, numpy)
            self._await_ready()

    def _start(self, limits: Limits, control: int, reused: bool, numpy: bool) -> None:
        as_root = os.getuid() == 0
        ours, theirs = socket.socketpair()
        gate, their_gate = socket.socketpair()
        with ExitStack() as stack:
            rules = stack.enter_context(tempfile.TemporaryFile(buffering=0))
            for end in (ours, theirs, gate, their_gate):
                stack.enter_context(end)
            rules.write(seccomp.program(platform.machine()))
            rules.seek(0)
            passed = {"--seccomp": rules.fileno(), "--info-fd": theirs.fileno()}
            if as_root:
                passed["--userns-block-fd"] = their_gate.fileno()
            self._process = subprocess.Popen(
                [
                    shutil.which("bwrap") or "bwrap",
                    *command.options(limits, reused=reused, as_root=as_root, numpy=numpy),
                    *(word for option, fd in passed.items() for word in (option, str(fd))),
                    *command.program(
                        limits, control, list(passed.values()), reused=reused, numpy=numpy
                    ),
                ],
                # `--clearenv` would leave the variables in bubblewrap's own memory.
                env={},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                pass_fds=[control, *passed.values()],
                start_new_session=True,
            )
            theirs.close()
            ours.settimeout(_PATIENCE_S)
            # Every process in the jail stays in this session.
            self.session = self._process.pid
            self.server: int = json.load(stack.enter_context(ours.makefile()))["child-pid"]
            if as_root:
                _map_nobody(self.server)
                gate.send(b"\n")

    def fork(self, role: bytes, *ends: socket.socket) -> None:
        with self._talking():
            socket.send_fds(self._control, [role], [end.fileno() for end in ends])

    def clear(self) -> None:
        """Ends its cells. It raises if the server has died, which would have ended them early."""
        with self._talking():
            self._control.send(CLEAR)
            self._await_ready()

    def first_was_killed(self) -> bool:
        """Whether its first cell, whose line has closed, was killed from outside."""
        with self._talking():
            self._control.send(INQUEST)
            return self._control.recv(16) == KILLED.encode()

    def close(self) -> str | None:
        """On return, no process of it is left. It gives the last line of their errors, once."""
        self._control.close()
        if self._process is not None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_PATIENCE_S)
            self._process.kill()
            self._process.wait()
        if self._errors.closed:
            return None
        with self._errors:
            self._errors.seek(0)
            return self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]

    def _await_ready(self) -> None:
        if self._control.recv(16) != READY.encode():
            raise ConnectionResetError("its server has ended")

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as cause:
            raise SandboxFault(f"the sandbox failed: {self.close() or cause}") from None


def _map_nobody(pid: int) -> None:
    """bubblewrap maps one user. Root needs two: itself to reach the files, and one to become."""
    for name in ("uid_map", "gid_map"):
        own = os.getuid() if name == "uid_map" else os.getgid()
        Path(f"/proc/{pid}/{name}").write_text(f"{own} {own} 1\n{NOBODY} {NOBODY} 1\n")
