"""What every backend offers."""

from dataclasses import dataclass

from benchproof.decisions import Decision, DecisionRequest
from benchproof.plain import JsonObject
from benchproof.questions import QUESTION_TYPES, QuestionType


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    """What a backend can attempt. None means that there is no known limit."""

    types: tuple[QuestionType, ...] = QUESTION_TYPES
    max_options: int | None = None
    # A fixed-label model answers only questions whose options are exactly these.
    labels: tuple[str, ...] | None = None
    images: bool = False
    context_tokens: int | None = None


class Backend:
    """Creating one is cheap and makes no call; `open` loads the weights or reaches the server."""

    name: str
    model: str | None = None
    is_model = True
    capabilities = Capabilities()
    # How many cases to keep in flight unless the user says.
    concurrency = 64
    # True where calls wait for one another and run as a batch.
    batches = False

    async def open(self) -> None:
        """Raises `BadInput` with the cause if the model cannot be used."""

    async def close(self) -> None:
        """Releases what `open` took, also after an `open` that failed."""

    async def decide(self, request: DecisionRequest) -> Decision:
        """Raises `CallFailed` where no answer came, and `Unsupported` where none can."""
        raise NotImplementedError

    def count_tokens(self, request: DecisionRequest) -> int | None:
        """The prompt's length, where that can be known without a call."""
        return None

    def identity(self) -> JsonObject:
        """Whatever decides the answers: weights, precision, prompt layout."""
        return {}

    def observed(self) -> JsonObject:
        """How the run went, such as the code path that ran. It may differ between equal runs."""
        return {}

    def describe(self) -> JsonObject:
        """The manifest's `backend`."""
        named = {"name": self.name, "model": self.model, "is_model": self.is_model}
        observed = self.observed()
        return named | self.identity() | ({"observed": observed} if observed else {})
