"""`locate`: before a question about a thing is answered, the thing must be seen and pointed at."""

import re
from dataclasses import replace

from benchproof.backends.base import Backend
from benchproof.backends.layers.layer import Inner, Layer, refuse_argument, with_prompt
from benchproof.backends.layers.replies import said
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Request
from benchproof.parsing.choice import read_choice

LOOK = "Is this visible in the image? Answer yes or no."
BOX = (
    "Where is this in the image? Give its box as [left, top, right, bottom], each on a scale "
    "from 0 to 1000 across the whole image. If it is not in the image, answer only: none"
)
TIE_BREAK = (
    "It may or may not be in the image. Say in one sentence what the image shows. Then end with "
    'the line "Final answer: yes" if you can see it, or "Final answer: no" if you cannot.'
)
_NUMBER = r"(\d{1,6}(?:\.\d{1,20})?)"
_FOUR_NUMBERS = re.compile(r"(?<![\d.])" + r"[\s,()\[\]]{1,6}".join([_NUMBER] * 4))
_NOT_THERE = re.compile(
    r"\b(?:none|null)\b|\A\W*+no\b|\bthere (?:is|are) no\b"
    r"|(?:\bnot|n't) (?:visible|present|there|shown|in the image)\b",
    re.IGNORECASE,
)


class Locate(Layer):
    name = "locate"

    def __init__(self, argument: str | None, settings: ModelSettings) -> None:
        refuse_argument(self.name, argument)

    async def chat(self, model: Inner, request: ChatRequest) -> Reply:
        if not _applies(request):
            return await model.skip(request)  # type: ignore[no-any-return]
        look, box = await model.together(
            [model.chat(_asking(request, LOOK), "look"), model.chat(_asking(request, BOX), "box")]
        )
        votes = [_says_yes(look), _gives_box(box)]
        if None in votes or votes[0] != votes[1]:
            votes.append(_says_yes(await model.chat(_asking(request, TIE_BREAK), "tie_break")))
        # Replies that cannot be read never add up to "not there", which could earn a pass.
        if votes.count(False) < 2:
            return await model.chat(request, "answer")
        model.count("absent")
        assert request.hints is not None
        return Reply(request.hints.if_absent or "")

    def foresee(self, backend: Backend, request: Request) -> list[Request]:
        assert isinstance(request, ChatRequest)
        checks = [_asking(request, each) for each in (LOOK, BOX)] if _applies(request) else []
        return [*checks, request]


def _applies(request: ChatRequest) -> bool:
    hints = request.hints
    return bool(request.images and hints and hints.subject and hints.if_absent)


def _asking(request: ChatRequest, question: str) -> ChatRequest:
    assert request.hints is not None
    asked = with_prompt(request, f"Look for: {request.hints.subject}\n{question}")
    return replace(asked, schema=None, hints=None, tools=(), max_tokens=None)


def _says_yes(reply: Reply) -> bool | None:
    answer = read_choice(said(reply), ("yes", "no"))
    return None if answer is None else answer == "yes"


def _gives_box(reply: Reply) -> bool | None:
    """The units do not matter, as only whether it has an area is used."""
    if found := _FOUR_NUMBERS.search(said(reply)):
        left, top, right, bottom = map(float, found.groups())
        if left < right and top < bottom:
            return True
        return None if any((left, top, right, bottom)) else False
    return False if _NOT_THERE.search(said(reply)) else None
