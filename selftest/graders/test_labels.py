from functools import partial

import pytest

from benchproof.graders.labels import assert_labels
from selftest.suites.documents.playing import graded_by

OPTIONS = {"team": ("key_accounts", "sales"), "urgency": ("high", "low")}
GOLD = {"team": "key_accounts", "urgency": "low"}


@pytest.mark.parametrize(
    ("reply", "verdicts", "score", "is_valid"),
    [
        (GOLD, ["right", "right"], 1, True),
        ({"team": "Key accounts", "urgency": " LOW"}, ["right", "right"], 1, False),
        (GOLD | {"urgency": "high"}, ["right", "wrong"], 0.75, True),
        (GOLD | {"team": "key_accounts or sales"}, ["wrong", "right"], 0.25, False),
        (GOLD | {"team": ["key_accounts", "sales"]}, ["wrong", "right"], 0.25, False),
        (GOLD | {"team": None}, ["missed", "right"], 0.25, False),
        ({"urgency": "low"}, ["unparsable", "right"], 0.25, False),
        ({}, ["unparsable", "unparsable"], 0, False),
        ("key_accounts, low", ["unparsable", "unparsable"], 0, False),
    ],
)
def test_labels_are_judged_one_by_one(reply, verdicts, score, is_valid):
    grade = partial(assert_labels, gold=GOLD, options=OPTIONS, weights={"team": 3, "urgency": 1})
    row = graded_by(grade, reply)
    [facts] = row["grades"]
    assert list(facts["labels"].values()) == verdicts
    assert (row["score"], facts["format_valid"]) == (score, is_valid)


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [({"team": None}, "empty"), ({"team": "sales"}, "invented"), ({}, "unparsable")],
)
def test_only_a_written_null_is_empty(reply, verdict):
    gold = GOLD | {"team": None}
    grade = partial(assert_labels, gold=gold, options=OPTIONS, nullable=True)
    row = graded_by(grade, reply | {"urgency": "low"})
    assert row["grades"][0]["labels"]["team"] == verdict
    assert row["score"] == (1 if verdict == "empty" else 0.5)


@pytest.mark.parametrize("gold", [GOLD | {"team": "legal"}, GOLD | {"team": None}, {}])
def test_a_gold_outside_the_options_is_a_fault_of_the_test(gold):
    with pytest.raises(ValueError, match="gold team must be one of"):
        assert_labels("{}", gold, OPTIONS)
