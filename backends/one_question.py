"""Keeps a model that reads no question from answering several that only the wording tells apart."""

from collections import defaultdict
from collections.abc import Sequence

from benchproof.core.cases import Case, DecisionCase
from benchproof.core.errors import Unsupported
from benchproof.core.json_types import as_text
from benchproof.core.questions import Question


class OneQuestion:
    """Labels such as yes and no, or 0 to 4, fit questions that have nothing else in common."""

    def __init__(self, cases: Sequence[Case]) -> None:
        asked: dict[tuple[str, tuple[str, ...]], set[str]] = defaultdict(set)
        for case in cases:
            if isinstance(case, DecisionCase) and case.question.type != "choice":
                asked[case.suite, case.question.options].add(_wording(case.question))
        self._alike = {wording for alike in asked.values() if len(alike) > 1 for wording in alike}

    def check(self, question: Question) -> None:
        if self._alike and question.type != "choice" and _wording(question) in self._alike:
            raise Unsupported(
                "labels",
                "a classifier reads no question, and this suite asks several that fit its labels: "
                "select the one that it was trained for, as with -k",
            )


def _wording(question: Question) -> str:
    return as_text(question.wire())
