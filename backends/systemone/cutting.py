"""Finds where a server cuts a long state without saying so."""

import re
from collections.abc import Iterable
from dataclasses import replace

from benchproof.backends.http import Refused
from benchproof.backends.systemone.bodies import TRIAL
from benchproof.backends.systemone.dialects import Dialect, ImageForm
from benchproof.backends.systemone.endpoint import Endpoint
from benchproof.decisions import Decision, DecisionRequest
from benchproof.errors import Unsupported
from benchproof.plain import as_text

# No model's window is so small that it would cut a text of fewer bytes.
_ALWAYS_FITS = 256
_PADDING = " And then one more sentence follows." * 4


async def find_danger_line(
    endpoint: Endpoint, dialect: Dialect, requests: Iterable[DecisionRequest], trial: Decision
) -> int | None:
    """The token count from which a prompt may have been cut; None if the longest one is not."""
    counted = trial.trace.prompt_tokens
    if dialect.admits_overflow or counted is None:
        return None
    texts = (f"{as_text(each.question.wire())}\n{as_text(each.state)}" for each in requests)
    longest = replace(TRIAL, state=max(texts, key=_size, default=""))
    if _size(longest.state) < _ALWAYS_FITS:
        return None
    try:
        tokens = (await endpoint.ask(longest, dialect)).trace.prompt_tokens or 0
        # A count that never moves, not even from the trial's, is no count.
        if tokens > counted and await was_cut(endpoint, dialect, longest, tokens):
            # The limit may be on the state alone, and another question may be shorter.
            return tokens - counted
    except (Unsupported, Refused):
        # It does not cut in silence, and the long cases will hear the same from it.
        pass
    return None


async def was_cut(
    endpoint: Endpoint,
    dialect: Dialect,
    request: DecisionRequest,
    tokens: int,
    form: ImageForm | None = None,
) -> bool:
    """A state that was cut counts no more tokens when it is made longer."""
    state = request.state
    longer = replace(
        request, state=state + _PADDING if isinstance(state, str) else [state, _PADDING]
    )
    return (await endpoint.ask(longer, dialect, form)).trace.prompt_tokens == tokens


def fewest_tokens(text: str) -> int:
    """Words and runs of punctuation, which a subword tokenizer splits but does not join."""
    return len(re.findall(r"\w+|[^\w\s']+", text))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
