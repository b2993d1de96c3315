import asyncio
import textwrap

import pytest

from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.graders.code import assert_code
from benchproof.graders.sandbox import Limits, Sandbox

ROW = {"id": "double", "prompt": "Write double(n).", "tests": "assert double(4) == 8"}
UNIT = "import unittest\nclass It(unittest.TestCase):\n "
RUN = {"input": "4\n", "output": "8\n"}
STARTER = '''from math import isqrt

def is_square(n):
    return isqrt(n) ** 2 == n

def squares(top):
    """The squares below top."""
'''
TASK = {
    "task_id": "Own/0",
    "prompt": STARTER,
    "entry_point": "squares",
    "test": "def check(candidate):\n    assert candidate(5) == [0, 1, 4]\n"
    "    assert all(map(is_square, candidate(30)))",
}
BODY = "    if not top:\n        return []\n    return [n for n in range(top) if is_square(n)]"


@pytest.fixture
def load(load):
    return lambda *rows: load("code.jsonl", list(rows))


def verdicts(pairs, sandbox):
    async def grade(reply, case):
        try:
            await assert_code(reply, case, sandbox)
        except WrongAnswer as wrong:
            return wrong.reason
        return "correct"

    async def grade_all():
        return await asyncio.gather(*(grade(reply, case) for reply, case in pairs))

    return asyncio.run(grade_all())


def test_a_code_row(load, bench_sandbox):
    [case] = load(ROW | {"solution": "def double(n): return 2 * n", "tests": [ROW["tests"]]})
    assert (case.id, case.tests) == ("double", ROW["tests"])
    assert case.prompt.startswith("Write double(n).")
    assert "double(4)" not in case.prompt
    pairs = [(case.right[0], case), (case.wrong[0][0], case)]
    assert verdicts(pairs, bench_sandbox) == ["correct", "mismatch"]


@pytest.mark.parametrize("run", [RUN, {"stdin": "4\r\n", "stdout": "8\r\n"}])
def test_a_program_row(load, bench_sandbox, run):
    row = ROW | {"tests": [run], "solution": "print(2 * int(input()))", "language": "python"}
    [case], [other] = load(row), load(row | {"tests": [RUN | {"output": "9"}]})
    assert "standard input" in case.prompt
    assert case.content() != other.content()
    pairs = [(case.right[0], case), (case.wrong[0][0], case), (case.right[0], other)]
    assert verdicts(pairs, bench_sandbox) == ["correct", "mismatch", "mismatch"]


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (ROW | {"prompt": " "}, "`prompt` must be text"),
        (ROW | {"tests": 3}, "`tests` must be text"),
        (ROW | {"tests": "assert double(4) =="}, "must be Python"),
        (ROW | {"tests": "return double(4)"}, "must be Python"),
        (ROW | {"tests": "double(4) == 8"}, "assert nothing"),
        (ROW | {"tests": "assert True"}, "assert nothing"),
        (ROW | {"tests": "assert (double(4) == 8, 'why')"}, "always true"),
        (ROW | {"tests": "assert sum([1]) == 1"}, "give `entry_point`"),
        (ROW | {"tests": "def verify(n):\n assert double(n)"}, "never run"),
        (ROW | {"tests": "import pytest\nassert double(4)"}, "import `pytest`"),
        (ROW | {"tests": "import tracemalloc\nassert double(4)"}, "cannot see the solution"),
        (ROW | {"tests": "class TestIt:\n def test(self): assert double(4)"}, "never run"),
        (ROW | {"tests": UNIT + "def check(s): assert double(4)"}, "never run: begin"),
        (ROW | {"tests": UNIT + "async def test(s): assert double(4)"}, "never run: extend"),
        (ROW | {"tests": "import doctest\nassert doctest.testmod(double)"}, "`testmod`"),
        (ROW | {"tests": [{"input": "1"}]}, "just `input` and `output`, not `input`"),
        (ROW | {"tests": [RUN | {"args": "-v"}]}, "`args`"),
        (ROW | {"tests": [RUN, "assert double(4)"]}, "just `input` and `output`"),
        (ROW | {"tests": [{"input": [4], "output": 8}]}, "must be text"),
        (ROW | {"tests": [RUN], "entry_point": "main"}, "has no `entry_point`"),
        (ROW | {"solution": "import pandas as pd"}, "imports `pandas`"),
        (ROW | {"starter_code": "def double(n):"}, "`starter_code`"),
        (ROW | {"test_imports": ["import math"]}, "`test_imports`"),
        (ROW | {"challenge_test_list": ["assert 0"]}, "`challenge_test_list`"),
        (ROW | {"timeLimit": 2}, "`timeLimit`"),
        (TASK | {"language": "Java"}, "only Python"),
        (ROW | {"entry_point": "a b"}, "`entry_point` must be"),
        (TASK | {"entry_point": "cubes"}, "does not start the function `cubes`"),
        (TASK | {"prompt": "Write squares."}, "must be Python"),
        (TASK | {"task_id": ""}, "must not be empty"),
    ],
)
def test_bad_rows(load, row, fault):
    with pytest.raises(BadInput, match=fault):
        load(row)


