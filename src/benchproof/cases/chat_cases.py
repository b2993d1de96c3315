"""Items that are answered in free text."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from benchproof.cases.case import Case
from benchproof.chat import ChatRequest, Hints, Message, Reply
from benchproof.images import Image
from benchproof.plain import Json

# A model's side of a conversation: one reply a call.
Script = tuple[Reply, ...]
Number = int | float | Decimal | Fraction


@dataclass(frozen=True, kw_only=True, slots=True)
class ChatCase(Case):
    """`--backend=oracle` plays `right` and `--backend=decoy` plays `wrong`; no model sees them."""

    # The whole first message, with any instruction on the answer's form.
    prompt: str
    right: Script = ()
    wrong: tuple[Script, ...] = ()

    def first_request(self) -> ChatRequest:
        return ChatRequest((Message("user", self.prompt),))


@dataclass(frozen=True, kw_only=True, slots=True)
class JsonCase(ChatCase):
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


@dataclass(frozen=True, kw_only=True, slots=True)
class NumberCase(ChatCase):
    answer: Number
    # Absolute.
    tolerance: Number = 0

    def content(self) -> Json:
        return {"prompt": self.prompt, "gold": [str(self.answer), str(self.tolerance)]}


@dataclass(frozen=True, kw_only=True, slots=True)
class TextChoiceCase(ChatCase):
    options: tuple[str, ...]
    answer: str

    def content(self) -> Json:
        return {"prompt": self.prompt, "options": self.options, "gold": self.answer}
