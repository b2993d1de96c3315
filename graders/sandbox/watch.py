"""Holds a sample to its totals of time and memory, from outside, through the host's /proc."""

import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from benchproof.graders.sandbox.inside.failures import OVERSIZED, Failed
from benchproof.graders.sandbox.jail import Jail, SandboxFault
from benchproof.graders.sandbox.limits import MAX_FILES, Limits

TICK_S = 0.025
# Children that nobody waits for take their CPU time with them, so the clock has the last word.
_CLOCK_FACTOR = 30
_MEMORY = re.compile(rb"^Vm(?:RSS|Swap|PTE):\s*(\d+)", re.MULTILINE)
_BUSY = re.compile(rb"^State:\s*[RD]", re.MULTILINE)
_STOPPED = re.compile(rb"^State:\s*T", re.MULTILINE)


@dataclass(frozen=True)
class _Usage:
    cpu_s: float
    memory_kb: int
    # It is computing, or would be if a core were free.
    is_busy: bool
    is_stopped: bool


class Watch:
    def __init__(self, limits: Limits, stop: threading.Event) -> None:
        self.jails: list[Jail] = []
        self.seconds = limits.seconds
        self.spent_s = 0.0
        self._limits = limits
        self._stop = stop
        self._last = time.monotonic()
        self._asleep_s = self._clock_s = 0.0

    def tick(self, is_awaited: bool) -> None:
        """Raises at a limit. Most samples have ended before its first look."""
        now = time.monotonic()
        if now - self._last < TICK_S:
            return
        # A long gap is this process being held up, and says nothing about the sample.
        passed, self._last = min(now - self._last, 4 * TICK_S), now
        if self._stop.is_set():
            raise SandboxFault("the grading was stopped")
        servers = {pid for jail in self.jails for pid in (jail.session, jail.server)}
        everyone = dict(_usages({jail.session for jail in self.jails}))
        sample = [usage for pid, usage in everyone.items() if pid not in servers]
        if sum(usage.memory_kb for usage in sample) > self._limits.memory_mb * 1024:
            raise Failed(OVERSIZED, f"the code used over {self._limits.memory_mb} MiB of memory")
        if any(_count_files(jail) > MAX_FILES for jail in self.jails):
            raise Failed("invalid", f"the code made over {MAX_FILES} files")
        self._clock_s += passed
        # A sample that waits for this process to send its next call is not asleep.
        if is_awaited and not any(usage.is_busy for usage in everyone.values()):
            self._asleep_s += passed
        self.spent_s = max(self.spent_s, self._asleep_s + sum(usage.cpu_s for usage in sample))
        if max(self.spent_s, self._clock_s / _CLOCK_FACTOR) > self.seconds:
            if any(usage.is_stopped for usage in sample):
                raise Failed("sandbox", "a process was stopped by a signal until its time ran out")
            raise Failed("timed out", f"the code ran for over {self._limits.seconds:.4g} s")


def _usages(sessions: set[int]) -> Iterator[tuple[int, _Usage]]:
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(ProcessLookupError, FileNotFoundError, PermissionError):
            if os.getsid(pid) in sessions:
                yield pid, _usage(Path(f"/proc/{pid}"))


def _usage(process: Path) -> _Usage:
    # After its name, which may hold anything: its own CPU time, then that of reaped children.
    ticks = (process / "stat").read_bytes().rpartition(b")")[2].split()[11:15]
    threads = []
    for thread in (process / "task").iterdir():
        with suppress(ProcessLookupError, FileNotFoundError):
            threads.append((thread / "status").read_bytes())
    return _Usage(
        sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"),
        max((sum(map(int, _MEMORY.findall(status))) for status in threads), default=0),
        any(map(_BUSY.search, threads)),
        any(map(_STOPPED.search, threads)),
    )


def _count_files(jail: Jail) -> int:
    """For the /tmp of a jail that is used once, on which bubblewrap can set no such limit."""
    try:
        disk = os.statvfs(f"/proc/{jail.server}/root/tmp")
    except OSError as fault:
        raise SandboxFault(f"the sandbox cannot be watched: {fault}") from None
    return disk.f_files - disk.f_ffree
