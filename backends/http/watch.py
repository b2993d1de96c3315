"""Tells the user of a long wait, and ends streams that have stalled."""

import asyncio

from aiohttp import StreamReader

from benchproof.backends.http.faults import Stalled
from benchproof.core.notices import notice

TICK_S = 1.0
_LEAST_IDLE_S = 300
_IDLE_SHARE_OF_TIMEOUT = 1 / 6
# A slow CPU reads a prompt at about five tokens a second, and says nothing meanwhile.
_PROMPT_BYTES_PER_S = 20
_FIRST_NOTICES_S = (20, 40)
_NOTICE_EVERY_S = 120


class Watch:
    """One timer for all of a client's calls, so that a call pays only for a few assignments.

    Silence is that of the whole server: while it answers others, a quiet stream may be queued.
    Time is counted in ticks, which stand still while a test blocks the event loop.
    """

    def __init__(self, server: str, timeout: float) -> None:
        self._server = server
        self._timeout = timeout
        self._idle_s = max(_LEAST_IDLE_S, timeout * _IDLE_SHARE_OF_TIMEOUT)
        self._timer: asyncio.TimerHandle | None = None
        self._calls = self._unanswered_s = 0
        # Since the last event of any stream. Keep-alive comments are no events.
        self.silent_s = 0
        # Each open stream, with the bytes of its request for as long as it has had no event.
        self.streams: dict[StreamReader, int] = {}
        # Why a call last had to wait for another try.
        self.obstacle: str | None = None

    def __enter__(self) -> None:
        self._calls += 1
        self._timer = self._timer or asyncio.get_running_loop().call_later(TICK_S, self._tick)

    def __exit__(self, *_: object) -> None:
        self._calls -= 1
        self._unanswered_s = self.silent_s = 0
        self.obstacle = None

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _tick(self) -> None:
        self._timer = None
        if not self._calls:
            return
        self._timer = asyncio.get_running_loop().call_later(TICK_S, self._tick)
        self._unanswered_s += 1
        self.silent_s += 1
        if self.silent_s in _FIRST_NOTICES_S or self._unanswered_s % _NOTICE_EVERY_S == 0:
            self._tell()
        unread_s = sum(self.streams.values()) / _PROMPT_BYTES_PER_S
        if self.streams and self.silent_s >= self._idle_s + unread_s:
            stall = f"the stream stalled for {self.silent_s} s; if that is normal, raise --timeout"
            for stream in self.streams:
                stream.set_exception(Stalled(stall, summary=stall))
            self.silent_s = 0

    def _tell(self) -> None:
        state = "is still writing"
        if self.silent_s >= _FIRST_NOTICES_S[0]:
            state = self.obstacle or f"has sent nothing for {self.silent_s} s"
        notice(
            f"waiting for {self._server}, which {state}. "
            f"A call may take {self._timeout:g} s (--timeout)"
        )
