import json

from benchproof.records import Remark
from selftest.project import ticket

MODEL = """
    class Model:
        def decide(self, state, question):
            return {"billing": 0.9, "tech": 0.1}
"""


def without_verdicts(rows):
    kept = ("calls", "wall_ms", "cost")
    return {(row["id"], row["sample"]): [row.get(key) for key in kept] for row in rows}


def test_a_mended_label_is_regraded_with_the_models_own_calls(project):
    model = project.write("own.py", MODEL)
    tickets = [ticket(f"t{n}", f"text {n}", "tech") for n in range(8)]
    pinned = {"expected": {"team": "billing"}, "model": "own:Model"}
    project.write_rows("t.jsonl", [each | pinned for each in tickets])
    options = ["--limit=3", "--seed=5", "--samples=2", "--rotate-options", "-k", "not t0"]
    first = project.run("--cases=t.jsonl", "--backend=own:Model", "--label=main", *options)
    assert first.metric("accuracy") == 0, first.output
    model.unlink()
    mended = {"labels": {"team": "billing"}}
    project.write_rows("new/t.jsonl", [each | pinned | mended for each in tickets])

    again = project.benchproof("regrade", first.bundle.run_id, "--cases=new/t.jsonl")
    assert (again.code, again.metric("accuracy"), again.metric("parity_agreement")) == (0, 1, 1)
    assert "6 of 6 verdicts changed\n  wrong -> correct: 6" in again.output
    assert without_verdicts(again.rows) == without_verdicts(first.rows)
    assert again.metric("latency_p50_ms") == first.metric("latency_p50_ms") > 0
    remarks = [Remark(f"regraded from {first.bundle.run_id}", "regraded")]
    assert again.bundle.manifest().backend == first.bundle.manifest().backend.replace(
        remarks=remarks
    )
    assert all(again.manifest[key] == first.manifest[key] for key in ("settings", "selection"))
    assert again.manifest["invocation"]["regraded_from"]["raw_sha256"] == first.bundle.raw_sha256()
    assert "label" not in again.manifest["invocation"]
    verified = project.benchproof("verify", again.bundle.run_id)
    assert (verified.code, "plan, data" in verified.output) == (0, True), verified.output


def test_unchanged_graders_give_the_same_run_which_is_no_repeat(project):
    first = project.run("--suite=triage,numeric,agent", "--backend=decoy", "--seed=3", "--limit=4")
    again = project.benchproof("regrade", first.bundle.run_id)
    assert again.manifest["suites"] == first.manifest["suites"], again.output
    both = [first.bundle.run_id, again.bundle.run_id]
    series = json.loads(project.benchproof("compare", *both, "--bar=50", "--format=json").output)
    assert {line["runs"] for line in series["series"]} == {1}


def test_changed_lost_and_failed_cases_leave_it_incomplete(project):
    project.write_rows("t.jsonl", [ticket(name) for name in "abcd"])
    project.write_rows("answers.jsonl", [{"id": name, "choice": "billing"} for name in "abc"])
    first = project.run("--cases=t.jsonl", "--model=answers.jsonl")
    project.write_rows("t.jsonl", [ticket("a"), ticket("b", "other text"), ticket("d")])
    again = project.benchproof("regrade", first.bundle.run_id)
    assert (again.code, again.outcomes) == (1, {"a": "correct", "b": "error", "d": "error"})
    assert "1 stored cases are gone" in again.manifest["status_reason"]
    assert project.benchproof("verify", again.bundle.run_id).code == 0
    (project.folder / "t.jsonl").unlink()
    lost = project.benchproof("regrade", first.bundle.run_id)
    assert (lost.code, lost.bundles, "give that again" in lost.output) == (4, [], True)


def test_own_tests_are_regraded_and_measurements_kept(project):
    tests = """
        import time

        @pytest.mark.scored
        async def test_graded(bench_model):
            assert_choice(await bench_model.decide("a refund", TEAMS), "tech")

        async def test_timed(bench_model):
            await bench_model.chat("hello")
            record_score(time.time())
    """
    first = project.guest(tests, "--bench-backend=mock")
    assert "--tests=PATH" in project.benchproof("regrade", first.bundle.run_id).output
    path = project.folder / "test_own.py"
    path.write_text(path.read_text().replace('TEAMS), "tech"', 'TEAMS), "billing"'))
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    again = project.benchproof("regrade", first.bundle.run_id, "--tests=test_own.py")
    assert again.outcomes == {"test_graded": "correct", "test_timed": "measured"}
    assert again.by_id["test_timed"] == first.by_id["test_timed"]
