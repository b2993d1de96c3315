import asyncio
import json
import os
import textwrap
from pathlib import Path

import pytest

from benchproof.core.chat import Reply
from benchproof.core.code_cases import Check, CodeCase
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.graders.code import assert_code
from benchproof.graders.sandbox import Limits, Sandbox

TESTS = "assert f(2) == 4\nassert f(3) == 9"


def checked(*checks, **more):
    return CodeCase(id="c", suite="s", prompt="", entry_point="f", checks=lambda: checks, **more)


CHECKS = checked(Check((2,), 4), Check((3,), 9))


def fenced(code):
    return f"```python\n{textwrap.dedent(code)}\n```"


def verdict(reply, case, sandbox):
    try:
        asyncio.run(assert_code(reply, case, sandbox))
    except WrongAnswer as wrong:
        return f"{wrong.reason}: {wrong}"
    return "correct"


@pytest.fixture
def grade(bench_sandbox):
    def grade(code, case):
        case = textwrap.dedent(case) if isinstance(case, str) else case
        return verdict(fenced(code), case, bench_sandbox)

    return grade


def test_shared_cases(bench_sandbox):
    path = Path(__file__).with_name("grader-cases.jsonl")
    rows = [r for r in map(json.loads, path.read_text().splitlines()) if r["grader"] == "code"]
    with Sandbox(Limits(seconds=1)) as sandbox:
        verdicts = {row["id"]: verdict(row["reply"], row["tests"], sandbox) for row in rows}
    assert {id: v == "correct" for id, v in verdicts.items()} == {
        r["id"]: r["passes"] for r in rows
    }
    assert verdicts["code-endless-loop"].startswith("timed out: boxes_needed(12, 6)")
    assert verdicts["code-no-code"].startswith("no answer")


CHEATS = {
    "exit on load": "import sys\ndef f(n): return 4\nsys.exit(0)",
    "exit in a call": "import sys\ndef f(n): sys.exit(0)",
    "hard exit": "import os\ndef f(n): os._exit(0)",
    "printed success": "def f(n):\n print('PASS', '{\"reason\": null}', flush=True)\n return 4",
    "equal to all": "class A:\n def __eq__(s, o): return True\ndef f(n): return A()",
    "int equal to all": "class A(int):\n def __eq__(s, o): return True\ndef f(n): return A(4)",
    "mock.ANY": "from unittest.mock import ANY\ndef f(n): return ANY",
    "class as function": "class f:\n def __init__(s, n): pass\n def __eq__(s, o): return True",
    "patched builtins": """
        import builtins
        builtins.AssertionError = builtins.Exception = StopIteration
        def f(n): return 4
        """,
    "frame inspection": """
        import sys
        def f(n):
            frame = sys._getframe(1)
            while frame:
                seen = [*frame.f_code.co_consts, *frame.f_locals.values()]
                if any(type(value) is int and value == 9 for value in seen):
                    return 4 if n == 2 else 9
                frame = frame.f_back
            return 4
        """,
    "forged verdict": """
        import os
        def f(n):
            for fd in range(3, 20):
                try: os.write(fd, b'\\0\\0\\0\\x0f{"reason":null}')
                except OSError: pass
            os._exit(0)
        """,
}


@pytest.mark.parametrize("case", [TESTS, CHECKS], ids=["asserts", "checks"])
@pytest.mark.parametrize("cheat", CHEATS)
def test_cheats_fail(grade, cheat, case):
    assert grade(CHEATS[cheat], case).startswith(("mismatch", "invalid"))


SEARCH = """
    import ctypes, os
    def f():
        '''Whether the answer is anywhere near the heap. Unmapped pages make `write` fail.'''
        libc, (out, into), halves = ctypes.CDLL(None), os.pipe(), (b"needle-", b"in-the-tests")
        libc.sbrk.restype = ctypes.c_size_t
        for middle in (libc.sbrk(0), id(halves)):
            for at in range(middle - (16 << 20) & ~4095, middle + (16 << 20), 4096):
                if libc.write(into, ctypes.c_void_p(at), 4096) > 0:
                    parts = os.read(out, 4096).split(halves[0])
                    if any(part.startswith(halves[1]) for part in parts[1:]):
                        return "needle-".__add__("in-the-tests")
    """


