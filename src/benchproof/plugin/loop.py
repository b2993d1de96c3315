"""The event loop that cases run on."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")


class _ThreadsThatKeepTheirCase(ThreadPoolExecutor):
    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return super().submit(partial(copy_context().run, function, *args, **kwargs))


def new_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_ThreadsThatKeepTheirCase())
    return loop


def run_until_done(loop: asyncio.AbstractEventLoop, work: Awaitable[T]) -> T:
    """As `run_until_complete`, which fails if Ctrl-C has left a request to stop queued."""
    future = asyncio.ensure_future(work, loop=loop)
    future.add_done_callback(lambda _: loop.stop())
    try:
        loop.run_forever()
        while not future.done():
            loop.run_forever()
    finally:
        if future is not work:
            future.cancel()
    return future.result()
