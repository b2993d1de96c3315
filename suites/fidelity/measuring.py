"""Asks one prompt under each condition, of the reference or of a candidate."""

import asyncio
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import msgspec

from benchproof.backends.recording import BenchModel
from benchproof.core.cases import Case
from benchproof.core.completions import Prompt
from benchproof.core.errors import Unsupported
from benchproof.core.predictions import PredictionRequest, Predictions
from benchproof.core.workload import afresh
from benchproof.graders import record_facts
from benchproof.suites.fidelity import templates
from benchproof.suites.fidelity.cases import REPLY_TOKENS, PromptCase
from benchproof.suites.fidelity.distance import Gap, held_gap, word_gap, written_gap
from benchproof.suites.fidelity.facts import OTHER_TOKENIZER, TRIAL_TOKENS, Measured, Role
from benchproof.suites.fidelity.origin import VOCABULARY_SAMPLE, Origin
from benchproof.suites.fidelity.reference import Answer, Reference, Trial

# Far longer than a reference's lists, so that nearly all of their tokens are found.
LISTED = 256
_MOST_AT_ONCE = 3
_TRIED = 8


def is_tried(case: PromptCase, selected: Iterable[Case | None]) -> bool:
    """Trials triple a prompt's cost, so a candidate has them on a few of those selected."""
    short = [*{c.id: c for c in selected if isinstance(c, PromptCase) and not c.is_long}]
    return case.is_long or case.id in short[:: math.ceil(len(short) / _TRIED)]


@contextmanager
def _without_cache() -> Iterator[None]:
    token = afresh.set(True)
    try:
        yield
    finally:
        afresh.reset(token)


@dataclass(frozen=True)
class Subject:
    """The model under test."""

    model: BenchModel
    name: str
    # How many requests it serves together.
    concurrency: int

    async def answer(self, case: PromptCase, role: Role) -> None:
        """As the reference, whose distance is that of its own second try."""
        origin, prompt = await self._origin(), case.asked.prompt
        with _without_cache():
            written = await self.model.send(PredictionRequest(prompt, REPLY_TOKENS, LISTED))
            answer = Answer.of(prompt, written)
            trying = partial(self._gap, prompt, answer, bool(answer.context))
            again = await trying(TRIAL_TOKENS)
        answer.noise = {"again": again, **await self._trials(case, answer, bool(answer.context))}
        if plain := await self._plain(case):
            answer.plain_text, answer.overruled = plain.text, plain.overruled
        own = Measured(
            role=role, origin=origin, reference=origin, gaps={"alone": again}, noise=answer.noise
        )
        record_facts(**_as_facts(own), answer=_as_facts(answer))

    async def compare(self, case: PromptCase, reference: Reference, has_trials: bool) -> None:
        origin, prompt, answer = await self._origin(), case.asked.prompt, reference.answer
        if origin.has_another_vocabulary(reference.origin):
            record_facts(**{OTHER_TOKENIZER: reference.origin.name})
            raise Unsupported("type", f"its tokenizer is not that of {reference.origin.name}")
        own = await self.model.send(PredictionRequest(prompt, 0))
        is_held = bool(own.context and answer.context)
        found = Measured(role="candidate", origin=origin, reference=reference.origin, gaps={})
        with _without_cache():
            given = await self.model.send(_request(prompt, answer, is_held, REPLY_TOKENS))
            found.gaps["alone"] = _gap(answer, given, is_held)
        if has_trials:
            for trial, gap in (await self._trials(case, answer, is_held)).items():
                found.gaps[trial] = gap
        if not is_held and answer.prompt_tokens and given.trace.prompt_tokens:
            found.more_prompt_tokens = given.trace.prompt_tokens - answer.prompt_tokens
            found.messages = 1 if isinstance(prompt, str) else len(prompt)
        frames = answer.frame, templates.frame_of(prompt, own.rendered)
        if is_held and own.context != answer.context and not templates.differ_by_a_date(*frames):
            found.template = templates.difference(*frames)
            with _without_cache():
                as_it_asks = msgspec.structs.replace(answer, context=own.context)
                found.gaps["template"] = await self._gap(prompt, as_it_asks, True, REPLY_TOKENS)
        if has_trials and answer.plain_text is not None and (plain := await self._plain(case)):
            if answer.overruled is not None and plain.overruled is not None:
                found.overruled = answer.overruled, plain.overruled
            elif not is_held:
                theirs = Predictions(text=answer.plain_text)
                found.gaps["plain"] = word_gap(theirs, plain)
        found.noise = answer.noise
        record_facts(**_as_facts(found))

    async def _origin(self) -> Origin:
        backend, sample = self.model.backend, PredictionRequest(VOCABULARY_SAMPLE, 0)
        ids = (await self.model.send(sample)).context if backend.capabilities.completions else ()
        return Origin.of(self.name, backend, ids)

    async def _gap(self, prompt: Prompt, answer: Answer, is_held: bool, length: int) -> Gap:
        given = await self.model.send(_request(prompt, answer, is_held, length))
        return _gap(answer, given, is_held)

    async def _trials(self, case: PromptCase, answer: Answer, is_held: bool) -> dict[Trial, Gap]:
        """The reply's start, from the cache that has just read its prompt, and in a batch."""
        prompt = case.asked.prompt
        gaps: dict[Trial, Gap] = {"cached": await self._gap(prompt, answer, is_held, TRIAL_TOKENS)}
        if (at_once := min(self.concurrency, _MOST_AT_ONCE)) > 1 and not case.is_long:
            request = _request(prompt, answer, is_held, TRIAL_TOKENS)
            others = [_companion(request, number) for number in range(1, at_once)]
            with _without_cache():
                calls = map(self.model.send, (request, *others))
                # Every call must have ended before the row is written.
                given = await asyncio.gather(*calls, return_exceptions=True)
            for each in given:
                if isinstance(each, BaseException):
                    raise each
            assert isinstance(given[0], Predictions)
            gaps["batched"] = _gap(answer, given[0], is_held)
        return gaps

    async def _plain(self, case: PromptCase) -> Predictions | None:
        if case.is_long:
            return None
        return await self.model.send(replace(case.first_request(), is_plain=True))


def _request(prompt: Prompt, answer: Answer, is_held: bool, length: int) -> PredictionRequest:
    if not is_held:
        return PredictionRequest(prompt, length, LISTED)
    held = tuple(map(int, answer.tokens[:length]))
    return PredictionRequest(prompt, len(held), LISTED, answer.context, held)


def _companion(request: PredictionRequest, number: int) -> PredictionRequest:
    """Another prompt, which shares no state with this one and is no longer."""
    if context := request.context:
        return replace(request, context=context[number:] + context[:number])
    if isinstance(request.prompt, str):
        return replace(request, prompt=f"Chapter {number}")
    own = replace(request.prompt[-1], content=f"Count upwards from {number}.")
    return replace(request, prompt=(own,))


def _gap(answer: Answer, given: Predictions, is_held: bool) -> Gap:
    return (held_gap if is_held else written_gap)(answer.predictions(), given)


def _as_facts(record: msgspec.Struct) -> dict[str, object]:
    return msgspec.json.decode(msgspec.json.encode(record), type=dict[str, object])
