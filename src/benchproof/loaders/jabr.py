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
from benchproof.loaders.case_file import Reading
from benchproof.loaders.fields import (
    check_keys,
    read_name,
    read_object,
    read_question,
    read_state,
)
from benchproof.loaders.toml import Table, read_toml

RULES = Rules(name="jabr", needs_distribution=False)
_ADVICE = "put it in a case's `state`, or in the `instructions` of the task's question"


def read_jabr(reading: Reading) -> None:
    document = read_toml(reading.path)
    tasks: list[Table] = []
    _refuse_other_tables(reading, document, ("task",))
    _check_unread(reading, document, ("task",))
    if document:
        with reading.faults.at(document.line):
            tasks = _tables(document, "task", "[[task]]")
    questions: dict[str, Question] = {}
    for task in tasks:
        with reading.faults.at(task.line):
            check_keys(task, ("id", "cases"), ("type", "question", "extends"))
            _check_unread(reading, task, ("id", "cases", "type", "question", "extends"))
            name = read_name(task, "id")
            if name is None:
                raise BadInput("the task's `id` is empty")
            reading.claim(task.line, "task id", name)
            _refuse_other_tables(reading, task, ("cases", "question"))
            questions[name] = _task_question(reading, task, questions)
            _read_cases(reading, name, questions[name], _tables(task, "cases", "[[task.cases]]"))


def lock_digest(path: Path | str, suite_name: str) -> str:
    """Upstream's content hash of a suite such as "v2". Comments and layout do not change it.

    It is taken from the loaded cases, so a match vouches for this reader as well as the file.
    """
    reading = Reading(Path(path), suite_name)
    read_jabr(reading)
    cases = cast(list[DecisionCase], reading.finish())
    by_task = groupby(cases, lambda case: case.slices["task"])
    suite = {"suite": suite_name, "tasks": [_locked(name, [*found]) for name, found in by_task]}
    text = json.dumps(suite, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


def _locked(name: str, cases: list[DecisionCase]) -> JsonObject:
    question = cases[0].question
    spell: Json = {"choice": str, "noul": lambda label: label == "yes", "score": int}[question.type]
    pairs = [[case.state, spell(case.label)] for case in cases]
    return {"id": name, "type": question.type, "question": question.wire(), "cases": pairs}


def _tables(parent: Table, key: str, header: str) -> list[Table]:
    tables = parent.get(key)
    if not (tables and isinstance(tables, list) and all(isinstance(t, Table) for t in tables)):
        raise BadInput(f"`{key}` must be one or more {header} tables")
    return tables


def _refuse_other_tables(reading: Reading, parent: Table, known: tuple[str, ...]) -> None:
    """A mistyped header such as [[task.case]] is valid TOML, and would drop its case."""
    for key, value in parent.items():
        if key not in known and (line := _first_table_line(value)):
            reading.faults.add(line, f"unknown table `{key}`: is it [[task]] or [[task.cases]]?")


def _check_unread(reading: Reading, table: Table, read: tuple[str, ...]) -> None:
    """Tables of other names are refused as such."""
    values = {key: value for key, value in table.items() if not _first_table_line(value)}
    reading.unread.check(table.line, values, read, _ADVICE)


def _first_table_line(value: Json) -> int | None:
    if isinstance(value, Table):  # In [[tasks.cases]], only `cases` has a line of its own.
        return next(filter(None, map(_first_table_line, value.values())), value.line)
    parts = value if isinstance(value, list) else []
    return next((part.line for part in parts if isinstance(part, Table)), None)


def _task_question(reading: Reading, task: Table, earlier: dict[str, Question]) -> Question:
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
    question = reading.question(_question, {**wire, "type": kind})
    if base and question != base:
        raise BadInput(f"the question differs from that of {extends!r}, which this task extends")
    return question


def _question(wire: JsonObject) -> Question:
    return replace(read_question(wire), rules=RULES)


def _read_cases(reading: Reading, task: str, question: Question, tables: list[Table]) -> None:
    for number, table in enumerate(tables):
        with reading.faults.at(table.line):
            check_keys(table, ("state", "expected"), ())
            reading.unread.check(table.line, table, ("state", "expected"), _ADVICE)
            case = DecisionCase(
                id=f"{task}-{number}",
                suite=reading.suite,
                slices=reading.slices(task, question.type),
                state=read_state(table),
                question=question,
                label=question.option_for(table["expected"]),
            )
            reading.add(table.line, case)
