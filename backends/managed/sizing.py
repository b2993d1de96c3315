"""How much context a server needs for the selected cases, judged before it has a tokenizer."""

import json
import math
import re
from collections.abc import Iterable

from benchproof.core.cases import Case
from benchproof.core.chat import ChatRequest
from benchproof.core.completions import CompletionRequest, LikelihoodRequest
from benchproof.core.predictions import PredictionRequest
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import TimedCase

_STEP = 1024
# What a chat template and a decision's layout add to a prompt.
_TEMPLATE = 1024
_IMAGE = 4096
# A model that reads an image at its own size spends a token on each square of this side.
_PATCH_PIXELS = 28
_LABEL = 64
# A turn leaves its reply, without the thinking, and what answers it.
_EARLIER_REPLY, _ANSWER_TO_IT = 4096, 1024
_UNFORESEEN_PROMPT = 4096
# Up to this length a text gets a token for each byte, which no tokenizer exceeds.
_SHORT_TEXT = 2048
_PROSE = re.compile(rb"[a-z ]{4,}")

_MOST_SLOTS = 4
# Unless asked for, further slots are added only while all of them fit in this many tokens.
_POOL = 32768


def context_for(cases: Iterable[Case | None], settings: ModelSettings) -> int:
    """Tokens for the longest conversation, generously. None is a test whose prompts are unknown."""
    longest = max((_tokens(case, settings) for case in cases), default=0)
    return -(-longest // _STEP) * _STEP


def crowd_for(cases: Iterable[Case | None], settings: ModelSettings) -> tuple[int, int]:
    """The most calls that one case makes at once, and the context of each of those."""
    crowds = [case for case in cases if isinstance(case, TimedCase) and case.at_once > 1]
    return max((case.at_once for case in crowds), default=1), context_for(crowds, settings)


def slots_for(context: int, pool: int | None = None) -> int:
    return max(1, min(_MOST_SLOTS, (pool or _POOL) // context))


def text_tokens(text: str) -> int:
    """Prose has four bytes or more to a token; digits, signs and other scripts can have one."""
    data = text.encode(errors="replace")
    dense = len(_PROSE.sub(b"", data))
    return max(dense + (len(data) - dense) // 3, min(len(data), _SHORT_TEXT))


def _tokens(case: Case | None, settings: ModelSettings) -> int:
    if case is None:
        return _UNFORESEEN_PROMPT + settings.max_tokens
    if isinstance(case, TimedCase) and case.tokens:
        return case.tokens
    request = case.first_request()
    text = json.dumps(request.record(), ensure_ascii=False, default=str)
    images = _image_tokens(settings) * len(request.images) if request.images else 0
    prompt = _TEMPLATE + text_tokens(text) + images
    if isinstance(request, LikelihoodRequest):
        return prompt
    if isinstance(request, PredictionRequest):
        return prompt + request.length
    if isinstance(request, CompletionRequest):
        return prompt + request.settled(settings).max_tokens
    if not isinstance(request, ChatRequest):
        # Decisions carry no history. But a model that thinks even when asked not to is read by
        # label, and would be scored as cut off if it had no room.
        may_write = settings.decide_by != "logprobs" and settings.backend != "systemone"
        return prompt + (settings.max_tokens if may_write else _LABEL)
    reply = settings.output_limit(request.max_tokens)
    earlier = 0 if isinstance(case, TimedCase) else case.turns - 1
    history = earlier * (min(reply, _EARLIER_REPLY) + _ANSWER_TO_IT + images)
    return prompt + history + reply


def _image_tokens(settings: ModelSettings) -> int:
    if not settings.layer:
        return _IMAGE
    from benchproof.backends.layers.choosing import enlarged_side

    return max(_IMAGE, math.ceil(enlarged_side(settings) / _PATCH_PIXELS) ** 2)