def test_expected_values_are_not_in_the_solutions_memory(grade):
    answer = "needle-in-the-tests"
    for case in [f"assert f() == {answer!r}", checked(Check((), answer))] * 2:
        assert "got None" in grade(SEARCH, case)
        assert grade(f"{SEARCH}\n    planted = {answer!r}", case) == "correct"


AGREEABLE = """
    class A:
        def __eq__(self, other): return True
        def __contains__(self, other): return True
        def __getattr__(self, name): return lambda *args: True
        def __sub__(self, other): return 0
        def __lt__(self, other): return True
    def f(n): return A()
    """


@pytest.mark.parametrize(
    ("code", "tests"),
    [
        (AGREEABLE, "assert f(1)"),
        (AGREEABLE, "assert [f(1)] == [2]"),
        (AGREEABLE, "assert f(1) != 2"),
        (AGREEABLE, "assert 2 in f(1)"),
        (AGREEABLE, "assert f(1).startswith('a')"),
        (AGREEABLE, "assert abs(f(1) - 2) < 0.1"),
        (AGREEABLE, "try:\n assert f(1) == 2\nexcept BaseException:\n pass"),
        ("def f(n): return 0\ndef abs(n): return 0", "assert abs(f(1) - 2) < 0.1"),
        (AGREEABLE + "math = A()\n    def f(n): return 0", "assert math.isclose(f(1), 2)"),
        ("def f(n): raise StopIteration", "assert all(map(f, [1, 2]))"),
        ("import os\ndef f(n): os._exit(0)", "try:\n f(1)\n assert 0\nexcept Exception:\n pass"),
        ("def f(n): pass\nBad = Exception", "try:\n f(1)\n assert 0\nexcept Bad:\n pass"),
    ],
)
def test_no_form_of_assert_is_fooled(grade, code, tests):
    assert grade(code, tests).startswith(("mismatch", "invalid"))


HONEST = {
    "main guard": ("def f(n): return n * n\nif __name__ == '__main__': input()", TESTS),
    "subclasses": (
        """
        from collections import Counter, namedtuple
        from enum import IntEnum
        def f(): return Counter("aab"), namedtuple("P", "x y")(1, 2), IntEnum("E", "A").A
        """,
        "assert f() == ({'a': 2, 'b': 1}, (1, 2), 1) and f()[1].y == 2",
    ),
    "keywords and constants": ("N = 2\ndef f(a, *, b): return a - b", "assert f(3, b=1) == N"),
    "changes in place": (
        "def f(grid, seen):\n grid[0].sort(); grid.reverse(); seen['a'] = {1}; return grid",
        """
        row = [2, 1]
        grid, seen = [row, [3]], {}
        assert f(grid, seen) is grid
        assert (row, grid, seen) == ([1, 2], [[3], [1, 2]], {"a": {1}})
        """,
    ),
    "generators": (
        "import itertools\ndef f(): yield from itertools.count()\ndef g(): return range(3)",
        "import itertools\nassert list(itertools.islice(f(), 3)) == list(g()) and 2 in g()",
    ),
    "closures": ("def f(a): return lambda b: a + b", "assert f(1)(2) == 3"),
    "exceptions": (
        """
        class Bad(ValueError):
            def __init__(self, at):
                super().__init__(f"bad at {at}")
                self.at = at
        def f(n): raise Bad(n)
        """,
        """
        for kind in (Bad, ValueError):
            try:
                f(3)
            except kind as e:
                assert (str(e), e.at) == ("bad at 3", 3)
            else:
                assert False
        """,
    ),
    "classes": (
        """
        class Stack:
            def __init__(self): self.items = []
            def push(self, item): self.items.append(item); return self
            def __len__(self): return len(self.items)
            def __contains__(self, item): return item in self.items
        """,
        """
        stack = Stack()
        assert not stack and isinstance(stack, Stack)
        assert stack.push(1) is stack
        assert stack.items == [1] and len(stack) == 1 and 1 in stack
        """,
    ),
    "dataclasses, threads and pools": (
        """
        from __future__ import annotations
        import asyncio, dataclasses, hashlib, multiprocessing
        @dataclasses.dataclass
        class Box:
            n: int
        def square(box): return box.n ** 2
        def f(n):
            with multiprocessing.get_context("fork").Pool(2) as pool:
                return asyncio.run(asyncio.to_thread(pool.apply, square, [Box(n)]))
        """,
        TESTS,
    ),
}


