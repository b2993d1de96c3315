import json
import math
import random
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.errors import BadInput
from benchproof.records import as_row
from benchproof.stats import summarize
from benchproof.stats.summary import SLICE_METRICS, standard_units
from selftest.bundles import store
from selftest.stats.builders import (
    call,
    decided,
    guarded,
    metrics,
    noul,
    pinned,
    read_jsonl,
    row,
    summary,
    values,
)

ALWAYS = {"accuracy", "macro_accuracy", "chance", "brier", "top_brier", "nll", "ece", "smooth_ece"}
ALWAYS |= {"latency_p50_ms", "latency_p95_ms"}


def mixed_rows(seed, items):
    """Rows that, given enough of them, bring out every metric."""
    rng, rows = random.Random(seed), []
    timings = ("latency_ms", "ttft_ms", "first_answer_ms", "decode_tokens_per_s", "option_mass")
    tokens = dict.fromkeys(("prompt_tokens", "output_tokens", "reasoning_tokens"), 3)
    for item in range(items):
        kind = rng.choice(["noul", "score"])
        options = ("yes", "no") if kind == "noul" else ("0", "1")
        group, gold = rng.choice([None, *"abcde"]), rng.choice(options)
        slices = {"task": rng.choice("xyz"), "type": kind}
        for sample in range(rng.randint(1, 3)):
            p = rng.random()
            given = dict(zip(options, (p, 1 - p), strict=True))
            made = decided(item, given, gold, kind, {"gold_probabilities": {gold: 1.0}})
            first = call(verb="chat", answer=gold, **tokens, **{t: rng.random() for t in timings})
            made |= {"sample": sample, "group": group, "slices": slices, "score": rng.random()}
            made |= {"calls": [first, call(answer=rng.choice(options), rotation=1)]}
            made |= {"cost": rng.random(), "wall_ms": p, "parity": pinned(p > 0.2)}
            made |= {"contention": guarded(cpu="busy" if p < 0.2 else "quiet", gpu="unknown")}
            if rng.random() < 0.2:
                made["outcome"] = rng.choice(["measured", "unsupported", "error"])
            rows.append(made | {"reason": rng.choice(["invalid", "mismatch"])})
    return rows


def types_in(value):
    return set().union(*map(types_in, value.values())) if type(value) is dict else {type(value)}


@given(st.integers(0, 1000), st.integers(1, 80))
def test_any_order_of_rows_gives_the_same_plain_json(seed, items):
    rows = mixed_rows(seed, items) + [r | {"suite": "t"} for r in mixed_rows(seed + 1, 3)]
    first = summarize(rows)
    random.Random(seed).shuffle(rows)
    assert json.dumps(summarize(iter(rows))) == json.dumps(first, allow_nan=False)
    assert types_in(first) <= {int, float, str, list, type(None)}


def test_no_rows_no_suites():
    assert summarize([]) == {}


@pytest.mark.parametrize("outcome", ["unsupported", "error", "measured"])
def test_only_graded_rows_are_scored(outcome):
    ungraded = noul(1, 0.9, True) | {"outcome": outcome, "score": None}
    assert values([ungraded]) == dict.fromkeys(ALWAYS)
    assert metrics([noul(0, 0.8, False), ungraded]) == metrics([noul(0, 0.8, False)])


def test_counts_and_reasons():
    rows = [row(0), *(row(i, False, reason="cut off") for i in (1, 2)), row(3, "error")]
    got = summary([*rows, row(4, "unsupported", reason="image"), row(5) | {"suite": "other"}])
    counts = {"total": 5, "correct": 1, "wrong": 2, "measured": 0, "unsupported": 1, "error": 1}
    assert got["counts"] == counts
    assert got["reasons"] == {"wrong": {"cut off": 2}, "unsupported": {"image": 1}}


def test_a_slice_is_the_compact_summary_of_its_rows():
    rows = mixed_rows(0, 90)
    alone = summary(r for r in rows if r["slices"]["task"] == "x")
    assert summary(rows)["slices"]["task"]["x"] == {
        "counts": alone["counts"],
        "metrics": {name: alone["metrics"][name] for name in SLICE_METRICS},
    }


def test_slice_values_become_text_and_empty_figures_are_left_out():
    got = summary([row(0, "unsupported", slices={"length": 8192, "tier": None})])["slices"]
    assert list(got) == ["length"]
    assert got["length"]["8192"]["metrics"] == {
        "accuracy": {"value": None, "unit": "share", "n": 0}
    }


def test_a_number_that_is_not_finite_is_unknown():
    rows = [row(0, "measured", score=math.nan, calls=[call(latency_ms=math.inf)])]
    assert values(rows) == dict.fromkeys(ALWAYS)


def test_an_unknown_outcome_is_refused():
    with pytest.raises(BadInput, match=r"'a' .*'passed'.*outcome"):
        summarize([row("a", "passed")])


def test_rows_are_let_go_as_they_are_read():
    class Tracked(dict):
        pass

    seen = []

    def stream():
        for number in range(10):
            made = Tracked(noul(number, 0.7, True))
            seen.append(weakref.ref(made))
            assert sum(ref() is not None for ref in seen) <= 2
            yield made

    assert summary(stream())["counts"]["total"] == 10


def test_scipy_is_never_imported():
    code = (
        "import json, sys; from benchproof.stats import summarize;"
        "summarize(json.load(sys.stdin)); sys.exit('scipy' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], input=json.dumps(mixed_rows(0, 30)).encode()
    )
    assert done.returncode == 0


def test_units_are_known_before_there_is_a_row():
    found = summary(mixed_rows(0, 90))["metrics"]
    made = {name: metric.get("unit", "number") for name, metric in found.items()}
    assert {name for name in made if made[name] != standard_units().get(name)} == {
        f"noisy_{name}" for name in made if name.endswith(("_ms", "_per_s")) and "noisy" not in name
    }
    named = ("accuracy", "ece", "brier", "latency_p50_ms", "cost", "noisy_samples")
    assert [made[name] for name in named] == ["share", "0-1", "number", "ms", "dollars", "count"]


def test_the_lines_of_a_raw_file_give_its_manifests_figures_in_any_order(tmp_path):
    odds = {f"one of many options, number {n}": (n + 1) / 1275 for n in range(50)}
    rows = [decided(n, odds, gold) for n, gold in enumerate(list(odds)[-5:])]
    bundle = store(tmp_path, "a", map(as_row, rows))
    lines, stored = read_jsonl(bundle.raw_path), bundle.read_manifest()["suites"]["s"]
    for order in (lines, lines[::-1]):
        assert summary(order).items() <= stored.items()
    with pytest.raises(BadInput, match="read_run"):
        summary(lines[-1:])


def test_every_metric_is_documented():
    page = (Path(__file__).parents[2] / "docs/metrics.md").read_text(encoding="utf-8")
    names = {name.rstrip("0123456789") for name in metrics(mixed_rows(0, 90))}
    assert {name for name in names if f"`{name}" not in page} == set()
