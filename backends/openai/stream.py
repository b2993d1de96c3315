"""Joins a stream's events into one completion, and times it."""

import time
from dataclasses import dataclass

import msgspec

from benchproof.backends.http import Broken, ErrorInReply
from benchproof.backends.http.faults import error_text, holds_error, parsed
from benchproof.backends.http.keys import Key
from benchproof.backends.openai.endings import HiddenError, finish_in, is_looping
from benchproof.backends.openai.thoughts import Thoughts
from benchproof.backends.openai.tool_calls import ToolCalls
from benchproof.backends.openai.usage import count_tokens
from benchproof.backends.openai.wire import Choice, Chunk, Logprobs, Usage
from benchproof.core.chat import ToolCall
from benchproof.core.errors import CallFailed
from benchproof.core.finishes import FINISHED, LOOPING, meaning_of
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.thinking import split_thinking

# Tokens closer together than this were buffered, and say nothing about decoding.
_SHORTEST_SPAN_S = 0.002
_LONGEST_ERROR = 2000

_decode = msgspec.json.Decoder(Chunk).decode


@dataclass(slots=True, kw_only=True)
class Completion:
    text: str
    reasoning: str
    # With any inline thinking still in it.
    content: str
    # As `Reply.thinking`.
    thinking: JsonObject | None
    tool_calls: tuple[ToolCall, ...]
    # Its meaning, where that is known, and the server's own word.
    finish_reason: str
    given_finish_reason: str
    # The error that stood for the finish reason.
    server_said: str | None
    logprobs: Logprobs | None
    model: str | None
    provider: str | None
    prompt_tokens: int | None
    output_tokens: int | None
    reasoning_tokens: int | None
    cached_tokens: int | None
    latency_ms: float
    ttft_ms: float | None
    first_answer_ms: float | None
    decode_tokens_per_s: float | None
    timings: JsonObject | None
    attempts: int = 1

    @property
    def has_thought(self) -> bool:
        return bool(self.reasoning or self.reasoning_tokens)


