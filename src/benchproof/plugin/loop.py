"""The event loop that cases run on."""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import partial
from threading import current_thread, main_thread
from typing import Any, TypeVar

T = TypeVar("T")


class _ThreadsThatKeepTheirCase(ThreadPoolExecutor):
    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return super().submit(partial(copy_context().run, function, *args, **kwargs))


def new_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_ThreadsThatKeepTheirCase())
    return loop


@contextmanager
def outer_loop_paused() -> Iterator[None]:
    """Lets our loop run on a thread that has one already, as a notebook's does.

    Another thread would lose Ctrl-C, and whatever a model keeps for its own thread.
    """
    with ExitStack() as undo:
        if outer := asyncio._get_running_loop():
            if task := asyncio.current_task():
                asyncio._leave_task(outer, task)
                undo.callback(asyncio._enter_task, outer, task)
            asyncio._set_running_loop(None)
            undo.callback(asyncio._set_running_loop, outer)
            # Its owner's handler would leave Ctrl-C to that loop, which is not turning.
            if current_thread() is main_thread() and callable(signal.getsignal(signal.SIGINT)):
                before = signal.signal(signal.SIGINT, signal.default_int_handler)
                undo.callback(signal.signal, signal.SIGINT, before)
        yield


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
