"""Completions, likelihoods and predictions, as far as a server gives them exactly."""

from dataclasses import replace

from benchproof.backends.http import Refused
from benchproof.backends.openai.discovery import LLAMA, VLLM
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.fields import sampling_of
from benchproof.backends.openai.generating import Generator
from benchproof.backends.openai.listing import Lister
from benchproof.backends.openai.predicting import predict_by_ids
from benchproof.backends.openai.rating import Stepper, by_echo
from benchproof.backends.openai.tokenizing import Tokenizer
from benchproof.backends.spans import summed
from benchproof.core.chat import Reply
from benchproof.core.completions import CompletionRequest, LikelihoodRequest, Likelihoods, Prompt
from benchproof.core.errors import Unsupported
from benchproof.core.json_types import JsonObject
from benchproof.core.predictions import PredictionRequest, Predictions
from benchproof.core.trace import Trace

# OpenAI's limit. Further ones are applied to the reply.
_MOST_STOPS = 4
# One word, with BOS and the like. A chat template adds more.
_BARE_WORD_TOKENS = 3
_USE_TEMPLATE = "ask through the chat template instead"


class RawText:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self.generator = Generator(endpoint, endpoint.settings.thinking)
        self._lister = Lister(endpoint, self.generator)
        self._is_llama = endpoint.server.kind == LLAMA
        self._tokenizer: Tokenizer | None = None
        self._why_no_text: str | None = None

    async def open(self) -> None:
        endpoint = self._endpoint
        if endpoint.server.is_engine and endpoint.can_tokenize:
            self._tokenizer = Tokenizer(endpoint)
            await self._tokenizer.open()
        else:
            self._why_no_text = await self._obstacle_to_text()

    async def _obstacle_to_text(self) -> str | None:
        """Ollama and some gateways take a raw prompt, and put it into the chat template."""
        try:
            read = (await self._endpoint.complete(Ask({"prompt": "Hello"}, 16))).prompt_tokens
        except Refused as fault:
            if fault.may_pass:
                raise
            return f"the server completes no raw text ({fault})"
        if read is None:
            return "the server counts no tokens, so it may add to a raw prompt unseen"
        return "the server adds a template to a raw prompt" if read > _BARE_WORD_TOKENS else None

    async def complete(self, request: CompletionRequest) -> Reply:
        settings = request.settled(self._endpoint.settings)
        required = await self.wire(request.prompt)
        if stop := [each for each in request.stop if each]:
            required["stop"] = stop if self._tokenizer else stop[:_MOST_STOPS]
            # Otherwise it leaves special tokens out of the text in which it looks for them.
            required |= {"preserved_tokens": stop} if self._is_llama else {}
        reply = await self.generator.generate(
            required, settings.max_tokens, request.seed, sampling=sampling_of(settings)
        )
        text = request.before_stop(reply.text)
        return reply if text == reply.text else replace(reply, text=text, finish_reason="stop")

    async def predict(self, request: PredictionRequest) -> Predictions:
        takes_ids = self._endpoint.server.kind in (LLAMA, VLLM)
        if self._tokenizer and takes_ids and not request.is_plain:
            return await predict_by_ids(self._endpoint, self._tokenizer, request)
        if not request.length:
            return Predictions()
        if isinstance(request.prompt, str):
            return await self._lister.predict(request, await self.wire(request.prompt))
        messages = [message.wire() for message in request.prompt]
        return await self._lister.predict(request, {"messages": messages})

    async def wire(self, prompt: Prompt) -> JsonObject:
        if self._tokenizer:
            text = await self._tokenizer.text_of(prompt)
            # With a vision projector llama-server takes only text here, and adds BOS itself.
            if self._is_llama:
                return {"prompt": text.removeprefix(self._tokenizer.added_start)}
            return {"prompt": await self._tokenizer.prompt_tokens(text)}
        if isinstance(prompt, str):
            if self._why_no_text:
                raise Unsupported("type", f"{self._why_no_text}: {_USE_TEMPLATE}")
            return {"prompt": prompt}
        if prompt[-1].role == "assistant":
            raise Unsupported("type", "the server cannot be asked to go on with a begun reply")
        return {"messages": [message.wire() for message in prompt]}

    async def likelihoods(self, request: LikelihoodRequest) -> Likelihoods:
        if self._tokenizer is None:
            raise Unsupported("type", "of servers, only llama-server, vLLM and SGLang rate text")
        limit = self._endpoint.server.context
        # llama-server keeps a place free. An echo needs one for the last token and one after it.
        window = limit and limit - (1 if self._is_llama else 2)
        context = (
            None if request.context is None else await self._tokenizer.text_of(request.context)
        )
        parts = await self._tokenizer.spans(context, request.continuations, window)
        spans = [span for each in parts for span in each]
        longest = max((len(span.read) for span in spans), default=0)
        if window and longest > window:
            raise Unsupported("context", f"it has {longest} tokens; the server takes {window}")
        if self._is_llama:
            rating = await Stepper(self._endpoint, self._tokenizer).rate(spans)
        else:
            rating = await by_echo(self._endpoint, spans)
        found = iter(rating.positions)
        each = tuple(summed([one for _ in own for one in next(found)]) for own in parts)
        extra = {"server_calls": rating.calls}
        if window and any(len(own) > 1 for own in parts):
            extra["window"] = window
            self._endpoint.counts[f"rated in windows of {window} tokens"] += 1
        trace = Trace(
            prompt=None if context == request.context else context,
            prompt_tokens=rating.prompt_tokens,
            cached_tokens=rating.cached_tokens,
            output_tokens=0,
            attempts=1 + rating.retries,
            extra=extra,
        )
        return Likelihoods(each, trace)
