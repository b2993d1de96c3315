"""The time left in a run, the time that a plan would take, and timings on a busy machine."""

import re
import subprocess
import sys
import time

import pytest

from benchproof.core.terminal import duration
from benchproof.fixtures.contention import onlooker
from benchproof.plugin.progress import Spent, seconds_left
from benchproof.records import BackendInfo
from selftest.bundles import rewrite
from selftest.project import ticket

MODEL = """
    def model():
        def predict(state, question):
            return {"billing": 0.9, "tech": 0.1}
        return predict
"""
# Other processes use two cores, by a clock that gains a minute at each reading.
BUSY = """
    from itertools import count
    from benchproof.fixtures.contention import onlooker

    minutes = count(60, 60)
    onlooker.cpu_clock = lambda own: onlooker.CpuClock(at := next(minutes), 2 * at, 0)
"""


def test_the_time_left_uses_the_nearest_pace_that_is_known():
    spent = {("a", "quick"): Spent(10, 100), ("a", "slow"): Spent(200, 10)}
    spent["b", "quick"] = Spent(3, 10)
    assert seconds_left(spent, {("b", "quick"): 90}) == pytest.approx(27)
    assert seconds_left(spent, {("b", "slow"): 10, ("c", "slow"): 10}) == pytest.approx(400)
    assert seconds_left(spent, {("a", "new"): 120}) == pytest.approx(213)
    assert [*map(duration, (0.2, 75, 400, 7190))] == ["1 s", "75 s", "7 min", "2 h 0 min"]


def test_progress_counts_the_cases_of_every_model(project):
    project.write_rows("t.jsonl", [ticket("a"), ticket("b")])
    for name in "xyz":
        project.write_rows(f"{name}.jsonl", [{"id": id, "choice": "tech"} for id in "ab"])
    project.write("hurry.py", "import benchproof.plugin.progress as p\np.EVERY_S = 0")
    output = project.run("--cases=t.jsonl", "--model=[xyz].jsonl", "-phurry").output
    assert re.search(r"model 1 of 3, 2/6 cases, about \d+ s left", output)
    assert re.search(r"model 3 of 3, 6/6 cases, NOT A MODEL", output)


def test_the_first_replies_of_a_batch_give_no_time_left(project):
    project.write_rows("n.jsonl", [{"prompt": f"{n}?", "answer": n} for n in range(6)])
    project.write(
        "own.py",
        """
        from benchproof import Reply
        from benchproof.core.trace import Trace
        from benchproof.plugin import progress

        progress.EVERY_S = 0

        def chat(conversations):
            return [Reply("1", trace=Trace(output_tokens=1)) for _ in conversations]
        """,
    )
    output = project.run("--cases=n.jsonl", "--backend=own:chat").output
    assert re.findall(r"(\d)/6 cases, about", output) == ["3", "4", "5"]


def test_a_plan_takes_its_pace_from_a_short_run_of_the_same_model(project):
    project.write_rows("t.jsonl", [ticket(f"t{n}") for n in range(100)])
    project.write("own.py", MODEL)
    words = ("--cases=t.jsonl", "--backend=own:model")
    assert "first make a short run" in project.run(*words, "--plan").output
    trial = project.run(*words, "--limit=4").bundle

    def two_at_once_in_six_seconds(rows):
        for call in (call for row in rows for call in row["calls"]):
            call |= {"latency_ms": 6000, "machine_ms": 3000, "concurrency": 2}

    rewrite(trial, two_at_once_in_six_seconds)
    output = project.run(*words, "--plan").output
    assert re.search(r"^t +100 .* about 5 min$", output, re.M)
    assert f"at the pace of 4 cases in {trial.run_id}" in output
    assert "first make a short run" in project.run(*words, "--plan", "--max-tokens=9").output


def test_timings_on_a_busy_machine_say_so_and_keep_their_figures(project):
    project.write("own.py", MODEL)
    project.write("busy.py", BUSY)
    words = ("--suite=latency", "--repeats=2", "--backend=own:model", "-pbusy")
    result = project.run(*words)
    assert "BUSY MACHINE in " in result.output
    assert result.manifest["backend"]["observed"]["other_cores"] == 2
    assert result.metric("decision_latency_p50_ms") is not None
    assert "BUSY" in project.benchproof("show", "--markdown").output
    assert "BUSY" not in project.run(*words, "--guard=off").output


def test_a_real_busy_process_is_noticed_unless_the_server_cannot_be_seen():
    # Its parent ends at once, so it is no descendant of this process.
    spin = (
        "import os, time\nif not os.fork():\n end = time.time() + 2\n while time.time() < end: pass"
    )
    subprocess.run([sys.executable, "-c", spin], check=True)
    found = []
    for url in (None, "http://127.0.0.1:1"):
        watching = onlooker.Onlooker(url, 0.05, is_worker=False)
        with watching.timed_case():
            time.sleep(0.4)
        watching.add_to(backend := BackendInfo(name="x", model=None, is_model=True))
        found.append([*map(str, backend.remarks)])
    assert found == [["BUSY MACHINE in 1 timed case"], []]
