"""Whole runs against a scripted server."""

import itertools
import json

from selftest.backends.openai.chat_server import likeliest, play, refusal, says
from selftest.project import ticket
from selftest.scripted_server import HANG_UP, Response, Stream

CANARY = "sk-canary-7f3a9c1e5b2d"
BILLING = likeliest({"A": 0.8, "B": 0.2})


def run_tickets(project, server, count, *arguments):
    project.write_rows("t.jsonl", [ticket(f"t{i}", f"zebra {i}") for i in range(count)])
    return project.run("--cases=t.jsonl", f"--base-url={server.url}", *arguments)


def test_a_wrong_model_is_one_usage_error_and_leaves_no_bundle(project, server):
    play(server, models=["real"])
    result = run_tickets(project, server, 3, "--model=other")
    assert (result.code, result.bundles) == (4, [])
    assert "Use real" in result.output


def test_a_dead_server_ends_the_run_as_incomplete(project, server):
    calls = itertools.count()
    play(server, lambda body: BILLING if next(calls) < 3 else server.stop() or HANG_UP)
    result = run_tickets(project, server, 50, "--concurrency=1", "--retries=1")
    assert (result.code, result.manifest["status"]) == (1, "incomplete")
    assert list(result.outcomes.values()) == ["correct"] * 3 + ["error"]


def test_a_failed_call_is_not_graded_and_resuming_fills_it(project, server):
    play(server, lambda body: refusal("oops", 200) if "zebra 1" in str(body) else BILLING)
    first = run_tickets(project, server, 3, "--retries=0")
    assert first.outcomes == {"t0": "correct", "t1": "error", "t2": "correct"}
    play(server, BILLING)
    resumed = run_tickets(project, server, 3, "--resume")
    assert (resumed.code, resumed.suite["counts"]["correct"]) == (0, 3), resumed.output
    assert "openai m (decided by logprobs, thinking off)" in resumed.output


def test_an_echoed_key_is_in_no_file_or_output(project, server):
    call = {"index": 0, "id": CANARY, "function": {"name": CANARY, "arguments": CANARY}}
    everywhere = {"reasoning": CANARY, "tool_calls": [call]}
    echoes = [
        says(CANARY[:5], CANARY[5:], {"choices": [{"delta": everywhere}], "timings": {CANARY: 1}}),
        Response({"error": {"message": f"Bearer {CANARY}"}}, 400, {"X-Echo": CANARY}),
        Stream([{"error": CANARY}]),
        Stream([f"not JSON {CANARY}"]),
        Response(f"<p>{CANARY}</p>"),
        refusal(f"wrong key {CANARY}", 401),
    ]
    play(server, lambda body: echoes.pop(0), says({"model": CANARY}, CANARY))
    project.env["BENCH_KEY"] = CANARY
    tests = """
        @pytest.mark.parametrize("number", range(6))
        async def test_chat(bench_model, number):
            try:
                reply = await bench_model.chat("zebra")
            except CallFailed as fault:
                raise RuntimeError("shown with every frame") from fault
            raise RuntimeError(reply)
    """
    options = [f"--bench-base-url={server.url}", "--bench-concurrency=1", "--bench-retries=0"]
    shown = ["--showlocals", "--full-trace", "-vv", "--junitxml=junit.xml", "--log-level=DEBUG"]
    result = project.guest(tests, *options, *shown)
    assert {request.headers["Authorization"] for request in server.requests} == {f"Bearer {CANARY}"}
    assert (echoes, result.rows[0]["calls"][0]["reply"]) == ([], "***"), result.output
    assert "wrong key ***" in json.dumps(result.rows)
    assert CANARY not in result.output
    files = [path for path in project.folder.rglob("*") if path.is_file()]
    assert [path for path in files if CANARY.encode() in path.read_bytes()] == []
