import json
import tomllib

import pytest

from selftest.stats.builders import call, decided, noul, read_jsonl, stated, summary, values


def test_jev_on_jabr_v1(public_data):
    recorded = public_data / "recorded"
    replies = {reply["id"]: reply for reply in read_jsonl(recorded / "jabr-v1.jev-1.13.jsonl")}
    published = json.loads((recorded / "jabr-v1.jev-1.13.published.json").read_text())
    rows = []
    for task in tomllib.loads((public_data / "jabr/v1.toml").read_text(encoding="utf-8"))["task"]:
        for number, case in enumerate(task["cases"]):
            name, gold, slices = f"{task['id']}-{number}", case["expected"], {"task": task["id"]}
            if task["type"] == "noul":
                rows.append(noul(name, replies[name]["noul"], gold, slices=slices))
            else:
                given = replies[name]["probabilities"]
                rows.append(decided(name, given, str(gold), task["type"], slices=slices))

    suite = summary(rows)
    assert suite["metrics"]["accuracy"]["value"] == published["micro_accuracy"]
    assert suite["metrics"]["macro_accuracy"]["value"] == pytest.approx(published["macro_accuracy"])
    names = {
        "noul": {"auc": "auc", "noul_mae": "mean_prob_abs_error"},
        "score": {"level_mae": "mae_levels", "within_one_level": "within_1"},
        "choice": {},
    }
    assert suite["slices"]["task"].keys() == published["tasks"].keys()
    for task, theirs in published["tasks"].items():
        ours = suite["slices"]["task"][task]
        assert ours["metrics"]["accuracy"]["value"] == theirs["correct"] / theirs["n"]
        for our_name, their_name in names[theirs["type"]].items():
            assert ours["metrics"][our_name]["value"] == pytest.approx(theirs[their_name])


def test_the_ten_calibration_cases(public_data):
    cases = read_jsonl(public_data / "decision-toolkit/calibration.jsonl")
    gold = {case["id"]: case["labels"]["cat"] for case in cases}
    got = values(
        stated(
            reply["id"],
            reply["confidence"],
            reply["choice"] == gold[reply["id"]],
            calls=[call(latency_ms=reply["latency_ms"])],
        )
        for reply in read_jsonl(public_data / "recorded/calibration.gliner2.5-multi.jsonl")
    )
    assert (got["accuracy"], got["brier"], got["nll"]) == (0.6, None, None)
    assert (got["top_brier"], got["ece"]) == pytest.approx((0.172695, 0.247150), abs=1e-6)
    assert (got["latency_p50_ms"], got["latency_p95_ms"]) == pytest.approx(
        (170.832, 177.602), abs=1e-3
    )
    percents = range(50, 100, 10)
    assert [got[f"coverage_at_{p}"] for p in percents] == [0.8, 0.8, 0.7, 0.7, 0.6]
    # Upstream publishes 1.0 for all five, because it counts every kept answer as right.
    assert [got[f"accuracy_at_{p}"] for p in percents] == [6 / 8, 6 / 8, 6 / 7, 6 / 7, 5 / 6]


def test_uniform_answers_on_jevbench_easy(public_data):
    got = values(
        decided(
            item["id"],
            dict.fromkeys(sorted(item["labels"]), 1 / len(item["labels"])),
            str(item["expected"]),
            item["question"]["type"],
        )
        for item in read_jsonl(public_data / "jevbench/easy.jsonl")
    )
    assert got["accuracy"] == 13 / 48
    assert got["brier"] == pytest.approx(0.715625)
    assert got["chance"] == pytest.approx(1 - 0.715625)
