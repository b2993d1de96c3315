"""The `predict` verb: the likeliest tokens at each position of a reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from benchproof.core.chat import Reply
from benchproof.core.completions import Prompt, recorded
from benchproof.core.errors import CallFailed
from benchproof.core.images import Image
from benchproof.core.json_types import JsonObject, digest
from benchproof.core.trace import Trace

# An id, or the token's text where a server tells no ids.
Token = int | str
# The longest list that most servers give. No token further down needs a spelling.
USUAL_LIST = 20


@dataclass(frozen=True)
class PredictionRequest:
    """The model writes `length` tokens greedily. With 0 it only tokenises the prompt."""

    verb: ClassVar[Literal["predict"]] = "predict"
    images: ClassVar[tuple[Image, ...]] = ()

    prompt: Prompt
    length: int
    # The length of each position's list, if the backend gives so many.
    listed: int = USUAL_LIST
    # Only for a backend that has given a `context`: it reads these ids in place of the prompt's,
    # and is held to these in place of its own reply.
    context: tuple[int, ...] = ()
    held: tuple[int, ...] = ()
    # Ask as any client would, with a temperature of 0 and the server's other defaults left on.
    is_plain: bool = False
    seed: int = 0

    def record(self) -> JsonObject:
        given = {
            "context_sha256": self.context and digest(self.context),
            "held": list(self.held),
            "is_plain": self.is_plain,
        }
        own = {name: value for name, value in given.items() if value}
        return recorded("prompt", self.prompt) | {"max_tokens": self.length} | own


class Step(NamedTuple):
    # What was written or held here.
    token: Token
    # Log-probabilities before any sampling setting, the likeliest first.
    listed: Mapping[Token, float]


@dataclass(frozen=True, kw_only=True)
class Predictions:
    # What it wrote, with any thinking. None where it was held, or had nothing to write.
    text: str | None = None
    has_ended: bool = False
    # Empty where the backend gives no probabilities.
    steps: tuple[Step, ...] = ()
    # The ids that it read, and their text. Empty where it cannot be held to ids.
    context: tuple[int, ...] = ()
    rendered: str = ""
    # The text of the ids that it wrote or ranked high. A control token has none.
    spellings: Mapping[int, str] = field(default_factory=dict)
    # How many written tokens were not the likeliest, where that is known.
    overruled: int | None = None
    trace: Trace = Trace()

    @classmethod
    def of_reply(cls, reply: Reply) -> "Predictions":
        reply = reply.gradable()
        text = " ".join(filter(None, [reply.reasoning, reply.text]))
        return cls(text=text, has_ended=not reply.cut_off, trace=reply.trace)

    def gradable(self, request: PredictionRequest) -> "Predictions":
        if request.held and len(self.steps) != len(request.held):
            raise CallFailed(f"{len(self.steps)} positions came for {len(request.held)} tokens")
        return self

    def record(self) -> JsonObject:
        """The lists would take megabytes. A suite keeps what it makes of them."""
        return {"reply": self.text}


def is_spelt(text: str) -> bool:
    """False for a control token or a part of a character, which its text does not identify."""
    return bool(text) and "\ufffd" not in text
