"""Items that are answered in free text."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from benchproof.core.cases import Case
from benchproof.core.chat import ChatRequest, Hints, Message, Reply, Tool
from benchproof.core.images import Image
from benchproof.core.json_types import Json, JsonObject

# A model's side of a conversation: one reply a call.
Script = tuple[Reply, ...]
Number = int | float | Decimal | Fraction


@dataclass(frozen=True, kw_only=True, slots=True)
class ChatCase(Case):
    """`--backend=oracle` plays `right` and `--backend=decoy` plays `wrong`; no model sees them."""

    # The whole message that asks, with any instruction on the answer's form.
    prompt: str
    images: tuple[Image, ...] = ()
    # What is sent before it: a system prompt, and the turns of a conversation.
    earlier: tuple[Message, ...] = ()
    # Solved examples from `--shots`. They follow any system prompt, and are not hashed.
    shots: tuple[Message, ...] = ()
    right: Script = ()
    wrong: tuple[Script, ...] = ()

    def first_request(self) -> ChatRequest:
        return ChatRequest(self.messages)

    @property
    def messages(self) -> tuple[Message, ...]:
        turns = (*self.earlier, Message("user", self.prompt, self.images))
        first = next(at for at, turn in enumerate(turns) if turn.role != "system")
        return (*turns[:first], *self.shots, *turns[first:])

    def framing(self) -> JsonObject:
        """For `content`. It adds nothing to the hash of a bare prompt."""
        parts = {
            "earlier": [[turn.role, turn.content] for turn in self.earlier],
            "images": [image.sha256 for image in self.images],
        }
        return {name: part for name, part in parts.items() if part}


@dataclass(frozen=True, kw_only=True, slots=True)
class JsonCase(ChatCase):
    """The prompt asks for JSON. Its schema is only a hint, so a bare model gets no help with it."""

    gold: Json
    hints: Hints
    max_tokens: int | None = None

    def first_request(self) -> ChatRequest:
        return ChatRequest(self.messages, max_tokens=self.max_tokens, hints=self.hints)

    def content(self) -> Json:
        return {"prompt": self.prompt, "images": [], "gold": self.gold} | self.framing()


@dataclass(frozen=True, kw_only=True, slots=True)
class NumberCase(ChatCase):
    answer: Number
    # Absolute.
    tolerance: Number = 0

    def content(self) -> Json:
        gold = [str(self.answer), str(self.tolerance)]
        return {"prompt": self.prompt, "gold": gold} | self.framing()


@dataclass(frozen=True, kw_only=True, slots=True)
class TextChoiceCase(ChatCase):
    options: tuple[str, ...]
    answer: str
    # What each option stands for, where the options are labels. The prompt shows them.
    texts: tuple[str, ...] = ()

    @property
    def choices(self) -> tuple[str, ...] | dict[str, str]:
        """The options as `assert_option` takes them: with their texts, if they have any."""
        return dict(zip(self.options, self.texts, strict=True)) if self.texts else self.options

    def content(self) -> Json:
        return {
            "prompt": self.prompt,
            "options": self.options,
            "gold": self.answer,
        } | self.framing()


@dataclass(frozen=True, kw_only=True, slots=True)
class CheckedCase(ChatCase):
    """A user's own prompt, whose reply must pass every check."""

    # By the keys of a case file. `answer`, `contains`, `not_contains` and `regex` hold lists.
    checks: JsonObject
    tools: tuple[Tool, ...] = ()
    # Where the row's `answer` is a number or an option, and so not among the `checks`.
    marked: NumberCase | TextChoiceCase | None = None

    def first_request(self) -> ChatRequest:
        hints = Hints(schema=self.checks["schema"]) if "schema" in self.checks else None
        return ChatRequest(self.messages, self.tools, hints=hints)

    def content(self) -> Json:
        asked = self.marked.content() if self.marked else {"prompt": self.prompt, "gold": None}
        gold, tools = [asked["gold"], self.checks], [tool.wire() for tool in self.tools]
        return asked | {"gold": gold, "tools": tools} | self.framing()
