import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from selftest.stats.builders import decided, invalid, metrics, noul, stated, values

hundredths = st.integers(0, 100).map(lambda percent: percent / 100)
claims = st.lists(st.tuples(hundredths | st.floats(0, 1), st.booleans()), min_size=1, max_size=40)


def of_claims(pairs):
    return values(stated(i, float(c), bool(right)) for i, (c, right) in enumerate(pairs))


def test_against_scikit_learn():
    rng = np.random.default_rng(0)
    given, gold = rng.dirichlet([0.7] * 4, 300), rng.integers(0, 4, 300)
    got = values(
        decided(i, dict(zip("0123", p, strict=True)), str(g), "score")
        for i, (p, g) in enumerate(zip(given.tolist(), gold, strict=True))
    )
    chosen = given.argmax(axis=1)
    want = {
        "accuracy": sklearn.accuracy_score(gold, chosen),
        "brier": sklearn.brier_score_loss(gold, given, scale_by_half=False),
        "top_brier": sklearn.brier_score_loss(chosen == gold, given.max(axis=1)),
        "nll": sklearn.log_loss(gold, given),
        "level_mae": sklearn.mean_absolute_error(gold, chosen),
        "expected_level_mae": sklearn.mean_absolute_error(gold, given @ np.arange(4)),
        "within_one_level": np.mean(abs(chosen - gold) <= 1),
    }
    assert {name: got[name] for name in want} == pytest.approx(want)
    assert "auc" not in got


@given(claims)
def test_noul_figures_against_scikit_learn(pairs):
    yes, gold = zip(*pairs, strict=True)
    got = values(noul(i, *pair) for i, pair in enumerate(pairs))
    assert got["noul_mae"] == pytest.approx(sklearn.mean_absolute_error(gold, yes))
    has_both_sides = len(set(gold)) == 2
    assert got["auc"] == (
        pytest.approx(sklearn.roc_auc_score(gold, yes)) if has_both_sides else None
    )


@given(claims)
def test_smooth_ece_against_relplot(pairs):
    import relplot

    want = relplot.smECE(*np.array(pairs, dtype=float).T)
    assert of_claims(pairs)["smooth_ece"] == pytest.approx(want, abs=1e-4)


@pytest.mark.parametrize("overconfidence", [1, 1.2, 4])
def test_both_eces_against_relplot_on_many_answers(overconfidence):
    import relplot

    rng = np.random.default_rng(1)
    confidence = rng.beta(4, 1, 3000)
    right = rng.random(3000) < confidence**overconfidence
    got = of_claims(zip(confidence, right, strict=True))
    assert got["smooth_ece"] == pytest.approx(relplot.smECE(confidence, right), abs=1e-4)
    assert got["ece"] == pytest.approx(relplot.metrics.binnedECE(confidence, right))


@pytest.mark.parametrize(
    ("pairs", "want"),
    [
        ([(1.0, False), (0.9, True)], 0.45),
        ([(0.0, True), (0.05, False)], 0.475),
        ([(0.7, True), (0.69, False)], 0.495),
    ],
    ids=["1 is in the last bin", "0 is in the first bin", "an edge is in the bin above"],
)
def test_ece_bins(pairs, want):
    assert of_claims(pairs)["ece"] == pytest.approx(want)


def test_a_certain_miss_is_clipped():
    got = metrics([noul(0, 0.0, True)])
    assert got["nll"] == {"value": -math.log(1e-15), "n": 1, "clip": 1e-15}
    assert (got["brier"]["value"], got["top_brier"]["value"]) == (2, 1)


def test_an_invalid_reply_lowers_coverage_and_stays_out_of_calibration():
    got = metrics([stated(0, 0.7, True), stated(1, 0.6, False), invalid(2), invalid(3)])
    assert [got[f"coverage_at_{p}"]["value"] for p in (60, 70, 80)] == [0.5, 0.25, 0]
    assert [got[f"accuracy_at_{p}"]["value"] for p in (60, 70, 80)] == [0.5, 1, None]
    assert (got["ece"]["n"], got["ece"]["bins"], got["accuracy"]["n"]) == (2, 10, 4)


def test_every_grade_of_a_row_is_calibrated():
    both = noul(0, 0.9, False)
    both["grades"] = [*noul(0, 0.8, True)["grades"], *both["grades"]]
    assert values([both])["top_brier"] == pytest.approx((0.2**2 + 0.9**2) / 2)


def test_gold_distance_counts_only_items_with_a_gold_distribution():
    wanted = {"gold_probabilities": {"a": 0.5, "b": 0.5}}
    rows = [decided(0, {"a": 0.7, "b": 0.2, "c": 0.1}, "a", grade=wanted), noul(1, 0.5, True)]
    assert metrics(rows)["gold_distance"] == {"value": pytest.approx(0.3), "n": 1}
