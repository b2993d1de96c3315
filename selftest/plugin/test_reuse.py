import asyncio

import pytest

from benchproof.backends.reuse import EarlierAnswers
from benchproof.core.completions import CompletionRequest
from benchproof.records import Call, Row
from benchproof.records.attempts import Attempt
from selftest.project import ticket

MODEL = """
    import pathlib

    class Model:
        def __init__(self, path):
            self.word = pathlib.Path(path).read_text() if pathlib.Path(path).exists() else ""

        def count(self):
            with open("calls", "a") as log:
                return print(file=log) or log.tell()

        def decide(self, state, question):
            self.count()
            return {"billing": 0.7, "tech": 0.3} if self.word in state else "tech"

        def chat(self, messages):
            self.count()
            return "Final answer: 4"
"""
ROWS = [
    *(ticket(None, f"refund {n}" if n % 3 else f"crash {n}") for n in range(30)),
    {"prompt": "2 + 2?", "answer": 4},
]


@pytest.fixture
def run(project):
    project.write("own.py", MODEL)
    project.write("weights.txt", "refund")

    def run(rows, *options, model="weights.txt"):
        project.write_rows("t.jsonl", rows)
        project.write("calls", "")
        result = project.run("--cases=t.jsonl", "--backend=own:Model", f"--model={model}", *options)
        return result, len((project.folder / "calls").read_text())

    return run


def test_new_cases_cost_only_their_own_calls(project, run):
    first, _ = run(ROWS)
    more = [ticket(None, "a new refund"), *ROWS, ticket(None, "a new crash")]
    second, calls = run(more, "--reuse")
    assert (second.code, calls) == (0, 2), second.output
    assert f"31 reused from {first.bundle.run_id}" in second.output
    made = [row["calls"][0] for row in second.rows]
    assert sum(call.get("reused_from") == first.bundle.run_id for call in made) == 31
    assert [call for call in made if "reused_from" in call and "latency_ms" in call] == []
    assert project.benchproof("verify", second.bundle.manifest_path).code == 0
    fresh, calls = run(more)
    assert (calls, fresh.outcomes) == (33, second.outcomes)
    assert fresh.metric("brier") == second.metric("brier")

    third, calls = run(more, f"--reuse={second.bundle.run_id}", "-n2")
    assert (third.code, calls) == (0, 0), third.output
    assert f"31 reused from {first.bundle.run_id}" in third.output


def test_whatever_could_change_an_answer_is_asked_again(project, run):
    first, _ = run(ROWS[-3:])
    assert run(ROWS[-3:], "--reuse", "--samples=2")[1] == 3
    assert run(ROWS[-3:], "--reuse", "--temperature=1")[1] == 3
    assert run(ROWS[-3:], "--reuse", "--temperature=1", "--seed=5")[1] == 3
    assert run([ROWS[-2] | {"expected": {"team": "billing"}}], "--reuse")[1] == 1
    project.write("weights.txt", "crash")
    assert run(ROWS[-3:], "--reuse")[1] == 3
    named, calls = run(ROWS[-3:], f"--reuse={first.bundle.run_id}")
    assert (named.code, calls, "cannot reuse" in named.output) == (4, 0, True)


def test_edited_rows_are_not_reused(run):
    first, _ = run(ROWS[-1:])
    raw = first.bundle.raw_path
    raw.write_text(raw.read_text().replace("answer: 4", "answer: 5"))
    second, calls = run(ROWS[-1:], "--reuse")
    assert (calls, second.metric("accuracy")) == (1, 1)


def test_unknown_weights_and_a_parity_gate_are_refused(project, run):
    result, calls = run(ROWS, "--reuse", model="some-name")
    assert (result.code, calls, "cannot identify the weights" in result.output) == (4, 0, True)
    result, calls = run(ROWS, "--reuse", f"--baseline={run(ROWS)[0].bundle.manifest_path}")
    assert (result.code, calls, "must hear the model again" in result.output) == (4, 0, True)


@pytest.mark.parametrize(("own", "of_run"), [(0.7, 0), (0, 1), (None, 1), (None, 0)])
def test_raw_text_is_sampled_by_its_own_temperature_first(monkeypatch, own, of_run):
    request = CompletionRequest("Once upon", temperature=own)
    stored = Call.of(request).replace(seed=1, reply=" a time")
    row = Row(
        suite="s", id="a", sample=0, outcome="correct", score=1, item_sha256="", calls=[stored]
    )
    earlier = EarlierAnswers([("first", [row])], is_sampled=bool(of_run))

    def is_reused(seed):
        call = Call.of(request).replace(seed=seed)
        attempt = Attempt(suite="s", id="a", calls=[call])
        monkeypatch.setattr("benchproof.backends.replay._attempt", lambda: attempt)
        return asyncio.run(earlier.answer(attempt, request, call)) is not None

    assert is_reused(1)
    assert is_reused(2) == (not (of_run if own is None else own))
