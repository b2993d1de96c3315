import shutil

import pytest

from benchproof.records.bundle import Bundle
from selftest.bundles import command, item, rewrite, store
from selftest.project import Project, ticket

SUM = {"id": "sum", "prompt": "2 + 2?", "answer": 4}
PICK = {"id": "pick", "prompt": "Which?", "options": ["red", "blue"], "answer": "red"}
BARS = '[[threshold]]\nmetric = "accuracy"\nmin = 0.9\n'
ANSWERS = [
    {"id": "right", "probabilities": {"billing": 0.8, "tech": 0.2}, "latency_ms": 5},
    {"id": "wrong", "probabilities": {"billing": 0.3, "tech": 0.7}},
    {"id": "sum", "reply": "Final answer: 5"},
    {"id": "pick", "reply": "Final answer: blue"},
]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("original"))
    project.write_rows("t.jsonl", [ticket("right"), ticket("wrong"), SUM, PICK])
    project.write_rows("answers.jsonl", ANSWERS)
    return project.run("--cases=t.jsonl", "--model=answers.jsonl").bundle


@pytest.fixture
def bundle(original, tmp_path, monkeypatch):
    shutil.copytree(original.folder.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Bundle(tmp_path / "results", original.run_id)


def edit_manifest(bundle, change):
    manifest = bundle.read_manifest()
    change(manifest)
    bundle.write_manifest(manifest)


def test_an_honest_run_passes_and_says_what_is_beyond_it(bundle, capsys):
    code, output = command(capsys, "verify", bundle.run_id)
    assert code == 0, output
    assert "verified, 4 rows; complete run of replay answers.jsonl (NOT A MODEL)" in output
    assert ("figures, plan, data" in output, output.count("not checked")) == (True, 1)
    moved = shutil.move("t.jsonl", bundle.folder)
    code, output = command(capsys, "verify", bundle.run_id)
    assert (code, "gold answers, as t.jsonl does not exist" in output) == (0, True)
    assert "plan, data" in command(capsys, "verify", bundle.run_id, f"--cases={moved}")[1]


@pytest.mark.parametrize("backend", ["random", "oracle"])
def test_built_in_suites_pass(project_with_data, public_data, backend):
    suites = "--suite=triage,jabr,jevbench,numeric,agent"
    options = ["--limit=45", "--samples=2", "--rotate-options", "--context-lengths=1500"]
    run = project_with_data.run(suites, f"--backend={backend}", *options)
    result = project_with_data.benchproof("verify", run.bundle.run_id)
    assert (result.code, "gold answers" in result.output) == (0, False), result.output


@pytest.mark.parametrize(
    ("change", "failure"),
    [
        (lambda s: s["metrics"]["accuracy"].update(value=0.75), "accuracy value is 0.75"),
        (lambda s: s["metrics"]["accuracy"].update(low=0.2), "accuracy low"),
        (lambda s: s["counts"].update(correct=2), "counts correct is 2, but the rows give 1"),
        (lambda s: s["metrics"].pop("ece"), "metrics ece is None"),
        (lambda s: s["metrics"].update(invented={"value": 1}), "metrics invented"),
        (lambda s: s.update(partial=True), "partial"),
        (lambda s: s.update(planned="4"), "FAILED schemas"),
        (lambda s: s.update(data_sha256="0" * 64), "the data's hash"),
    ],
)
def test_an_edited_manifest_fails(bundle, capsys, change, failure):
    edit_manifest(bundle, lambda manifest: change(manifest["suites"]["t"]))
    code, output = command(capsys, "verify", bundle.run_id)
    assert (code, failure in output) == (1, True), output


def test_a_run_may_lack_a_metric_that_has_no_value(project):
    """As the first release's runs lack those of line items, where no image could be read."""
    bundle = project.run("--suite=receipts", "--backend=mock", "--limit=2").bundle
    edit_manifest(bundle, lambda m: m["suites"]["receipts"]["metrics"].pop("row_recall"))
    assert project.benchproof("verify", bundle.run_id).code == 0


def test_the_last_digits_of_a_float_may_differ(bundle, capsys):
    def nudge(manifest):
        manifest["suites"]["t"]["metrics"]["nll"]["value"] *= 1 + 1e-13

    edit_manifest(bundle, nudge)
    assert command(capsys, "verify", bundle.run_id)[0] == 0


def passed(row, grade=None, call=None):
    row.update(outcome="correct", score=1.0)
    del row["reason"], row["message"]
    if grade is not None:
        row["grades"][0].update(correct=True, **grade)
    row["calls"][0].update(call or {})


BILLING = {"answer": "billing"}
ROW_EDITS = {
    "outcome": ("wrong", passed, "a grade or its score"),
    "score": ("wrong", lambda row: row.update(score=0.9), "its grades say otherwise"),
    "grade": ("wrong", lambda row: passed(row, {}), "is graded correct against"),
    "answer": ("wrong", lambda row: passed(row, BILLING), "does not hold the answer"),
    "call": ("wrong", lambda row: passed(row, BILLING, BILLING), "does not follow from"),
    "gold": ("wrong", lambda row: passed(row, {"gold": "tech"}), "not the case's answer"),
    "confidence": ("right", lambda row: row["grades"][0].update(confidence=1), "does not hold"),
    "number": ("sum", lambda row: passed(row, {"answer": "4"}), "the reply gives ['5']"),
    "tolerance": ("sum", lambda row: passed(row, {"tolerance": "1"}), "not the case's answer"),
    "option": ("pick", lambda row: passed(row, {"answer": "red"}), "the reply gives ['blue']"),
    "declined": (
        "wrong",
        lambda row: row.update(outcome="unsupported", score=None, grades=[]),
        "the model answered it",
    ),
    "ungraded": ("wrong", lambda row: row.update(outcome="measured", grades=[]), "has a label"),
    "time": ("right", lambda row: row.update(wall_ms=1), "its calls took 5"),
    "cost": ("right", lambda row: row.update(cost=0), "its cost"),
    "group": ("right", lambda row: row.update(group="g"), "group or slices"),
    "hash": ("right", lambda row: row.update(item_sha256="0" * 64), "no case has"),
    "request": ("right", lambda row: row["calls"][0]["request"].update(state="x"), "its request"),
    "schema": ("right", lambda row: row.update(extra=1), "FAILED schemas: line"),
    "no gold": ("sum", lambda row: row["grades"][0].pop("gold"), "not as a grader writes"),
}


@pytest.mark.parametrize(("name", "change", "failure"), ROW_EDITS.values(), ids=ROW_EDITS)
def test_an_edited_row_fails_though_hash_and_figures_match(bundle, capsys, name, change, failure):
    rewrite(bundle, lambda rows: change(next(row for row in rows if row["id"] == name)))
    code, output = command(capsys, "verify", bundle.run_id)
    assert (code, failure in output, "FAILED raw hash" in output) == (1, True, False), output


@pytest.mark.parametrize(
    ("change", "cover_up", "failure"),
    [
        (list.reverse, False, "FAILED raw hash"),
        (list.pop, True, "called complete, but has 3 rows of 4"),
        (lambda rows: rows.append(rows[0]), True, "there twice"),
    ],
)
def test_rows_that_were_moved_dropped_or_doubled_fail(bundle, capsys, change, cover_up, failure):
    rewrite(bundle, change, cover_up=cover_up)
    code, output = command(capsys, "verify", bundle.run_id)
    assert (code, failure in output) == (1, True), output


def test_a_bundle_that_is_not_whole_is_not_verified(bundle, capsys, tmp_path):
    sound = store(tmp_path, "sound", [item(1, "error")])
    assert "incomplete run" in command(capsys, "verify", sound.run_id)[1]
    edit_manifest(bundle, lambda manifest: manifest.update(run_id="another"))
    bundle.raw_path.unlink()
    code, output = command(capsys, "verify", bundle.run_id, sound.run_id)
    assert (code, "FAILED run id" in output, ".raw is missing" in output) == (1, True, True)


def test_a_test_that_grades_something_derived_is_not_accused(project):
    tests = """
        @pytest.mark.scored
        async def test_derived(bench_model):
            await bench_model.chat("hello")
            assert_number("Final answer: 7", 12345)
    """
    run = project.guest(tests, "--bench-backend=mock")
    result = project.benchproof("verify", run.bundle.run_id)
    assert run.outcomes == {"test_derived": "wrong"}
    assert (result.code, "made from the answer" in result.output) == (0, True), result.output


def test_gates_are_judged_again(project, capsys, monkeypatch):
    monkeypatch.chdir(project.folder)
    base = project.run("--suite=triage", "--backend=oracle").bundle
    options = ["--suite=triage", "--backend=mock", f"--baseline={base.manifest_path}", "--margin=2"]
    project.write("bars.toml", BARS)
    gated = project.run(*options, "--thresholds=bars.toml").bundle
    stopped = project.run(*options, "--stop-early")
    assert "stopped_early" in stopped.suite
    regraded = project.benchproof("regrade", stopped.bundle.run_id).bundle
    code, output = command(capsys, "verify", gated.run_id, stopped.bundle.run_id, regraded.run_id)
    assert (code, output.count("data, gates")) == (0, 2), output
    honest = gated.read_manifest()
    for change, failure in [
        (lambda m: m["gates"][0].update(verdict="pass"), "regression gate's verdict is 'pass'"),
        (lambda m: m["gates"].pop(), "has 1 gates, but the rows give 2"),
        (lambda m: m["gating"]["thresholds"]["bars"][0].update(min=0.1), "not those of bars.toml"),
        (lambda m: [m.pop("gating"), m["gates"].clear()], "the run's own --baseline"),
    ]:
        edit_manifest(gated, change)
        code, output = command(capsys, "verify", gated.run_id)
        assert (code, failure in output) == (1, True), output
        gated.write_manifest(honest)
    base.raw_path.unlink()
    code, output = command(capsys, "verify", gated.run_id)
    assert (code, "not checked: the gates on the baseline" in output) == (0, True)


def test_a_report_that_now_raises_is_a_failure_and_no_crash(bundle, capsys, monkeypatch):
    def report(rows):
        raise RuntimeError("out of order")

    edit_manifest(bundle, lambda manifest: manifest["suites"]["t"].update(has_report=True))
    monkeypatch.setattr("benchproof.registry.reporters", lambda: {"t": report})
    code, output = command(capsys, "verify", bundle.run_id)
    assert (code, "its report raised RuntimeError: out of order" in output) == (1, True)
