"""A threshold on a metric that leaves cases out."""

import pytest

from benchproof.gates.covering import Part, coverage
from benchproof.records import Metric, as_row
from benchproof.stats.figures import figures_of
from benchproof.stats.recalibration import read_decided
from benchproof.stats.summary import standard_figures, standard_units
from benchproof.stats.threshold import fit_threshold
from benchproof.suite import Report
from benchproof.suites.vizdoom.suite import DEFEND
from selftest.gates.judged import gates, thresholds
from selftest.stats.builders import call, decided, guarded, invalid, metrics, noul, row, stated

ODDS = {"a": 0.95, "b": 0.05}
TIMES = {"latency_ms": 5, "ttft_ms": 1, "first_answer_ms": 2, "decode_tokens_per_s": 9}
FIELDS = {"grader": "fields", "correct": True, "gold": {"x": 1}, "fields": {"x": "right"}}


def sure(n):
    return decided(n, ODDS, "a")


def bare(n):
    return stated(n, None, True)


def timed(n, contention=None, **how):
    made = call(**TIMES | how)
    return row(n, calls=[made], wall_ms=5, contention=contention)


def level(n, answered=True):
    grade = {} if answered else {"answer": None, "probabilities": None, "correct": False}
    return decided(n, {"0": 0.9, "1": 0.1}, "0", "score", grade)


def paraphrase(n):
    return decided(n, ODDS, "a", group=f"g{n // 2}")


def judged(folder, rows, metric, **keys):
    [gate] = gates(folder, rows, thresholds=thresholds({"metric": metric, "min": 0} | keys))
    return gate


def part(rows, metrics):
    rows = list(map(as_row, rows))
    return Part(standard_figures(rows)["s"].replace(metrics=metrics), 0, lambda: rows)


CASES = [
    ("brier nll ece top_brier smooth_ece", sure, bare, "20 with no "),
    ("brier ece", sure, invalid, "20 unanswered"),
    ("brier", sure, lambda n: stated(n, 0.9, True), "20 with no probabilities"),
    ("brier coverage_at_50", sure, row, "20 not a decision"),
    ("accuracy_at_90", sure, lambda n: stated(n, 0.6, False), "20 less confident"),
    ("accuracy macro_accuracy", sure, lambda n: row(n, "measured"), "20 with no right answer"),
    ("auc noul_mae", lambda n: noul(n, 0.9, n % 2), sure, "20 not a noul question"),
    ("level_mae within_one_level", level, lambda n: level(n, False), "20 unanswered"),
    ("paraphrase_agreement", paraphrase, sure, "20 with no answered paraphrase"),
    ("field_accuracy fields_wrong", lambda n: row(n, grades=[FIELDS]), row, "20 not graded by"),
    ("latency_p50_ms latency_p95_ms", timed, lambda n: timed(n, attempts=2), "20 retried"),
    ("ttft_p50_ms decode_tokens_per_s", timed, lambda n: timed(n, batched=True), "batched"),
    ("first_answer_p50_ms", timed, lambda n: timed(n, first_answer_ms=None), "20 not timed"),
    ("mean_wall_ms latency_p95_ms", timed, lambda n: timed(n, guarded(gpu="busy")), "20 noisy"),
    ("option_mass", lambda n: timed(n, option_mass=1), timed, "20 with no probabilities"),
    (
        "measured_score",
        lambda n: row(n, "measured", score=1),
        lambda n: row(n, "measured"),
        "20 un",
    ),
    ("cost cost_per_item", lambda n: row(n, cost=1), lambda n: row(n, "unsupported"), "20 unsup"),
]


@pytest.mark.parametrize(("names", "counted", "lost", "why"), CASES, ids=[c[0] for c in CASES])
def test_a_metric_of_half_the_cases_passes_only_where_that_is_allowed(
    tmp_path, names, counted, lost, why
):
    half = [counted(n) for n in range(20)]
    rows = half + [lost(n) for n in range(20, 40)]
    for metric in names.split():
        assert judged(tmp_path, half, metric)["verdict"] == "pass"
        allowed = [{}, {"min_attempted": 0.51}, {"min_attempted": 0.5}]
        bars = thresholds(*({"metric": metric, "min": 0} | keys for keys in allowed))
        found = gates(tmp_path, rows, thresholds=bars)
        assert [gate["verdict"] for gate in found] == ["invalid", "invalid", "pass"]
        for said in (found[0]["summary"], *found[2]["notes"]):
            assert "20 of 40" in said
            assert why in said


def test_declined_and_left_out_cases_share_one_denominator(tmp_path):
    rows = [*map(sure, range(8)), bare(8), row(9, "unsupported")]
    verdicts = [judged(tmp_path, rows, "brier", min_attempted=s)["verdict"] for s in (0.8, 0.85)]
    assert verdicts == ["pass", "invalid"]


def test_a_slice_is_held_to_its_own_cases(tmp_path):
    rows = [sure(n) | {"slices": {"tier": "easy"}} for n in range(4)]
    rows += [each | {"slices": {"tier": "hard"}} for each in (sure(4), bare(5))]
    found = [judged(tmp_path, rows, "ece", slice={"tier": tier}) for tier in ("easy", "hard")]
    assert [gate["verdict"] for gate in found] == ["pass", "invalid"]
    assert "1 of 2" in found[1]["summary"]


