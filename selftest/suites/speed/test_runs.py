"""Whole runs. No test here asserts how long anything took: selftest/perf/ does."""

import json
import threading
import time

import pytest

from benchproof.fixtures.contention.waiting import FRESH_S
from selftest.backends.openai.chat_server import CHAT, delta, likeliest, refusal, usage
from selftest.gguf_model import llama_server_binary, smol_gguf
from selftest.project import ROOT, ticket
from selftest.scripted_server import Stream, server  # noqa: F401


def answer(body, cached=0):
    """Three characters make a token, and a reply runs to its limit."""
    text = body["messages"][-1]["content"]
    if body.get("logprobs"):
        counts = usage(len(text) // 3, 1, prompt_tokens_details={"cached_tokens": cached})
        return likeliest({"A": 0.7, "B": 0.1, "C": 0.1, "D": 0.1}) | {"usage": counts["usage"]}
    length = body["max_tokens"]
    counts = usage(len(text) // 3, length, prompt_tokens_details={"cached_tokens": cached})
    timings = {"prompt_n": 500, "prompt_ms": 250.0, "predicted_n": 11, "predicted_ms": 100.0}
    events = [delta(content="so"), 0.005, delta(content=" on"), delta("length")]
    return Stream([*events, counts | {"timings": timings}])


@pytest.fixture
def run(project, server):  # noqa: F811
    def run(*options, reply=answer):
        server.on("GET /v1/models", {"data": [{"id": "m", "context_length": 4000}]})
        server.on(f"POST {CHAT}", lambda request: reply(request.body))
        return project.run(f"--base-url={server.url}", *options)

    return run


def timed_calls(result, suite):
    rows = [row for row in result.rows if row["suite"] == suite]
    return [call for row in rows for call in row["calls"] if "warm_up" not in call.get("extra", ())]


def test_the_family_against_a_server(run, project):
    together = threading.Barrier(3)

    def reply(body):
        # Only the sweep has prompts of this length, and they return only three at a time.
        if body["max_tokens"] == 200 and len(body["messages"][0]["content"]) < 3000:
            together.wait(20)
        return answer(body)

    sizes = ["--repeats=2", "--engine-lengths=2000,3900", "--sweep=3", "--concurrency=1"]
    result = run(
        "--suite=speed",
        *sizes,
        "--input-price=2",
        "--output-price=6",
        "--benchmark-json=b.json",
        reply=reply,
    )
    assert result.code == 0, result.output
    latency, engine, sweep = (
        result.manifest["suites"][name] for name in ("latency", "engine", "throughput")
    )

    assert latency["metrics"]["latency_p50_ms"]["n"] == 2
    first = result.rows[0]["calls"][0]
    assert latency["metrics"]["first_call_ms"]["value"] == first["latency_ms"]
    assert latency["metrics"]["open_ms"]["value"] > 0

    assert engine["reasons"]["unsupported"] == {"context": 2}
    assert engine["metrics"]["prefill_tokens_per_s_at_3900"]["value"] is None
    assert engine["metrics"]["prompt_tokens_at_2000"]["value"] == pytest.approx(2000, rel=0.08)
    assert engine["metrics"]["server_decode_tokens_per_s_at_2000"]["value"] == 100
    # This process holds the port, and is no model's server.
    assert engine["metrics"]["memory_mib_at_2000"]["value"] is None

    assert {call["concurrency"] for call in timed_calls(result, "throughput")} == {3}
    [seconds] = [row["facts"]["seconds"] for row in result.rows if row["suite"] == "throughput"]
    assert sweep["metrics"]["output_tokens_per_s_at_3"]["value"] == pytest.approx(1200 / seconds)

    calls = [call for row in result.rows for call in row["calls"]]
    texts = [call.get("prompt") or call["request"]["messages"][0]["content"] for call in calls]
    assert len({text[:40] for text in texts}) == len(texts)
    assert all(call["sent"]["cache_prompt"] is False for call in calls)
    assert all(call["sent"]["ignore_eos"] for call in calls if call["verb"] == "chat")

    saved = json.loads((project.folder / "b.json").read_text())["benchmarks"]
    medians = {each["name"]: each["stats"]["median"] * 1000 for each in saved}
    assert medians.keys() == {
        *("latency[decision]", "latency[chat]", "engine[2000]", "throughput[at-3]")
    }
    assert medians["latency[decision]"] == pytest.approx(result_p50(latency))
    verified = project.benchproof("verify", result.bundle.run_id)
    assert verified.code == 0, verified.output


def result_p50(suite):
    return suite["metrics"]["latency_p50_ms"]["value"]


def test_compare_sets_each_kind_length_and_crowd_beside_its_own(run, project):
    sizes = ["--suite=speed", "--repeats=1", "--engine-lengths=300,2000", "--sweep=1,2"]
    # The cases set their own concurrency, so the runs' may differ.
    runs = [run(*sizes, f"--concurrency={n}", "--hourly-price=2") for n in (1, 3)]
    names = [each.bundle.run_id for each in runs]
    tables = json.loads(project.benchproof("compare", *names, "--format=json", "--volume=9").output)
    lines = {(line["suite"], line["figure"]): line for line in tables["effort"]}
    assert lines.keys() >= {
        ("latency", "decision_latency_p50_ms"),
        ("latency", "chat_latency_p50_ms"),
        ("engine", "prefill_tokens_per_s_at_2000"),
        ("throughput", "output_tokens_per_s_at_2"),
        ("throughput", "dollars_per_million_tokens_at_1"),
    }
    for (suite, figure), line in lines.items():
        stored = [each.manifest["suites"][suite]["metrics"][figure]["value"] for each in runs]
        assert [line["before"], line["after"]] == stored
    assert not [line for line in tables["differences"] if line["kind"] == "prompts"]
    assert [line.get("dollars") for line in tables["monthly"]] == [None] * 6


def test_a_prompt_that_the_server_cut_gives_no_figure_for_its_length(run):
    def reply(body):
        return answer(body | {"messages": [{"content": body["messages"][-1]["content"][:6000]}]})

    result = run("--suite=engine", "--engine-lengths=1000,3000", "--repeats=1", reply=reply)
    assert result.outcomes == {"1000-0": "measured", "3000-0": "unsupported"}
    assert result.metric("prefill_tokens_per_s_at_3000") is None


def test_a_model_that_a_router_loads_during_the_timed_calls_spoils_them(run, project, server):  # noqa: F811
    project.write("benchproof.toml", "[guard]\ncpu_cores = 1e6\ngpu_percent = 100\n")
    loaded = []
    server.on("GET /running", lambda _: {"running": loaded})

    def reply(body):
        if body["max_tokens"] == 200:
            loaded.append({"model": "other"})
            time.sleep(FRESH_S)
        return answer(body)

    sizes = ["--suite=engine", "--engine-lengths=300", "--repeats=1", "--model=m"]
    result = run(*sizes, f"--router={server.url.removesuffix('/v1')}", reply=reply)
    assert (result.metric("noisy_calls"), result.metric("ttft_p50_ms_at_300")) == (1, None)


def test_behind_a_layer_the_summary_says_why_nothing_was_timed(run):
    result = run("--suite=latency", "--layer=vote")
    assert set(result.outcomes.values()) == {"unsupported"}
    assert "leave out --layer" in result.output


def test_failed_requests_are_errors_and_a_refused_switch_is_left_out(run):
    count = iter(range(100))

    def reply(body):
        if "ignore_eos" in body:
            return refusal("Unknown field ignore_eos")
        return refusal("no", 422) if body["max_tokens"] == 200 and next(count) < 2 else answer(body)

    result = run("--suite=throughput", "--sweep=2", "--repeats=3", reply=reply)
    assert (result.code, result.manifest["status"]) == (1, "incomplete")
    assert result.metric("errors_at_2") == 2
    assert result.metric("total_tokens_per_s_at_2") is None
    assert len(timed_calls(result, "throughput")) == 6
    assert result.manifest["backend"]["dropped_fields"] == []


def test_repeats_change_no_score_and_a_cache_hit_is_not_timed(run, project):
    rows = [ticket("a", expected={"team": "billing"}), ticket("b", "It crashed", "tech")]
    project.write_rows("own.jsonl", rows)

    def reply(body):
        return answer(body, cached=100 * ("crashed" in str(body["messages"])))

    plain = run("--cases=own.jsonl", reply=reply)
    timed = run("--cases=own.jsonl", "--repeats=3", reply=reply)
    assert timed.code == 0, timed.output

    def scores(result):
        metrics = result.manifest["suites"]["own"]["metrics"]
        return {name: each for name, each in metrics.items() if not name.endswith("_ms")}

    assert scores(timed) == scores(plain)
    assert scores(timed)["accuracy"]["value"] == 0.5
    assert timed.manifest["gates"] == plain.manifest["gates"] != []
    assert [row["suite"] for row in timed.rows] == ["own", "own", "latency", "latency"]
    metrics = timed.manifest["suites"]["latency"]["metrics"]
    assert (metrics["latency_p50_ms"]["n"], metrics["cached_calls"]["value"]) == (3, 3)
    assert project.benchproof("verify", timed.bundle.run_id).code == 0
    again = project.benchproof("regrade", timed.bundle.run_id)
    assert again.manifest["suites"]["latency"] == timed.manifest["suites"]["latency"]


def test_a_saved_run_is_compared_under_plain_pytest(project, server):  # noqa: F811
    server.on("GET /v1/models", {"data": [{"id": "m"}]})
    server.on(f"POST {CHAT}", lambda request: answer(request.body))
    words = ["-m", "pytest", ROOT / "suites/speed", "-p", "no:cacheprovider", "--suite=latency"]
    words += [f"--base-url={server.url}", "--repeats=2", "--benchmark-only"]
    assert project._python(*words, "--benchmark-save=before").code == 0
    [path] = project.folder.glob(".benchmarks/*/0001_before.json")
    saved = json.loads(path.read_text())
    saved["benchmarks"][0]["stats"]["median"] = 1e-9
    path.write_text(json.dumps(saved))
    compared = project._python(*words, "--benchmark-compare", "--benchmark-compare-fail=median:9%")
    assert (compared.code, compared.manifest["status"]) == (1, "complete")
    assert "Performance has regressed" in compared.output
    assert "cold start" in compared.output
    assert "latency[decision] (0001_before)" in compared.output
    assert "latency[decision] (NOW)" in compared.output


def test_what_is_no_model_has_no_speed_and_loads_no_benchmark_plugin(project):
    result = project.run("--suite=speed", "--backend=mock")
    assert result.code == 0
    assert set(result.outcomes.values()) == {"unsupported"}
    suites = result.manifest["suites"].values()
    assert {metric["value"] for suite in suites for metric in suite["metrics"].values()} == {None}
    assert "benchmark:" not in result.output


def test_a_real_server_reads_each_whole_prompt(project):
    llama_server_binary()
    project.env["LLAMA_ARG_THREADS"] = "1"
    sizes = ["--engine-lengths=200", "--repeats=2", "--max-tokens=6"]
    result = project.run("--suite=engine", f"--model={smol_gguf()}", *sizes)
    assert result.code == 0, result.output
    for call in timed_calls(result, "engine"):
        # One try: this server hangs up after each stream, which must not cost the next call one.
        assert (call["cached_tokens"], call["output_tokens"], call["attempts"]) == (0, 6, 1)
        assert call["extra"]["server_timings"]["prompt_n"] == call["prompt_tokens"]
        assert call["prompt_tokens"] == pytest.approx(200, rel=0.1)
    assert result.suite["metrics"]["prefill_tokens_per_s_at_200"]["n"] == 2
    assert result.metric("memory_mib_at_200") > smol_gguf().stat().st_size / 2**20 / 2
