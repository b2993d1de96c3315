"""The `decide` verb: its request, its reply, and how the reply becomes an answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

from benchproof.images import Image
from benchproof.plain import Json, JsonObject
from benchproof.questions import Question
from benchproof.trace import Trace

SUM_TOLERANCE = 0.02
# A sum this close to 1 is used as it stands; one further off is rescaled.
EXACT_SUM_TOLERANCE = 0.001
_FLOAT_SLACK = 1e-9


@dataclass(frozen=True)
class DecisionRequest:
    """All that a backend is told. It holds no id, label or provenance."""

    state: Json
    question: Question
    images: tuple[Image, ...] = ()
    seed: int = 0

    def record(self) -> JsonObject:
        record = {"state": self.state, "question": self.question.wire()}
        if self.images:
            record["images"] = [image.sha256 for image in self.images]
        return record


@dataclass(frozen=True)
class Decision:
    """A reply as the backend gave it. Read it through `answer`, `distribution` and `certainty`."""

    question: Question
    probabilities: Mapping[str, Json] | None = None
    choice: Json = None
    confidence: Json = None
    # Set where the reply was generated text and ran into its token limit.
    cut_off: bool = False
    trace: Trace = Trace()

    @classmethod
    def of_noul(cls, question: Question, yes: Json, trace: Trace = Trace()) -> "Decision":
        """From the probability of yes."""
        no = 1 - yes if _is_probability(yes) else None
        return cls(question, {"yes": yes, "no": no}, trace=trace)

    @cached_property
    def fault(self) -> str | None:
        """Why the probabilities are not a distribution over the options, if they are not."""
        given, options = self.probabilities, self.question.options
        if given is None:
            return None
        if self._unreadable:
            return self._unreadable
        if len(given) < len(options):
            return f"no probability for {next(name for name in options if name not in given)!r}"
        total = math.fsum(given.values())
        tolerance = max(SUM_TOLERANCE, min(self.question.rules.rounding * len(options), 0.25))
        if abs(total - 1) > tolerance + _FLOAT_SLACK:
            return f"the probabilities sum to {total:.4g}"
        return None

    @cached_property
    def distribution(self) -> dict[str, float] | None:
        """A probability for each option, in the question's order; None if there is no valid one."""
        if self.probabilities is None or self.fault:
            return None
        total = math.fsum(self.probabilities.values())
        scale = 1.0 if abs(total - 1) <= EXACT_SUM_TOLERANCE else total
        return {name: float(self.probabilities[name]) / scale for name in self.question.options}

    @cached_property
    def answer(self) -> str | None:
        """The option chosen under the question's rules; None if the reply holds no valid one."""
        question, given = self.question, self.probabilities
        if self.cut_off or (self.fault and question.rules.needs_distribution):
            return None
        named_wins = question.type == "choice" and question.rules.named_choice_wins
        if given is None or (named_wins and self.choice is not None):
            return question.find_option(self.choice)
        if self._unreadable or not any(given.values()):
            return None
        top = max(given.values())
        tied = [name for name, probability in given.items() if probability == top]
        if question.rules.ties == "alphabetical":
            return min(tied)
        return "yes" if question.type == "noul" and "yes" in tied else tied[0]

    @property
    def certainty(self) -> float | None:
        """The probability of the chosen option, not of yes.

        A stated `confidence` counts only where there are no probabilities, because servers
        compute theirs by formulas that cannot be compared.
        """
        if self.answer is None:
            return None
        if self.probabilities is not None:
            return self.distribution[self.answer] if self.distribution else None
        return float(self.confidence) if _is_probability(self.confidence) else None

    def record(self) -> JsonObject:
        given = {
            "probabilities": self.probabilities and dict(self.probabilities),
            "choice": self.choice,
            "confidence": self.confidence,
            "cut_off": self.cut_off or None,
        }
        present = {name: value for name, value in given.items() if value is not None}
        return present | {"answer": self.answer}

    @cached_property
    def _unreadable(self) -> str | None:
        options = set(self.question.options)
        for name, probability in (self.probabilities or {}).items():
            if name not in options:
                return f"{name!r} is not an option"
            if not _is_probability(probability):
                return f"{probability!r} is not a probability"
        return None


def _is_probability(value: Json) -> bool:
    is_number = isinstance(value, float | Real) and not isinstance(value, bool)
    return is_number and bool(0 <= value <= 1)
