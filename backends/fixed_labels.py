"""What a model with labels of its own can be asked, when it never reads the question."""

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
        is_alike = self._alike and question.type != "choice" and _wording(question) in self._alike
        if is_alike or question.label is not None:
            raise Unsupported(
                "labels",
                "a classifier reads no question, and this suite asks several that fit its labels: "
                "select the one that it was trained for, as with -k",
            )


def asked_label(labels: Sequence[str], question: Question) -> int:
    """For a model that rates each label on its own: the place of the one that is asked about."""
    if question.label is None:
        raise Unsupported("type", "the model rates each label apart, so it needs multi-label cases")
    for spelt in (str, lambda name: name.strip().casefold()):
        if (name := spelt(question.label)) in (names := [*map(spelt, labels)]):
            return names.index(name)
    known = ", ".join(labels)
    raise Unsupported("labels", f"the model has no label {question.label!r}. It knows: {known}")


def _wording(question: Question) -> str:
    return as_text(question.wire())
