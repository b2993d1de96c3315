"""What every test of the documents family shares: its kind of case, and how it is generated."""

import json
import random
from dataclasses import dataclass

from benchproof.cases.chat_cases import ChatCase, Script
from benchproof.chat import ChatRequest, Hints, Message, Reply
from benchproof.images import Image
from benchproof.plain import Json, derive_seed
from benchproof.settings import RunSettings


@dataclass(frozen=True, kw_only=True, slots=True)
class DocumentCase(ChatCase):
    """The prompt asks for JSON. Its schema is only a hint, so a bare model gets no help with it."""

    gold: Json
    hints: Hints
    images: tuple[Image, ...] = ()
    max_tokens: int | None = None

    def first_request(self) -> ChatRequest:
        message = Message("user", self.prompt, self.images)
        return ChatRequest((message,), max_tokens=self.max_tokens, hints=self.hints)

    def content(self) -> Json:
        return {"prompt": self.prompt, "images": [i.sha256 for i in self.images], "gold": self.gold}

    def grade(self, reply: Reply) -> None:
        """Calls the test's grader."""
        raise NotImplementedError


def script(answer: Json) -> Script:
    """A case's `right`, or one of its `wrong`."""
    return (Reply(json.dumps(answer, ensure_ascii=False)),)


def dice(settings: RunSettings, *item: Json) -> random.Random:
    """One item's own generator, so that a larger size adds items and changes none."""
    return random.Random(derive_seed("documents", settings.seed, settings.documents_split, *item))
