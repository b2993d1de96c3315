"""What a comparison keeps of a sample's answers."""

import math
from array import array
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.json import encode

from benchproof.core.json_types import Json
from benchproof.records import Call, Row

# Further from 1 than this, probabilities are of only some options, or are scores.
_LEEWAY = 0.05


class Given(NamedTuple):
    # Tells a sample's several questions apart: after another move, a game asks other ones.
    question: int
    answer: Json
    # Sorted, with their probabilities in the same order. Empty without a whole distribution.
    options: tuple[str, ...] = ()
    probabilities: Sequence[float] = ()


def answers_given(row: Row) -> tuple[Given, ...]:
    """Its decisions and rated continuations, or else the option or number read from its reply."""
    calls = [call for call in row.own_calls if call.verb == "decide" or call.likelihoods]
    if not calls:
        read = (grade for grade in row.grades if grade.grader in ("number", "option"))
        return tuple(Given(0, grade.answer) for grade in read)
    # A grade has the distribution as it was checked, and under the options' own names.
    if len(calls) == len(row.grades) == 1 and row.grades[0].grader == "choice":
        return (_given(0, row.grades[0].answer, row.grades[0].probabilities),)
    return tuple(
        _of_call(call, hash(encode(call.request.get("state"))) if len(calls) > 1 else 0)
        for call in calls
        if len(call.likelihoods or ()) != 1
    )


def _of_call(call: Call, question: int) -> Given:
    if not call.likelihoods:
        return _given(question, call.chosen, call.probabilities if call.chosen else None)
    logprobs = [each["logprob"] for each in call.likelihoods]
    weights = [math.exp(each - max(logprobs)) for each in logprobs]
    shares = {str(place): each / sum(weights) for place, each in enumerate(weights)}
    return _given(question, str(logprobs.index(max(logprobs))), shares)


def _given(question: int, answer: Json, odds: Mapping[str, Json] | None) -> Given:
    try:
        if odds and min(odds.values()) >= 0 and abs((total := sum(odds.values())) - 1) <= _LEEWAY:
            options = _sorted(*odds)
            return Given(question, answer, options, array("d", [odds[o] / total for o in options]))
    except TypeError:
        # They are stored as the backend gave them, numbers or not.
        pass
    return Given(question, answer)


@lru_cache(maxsize=1024)
def _sorted(*options: str) -> tuple[str, ...]:
    return tuple(sorted(options))
