"""Whole runs on a real llama-server that benchproof starts."""

import hashlib
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

from benchproof.records.bundle import Bundle
from selftest.backends.managed.parts import family, is_alive, until, wait_until_gone, write_gguf
from selftest.gguf_model import llama_server_binary, smol_gguf
from selftest.project import Result, ticket


@pytest.fixture
def project(project):
    llama_server_binary()
    project.env["LLAMA_ARG_THREADS"] = "1"
    (project.folder / "smol.gguf").symlink_to(smol_gguf())
    project.write_rows("two.jsonl", [ticket("a"), ticket("b", "It crashes", "tech")])
    return project


def log_of(bundle):
    return bundle.raw_path.with_suffix(".log").read_text()


def has_a_row(project):
    return any(path.stat().st_size for path in project.folder.glob("results/*.raw"))


@contextmanager
def long_run(project):
    """A run that has finished a row and has many to go, and the processes that it started."""
    project.write_rows("many.jsonl", [ticket(str(n), f"Refund order {n}") for n in range(2000)])
    with project.start("run", "--model=smol.gguf", "--cases=many.jsonl", "--concurrency=1") as run:
        try:
            until(lambda: has_a_row(project) or run.poll() is not None)
            assert run.poll() is None, run.stdout.read()
            yield run, family(run)
        finally:
            run.kill()


def ending(project, run):
    output = run.communicate(timeout=120)[0]
    return Result(run.returncode, output, Bundle.all_in(project.folder / "results"))


def test_a_gguf_file_is_served_identified_and_logged(project):
    result = project.run("--model=smol.gguf", "--cases=two.jsonl")
    assert (result.code, result.manifest["status"]) == (0, "complete"), result.output
    assert [len(row["calls"][0]["probabilities"]) for row in result.rows] == [2, 2]
    server = result.manifest["backend"]["server"]
    assert server["gguf_sha256"] == hashlib.sha256(smol_gguf().read_bytes()).hexdigest()
    assert (server["quantisation"], server["observed"]) == ("Q8_0", {"context": 6144, "slots": 4})
    assert result.manifest["invocation"]["concurrency"] == 4
    assert log_of(result.bundle).count("new slot, n_ctx = 6144") == 4
    assert "cleaning up before exit" in log_of(result.bundle)


def test_workers_share_one_server_and_its_slots(project):
    project.write_rows("t.jsonl", [ticket(str(n), f"Refund order {n}") for n in range(6)])
    result = project.run("--model=smol.gguf", "--cases=t.jsonl", "-n2")
    assert (result.code, len(result.rows)) == (0, 6), result.output
    assert (len(result.manifest["workers"]), result.manifest["invocation"]["concurrency"]) == (2, 4)
    assert log_of(result.bundle).count("new slot, n_ctx") == 4
    assert "cleaning up before exit" in log_of(result.bundle)


def test_a_profiles_own_command_with_a_key_that_is_written_nowhere(project):
    project.env["BENCH_KEY"] = "canary-key"
    project.write(
        "benchproof.toml",
        """
        [profiles.own]
        model = "smol.gguf"
        context = 512
        server_command = ["llama-server", "-m", "{model}", "--port", "{port}", "-c", "{context}"]
        server_args = ["-np", 1, "--hf-token", "canary-token"]
        """,
    )
    long = ticket("long", "refund " * 600)
    project.write_rows("two.jsonl", [ticket("a"), long])
    result = project.run("--model=own", "--cases=two.jsonl")
    assert result.code == 0, result.output
    assert (result.by_id["long"]["outcome"], result.by_id["long"]["reason"]) == (
        "unsupported",
        "context",
    )
    assert result.outcomes["a"] in ("correct", "wrong")
    written = "".join(path.read_text() for path in result.bundle.folder.iterdir())
    assert "canary" not in written + result.output


