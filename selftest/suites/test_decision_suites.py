import json
import shutil
from collections import Counter

import pytest

from benchproof import load_cases
from benchproof.core.settings import RunSettings
from benchproof.suites.triage.suite import TRIAGE


def test_jev_on_jabr_v1_gives_the_published_figures(project_with_data, public_data):
    recorded = public_data / "recorded"
    result = project_with_data.run("--suite=jabr-v1", f"--model={recorded}/jabr-v1.jev-1.13.jsonl")
    accuracy = result.suite["metrics"]["accuracy"]
    assert (accuracy["value"], result.metric("macro_accuracy")) == pytest.approx(
        (0.974359, 0.972222), abs=5e-7
    )
    assert (accuracy["low"], accuracy["high"]) == pytest.approx((0.911, 0.993), abs=5e-4)
    names = {
        "auc": "auc",
        "mean_prob_abs_error": "noul_mae",
        "mae_levels": "level_mae",
        "within_1": "within_one_level",
    }
    published = json.loads((recorded / "jabr-v1.jev-1.13.published.json").read_text())
    for task, theirs in published["tasks"].items():
        ours = result.suite["slices"]["task"][task]
        assert (ours["counts"]["total"], ours["counts"]["correct"]) == (
            theirs["n"],
            theirs["correct"],
        )
        for name in names.keys() & theirs.keys():
            assert ours["metrics"][names[name]]["value"] == pytest.approx(theirs[name])


def test_the_ten_calibration_cases_give_the_published_figures(project, public_data):
    result = project.run(
        f"--cases={public_data}/decision-toolkit/calibration.jsonl",
        f"--model={public_data}/recorded/calibration.gliner2.5-multi.jsonl",
    )
    published = {"accuracy": 0.6, "top_brier": 0.172695, "ece": 0.247150, "accuracy_at_90": 5 / 6}
    assert {name: result.metric(name) for name in published} == pytest.approx(published, abs=5e-7)
    latencies = (result.metric("latency_p50_ms"), result.metric("latency_p95_ms"))
    assert latencies == pytest.approx((170.832, 177.602), abs=5e-4)
    assert result.metric("brier") is None


def test_uniform_answers_on_jevbench_easy(project, public_data):
    easy = project.folder / "data/jevbench/easy.jsonl"
    easy.parent.mkdir(parents=True)
    shutil.copy(public_data / "jevbench/easy.jsonl", easy)
    uniform = [
        {"id": case.id, "probabilities": dict.fromkeys(options, 1 / len(options))}
        for case in load_cases(easy)
        for options in [case.question.options]
    ]
    project.write_rows("uniform.jsonl", uniform)
    result = project.run("--suite=jevbench", "--model=uniform.jsonl")
    assert (result.metric("accuracy"), result.metric("brier")) == pytest.approx((13 / 48, 0.715625))
    assert "MISSING TIER: standard, hard" in result.output


def test_the_oracle_passes_every_public_item(project_with_data):
    result = project_with_data.run("--suite=jabr,jevbench,triage", "--backend=oracle")
    suites = result.manifest["suites"]
    assert {name: suite["counts"]["correct"] for name, suite in suites.items()} == {
        "jabr-v1": 78, "jabr-v2": 866, "jevbench": 126, "triage": 189,
    }  # fmt: skip
    choices = [suites[name]["slices"]["type"]["choice"] for name in ("jabr-v1", "jabr-v2")]
    assert sum(each["counts"]["total"] for each in choices) == 387
    jevbench = suites["jevbench"]
    assert set(jevbench["slices"]["tier"]) == {"easy", "standard", "hard-sample"}
    assert jevbench["metrics"]["paraphrase_agreement"]["value"] == 1
    assert jevbench["metrics"]["gold_distance"]["value"] == pytest.approx(0.3818)
    assert not any(
        "rationale" in json.dumps(row) for row in result.rows if row["suite"] == "jevbench"
    )


def test_triage_is_broad_and_balanced():
    cases = TRIAGE.load(RunSettings()).cases
    assert len(cases) >= 150
    assert {case.question.type for case in cases} == {"choice", "noul", "score"}
    assert {case.slices["tier"] for case in cases} == {"standard", "hard"}
    assert ("entailment", "neutral", "contradiction") in {case.question.options for case in cases}
    for task in {case.slices["task"] for case in cases}:
        labels = Counter(case.label for case in cases if case.slices["task"] == task)
        assert len(set(labels.values())) == 1


@pytest.mark.parametrize(
    ("backend", "flips"), [("oracle", 0), ("random", pytest.approx(0.9, abs=0.1))]
)
def test_rotation_reports_flips_and_leaves_the_score_alone(project, backend, flips):
    plain = project.run("--suite=triage", f"--backend={backend}")
    rotated = project.run("--suite=triage", f"--backend={backend}", "--rotate-options")
    assert rotated.outcomes == plain.outcomes
    assert rotated.metric("flip_rate") == flips
    orders = [
        call["request"]["question"]["criteria"] for call in rotated.by_id["entailment-0"]["calls"]
    ]
    assert [next(iter(order)) for order in orders] == ["entailment", "neutral", "contradiction"]