@pytest.mark.parametrize(
    ("solution", "tests"),
    [
        ("def sum(a, b): return a + b", "assert sum(1, 2) == 3"),
        ("def sum(a): return 0\ndef f(): return [1, 2]", "assert sum(f()) == 3"),
        ("def f(): return 1", "def g():\n f = 1\n return f\nassert f() == g()"),
    ],
)
def test_a_name_that_means_something_else_too(load, bench_sandbox, solution, tests):
    [case] = load(ROW | {"solution": solution, "tests": tests})
    pairs = [(case.right[0], case), (case.wrong[0][0], case)]
    assert verdicts(pairs, bench_sandbox) == ["correct", "mismatch"]


def test_tests_that_break_on_their_own_solution_blame_no_model(load, bench_sandbox):
    row = ROW | {"solution": "def double(n): return 2 * n"}
    [sound] = load(row | {"tests": "assert double(4) + 1 == 9"})
    [broken] = load(row | {"tests": "assert max(*double(4)) == 8"})
    assert verdicts([("def double(n): pass", sound)] * 2, bench_sandbox) == ["mismatch"] * 2
    with pytest.raises(BadInput, match="own solution cannot pass either"):
        verdicts([("def double(n): return n + n", broken)], bench_sandbox)
    [huge] = load(ROW | {"solution": "def double(n): return bytes(2 << 30)"})
    with pytest.raises(BadInput, match=r"cannot pass either.*memory"):
        verdicts([(huge.right[0], huge)], bench_sandbox)


def napping(seconds, result="2 * n"):
    return f"import time\ndef double(n):\n    time.sleep({seconds})\n    return {result}"


@pytest.mark.parametrize("is_program", [False, True])
def test_code_gets_four_times_as_long_as_a_slow_solution(load, is_program):
    tests, call = ([RUN], "\nprint(double(int(input())))") if is_program else (ROW["tests"], "")
    quick, slow, endless = (
        load(ROW | {"tests": tests, "solution": napping(seconds) + call})[0]
        for seconds in (0, 0.4, 99)
    )
    right, wrong, stuck = (code + call for code in (napping(0.5), napping(0.5, 0), napping(99)))
    with Sandbox(Limits(seconds=0.3)) as sandbox:
        pairs = [(right, slow), (wrong, slow), (stuck, slow), (napping(9) + call, quick)]
        assert verdicts(pairs, sandbox) == ["correct", "mismatch", "timed out", "timed out"]
        with pytest.raises(BadInput, match=r"cannot pass either.*over 1\.2 s"):
            verdicts([(stuck, endless)], sandbox)
        [mistaken] = load(ROW | {"tests": tests, "solution": wrong})
        with pytest.raises(BadInput, match="cannot pass either"):
            verdicts([(stuck, mistaken)], sandbox)


def test_a_reply_is_a_whole_function_or_a_body(load, bench_sandbox):
    replies = [
        BODY,
        BODY.lstrip(),
        textwrap.dedent(BODY),
        BODY.replace("    ", "  "),
        f"{BODY}\n\nprint(squares(3))",
        f"Here is the body:\n```python\n{BODY}\n```",
        f"<think>Easy.</think>\n{BODY}",
        f"```python\ndef squares(top):\n{BODY}\n```",
        f"```python\nfrom __future__ import annotations\n{STARTER}{BODY}\n```",
    ]
    bare = TASK | {"task_id": "Own/1", "prompt": STARTER.rpartition('    """The')[0]}
    for case in load(TASK, bare):
        graded = verdicts([(reply, case) for reply in replies], bench_sandbox)
        assert dict(zip(replies, graded, strict=True)) == dict.fromkeys(replies, "correct")


def test_wrong_replies_to_a_humaneval_row(load, bench_sandbox):
    [case] = load(TASK)
    replies = {
        "Sorry, I need more detail.": "no answer",
        "    return []": "mismatch",
        f"```python\ndef other(top):\n{BODY}\n```": "invalid",
        # The tests keep their own copy of the prompt's helper.
        "def is_square(n): return True\ndef squares(top): return [0, 1, top - 1]": "mismatch",
    }
    assert verdicts([(reply, case) for reply in replies], bench_sandbox) == list(replies.values())


def test_all_of_humaneval(load, bench_sandbox):
    rows = list(pytest.importorskip("human_eval.data").read_problems().values())
    cases = load(*rows)
    assert [case.id for case in cases] == [f"HumanEval/{n}" for n in range(164)]
    whole = [(case.right[0], case) for case in cases]
    bodies = [(row["canonical_solution"], case) for row, case in zip(rows, cases, strict=True)]
    graded = zip(cases * 2, verdicts(whole + bodies, bench_sandbox), strict=True)
    assert [(case.id, verdict) for case, verdict in graded if verdict != "correct"] == []
    wrong = [(case.wrong[0][0], case) for case in cases]
    assert set(verdicts(wrong, bench_sandbox)) == {"mismatch"}