def test_a_pooled_bar_counts_the_cases_of_every_suite(tmp_path):
    def pooled(others, metric="accuracy", **more):
        rows = [*map(sure, range(4)), *(each | {"suite": "t"} for each in others)]
        bars = thresholds({"metric": metric, "min": 0, "pooled": ["s", "t"]})
        return gates(tmp_path, rows, thresholds=bars, **more)[0]["verdict"]

    assert pooled([sure(0)]) == "pass"
    assert pooled([sure(0), row(1, "unsupported")]) == "invalid"
    assert pooled([row(0, "unsupported")]) == "invalid"
    assert pooled([bare(0)], "ece") == "invalid"
    assert pooled([], skipped={"t": "no sandbox"}) == "invalid"


ROWS = [
    as_row(decided(item, ODDS, gold, sample=s)) for item, gold in enumerate("aaab") for s in (0, 1)
]


def _recall(rows):
    return sum(row.grades[0].gold == "b" for row in rows)


@pytest.mark.parametrize(
    ("count", "share"),
    [
        (len, 1),
        (lambda rows: 30, 1),
        (lambda rows: None, 1),
        (lambda rows: len({row.id for row in rows}), 1),
        (_recall, 1),
        (lambda rows: len({row.id for row in rows if row.grades[0].gold == "a"}), 1),
        (lambda rows: len(rows) - 1, 0.875),
        # Each is as large as a label, or as the number of cases, by chance.
        (lambda rows: sum(row.id == min(row.id for row in ROWS) for row in rows), 0.25),
        (lambda rows: sum(row.id > min(row.id for row in ROWS) for row in rows), 0.75),
        (lambda rows: sum(row.key in [each.key for each in ROWS[:4]] for row in rows), 0.5),
        (lambda rows: 2 // (len(rows) == 8), 0.25),
    ],
)
def test_a_suites_own_metric_covers_what_it_counts(count, share):
    given = []

    def report(rows):
        given.append(len(rows))
        return Report({"own": {"value": 1, "n": count(rows)}})

    [figures] = figures_of(ROWS, {ROWS[0].suite: report}).values()
    found = coverage("own", {"s": Part(figures, 0, lambda: ROWS)}, is_pooled=False)
    assert (found.share, bool(found.notes)) == (share, count(ROWS) is None)
    assert given[-1] == len(ROWS)


def test_no_metric_of_every_suite_is_judged_by_its_n_alone():
    parts = {"s": part([sure(0)], {})}
    for metric in standard_units():
        assert "its n" not in coverage(metric, parts, is_pooled=False).gaps, metric


def test_the_shipped_speed_bar_needs_every_receipt(tmp_path):
    def receipt(n, attempts=1):
        return timed(n, attempts=attempts) | {"suite": "receipts", "grades": [grade]}

    grade = FIELDS | {"format_valid": True}
    rows = list(map(receipt, range(9)))
    assert judged(tmp_path, rows, "seconds_per_document")["verdict"] == "pass"
    gate = judged(tmp_path, [*rows, receipt(9, attempts=2)], "seconds_per_document")
    assert (gate["verdict"], "9 of 10 (1 failed or retried)" in gate["summary"]) == (
        "invalid",
        True,
    )


@pytest.mark.parametrize(
    ("spoilt", "why"), [({"attempts": 2}, "retried"), ({"cached_tokens": 99}, "cached")]
)
def test_the_latency_suite_is_held_to_its_calls(tmp_path, spoilt, why):
    def kind(verb, calls):
        made = [call(verb=verb, prompt_tokens=100, **TIMES | each) for each in calls]
        facts = {"in_process": True, "same_prompt": False}
        return row(verb, "measured", suite="latency", timed=True, calls=made, facts=facts)

    rows = [kind("decide", [{}] * 20), kind("chat", [{}] * 15 + [spoilt] * 5)]
    assert judged(tmp_path, rows, "latency_p95_ms")["verdict"] == "pass"
    gate = judged(tmp_path, rows, "chat_latency_p95_ms")
    assert (gate["verdict"], f"15 of 20 (5 {why})" in gate["summary"]) == ("invalid", True)


def test_a_games_calibration_is_held_to_its_steps():
    sizes = {"rule_agreement_rule_text": 50, "rule_ece_rule_text": 5, "kills_rule_text": 8}
    own = {name: Metric(value=0, n=n) for name, n in sizes.items()}
    parts = {DEFEND.name: part([row(n, "measured") for n in range(16)], own)}
    assert [coverage(name, parts, is_pooled=False).share for name in sizes] == [1, 0.1, 1]


def test_coverage_is_out_of_all_graded_answers_everywhere():
    rows = [*map(sure, range(60)), *map(bare, range(60, 90)), *map(invalid, range(90, 100))]
    assert metrics(rows)["coverage_at_90"] == {"value": 0.6, "n": 100}
    fit = fit_threshold(read_decided(map(as_row, rows)), 0.8)
    assert (fit.coverage.value, fit.coverage.n) == (0.6, 100)
