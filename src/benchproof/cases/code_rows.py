"""Code rows: a prompt and Python asserts. HumanEval's rows are read as they are."""

import keyword
import re

from benchproof.cases.code_cases import CodeCase
from benchproof.cases.code_tests import names_tested, with_body
from benchproof.cases.fields import read_name, read_text
from benchproof.cases.reading import Reading
from benchproof.chat import Reply
from benchproof.errors import BadInput
from benchproof.plain import JsonObject

CODE_NEEDS = ("prompt", "tests")
CODE_TAKES = ("id", "entry_point", "solution", "group", "task")
HUMANEVAL_NEEDS = ("task_id", "prompt", "test", "entry_point")
HUMANEVAL_TAKES = ("canonical_solution",)

_FORM = "Use only Python's standard library, and give the whole code in one fenced block."


def read_code_row(reading: Reading, line: int, row: JsonObject) -> None:
    tests, entry_point = _tests(row), _entry_point(row)
    names = names_tested(tests, entry_point)
    case = CodeCase(
        id=read_name(row, "id") or f"line-{line}",
        suite=reading.suite,
        group=read_name(row, "group"),
        slices=reading.slices(read_name(row, "task") or "code", "code"),
        prompt=f"{read_text(row, 'prompt').rstrip()}\n\n{_FORM}",
        entry_point=entry_point,
        tests=tests,
        right=() if row.get("solution") is None else (_reply(read_text(row, "solution")),),
        wrong=((_unfinished(names[0]),),),
    )
    reading.add(line, case)


def read_humaneval_row(reading: Reading, line: int, row: JsonObject) -> None:
    task_id, entry_point = read_name(row, "task_id"), _entry_point(row)
    if task_id is None or entry_point is None:
        raise BadInput("`task_id` and `entry_point` must not be empty")
    starter, tests = read_text(row, "prompt"), read_text(row, "test")
    if not re.search(rf"(?m)^def {entry_point}\b", with_body(starter)):
        raise BadInput(f"`prompt` does not start the function `{entry_point}`")
    names_tested(tests, entry_point)
    is_solved = row.get("canonical_solution") is not None
    case = CodeCase(
        id=task_id,
        suite=reading.suite,
        slices=reading.slices("code", "code"),
        prompt=f"Complete this function. {_FORM}\n\n{_fenced(starter)}",
        entry_point=entry_point,
        tests=tests,
        starter=starter,
        right=(_reply(starter + read_text(row, "canonical_solution")),) if is_solved else (),
        wrong=((_unfinished(entry_point),),),
    )
    reading.add(line, case)


def _tests(row: JsonObject) -> str:
    lines = row["tests"]
    if isinstance(lines, list) and all(isinstance(line, str) for line in lines):
        return read_text({"tests": "\n".join(lines)}, "tests")
    return read_text(row, "tests")


def _entry_point(row: JsonObject) -> str | None:
    name = read_name(row, "entry_point")
    if name is not None and (not name.isidentifier() or keyword.iskeyword(name)):
        raise BadInput(f"`entry_point` must be the name of a function or class, not {name!r}")
    return name


def _fenced(code: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return "\n".join([f"{fence}python", code.strip("\n"), fence])


def _reply(code: str) -> Reply:
    return Reply(_fenced(code))


def _unfinished(name: str) -> Reply:
    return _reply(f"def {name}(*args, **keywords):\n    raise NotImplementedError")
