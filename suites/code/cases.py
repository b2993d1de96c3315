"""Turns the files in tasks/ into cases."""

import importlib
from functools import cache, partial
from pathlib import Path

from benchproof.core.chat import Reply
from benchproof.core.chat_cases import Script
from benchproof.core.code_cases import CodeCase
from benchproof.suites.code.hidden import checks_id, hidden_checks
from benchproof.suites.code.task import Task


def all_tasks() -> list[Task]:
    names = sorted(path.stem for path in Path(__file__).with_name("tasks").glob("*.py"))
    return [importlib.import_module(f"benchproof.suites.code.tasks.{name}").TASK for name in names]


def as_case(task: Task, seed: int) -> CodeCase:
    return CodeCase(
        id=task.name,
        suite="code",
        slices={"task": task.topic, "tier": task.tier},
        prompt=task.prompt,
        entry_point=task.name,
        checks=cache(partial(hidden_checks, task, seed)),
        checks_id=checks_id(task, seed),
        right=_script(task.solution),
        wrong=tuple(_script(task.wrong_solution(slip)) for slip in task.slips),
    )


def _script(code: str) -> Script:
    return (Reply(f"```python\n{code}```"),)
