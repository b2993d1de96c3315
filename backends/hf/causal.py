"""A causal language model as a decision model: one forward pass, then the option codes' logits."""

from collections.abc import Iterator, Sequence

import torch
import transformers

from benchproof.backends.base import Backend, Capabilities
from benchproof.backends.batching import Batcher
from benchproof.backends.hf.checkpoint import Checkpoint
from benchproof.backends.hf.routing import Router
from benchproof.backends.hf.tokens import Encoded, Encoder
from benchproof.backends.layouts import Layout
from benchproof.decisions import Decision, DecisionRequest
from benchproof.errors import BadInput, CallFailed
from benchproof.needs import Needs, Request
from benchproof.plain import JsonObject
from benchproof.settings import ModelSettings
from benchproof.trace import Trace

# A probability for each option, and the share of the vocabulary's probability that they had.
_Read = tuple[list[float], float]


class CausalModel(Backend):
    name = "hf"
    concurrency = 256
    batches = True

    def __init__(self, checkpoint: Checkpoint, settings: ModelSettings) -> None:
        architectures = " ".join(checkpoint.config.architectures or ())
        if checkpoint.config.is_encoder_decoder or "MaskedLM" in architectures:
            raise BadInput(f"{settings.model} is a {architectures}, not a causal language model")
        self.model = settings.model
        self._checkpoint = checkpoint
        self._encoder = Encoder(checkpoint.tokenizer, Layout(settings.prompt_template))
        self.capabilities = Capabilities(
            max_options=len(self._encoder.codes), context_tokens=checkpoint.context_tokens
        )
        self._batcher = Batcher(self._read_options)
        self._last: tuple[DecisionRequest, Encoded] | None = None
        self._router: Router | None = None

    async def open(self, needs: Needs) -> None:
        self._router = Router(self._checkpoint.load(transformers.AutoModelForCausalLM))

    async def close(self) -> None:
        await self._batcher.close()
        self._router = None

    def identity(self) -> JsonObject:
        return self._checkpoint.identity | self._encoder.identity()

    def observed(self) -> JsonObject:
        used = dict(self._router.used) if self._router else {}
        return {"paths": used, "threads": torch.get_num_threads()}

    def count_tokens(self, request: Request) -> int:
        assert isinstance(request, DecisionRequest)
        return len(self._encode(request).tokens)

    async def decide(self, request: DecisionRequest) -> Decision:
        encoded = self._encode(request)
        probabilities, mass = await self._batcher.submit(encoded)
        trace = Trace(prompt=encoded.text, prompt_tokens=len(encoded.tokens), option_mass=mass)
        by_option = dict(zip(request.question.options, probabilities, strict=True))
        return Decision(request.question, by_option, trace=trace)

    def _encode(self, request: DecisionRequest) -> Encoded:
        # A request is counted and then answered, one straight after the other.
        if self._last is None or self._last[0] is not request:
            self._last = (request, self._encoder.decision(request))
        return self._last[1]

    def _read_options(self, batch: Sequence[Encoded]) -> Iterator[dict[int, _Read | Exception]]:
        assert self._router is not None
        for indices, logits in self._router.run([encoded.tokens for encoded in batch]):
            logits = logits.float()
            totals = logits.logsumexp(dim=-1).tolist()
            yield {
                index: _read(row[list(batch[index].option_tokens)].cpu().double(), total)
                for index, row, total in zip(indices, logits, totals, strict=True)
            }


def _read(option_logits: torch.Tensor, log_total: float) -> _Read | Exception:
    probabilities = option_logits.softmax(dim=0)
    mass = (option_logits.logsumexp(dim=0) - log_total).exp()
    if not (probabilities.isfinite().all() and mass.isfinite()):
        return CallFailed("the logits are not finite; if the dtype is float16, try bfloat16")
    return probabilities.tolist(), min(mass.item(), 1.0)