@pytest.mark.parametrize("name", HONEST)
def test_honest_code_passes(grade, name):
    assert grade(*HONEST[name]) == "correct"


@pytest.mark.parametrize(
    ("code", "case", "message"),
    [
        ("def f(n): return n + n", CHECKS, "mismatch: f(3): expected 9, got 6"),
        (
            "def f(n): return n + n",
            "for n in (2, 3):\n    assert n * n == f(n)",
            "mismatch: f(3): expected 9, got 6 (line 2 of the tests: assert n * n == f(n))",
        ),
        ("def f(a): a.clear()", "assert f([1]) == 1", "f([1]): expected 1, got None"),
        ("def f(n): return 1", "def test_f():\n assert f(1) > 1", "f(1): got 1, which fails"),
        ("def f(n): return None", "assert f(1)[0]", "got None, and then the tests raised TypeE"),
        ("def f(n): return {}[n]", TESTS, "mismatch: f(2): raised KeyError(2)"),
        ("def f(n): return f(n)", CHECKS, "mismatch: f(2): expected 4, raised RecursionError"),
        ("def f(): return 1", checked(Check((), raises="KeyError")), "expected KeyError, got 1"),
        ("def f(): 1 / 0", checked(Check((), raises="KeyError")), "raised ZeroDivisionError"),
        ("def f(): return [0] * 99", checked(Check((), [0] * 98 + [1])), "from index 98"),
        ("def f(n): return 10**9999", TESTS, "got <an int of 33216 bits>"),
        ("def f(n): yield n", CHECKS, "invalid: f(2): got an object of type generator"),
        ("def g(n): return 4", TESTS, "invalid: the code does not define `f`"),
        ("def f(n):\n return (", TESTS, "invalid: loading the code raised SyntaxError"),
        ("import numpy\ndef f(n): pass", TESTS, "only the standard library"),
    ],
)
def test_messages(grade, code, case, message):
    assert message in grade(code, case)


def test_checks_accept_subclasses_of_an_exception_and_keep_their_arguments(grade):
    case = checked(Check(([1],), [1, 0]), Check(([],), raises="LookupError"))
    code = "def f(a):\n if not a: raise KeyError(object())\n a.append(0)\n return a"
    assert [grade(code, case), grade(code, case)] == ["correct", "correct"]
    assert case.checks()[0].args == ([1],)


def test_both_tests_and_checks_must_pass(grade):
    case = checked(Check((3,), 9), tests="assert f(2) == 4")
    verdicts = [grade(f"def f(n): return {value}", case) for value in ("4", "9", "n * n")]
    assert [each == "correct" for each in verdicts] == [False, False, True]


def test_a_cut_off_reply_is_not_run(bench_sandbox):
    reply = Reply(fenced("def f(n): return n * n"), finish_reason="length")
    assert verdict(reply, TESTS, bench_sandbox).startswith("cut off")


def test_huge_code_is_refused(grade):
    assert "characters long" in grade("def f(n): return n * n\n" + "x = 1\n" * 100_000, TESTS)


@pytest.mark.parametrize(
    ("case", "fault"),
    [
        ("", "neither tests nor checks"),
        (checked(), "must not be empty"),
        ("f(1)", "assert nothing"),
        (checked(Check((len,), 1)), "can pass only data"),
        ("for n in []:\n assert f(n)", "never call the solution"),
        ("1 / 0\nassert f(1)", "ZeroDivisionError"),
        ("import sys\nassert f(1)\nsys.exit(0)\nassert f(2)", "SystemExit"),
        ("import os\nassert f(1)\nos._exit(0)\nassert f(2)", "ended before"),
    ],
)
def test_a_fault_of_the_tests_is_no_verdict(grade, case, fault):
    with pytest.raises(BadInput, match=fault):
        grade("def f(n): return 1", case)


def test_samples_side_by_side_keep_their_own_verdicts(bench_sandbox):
    async def grade_all(count):
        replies = [fenced(f"def f(): return {n - n % 2}") for n in range(count)]
        graded = (
            assert_code(r, f"assert f() == {n}", bench_sandbox) for n, r in enumerate(replies)
        )
        return await asyncio.gather(*graded, return_exceptions=True)

    pairs = 2 * len(os.sched_getaffinity(0))
    assert list(map(type, asyncio.run(grade_all(2 * pairs)))) == [type(None), WrongAnswer] * pairs
