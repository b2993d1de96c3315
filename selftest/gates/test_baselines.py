"""What a baseline keeps, and when it speaks for a run."""

import json
import shutil
from pathlib import Path

import pytest

from benchproof.core.settings import RunSettings
from benchproof.gates.baseline import read_baseline
from benchproof.records import Gating, Shard
from benchproof.records.bundle import Bundle
from benchproof.render.job_summary import append_job_summary
from selftest.bundles import command, store
from selftest.gates.judged import accepted, gates, thresholds, whole
from selftest.project import ROOT, ticket
from selftest.stats.builders import call, row

# Written by the first release, whose gates passed it. Never remade.
FIRST_RULES = Path(__file__).with_name("first-rules")


def written(n, reply, answer=None, grader="number", outcome="wrong", **more):
    grade = {"grader": grader, "correct": outcome == "correct", "answer": answer}
    return row(
        n, outcome, grades=[grade], calls=[call(verb="chat", request={}, reply=reply, **more)]
    )


def chosen(n, options, answer, **more):
    question = {"type": "choice", "criteria": dict.fromkeys(options, "")}
    odds = {option: 0.9 if option == answer else 0.1 for option in options} if answer else None
    return row(
        n, calls=[call(request={"question": question}, answer=answer, probabilities=odds, **more)]
    )


def answered(ids, **more):
    return [chosen(n, "ab", "a") | more for n in ids]


def verdicts(*arguments, **gating):
    return [gate["verdict"] for gate in gates(*arguments, **gating)]


@pytest.mark.parametrize("gating", [{}, {"margin": 90}])
@pytest.mark.parametrize(
    ("held", "available", "run", "verdict"),
    [
        (20, 100, 100, "invalid"),
        (99, 100, 100, "invalid"),
        (20, 100, 20, "pass"),
        (20, 20, 100, "invalid"),
        (20, 20, 23, "invalid"),
        (20, 20, 22, "pass"),
        (5, 5, 6, "pass"),
    ],
)
def test_a_baseline_of_a_part_passes_no_larger_run(tmp_path, gating, held, available, run, verdict):
    baseline = accepted(tmp_path, answered(range(held)), suite={"available": available})
    assert verdicts(tmp_path, answered(range(run)), baseline, **gating) == [verdict]


@pytest.mark.parametrize("gating", [{}, {"margin": 90}])
def test_a_suite_that_nothing_judges_is_no_pass(tmp_path, gating):
    baseline = accepted(tmp_path, answered(range(20)))
    rows = answered(range(20)) + answered(range(3), suite="t")
    assert verdicts(tmp_path, rows, baseline, **gating)[-1] == "invalid"
    bars = thresholds({"suite": "t", "metric": "accuracy", "min": 0.5})
    assert verdicts(tmp_path, rows, baseline, thresholds=bars, **gating) == ["pass", "pass"]


def test_a_margin_needs_a_baseline_that_attempted_the_cases(tmp_path):
    baseline = accepted(
        tmp_path, answered(range(20)) + [row(n, "unsupported") for n in range(20, 99)]
    )
    assert verdicts(tmp_path, answered(range(99)), baseline, margin=90) == ["invalid"]


@pytest.mark.parametrize("gating", [{}, {"margin": 90}])
def test_cases_that_neither_side_attempted_must_be_few_or_allowed(tmp_path, gating):
    def judged(declined, **more):
        rows = answered(range(20)) + [row(-n - 1, "unsupported") for n in range(declined)]
        return verdicts(tmp_path, rows, accepted(tmp_path, rows), **gating | more)

    assert (judged(20), judged(21)) == (["pass"], ["invalid"])
    bars = thresholds({"metric": "accuracy", "min": 0.5, "min_attempted": 0.4})
    assert judged(21, thresholds=bars) == ["pass", "pass"]


@pytest.mark.parametrize(("score", "verdict"), [(0.9, "pass"), (0.1, "fail")])
def test_a_margin_holds_partial_credit_too(tmp_path, score, verdict):
    baseline = accepted(tmp_path, [row(n, "wrong", score=0.9) for n in range(100)])
    rows = [row(n, "wrong", score=score) for n in range(100)]
    assert verdicts(tmp_path, rows, baseline, margin=5) == [verdict]


def test_stopping_early_does_not_hide_the_cases_that_a_baseline_lacks(project, capsys):
    project.write_rows("t.jsonl", [ticket(f"t{n}") for n in range(60)])
    words = ("--cases=t.jsonl", "--backend=mock")
    first = project.run(*words, "--limit=50").bundle.manifest_path
    result = project.run(*words, f"--baseline={first}", "--margin=60", "--stop-early")
    assert (result.code, len(result.rows)) == (1, 60)
    assert "no answer to 10 of the cases" in result.manifest["gates"][0]["summary"]


@pytest.mark.parametrize(
    ("then", "now", "by_answer"),
    [
        (written(0, "I cannot say."), written(0, "!!!!"), "fail"),
        (written(0, "", reasoning="Hm"), written(0, "", reasoning="!!"), "fail"),
        (written(0, "So 7.", "7"), written(0, "It is 7.", "7"), "pass"),
        (chosen(0, "ab", None, choice="c"), chosen(0, "ab", None, choice="d"), "fail"),
        (*(chosen(0, "ab", None, extra={"reply": text}) for text in ("Hm", "!!")), "fail"),
        (*(chosen(0, "ab", "a", extra={"reply": text}) for text in ("A", "A.")), "pass"),
    ],
)
def test_parity_of_replies(tmp_path, then, now, by_answer):
    baseline = accepted(tmp_path, [then])
    assert verdicts(tmp_path, [then], baseline, parity="text") == ["pass"]
    assert verdicts(tmp_path, [now], baseline) == [by_answer]
    assert verdicts(tmp_path, [now], baseline, parity="text") == ["fail"]


