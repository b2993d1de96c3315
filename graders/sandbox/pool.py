"""The sandbox as graders see it: workers that each grade one sample at a time."""

import asyncio
import os
import platform
import shutil
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, partial
from typing import Self, cast

from benchproof.core.code_cases import Check, ProgramRun, SuspectFailure
from benchproof.core.errors import BadInput, WrongAnswer, WrongReason
from benchproof.graders.sandbox import seccomp
from benchproof.graders.sandbox.asserts import prepare, run_asserts
from benchproof.graders.sandbox.cells import Cells
from benchproof.graders.sandbox.checks import run_checks, run_program
from benchproof.graders.sandbox.inside.failures import OVERSIZED, STUMBLED, Failed
from benchproof.graders.sandbox.jail import Jail, SandboxFault
from benchproof.graders.sandbox.limits import Limits

_Work = Callable[[Cells], None]
_CONTAINER = "a Linux container with `--security-opt seccomp=unconfined`"
_BLOCKED = (
    "It needs user namespaces: check `sysctl user.max_user_namespaces`; on Ubuntu 24.04 or later "
    f"run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; or use {_CONTAINER}. "
    "If you are root in a container with one user id, run as an ordinary user"
)
_SUSPECT: dict[str, WrongReason] = {
    STUMBLED: "mismatch",
    OVERSIZED: "invalid",
    "timed out": "timed out",
}
_GOOD, _BAD = "def double(n): return n + n", "def double(n): return n * n"
_PROBE = "assert double(2) == 4\nassert double(3) == 6"


class Sandbox:
    """Raises `SandboxFault` unless a known good solution passes in it and a known bad one fails.

    A worker keeps its bubblewrap process and makes new namespaces in it for each sample. Where the
    system forbids that, or with `reuse=False`, each sample gets new bubblewrap processes.
    """

    def __init__(self, limits: Limits | None = None, *, reuse: bool = True) -> None:
        if lack := _lack():
            raise SandboxFault(lack)
        self.limits = limits or Limits()
        self.reuse = reuse
        # One more than there are cores, as a worker also waits for this process.
        self._workers = ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1, "benchproof-sandbox")
        self._kept: dict[tuple[int, bool], Jail] = {}
        self._running: set[threading.Event] = set()
        try:
            self._workers.submit(self._try_out).result()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for stop in list(self._running):
            stop.set()
        self._workers.shutdown(cancel_futures=True)
        while self._kept:
            self._kept.popitem()[1].close()

    async def run_asserts(
        self,
        sources: list[str],
        tests: str,
        entry_point: str | None = None,
        starter: str = "",
        seconds: float | None = None,
    ) -> float:
        """Raises `WrongAnswer` unless the module made of `sources` passes."""
        job = prepare(tests, entry_point, starter)
        return await self._run(partial(run_asserts, sources, tests, job), seconds)

    async def run_checks(
        self, sources: list[str], entry_point: str, checks: Sequence[Check], seconds: float
    ) -> float:
        """Raises `WrongAnswer` unless the module made of `sources` passes."""
        return await self._run(partial(run_checks, sources, entry_point, checks), seconds)

    async def run_program(self, source: str, runs: Sequence[ProgramRun], seconds: float) -> float:
        """Raises `WrongAnswer` unless the program prints what each run expects."""
        return await self._run(partial(run_program, source, runs), seconds)

    async def _run(self, work: _Work, seconds: float | None) -> float:
        """Gives how many of `seconds` the work took."""
        limits = replace(self.limits, seconds=seconds or self.limits.seconds)
        stop = threading.Event()
        self._running.add(stop)
        try:
            grading = self._workers.submit(self._grade, work, limits, stop)
            failed, spent_s = await asyncio.wrap_future(grading)
        finally:
            stop.set()
            self._running.discard(stop)
        if failed is None:
            return spent_s
        # Half of a surrogate pair could be neither printed nor stored.
        message = str(failed).encode(errors="backslashreplace").decode()
        if failed.reason == "tests":
            raise BadInput(f"the tests are at fault: {message}")
        if failed.reason == "limit":
            raise SandboxFault(f"the sandbox cannot judge this code: {message}")
        if failed.reason in _SUSPECT:
            raise SuspectFailure(_SUSPECT[failed.reason], message)
        raise WrongAnswer(cast(WrongReason, failed.reason), message)

    def _grade(
        self, work: _Work, limits: Limits, stop: threading.Event
    ) -> tuple[Failed | None, float]:
        try:
            with Cells(self._lend_jail, limits, stop) as cells:
                return cells.failure_of(work), cells.watch.spent_s
        except (OSError, SandboxFault) as fault:
            for numpy in (False, True):
                if jail := self._kept.pop((threading.get_ident(), numpy), None):
                    jail.close()
            if isinstance(fault, OSError):
                raise SandboxFault(f"the sandbox failed: {fault}") from None
            raise

    def _lend_jail(self, stack: ExitStack, numpy: bool) -> Jail:
        """Tests that import numpy get a jail that has it, which no solution enters."""
        if not self.reuse:
            return stack.enter_context(closing(Jail(self.limits, reused=False, numpy=numpy)))
        key = (threading.get_ident(), numpy)
        if key not in self._kept:
            self._kept[key] = Jail(self.limits, reused=True, numpy=numpy)
        return self._kept[key]

    def _try_out(self) -> None:
        job, stop = prepare(_PROBE, "double", ""), threading.Event()
        try:
            good, bad = [
                self._grade(partial(run_asserts, [code], _PROBE, job), self.limits, stop)[0]
                for code in (_GOOD, _BAD)
            ]
        except SandboxFault as fault:
            if not self.reuse:
                raise SandboxFault(f"{fault}. {_BLOCKED}") from None
            self.reuse = False
            return self._try_out()
        if good is not None:
            raise SandboxFault(f"a known good solution fails in the sandbox: {good}")
        if bad is None or bad.reason != "mismatch":
            raise SandboxFault(f"a known bad solution is misjudged in the sandbox: {bad}")
        return None


@cache
def sandbox_fault() -> str | None:
    """Why no code can be graded here, and how to fix that. There is no unsandboxed mode."""
    try:
        Sandbox().close()
    except SandboxFault as fault:
        return str(fault)
    return None


def _lack() -> str | None:
    if platform.system() != "Linux":
        return f"code is graded only under bubblewrap, which needs Linux: use {_CONTAINER}"
    if platform.machine() not in seccomp.MACHINES or sys.maxsize < 1 << 32:
        return f"the sandbox needs a 64-bit Python on {' or '.join(seccomp.MACHINES)}"
    if shutil.which("bwrap") is None:
        return (
            "code is graded only under bubblewrap, and `bwrap` is not on the PATH: "
            "run `sudo apt-get install bubblewrap` or `sudo dnf install bubblewrap`"
        )
    return None
