"""Gives each case's plausible wrong answers, one a sample, to prove that a suite can be failed."""

from benchproof.backends.base import Backend
from benchproof.backends.oracle import Oracle
from benchproof.core.chat_cases import ChatCase, Script
from benchproof.core.questions import Question
from benchproof.core.settings import ModelSettings
from benchproof.records.attempts import Attempt


class Decoy(Oracle):
    name = "decoy"

    def option(self, attempt: Attempt, question: Question, gold: str) -> str:
        others = sorted(option for option in question.options if option != gold)
        return others[attempt.sample % len(others)]

    def script(self, attempt: Attempt, case: ChatCase) -> Script:
        return case.wrong[attempt.sample % len(case.wrong)] if case.wrong else ()


def create(settings: ModelSettings) -> Backend:
    return Decoy()
