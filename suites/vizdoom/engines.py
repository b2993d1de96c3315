"""Lends episodes their engines: a bounded number at once, each in a process of its own."""

import asyncio
import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from multiprocessing import Pipe
from typing import NamedTuple, TypeVar

from benchproof.core.errors import BenchError
from benchproof.records.attempts import Attempt
from benchproof.suites.vizdoom.protocol import Scenario, View

T = TypeVar("T")

# Each takes 3.4 MB of shared memory, of which a container has 64 MB by default.
MAX_ENGINES = 16
_ANSWER_S = 120
_GRACE_S = 10


class EngineFailed(BenchError):
    """The episode is an `error`, and has no score."""


async def off_the_loop(attempt: Attempt, work: Callable[[], T]) -> T:
    """The next batch waits for it, so a batch's members do not depend on the machine's speed."""
    attempt.is_working = True
    try:
        return await asyncio.to_thread(work)
    finally:
        attempt.is_working = False


class Engine:
    """The process of `game.py`. Ctrl-C does not reach it; it ends when the connection does."""

    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            program = [sys.executable, "-P", "-m", "benchproof.suites.vizdoom.game"]
            self._process = subprocess.Popen(
                [*program, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    async def start(self, attempt: Attempt, scenario: Scenario, seed: int, frames: bool) -> View:
        view = await off_the_loop(attempt, lambda: self._ask((scenario, seed, frames)))
        assert view is not None
        return view

    async def act(self, attempt: Attempt, action: str | None) -> View | None:
        """The next view, or None once the game is over. No action ends it."""
        return await off_the_loop(attempt, lambda: self._ask(action))

    def hang_up(self) -> None:
        self._connection.close()

    def close(self) -> None:
        self.hang_up()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_S)
        if self._process.returncode != 0:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def _ask(self, message: object) -> View | None:
        answer: View | str | None = f"it did not answer in {_ANSWER_S} s"
        try:
            self._connection.send(message)
            if self._connection.poll(_ANSWER_S):
                answer = self._connection.recv()
        except (EOFError, OSError):
            answer = "its process ended"
        if isinstance(answer, str):
            raise EngineFailed(f"the ViZDoom engine failed ({answer}); --resume plays it again")
        return answer


class _Turn(NamedTuple):
    attempt: Attempt
    wave: Hashable
    admitted: asyncio.Event


class Engines:
    """Episodes start in the order that they ask, and only beside episodes of the same wave."""

    def __init__(self, most: int = MAX_ENGINES) -> None:
        self._most = most
        self._queue: deque[_Turn] = deque()
        self._playing: list[_Turn] = []
        self._idle: list[Engine] = []
        self._all: set[Engine] = set()

    @asynccontextmanager
    async def lend(self, attempt: Attempt, wave: Hashable) -> AsyncIterator[Engine]:
        turn = _Turn(attempt, wave, asyncio.Event())
        attempt.is_queued = True
        self._queue.append(turn)
        try:
            self._admit()
            await turn.admitted.wait()
            engine = self._idle.pop() if self._idle else Engine()
            self._all.add(engine)
            try:
                yield engine
                await engine.act(attempt, None)
            except BaseException:
                # It may still owe an answer, which the next episode would take for its own.
                engine.close()
                self._all.discard(engine)
                raise
            self._idle.append(engine)
        finally:
            (self._playing if turn.admitted.is_set() else self._queue).remove(turn)
            self._admit()

    def close(self) -> None:
        for engine in self._all:
            engine.hang_up()
        while self._all:
            self._all.pop().close()

    def _admit(self) -> None:
        """It happens at once, so that no batch can start between one episode and the next."""
        while self._queue and len(self._playing) < self._most:
            if self._playing and self._playing[0].wave != self._queue[0].wave:
                return
            turn = self._queue.popleft()
            self._playing.append(turn)
            turn.attempt.is_queued = False
            turn.admitted.set()
