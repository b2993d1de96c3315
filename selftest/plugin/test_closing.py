"""However a run ends, its manifest says so, and holds no case text."""

import os
import signal
import time
import tracemalloc
from decimal import Decimal

import numpy
import pytest

from benchproof.audit.regrading import regraded_rows
from benchproof.records import as_row
from benchproof.records.bundle import Bundle
from benchproof.records.raw import StoredRows
from benchproof.stats.figures import figures_of
from benchproof.suite import Report
from selftest.backends.openai.chat_server import play, refusal, usual
from selftest.bundles import command, item, store
from selftest.project import ticket
from selftest.scripted_server import server  # noqa: F401

SIGNALLED = """
    import os, signal

    @pytest.fixture(scope="session")
    def fragile():
        yield
        raise RuntimeError("cannot let go")

    @pytest.mark.parametrize("n", range(3))
    def test_it(bench_model, {fixture}n):
        if n == 1:
            os.kill(os.getpid(), signal.{name})
        assert_true(True)
"""


@pytest.mark.parametrize(
    ("name", "fixture"), [("SIGHUP", ""), ("SIGTERM", ""), ("SIGINT", "fragile, ")]
)
def test_a_signal_closes_a_guests_bundle_even_if_a_teardown_raises(project, name, fixture):
    result = project.guest(SIGNALLED.format(name=name, fixture=fixture), "--bench-backend=mock")
    assert (result.code, result.manifest["status"], len(result.rows)) == (2, "incomplete", 1)
    assert ("cannot let go" in result.output, "to resume" in result.output) == (bool(fixture), True)


def test_a_closed_terminal_costs_neither_the_manifest_nor_the_job_summary(project):
    project.write("slow.py", "import asyncio\nasync def chat(messages): await asyncio.sleep(60)")
    project.write_rows("t.jsonl", [{"id": "a", "prompt": "1 + 1?", "answer": 2}])
    screen, terminal = os.openpty()
    options = ["--cases=t.jsonl", "--backend=slow:chat", "--job-summary=job.md"]
    with project.start("run", *options, stdout=terminal) as process:
        os.close(terminal)
        while not Bundle.all_in(project.folder / "results"):
            assert process.poll() is None
            time.sleep(0.01)
        os.close(screen)
        process.send_signal(signal.SIGHUP)
    assert "is incomplete" in (project.folder / "job.md").read_text()


def test_under_nohup_a_hang_up_is_ignored(project):
    result = project.guest(
        SIGNALLED.format(name="SIGHUP", fixture=""),
        "--bench-backend=mock",
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
    )
    assert (result.code, len(result.rows)) == (0, 3)


def test_a_suites_own_metric_may_be_any_kind_of_number():
    metrics = {
        "share": {"value": numpy.float32(0.5), "n": numpy.int64(2), "low": 0.1, "high": numpy.inf},
        "empty": {"value": float("nan"), "by": {numpy.int64(1): numpy.arange(2)}},
        "exact": {"value": Decimal("1.5")},
        "all": {"value": numpy.True_},
    }
    figures = figures_of([as_row(item(1))], {"s": lambda rows: Report(metrics)})["s"].metrics
    assert {name: figures[name].to_json() for name in metrics} == {
        "share": {"value": 0.5, "n": 2},
        "empty": {"value": None, "by": {"1": [0, 1]}},
        "exact": {"value": 1.5},
        "all": {"value": 1},
    }


@pytest.mark.parametrize("report", [None, Report({"a": 0.5}), Report({"a": {"value": "high"}})])
def test_a_report_of_another_shape_costs_only_its_own_figures(report):
    failed = {}
    figures = figures_of([as_row(item(1))], {"s": lambda rows: report}, failed)["s"]
    assert (list(failed), figures["metrics"]["accuracy"]["value"]) == (["s"], 1)