class CompletionReader:
    def __init__(self, key: Key) -> None:
        self._key = key
        self._started = time.perf_counter()
        self._content: list[tuple[str, float]] = []
        self._reasoning: list[str] = []
        self._thoughts = Thoughts()
        self._calls = ToolCalls()
        self._usage = Usage()
        self._timings: JsonObject | None = None
        self._logprobs: Logprobs | None = None
        self._model: str | None = None
        self._provider: Json = None
        self._finish_reason: str | None = None
        self._server_said: str | None = None
        self._is_streamed = self._hides_error = False
        # When these arrived; 0 until they have.
        self._first = self._last = self._first_call = self._finished = 0.0

    def feed(self, event: bytes, now: float) -> None:
        if event == b"[DONE]":
            return
        try:
            chunk = _decode(event)
        except (msgspec.DecodeError, UnicodeError):
            chunk = self._decode_leniently(event)
        if chunk.error or chunk.object == "error":
            self._take_error(parsed(event))
        # Some servers repeat the running totals on every event.
        self._usage = chunk.usage or self._usage
        self._timings = chunk.timings or self._timings
        self._model = chunk.model or self._model
        self._provider = chunk.provider or self._provider
        self._hides_error = chunk.model == "" and chunk.system_fingerprint == "fp_ollama"
        if chunk.choices and not self._server_said:
            self._take(chunk.choices[0], now)

    def ended_by(self, error: Json) -> bool:
        """Whether this error is how the model's reply ended, and so no fault of the call."""
        if finish := finish_in(error):
            self._finish_reason = finish
            self._server_said = self._key.scrub_error(error_text(error))[:_LONGEST_ERROR] or finish
        return finish is not None

    def _take_error(self, error: Json) -> None:
        if not self.ended_by(error):
            raise ErrorInReply(error)

    def _take(self, choice: Choice, now: float) -> None:
        if choice.error:
            self._take_error({"error": choice.error})
        content, thought, calls = choice.text, None, None
        if delta := choice.delta or choice.message:
            content, thought = self._thoughts.split(delta)
            calls = delta.tool_calls
        if content:
            self._content.append((content, now))
        if thought:
            self._reasoning.append(thought)
        if calls:
            self._first_call = self._first_call or now
            self._calls.add(calls, are_whole=choice.delta is None)
        if content or thought or calls:
            self._first, self._last = self._first or now, now
            self._is_streamed = choice.delta is not None
        self._logprobs = self._logprobs or choice.logprobs
        self._usage = choice.usage or self._usage
        if choice.finish_reason and choice.finish_reason != "null":
            self._finished = self._finished or now
            self._take_finish(choice.finish_reason, choice.native_finish_reason)

    def _take_finish(self, word: str, native: Json) -> None:
        """A gateway may call an ending "stop" that the provider, or an earlier event, did not."""
        if self._finish_reason is None or meaning_of(self._finish_reason) in FINISHED:
            self._finish_reason = word if meaning_of(native) in (None, *FINISHED) else native

    def _decode_leniently(self, event: bytes) -> Chunk:
        body = parsed(event)
        if holds_error(body):
            raise ErrorInReply(body)
        try:
            return msgspec.convert(body, Chunk, strict=False)
        except msgspec.ValidationError as fault:
            shown = self._key.scrub_error(event.decode(errors="replace"))[:200]
            raise CallFailed(f"the server sent no chat completion ({fault}): {shown!r}") from None

    def finish(self) -> Completion:
        pieces, scrub = [piece for piece, _ in self._content], self._key.scrub
        if self._finish_reason is None:
            if not is_looping(pieces or self._reasoning):
                fault = HiddenError if self._hides_error else Broken
                raise fault("the reply ended without a finish reason, so it is not whole")
            self._finish_reason = LOOPING
        word = scrub(self._finish_reason)
        if (finish := meaning_of(word)) == "abandoned":
            raise Broken(f"the server gave the reply up (finish reason {word})")
        content = "".join(pieces)
        inline, text = split_thinking(content)
        reasoning = "\n".join(filter(None, ["".join(self._reasoning).strip(), inline]))
        tokens = count_tokens(self._usage, self._timings)
        hidden = 0 if reasoning else tokens.reasoning or 0
        clean_text = self._clean(text)
        return Completion(
            text=clean_text,
            reasoning=self._clean(reasoning),
            content=self._clean(content) if content != text else clean_text,
            thinking=scrub(self._thoughts.to_send_back(content, text)),
            tool_calls=() if finish == "malformed" else self._calls.joined(self._clean),
            finish_reason=finish or word,
            given_finish_reason=word,
            server_said=self._server_said,
            logprobs=self._logprobs,
            model=scrub(self._model),
            provider=scrub(self._provider) if isinstance(self._provider, str) else None,
            prompt_tokens=tokens.prompt,
            output_tokens=tokens.output,
            reasoning_tokens=tokens.reasoning,
            cached_tokens=tokens.cached,
            latency_ms=round((time.perf_counter() - self._started) * 1000, 3),
            ttft_ms=self._since_start(self._first),
            first_answer_ms=self._since_start(self._first_answer(text)),
            decode_tokens_per_s=self._decode_rate((tokens.output or 0) - hidden, finish),
            timings=scrub(self._timings),
        )

    def _clean(self, value: Json) -> Json:
        if isinstance(value, str) and not value.isascii():
            # The two halves of one character may have come in two events.
            value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return self._key.scrub(value)

    def _since_start(self, moment: float) -> float | None:
        return round((moment - self._started) * 1000, 3) if moment and self._is_streamed else None

    def _first_answer(self, text: str) -> float:
        """Only now is it known where inline thinking ended, so count back from the end."""
        remaining, began = len(text.lstrip()), 0.0
        for piece, moment in reversed(self._content):
            if remaining <= 0:
                break
            remaining, began = remaining - len(piece), moment
        return min(filter(None, [began, self._first_call]), default=0.0)

    def _decode_rate(self, tokens: int, finish: str | None) -> float | None:
        """n tokens take n - 1 steps. One that ends the turn is counted, but has no text."""
        if tokens < 2 or self._last - self._first < _SHORTEST_SPAN_S:
            return None
        end = self._last if finish == "length" else max(self._last, self._finished)
        return round((tokens - 1) / (end - self._first), 3)
