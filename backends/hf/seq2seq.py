"""An encoder-decoder model. It decides by the likelihood of each option's name, and it chats."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers

from benchproof.backends.base import Backend, Capabilities, context_remark
from benchproof.backends.batching import Batcher
from benchproof.backends.classifying import longest_input
from benchproof.backends.hf.checkpoint import Checkpoint
from benchproof.backends.hf.decoding import Asked, Decoder
from benchproof.backends.hf.generation import Generation, sampler
from benchproof.backends.hf.paths import NOT_FINITE, Tokens
from benchproof.backends.layouts import LETTERS, Layout
from benchproof.core.cases import DecisionCase
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, CallFailed, Unsupported
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings
from benchproof.core.trace import Trace
from benchproof.core.workload import Request, Workload
from benchproof.records import Remark

_BY_NAME = str(Path(__file__).with_name("by-name.jinja"))
_CODES = (*LETTERS, *(a + b for a in LETTERS for b in LETTERS))
_CODES += tuple(f"A{code}" for code in _CODES[len(LETTERS) :])


class Seq2SeqModel(Backend):
    name = "hf"
    concurrency = 256
    batches = True

    def __init__(self, checkpoint: Checkpoint, settings: ModelSettings) -> None:
        self._tokenizer = tokenizer = checkpoint.tokenizer
        if tokenizer.chat_template:
            raise BadInput(
                f"{settings.model} is a sequence-to-sequence model with a chat template, which "
                "is not applied here: serve it, or name a function that calls it with --backend"
            )
        self.model, self._settings, self._checkpoint = settings.model, settings, checkpoint
        self._layout = Layout(settings.prompt_template or _BY_NAME)
        # Without a table of positions, as in T5, the stated length is only what it was trained on.
        self._positions = checkpoint.context_tokens
        stated = longest_input(checkpoint.config.to_dict(), tokenizer.model_max_length)
        limits = filter(None, (self._positions, settings.context or stated))
        self.capabilities = Capabilities(
            chat=True, examples=True, context_tokens=min(limits, default=None)
        )
        self._batcher: Batcher[Asked | Generation, Any] = Batcher(self._compute)
        self._decoder: Decoder | None = None
        self._answers = lru_cache(256)(self._answers_for)
        self._last: tuple[Request, str, Tokens, tuple[str, ...]] | None = None
        self._decides = self._was_given_a_schema = False
        self._filled_contexts = 0

    async def open(self, workload: Workload) -> None:
        self._decides = any(isinstance(case, DecisionCase) for case in workload.cases)
        weights = self._checkpoint.load(transformers.AutoModelForSeq2SeqLM)
        self._device = weights.device
        try:
            self._decoder = Decoder(weights)
        except Exception as fault:
            raise BadInput(f"{self.model} fails on a short text: {fault}") from None

    async def close(self) -> None:
        await self._batcher.close()
        self._decoder = None
        self._checkpoint.unload()

    def identity(self) -> JsonObject:
        return self._checkpoint.identity | self._layout.identity()

    def observed(self) -> JsonObject:
        used = dict(self._decoder.used) if self._decoder else {}
        return {"paths": used, "threads": torch.get_num_threads()}

    def remarks(self) -> list[str | Remark]:
        said: dict[str | Remark, object] = {
            "options by likelihood": self._decides,
            "cannot think": self._settings.thinking == "on",
            "schema not enforced": self._was_given_a_schema,
            context_remark(self._filled_contexts): self._filled_contexts,
        }
        return [*self._checkpoint.remarks(), *(each for each, applies in said.items() if applies)]

    def count_tokens(self, request: Request) -> int:
        return len(self._encode(request)[1])

    async def decide(self, request: DecisionRequest) -> Decision:
        self._decides = True
        text, tokens, codes = self._encode(request)
        totals = await self._batcher.submit((tokens, self._answers(codes)))
        if not totals.isfinite().all():
            raise CallFailed(NOT_FINITE)
        mass = min(totals.exp().sum().item(), 1.0)
        trace = Trace(prompt=text, prompt_tokens=len(tokens), output_tokens=0, option_mass=mass)
        by_option = zip(request.question.options, totals.softmax(dim=0).tolist(), strict=True)
        return Decision(request.question, dict(by_option), trace=trace)

    async def chat(self, request: ChatRequest) -> Reply:
        self._was_given_a_schema |= request.schema is not None
        text, tokens, _ = self._encode(request)
        limit = wanted = self._settings.output_limit(request.max_tokens)
        if self._positions:
            # Up to two tokens open the reply.
            limit = min(limit, self._positions - 2)
        row = Generation(tokens, limit, sampler(self._settings, request.seed, self._device))
        row.runs_on = request.runs_on
        await self._batcher.submit(row)
        self._filled_contexts += not row.has_ended and limit < wanted
        trace = Trace(
            prompt=text,
            prompt_tokens=len(tokens),
            output_tokens=len(row.reply),
            extra={"schema_enforced": False} if request.schema is not None else None,
        )
        said = self._tokenizer.decode(row.reply, skip_special_tokens=True)
        return Reply(said, finish_reason="stop" if row.has_ended else "length", trace=trace)

    def _encode(self, request: Request) -> tuple[str, Tokens, tuple[str, ...]]:
        # A request is counted and then answered, one straight after the other.
        if self._last is None or self._last[0] is not request:
            codes: tuple[str, ...] = ()
            if isinstance(request, DecisionRequest):
                prompt = self._layout.render(request, _CODES, chat=False)
                parts, codes = [prompt.system, prompt.text], prompt.codes
            else:
                assert isinstance(request, ChatRequest)
                if any(each.role not in ("system", "user") for each in request.messages):
                    raise Unsupported("type", "the model reads one text, and no conversation")
                parts = [each.content for each in request.messages]
            text = "\n\n".join(filter(None, parts))
            self._last = request, text, self._tokens(text=text), codes
        return self._last[1:]

    def _answers_for(self, codes: tuple[str, ...]) -> tuple[Tokens, ...]:
        """As the decoder would write each: after its start token, and with an end token."""
        assert self._decoder is not None
        start, ends = self._decoder.start, self._decoder.ends
        answers = [self._tokens(text_target=code) for code in codes]
        answers = [each[1:] if each[1:] and each[0] == start else each for each in answers]
        answers = [each if each and each[-1] in ends else (*each, ends[0]) for each in answers]
        for code, answer in zip(codes, answers, strict=True):
            if answers.count(answer) > 1 or self._tokenizer.unk_token_id in answer[:-1]:
                raise Unsupported("labels", f"the model's tokenizer cannot spell {code!r:.80}")
        return tuple(answers)

    def _tokens(self, **text: str) -> Tokens:
        encoded = self._tokenizer(
            **text, truncation=False, split_special_tokens=True, verbose=False
        )
        return tuple(encoded.input_ids)

    def _compute(self, batch: Sequence[Asked | Generation]) -> Iterator[dict[int, Any]]:
        assert self._decoder is not None
        asked = [(i, each) for i, each in enumerate(batch) if not isinstance(each, Generation)]
        for rated in self._decoder.rate([each for _, each in asked]):
            yield {asked[index][0]: totals for index, totals in rated.items()}
        rows = {each: i for i, each in enumerate(batch) if isinstance(each, Generation)}
        for finished in self._decoder.generate(list(rows)):
            yield {rows[row]: row.fault for row in finished}
