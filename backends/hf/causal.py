"""A language model, which may see. It decides by logits, writes, and rates given text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import torch

from benchproof.backends.base import Backend, Capabilities, context_remark
from benchproof.backends.batching import Batcher
from benchproof.backends.hf.better_jev import LAYOUT, JevManifest
from benchproof.backends.hf.checkpoint import Checkpoint
from benchproof.backends.hf.conversation import Conversation
from benchproof.backends.hf.generation import Generation, greedy, sampler
from benchproof.backends.hf.generator import Generator
from benchproof.backends.hf.options import read_images, read_options
from benchproof.backends.hf.raw import Rating, RawText, rate
from benchproof.backends.hf.routing import Router
from benchproof.backends.hf.spec import HfSettings
from benchproof.backends.hf.tokens import Encoded, Encoder
from benchproof.backends.layouts import Layout
from benchproof.backends.spans import Span
from benchproof.core.cases import DecisionCase
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.chat_cases import ChatCase
from benchproof.core.completions import CompletionRequest, LikelihoodRequest, Likelihoods
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, Unsupported
from benchproof.core.json_types import JsonObject
from benchproof.core.predictions import USUAL_LIST, PredictionRequest, Predictions, Step
from benchproof.core.settings import ModelSettings
from benchproof.core.trace import Trace
from benchproof.core.workload import Request, Workload, afresh
from benchproof.records import Remark

if TYPE_CHECKING:
    from benchproof.backends.hf.vision import ImageRunner

_Job = Encoded | Rating | Generation


class CausalModel(Backend):
    name = "hf"
    concurrency = 256
    batches = True

    def __init__(
        self, checkpoint: Checkpoint, settings: HfSettings, manifest: JevManifest | None = None
    ) -> None:
        architectures = checkpoint.architectures
        if checkpoint.config.is_encoder_decoder or "MaskedLM" in architectures:
            raise BadInput(
                f"{settings.model} is a {architectures}, "
                "not a causal language model or a sequence classifier"
            )
        self.model = settings.model
        self._settings = settings
        self._checkpoint = checkpoint
        layout = Layout(settings.prompt_template or (LAYOUT if manifest else None))
        processor, self._why_no_images = checkpoint.processor(
            settings.image_option, manifest.max_pixels if manifest else None
        )
        self._encoder = Encoder(checkpoint.tokenizer, layout, processor)
        if manifest and not self._encoder.has_chat:
            raise BadInput(f"{manifest.weights} has no chat template: add its chat_template.jinja")
        self._conversation = Conversation(self._encoder, checkpoint.config, settings.thinking)
        self._raw = RawText(checkpoint.tokenizer, self._conversation)
        self._temperature = manifest.temperature if manifest and settings.calibrated else None
        options, length = (manifest.max_options, manifest.max_length) if manifest else (None, None)
        self.capabilities = Capabilities(
            max_options=_lowest(len(self._encoder.codes), options),
            context_tokens=_lowest(checkpoint.context_tokens, settings.context, length),
            # Without a processor too, so that `count_tokens` is asked and gives the reason.
            images=checkpoint.has_vision,
            examples=True,
            chat=self._encoder.has_chat,
            tools=self._conversation.may_take_tools,
            completions=True,
            likelihoods=True,
        )
        # One for all verbs: with one each, a batch would wait for the cases in the others.
        self._batcher: Batcher[_Job, Any] = Batcher(self._compute)
        self._last: tuple[Request, Any] | None = None
        self._weights: Any = None
        self._router: Router | None = None
        self._generator: Generator | None = None
        self._image_runner: ImageRunner | None = None
        self._decides = self._chats = self._was_given_a_schema = False
        self._may_converse = True
        self._filled_contexts = 0

    async def open(self, workload: Workload) -> None:
        self._decides = any(isinstance(case, DecisionCase) for case in workload.cases)
        has_chats = any(isinstance(case, ChatCase) for case in workload.cases)
        self._chats = has_chats and self.capabilities.chat
        self._may_converse = not workload.cases or any(case.turns > 1 for case in workload.cases)
        checkpoint, processor = self._checkpoint, self._encoder.processor
        self._weights = checkpoint.load(checkpoint.language_class(with_images=bool(processor)))
        self._router = Router(self._weights)
        if self._chats:
            # The trial runs now, so that it is no part of the first call's time.
            _ = self._writer().shares
        if processor:
            from benchproof.backends.hf.vision import ImageRunner

            self._image_runner = ImageRunner(self._weights, processor)

    async def close(self) -> None:
        await self._batcher.close()
        self._weights = self._router = self._generator = self._image_runner = None
        self._checkpoint.unload()

    def identity(self) -> JsonObject:
        calibration = {"calibration_temperature": self._temperature} if self._temperature else {}
        return self._checkpoint.identity | self._encoder.identity() | calibration

    def observed(self) -> JsonObject:
        used = dict(self._router.used) if self._router else {}
        written = dict(self._generator.used) if self._generator else {}
        generated = {"chat_paths": written} if written else {}
        vision = {"images_encoded": self._image_runner.images_encoded} if self._image_runner else {}
        sizes = {
            "width": getattr(self._checkpoint.text_config, "hidden_size", None),
            "weights_bytes": self._weights and self._weights.get_memory_footprint(),
        }
        known = {name: size for name, size in sizes.items() if size}
        return {"paths": used, **generated, **vision, **known, "threads": torch.get_num_threads()}

    def remarks(self) -> list[str | Remark]:
        asked, thinks = self._settings.thinking, self._conversation.thinks
        chat_thinks, full = self._chats and thinks, self._filled_contexts
        said: dict[str | Remark, object] = {
            "calibrated": self._temperature is not None,
            "thinking on": chat_thinks,
            "thinking off": thinks is not None
            and not chat_thinks
            and (self._chats or asked != "on"),
            f"no thinking switch for --thinking={asked}": self._chats and asked and thinks is None,
            "decisions without thinking": self._decides and (asked == "on" or chat_thinks),
            "schema not enforced": self._was_given_a_schema,
            context_remark(full): full,
        }
        return [*self._checkpoint.remarks(), *(each for each, applies in said.items() if applies)]

    def count_tokens(self, request: Request) -> int:
        if isinstance(request, LikelihoodRequest):
            return max((len(span.read) for span in self._encode(request).spans), default=0)
        count = len(self._encode(request).tokens)
        if not isinstance(request, DecisionRequest) and count == self.capabilities.context_tokens:
            raise Unsupported("context", f"the prompt's {count} tokens leave no room for a reply")
        return count

    async def decide(self, request: DecisionRequest) -> Decision:
        self._decides = True
        encoded = self._encode(request)
        cached_tokens = self._forget_if_timed()
        probabilities, mass = await self._batcher.submit(encoded)
        trace = Trace(
            prompt=encoded.text,
            prompt_tokens=len(encoded.tokens),
            output_tokens=0,
            cached_tokens=cached_tokens,
            option_mass=mass,
        )
        by_option = dict(zip(request.question.options, probabilities, strict=True))
        return Decision(request.question, by_option, trace=_with_sizes(trace, encoded))

    async def chat(self, request: ChatRequest) -> Reply:
        self._chats = True
        self._was_given_a_schema |= request.schema is not None
        settings = replace(
            self._settings, max_tokens=self._settings.output_limit(request.max_tokens)
        )
        row = self._row(request, settings)
        row.runs_on = request.runs_on
        is_later_turn = any(message.role == "assistant" for message in request.messages)
        if request.tools or is_later_turn:
            row.goes_on = "likely"
        elif self._may_converse:
            row.goes_on = "maybe"
        return await self._write(request, row, partial(self._conversation.reply, request))

    async def complete(self, request: CompletionRequest) -> Reply:
        row = self._row(request, request.settled(self._settings))
        row.has_stop = self._raw.stop_check(request)
        return await self._write(request, row, partial(self._raw.reply, request))

    async def likelihoods(self, request: LikelihoodRequest) -> Likelihoods:
        rating: Rating = self._encode(request)
        self._forget_if_timed()
        return rating.likelihoods(await self._batcher.submit(rating) if rating.spans else [])

    async def predict(self, request: PredictionRequest) -> Predictions:
        """A reply is written and then rated, so that its lists round as those of held tokens do."""
        asked = CompletionRequest(request.prompt)
        prompt = Encoded("", request.context) if request.context else self._raw.prompt(asked)
        found = Predictions(context=prompt.tokens, rendered=prompt.text, overruled=0)
        if not request.length:
            return found
        self._check_fits(prompt.tokens + request.held, len(prompt.tokens) + request.length)
        if not (tokens := request.held):
            self._forget_if_timed()
            row = Generation(prompt.tokens, request.length, greedy, is_timed=afresh.get())
            await self._batcher.submit(row)
            reply = self._raw.reply(asked, prompt, row.reply, row.has_ended)
            tokens, found = (
                tuple(row.reply),
                replace(found, text=reply.text, has_ended=row.has_ended),
            )
        self._forget_if_timed()
        trace = Trace(prompt_tokens=len(prompt.tokens), output_tokens=len(tokens))
        rating = Rating([[Span(prompt.tokens, tokens)]], trace, request.listed)
        lists = [position.listed for position in await self._batcher.submit(rating)]
        steps = (Step(token, dict(listed)) for token, listed in zip(tokens, lists, strict=True))
        high = {token for listed in lists for token, _ in listed[:USUAL_LIST]}
        spellings = {} if request.held else self._raw.spellings(high)
        return replace(found, steps=tuple(steps), spellings=spellings, trace=trace)

    def _check_fits(self, given: tuple[int, ...], needed: int) -> None:
        if (limit := self.capabilities.context_tokens) and needed > limit:
            raise Unsupported("context", f"it has {needed} tokens; the model takes {limit}")
        if max(given) >= self._weights.get_input_embeddings().weight.shape[0]:
            raise Unsupported("type", "a token is not in the model's vocabulary")

    def _row(self, request: ChatRequest | CompletionRequest, settings: ModelSettings) -> Generation:
        prompt, choose = (
            self._encode(request),
            sampler(settings, request.seed, self._weights.device),
        )
        row = Generation(prompt.tokens, settings.max_tokens, choose)
        if prompt.vision and self._image_runner:
            row.read = partial(self._image_runner.read, prompt.vision)
            row.images = prompt.vision.hashes
        return row

    async def _write(
        self, request: Request, row: Generation, read: Callable[[Encoded, list[int], bool], Reply]
    ) -> Reply:
        prompt, wanted = self._encode(request), row.limit
        if context := self.capabilities.context_tokens:
            row.limit = min(wanted, context - len(prompt.tokens))
        cached_tokens = self._forget_if_timed()
        row.is_timed = afresh.get()
        ran_alone = await self._batcher.submit(row)
        reply = read(prompt, row.reply, row.has_ended)
        trace = replace(_with_sizes(reply.trace, prompt), cached_tokens=cached_tokens)
        self._filled_contexts += reply.cut_off and row.limit < wanted
        if ran_alone or row.runs_on:
            trace = _timed(trace, row, has_answer=bool(reply.text or reply.tool_calls))
        return replace(reply, trace=trace)

    def _forget_if_timed(self) -> int | None:
        """The tokens that a cache will supply, which are known only where they are none."""
        if not afresh.get():
            return None
        for cache in (self._router, self._image_runner):
            if cache:
                cache.forget()
        return 0

    def _encode(self, request: Request) -> Any:
        if request.images and not self._encoder.processor:
            raise Unsupported("image", f"the model takes no images{self._why_no_images}")
        # A request is counted and then answered, one straight after the other.
        if self._last is None or self._last[0] is not request:
            if isinstance(request, ChatRequest):
                self._last = (request, self._conversation.prompt(request))
            elif isinstance(request, CompletionRequest):
                self._last = (request, self._raw.prompt(request))
            elif isinstance(request, LikelihoodRequest):
                self._last = (request, self._raw.rating(request, self.capabilities.context_tokens))
            else:
                assert isinstance(request, DecisionRequest)
                self._last = (request, self._encoder.decision(request))
        return self._last[1]

    def _compute(self, batch: Sequence[_Job]) -> Iterator[dict[int, Any]]:
        router, temperature = self._router, self._temperature
        assert router is not None
        decisions = [(i, each) for i, each in enumerate(batch) if isinstance(each, Encoded)]
        yield from read_options(router, [d for d in decisions if not d[1].vision], temperature)
        if self._image_runner:
            seeing = [each for each in decisions if each[1].vision]
            yield from read_images(self._image_runner, router.used, seeing, temperature)
        yield from rate(router, {i: job for i, job in enumerate(batch) if isinstance(job, Rating)})
        if rows := {each: i for i, each in enumerate(batch) if isinstance(each, Generation)}:
            for finished in self._writer().run(sorted(rows, key=lambda row: row.images)):
                yield {rows[row]: row.fault or len(batch) == 1 for row in finished}

    def _writer(self) -> Generator:
        assert self._router is not None
        self._generator = self._generator or Generator(
            self._router, self._end_tokens(), self._checkpoint.context_tokens
        )
        return self._generator

    def _end_tokens(self) -> set[int]:
        given = self._weights.generation_config.eos_token_id
        ends = [
            *(given if isinstance(given, list) else [given]),
            self._encoder.tokenizer.eos_token_id,
        ]
        return {token for token in ends if token is not None}


def _with_sizes(trace: Trace, prompt: Encoded) -> Trace:
    if not (prompt.vision and prompt.vision.sizes):
        return trace
    return replace(trace, extra=(trace.extra or {}) | {"image_sizes": prompt.vision.sizes})


def _timed(trace: Trace, row: Generation, *, has_answer: bool) -> Trace:
    """The first token comes from reading the prompt, so the rate leaves it out."""
    seconds = row.times[-1] - row.times[0]
    answered = row.times[min(trace.reasoning_tokens or 0, len(row.times) - 1)]
    return replace(
        trace,
        ttft_ms=round((row.times[0] - row.started) * 1000, 3),
        first_answer_ms=round((answered - row.started) * 1000, 3) if has_answer else None,
        decode_tokens_per_s=round((len(row.reply) - 1) / seconds, 3) if seconds else None,
    )


def _lowest(*limits: int | None) -> int | None:
    return min(filter(None, limits), default=None)
