import math

import pytest

from benchproof.core.errors import BadInput
from benchproof.stats.intervals import wilson
from benchproof.stats.paired import items_to_settle, margin_verdict, paired_difference, spread
from selftest.stats import gate_simulation as simulation


def difference(same=0, broken=0, fixed=0, copies=1):
    pairs = [(1, 1)] * same + [(1, 0)] * broken + [(0, 1)] * fixed
    return paired_difference([(i, *pair) for i, pair in enumerate(pairs)] * copies)


def test_with_no_changed_item_the_interval_is_wilsons_for_none_in_n():
    got, reach = difference(same=20), wilson(0, 20)[1]
    assert (got["low"], got["value"], got["high"]) == pytest.approx((-reach, 0, reach))


@pytest.mark.parametrize(("broken", "fixed"), [(4, 0), (10, 3), (10, 2), (2, 9), (30, 16)])
def test_it_leaves_out_zero_when_mcnemars_test_does(broken, fixed):
    got = difference(50, broken, fixed)
    is_significant = (broken - fixed) ** 2 / (broken + fixed) > 3.8415
    assert (not got["low"] <= 0 <= got["high"]) == is_significant


def test_copies_within_a_cluster_narrow_nothing():
    once, copied = difference(40, 6, 3), difference(40, 6, 3, copies=5)
    assert copied["low"] <= once["low"] < once["high"] <= copied["high"]
    assert (copied["n"], copied["clusters"]) == (245, 49)


def test_no_pairs_give_no_figure_and_odd_scores_are_refused():
    assert paired_difference([])["value"] is None
    with pytest.raises(BadInput):
        paired_difference([("a", 0, math.nan)])


def test_the_items_needed_are_just_enough():
    needed = items_to_settle(spread([[0.0]] * 20), 20, 0.05)
    verdicts = [margin_verdict(spread([[0.0]] * n), 0.05) for n in (needed - 1, needed)]
    assert (needed, verdicts) == (73, ["inconclusive", "pass"])
    assert items_to_settle(spread([[0.0]] * 19 + [[-1.0]]), 20, 0.05) is None


@pytest.mark.parametrize("correlation", simulation.DESIGNS)
@pytest.mark.parametrize(("n", "runs"), [(20, 200), (100, 200), (1000, 150)])
def test_a_model_on_the_margin_seldom_passes(n, runs, correlation):
    fixed, early, covered = simulation.on_the_margin(runs, n, correlation)
    error = 2 * math.sqrt(0.05 * 0.95 / runs)
    assert max(fixed, early) <= 0.05 + error
    assert covered >= 0.94 - error


def test_equal_models_pass():
    assert min(simulation.equal_models(100, None)) >= 0.9


@pytest.mark.parametrize("fixed", [0, 0.05])
def test_a_clear_drop_costs_few_calls(fixed):
    caught, calls = simulation.clear_drop(100, fixed)
    assert caught == 1
    assert calls <= 200
