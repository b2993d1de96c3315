"""A task's document as a case."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from benchproof.core.chat import Reply
from benchproof.core.completions import (
    CompletionRequest,
    LikelihoodRequest,
    Likelihoods,
    RawRequest,
)
from benchproof.core.errors import CallFailed, WrongAnswer
from benchproof.core.json_types import Json, JsonObject, as_text, storable
from benchproof.core.raw_cases import RawCase
from benchproof.graders.reply import clip
from benchproof.graders.verdict import conclude, record_facts, record_score
from benchproof.records.attempts import running
from benchproof.suites.lm_eval.asking import Asked
from benchproof.suites.lm_eval.facts import KEY, MEANS, Scored
from benchproof.suites.lm_eval.reading import Gold, final_part
from benchproof.suites.lm_eval.rules import Rules

# How the oracle may word a target, since each task's pattern wants its own phrase.
_WORDINGS = (
    "{}",
    "The answer is {}.",
    "So the answer is {}.",
    "the answer is ({})",
    "$\\boxed{{{}}}$",
)


@dataclass(frozen=True, kw_only=True, slots=True)
class Document(RawCase):
    rules: Rules
    # lm-eval's requests, and ours that answer them.
    instances: Sequence[Any]
    calls: Sequence[Asked]
    # The right replies or options, and the places of those options.
    targets: Sequence[str]
    right: Collection[int]
    choices: Sequence[str]
    # What our own reader looks for.
    gold: Gold | None

    def content(self) -> Json:
        """Shots and the chat template are settings, so that runs with and without them pair up."""
        rules = self.rules
        return [storable(self.instances[0].doc), rules.sha256, rules.recipe.verdict]

    def first_request(self) -> RawRequest:
        return self.calls[0].request

    def gold_completion(self, request: CompletionRequest) -> str | None:
        if not (self.targets and (verdict := self.rules.recipe.verdict)):
            return next(iter(self.targets), None)
        for target in dict.fromkeys([self.targets[0], final_part(self.targets[0])]):
            for reply in (wording.format(target) for wording in _WORDINGS):
                if self.rules.made_up_values(self.instances, reply).get(verdict) == 1:
                    return reply
        return None

    def gold_continuations(self, request: LikelihoodRequest) -> Collection[int]:
        places = next(c.places for c in self.calls if c.request.record() == request.record())
        return [n for n, place in enumerate(places) if place in self.right]

    def grade(self, answers: Sequence[Reply | Likelihoods]) -> None:
        __tracebackhide__ = True
        values, filtered = self.rules.score(self.instances, self._responses(answers))
        values = storable(values)
        replies = [answer for answer in answers if isinstance(answer, Reply)]
        self._keep(values, replies)
        if (verdict := self.rules.recipe.verdict) is None or verdict not in values:
            self._measure(values)
            return
        if not (isinstance(value := values[verdict], int | float) and 0 <= value <= 1):
            raise CallFailed(f"the task gave {value!r:.80} as {verdict}, which is no share")
        found = filtered[verdict.partition(",")[2] or "none"] if replies else None
        answer = clip(as_text(storable(found))) if replies else self._likeliest(answers, verdict)
        gold = clip(" or ".join(final_part(t) if self.gold else t for t in self.targets))
        wrong = None
        if value != 1:
            said = f"{verdict} is {value:g}: expected {gold!r}"
            said += "" if answer is None else f", and the task's rule found {answer!r}"
            is_cut_off = any(reply.cut_off for reply in replies)
            wrong = WrongAnswer("cut off" if is_cut_off else "mismatch", said, value)
        chance = len(self.right) / len(self.choices) if self.choices and not replies else None
        known = {"answer": answer, "chance": chance}
        given = {name: each for name, each in known.items() if each is not None}
        conclude("lm-eval", wrong, gold=gold, metric=verdict, **given)

    def _measure(self, values: JsonObject) -> None:
        """The first metric is its score, unless that exists only over the whole corpus."""
        name = next(iter(self.rules.metrics), "")
        if isinstance(values.get(name), int | float) and self.rules.aggregation(name) in MEANS:
            record_score(values[name])
        elif attempt := running.attempt():
            attempt.is_measured = True

    def _responses(self, answers: Sequence[Reply | Likelihoods]) -> dict[int, list[Json]]:
        responses: dict[int, list[Json]] = defaultdict(list)
        for (_, places), answer in zip(self.calls, answers, strict=True):
            if isinstance(answer, Reply):
                responses[places[0]].append(answer.text)
                continue
            for place, rated in zip(places, answer.each, strict=True):
                instance = self.instances[place]
                is_whole = instance.request_type == "loglikelihood_rolling"
                response = rated.logprob if is_whole else (rated.logprob, rated.is_greedy)
                responses[place] = [response] * (instance.repeats or 1)
        return responses

    def _keep(self, values: JsonObject, replies: Sequence[Reply]) -> None:
        aggregations = {name: self.rules.aggregation(name) for name in values}
        others = {name: each for name, each in aggregations.items() if each != MEANS[0]}
        recipe = msgspec.structs.replace(self.rules.recipe, aggregations=others)
        reader = None
        if self.gold and len(replies) == 1:
            reader = "unread" if replies[0].cut_off else self.gold.opinion(replies[0].text)
        record_facts(**{KEY: msgspec.to_builtins(Scored(recipe, values, reader))})

    def _likeliest(self, answers: Sequence[Reply | Likelihoods], verdict: str) -> str | None:
        """The option that `acc` or `acc_norm` took, unless the task has its own code for them."""
        if self.rules.task.config.process_results or verdict not in ("acc", "acc_norm"):
            return None
        responses = self._responses(answers)
        lengths = [len(choice) if verdict == "acc_norm" else 1 for choice in self.choices]
        if not lengths or not all(lengths):
            return None
        rated = [responses[place][0][0] / length for place, length in enumerate(lengths)]
        return clip(self.choices[rated.index(max(rated))])
