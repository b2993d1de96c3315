"""Awaits what belongs to the other process. It runs as a task there, and is asked after."""

from asyncio import (
    AbstractEventLoop,
    CancelledError,
    Event,
    Handle,
    Task,
    _get_running_loop,
    _set_running_loop,
    get_running_loop,
    new_event_loop,
)
from collections.abc import Awaitable, Callable
from itertools import count
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from benchproof.graders.sandbox.inside.link import Link

_PAUSE_S = 0.001
_STEPS_A_TURN = 8


class Loops:
    def __init__(self, link: "Link") -> None:
        self.operations: dict[str, Callable[..., object]] = {
            "start": self._start,
            "turn": self._turn,
            "cancel": lambda number: self._tasks[number].cancel(),
            "result": lambda number: self._tasks.pop(number).result(),
        }
        self._link = link
        # For the other side's tasks, when no loop runs on this one.
        self._spare = new_event_loop()
        self._tasks: dict[int, Task[Any]] = {}
        self._numbers = count()
        self._ended: list[int] = []
        self._waiting: dict[int, Event] = {}
        self._next_turn: Handle | None = None
        self._turning: AbstractEventLoop | None = None

    def coroutine(self, number: int) -> Awaitable[Any]:
        """A real coroutine, since asyncio drives one by hand."""

        async def of_the_other_process() -> Any:
            return await self.wait(self._link.objects.borrowed[number])

        return of_the_other_process()

    async def wait(self, awaitable: object) -> Any:
        if _get_running_loop() is None:
            self._link.note_limit("a coroutine was run without asyncio")
        number = self._link.ask("loop", "start", awaitable)
        ended = self._waiting[number] = Event()
        self.keep_turning()
        while not ended.is_set():
            try:
                await ended.wait()
            except CancelledError:
                self._link.ask("loop", "cancel", number)
                self.keep_turning()
        return self._link.outcome(awaitable, number)

    def keep_turning(self, pause: float = 0) -> None:
        """For as long as this loop runs, since the other side may have tasks in the background."""
        if self._next_turn:
            self._next_turn.cancel()
        self._turning = loop = get_running_loop()
        self._next_turn = loop.call_later(pause, self._give_turn)

    def _give_turn(self) -> None:
        for number in self._link.ask("loop", "turn"):
            if ended := self._waiting.pop(number, None):
                ended.set()
        self.keep_turning(_PAUSE_S)

    def is_running(self) -> bool:
        """Asked before each message, so the other side gets turns from a loop's first one on."""
        loop = _get_running_loop()
        if loop not in (None, self._turning):
            self.keep_turning()
        return loop is not None

    def pose_as_running(self, is_running: bool) -> None:
        """A plain function that the other side calls from a coroutine may start tasks."""
        if self._is_idle():
            _set_running_loop(self._spare if is_running else None)

    def _is_idle(self) -> bool:
        return _get_running_loop() in (None, self._spare) and not self._spare.is_running()

    def _start(self, awaitable: Awaitable[Any]) -> int:
        async def run() -> Any:
            return await awaitable

        loop: AbstractEventLoop = _get_running_loop() or self._spare
        number = next(self._numbers)
        self._tasks[number] = loop.create_task(run())
        self._tasks[number].add_done_callback(lambda _: self._ended.append(number))
        return number

    def _turn(self) -> tuple[int, ...]:
        if self._is_idle():
            posing = _get_running_loop()
            _set_running_loop(None)
            for _ in range(_STEPS_A_TURN):
                self._spare.call_soon(self._spare.stop)
                self._spare.run_forever()
            _set_running_loop(posing)
        ended, self._ended[:] = tuple(self._ended), []
        return ended
