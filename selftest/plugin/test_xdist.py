import json
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import execnet.script
import pytest

from benchproof.plugin.xdist.scheduling import batches
from benchproof.records.bundle import Bundle
from selftest.project import read_raw, ticket

MODEL = """
    import asyncio, json, os, time
    class Model:
        concurrency = 8
        def __init__(self, *_, **__):
            if os.path.exists("cannot-open"):
                raise RuntimeError("no weights")
        async def decide(self, state, question):
            started = time.time()
            if state == "fatal" or (state == "fatal once" and not os.path.exists("died")):
                open("died", "w").close()
                os._exit(9)
            if state == "broken":
                raise RuntimeError("no answer")
            await asyncio.sleep(60 if state == "slow" and os.path.exists("stall") else 0.002)
            told = [state, os.getpid(), started, time.time(), os.environ.get("OMP_NUM_THREADS")]
            with open("calls.log", "a") as log:
                log.write(json.dumps(told) + "\\n")
            p = (sum(map(ord, state)) % 10 + 0.5) / 10
            return {"billing": p, "tech": 1 - p}
"""
STATES = [f"s{n}" for n in range(120)]
RUN = ("--cases=t.jsonl", "--backend=model:Model")


def prepare(project, states=STATES):
    project.env.pop("OMP_NUM_THREADS", None)
    project.write("model.py", MODEL)
    project.write_rows("t.jsonl", [ticket(f"t{n}", state) for n, state in enumerate(states)])
    return project


def calls(project):
    log = project.folder / "calls.log"
    lines = log.read_text().splitlines()
    log.unlink()
    return list(map(json.loads, lines))


def scores(result):
    metrics = result.suite["metrics"]
    return result.suite["counts"], *(metrics[name] for name in ("accuracy", "brier", "ece", "nll"))


@pytest.mark.parametrize("size", [0, 1, 5, 1000, 100_000])
@pytest.mark.parametrize("workers", [1, 3, 64])
def test_batches_hold_every_case_once_and_in_order(size, workers):
    dealt = batches(range(size), workers)
    assert [index for batch in dealt for index in batch.indices] == list(range(size))
    assert len(dealt) >= min(size, workers)


