"""The oracle and the decoy, which prove that a suite can be passed and that it can be failed."""

from typing import cast

from benchproof.backends.base import StandIn
from benchproof.core.cases import DecisionCase, LabelSetCase
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.chat_cases import ChatCase, Script
from benchproof.core.completions import (
    CompletionRequest,
    Likelihood,
    LikelihoodRequest,
    Likelihoods,
)
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.questions import Question
from benchproof.core.raw_cases import RawCase
from benchproof.records.attempts import Attempt, running

_CERTAIN, _RULED_OUT = Likelihood(0.0, True, 1), Likelihood(-100.0, False, 1)


class Oracle(StandIn):
    """A request never holds the gold, so this backend reads it from the running case."""

    name = "oracle"
    is_right = True

    async def decide(self, request: DecisionRequest) -> Decision:
        attempt, question = running.attempt(), request.question
        gold = question.find_option(_known_answer(attempt, question)) if attempt else None
        if attempt is None or gold is None:
            raise Unsupported("labels", f"the {self.name} has no answer to this question")
        answer = self.option(attempt, question, gold)
        return Decision(question, {option: float(option == answer) for option in question.options})

    async def chat(self, request: ChatRequest) -> Reply:
        attempt = running.attempt()
        case = attempt.case if attempt else None
        script = self.script(attempt, case) if attempt and isinstance(case, ChatCase) else ()
        if attempt is None or not script:
            raise Unsupported("labels", f"the {self.name} has no reply to this case")
        reply = script[min(attempt.requests, len(script)) - 1]
        if self.layers and case:
            from benchproof.backends.layers.playing import behind_layers

            return behind_layers(reply, cast(ChatCase, case).first_request(), request)
        return reply

    async def complete(self, request: CompletionRequest) -> Reply:
        if (gold := self._raw_case().gold_completion(request)) is None:
            raise Unsupported("labels", f"the {self.name} has no reply to this case")
        return Reply(gold if self.is_right else "I do not know.")

    async def likelihoods(self, request: LikelihoodRequest) -> Likelihoods:
        if (gold := self._raw_case().gold_continuations(request)) is None:
            raise Unsupported("labels", f"the {self.name} has no answer to this case")
        favoured = [(n in gold) == self.is_right for n in range(len(request.continuations))]
        return Likelihoods(tuple(_CERTAIN if each else _RULED_OUT for each in favoured))

    def _raw_case(self) -> RawCase:
        attempt = running.attempt()
        if attempt is None or not isinstance(attempt.case, RawCase):
            raise Unsupported("labels", f"the {self.name} has no answer to this case")
        return attempt.case

    def option(self, attempt: Attempt, question: Question, gold: str) -> str:
        return gold

    def script(self, attempt: Attempt, case: ChatCase) -> Script:
        return case.right


class Decoy(Oracle):
    """Gives each case's plausible wrong answers, one a sample."""

    name = "decoy"
    is_right = False

    def option(self, attempt: Attempt, question: Question, gold: str) -> str:
        others = sorted(option for option in question.options if option != gold)
        return others[attempt.sample % len(others)]

    def script(self, attempt: Attempt, case: ChatCase) -> Script:
        return case.wrong[attempt.sample % len(case.wrong)] if case.wrong else ()


def _known_answer(attempt: Attempt, question: Question) -> str | float | None:
    case = attempt.case
    if isinstance(case, LabelSetCase):
        return question.label in case.labels
    return (case.label or case.expected) if isinstance(case, DecisionCase) else attempt.gold
