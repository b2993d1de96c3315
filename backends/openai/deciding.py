"""Puts a typed question to a chat model, and reads the answer from logprobs or from a label."""

import itertools
import time
from collections import Counter
from dataclasses import replace

from benchproof.backends.http import Refused
from benchproof.backends.layouts import LETTERS, Layout, Prompt
from benchproof.backends.openai.connecting import PROBE_TOKENS
from benchproof.backends.openai.context import complete_whole
from benchproof.backends.openai.endpoint import Endpoint
from benchproof.backends.openai.generating import Generator
from benchproof.backends.openai.logprobs import LIST_LENGTHS, OptionScorer, Reading, first_tokens
from benchproof.backends.openai.stream import Completion
from benchproof.backends.openai.switches import for_timing, reusing_its_prompt
from benchproof.core.chat import Message
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BadInput, CallFailed, Unsupported
from benchproof.core.json_types import JsonObject
from benchproof.core.questions import Question
from benchproof.core.trace import Trace
from benchproof.parsing.choice import read_choice

_PAIRS = tuple("".join(pair) for pair in itertools.product(LETTERS, repeat=2))
# With less on the options of an easy question, the model opens its answers with something else.
_LEAST_PROBE_MASS = 0.01
_EASY = {
    "type": "choice",
    "instructions": "What is this?",
    "criteria": {"fruit": None, "tool": None},
}


