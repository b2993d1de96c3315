"""The TOML of jabr/classifier-benchmark: tasks, each with one question and its cases."""

import hashlib
import json
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import cast

from benchproof.core.cases import DecisionCase
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.questions import Question, Rules
from benchproof.loaders.case_file import CaseFile
from benchproof.loaders.row_values import (
    check_keys,
    read_name,
    read_object,
    read_question,
    read_state,
)
from benchproof.loaders.toml import TomlTable, read_toml

RULES = Rules(name="jabr", needs_distribution=False)
_ADVICE = "put it in a case's `state`, or in the `instructions` of the task's question"


def read_jabr(file: CaseFile) -> None:
    document = read_toml(file.path)
    tasks: list[TomlTable] = []
    _refuse_other_tables(file, document, ("task",))
    _check_unread(file, document, ("task",))
    if document:
        with file.faults.at(document.line):
            tasks = _tables(document, "task", "[[task]]")
    questions: dict[str, Question] = {}
    for task in tasks:
        with file.faults.at(task.line):
            check_keys(task, ("id", "cases"), ("type", "question", "extends"))
            _check_unread(file, task, ("id", "cases", "type", "question", "extends"))
            name = read_name(task, "id")
            if name is None:
                raise BadInput("the task's `id` is empty")
            file.claim(task.line, "task id", name)
            _refuse_other_tables(file, task, ("cases", "question"))
            questions[name] = _task_question(file, task, questions)
            _read_cases(file, name, questions[name], _tables(task, "cases", "[[task.cases]]"))


def lock_digest(path: Path | str, suite_name: str) -> str:
    """Upstream's content hash of a suite such as "v2". Comments and layout do not change it.

    It is taken from the loaded cases, so a match vouches for this reader as well as the file.
    """
    file = CaseFile(Path(path), suite_name)
    read_jabr(file)
    cases = cast(list[DecisionCase], file.finish())
    by_task = groupby(cases, lambda case: case.slices["task"])
    suite = {"suite": suite_name, "tasks": [_locked(name, [*found]) for name, found in by_task]}
    text = json.dumps(suite, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


def _locked(name: str, cases: list[DecisionCase]) -> JsonObject:
    question = cases[0].question
    spell: Json = {"choice": str, "noul": lambda label: label == "yes", "score": int}[question.type]
    pairs = [[case.state, spell(case.label)] for case in cases]
    return {"id": name, "type": question.type, "question": question.wire(), "cases": pairs}


def _tables(parent: TomlTable, key: str, header: str) -> list[TomlTable]:
    tables = parent.get(key)
    if not (tables and isinstance(tables, list) and all(isinstance(t, TomlTable) for t in tables)):
        raise BadInput(f"`{key}` must be one or more {header} tables")
    return tables


def _refuse_other_tables(file: CaseFile, parent: TomlTable, known: tuple[str, ...]) -> None:
    """A mistyped header such as [[task.case]] is valid TOML, and would drop its case."""
    for key, value in parent.items():
        if key not in known and (line := _first_table_line(value)):
            file.faults.add(line, f"unknown table `{key}`: is it [[task]] or [[task.cases]]?")


def _check_unread(file: CaseFile, table: TomlTable, read: tuple[str, ...]) -> None:
    """Tables of other names are refused as such."""
    values = {key: value for key, value in table.items() if not _first_table_line(value)}
    file.unread.check(table.line, values, read, _ADVICE)


def _first_table_line(value: Json) -> int | None:
    if isinstance(value, TomlTable):  # In [[tasks.cases]], only `cases` has a line of its own.
        return next(filter(None, map(_first_table_line, value.values())), value.line)
    parts = value if isinstance(value, list) else []
    return next((part.line for part in parts if isinstance(part, TomlTable)), None)


def _task_question(file: CaseFile, task: TomlTable, earlier: dict[str, Question]) -> Question:
    """`extends` names a task with the same question; upstream's are in another file."""
    extends = read_name(task, "extends")
    base = earlier.get(extends or "")
    if "question" in task:
        wire = read_object(task, "question", "`instructions` and `criteria`")
    elif base:
        wire = base.wire()
    else:
        raise BadInput("a task needs a `question`, or `extends` naming a task above it")
    kind = task.get("type", wire.get("type"))
    if wire.get("type", kind) != kind:
        raise BadInput(f"the task's `type` is {kind!r}, but its question's is {wire['type']!r}")
    question = file.question(_question, {**wire, "type": kind})
    if base and question != base:
        raise BadInput(f"the question differs from that of {extends!r}, which this task extends")
    return question


def _question(wire: JsonObject) -> Question:
    return replace(read_question(wire), rules=RULES)


def _read_cases(file: CaseFile, task: str, question: Question, tables: list[TomlTable]) -> None:
    for number, table in enumerate(tables):
        with file.faults.at(table.line):
            check_keys(table, ("state", "expected"), ())
            file.unread.check(table.line, table, ("state", "expected"), _ADVICE)
            case = DecisionCase(
                id=f"{task}-{number}",
                suite=file.suite,
                slices=file.slices(task, question.type),
                state=read_state(table),
                question=question,
                label=question.option_for(table["expected"]),
            )
            file.add(table.line, case)
