"""Generated text, for chat and for decisions that are read from a label."""

from dataclasses import replace

from benchproof.backends.openai.context import complete_whole, filled_context
from benchproof.backends.openai.discovery import LLAMA, OLLAMA
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.stream import Completion
from benchproof.backends.openai.switches import for_timing
from benchproof.core.chat import Reply
from benchproof.core.errors import CallFailed
from benchproof.core.finishes import CONTEXT_FULL, LOOPING, gradable_finish
from benchproof.core.json_types import JsonObject
from benchproof.core.trace import Trace


class Generator:
    def __init__(self, endpoint: Endpoint, thinking: str | None) -> None:
        self._endpoint = endpoint
        self.thinking = thinking
        self.has_thought = False

    async def generate(
        self,
        required: JsonObject,
        max_tokens: int,
        seed: int,
        *,
        runs_on: bool = False,
        sampling: JsonObject | None = None,
    ) -> Reply:
        """With a `sampling` of its own the call is a completion, whose text is kept whole."""
        endpoint = self._endpoint
        ask = endpoint.streamed(required, max_tokens, self.thinking, seed, sampling)
        done, ask = await complete_whole(endpoint, await for_timing(endpoint, ask, runs_on=runs_on))
        if done.prompt_tokens is None and _may_be_cut(endpoint, required):
            # A cut prompt could be why it looped, and only a reply that ends has token counts.
            await complete_whole(endpoint, replace(ask, max_tokens=1))
        extra = self.accept(done)
        has_form = required.keys() & {"tools", "response_format"}
        # Its parser also fails on plain text, and then no call of the model's was at fault.
        if done.finish_reason == "malformed" and endpoint.server.kind == LLAMA and not has_form:
            raise CallFailed(f"the server could not parse the reply: {done.server_said}")
        is_empty = not (done.text or done.reasoning or done.tool_calls or done.output_tokens)
        if is_empty and done.finish_reason == "stop":
            raise CallFailed(
                "the server generated no token; some do that when the prompt is over their context"
            )
        if done.finish_reason == "tool_calls" and not (done.tool_calls or done.text.strip()):
            raise CallFailed("the server says that a tool was called, but sent no `tool_calls`")
        self.has_thought |= done.has_thought
        if done.timings:
            extra["server_timings"] = done.timings
        # They stay in the score: leaving out the replies that ramble would flatter the model.
        if done.given_finish_reason == LOOPING:
            endpoint.counts["cut off for looping"] += 1
        elif filled_context(endpoint, done) or _stopped_early(done, ask, max_tokens):
            extra["context_full"] = True
            endpoint.context_full += 1
        # Counting them can take a further call, which would slow a timed burst down.
        thought = done.reasoning_tokens or None if runs_on else await self._reasoning_tokens(done)
        trace = Trace(
            sent=endpoint.sent(ask),
            prompt_tokens=done.prompt_tokens,
            output_tokens=done.output_tokens,
            reasoning_tokens=thought,
            cached_tokens=done.cached_tokens,
            latency_ms=done.latency_ms,
            ttft_ms=done.ttft_ms,
            first_answer_ms=done.first_answer_ms,
            decode_tokens_per_s=done.decode_tokens_per_s,
            attempts=done.attempts,
            extra=extra or None,
        )
        if sampling and "prompt" in required:
            return Reply(done.content, finish_reason=done.finish_reason, trace=trace)
        thinking = done.thinking if "tools" in required else None
        return Reply(
            done.text, done.reasoning, done.tool_calls, done.finish_reason, trace, thinking
        )

    def accept(self, done: Completion) -> JsonObject:
        """What to record of who answered, and how it ended. Raises unless it can be graded."""
        word = done.given_finish_reason
        self._endpoint.counts["rejected as malformed"] += gradable_finish(word) == "malformed"
        if done.provider:
            self._endpoint.providers[done.provider] += 1
        facts = {
            "provider": done.provider,
            "given_finish_reason": word != done.finish_reason and word,
            "server_said": done.server_said,
        }
        return {name: value for name, value in facts.items() if value}

    def thinking_remark(self) -> str:
        """What the replies showed outranks what was asked for."""
        if self.has_thought:
            return "thinking on, though asked off" if self.thinking == "off" else "thinking on"
        if self.thinking == "on":
            return "thinking asked for, none seen"
        return "thinking off" if self.thinking else "no thinking seen"

    async def _reasoning_tokens(self, done: Completion) -> int | None:
        can_tokenize = self._endpoint.can_tokenize
        if done.reasoning_tokens:
            return done.reasoning_tokens
        if not done.reasoning:
            return 0 if can_tokenize else done.reasoning_tokens
        # A server's 0 beside visible thinking means that it did not count.
        tokens = await self._endpoint.tokenize(done.reasoning) if can_tokenize else None
        return len(tokens) if tokens else None


def _may_be_cut(endpoint: Endpoint, required: JsonObject) -> bool:
    server = endpoint.server
    return server.kind == OLLAMA and len(str(required).encode()) > (server.context or 0)


def _stopped_early(done: Completion, ask: Ask, wanted: int) -> bool:
    """Cut off before the limit that the run set, so by the server's own."""
    if done.finish_reason != "length":
        return False
    if done.given_finish_reason in CONTEXT_FULL:
        return True
    return ask.max_tokens < wanted or 0 < (done.output_tokens or 0) < 0.9 * wanted
