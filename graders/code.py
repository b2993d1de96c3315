"""Grades code by running it in the sandbox."""

import re
import textwrap
from typing import TYPE_CHECKING

from benchproof.core.chat import Reply
from benchproof.core.code_cases import SLACK, CodeCase, SuspectFailure
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.core.json_types import JsonObject
from benchproof.graders.reply import answer_text, ending
from benchproof.graders.verdict import conclude
from benchproof.loaders.code_tests import names_tested, syntax_fault, with_body
from benchproof.parsing.code import read_code, read_program

if TYPE_CHECKING:
    from benchproof.graders.sandbox import Sandbox

MAX_CODE_CHARACTERS = 500_000
# The seconds that the cases' own solutions took, or why they failed, where they have been tried.
_own_solutions: dict[int, float | str] = {}


async def assert_code(reply: Reply | str, case: CodeCase | str, sandbox: "Sandbox") -> None:
    """The reply's code must pass the case, which may be just Python asserts.

    `sandbox` is the `bench_sandbox` fixture. A fault of the sandbox or of the tests is an error,
    never a wrong answer.
    """
    __tracebackhide__ = True
    if isinstance(case, str):
        case = CodeCase(id="", suite="", prompt="", tests=case)
    has_tests = bool(case.tests) or case.checks is not None
    if has_tests == bool(case.runs):
        has = "both `runs` and tests or checks" if has_tests else "neither tests nor checks"
        raise BadInput(f"the case has {has}")
    names = names_tested(case.tests, case.entry_point) if case.tests else ()
    wrong, facts = None, JsonObject()
    try:
        await _grade_fairly(answer_text(reply), case, names, sandbox, facts)
    except WrongAnswer as why:
        wrong = why
    conclude("code", wrong, **facts)


async def _grade_fairly(
    text: str, case: CodeCase, names: tuple[str, ...], sandbox: "Sandbox", facts: JsonObject
) -> None:
    """Neither a broken case nor a slow machine is charged to the model."""
    try:
        await _grade(text, case, names, sandbox, sandbox.limits.seconds)
    except SuspectFailure as why:
        seconds = await _fair_seconds(case, names, sandbox)
        if why.reason != "timed out" or seconds <= sandbox.limits.seconds:
            raise
        facts["seconds_allowed"] = round(seconds, 2)
        await _grade(text, case, names, sandbox, seconds)


async def _grade(
    text: str, case: CodeCase, names: tuple[str, ...], sandbox: "Sandbox", seconds: float
) -> float:
    """Gives the time of the slowest part, as each has `seconds` to itself."""
    sources = _sources(text, case, names)
    if case.runs:
        return await sandbox.run_program(sources[-1], case.runs, seconds)
    took = 0.0
    if case.tests:
        took = await sandbox.run_asserts(
            sources, case.tests, case.entry_point, case.starter, seconds
        )
    if case.checks is not None:
        if case.entry_point is None or not (checks := case.checks()):
            raise BadInput("`checks` need an `entry_point`, and must not be empty")
        took = max(took, await sandbox.run_checks(sources, case.entry_point, checks, seconds))
    return took


async def _fair_seconds(case: CodeCase, names: tuple[str, ...], sandbox: "Sandbox") -> float:
    """The time that the case's own solution earns others on this machine.

    A case whose tests break on that solution, or stop it at a limit, judges no model.
    """
    if not case.right:
        return 0
    text = answer_text(case.right[0])
    key = hash((text, case.tests, case.runs, case.checks_id, sandbox.limits))
    if key not in _own_solutions:
        _own_solutions[key] = await _tried(text, case, names, sandbox)
    if isinstance(own := _own_solutions[key], str):
        raise BadInput(f"the case's own solution cannot pass either: {own}") from None
    return SLACK * own


async def _tried(
    text: str, case: CodeCase, names: tuple[str, ...], sandbox: "Sandbox"
) -> float | str:
    try:
        return await _grade(text, case, names, sandbox, sandbox.limits.seconds)
    except WrongAnswer as why:
        if why.reason != "timed out":
            return str(why) if isinstance(why, SuspectFailure) else 0
    try:
        return await _grade(text, case, names, sandbox, SLACK * sandbox.limits.seconds)
    except WrongAnswer as why:
        return str(why)


def _sources(text: str, case: CodeCase, names: tuple[str, ...]) -> list[str]:
    """The code to run, in parts: a reply may open with a `__future__` import."""
    entry_point = case.entry_point or next((n for n in names if _defines(text, n, r"[ \t]*")), None)
    # A bare body is told much sooner than a reply is searched for its code.
    is_unnamed = case.starter and entry_point and entry_point not in text
    if is_unnamed and (completed := _completed(case.starter, text)):
        return [completed]
    code = read_program(text) if case.runs else read_code(text, entry_point)
    if code is not None and len(code) > MAX_CODE_CHARACTERS:
        raise WrongAnswer("invalid", f"the code is over {MAX_CODE_CHARACTERS:,} characters long")
    if case.starter and entry_point and not _defines(code or "", entry_point):
        for body in (text, code or ""):
            if completed := _completed(case.starter, body):
                return [completed]
    if code is None:
        raise WrongAnswer("no answer", f"the reply holds no code: {ending(text)}")
    if case.starter:
        return [f"{with_body(case.starter)}\nglobals().pop({entry_point!r}, None)", code]
    return [code]


def _defines(code: str, name: str, indent: str = "") -> bool:
    return bool(re.search(rf"(?m)^{indent}(?:(?:async def|def|class) +{name}\b|{name} *=)", code))


def _completed(starter: str, body: str) -> str | None:
    """The starter with this as its function's body, if it is one.

    A body may come indented, flush left, or with only its first line stripped by a server.
    """
    if len(body) > MAX_CODE_CHARACTERS or not re.search(r"\b(?:return|yield)\b", body):
        return None
    head, flush = starter.rstrip() + "\n", textwrap.dedent(body)
    # What compiles alone has no `return` of its own.
    if not syntax_fault(flush):
        return None
    fits = (head + "    " + body.lstrip(), head + textwrap.indent(flush, "    "), head + body)
    return next((fit for fit in fits if not syntax_fault(fit)), None)
