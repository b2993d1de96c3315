"""Code rows: a prompt, and Python tests or the runs of a program. HumanEval loads as it is."""

import builtins
import keyword
import re
import sys

from benchproof.core.chat import Reply
from benchproof.core.code_cases import CodeCase, ProgramRun
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.code_tests import names_tested, with_body
from benchproof.loaders.row_values import check_plain, read_name, read_text
from benchproof.loaders.unread import AS_A_NOTE, is_filled, words_of

_FORM = "Use only Python's standard library, and give the whole code in one fenced block."
_PROGRAM = "Write a Python program that reads standard input and prints only the answer."
_IMPORT = re.compile(r"(?m)^(?:import (\w+)[\w., ]*\r?$|from (\w+)[\w.]* import )")
_OTHER_LANGUAGES = {
    *("c", "c++", "cpp", "c#", "csharp", "go", "java", "javascript", "js", "kotlin"),
    *("php", "r", "ruby", "rust", "scala", "sql", "swift", "typescript", "ts", "bash"),
}
_UNUSED = {
    r"\b(?:starter|signature|declaration|skeleton|stub|boilerplate)s?\b": "put it in `prompt`",
    r"\b(?:set ?up|imports?|fixtures?|tests|test (?:list|cases?|code)|input output)$": (
        "put it in the tests"
    ),
    r"^(?:function|func|fn|method|class) name$": "call it `entry_point`",
    r"\b(?:timeout|(?:time|memory) limit)\b": "all cases have the sandbox's limits",
    r"^(?:libs|libraries|packages|requirements|dependencies)$": (
        "a solution has only the standard library"
    ),
}
_RUN_KEYS = ({"input", "output"}, {"stdin", "stdout"})


def read_code_row(file: CaseFile, line: int, row: JsonObject) -> None:
    _check_keys(row)
    runs, entry_point = _runs(row["tests"]), _entry_point(row)
    solution = None if row.get("solution") is None else read_text(row, "solution")
    _check_imports(solution or "", "solution")
    task, named = read_text(row, "prompt"), file.identity(line, row, "code")
    if runs:
        if entry_point:
            raise BadInput("a program that is run on input has no `entry_point`: remove it")
        case = CodeCase(
            **named,
            prompt=f"{task.rstrip()}\n\n{_PROGRAM} {_FORM}",
            runs=runs,
            right=() if solution is None else (_reply(solution),),
            wrong=((_reply("raise NotImplementedError"),),),
        )
    else:
        tests = _tests(row)
        entry_point = entry_point or _built_in_name(tests, solution or "")
        names_tested(tests, entry_point)
        case = function_case(task, entry_point, tests, solution, **named)
    file.add(line, case)


def function_case(
    task: str, entry_point: str | None, tests: str, solution: str | None, **named: Json
) -> CodeCase:
    return CodeCase(
        **named,
        prompt=f"{task.rstrip()}\n\n{_FORM}",
        entry_point=entry_point,
        tests=tests,
        right=() if solution is None else (_reply(solution),),
        wrong=((_unfinished(entry_point or names_tested(tests, None)[0]),),),
    )


def read_humaneval_row(file: CaseFile, line: int, row: JsonObject) -> None:
    _check_keys(row)
    task_id, entry_point = read_name(row, "task_id"), _entry_point(row)
    if task_id is None or entry_point is None:
        raise BadInput("`task_id` and `entry_point` must not be empty")
    starter, tests = read_text(row, "prompt"), read_text(row, "test")
    if not re.search(rf"(?m)^def {entry_point}\b", with_body(starter)):
        raise BadInput(f"`prompt` does not start the function `{entry_point}`")
    _check_imports(starter, "prompt")
    names_tested(tests, entry_point)
    body = None if row.get("canonical_solution") is None else read_text(row, "canonical_solution")
    named = {"id": task_id, "suite": file.suite, "slices": file.slices("code", "code")}
    file.add(line, completion_case(starter, entry_point, tests, body, **named))


def completion_case(
    starter: str, entry_point: str, tests: str, body: str | None, **named: Json
) -> CodeCase:
    return CodeCase(
        **named,
        prompt=f"Complete this function. {_FORM}\n\n{_fenced(starter)}",
        entry_point=entry_point,
        tests=tests,
        starter=starter,
        right=() if body is None else (_reply(starter + body),),
        wrong=((_unfinished(entry_point),),),
    )


def _check_keys(row: JsonObject) -> None:
    """Refuses the keys by which other sets of tasks say more about the code or its tests."""
    for key, value in row.items():
        if key == "tests" or key.startswith(("_", "n_", "num_")) or not is_filled(value):
            continue
        words = words_of(key)
        if re.fullmatch(r"(?:programming )?lang(?:uage)?", words):
            if str(value).strip().lower() in _OTHER_LANGUAGES:
                raise BadInput(f"`{key}` is {value}, but only Python is graded. {AS_A_NOTE}")
        elif advice := next((say for name, say in _UNUSED.items() if re.search(name, words)), None):
            raise BadInput(f"`{key}` would not be used: {advice}. {AS_A_NOTE}")


def _check_imports(code: str, key: str) -> None:
    for name in map("".join, _IMPORT.findall(code)):
        if name not in sys.stdlib_module_names:
            raise BadInput(
                f"`{key}` imports `{name}`, but a solution has only the standard library"
            )


def _tests(row: JsonObject) -> str:
    lines = row["tests"]
    if isinstance(lines, list) and all(isinstance(line, str) for line in lines):
        return read_text({"tests": "\n".join(lines)}, "tests")
    return read_text(row, "tests")


def _runs(tests: Json) -> tuple[ProgramRun, ...]:
    """Empty unless the tests are a program's."""
    runs = [tests] if isinstance(tests, dict) else tests
    if not isinstance(runs, list) or not any(isinstance(run, dict) for run in runs):
        return ()
    return tuple(map(_run, runs))


def _run(run: Json) -> ProgramRun:
    if not isinstance(run, dict) or set(run) not in _RUN_KEYS:
        found = ", ".join(f"`{key}`" for key in run) if isinstance(run, dict) else repr(run)
        raise BadInput(f"a run in `tests` has just `input` and `output`, not {found:.120}")
    given, printed = (run[key] for key in sorted(run))
    if not (isinstance(given, str) and isinstance(printed, str)):
        raise BadInput(
            "a run's `input` and `output` must be text, as a program reads and prints it. "
            "To test a function's results, write asserts"
        )
    check_plain(run)
    return ProgramRun(given.replace("\r\n", "\n"), printed)


def _built_in_name(tests: str, solution: str) -> str | None:
    """Tests that call `sum` mean the solution's, if that is the only one of its names they use."""
    defined = re.findall(r"(?m)^(?:async )?(?:def|class) (\w+)", solution)
    used = {name for name in defined if re.search(rf"(?<![\w.]){name}\b", tests)}
    return used.pop() if len(used) == 1 and used <= vars(builtins).keys() else None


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
