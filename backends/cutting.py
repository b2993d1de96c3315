"""Finds the prompts that a server cuts without saying so."""

import asyncio
import math
from collections.abc import Awaitable, Callable

from benchproof.backends.http import Refused
from benchproof.core.errors import Unsupported

# Each word of it is a token or more to any tokenizer.
_WORD = " then"
_FEW_WORDS = 8

# Asks again with this text added, and gives the prompt tokens that the server then counts.
Recount = Callable[[str], Awaitable[int | None]]


class Cuts:
    """A prompt that was cut counts no more tokens when it is made longer.

    Only a prompt longer than all that are known to be whole is tried, and it is made a quarter
    longer, so that a run needs few such calls whatever the order of its cases.
    """

    def __init__(self, *, size: int, tokens: int) -> None:
        """No server cuts a prompt of fewer characters and fewer tokens than these."""
        # A server may cut by either measure, and may keep much less than its limit.
        self._whole_size: float = size
        self._whole_tokens: float = tokens
        self._is_limit_near = False
        self._trying = asyncio.Lock()
        # What the server counted for the prompts that it cut.
        self.counts: set[int] = set()

    def is_longest(self, size: int, tokens: int) -> bool:
        return size > self._whole_size or tokens >= self._whole_tokens

    async def found_in(self, size: int, tokens: int, recount: Recount) -> bool:
        if not self.is_longest(size, tokens):
            return False
        async with self._trying:
            if not self.is_longest(size, tokens):
                return False
            if tokens in self.counts:
                return True
            if not self._is_limit_near and await self._has_room(size, tokens, recount):
                return False
            self._is_limit_near = True
            if await is_at_limit(tokens, recount):
                self.counts.add(tokens)
                return True
            self._note_whole(size, tokens + 1)
            return False

    async def _has_room(self, size: int, tokens: int, recount: Recount) -> bool:
        words = max(tokens // 4, 2 * _FEW_WORDS)
        try:
            longer = await recount(_WORD * words) or 0
        except Unsupported:
            # It refuses what is too long, and so has no need to cut.
            self._note_whole(math.inf, math.inf)
            return True
        except Refused:
            return False
        if has_grown := longer - tokens >= 0.9 * words:
            self._note_whole(size + len(_WORD) * words, longer)
        return has_grown

    def _note_whole(self, size: float, tokens: float) -> None:
        self._whole_size = max(self._whole_size, size)
        self._whole_tokens = max(self._whole_tokens, tokens)


async def is_at_limit(tokens: int, recount: Recount) -> bool:
    """Whether a few more words leave the count where it was.

    One that falls far is no sign: the server may count only what it had not cached.
    """
    try:
        longer = await recount(_WORD * _FEW_WORDS)
    except Unsupported:
        return False
    except Refused as refusal:
        if refusal.status not in (400, 413, 422):
            raise
        return False
    return longer is not None and 0 <= tokens - longer <= _FEW_WORDS