def test_a_report_that_raises_leaves_a_run_that_a_resume_completes(project):
    tests = """
        from benchproof.suite import Loaded, Report, Suite

        def report(rows):
            return Report({{"mine": {{"value": {value}}}}})

        OWN = Suite(
            name="t", about="", load=lambda _: Loaded(load_cases("t.jsonl")), report=report
        )

        @pytest.mark.cases(OWN)
        async def test_it(bench_model, case):
            assert_choice(await bench_model.decide(case.state, case.question), case.label)
    """
    project.write_rows("t.jsonl", [ticket("a")])
    failed = project.guest(tests.format(value="{}['PRIVATE']"), "--bench-backend=mock")
    assert (failed.code, failed.manifest["status"], failed.metric("accuracy")) == (
        1,
        "incomplete",
        1,
    )
    assert "KeyError: 'PRIVATE'" in failed.output
    assert "PRIVATE" not in failed.bundle.manifest_path.read_text()
    mended = project.guest(tests.format(value="2"), "--bench-backend=mock", "--bench-resume")
    assert (mended.code, mended.metric("mine")) == (0, 2), mended.output


@pytest.mark.parametrize(
    ("status", "cause", "workers"), [(401, "refused access", []), (402, "no credit", ["-n1"])]
)
def test_a_servers_words_reach_the_terminal_and_no_shared_file(
    project,
    server,  # noqa: F811
    status,
    cause,
    workers,
):
    def quoting(body):
        prompt = str(body["messages"][-1]["content"])
        return refusal(f"not for {prompt}", status) if "PRIVATE" in prompt else usual(body)

    play(server, quoting, quoting)
    project.write_rows("t.jsonl", [{"id": "a", "prompt": "PRIVATE: 1 + 1?", "answer": 2}])
    project.write("bars.toml", '[[threshold]]\nmetric = "accuracy"\nmin = 0.5')
    gating = ["--thresholds=bars.toml", "--job-summary=job.md", *workers]
    result = project.run("--cases=t.jsonl", f"--base-url={server.url}/v1", *gating)
    shared = result.bundle.manifest_path.read_text() + (project.folder / "job.md").read_text()
    assert ("PRIVATE" in result.output, "PRIVATE" in shared) == (True, False)
    assert cause in result.manifest["status_reason"]


def test_a_masked_value_that_a_server_repeats_is_stored_nowhere(project, server):  # noqa: F811
    def echoing(body):
        return refusal(f"bad {body['tenant']}") if "PRIVATE" in str(body) else usual(body)

    play(server, echoing, echoing)
    project.write_rows("t.jsonl", [{"id": "a", "prompt": "PRIVATE: 1 + 1?", "answer": 2}])
    profile = f'base_url = "{server.url}/v1"\nextra_body = {{ tenant = "FAKEKEY-000000001" }}'
    project.write("benchproof.toml", f"[profiles.p]\n{profile}")
    result = project.run("--cases=t.jsonl", "--model=p")
    assert "bad ***" in result.rows[0]["message"]
    assert "FAKEKEY" not in f"{result.rows}{result.manifest}{result.output}"


def test_a_file_name_that_is_not_utf_8_is_scored_and_found_again(project, capsys, monkeypatch):
    name = os.fsdecode(b"t\xe2ches.jsonl")
    project.write_rows(name, [ticket("a"), ticket("b")])
    result = project.run(f"--cases={name}", "--backend=mock", f"--label={name}", "--report=r.html")
    assert (result.code, result.suite["counts"]["correct"]) == (0, 2)
    assert "not UTF-8" in project.run(f"--cases={name}", "--backend=mock", "-n1").output
    monkeypatch.chdir(project.folder)
    code, said = command(capsys, "verify", name)
    assert (code, "plan, data" in said) == (0, True), said
    assert command(capsys, "accept", name, "--reason=r")[0] == 0


def test_regrading_holds_one_row_at_a_time(tmp_path):
    bundle = store(tmp_path, "m", [item(n, facts={"text": f"{n:02}" * 25_000}) for n in range(100)])
    tracemalloc.start()
    rows = StoredRows(bundle.raw_path)
    count = sum(1 for _ in regraded_rows(rows, rows, {}))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (count, peak < bundle.raw_path.stat().st_size / 5) == (100, True)
