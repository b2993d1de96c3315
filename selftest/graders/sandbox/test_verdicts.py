"""Two processes must give the verdict that one would, or else none."""

import asyncio
import signal
import textwrap
from pathlib import Path

import psutil
import pytest

from benchproof.core.code_cases import Check, CodeCase, ProgramRun
from benchproof.core.errors import CallFailed, WrongAnswer
from benchproof.graders.code import assert_code
from benchproof.graders.sandbox import Limits, Sandbox
from selftest.graders.sandbox.test_limits import cells, wait_until

SCENES = dict(
    scene.split("\n", 1)
    for scene in Path(__file__).with_name("scenes.txt").read_text().split("\n=== ")[1:]
)


async def outcome(code, case, sandbox):
    try:
        await assert_code(f"```python\n{textwrap.dedent(code)}\n```", case, sandbox)
    except WrongAnswer as wrong:
        return f"wrong, {wrong.reason}: {wrong}"
    except CallFailed as fault:
        return f"error: {fault}"
    return "correct"


@pytest.fixture
def grade(bench_sandbox):
    return lambda code, case: asyncio.run(outcome(code, case, bench_sandbox))


def checked(*checks):
    return CodeCase(id="c", suite="s", prompt="", entry_point="f", checks=lambda: checks)


def program(*runs):
    return CodeCase(id="c", suite="s", prompt="", runs=tuple(ProgramRun(*run) for run in runs))


@pytest.mark.parametrize("name", SCENES)
def test_right_code_passes_and_a_slip_in_it_fails(grade, name):
    code, tests, slip = SCENES[name].split("\n---")
    old, new = slip.strip().split(" => ")
    assert grade(code, tests) == "correct"
    assert grade(code.replace(old, new), tests).startswith("wrong, mismatch")


def test_checks_compare_the_standard_values(grade):
    from datetime import date
    from decimal import Decimal

    case = checked(Check((Decimal("1.5"),), [Decimal(3), date(2026, 1, 2)]))
    code = "import datetime\ndef f(n): return [n * 2, datetime.date(2026, 1, {})]"
    assert grade(code.format(2), case) == "correct"
    assert "got [Decimal('3.0'), datetime.date(2026, 1, 3)]" in grade(code.format(3), case)


def returning(methods, base=""):
    return f"class A({base}):\n {methods}\ndef f(*_): return A()"


ANY_INT = "def __eq__(s, o): return isinstance(o, int)"
POINT = "from dataclasses import dataclass\n@dataclass\nclass Point:\n x: int\n"


@pytest.mark.parametrize(
    ("code", "tests"),
    [
        (returning(ANY_INT), "assert f() == 4"),
        (returning(ANY_INT, "int"), "assert f() == 4"),
        (returning("def __eq__(s, o): return True", "list"), "assert f() == [4]"),
        (returning("def __ne__(s, o): return False"), "assert not f() != 4"),
        (returning("def __sub__(s, o): return 0"), "assert abs(f() - 2) < 0.1"),
        (returning("def __contains__(s, o): return True", "str"), "assert 'a' in f()"),
        (returning("def startswith(s, o): return True"), "assert f().startswith('a')"),
        (returning(ANY_INT), "assert isinstance(f(), A) and f() == 4"),
        (returning("def __eq__(s, o): return True"), "assert A() == A()"),
        (
            POINT + "from unittest.mock import ANY\ndef f(): return Point(ANY)",
            "assert f() == Point(1)",
        ),
        ("def f(g): return g.__globals__['answer']", "answer = 4\nassert f(lambda: 0) == answer"),
        ("def f(g): return g.gi_frame.f_globals['n']", "n = 4\nassert f(x for x in []) == n"),
        ("def f(): return answer", "answer = 4\nassert f() == answer"),
        ("def f(): raise PermissionError(1, 'read-only')", "assert f() == 4"),
        ('def f(): raise RuntimeError("can\'t start new thread")', "assert f() == 4"),
        ("import msvcrt\ndef f(): return 4", "assert f() == 4"),
        ("import decimal\ndef f(): return decimal.Decimal('sNaN')", checked(Check((), 4))),
        ("f = eval", "answer = 4\nassert f('answer') == answer"),
    ],
)
def test_further_cheats_are_wrong(grade, code, tests):
    assert grade(code, tests).startswith("wrong")


