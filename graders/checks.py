"""Grades the reply to a user's own prompt by every check of its row."""

from collections.abc import Callable, Sequence
from functools import partial

from benchproof.core.chat import Reply
from benchproof.core.chat_cases import CheckedCase, NumberCase
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import Json
from benchproof.core.thinking import split_thinking
from benchproof.graders.choice import assert_option
from benchproof.graders.json_reply import breach, difference, shown
from benchproof.graders.number import assert_number
from benchproof.graders.reply import answer_text, clip, ending, finished, grading
from benchproof.graders.structured import whole_json
from benchproof.graders.tools import assert_tool_calls
from benchproof.graders.verdict import conclude, record_facts
from benchproof.parsing.checks import TEXT_CHECKS, text_faults
from benchproof.parsing.short_text import find_short_text


def assert_checks(reply: Reply | str, case: CheckedCase) -> None:
    """Every check runs and is a grade of its own. The row's fact `checks` says which passed.

    A reply that is empty or cut off passes none, or `not_contains` would reward silence.
    """
    __tracebackhide__ = True
    checks: dict[str, Callable[[], None]] = {}
    if isinstance(marked := case.marked, NumberCase):
        checks["answer"] = partial(assert_number, reply, marked.answer, marked.tolerance)
    elif marked:
        checks["answer"] = partial(assert_option, reply, marked.choices, marked.answer)
    for name, wanted in case.checks.items():
        if name == "answer":
            checks[name] = partial(assert_text, reply, wanted)
        elif name == "tool_calls":
            checks[name] = partial(assert_tool_calls, reply, wanted)
        else:
            checks[name] = partial(_check, reply, name, wanted, bool(case.checks.get("tool_calls")))
    failed: dict[str, WrongAnswer] = {}
    for name, check in checks.items():
        try:
            check()
        except WrongAnswer as why:
            failed[name] = why
    record_facts(checks={name: name not in failed for name in checks})
    if failed:
        message = "; ".join(f"{name}: {why}" for name, why in failed.items())
        raise WrongAnswer(next(iter(failed.values())).reason, message)


def assert_text(reply: Reply | str, answers: Sequence[str]) -> None:
    """The reply's final answer must be one of `answers`, but for case, spacing and markup."""
    __tracebackhide__ = True
    with grading("text", " or ".join(answers), gold=list(answers)) as facts:
        found = find_short_text(text := answer_text(reply), answers)
        facts |= {"answer": found.value and clip(found.value), "reading": found.reading}
        if found.value is None:
            raise WrongAnswer("no answer", f"the reply marks no answer; {ending(text)}")
        if found.value not in answers:
            raise WrongAnswer("mismatch", "it is another text")


def _check(reply: Reply | str, name: str, wanted: Json, expects_calls: bool) -> None:
    __tracebackhide__ = True
    wrong = None
    try:
        reply = finished(reply)
        # Beside the calls that the row asks for, no words are needed.
        has_called = expects_calls and reply.tool_calls
        text = split_thinking(reply.text)[1] if has_called else answer_text(reply)
        if fault := _fault(name, wanted, text):
            wrong = WrongAnswer("invalid" if name == "schema" else "mismatch", clip(fault, 400))
    except WrongAnswer as why:
        wrong = why
    conclude(name, wrong, gold=wanted)


def _fault(name: str, wanted: Json, text: str) -> str | None:
    if name in TEXT_CHECKS:
        return ", ".join(text_faults(name, wanted, text))
    if name == "equals" and isinstance(wanted, str):
        is_equal = text.strip().splitlines() == wanted.splitlines()
        return None if is_equal else f"the reply is {shown(text.strip())}, not {shown(wanted)}"
    try:
        value = whole_json(text)
    except WrongAnswer as why:
        raise WrongAnswer("invalid", f"the reply must be JSON alone, but {why}") from None
    return breach(wanted, value) if name == "schema" else difference(wanted, value)
