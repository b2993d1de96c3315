"""From a System One reply, over HTTP or in process, to a `Decision`."""

import reprlib
from collections.abc import Mapping
from dataclasses import replace

from benchproof.backends.systemone.bodies import QUESTION_ID, option_texts
from benchproof.backends.systemone.dialects import GENERIC, Dialect
from benchproof.backends.systemone.values import as_json, number, part
from benchproof.core.decisions import Decision
from benchproof.core.errors import CallFailed, Unsupported
from benchproof.core.json_types import Json
from benchproof.core.questions import Question
from benchproof.core.trace import Trace


def read_reply(
    reply: object, question: Question, dialect: Dialect, headers: Mapping[str, str] | None = None
) -> Decision:
    """An answer to a shortened state is `Unsupported`; a reply that holds none is `CallFailed`."""
    holder = "results" if dialect.lists_options else "answers"
    answer = part(reply, holder, QUESTION_ID)
    _check_all_was_read(reply, answer, headers or {})
    if answer is None:
        raise CallFailed(f"the reply has no `{holder}.{QUESTION_ID}`: {reprlib.repr(reply)}")
    return replace(read_answer(answer, question, dialect), trace=_trace(reply, answer))


def read_answer(answer: object, question: Question, dialect: Dialect = GENERIC) -> Decision:
    kind = as_json(part(answer, "type"))
    if kind == "refusal":
        return Decision(question)
    if kind not in (None, question.type):
        raise CallFailed(f"the question is a {question.type}, but the answer is a {kind!r:.40}")
    if question.type == "noul":
        return _noul(answer, question)

    texts = option_texts(question, dialect) if dialect.lists_options else {}
    probabilities = _probabilities(answer, question, texts)
    confidence = part(answer, "answer_confidence")
    if confidence is None and dialect.confidence_is_probability:
        confidence = part(answer, "confidence")
    named = as_json(part(answer, "choice" if question.type == "choice" else "level"))
    if probabilities is not None or named is not None:
        choice = texts.get(named, named) if isinstance(named, str) else named
        return Decision(question, probabilities, choice, number(confidence))
    if question.type == "score" and (mean := number(part(answer, "score"))) is not None:
        # A confidence is about the likeliest level, which this need not be.
        return Decision(question, choice=nearest_level(mean, question))
    raise _unreadable(answer, question)


def nearest_level(mean: float, question: Question) -> str:
    """Halves go to the even level, as Python's `round` has it."""
    return str(min(max(round(mean), 0), len(question.options) - 1))


def by_option(probabilities: Mapping[str, Json], question: Question) -> dict[str, Json]:
    """Keyed by the options that the keys spell, unless two spell the same one."""
    renamed = {question.find_option(key) or key: p for key, p in probabilities.items()}
    return renamed if len(renamed) == len(probabilities) else dict(probabilities)


def _noul(answer: object, question: Question) -> Decision:
    # Von squeezes `noul` into two narrow bands, and better-jev-for-all sends a bare number.
    for yes in (part(answer, "noul_raw"), part(answer, "noul"), number(answer)):
        if yes is not None:
            return Decision.of_noul(question, as_json(yes))
    if (probabilities := _probabilities(answer, question, {})) is None:
        raise _unreadable(answer, question)
    return Decision(question, probabilities)


def _probabilities(
    answer: object, question: Question, texts: Mapping[str, str]
) -> dict[str, Json] | None:
    given = as_json(part(answer, "probabilities"))
    if given in (None, {}):
        return None
    if not isinstance(given, dict):
        raise _unreadable(answer, question)
    if texts and given.keys() <= texts.keys():
        return {texts[text]: probability for text, probability in given.items()}
    return by_option(given, question)


def _unreadable(answer: object, question: Question) -> CallFailed:
    return CallFailed(f"this is not the answer to a {question.type}: {reprlib.repr(answer)}")


def _check_all_was_read(reply: object, answer: object, headers: Mapping[str, str]) -> None:
    warnings = as_json(part(reply, "warnings"))
    flags = {
        "X-Von-Truncated": headers.get("X-Von-Truncated"),
        "truncation": part(reply, "truncation"),
        "usage.truncated": part(reply, "usage", "truncated"),
        "truncated": part(answer, "truncated"),
        "warnings": "truncat" in str(warnings).lower() and warnings,
    }
    for name, flag in flags.items():
        if flag:
            raise Unsupported("context", f"the model cut the state to fit ({name}: {flag!s:.200})")
    if number(part(reply, "usage", "options", QUESTION_ID, "distinct")) is not None:
        # Laya shortens options to fit them all, and says so when that makes some of them equal.
        raise Unsupported("option count", "the model cut the options until some were the same")


def _trace(reply: object, answer: object) -> Trace:
    usage = part(reply, "usage")
    mass = part(reply, "diagnostics", QUESTION_ID, "label_mass")
    extra = {
        "model": as_json(part(reply, "model")),
        "provider": as_json(part(reply, "provider")),
        "refused": as_json(part(answer, "type")) == "refusal" or None,
        "stated_confidence": number(part(answer, "confidence")),
        "stated_score": number(part(answer, "score")),
        "stated_cost": number(part(usage, "cost")),
        "server_latency_ms": number(part(usage, "latency_ms")),
    }
    return Trace(
        # No prompt has 0 tokens: that is what a server says when it does not count.
        prompt_tokens=_count(part(usage, "input_tokens")) or None,
        output_tokens=_count(part(usage, "output_tokens")),
        option_mass=number(part(answer, "x_label_mass") if mass is None else mass),
        extra={name: value for name, value in extra.items() if value is not None} or None,
    )


def _count(value: Json) -> int:
    return max(int(number(value) or 0), 0)
