"""The items of a suite."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from benchproof.core.chat import ChatRequest
from benchproof.core.completions import RawRequest
from benchproof.core.decisions import DecisionRequest
from benchproof.core.images import Image
from benchproof.core.json_types import Json
from benchproof.core.predictions import PredictionRequest
from benchproof.core.questions import Question


class Source(NamedTuple):
    """Where a case begins in a user's file. It is no part of the case's hash."""

    path: Path
    line: int
    # The loaders' `GivenFile`, by which the file can be read again in the same way.
    given: Any = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Case:
    """What every item has. Cases of one `group` are not independent, as paraphrases are not.

    `slices` name the parts of the suite that it counts in. The slice `task` also gives
    `--limit` its strata and macro accuracy its tasks.
    """

    editable: ClassVar[tuple[str, ...]] = ("gold",)

    id: str
    suite: str
    group: str | None = None
    slices: Mapping[str, str] = field(default_factory=dict)
    # How many calls its test makes when all goes well.
    turns: int = 1
    read_from: Source | None = field(default=None, compare=False, repr=False)

    def content(self) -> Json:
        """What is asked and what counts as right, as plain data. Its hash identifies the item."""
        raise NotImplementedError

    def subject(self, content: Json) -> Json:
        """The part of its `content` by which a gate knows it when its label or options change."""
        if not isinstance(content, dict):
            return content
        return {key: value for key, value in content.items() if key not in self.editable}

    def first_request(self) -> DecisionRequest | ChatRequest | RawRequest | PredictionRequest:
        """What its test asks first, from which answerability and cost are foreseen."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, slots=True)
class DecisionCase(Case):
    """`label` scores any model. `expected` pins the answer of `model`, or of any model if None."""

    editable: ClassVar[tuple[str, ...]] = ("gold", "options")

    state: Json
    question: Question
    images: tuple[Image, ...] = ()
    label: str | None = None
    gold_probabilities: Mapping[str, float] | None = None
    # An option, or for a score a float: the mean level.
    expected: str | float | None = None
    model: str | None = None

    def subject(self, content: Json) -> Json:
        # A score's answers are places on its scale, which a new level would shift.
        levels = {"options": content["options"]} if self.question.type == "score" else {}
        return Case.subject(self, content) | levels

    def is_pinned_for(self, names: Sequence[str]) -> bool:
        """Whether `expected` binds the model that goes by these names."""
        return self.expected is not None and self.model in (None, *names)

    def first_request(self) -> DecisionRequest:
        return DecisionRequest(self.state, self.question, self.images)

    def content(self) -> Json:
        question = self.question
        return {
            "state": self.state,
            "question": [question.type, question.instructions, question.rules.name],
            "options": [question.options, question.descriptions],
            "images": [image.sha256 for image in self.images],
            "gold": [self.label, self.gold_probabilities, self.expected],
        }


@dataclass(frozen=True, kw_only=True, slots=True)
class LabelSetCase(Case):
    """Any number of labels apply. Each is asked about in a noul of its own, which names it."""

    editable: ClassVar[tuple[str, ...]] = ("gold", "questions")

    state: Json
    questions: tuple[Question, ...]
    images: tuple[Image, ...] = ()
    labels: tuple[str, ...]
    # What parts the labels in its file, and so in predictions too. None where they are lists.
    separator: str | None = None

    def first_request(self) -> DecisionRequest:
        return DecisionRequest(self.state, self.questions[0], self.images)

    def content(self) -> Json:
        return {
            "state": self.state,
            "questions": [[each.label, each.instructions] for each in self.questions],
            "images": [image.sha256 for image in self.images],
            "gold": self.labels,
        }
