"""From what a user's function returns to a `Decision` or a `Reply`."""

import reprlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from benchproof.backends.systemone.answers import by_option, nearest_level, read_answer
from benchproof.backends.systemone.values import as_json, number
from benchproof.core.chat import Reply
from benchproof.core.decisions import Decision
from benchproof.core.errors import CallFailed
from benchproof.core.finishes import ended_with
from benchproof.core.json_types import Json
from benchproof.core.questions import Question
from benchproof.core.thinking import split_thinking
from benchproof.core.trace import Trace

# Not "score", which is what a transformers pipeline calls its label's probability.
_ANSWER_KEYS = {"type", "probabilities", "choice", "noul"}
# The trace of a decision whose probabilities came without names.
LISTED = Trace(extra={"by_position": True})


def as_decision(result: object, question: Question) -> Decision:
    """A value of the wrong kind is a fault in the code, so it is an error and never `wrong`."""
    if isinstance(result, Decision):
        if result.question != question:
            raise CallFailed("decide returned a Decision about another question")
        return replace(
            result,
            probabilities=_keyed(result.probabilities, question),
            choice=_unbatched(as_json(result.choice)),
            confidence=_unbatched(as_json(result.confidence)),
            trace=_plain_trace(result.trace),
        )
    value = _unbatched(as_json(_with_names(result)))
    # `plain` shows an object that it does not know as text, which is no label.
    is_unknown = isinstance(value, str) and value == repr(result)
    if is_unknown or (decision := _from_value(value, question)) is None:
        raise CallFailed(
            f"decide returned {reprlib.repr(result)} for a {question.type} with the options "
            f"{reprlib.repr(question.options)}: return one of them, a dict of each label and its "
            "probability, P(yes) for a noul, or a Decision"
        )
    return decision


def as_reply(result: object) -> Reply:
    reply = Reply(result) if isinstance(result, str) else result
    if not isinstance(reply, Reply) or not isinstance(reply.text, str):
        raise CallFailed(f"chat returned {reprlib.repr(result)}: return text or a Reply")
    thinking, text = split_thinking(reply.text)
    reasoning = reply.reasoning or thinking
    return replace(reply, text=text, reasoning=reasoning, trace=_plain_trace(reply.trace))


def _from_value(value: Json, question: Question) -> Decision | None:
    if value is None or isinstance(value, str):
        return Decision(question, choice=value)
    if isinstance(value, dict):
        return _from_mapping(value, question)
    if isinstance(value, list):
        fits = len(value) == len(question.options) and all(number(p) is not None for p in value)
        # For a noul, [no, yes] is as common as [yes, no], and a guess would invert the score.
        if fits and question.type != "noul":
            return Decision(question, dict(zip(question.options, value, strict=True)), trace=LISTED)
        return None
    if isinstance(value, float) and question.type == "noul":
        return Decision.of_noul(question, value)
    if isinstance(value, float) and question.type == "score" and number(value) is not None:
        return Decision(question, choice=nearest_level(value, question))
    option = question.find_option(value) or _other_class(value, question)
    return Decision(question, choice=option) if option else None


def _other_class(value: Json, question: Question) -> str | None:
    """Where classes are numbered, a number that can be no option's index is one that cases lack."""
    are_numbered = question.type == "choice" and all(map(str.isdecimal, question.options))
    is_class = are_numbered and type(value) is int and not 0 <= value < len(question.options)
    return str(value) if is_class else None


def _from_mapping(value: dict[str, Json], question: Question) -> Decision | None:
    if any(question.find_option(key) for key in value):
        return Decision(question, _keyed(value, question))
    if not value.keys() & _ANSWER_KEYS:
        return None
    return ended_with(read_answer(value, question), value.get("finish_reason"))


def _with_names(result: Any) -> object:
    """A pandas Series or a named tuple names its numbers, and as a list it would lose the names."""
    if isinstance(result, list | tuple) and len(result) == 1:
        return _with_names(result[0])
    if hasattr(result, "_asdict"):
        return result._asdict()
    is_series = hasattr(result, "items") and hasattr(result, "tolist")
    if is_series and len(result) > 1 and list(result.index) != list(range(len(result))):
        return dict(result.items())
    return result


def _keyed(probabilities: object, question: Question) -> dict[str, Json] | None:
    if probabilities is None:
        return None
    if not isinstance(probabilities, Mapping):
        raise CallFailed("a Decision's probabilities must map each option to a number")
    return by_option({key: _unbatched(p) for key, p in as_json(probabilities).items()}, question)


def _unbatched(value: Json) -> Json:
    """A batch of one stands for its item."""
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value


def _plain_trace(trace: Trace) -> Trace:
    return Trace(**as_json({name: each for name, each in vars(trace).items() if each is not None}))
