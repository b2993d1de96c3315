from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selftest.stats.builders import call, decided, invalid, metrics, noul, row, values


def test_macro_weighs_attempted_tasks_alike():
    rows = [row(i, slices={"task": "big"}) for i in range(3)]
    rows += [row(3, False, slices={"task": "small"}), row(4, "unsupported", slices={"task": "no"})]
    got = metrics(rows)
    assert (got["accuracy"]["value"], got["macro_accuracy"]["value"]) == (0.75, 0.5)
    assert got["macro_accuracy"]["tasks"] == 2


def test_chance_corrects_the_interval_too():
    got = metrics(noul(i, 0.9, i < 6) for i in range(8))
    high = pytest.approx(2 * got["accuracy"]["high"] - 1)
    assert got["chance_corrected_accuracy"] == {"value": 0.5, "low": 0, "high": high, "n": 8}
    assert values([noul(0, 0.9, False)])["chance_corrected_accuracy"] == 0


def test_chance_counts_invalid_replies_and_other_graders():
    other = row(2, grades=[{"grader": "text", "correct": True, "chance": 0.15}])
    rows = [invalid(0), decided(1, dict.fromkeys("abcd", 0.25), "a"), other, row(3, "error")]
    assert values(rows)["chance"] == pytest.approx(0.3)


@pytest.mark.parametrize(
    "grades", [[], [{"grader": "code", "correct": True}], noul(0, 1, True)["grades"] * 2]
)
def test_chance_is_null_unless_every_scored_row_has_one(grades):
    got = values([noul(0, 0.9, True), row(1, grades=grades)])
    assert got["chance"] is None
    assert "chance_corrected_accuracy" not in got


def test_measured_scores_stay_apart_from_graded_ones():
    rows = [row(0), row(1, False), row(2, "measured", score=30), row(3, "error", score=9)]
    assert "mean_score" not in values(rows)
    got = values([*rows, row(4, False, score=0.8), row(5, "measured")])
    assert (got["mean_score"], got["measured_score"]) == (pytest.approx(0.6), 30)


def test_cut_off_rate():
    assert "cut_off_rate" not in values([row(0, calls=[call()])])
    assert values([row(0, calls=[call(verb="chat")])])["cut_off_rate"] == 0
    early_turn = row(2, False, reason="mismatch", calls=[call(finish_reason="length"), call()])
    rows = [row(0), row(1, False, reason="cut off"), early_turn, row(3), row(4, "error")]
    assert values(rows)["cut_off_rate"] == 0.5


@given(st.lists(st.lists(st.booleans(), min_size=2, max_size=6), min_size=1, max_size=8))
def test_pass_at_k_is_the_mean_over_every_way_to_draw_k_samples(items):
    rows = [row(i, ok, sample=s) for i, item in enumerate(items) for s, ok in enumerate(item)]
    got, k = metrics([*rows, row(0, "error", sample=9)]), min(map(len, items))
    for name, passes in (("pass_at_k", any), ("all_of_k", all)):
        want = np.mean([np.mean([passes(d) for d in combinations(item, k)]) for item in items])
        assert (got[name]["value"], got[name]["k"]) == (pytest.approx(want), k)
