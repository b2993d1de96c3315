"""What every backend offers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.completions import CompletionRequest, LikelihoodRequest, Likelihoods
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.json_types import JsonObject
from benchproof.core.predictions import PredictionRequest, Predictions
from benchproof.core.questions import QUESTION_TYPES, QuestionType
from benchproof.core.workload import Request, Workload
from benchproof.records import BackendInfo, Remark

if TYPE_CHECKING:
    from benchproof.backends.layers.layer import Layer


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    """What a backend can attempt. None means that there is no known limit."""

    types: tuple[QuestionType, ...] = QUESTION_TYPES
    max_options: int | None = None
    max_levels: int | None = None
    # A fixed-label model answers only questions whose options are all among these.
    labels: tuple[str, ...] | None = None
    images: bool = False
    # It shows the model a question's `examples`.
    examples: bool = False
    chat: bool = False
    tools: bool = False
    completions: bool = False
    likelihoods: bool = False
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
    # The identity of the server that benchproof started for it, if any.
    server: JsonObject | None = None
    # False where a model gave the answers, but not during these calls.
    answers_live = True
    # Outermost first. `BenchModel` sends requests through them; `chat` and `decide` are bare.
    layers: "tuple[Layer, ...]" = ()

    async def open(self, workload: Workload) -> None:
        """Raises `BadInput` with the cause if the model cannot be used."""

    async def close(self) -> None:
        """Releases what `open` took, also after an `open` that failed."""

    async def decide(self, request: DecisionRequest) -> Decision:
        """Raises `CallFailed` where no answer came, and `Unsupported` where none can."""
        raise NotImplementedError

    async def chat(self, request: ChatRequest) -> Reply:
        """Raises as `decide` does. A reply that was cut off is still a reply."""
        raise NotImplementedError

    async def complete(self, request: CompletionRequest) -> Reply:
        """As `chat`. A prompt is never cut: one that does not fit is `Unsupported("context")`."""
        raise NotImplementedError

    async def likelihoods(self, request: LikelihoodRequest) -> Likelihoods:
        """Exact figures, or else `Unsupported`."""
        raise NotImplementedError

    async def predict(self, request: PredictionRequest) -> Predictions:
        """A backend that lists no probabilities gives the text of its reply."""
        if not request.length:
            return Predictions()
        prompt, length, seed = request.prompt, request.length, request.seed
        if isinstance(prompt, str):
            raw = CompletionRequest(prompt, max_tokens=length, temperature=0.0, seed=seed)
            return Predictions.of_reply(await self.complete(raw))
        chat = ChatRequest(prompt, max_tokens=length, seed=seed)
        return Predictions.of_reply(await self.chat(chat))

    def count_tokens(self, request: Request) -> int | None:
        """The prompt's length, where that can be known without a call.

        For likelihoods it is the most that the model reads at once.
        """
        return None

    def identity(self) -> JsonObject:
        """Whatever decides the answers: weights, precision, prompt layout."""
        return {}

    def observed(self) -> JsonObject:
        """How the run went, such as the code path that ran. It may differ between equal runs."""
        return {}

    def remarks(self) -> Sequence[str | Remark]:
        """A few words that must stand beside the score, such as "thinking off".

        One that is made with `Remark.counting` is added up over workers and shards.
        """
        return []

    def layer_remarks(self) -> list[Remark]:
        titles = [_title(layer.identity()) for layer in self.layers]
        return [Remark(f"behind {' > '.join(titles)}")] if titles else []

    def describe(self) -> BackendInfo:
        named = {"name": self.name, "model": self.model, "is_model": self.is_model}
        said = [*self.remarks(), *(each for layer in self.layers for each in layer.remarks())]
        optional = {
            "layers": [layer.identity() for layer in self.layers],
            "server": self.server,
            "observed": self.observed(),
            "remarks": [*self.layer_remarks(), *dict.fromkeys(map(Remark.of, said))],
        }
        given = {key: value for key, value in optional.items() if value}
        return BackendInfo.of(**named | self.identity() | given)


class StandIn(Backend):
    """It is no model, and so reads none of the settings that every factory is given."""

    is_model = False
    capabilities = Capabilities(
        images=True, examples=True, chat=True, tools=True, completions=True, likelihoods=True
    )

    def __init__(self, settings: object = None) -> None: ...


def _title(layer: JsonObject) -> str:
    name = f"{layer['name']}:{layer['argument']}" if "argument" in layer else layer["name"]
    version = f"v{layer['version']}" if "version" in layer else f"#{layer['source_sha256']:.8}"
    return f"{name} {version}"


def context_remark(replies: int) -> Remark:
    many, one = "context ran out in {n} replies", "context ran out in {n} reply"
    return Remark.counting(many, "count", singular=one, n=replies)


def counted_remarks(counts: Iterable[tuple[int, str]]) -> list[Remark]:
    """How many calls the words apply to, where they apply to any."""
    return [Remark.counting(f"{{n}} {words}", "count", n=count) for count, words in counts if count]
