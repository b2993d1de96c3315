"""Joins a stream's events into one completion, and times it."""

import json
import time
from dataclasses import dataclass

import msgspec

from benchproof.backends.http import Broken, ErrorInReply
from benchproof.backends.http.faults import holds_error, parsed
from benchproof.backends.http.keys import Key
from benchproof.backends.openai.wire import CallDelta, Choice, Chunk, Details, Logprobs, Usage
from benchproof.chat import ToolCall
from benchproof.errors import CallFailed
from benchproof.plain import Json, JsonObject
from benchproof.thinking import split_thinking

# The server gave up; the model did not finish.
_ABANDONED = ("abort", "server_interrupted", "error")
# Tokens closer together than this were buffered, and say nothing about decoding.
_SHORTEST_SPAN_S = 0.002

_decode = msgspec.json.Decoder(Chunk).decode


@dataclass(slots=True, kw_only=True)
class Completion:
    text: str
    reasoning: str
    tool_calls: tuple[ToolCall, ...]
    finish_reason: str
    logprobs: Logprobs | None
    model: str | None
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


@dataclass(slots=True)
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: Json = None


class CompletionReader:
    def __init__(self, key: Key) -> None:
        self._key = key
        self._started = time.perf_counter()
        self._content: list[tuple[str, float]] = []
        self._reasoning: list[str] = []
        self._calls: list[_Call] = []
        self._usage = Usage()
        self._timings: JsonObject | None = None
        self._logprobs: Logprobs | None = None
        self._model: str | None = None
        self._finish_reason: str | None = None
        self._is_streamed = False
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
            raise ErrorInReply(parsed(event))
        # Some servers repeat the running totals on every event.
        self._usage = chunk.usage or self._usage
        self._timings = chunk.timings or self._timings
        self._model = chunk.model or self._model
        if chunk.choices:
            self._take(chunk.choices[0], now)

    def _take(self, choice: Choice, now: float) -> None:
        if choice.error:
            raise ErrorInReply({"error": choice.error})
        content, thought, calls = choice.text, None, None
        if delta := choice.delta or choice.message:
            content, calls = delta.content or delta.refusal, delta.tool_calls
            # A server that sends both fields sends the same text in each.
            thought = delta.reasoning_content or delta.reasoning
        if content:
            self._content.append((content, now))
        if thought:
            self._reasoning.append(thought)
        for call in calls or ():
            self._first_call = self._first_call or now
            self._join(call)
        if content or thought or calls:
            self._first, self._last = self._first or now, now
            self._is_streamed = choice.delta is not None
        self._logprobs = self._logprobs or choice.logprobs
        if choice.finish_reason and self._finish_reason not in ("length", *_ABANDONED):
            self._finish_reason, self._finished = choice.finish_reason, self._finished or now

    def _join(self, piece: CallDelta) -> None:
        name = piece.function and piece.function.name
        arguments = piece.function and piece.function.arguments
        call = next((c for c in reversed(self._calls) if piece.index in (None, c.index)), None)
        # Where there is no index, or always the same one, a name that is not a repeat opens a call.
        is_another = piece.id != call.id if call and piece.id else piece.index is None
        if call is None or (name and call.name and is_another):
            self._calls.append(call := _Call(piece.index))
        call.id = call.id or piece.id or ""
        if name and name != call.name:
            call.name += name
        call.arguments += json.dumps(arguments) if isinstance(arguments, dict) else arguments or ""
        call.extra = piece.extra_content or call.extra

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
        if self._finish_reason is None:
            raise Broken("the reply ended without a finish reason, so it is not whole")
        if self._finish_reason in _ABANDONED:
            raise Broken(f"the server gave the reply up (finish reason {self._finish_reason})")
        inline, text = split_thinking("".join(piece for piece, _ in self._content))
        reasoning = "\n".join(filter(None, ["".join(self._reasoning).strip(), inline]))
        usage, scrub = self._usage, self._key.scrub
        output_tokens, reasoning_tokens = _generated(usage)
        hidden = 0 if reasoning else reasoning_tokens or 0
        return Completion(
            text=self._clean(text),
            reasoning=self._clean(reasoning),
            tool_calls=tuple(map(self._tool_call, self._calls, range(len(self._calls)))),
            finish_reason=scrub(self._finish_reason),
            logprobs=self._logprobs,
            model=scrub(self._model),
            prompt_tokens=_count(usage.prompt_tokens) or None,
            output_tokens=output_tokens,
            reasoning_tokens=reasoning_tokens,
            cached_tokens=_count((usage.prompt_tokens_details or Details()).cached_tokens),
            latency_ms=round((time.perf_counter() - self._started) * 1000, 3),
            ttft_ms=self._since_start(self._first),
            first_answer_ms=self._since_start(self._first_answer(text)),
            decode_tokens_per_s=self._decode_rate((output_tokens or 0) - hidden),
            timings=scrub(self._timings),
        )

    def _tool_call(self, call: _Call, position: int) -> ToolCall:
        extra = {"extra_content": self._key.scrub(call.extra)} if call.extra else None
        id = call.id or f"call_{position}"
        return ToolCall(self._clean(call.name), self._clean(call.arguments), self._clean(id), extra)

    def _clean(self, text: str) -> str:
        if not text.isascii():
            # The two halves of one character may have come in two events.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return str(self._key.scrub(text))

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

    def _decode_rate(self, tokens: int) -> float | None:
        """n tokens take n - 1 steps. One that ends the turn is counted, but has no text."""
        if tokens < 2 or self._last - self._first < _SHORTEST_SPAN_S:
            return None
        end = self._last if self._finish_reason == "length" else max(self._last, self._finished)
        return round((tokens - 1) / (end - self._first), 3)


def _generated(usage: Usage) -> tuple[int | None, int | None]:
    """All generated tokens, and those of them that were reasoning."""
    details = usage.completion_tokens_details or Details()
    reasoning = _count(details.reasoning_tokens or usage.reasoning_tokens)
    output = _count(usage.completion_tokens)
    if usage.total_tokens and usage.prompt_tokens:
        # Hidden thinking may be paid for in the total and left out of the completion.
        paid = usage.total_tokens - usage.prompt_tokens
        if output is not None and paid > output:
            return paid, reasoning or paid - output
    return output, _count(details.reasoning_tokens) if reasoning is None else reasoning


def _count(tokens: int | None) -> int | None:
    return None if tokens is None or tokens < 0 else tokens
