"""Gathers the calls of concurrent cases into batches for an in-process model."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from benchproof.records.attempts import Attempt, running

Input = TypeVar("Input")
Output = TypeVar("Output")

# How long a batch waits for a case that is busy with something other than the model.
_PATIENCE_S = 2.0
# Turns of the loop after which the tasks that a body has just made have all reached the model.
_SETTLING_TURNS = 8


@dataclass(frozen=True)
class _Waiting(Generic[Input, Output]):
    attempt: Attempt | None
    input: Input
    future: "asyncio.Future[Output]"


class Batcher(Generic[Input, Output]):
    """A batch starts when every running case waits for it, and is in collection order.

    So its members do not depend on timing, and the same command gives the same numbers.
    `compute` yields results by index as they are ready, so finished cases are saved early.
    """

    def __init__(
        self, compute: Callable[[Sequence[Input]], Iterable[dict[int, Output | Exception]]]
    ) -> None:
        self._compute = compute
        self._waiting: list[_Waiting[Input, Output]] = []
        self._worker: asyncio.Task[None] | None = None
        self._patience_s = _PATIENCE_S

    async def submit(self, input: Input) -> Output:
        loop = asyncio.get_running_loop()
        future: asyncio.Future[Output] = loop.create_future()
        self._waiting.append(_Waiting(running.attempt(), input, future))
        if self._worker is None or self._worker.done():
            self._worker = loop.create_task(self._work())
        return await future

    async def close(self) -> None:
        if self._worker is not None:
            self._worker.cancel()
            await asyncio.gather(self._worker, return_exceptions=True)

    async def _work(self) -> None:
        while self._waiting:
            await self._wait_for_everyone()
            batch = [waiting for waiting in self._waiting if not waiting.future.done()]
            batch.sort(key=lambda waiting: waiting.attempt.position if waiting.attempt else 0)
            self._waiting = []
            try:
                for results in self._compute([waiting.input for waiting in batch]):
                    for index, result in results.items():
                        _deliver(batch[index].future, result)
                    await _settle()
                    if all(waiting.future.done() for waiting in batch):
                        break
            except Exception as fault:
                for waiting in batch:
                    _deliver(waiting.future, fault)

    async def _wait_for_everyone(self) -> None:
        deadline = time.monotonic() + self._patience_s
        while True:
            await _settle()
            present = {waiting.attempt for waiting in self._waiting if waiting.attempt}
            absent = next(iter(present)).cohort - present if present else set()
            if all(attempt.is_queued for attempt in absent):
                return
            if any(attempt.is_working for attempt in absent):
                deadline = time.monotonic() + self._patience_s
            elif time.monotonic() >= deadline:
                # The cases wait for one another, as behind a lock; waiting again cannot help.
                self._patience_s = 0
                return
            await asyncio.sleep(0.001)


def like_lengths(lengths: Mapping[int, int], budget: int) -> Iterator[list[int]]:
    """The keys in groups of like length, so that little is padding, of about `budget` tokens."""
    group: list[int] = []
    for index in sorted(lengths, key=lengths.__getitem__):
        if group and lengths[index] * (len(group) + 1) > budget:
            yield group
            group = []
        group.append(index)
    if group:
        yield group


async def _settle() -> None:
    for _ in range(_SETTLING_TURNS):
        await asyncio.sleep(0)


def _deliver(future: "asyncio.Future[Output]", result: Output | Exception) -> None:
    if future.done():
        return
    if isinstance(result, Exception):
        future.set_exception(result)
    else:
        future.set_result(result)
