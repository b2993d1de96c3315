"""Answers with the gold label, to prove that a suite can be passed."""

from benchproof.attempts import running
from benchproof.backends.base import Backend, Capabilities
from benchproof.cases import DecisionCase
from benchproof.decisions import Decision, DecisionRequest
from benchproof.errors import Unsupported
from benchproof.settings import ModelSettings


class Oracle(Backend):
    """A request never holds the gold, so this backend alone reads it from the running case."""

    name = "oracle"
    is_model = False
    capabilities = Capabilities(images=True)

    async def decide(self, request: DecisionRequest) -> Decision:
        attempt, question = running.attempt(), request.question
        case = attempt.case if attempt else None
        gold = (case.label or case.expected) if isinstance(case, DecisionCase) else None
        if (answer := question.find_option(gold)) is None:
            raise Unsupported("labels", "the oracle has no gold answer to this question")
        return Decision(question, {option: float(option == answer) for option in question.options})


def create(settings: ModelSettings) -> Backend:
    return Oracle()