def test_the_parity_option_from_the_command_line(project, capsys):
    project.write_rows("n.jsonl", [{"id": "a", "prompt": "2 + 2?", "answer": 4}])
    project.write("own.py", "def chat(messages):\n    return open('said').read()")
    project.write("said", "Answer: 4")
    words = ("--cases=n.jsonl", "--backend=own:chat")
    first = project.run(*words).bundle.manifest_path
    project.write("said", "Answer:  4")
    result = project.run(*words, f"--baseline={first}", "--parity=text")
    assert (result.code, result.manifest["gates"][0]["counts"]) == (1, {"changed": 1})
    assert project.benchproof("verify", result.bundle.manifest_path).code == 0
    old = project.run(*words, f"--baseline={FIRST_RULES / 'two.baseline.jsonl'}", "--parity=text")
    assert (old.code, "accept its run again" in old.output) == (4, True)


def test_neither_a_baseline_nor_its_gate_holds_case_text(tmp_path):
    def rows(pick):
        options = ["JANE is ill", "JANE is well"]
        return [
            chosen(0, options, options[pick]) | {"group": "JANE.pdf"},
            written(1, "JANE", options[pick], "option"),
            written(2, "JANE", f"5551234{pick}"),
        ]

    baseline = accepted(tmp_path, rows(0), settings={"question": "JANE?", "options": ["JANE"]})
    [gate] = gates(tmp_path, rows(1), baseline)
    assert gate["counts"] == {"changed": 3}
    assert "was option 1 at 0.9000, is option 2" in gate["details"][0]
    for text in ((tmp_path / "accepted.jsonl").read_text(), json.dumps(gate)):
        assert "JANE" not in text
        assert "5551234" not in text


def test_the_first_baselines_still_gate(tmp_path):
    path = ROOT / "suites/parity/smollm2.baseline.jsonl"
    rows = []
    for line in map(json.loads, path.read_text().splitlines()[1:]):
        [said] = line.pop("answers")
        question = {"type": "choice", "criteria": said["probabilities"]}
        rows.append(line | {"calls": [call(request={"question": question}, **said)]})
    assert verdicts(tmp_path, rows, read_baseline(path)) == ["pass"]
    rows[0]["calls"][0]["answer"] = "repairs"
    [gate] = gates(tmp_path, rows, read_baseline(path))
    assert (gate["verdict"], len(gate["details"])) == ("fail", 1)
    assert "was 'orders' at 0.3591, is 'repairs'" in gate["details"][0]


def test_a_first_baseline_says_that_it_cannot_judge_unread_replies(tmp_path):
    baseline = read_baseline(ROOT / "selftest/evidence/format-1/sample.baseline.jsonl")
    rows = []
    for [record] in baseline.suites["agent"].values():
        made = written(record.id, "anything", grader="turn")
        rows.append(made | {"suite": "agent", "item_sha256": record.item_sha256})
        made["grades"] *= 2
    [gate] = gates(tmp_path, rows, baseline, narrowed_by=["--suite"])
    assert gate["verdict"] == "pass"
    assert any("no answer was read in 3 cases" in note for note in gate["notes"])


def test_a_run_is_verified_by_the_rules_that_judged_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(FIRST_RULES, tmp_path / "old"))
    [bundle] = Bundle.all_in(Path())
    code, output = command(capsys, "verify", bundle.manifest_path)
    assert (code, output.count("under which it is invalid")) == (0, 2), output
    for forge in (
        lambda manifest: [gate.update(rules=2) for gate in manifest["gates"]],
        lambda manifest: manifest["gates"][1].update(verdict="fail"),
        lambda manifest: manifest["suites"]["t"]["metrics"]["coverage_at_90"].update(value=0.5),
    ):
        forge(manifest := Bundle(FIRST_RULES, bundle.run_id).read_manifest())
        bundle.write_manifest(manifest)
        assert command(capsys, "verify", bundle.manifest_path)[0] == 1


def test_accept_replaces_only_a_baseline(tmp_path, capsys):
    run = store(tmp_path, "a", whole(answered(range(2)))).manifest_path
    (notes := tmp_path / "notes.jsonl").write_text(kept := '{"about": "baseline_format"}\n')
    old = Path(shutil.copy(FIRST_RULES / "two.baseline.jsonl", tmp_path))
    codes = [command(capsys, "accept", run, "--reason=x", f"--output={p}")[0] for p in (notes, old)]
    assert (codes[0] != 0, notes.read_text()) == (True, kept)
    assert (codes[1], read_baseline(old).header.reason) == (0, "x")


def test_a_job_summary_spoils_no_case_file(project):
    kept = project.write_rows("t.jsonl", [ticket("t")]).read_text()
    result = project.run("--cases=t.jsonl", "--backend=mock", "--job-summary=t.jsonl")
    assert (result.code, result.bundles, (project.folder / "t.jsonl").read_text()) == (4, [], kept)


@pytest.mark.parametrize("gating", [{"margin": 5}, {"thresholds": thresholds()}])
def test_a_shards_job_summary_says_that_it_is_not_gated(tmp_path, monkeypatch, gating):
    (summary := tmp_path / "step").write_text("An earlier step\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    bundle = store(tmp_path, "a", whole(answered(range(2))))
    manifest = bundle.manifest()
    manifest.shard, manifest.gating = Shard(index=1, count=2, whole={}), Gating(**gating)
    append_job_summary(RunSettings(), tmp_path, (bundle, manifest), "a", [])
    assert summary.read_text().startswith("An earlier step\n")
    assert "NOT GATED" in summary.read_text()
