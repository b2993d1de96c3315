"""Gives a function that takes a whole batch the calls of many cases at once."""

import asyncio
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from benchproof.backends.batching import Batcher
from benchproof.backends.custom.calling import Function, call, crashes_as, within
from benchproof.core.errors import BenchError, CallFailed
from benchproof.core.json_types import JsonObject

BATCH_SIZE = 256
# The function gets a list of these, with one for each item. All else is the same for a batch.
_OF_EACH = ("images", "seeds")


@dataclass(frozen=True)
class _Call:
    function: Function
    arguments: tuple[object, ...]
    keywords: JsonObject
    item: object = field(compare=False)
    own: JsonObject = field(compare=False)


class Batches:
    def __init__(self, name: str, timeout: float | None) -> None:
        self._name, self._timeout = name, timeout
        self._batcher: Batcher[_Call, tuple[asyncio.Task[list[Any]], int]] = Batcher(self._start)
        self._running: set[asyncio.Task[list[Any]]] = set()
        self._turn = asyncio.Lock()

    async def call(self, function: Function, item: object, *arguments: object, **given: Any) -> Any:
        """As `calling.call`, but `function` gets `item` in a list, with those of other cases."""
        own = {name: given.pop(name) for name in _OF_EACH if name in given}
        batch, place = await self._batcher.submit(_Call(function, arguments, given, item, own))
        result = (batch.result() if batch.done() else await asyncio.shield(batch))[place]
        if isinstance(result, BenchError):
            raise result
        return result

    async def close(self) -> None:
        await self._batcher.close()
        for batch in self._running:
            batch.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _start(self, calls: Sequence[_Call]) -> Iterator[dict[int, Any]]:
        """A batcher cannot await, so each case is handed the task of its batch."""
        waiting = dict(enumerate(calls))
        while waiting:
            first = next(iter(waiting.values()))
            alike = [index for index, each in waiting.items() if each == first]
            batch = asyncio.create_task(self._answers([waiting.pop(index) for index in alike]))
            self._running.add(batch)
            batch.add_done_callback(self._running.discard)
            yield {index: (batch, place) for place, index in enumerate(alike)}

    async def _answers(self, calls: list[_Call]) -> list[Any]:
        """A batch that raises is halved, until the fault falls only on the cases that cause it."""
        first = calls[0]
        own = {name: [each.own[name] for each in calls] for name in first.own}
        try:
            async with self._turn, within(self._timeout):
                try:
                    with crashes_as(CallFailed, f"{self._name} failed"):
                        items = [each.item for each in calls]
                        given = await call(
                            first.function, items, *first.arguments, **first.keywords, **own
                        )
                        results = _as_list(given)
                except BenchError as fault:
                    if len(calls) == 1:
                        return [fault]
                else:
                    if results is None or len(results) != len(calls):
                        raise CallFailed(
                            f"{self._name} returned {reprlib.repr(given)} for a batch of "
                            f"{len(calls)}: return a list with an answer for each, in their order"
                        )
                    return results
        except CallFailed as fault:
            return [CallFailed(str(fault)) for _ in calls]
        half = len(calls) // 2
        return [*await self._answers(calls[:half]), *await self._answers(calls[half:])]


def _as_list(given: Any) -> list[Any] | None:
    if hasattr(given, "iterrows"):
        return [row for _, row in given.iterrows()]
    is_ordered = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping | Set)
    return list(given) if is_ordered else None
