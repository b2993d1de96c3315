"""The oracle and the decoy, which prove that a suite can be passed and that it can be failed."""

from typing import cast

from benchproof.backends.base import StandIn
from benchproof.core.cases import DecisionCase
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.chat_cases import ChatCase, Script
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import Unsupported
from benchproof.core.questions import Question
from benchproof.records.attempts import Attempt, running


class Oracle(StandIn):
    """A request never holds the gold, so this backend reads it from the running case."""

    name = "oracle"

    async def decide(self, request: DecisionRequest) -> Decision:
        attempt, question = running.attempt(), request.question
        gold = question.find_option(_known_answer(attempt)) if attempt else None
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

    def option(self, attempt: Attempt, question: Question, gold: str) -> str:
        return gold

    def script(self, attempt: Attempt, case: ChatCase) -> Script:
        return case.right


class Decoy(Oracle):
    """Gives each case's plausible wrong answers, one a sample."""

    name = "decoy"

    def option(self, attempt: Attempt, question: Question, gold: str) -> str:
        others = sorted(option for option in question.options if option != gold)
        return others[attempt.sample % len(others)]

    def script(self, attempt: Attempt, case: ChatCase) -> Script:
        return case.wrong[attempt.sample % len(case.wrong)] if case.wrong else ()


def _known_answer(attempt: Attempt) -> str | float | None:
    case = attempt.case
    return (case.label or case.expected) if isinstance(case, DecisionCase) else attempt.gold