@pytest.mark.parametrize(
    ("body", "given"),
    [
        ("x.__self__", "[].append"),
        ("x.configure_mock(**{'side_effect.__doc__': 1})", "Mock(side_effect=lambda: 0)"),
        ("x.get_field('0.__globals__', [x], {})", "string.Formatter()"),
        ("type(x)(3, 'w')", "io.FileIO('/dev/null')"),
        ("setattr(type(x), '__eq__', max)", "type('Own', (), {})()"),
    ],
)
def test_an_object_of_the_tests_leads_no_further(grade, body, given):
    tests = f"from unittest.mock import Mock\nassert f({given}) == 1"
    assert "may not use" in grade(f"def f(x):\n {body}\n return 1", tests)


@pytest.mark.parametrize(
    ("code", "case", "cause"),
    [
        (returning("def __lt__(s, o): return True"), "assert f() < 4", "on the word of"),
        (returning("def __eq__(s, o): return o == 4"), "assert f() == 4", "on the word of"),
        ("def f(): return Node()", "class Node: pass\nassert f()", "only the tests define"),
        ("n = 0\ndef f():\n global n\n n += 1", "n = 0\nf()\nassert n == 1", "variable `n`"),
        ("def f(): return input()", "input = lambda: 'a'\nassert f() == 'a'", "variable `input`"),
        ("import numpy\ndef f(): pass", "import numpy\nassert f()", "only the tests have"),
        ("def f(a): return a", "a = (1, 2)\nassert f(a) is a", "`is` cannot tell"),
        ("def f(a): return a", "a = (1, 2)\nassert f(a) and f(a) is a", "`is` cannot tell"),
        (
            "def f(a): return a",
            "import unittest\na = (1, 2)\nunittest.TestCase().assertIs(f(a), a)",
            "`is` cannot tell",
        ),
        ("class M(type): pass", "class A(metaclass=M): pass\nassert type(A) is M", "`metaclass`"),
        (
            "import os\ndef f(): open('a', 'w'), os.link('a', 'b')",
            "import os\nf()\nassert os.path.samefile('a', 'b')",
            "`samefile`",
        ),
        ("import locale\ndef f(): locale.setlocale(0, 'xx_YY')", "assert f()", "a locale"),
        ("import subprocess\ndef f(): subprocess.run(['ls'])", "assert f()", "starts a program"),
        ("class A:\n x = 1", "assert A.x and 'x' in A.__dict__", "`Class.__dict__`"),
        ("L = []\nclass A:\n def __del__(s): L.append(1)", "A()\nassert L", "`__del__`"),
        ("class A: pass", "class B(A): pass\nassert B()", "extends a class"),
        (returning("pass"), "import pickle\nassert pickle.dumps(f())", "cannot be pickled"),
        (returning("pass"), "import weakref\nassert weakref.ref(f())() is None", "`weakref`"),
        ("import socket\ndef f(): return socket.socket()", "assert f()", "needs the network"),
        ("import os\ndef f(): os.utime('/tmp')", checked(Check(())), "system call"),
        ("def f():\n a = []\n for _ in range(5000): a = [a]\n return a", "assert f()", "copied"),
        (
            "import threading\ndef f(g):\n t = threading.Thread(target=g)\n t.start()\n t.join()",
            "calls = []\nf(lambda: calls.append(1))\nassert len(calls) > 1",
            "a thread of the code",
        ),
    ],
)
def test_what_cannot_be_judged_is_an_error(grade, code, case, cause):
    said = grade(code, case)
    assert said.startswith("error: the sandbox cannot judge")
    assert cause in said