def test_models_take_turns_and_one_that_cannot_load_costs_only_its_own_run(project):
    for name in ("m1.gguf", "m3.gguf"):
        (project.folder / name).symlink_to(smol_gguf())
    write_gguf(project.folder / "m2.gguf")
    # It notes when each server is up.
    script = """\
        #!/bin/sh
        [ "$1" = --version ] && exec llama-server "$1"
        echo up >>turns; trap : TERM; llama-server "$@"; echo down >>turns
        """
    project.write("server", script).chmod(0o755)
    project.env["LLAMA_SERVER"] = "./server"
    result = project.run("--model=m?.gguf", "--cases=two.jsonl")
    manifests = [bundle.read_manifest() for bundle in result.bundles]
    statuses = {each["settings"]["model"]: each["status"] for each in manifests}
    assert statuses.pop("m2.gguf", "incomplete") == "incomplete"
    assert statuses == {"m1.gguf": "complete", "m3.gguf": "complete"}, result.output
    assert (project.folder / "turns").read_text().split() == ["up", "down"] * 3
    assert result.code == 1
    assert "before it was ready" in result.output


def test_a_guests_own_test_chats_with_a_split_file(project):
    split = ["llama-gguf-split", "--split-max-tensors", "200", "smol.gguf", "part"]
    subprocess.run(split, cwd=project.folder, check=True, capture_output=True)
    tests = """
        async def test_capital(bench_model):
            reply = await bench_model.chat("What is the capital of France?", max_tokens=12)
            assert "Paris" in reply.text
        """
    result = project.guest(tests, "--bench-model=part-*.gguf")
    for part in project.folder.glob("part-*.gguf"):
        part.unlink()
    assert result.code == 0, result.output
    assert "Paris" in result.rows[0]["calls"][0]["reply"]
    server = result.manifest["backend"]["server"]
    assert (len(set(server["gguf_sha256"])), server["observed"]["context"]) == (2, 8192)


def test_a_truncated_file_shows_the_end_of_the_log_and_leaves_no_bundle(project):
    with smol_gguf().open("rb") as whole:
        (project.folder / "cut.gguf").write_bytes(whole.read(5_000_000))
    result = project.run("--model=cut.gguf", "--cases=two.jsonl")
    assert (result.code, result.bundles) == (4, [])
    assert "llama-server exited with status 1 before it was ready" in result.output
    assert "corrupted or incomplete" in result.output
    assert "Traceback" not in result.output


def test_a_server_that_dies_ends_the_run_as_incomplete(project):
    with long_run(project) as (run, started):
        next(each for each in started if each.name() == "llama-server").kill()
        result = ending(project, run)
    assert (result.code, result.manifest["status"]) == (1, "incomplete")
    assert "llama-server was ended by signal 9" in result.manifest["status_reason"]
    assert "its log ends" in result.output
    assert log_of(result.bundle).splitlines()[-1][:80] in result.output
    assert list(result.outcomes.values()).count("error") <= 1
    wait_until_gone(started)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_stops_its_server_before_it_ends(project, number):
    with long_run(project) as (run, started):
        run.send_signal(number)
        result = ending(project, run)
    assert not any(map(is_alive, started))
    assert result.manifest["status"] == "incomplete"
    assert "error" not in result.outcomes.values()
    assert "its log ends" not in result.output


def test_ctrl_c_while_the_server_loads(project):
    project.write("benchproof.toml", """[profiles.p]\nserver_command = ["sleep", "{port}"]""")
    with project.start("run", "--model=p", "--cases=two.jsonl", "--timeout=120") as run:
        until(lambda: any(path.read_text() for path in project.folder.glob("results/*.log")))
        started = family(run)
        run.send_signal(signal.SIGINT)
        result = ending(project, run)
    assert [is_alive(each) for each in started] == [False, False]
    assert result.code == 2


def test_kill_9_leaves_no_server(project):
    with long_run(project) as (run, started):
        by_name = {each.name(): each for each in started}
        run.kill()
        wait_until_gone([by_name["llama-server"]])


def test_resuming_allows_another_concurrency_but_not_other_weights(project):
    same = ("--model=smol.gguf", "--cases=two.jsonl")
    first = project.run(*same, "--concurrency=1", "--max-time=0.001")
    assert (first.manifest["status"], first.rows) == ("incomplete", []), first.output

    model = project.folder / "smol.gguf"
    model.unlink()
    shutil.copy(smol_gguf(), model)
    with model.open("ab") as file:
        file.write(bytes(32))
    refused = project.run(*same, "--resume")
    assert refused.code == 4
    assert "gguf_sha256 was" in refused.output

    shutil.copy(smol_gguf(), model)
    resumed = project.run(*same, "--resume", "--concurrency=2")
    assert (resumed.manifest["status"], len(resumed.rows)) == ("complete", 2), resumed.output
    assert log_of(resumed.bundle).count("model loaded") == 3
    model.unlink()
