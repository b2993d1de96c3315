"""The model, set up to be timed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from benchproof.backends.answerability import check_timeable
from benchproof.backends.recording import BenchModel
from benchproof.core.chat import ChatRequest
from benchproof.core.decisions import DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import TimedCase, afresh
from benchproof.graders import record_facts
from benchproof.plugin.cold_start import COLD_STARTS, ColdStart
from benchproof.plugin.state import Run
from benchproof.records.attempts import Attempt, running
from benchproof.stats.timings import WARM_UP
from benchproof.suites.speed import prose
from benchproof.suites.speed.cases import REPLY_TOKENS, ProseCase

WARM_UP_REPLY_TOKENS = 4
_SHORTEST_PASSAGE, _PROBE_PIECES, _LONGEST_SURVEYED = 40, 800, 100_000


@dataclass(frozen=True)
class Harness:
    model: BenchModel
    settings: ModelSettings
    attempt: Attempt
    # None in a project that has only the guest plugin.
    cold_start: ColdStart | None

    @property
    def is_in_process(self) -> bool:
        return self.model.backend.name in ("hf", "onnx")

    async def ask(self, request: ChatRequest | DecisionRequest) -> None:
        if isinstance(request, ChatRequest):
            await self.model.send(request)
        else:
            await self.model.decide(request.state, request.question, request.images)

    @contextmanager
    def warming_up(self) -> Iterator[None]:
        """Every case begins so, which also keeps the guard's wait out of any clock of its own."""
        first = len(self.attempt.calls)
        try:
            yield
        finally:
            for call in self.attempt.calls[first:]:
                call.extra = (call.extra or {}) | {WARM_UP: True}

    async def pieces_for(self, case: ProseCase) -> float:
        """How long a passage makes a prompt of the case's length, by the model's own counts."""
        self.check_room(case.length)
        with self.warming_up():
            empty = await self._prompt_tokens([])
            wanted = max(case.length - empty, _SHORTEST_PASSAGE)
            text = prose.passage(case.seed, min(wanted * case.turns, _LONGEST_SURVEYED))
            sample = prose.cross_section(text, min(_PROBE_PIECES, wanted))
            tokens_a_piece = (await self._prompt_tokens(sample) - empty) / len(sample)
        # Counts that are absent, or the same for any prompt, say nothing.
        return wanted / tokens_a_piece if tokens_a_piece > 0.25 else case.length

    async def _prompt_tokens(self, pieces: list[str]) -> int:
        reply = await self.model.send(prose.request(prose.prompt(pieces), WARM_UP_REPLY_TOKENS))
        return reply.trace.prompt_tokens or 0

    @property
    def reply_tokens(self) -> int:
        return self.settings.output_limit(REPLY_TOKENS)

    def check_room(self, prompt_tokens: int) -> None:
        context = self.model.backend.capabilities.context_tokens
        if context and prompt_tokens + self.reply_tokens > context:
            raise Unsupported(
                "context",
                f"{prompt_tokens} tokens and a reply of {self.reply_tokens} "
                f"do not fit a context of {context}",
            )


@contextmanager
def timing(
    model: BenchModel, run: Run, config: pytest.Config, case: TimedCase
) -> Iterator[Harness]:
    """The case sets how many calls are in flight, whatever --concurrency says."""
    check_timeable(model.backend)
    attempt, cold_start = running.attempt(), config.stash.get(COLD_STARTS, {}).get(run)
    assert attempt is not None
    harness = Harness(model.for_timing(case.at_once), run.model, attempt, cold_start)
    record_facts(in_process=harness.is_in_process)
    token = afresh.set(True)
    try:
        yield harness
    finally:
        afresh.reset(token)
