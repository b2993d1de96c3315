"""Runs a server, and makes sure that neither it nor its children outlive benchproof."""

import http.client
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import IO

from benchproof.backends.managed.log import Log
from benchproof.backends.managed.plan import HOST, Launch
from benchproof.core.errors import BadInput

_GRACE_S = 5
_POLL_S = 0.05
# It leads the server's process group, and its input ends when benchproof does, even by `kill -9`.
_GUARD = f"trap '' HUP INT TERM; read _; kill -s TERM 0; sleep {_GRACE_S}; kill -s KILL 0"


class Server:
    def __init__(self, launch: Launch, process: subprocess.Popen[bytes], log: Log) -> None:
        self.launch = launch
        self.log = log
        self.is_stopping = False
        self._process = process
        self._reader = threading.Thread(target=log.follow, args=[process.stdout], daemon=True)
        self._reader.start()

    def wait(self) -> str:
        """Blocks until the server ends, and says how it did."""
        code = self._process.wait()
        how = f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"
        hint = " (out of memory?)" if code == -signal.SIGKILL else ""
        return f"{self.launch.name} {how}{hint}"

    def log_end(self) -> str:
        # A child that is still alive holds the output open.
        self._reader.join(1)
        return self.log.tail()

    def on_death(self, report: Callable[[str], None]) -> None:
        """Calls `report` from another thread if the server ends before it is stopped."""

        def watch() -> None:
            ending = self.wait()
            if not self.is_stopping:
                report(ending)

        threading.Thread(target=watch, daemon=True).start()

    def wait_until_ready(self) -> None:
        patience = self.launch.settings.timeout
        deadline = time.monotonic() + patience
        while True:
            is_ready = _answers(self.launch.port)
            if self._process.poll() is not None:
                fault = f"{self.wait()} before it was ready"
            elif is_ready:
                return
            elif time.monotonic() > deadline:
                fault = f"{self.launch.name} was not ready in {patience:g} s: raise --timeout"
            else:
                time.sleep(_POLL_S)
                continue
            raise BadInput(f"{fault}. Its log ends:\n{self.log_end()}")

    def stop(self, group: int) -> None:
        """Asks first, and leaves it to the caller to insist."""
        self.is_stopping = True
        deadline = time.monotonic() + _GRACE_S
        _signal(group, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_S)
        # The output ends once its children have gone too.
        self._reader.join(max(deadline - time.monotonic(), 0))


@contextmanager
def running(launch: Launch, log: IO[bytes] | None) -> Iterator[Server]:
    """The server, once it is ready. Ctrl-C reaches only benchproof, which then stops it."""
    with ExitStack() as stack:
        quiet = subprocess.DEVNULL
        guard = stack.enter_context(
            subprocess.Popen(
                ["/bin/sh", "-c", _GUARD],
                stdin=subprocess.PIPE,
                stdout=quiet,
                stderr=quiet,
                env={"PATH": os.defpath},
                process_group=0,
            )
        )
        stack.callback(_signal, guard.pid, signal.SIGKILL)
        try:
            process = subprocess.Popen(
                launch.command,
                stdin=quiet,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=launch.folder,
                env=launch.environment,
                process_group=guard.pid,
            )
        except (OSError, ValueError) as fault:
            why = getattr(fault, "strerror", fault)
            raise BadInput(f"cannot start {launch.command[0]}: {why}") from None
        # In this order the next model finds the memory free, even if this server had to be killed.
        stack.callback(process.wait)
        stack.callback(process.kill)
        server = Server(launch, process, Log(launch, log))
        stack.callback(server.stop, guard.pid)
        server.wait_until_ready()
        yield server


def _signal(group: int, number: int) -> None:
    # macOS refuses to signal a group whose members have all ended.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _answers(port: int) -> bool:
    """One that is still loading says 503; one without the route says 404, and is up."""
    with closing(http.client.HTTPConnection(HOST, port, timeout=5)) as connection:
        try:
            connection.request("GET", "/health")
            status = connection.getresponse().status
        except (OSError, http.client.HTTPException):
            return False
    return status < 500 or status == http.HTTPStatus.NOT_IMPLEMENTED
