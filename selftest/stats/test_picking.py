import numpy as np

from benchproof.stats.picking import round_ends
from selftest.stats.pick_simulation import draws, race, real_scores


def test_rounds_double_and_end_with_the_last_cluster():
    assert [round_ends(n) for n in (1, 64, 65, 300)] == [[1], [64], [64, 65], [64, 128, 256, 300]]


def test_among_real_models_it_picks_well_with_a_twentieth_of_the_calls(public_data):
    raced = list(draws(real_scores(public_data), 200))
    assert np.mean([each.is_within_margin for each in raced]) >= 0.95
    assert np.median([each.saving for each in raced]) >= 20


def test_rivals_just_outside_the_margin_are_seldom_picked():
    truth, chance = np.array([0.549] * 3 + [0.6]), np.random.default_rng(0)
    raced = [race(chance.random((4, 1500)) < truth[:, None], 0.05, truth) for _ in range(300)]
    assert np.mean([each.is_sure for each in raced]) > 0.5
    assert np.mean([each.is_sure and not each.is_within_margin for each in raced]) <= 0.05


def test_cases_without_a_score_neither_sink_nor_lift_a_candidate():
    weak, silent = np.tile([1.0, 0, 0, 0], 250), np.tile([1.0, np.nan], 500)
    sure_of_easy_ones = race(np.array([np.tile([1.0, 1, 1, 0], 250), silent]), truth=np.zeros(2))
    assert (sure_of_easy_ones.is_sure, sure_of_easy_ones.saving) == (False, 1)
    # Whatever it would have scored on the other half, it beats one that gets a quarter right.
    assert race(np.array([weak, silent]), truth=np.array([0.25, 0.5]))[:2] == (True, True)
