"""The `decide` verb: its request, its reply, and how the reply becomes an answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import ClassVar, Literal, NamedTuple

from benchproof.core.images import Image
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.questions import Question
from benchproof.core.trace import Trace

SUM_TOLERANCE = 0.02
# A sum this close to 1 is used as it stands; one further off is rescaled.
EXACT_SUM_TOLERANCE = 0.001
_FLOAT_SLACK = 1e-9

InvalidCause = Literal["unknown label", "missing option", "not a probability", "wrong sum"]


class Fault(NamedTuple):
    cause: InvalidCause
    message: str


@dataclass(frozen=True)
class DecisionRequest:
    """All that a backend is told. It holds no id, label or provenance."""

    verb: ClassVar[Literal["decide"]] = "decide"

    state: Json
    question: Question
    images: tuple[Image, ...] = ()
    seed: int = 0

    def record(self) -> JsonObject:
        record = {"state": self.state, "question": self.question.wire()}
        if self.question.examples:
            record["examples"] = [each._asdict() for each in self.question.examples]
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
    def fault(self) -> Fault | None:
        """Why the probabilities are not a distribution, if they are not."""
        given = self.probabilities
        if given is None:
            return None
        if self._unreadable:
            return self._unreadable
        if self._missing:
            return Fault("missing option", f"no probability for {self._missing!r}")
        total = math.fsum(given.values())
        tolerance = max(SUM_TOLERANCE, min(self.question.rules.rounding * len(given), 0.25))
        if abs(total - 1) > tolerance + _FLOAT_SLACK:
            return Fault("wrong sum", f"the probabilities sum to {total:.4g}")
        return None

    @cached_property
    def distribution(self) -> dict[str, float] | None:
        """A probability for each option, in the question's order; None if there is no valid one.

        Any other labels of the model follow. Their share is never handed to the options, which
        would make the model look surer than it was.
        """
        given = self.probabilities
        if given is None or self.fault:
            return None
        total = math.fsum(given.values())
        scale = 1.0 if abs(total - 1) <= EXACT_SUM_TOLERANCE else total
        return {name: float(given[name]) / scale for name in (*self.question.options, *self._more)}

    @cached_property
    def answer(self) -> str | None:
        """The option chosen under the question's rules; None if the reply holds no valid one.

        A model that gives every option a probability may also choose a further label of its own.
        """
        question, given = self.question, self.probabilities
        if self.cut_off or (self.fault and question.rules.needs_distribution):
            return None
        named_wins = question.type == "choice" and question.rules.named_choice_wins
        if given is None or (named_wins and self.choice is not None):
            is_own_label = self.choice in self._more and not self._unreadable
            return self.choice if is_own_label else question.find_option(self.choice)
        if self._unreadable or not any(given.values()):
            return None
        top = max(given.values())
        tied = [name for name, probability in given.items() if probability == top]
        if question.rules.ties == "alphabetical":
            return min(tied)
        return "yes" if question.type == "noul" and "yes" in tied else tied[0]

    @property
    def invalid(self) -> Fault | None:
        """Why a whole reply that does say something has no answer."""
        if self.answer is not None or self.cut_off:
            return None
        if self.fault or self.choice is None:
            return self.fault
        return Fault("unknown label", f"{self.choice!r:.80} is not an option")

    @property
    def certainty(self) -> float | None:
        """The probability of the chosen label, not of yes.

        A stated `confidence` counts only where there are no probabilities, because servers
        compute theirs by formulas that cannot be compared. It counts for a label that is no
        option too, or calibration would leave out just those mistakes.
        """
        if self.probabilities is not None:
            return self.distribution[self.answer] if self.distribution and self.answer else None
        is_claimed = self.answer is not None or self._has_other_labels
        return float(self.confidence) if is_claimed and _is_probability(self.confidence) else None

    def record(self) -> JsonObject:
        given = {
            "probabilities": self.probabilities and dict(self.probabilities),
            "choice": self.choice,
            "confidence": self.confidence,
            "cut_off": self.cut_off or None,
            "invalid": self.invalid and self.invalid.cause,
            "other_labels": self._has_other_labels or None,
        }
        present = {name: value for name, value in given.items() if value is not None}
        return present | {"answer": self.answer}

    @cached_property
    def _more(self) -> list[str]:
        """The labels with a probability that are not options."""
        options = set(self.question.options)
        if options.issuperset(self.probabilities or ()):
            return []
        return [name for name in self.probabilities or () if name not in options]

    @property
    def _missing(self) -> str | None:
        given, options = self.probabilities or {}, self.question.options
        if len(given) - len(self._more) == len(options):
            return None
        return next(name for name in options if name not in given)

    @property
    def _has_other_labels(self) -> bool:
        """Whether it gives a probability or a confidence to a label that is no option."""
        if self.probabilities is not None:
            return bool(self._more) and not self._unreadable
        is_sure_of_another = bool(self.invalid) and _is_probability(self.confidence)
        return is_sure_of_another and self.question.allows_other_labels

    @cached_property
    def _unreadable(self) -> Fault | None:
        question = self.question
        if self._more and self._missing:
            # More likely than a further label, it is another spelling of the one that is missing.
            said = f"{self._more[0]!r:.80} is not an option, and {self._missing!r} is missing"
            return Fault("unknown label", said)
        spellings = {each.strip().casefold() for each in question.options} if self._more else ()
        for name in self._more:
            if not question.allows_other_labels or str(name).strip().casefold() in spellings:
                return Fault("unknown label", f"{name!r:.80} is not an option")
        given = (self.probabilities or {}).values()
        # With many options, a look at all of them at once saves much of a case's time.
        are_floats = {*map(type, given)} == {float} and not math.isnan(sum(given))
        if are_floats and min(given) >= 0 and max(given) <= 1:
            return None
        for probability in given:
            if not _is_probability(probability):
                return Fault("not a probability", f"{probability!r:.80} is not a probability")
        return None


def _is_probability(value: Json) -> bool:
    is_number = isinstance(value, float | Real) and not isinstance(value, bool)
    return is_number and bool(0 <= value <= 1)