def test_workers_give_one_bundle_with_the_scores_and_gates_of_one_process(project):
    alone = prepare(project).run(*RUN)
    assert project.benchproof("accept", alone.bundle.run_id, "--reason=x").code == 0
    calls(project)
    gate = "--baseline=results/main.baseline.jsonl"
    spread = project.run(*RUN, "-n2", gate, "--junitxml=junit.xml")
    assert (spread.code, spread.manifest["status"]) == (0, "complete")
    assert scores(spread) == scores(alone)
    assert [each["verdict"] for each in spread.manifest["gates"]] == ["pass"]
    junit = (project.folder / "junit.xml").read_text()
    assert (junit.count("<testcase "), "benchproof_backend" in junit) == (len(STATES) + 1, True)
    made = calls(project)
    assert Counter(call[0] for call in made) == Counter(STATES)
    assert len({call[1] for call in made}) == len(spread.manifest["workers"]) == 2
    assert {call[4] for call in made} == {str(max(spread.manifest["hardware"]["cores"] // 2, 1))}
    # Look-ahead works in each worker, and no latency passes for one that was taken alone.
    concurrencies = {row["calls"][0]["concurrency"] for row in spread.rows}
    assert (min(concurrencies) >= 2, max(concurrencies)) == (True, 16)
    assert project.benchproof("verify", spread.bundle.run_id).code == 0


def test_remarks_are_summed_by_their_counts_and_never_by_their_wording(project):
    counting = """
        from benchproof.backends.mock import Mock
        from benchproof.records import Remark
        class Model(Mock):
            asked = 0
            def __init__(self, *_, **__):
                pass
            async def decide(self, request):
                self.asked += 1
                return await super().decide(request)
            def remarks(self):
                return [Remark.counting("asked {n} times", "asked", n=self.asked), "8 bits"]
    """
    prepare(project).write("model.py", counting)
    manifest = project.run(*RUN, "-n2").manifest
    assert len(manifest["workers"]) == 2
    assert manifest["backend"]["remarks"] == ["asked 120 times", "8 bits"]


def test_every_suite_has_the_same_figures_over_workers(project):
    words = ("--backend=oracle", "--limit=2", "--doom-seeds=0")
    alone, spread = project.run(*words), project.run(*words, "-n2")
    assert (alone.code, spread.code) == (0, 0), spread.output
    for key in ("suites", "bars", "skipped"):
        assert spread.manifest[key] == alone.manifest[key]


@pytest.mark.parametrize(
    ("tests", "option", "said"),
    [
        ("def test_own(): import os; os._exit(1)", "--max-worker-restart=0", "did not finish"),
        ("def test_own(): pytest.exit('enough')", "-q", "did not finish"),
        ("def test_own(bad_end): pass", "-q", "1 error"),
    ],
)
def test_a_hosts_test_that_ends_badly_fails_the_run(project, tests, option, said):
    rest = """
@pytest.fixture(scope="session")
def bad_end():
    yield
    raise RuntimeError("no end")

@pytest.mark.parametrize("n", range(40))
async def test_model(bench_model, n):
    await bench_model.decide("refund", TEAMS)
"""
    result = project.guest(rest + tests, "-p", "xdist", "-n1", "--bench-backend=mock", option)
    assert (result.code, said in result.output) == (1, True), result.output


def test_a_crash_loses_no_case_and_one_that_always_crashes_is_an_error(project):
    states = [*STATES[:20], "fatal once", *STATES[20:], "fatal", "last"]
    result = prepare(project, states).run(*RUN, "-n2")
    assert (result.code, len(result.rows)) == (1, len(states))
    [error] = [row for row in result.rows if row["outcome"] == "error"]
    assert (error["id"], error["message"]) == (
        "t121",
        "it crashed its worker, also when it ran alone",
    )
    assert "1 failed" in result.output


def test_an_interrupted_run_resumes_over_workers_without_repeating_a_call(project):
    prepare(project, [*STATES, "slow"]).write("stall", "")
    with project.start("run", *RUN, "-n2") as running:
        deadline, rows = time.monotonic() + 120, []
        while len(rows) < len(STATES) and time.monotonic() < deadline:
            time.sleep(0.05)
            bundles = Bundle.all_in(project.folder / "results")
            rows = [row for bundle in bundles for row in read_raw(bundle.raw_path)]
        running.send_signal(signal.SIGTERM)
        assert "to resume" in running.communicate(timeout=50)[0]
    (project.folder / "stall").unlink()
    result = project.run(*RUN, "-n2", "--resume")
    assert (result.code, result.manifest["status"], len(result.rows)) == (0, "complete", 121)
    assert Counter(call[0] for call in calls(project)) == Counter([*STATES, "slow"])


@pytest.mark.parametrize("mark", ["", "@pytest.mark.xdist_group('one')"])
def test_timed_cases_run_while_nothing_else_does(project, mark):
    prepare(project)
    tests = f"""
        {mark}
        @pytest.mark.timed
        @pytest.mark.parametrize("n", range(3))
        async def test_timed(bench_model, n):
            await bench_model.decide(f"timed {{n}}", TEAMS)

        @pytest.mark.parametrize("n", range(60))
        async def test_other(bench_model, n):
            await bench_model.decide(f"other {{n}}", TEAMS)

        def test_of_the_host(worker_id):
            assert worker_id != "master"
    """
    result = project.guest(tests, "-p", "xdist", "-n2", "--bench-backend=model:Model")
    assert (result.code, len(result.rows)) == (0, 63), result.output
    assert "64 passed" in result.output
    made = calls(project)
    for call in (call for call in made if call[0].startswith("timed")):
        assert [other for other in made if other[2] < call[3] and call[2] < other[3]] == [call]
    assert [row["calls"][0]["concurrency"] for row in result.rows if row.get("timed")] == [1] * 3


def test_each_model_gets_its_bundle_and_one_that_cannot_open_leaves_none(project):
    prepare(project).write(
        "benchproof.toml", '[profiles.a]\nbackend = "mock"\n[profiles.b]\nbackend = "oracle"\n'
    )
    result = project.run("--cases=t.jsonl", "--model=a", "--model=b", "-n2")
    manifests = [bundle.read_manifest() for bundle in result.bundles]
    assert result.code == 0, result.output
    assert {m["backend"]["name"]: m["suites"]["t"]["counts"]["total"] for m in manifests} == {
        "mock": 120,
        "oracle": 120,
    }
    project.write("cannot-open", "")
    result = project.run(*RUN, "-n2")
    assert (result.code, result.bundles) == (4, [])
    assert "no weights" in result.output


@pytest.mark.parametrize("option", ["-x", "--sw"])
def test_a_failure_can_stop_every_worker(project, option):
    result = prepare(project, ["broken", *STATES * 20]).run(*RUN, "-n2", option)
    assert (result.code != 0, result.manifest["status"]) == (True, "incomplete")
    assert len(result.by_id) == len(result.rows) < 2000


@pytest.fixture
def gateway(project):
    """An execnet server on a loopback port, in a folder of its own, as on another machine."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    (folder := project.folder / "elsewhere").mkdir()
    script = Path(execnet.script.__file__).with_name("socketserver.py")
    options = {"cwd": folder, "env": project.env, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-u", script, address], **options) as server:
        assert "Accept" in server.stdout.readline()
        yield f"--tx=socket={address}", type(project)(folder)
        server.kill()


def test_a_socket_gateway_runs_cases_from_its_own_folder(project, gateway):
    option, elsewhere = gateway
    prepare(elsewhere)
    result = prepare(project).run(*RUN, option)
    assert (result.code, len(result.rows)) == (0, 120), result.output
    assert len(calls(elsewhere)) == 120
    assert not (elsewhere.folder / "results").exists()


def test_a_worker_with_other_data_is_refused(project):
    elsewhere = prepare(type(project)(project.folder / "elsewhere"), STATES[::-1])
    result = prepare(project).run(*RUN, "--dist=load", f"--tx=popen//chdir={elsewhere.folder}")
    assert (result.code, result.bundles) == (4, [])
    assert "has other cases than this process" in result.output


def test_a_worker_that_lacks_a_file_is_named(project):
    (elsewhere := project.folder / "elsewhere").mkdir()
    result = prepare(project).run(*RUN, f"--tx=popen//chdir={elsewhere}")
    assert (result.code, result.bundles) == (4, [])
    assert "on worker gw0: " in result.output
