"""The code suite's answer key, its hidden inputs, and the suite as users run it."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from benchproof.core.json_types import digest
from benchproof.core.settings import RunSettings
from benchproof.suites.code import hidden
from benchproof.suites.code.cases import all_tasks, as_case
from benchproof.suites.code.suite import CODE
from benchproof.suites.code.task import Slip
from selftest.suites.second_methods import second_method

TASKS = {task.name: task for task in all_tasks()}
every_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


@cache
def drawn(name, seed=0):
    task = TASKS[name]
    return hidden.hidden_checks(task, seed)[len(task.written) :]


def failures(source, task):
    """The written cases that a solution fails. Only the suite's own code runs here."""
    module = {}
    exec(source, module)
    solution = replace(task, reference=module[task.name])
    return [check for check in task.written if solution.check(check.args) != check]


def test_the_suite_is_broad():
    cases = CODE.load(RunSettings()).cases
    assert len({case.id for case in cases}) == len(cases) >= 32
    assert min(Counter(case.slices["task"] for case in cases).values()) >= 3
    assert min(Counter(case.slices["tier"] for case in cases).values()) >= 12


@every_task
def test_the_reference_stands_alone_and_passes_the_written_cases(task):
    imported = re.findall(r"(?m)^(?:from|import) (\w+)", task.solution)
    assert set(imported) <= sys.stdlib_module_names
    assert len(task.written) >= 8
    assert failures(task.solution, task) == []


@every_task
def test_written_cases_catch_two_wrong_solutions_that_mostly_work(task):
    wrong = {task.wrong_solution(slip) for slip in task.slips}
    assert len(wrong) == 2
    for source in wrong:
        assert 0 < len(failures(source, task)) < len(task.written)


def test_a_slip_that_no_longer_applies_is_refused():
    task = TASKS["backfill"]
    with pytest.raises(ValueError, match="must occur once"):
        as_case(replace(task, slips=(task.slips[0], Slip("stale", "not in it", ""))), 0)


@every_task
def test_the_prompt_has_the_signature_and_one_example(task):
    assert f"    def {task.name}(" in task.prompt
    [example] = re.findall(rf"(?m)^    {task.name}\(.*", task.prompt)
    assert eval(example.strip(), {task.name: task.reference}) is True
    assert any(check.raises for check in task.written) == ("ValueError" in task.prompt)


@every_task
def test_drawn_inputs_are_varied_and_follow_the_seed(task):
    checks = drawn(task.name)
    inputs = {repr(check.args) for check in checks}
    assert len(inputs) == hidden.EXAMPLES
    assert len(inputs & {repr(check.args) for check in drawn(task.name, 1)}) < len(inputs) / 4
    results = Counter(check.raises or repr(check.expected) for check in checks)
    assert len(results) >= 10
    assert max(results.values()) <= len(checks) / 2


def test_checks_are_made_once_and_only_when_asked_for():
    task, calls = TASKS["backfill"], []

    def backfill(*args):
        calls.append(args)

    spy = replace(task, reference=backfill)
    vars(spy).update(source=task.source)
    case = as_case(spy, 0)
    assert calls == []
    assert case.checks() is case.checks()
    assert len(calls) == hidden.EXAMPLES


def test_the_hash_follows_the_seed_the_source_and_hypothesis(monkeypatch):
    task = TASKS["backfill"]
    edited = replace(task)
    vars(edited).update(source=task.source + "\n")
    cases = [as_case(task, 0), as_case(task, 1), as_case(edited, 0)]
    monkeypatch.setattr("hypothesis.__version__", "0")
    assert len({digest(case.content()) for case in [*cases, as_case(task, 0)]}) == 4


def python(project, code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=project.folder, env=project.env | env, text=True)


def test_the_hashes_of_stored_runs_still_hold():
    """If this fails after an edit that changes no hidden test, list it in harmless_edits.py."""
    without_version = [hidden.checks_id(task, 0).partition(":")[2] for task in TASKS.values()]
    assert digest(without_version)[:16] == "d8d46989e1ac5e0f"


def test_another_process_draws_the_same_and_writes_nothing(project):
    # Hypothesis's own search would harvest these constants, and cache them in this folder.
    project.write("mine.py", f"NUMBERS = {list(range(101, 999))}")
    code = (
        "import json, mine\n"
        "from benchproof.core.settings import RunSettings\n"
        "from benchproof.suites.code.suite import CODE\n"
        "cases = reversed(CODE.load(RunSettings(seed=1)).cases)\n"
        "print(json.dumps({c.id: [c.content(), repr(c.checks())] for c in cases}))"
    )
    theirs = json.loads(python(project, code, PYTHONHASHSEED="7", PYTHONDONTWRITEBYTECODE="1"))
    for name, task in TASKS.items():
        assert theirs[name] == [as_case(task, 1).content(), repr((*task.written, *drawn(name, 1)))]
    assert os.listdir(project.folder) == ["mine.py"]


def test_other_suites_import_neither_hypothesis_nor_the_tasks(project):
    code = (
        "import sys, benchproof.suites.code.test_code\n"
        "print([name for name in sys.modules if 'hypothesis' in name or '.code.task' in name])"
    )
    assert python(project, code) == "[]\n"


@pytest.mark.parametrize(("backend", "outcome"), [("oracle", "correct"), ("decoy", "wrong")])
def test_replies_are_graded_in_the_sandbox(project, backend, outcome):
    result = project.run("--suite=code", f"--backend={backend}", "--limit=4", "--seed=5", "-rs")
    if not result.bundles or not result.rows:
        assert "SKIPPED" in result.output, result.output
        pytest.skip("needs bubblewrap")
    assert list(result.outcomes.values()) == [outcome] * 4


@pytest.mark.parametrize("name", TASKS)
def test_a_second_method_agrees(name):
    task = replace(TASKS[name], reference=second_method(name))
    pairs = [(check, task.check(check.args)) for check in (*task.written, *drawn(name))]
    compared = [(ours, theirs) for ours, theirs in pairs if theirs.expected is not NotImplemented]
    assert len(compared) >= 20
    for ours, theirs in compared:
        assert ours == theirs