class Decider:
    def __init__(self, endpoint: Endpoint, layout: Layout) -> None:
        self._endpoint = endpoint
        self._layout = layout
        self._scorer = OptionScorer(endpoint)
        self.generator = Generator(endpoint, endpoint.settings.thinking or "off")
        self.by = "label"
        # The decisions that were made otherwise, by the words for that.
        self.counts: Counter[str] = Counter()

    async def open(self, example: DecisionRequest) -> None:
        """Chooses between logprobs and a label, with real requests."""
        endpoint, settings = self._endpoint, self._endpoint.settings
        # A user's template may have codes for its own questions alone.
        question = example.question if settings.prompt_template else Question.from_wire(_EASY)
        request = DecisionRequest("An apple.", question)
        prompt = self._layout.render(request, LETTERS + _PAIRS)
        ask = endpoint.streamed(_wire(prompt, request), PROBE_TOKENS, self.generator.thinking)
        self.generator.has_thought = (await endpoint.negotiate(ask)).has_thought
        if settings.decide_by == "label" or settings.thinking == "on":
            return
        obstacle = await self._why_no_logprobs(prompt, request)
        if obstacle is None:
            self.by = "logprobs"
        elif settings.decide_by == "logprobs":
            raise BadInput(f"{obstacle}: leave --decide-by out, or give --decide-by=label")

    async def _why_no_logprobs(self, prompt: Prompt, request: DecisionRequest) -> str | None:
        if self.generator.has_thought:
            return "the model thinks even when asked not to, so its first token is no answer"
        for length in LIST_LENGTHS:
            self._scorer.list_length = length
            try:
                ask = self._scorer.ask(_wire(prompt, request), len(prompt.codes))
                listed = first_tokens(await self._endpoint.complete(ask))
                break
            except Refused as fault:
                if not (fault.is_about_request or "logprobs" in fault.text):
                    raise
                obstacle = f"the server refuses logprobs ({fault.text})"
        else:
            return obstacle
        if len(listed) < 2:
            return "the server gives no logprobs"
        is_shy = Reading.of(listed, prompt.codes).mass < _LEAST_PROBE_MASS
        if is_shy and self._endpoint.settings.decide_by is None:
            return "the model does not open its answer with an option's code"
        return None

    async def decide(self, request: DecisionRequest) -> Decision:
        prompt = await self._prompt(request)
        if self.by == "label":
            return await self._by_label(prompt, request)
        return await self._by_logprobs(prompt, request)

    async def wire(self, request: DecisionRequest) -> JsonObject:
        return _wire(await self._prompt(request), request)

    async def _prompt(self, request: DecisionRequest) -> Prompt:
        return self._layout.render(request, await self._codes(len(request.question.options)))

    async def _codes(self, options: int) -> tuple[str, ...]:
        if options <= len(LETTERS):
            return LETTERS
        pairs = _PAIRS if self.by == "label" else await self._scorer.one_token_codes(_PAIRS)
        codes = LETTERS + (pairs or ())
        if options > len(codes):
            advice = "; --decide-by=label takes more" if self.by == "logprobs" else ""
            raise Unsupported(
                "option count", f"{options} options; there are codes for {len(codes)}{advice}"
            )
        return codes

    async def _by_label(self, prompt: Prompt, request: DecisionRequest) -> Decision:
        question, limit = request.question, self._endpoint.settings.max_tokens
        reply = await self.generator.generate(_wire(prompt, request), limit, request.seed)
        codes = [code.strip() for code in prompt.codes]
        choice = None
        # The prompt does not number a score's levels, so there a number names none.
        is_named = question.type != "score"
        named = dict(zip(codes, question.options, strict=True)) if is_named else codes
        if (code := read_choice(reply.text, named)) is not None:
            choice = question.options[codes.index(code)]
        elif is_named:
            choice = question.find_option(reply.text.strip().strip("*`\"'."))
        extra = {"decided_by": "label", **reply.record(), **(reply.trace.extra or {})}
        trace = replace(reply.trace, prompt=prompt.text, extra=extra | _system(prompt))
        return Decision(question, choice=choice, cut_off=reply.cut_off, trace=trace)

    async def _by_logprobs(self, prompt: Prompt, request: DecisionRequest) -> Decision:
        ask = self._scorer.ask(_wire(prompt, request), len(prompt.codes), request.seed)
        first, ask = await complete_whole(self._endpoint, await for_timing(self._endpoint, ask))
        extra = {"decided_by": "logprobs", **self.generator.accept(first), **_system(prompt)}
        if not (listed := first_tokens(first)):
            raise CallFailed("the reply has no logprobs; if that goes on, give --decide-by=label")
        reading, started = Reading.of(listed, prompt.codes), time.perf_counter()
        scores: dict[str, float] = {}
        further: list[Completion] = []
        if reading.unknown:
            again = reusing_its_prompt(ask)
            scores, further = await self._scorer.score_directly(
                again, prompt.codes, reading.unknown
            )
            reading = reading.with_scores(scores)
        if not reading.mass and self._endpoint.settings.decide_by is None:
            self.counts["by label"] += 1
            return await self._by_label(prompt, request)
        option = dict(zip(prompt.codes, request.question.options, strict=True))
        if scores:
            extra["scored_directly"] = [option[code] for code in scores]
        if reading.unknown:
            extra["unlisted"] = [option[code] for code in reading.unknown]
            extra["unlisted_at_most"] = reading.bound
        trace = Trace(
            prompt=prompt.text,
            sent=self._endpoint.sent(ask),
            prompt_tokens=first.prompt_tokens,
            output_tokens=first.output_tokens,
            cached_tokens=first.cached_tokens,
            latency_ms=round(first.latency_ms + (time.perf_counter() - started) * 1000, 3),
            attempts=1 + sum(call.attempts - 1 for call in (first, *further)),
            option_mass=min(reading.mass, 1.0),
            extra=extra,
        )
        if shares := reading.distribution():
            return Decision(request.question, {option[c]: shares[c] for c in option}, trace=trace)
        # The likeliest listed option still beats every unlisted one.
        self.counts["without probabilities"] += 1
        best = max(reading.known, key=reading.known.__getitem__) if reading.mass else None
        return Decision(request.question, choice=best and option[best], trace=trace)


def _wire(prompt: Prompt, request: DecisionRequest) -> JsonObject:
    if prompt.chat:
        user = Message("user", prompt.text, request.images).wire()
        return {"messages": [*prompt.messages()[:-1], user]}
    if request.images:
        raise Unsupported("image", "a prompt template that sets chat to false takes no images")
    return {"prompt": prompt.text}


def _system(prompt: Prompt) -> JsonObject:
    return {"system": prompt.system} if prompt.system and prompt.chat else {}
