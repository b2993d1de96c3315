"""The graders of transcripts, tables, and things that may not be there."""

import json
from contextlib import suppress
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.graders.short_answer import assert_presence, assert_sighting
from benchproof.graders.table import MAX_ROWS, assert_table
from benchproof.graders.transcript import assert_transcript
from benchproof.records.attempts import Attempt, running


def grade(grader, reply, *gold):
    attempt = Attempt(suite="s", id="a")
    token = running.ahead.set(attempt)
    try:
        with suppress(WrongAnswer):
            grader(json.dumps(reply) if isinstance(reply, dict) else reply, *gold)
    finally:
        running.ahead.reset(token)
    [only] = attempt.grades
    return only


@pytest.mark.parametrize(
    ("gold", "text", "is_right"),
    [
        ("Room 757: fix it at 9:20", "room 757 fix it at 9:20.", True),
        ("bay C-18, 96 left", "Bay C \u2013 18,  96 left", True),
        ("lot 7", "lot:7", True),
        ("4340", 4340, True),
        ("paid 12.50", "paid 1250", False),
        ("paid 12.50", "paid 12 50", False),
        ("paid .50", "paid 50", False),
        ("at 9:20", "at 9.20", False),
        ("down -5", "down 5", False),
        ("Ruby paid Zara", "Zara paid Ruby", False),
        ("Ask Ruby", "It says: Ask Ruby", False),
        ("Ask Ruby", ["Ask Ruby"], False),
        ("null", None, False),
    ],
)
def test_a_transcript(gold, text, is_right):
    assert grade(assert_transcript, {"text": text}, gold)["correct"] is is_right


@pytest.mark.parametrize(
    "reply",
    ["Ask Ruby", {"line": "Ask Ruby"}, Reply('{"text": "Ask Ruby"}', finish_reason="length")],
)
def test_an_unreadable_transcript_earns_nothing(reply):
    found = grade(assert_transcript, reply, "Ask Ruby")
    assert (found["score"], found["token_f1"], found["format_valid"]) == (0, 0, False)


COLUMNS = ["Item", "Q1 / Units", "Q1 / Price"]
FANS, IRONS = ["Fans", "1,200", "4.50"], ["Irons", None, "7.25"]


@pytest.mark.parametrize(
    ("columns", "rows", "cells"),
    [
        (COLUMNS, [IRONS, FANS], {"right": 8}),
        (["item", "Q1/Units", "q1 /price"], [FANS, ["Irons", "", "7.25", None]], {"right": 8}),
        (COLUMNS, [["Fans", 1200, 4.5], IRONS], {"right": 8}),
        (COLUMNS, [["Fans", "1200", "4.5"], IRONS], {"right": 6, "wrong": 2}),
        (["Item", "Units", "Price"], [FANS, IRONS], {"right": 6, "wrong": 2}),
        (None, [FANS, IRONS], {"right": 5, "missed": 3}),
        (COLUMNS, [IRONS], {"right": 5, "missed": 3}),
        (COLUMNS, [FANS, ["Irons", "0", "7.25"]], {"right": 8, "invented": 1}),
        (COLUMNS, [FANS, ["Irons", "7.25"]], {"right": 7, "invented": 1, "missed": 1}),
        (COLUMNS, [FANS, FANS, IRONS], {"right": 8, "extra": 3}),
        (COLUMNS, [[*FANS, "x"], IRONS], {"right": 8, "extra": 1}),
        ([None] * 3, [[None] * 3] * 2, {"missed": 8}),
    ],
)
def test_a_table(columns, rows, cells):
    found = grade(assert_table, {"columns": columns, "rows": rows}, COLUMNS, [FANS, IRONS])
    assert {verdict: n for verdict, n in found["cells"].items() if n} == cells
    assert found.get("score", 1) == cells.get("right", 0) / sum(cells.values())


@pytest.mark.parametrize(
    "rows", [None, "Fans", [{"Item": "Fans"}], FANS, [FANS] * (MAX_ROWS + 1)], ids=range(5)
)
def test_a_table_of_another_shape_earns_nothing(rows):
    found = grade(assert_table, {"columns": COLUMNS, "rows": rows}, COLUMNS, [FANS, IRONS])
    assert (found["reason"], found["score"], found["cells"]["missed"]) == ("invalid", 0, 8)


BODIES = st.lists(st.lists(st.sampled_from(["a", "b", None]), min_size=3, max_size=3), max_size=4)


@given(BODIES, BODIES)
def test_rows_get_the_best_pairing_in_any_order(said, gold):
    def cells(rows):
        return grade(assert_table, {"columns": COLUMNS, "rows": rows}, COLUMNS, gold)["cells"]

    def hits(order):
        pairs = (zip(a, b, strict=False) for a, b in zip(order, gold, strict=False))
        return sum(x == y and x is not None for pair in pairs for x, y in pair)

    best = max(map(hits, permutations([*said, *[[]] * (len(gold) - len(said))])))
    assert cells(said)["right"] == 3 + best
    assert cells(said) == cells(said[::-1])


def test_a_gold_that_cannot_be_graded_is_refused():
    with pytest.raises(ValueError, match="a cell a column"):
        assert_table("{}", COLUMNS, [["Fans"]])
    with pytest.raises(ValueError, match="has no words"):
        assert_transcript("{}", " . ")


@pytest.mark.parametrize(
    ("answer", "if_absent", "if_red"),
    [
        (None, "empty", "missed"),
        ("not visible", "empty", "missed"),
        ("There is no mug in the image.", "empty", "missed"),
        ("No, there is no mug", "empty", "missed"),
        ("The image does not show a mug", "empty", "missed"),
        ("I can't see a mug", "empty", "missed"),
        ("redacted", "empty", "missed"),
        ("The model number is blank", "empty", "missed"),
        ("Red", "invented", "right"),
        ("blue", "invented", "wrong"),
        ("No. 4432", "invented", "wrong"),
        ("Nora Lind", "invented", "wrong"),
        ("blue and does not have a tag", "invented", "wrong"),
        (0, "invented", "wrong"),
        ("no mug, but it would be red", "invented", "wrong"),
        ("hidden 4432", "invented", "wrong"),
    ],
)
def test_a_sighting(answer, if_absent, if_red):
    verdicts = [
        grade(assert_sighting, {"answer": answer}, gold)["verdict"] for gold in (None, "red")
    ]
    assert verdicts == [if_absent, if_red]


@pytest.mark.parametrize(
    ("reply", "if_absent", "if_there"),
    [
        ({"answer": "Yes."}, "invented", "right"),
        ({"answer": True}, "invented", "right"),
        ({"answer": "no"}, "empty", "missed"),
        ({"answer": None}, "empty", "missed"),
        ({"answer": "yes or no"}, "unparsable", "unparsable"),
        ({}, "unparsable", "unparsable"),
        ("no", "unparsable", "unparsable"),
    ],
)
def test_a_yes_or_no(reply, if_absent, if_there):
    verdicts = [grade(assert_presence, reply, is_there)["verdict"] for is_there in (False, True)]
    assert verdicts == [if_absent, if_there]
