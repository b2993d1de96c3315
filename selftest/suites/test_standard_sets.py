import asyncio
import json
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from jsonschema import Draft202012Validator

from benchproof import registry
from benchproof.core.chat import Reply, ToolCall
from benchproof.core.errors import BenchError, WrongAnswer
from benchproof.graders import assert_code, assert_tool_calls
from benchproof.graders.sandbox import Sandbox
from benchproof.suites.bfcl.suite import BFCL
from benchproof.suites.evalplus.suite import HUMANEVAL, MBPP
from benchproof.suites.math500.judge import Judge
from benchproof.suites.math500.suite import MATH500

SETS = (BFCL, HUMANEVAL, MBPP, MATH500)


@pytest.fixture(scope="module")
def cases(public_data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCHPROOF_DATA", str(public_data))
        return {case.id: case for suite in SETS for case in suite.load(None).cases}


def counts(project, suite, *options):
    result = project.run(f"--suite={suite.name}", *options)
    return {name: n for name, n in result.suite["counts"].items() if n}


@pytest.mark.parametrize(
    ("suite", "total"), [(BFCL, 3486), (HUMANEVAL, 164), (MBPP, 378), (MATH500, 500)]
)
def test_the_oracle_passes_every_case_and_the_decoy_none(project_with_data, suite, total):
    right = counts(project_with_data, suite, "--backend=oracle")
    assert right == {"total": total, "correct": total}
    wrong = counts(project_with_data, suite, "--backend=decoy", "--limit=22")
    assert wrong == {"total": 22, "wrong": 22}


def test_they_run_only_when_named():
    settings = registry.run_table()
    assert [suite.is_selected(settings()) for suite in SETS] == [False] * 4
    assert [s.is_selected(settings(suite=("evalplus",))) for s in SETS] == [0, 1, 1, 0]


def test_they_are_fetched_from_the_makers_paths(project, public_data, tmp_path_factory):
    root, files = tmp_path_factory.mktemp("mirror"), [f for suite in SETS for f in suite.files]
    for file in files:
        served = root / urlsplit(file.url).path.lstrip("/")
        served.parent.mkdir(parents=True, exist_ok=True)
        served.symlink_to(public_data / file.name)
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        mirror = f"--mirror=http://127.0.0.1:{server.server_port}"
        result = project.benchproof("fetch", "evalplus,bfcl,math500", mirror)
        server.shutdown()
    assert (result.code, result.output.count("downloaded, hash checked")) == (0, 22)


@pytest.mark.parametrize("task", ["HumanEval/32", "Mbpp/737", "Mbpp/787", "Mbpp/794", "Mbpp/255"])
def test_a_mended_test_fails_wrong_code(cases, task):
    code = f"```python\ndef {cases[task].entry_point}(*given):\n    return True\n```"
    with Sandbox() as sandbox, pytest.raises(WrongAnswer) as wrong:
        asyncio.run(assert_code(code, cases[task], sandbox))
    assert wrong.value.reason == "mismatch"


def test_every_bfcl_tool_has_a_valid_schema(cases):
    tools = [tool for case in cases.values() for tool in getattr(case, "tools", ())]
    for tool in tools[::40]:
        Draft202012Validator.check_schema(tool.parameters)
    assert not any("." in tool.name for tool in tools)


def calling(*calls):
    made = tuple(ToolCall(name, json.dumps(arguments)) for name, arguments in calls)
    return Reply(tool_calls=made, finish_reason="tool_calls")


AREA, SIDES = "calculate_triangle_area", {"base": 10, "height": 5}
FOOD = ("ChaFod", {"foodItem": "caesar-salad", "removeIngredients": "Anchovy"})
COFFEE = {"size": "large", "temperature": "hot", "milk_type": "almond"}


def drink(**changed):
    return "ChaDri_change_drink", {"drink_id": "123", "new_preferences": COFFEE | changed}


@pytest.mark.parametrize(
    ("id", "reply", "fault"),
    [
        ("simple_python_0", calling((AREA, SIDES | {"unit": "Units"})), None),
        ("simple_python_0", calling((AREA, SIDES | {"unit": "cm"})), 'unit is "cm", not "units"'),
        ("simple_python_0", calling((AREA, SIDES | {"base": "10"})), 'base is "10", not 10'),
        ("simple_python_0", calling((AREA, SIDES | {"depth": 1})), "depth is not expected"),
        ("simple_python_0", calling((AREA, {"base": 10})), "height is missing"),
        ("simple_python_0", calling((AREA, SIDES), (AREA, SIDES)), "was not expected"),
        ("simple_python_0", Reply("It is 25."), "is missing"),
        ("live_parallel_multiple_0-0-0", calling(drink(sweetness_level="regular"), FOOD), None),
        ("live_parallel_multiple_0-0-0", calling(FOOD, drink(size="small")), 'size is "small"'),
        ("live_parallel_multiple_0-0-0", calling(FOOD, FOOD), "is missing"),
        ("irrelevance_0", Reply("No tool fits."), None),
        ("irrelevance_0", Reply(""), "is empty"),
        ("irrelevance_0", Reply('<tool_call>{"name": "f"'), "left in the text"),
        ("live_relevance_0-0-0", calling(("anything", {"a": 1})), None),
        ("live_relevance_0-0-0", Reply("No tool fits."), "is missing"),
    ],
)
def test_bfcl_verdicts(cases, id, reply, fault):
    expected = cases[id].expected(reply)
    if fault:
        with pytest.raises(WrongAnswer, match=fault):
            assert_tool_calls(reply, expected)
    else:
        assert_tool_calls(reply, expected)


def test_an_endless_comparison_is_an_error_and_the_next_is_judged():
    with closing(Judge(seconds=2)) as judge:
        with pytest.raises(BenchError, match="no verdict in 2 seconds"):
            asyncio.run(judge.assert_equal(r"$\boxed{9^{9^{9^{9}}}}$", "5"))
        asyncio.run(judge.assert_equal(r"So it is \boxed{0.5}.", r"\frac{1}{2}"))
        for reply, reason in [(r"\boxed{0.6}", "mismatch"), ("I cannot say.", "no answer")]:
            with pytest.raises(WrongAnswer) as wrong:
                asyncio.run(judge.assert_equal(reply, r"\frac{1}{2}"))
            assert wrong.value.reason == reason
