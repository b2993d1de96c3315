from collections import Counter

import pytest

from benchproof.core.questions import Rules
from benchproof.loaders.load import load_cases

NOUL = {"type": "noul", "instructions": "Late?", "criteria": {"false": "On time", "true": "Late"}}
SCORE = {"type": "score", "instructions": "How many?", "criteria": ["none", "one"]}


def item(**changes):
    return {
        "id": "a",
        "family": "intent",
        "group": None,
        "split": "public",
        "state": {"request": "Where is it?"},
        "question": {"type": "choice", "instructions": "Why?", "criteria": {"a": "A", "b": "B"}},
        "labels": ["b", "a"],
        "expected": "a",
        "provenance": {"exclude_reason": None, "rationale": "GIVEAWAY"},
        **changes,
    }


def test_options_follow_the_labels_and_provenance_is_dropped(load):
    [case] = load("a.jsonl", [item(group="pair")])
    assert (case.question.options, case.question.descriptions) == (("b", "a"), ("B", "A"))
    assert (case.label, case.expected, case.group) == ("a", None, "pair")
    assert case.slices == {"task": "intent", "type": "choice"}
    assert case.question.rules == Rules("jevbench", "alphabetical", False, True, 0, False)
    assert "GIVEAWAY" not in repr(case)


def test_a_noul_follows_its_labels_too(load):
    gold = {"gold_probs": {"yes": 0.75, "no": 0.25}}
    noul = item(question=NOUL, labels=["no", "yes"], expected="yes", provenance=gold)
    [case] = load("a.jsonl", [noul])
    assert case.question.options == ("no", "yes")
    assert case.question.descriptions == ("On time", "Late")
    assert (case.label, case.gold_probabilities) == ("yes", {"no": 0.25, "yes": 0.75})


def test_unscored_items_are_left_out_but_level_zero_is_not(load):
    items = [
        item(expected=None),
        item(id="b", provenance={"exclude_reason": "ambiguous"}),
        item(id="c", question=SCORE, labels=["0", "1"], expected=0),
    ]
    assert [(case.id, case.label) for case in load("a.jsonl", items)] == [("c", "0")]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"labels": ["a"]}, "`labels` must name each option once"),
        ({"labels": ["a", "a"]}, "`labels` must name each option once"),
        ({"labels": "a"}, "`labels` must be the list"),
        ({"question": SCORE, "labels": ["1", "0"]}, "must count up from 0"),
        ({"expected": "c"}, "'c' is not one of the options"),
        ({"provenance": {"gold_probs": {"a": 1}}}, "`gold_probs` must name each option once"),
        ({"provenance": {"gold_probs": {"a": 0.6, "b": 0.6}}}, "add up to 1"),
        ({"provenance": {"excluded_reason": "x"}}, "did you mean `exclude_reason`?"),
    ],
)
def test_a_bad_item(refusal, changes, cause):
    message = refusal("a.jsonl", [item(**changes)])
    assert message.startswith("a.jsonl:1: ")
    assert cause in message


def test_the_public_files(public_data):
    easy, original, hard = (
        load_cases(public_data / f"jevbench/{name}.jsonl")
        for name in ("easy", "original", "hard-sample")
    )
    assert (len(easy), len(original), len(hard)) == (48, 72, 6)
    choices = [case.question.options for case in easy + original if case.question.type == "choice"]
    assert (sum(list(options) != sorted(options) for options in choices), len(choices)) == (60, 72)
    assert set(Counter(case.group for case in original).values()) == {2}
    assert hard[0].gold_probabilities == {"no": 0.3818, "yes": 0.6182}
    assert hard[2].label == "1"