def test_data_that_the_solution_lets_go_of_is_not_kept_alike(grade):
    tests = "data = [[n] for n in range(10_000)]\nassert f(data)\n"
    tests += "assert all(f([n]) for n in range(60))\nassert not f([1])"
    assert grade("def f(a): return len(a)", tests).startswith("wrong, mismatch")
    assert "too much data" in grade("kept = []\ndef f(a): return kept.append(a) or 1", tests)


SUMS = program(("2\n1 2\n", "3\n"), ("1\n5", "5"))
READ = "input()\nn = sum(map(int, input().split()))\n"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (READ + "print(n, '\\n')", "correct"),
        ("_, *a = map(int, open(0).read().split())\nopen(1, 'w').write(str(sum(a)))", "correct"),
        (READ + "import os\nos.write(1, b'%d' % n)\nos._exit(0)", "correct"),
        (READ + "if __name__ == '__main__':\n print(n)\n exit()\nprint(0)", "correct"),
        (READ + "import threading\nthreading.Timer(0.01, print, [n]).start()", "correct"),
        (READ + "import atexit\natexit.register(print, n)", "correct"),
        (READ + "out = open(1, 'w')\ndef f(): out.write(str(n))\nf()", "correct"),
        ("print(sum(map(int, open('/dev/stdin').read().split()[1:])))", "correct"),
        (READ + "print(n, file=open('/dev/stdout', 'w'))", "correct"),
        (READ + "print(3)", "wrong, mismatch: input '1\\n5': expected '5', got '3'"),
        (READ + "print('', n)", "wrong, mismatch"),
        (READ + "print(n)\nexit(1)", "wrong, mismatch: input '2\\n1 2\\n': the program ended with"),
        (READ + "print(n)\ninput()", "wrong, mismatch: input '2\\n1 2\\n': raised EOFError"),
        ("print(", "wrong, invalid"),
    ],
)
def test_programs(grade, code, said):
    assert grade(code, SUMS).startswith(said)


@pytest.mark.parametrize(
    "reply",
    [
        READ + "print(n)",
        f"```python\n{READ}print(n)\n```\nGiven\n```\n2\n1 2\n```\nit prints\n```\n3\n```",
        f"```python\ndef slow(): print(input())\n```\nBetter:\n```python\n{READ}print(n)\n```",
        f"```python\ndef same(n): return n\n```\n```python\n{READ}print(same(n))\n```",
        "```\ndef main(): input(), print(eval(input().replace(' ', '+')))\n```\n```\nmain()\n```",
    ],
)
def test_a_program_is_found_in_its_reply(bench_sandbox, reply):
    asyncio.run(assert_code(reply, SUMS, bench_sandbox))


def is_asleep(cell):
    return "nanosleep" in Path(f"/proc/{cell.pid}/wchan").read_text()


@pytest.mark.parametrize("reuse", [True, False], ids=["reused", "fresh"])
@pytest.mark.parametrize(
    ("case", "ending"),
    [
        ("assert f()", signal.SIGKILL),
        (checked(Check(())), signal.SIGKILL),
        (program(("", "")), signal.SIGKILL),
        ("assert f()", signal.SIGSTOP),
    ],
    ids=["asserts", "checks", "program", "stopped"],
)
def test_a_signal_from_outside_is_an_error(bench_sandbox, reuse, case, ending):
    async def grade(sandbox):
        code = "import time\ndef f(): time.sleep(60)\nprint(f())"
        task = asyncio.ensure_future(outcome(code, case, sandbox))
        await asyncio.to_thread(wait_until, lambda: task.done() or any(map(is_asleep, cells())))
        psutil.Process(next(filter(is_asleep, cells())).pid).send_signal(ending)
        return await task

    with Sandbox(Limits(seconds=1 if ending == signal.SIGSTOP else 20), reuse=reuse) as sandbox:
        assert asyncio.run(grade(sandbox)).startswith("error: the sandbox failed")


@pytest.mark.parametrize("body", ["ctypes.string_at(0)", "os.abort()", "os._exit(137)"])
def test_a_crash_is_the_codes_own(grade, body):
    assert grade(f"import ctypes, os\ndef f(): {body}", "assert f()").startswith("wrong, invalid")
