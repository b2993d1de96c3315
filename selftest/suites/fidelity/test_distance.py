"""The bound on KL, and the figures that are made of it."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchproof.core.chat import Message
from benchproof.core.predictions import Predictions, Step
from benchproof.suites.fidelity import templates
from benchproof.suites.fidelity.distance import Gap, held_gap, kl_bound, word_gap, written_gap
from benchproof.suites.fidelity.figures import Gaps
from benchproof.suites.fidelity.reference import Answer


def logs(**probabilities):
    return {token: math.log(p) for token, p in probabilities.items()}


def top(probabilities, length):
    return {int(i): math.log(probabilities[i]) for i in np.argsort(-probabilities)[:length]}


@given(st.integers(0, 10**6), st.floats(0, 6), st.integers(1, 60), st.integers(1, 60))
def test_it_never_exceeds_the_divergence_and_whole_lists_give_that(seed, spread, theirs, ours):
    draws = np.random.default_rng(seed)
    logits = draws.normal(0, 2, 60)
    p, q = (np.exp(x) / np.exp(x).sum() for x in (logits, logits + draws.normal(0, spread, 60)))
    whole = stats.entropy(p, q)
    assert 0 <= kl_bound(top(p, theirs), top(q, ours)) <= whole * 1.002 + 1e-4
    assert kl_bound(top(p, 60), top(q, 60)) == pytest.approx(whole, rel=0.002, abs=1e-4)


def test_a_favourite_that_the_candidate_does_not_list_is_not_lost_in_the_rest():
    found = kl_bound(logs(a=0.9, b=0.05), logs(b=0.05, c=0.01))
    assert found == pytest.approx(0.9 * math.log(0.9 / 0.01) + 0.05 * math.log(0.05 / 0.94), 0.001)


def test_a_stored_answer_lies_no_distance_from_what_it_was_made_of():
    draws = np.random.default_rng(0)
    lists = [top(draws.dirichlet([sharp] * 300), 256) for sharp in (0.05, 0.3, 5)]
    lists.append({7: -1e-7, 8: -17.0})
    given = Predictions(steps=tuple(Step(next(iter(each)), each) for each in lists))
    answer = Answer.of("text", given)
    assert [len(each) for each in answer.top][2:] == [48, 1]
    gap = held_gap(answer.predictions(), given)
    assert (gap.changed, max(gap.kl)) == ((), 0)


def test_a_written_reply_counts_up_to_its_first_other_token():
    ids = [Step(1, {1: math.log(0.6), 2: math.log(0.3)})] * 3
    reference = Predictions(steps=tuple(ids), spellings={1: " a", 2: " b"})
    same, other = Step(" a", logs(**{" a": 0.6, " b": 0.3})), logs(**{" b": 0.6, " a": 0.3})
    gap = written_gap(reference, Predictions(steps=(same, Step(" b", other), same)))
    assert gap == Gap("followed", 2, (1,), (0, pytest.approx(0.3 * math.log(2), 0.001)))


@pytest.mark.parametrize(
    ("theirs", "ours", "steps", "changed"),
    [
        ("one two thr", "one two three fo", 2, ()),
        ("one two.", "one two three fo", 3, (2,)),
        ("<think>\none two.", " one  two.", 3, ()),
        ("茶的历史.", "茶的起源.", 3, (2,)),
    ],
)
def test_words_are_compared_as_far_as_both_replies_go(theirs, ours, steps, changed):
    # A full stop stands for a reply that ended.
    both = (Predictions(text=t.rstrip("."), has_ended=t.endswith(".")) for t in (theirs, ours))
    assert word_gap(*both) == Gap("words", steps, changed)


def test_intervals_cover_the_truth_although_a_prompts_positions_go_together():
    draws, covered = np.random.default_rng(1), np.zeros(3)

    def prompts(count):
        return draws.lognormal(-4, 0.6, (count, 1)) * draws.exponential(1, (count, 32))

    many = prompts(20_000)
    truths = many.mean(), np.quantile(many, 0.99), (many < 0.05).mean()
    for _ in range(60):
        replies = [
            Gap("held", 32, tuple(np.flatnonzero(kl >= 0.05)), tuple(kl)) for kl in prompts(32)
        ]
        gaps = Gaps([(str(id), gap) for id, gap in enumerate(replies)])
        found = gaps.kl(), gaps.worst_kl(), gaps.agreement()
        covered += [m.low <= truth <= m.high for m, truth in zip(found, truths, strict=True)]
    assert min(covered) >= 51


def test_samples_of_a_prompt_do_not_narrow_the_interval():
    once = [(id, Gap("held", 2, (), (kl, kl))) for id, kl in zip("abc", (1, 2, 4), strict=True)]
    single, repeated = Gaps(once).kl(), Gaps(once * 5).kl()
    assert (repeated.low, repeated.high) == pytest.approx((single.low, single.high))


def test_a_template_is_described_without_the_users_text_and_a_date_is_no_difference():
    prompt = (Message("user", "You "),)
    frames = [
        templates.frame_of(prompt, f"<s>You help. Today: {day}<u>You</u>")
        for day in ("26 Jul 2024", "03 Jan 2027", "never")
    ]
    assert frames[0] == "<s>You help. Today: 26 Jul 2024<u>{user}</u>"
    assert [templates.differ_by_a_date(frames[0], each) for each in frames] == [False, True, False]
    assert templates.frame_of(prompt, "<u>YOU</u>") == ""
