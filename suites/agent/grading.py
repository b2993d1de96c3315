"""Reads the last line of a reply as a whole, so that no hedge or denial passes for the answer."""

import re
from decimal import Decimal

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.graders.reply import answer_text, ending, grading
from benchproof.parsing.markup import to_text
from benchproof.suites.agent.cases import Answer, Turn

_MARK = re.compile(r"(?:^|[.!] )\W{0,8}final answer ?:", re.IGNORECASE)
_NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_TIME = re.compile(r"\d?\d:\d\d")
_AROUND = " \"'"


def assert_final_answer(reply: Reply, answer: Answer) -> None:
    __tracebackhide__ = True
    with grading("final_answer", answer.values) as facts:
        facts["answer"] = _stated(answer_text(reply), answer)
        _compare(facts["answer"], answer)


def assert_turn(reply: Reply, turn: Turn, number: int) -> None:
    __tracebackhide__ = True
    wanted = turn.answer.values if turn.answer else turn.shape or "a reply"
    with grading("turn", f"{wanted} in turn {number}") as facts:
        text = answer_text(reply).strip()
        if reply.tool_calls:
            raise WrongAnswer("invalid", "it called a tool, and there are none")
        if turn.shape and not re.fullmatch(turn.shape, text, re.DOTALL):
            facts["answer"] = ending(text)
            raise WrongAnswer("mismatch", "the reply does not have the form that was asked for")
        if turn.answer:
            facts["answer"] = _stated(text, turn.answer)
            _compare(facts["answer"], turn.answer)


def is_finished_text(reply: Reply) -> bool:
    """Whether a conversation can go on from it. If not, `assert_turn` fails it."""
    try:
        answer_text(reply)
    except WrongAnswer:
        return False
    return not reply.tool_calls


def _stated(text: str, answer: Answer) -> str:
    """What follows the mark that ends the reply, or the reply itself if it is one bare line."""
    lines = [" ".join(line.split()) for line in to_text(text).splitlines() if line.strip(" -")]
    if len(lines) > 1 and _MARK.fullmatch(lines[-2]):
        lines[-2:] = [" ".join(lines[-2:])]
    marked = [value.strip() for line in lines for value in _MARK.split(line)[1:]]
    if len(lines) == 1 and not marked and _is_right(lines[0], answer):
        return lines[0]
    if not marked or not _MARK.search(lines[-1]):
        raise WrongAnswer("no answer", f'the last line is not "Final answer: ..."; {ending(text)}')
    if len({_parts(value, answer) for value in marked}) > 1:
        raise WrongAnswer("invalid", "it gives several different final answers")
    return marked[-1]


def _compare(stated: str, answer: Answer) -> None:
    if not _is_right(stated, answer):
        raise WrongAnswer("mismatch", f"they differ (the line was to hold only {answer.form})")


def _is_right(stated: str, answer: Answer) -> bool:
    return _parts(stated, answer) in [
        _parts(each, answer) for each in (answer.values, *answer.also)
    ]


def _parts(values: str, answer: Answer) -> tuple[str | Decimal, ...]:
    parts = re.split(r";|, ", values.casefold().strip(_AROUND).removesuffix("."))
    return tuple(_value(part.strip(_AROUND), answer.units) for part in parts)


def _value(text: str, units: tuple[str, ...]) -> str | Decimal:
    for unit in ("", *map(str.casefold, units)):
        bare = text.removeprefix(unit).removesuffix(unit).strip()
        if _NUMBER.fullmatch(bare):
            return Decimal(bare.replace(",", ""))
        if _TIME.fullmatch(bare):
            return bare.zfill(5)
    return text
