import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof import BadInput, Decision, Question, WrongAnswer
from benchproof.core.errors import ParityMismatch
from benchproof.graders import assert_choice, assert_parity
from benchproof.loaders import jabr, jevbench

CHOICE = Question.choice("?", ["b", "a", "c"])
NOUL = Question.noul("?")
SCORE = Question.score("?", ["low", "mid", "high"])


def answers(question, probabilities, choice=None):
    """Under the default rules, jabr's and JevBench's."""
    ruled = [question, *(replace(question, rules=rules) for rules in (jabr.RULES, jevbench.RULES))]
    return [Decision(each, probabilities, choice).answer for each in ruled]


@pytest.mark.parametrize(
    ("question", "probabilities", "choice", "expected"),
    [
        (CHOICE, {"b": 0.4, "a": 0.4, "c": 0.2}, None, ["b", "b", "a"]),
        (NOUL, {"no": 0.5, "yes": 0.5}, None, ["yes", "yes", "no"]),
        (SCORE, {"2": 0.45, "1": 0.1, "0": 0.45}, None, ["2", "2", "0"]),
        (CHOICE, {"b": 0.7, "a": 0.2, "c": 0.1}, "c", ["c", "c", "b"]),
        (CHOICE, {"b": 0.7, "a": 0.2, "c": 0.08}, None, ["b", "b", "b"]),
        (CHOICE, {"b": 0.7, "a": 0.2, "c": 0.07}, None, [None, "b", None]),
        (CHOICE, {"b": 0.8, "a": 0.2}, None, [None, "b", None]),
        (CHOICE, {"b": 0.8, "a": 0.2, "c": 0, "d": 0}, None, ["b", "b", None]),
        (CHOICE, {"b": 0.1, "a": 0.2, "c": 0, "d": 0.7}, None, ["d", "d", None]),
        (CHOICE, {"b": 0.1, "a": 0.2, "c": 0, "d": 0.7}, "d", ["d", "d", None]),
        (CHOICE, {"b": 0.1, "a": 0.2, "c": 0, "d": 0.7}, "e", [None] * 3),
        (CHOICE, {"b": 0.1, "a": 0.2, "c": 0, "C": 0.7}, None, [None] * 3),
        (CHOICE, {"b": 0.8, "a": 0.2, "d": 0}, None, [None] * 3),
        (SCORE, {"0": 0.8, "1": 0.2, "2": 0, "3": 0}, None, [None] * 3),
        (CHOICE, {"b": 1.1, "a": -0.1, "c": 0}, None, [None] * 3),
        (CHOICE, {"b": math.nan, "a": 1, "c": 0}, None, [None] * 3),
        (CHOICE, {"b": True, "a": 0, "c": 0}, None, [None] * 3),
        (CHOICE, {"b": "1", "a": 0, "c": 0}, None, [None] * 3),
        (CHOICE, {"b": 0, "a": 0, "c": 0}, None, [None] * 3),
        (CHOICE, {}, None, [None] * 3),
        (CHOICE, None, " A", ["a"] * 3),
        (CHOICE, None, "d", [None] * 3),
    ],
)
def test_each_upstreams_rules_for_ties_and_validity(question, probabilities, choice, expected):
    assert answers(question, probabilities, choice) == expected


def test_certainty_is_of_the_chosen_option_and_ignores_a_stated_confidence():
    assert Decision.of_noul(NOUL, 0.1).certainty == 0.9
    assert Decision(NOUL, {"yes": 0.7, "no": 0.3}, confidence=0.4).certainty == 0.7
    assert Decision(CHOICE, choice="a", confidence=0.4).certainty == 0.4
    assert Decision(CHOICE, choice="a", confidence=40).certainty is None


@given(st.lists(st.floats(0.01, 1), min_size=3, max_size=3), st.floats(0.985, 1))
def test_a_rounded_distribution_is_rescaled_and_keeps_its_answer(weights, total):
    given = {
        name: w / sum(weights) * total for name, w in zip(CHOICE.options, weights, strict=True)
    }
    decision = Decision(CHOICE, given)
    assert sum(decision.distribution.values()) == pytest.approx(1, abs=0.001)
    assert given[decision.answer] == max(given.values())


@pytest.mark.parametrize(
    ("decision", "reason"),
    [
        (Decision(CHOICE, choice="b"), "mismatch"),
        (Decision(CHOICE), "no answer"),
        (Decision(CHOICE, choice="z"), "invalid"),
        (Decision(CHOICE, {"a": 0.5}), "invalid"),
        (Decision(CHOICE, choice="a", cut_off=True), "cut off"),
    ],
)
def test_a_wrong_answer_says_why(decision, reason):
    with pytest.raises(WrongAnswer, match="expected 'a'") as caught:
        assert_choice(decision, "a")
    assert caught.value.reason == reason


def test_labels_may_be_booleans_and_levels_but_must_be_options():
    assert_choice(Decision.of_noul(NOUL, 0.2), False)
    assert_choice(Decision(SCORE, {"0": 0.5, "1": 0.1, "2": 0.4}), 0)
    for label in (3, None, True):
        with pytest.raises(BadInput):
            assert_choice(Decision(SCORE, choice="1"), label)


def test_parity_pins_a_level_or_a_mean():
    decision = Decision(SCORE, {"0": 0.1, "1": 0.1, "2": 0.8})
    assert_parity(decision, 2)
    assert_parity(decision, 1.7)
    with pytest.raises(ParityMismatch):
        assert_parity(decision, 1.70001)
