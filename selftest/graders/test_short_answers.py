"""Short answers, alone, with a citation, and as the two values of a change."""

from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof import graders
from benchproof.core.chat import Reply
from benchproof.graders.same_answer import is_same_answer
from benchproof.graders.short_answer import assert_change, assert_cited_answer, assert_short_answer
from selftest.suites.documents.playing import graded_by


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("14 days", "14"),
        ("14 days", "Fourteen days."),
        ("14 days", "a 14-day period"),
        ("14 days", "fourteen (14) days"),
        ("14 days", "They are kept for 14 days, then sent back."),
        ("14 Tage", "nach 14 Tagen"),
        ("14 días", "14 dias"),
        ("€1,250", "1250 euros"),
        ("€1,250", "EUR 1,250.00"),
        ("€1,250", "1250"),
        ("1.250 €", "€1,250"),
        ("1 250 €", "1\u202f250 euros"),
        ("€620,000", "620k euros"),
        ("12%", "12 per cent"),
        ("12 %", "un 12 por ciento"),
        ("950 kg", "up to 950kg"),
        ("950 kg", "no more than 950 kg"),
        ("30 days", "30 days at no cost"),
        ("950 kg", "950 kilograms"),
        ("Mara Okoro", "It is run by Mara Okoro."),
        ("Mara Okoro", "Okoro"),
        ("Mara Okoro", "Yes, Mara Okoro"),
        ("Sean O'Neil", "by Sean O\u2019Neil"),
        ("Ashford", "in Ashford"),
        ("blue", "the blue one"),
        ("no", "No, it is not."),
        ("INV-2031", "invoice no. 2031 INV"),
        ("salt and pepper", "Salt and pepper."),
        ("the north loading dock", "loading dock north"),
        ("12 Mar 2025", "on Wednesday 12 March 2025"),
        ("12 Mar 2025", "2025-03-12"),
        ("Monday 12 May at 9", "12 May at 9"),
        ("by 3 October", "by 3 Oct"),
        ("2 days ago", "2 days"),
        ("the signed delivery notes", "the signed delivery note"),
    ],
)
def test_the_same_answer_in_other_words(gold, answer):
    assert is_same_answer(answer, gold)


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("14 working days", "15 working days"),
        ("14 working days", "working days"),
        ("14 days", "14 weeks"),
        ("14 days", "140 days"),
        ("14 days", "1.4 days"),
        ("14 days", "10-14 days"),
        ("14 days", "14 or 30 days"),
        ("14 days", "14/30 days"),
        ("14 days", "14 days, 30 days"),
        ("14 days", "14 days or thirty"),
        ("14 days", "not 14 days"),
        ("14 days", "more than 14 days"),
        ("14 days", "It isn\u2019t 14 days"),
        ("14 Tage", "keine 14 Tage"),
        ("14 días", "no son 14 días"),
        ("14 jours", "pas 14 jours"),
        ("€45", "$45"),
        ("€45", "-€45"),
        ("€45", "45%"),
        ("€45", "€45 million"),
        ("2031-03-04", "2031-04-03"),
        ("room B12 upstairs", "room B13 upstairs"),
        ("may not be copied", "may be copied"),
        ("Mara Okoro", "not Mara Okoro"),
        ("Mara Okoro", "Mara Halden"),
        ("Mara Okoro", "Mara Okoro or Jonas Halden"),
        ("Mara Okoro", "Mara Okoro, Jonas Halden"),
        ("Mara Okoro", "Mara Okoro\nJonas Halden"),
        ("Mara Okoro", "Mara Okoro und Jonas Halden"),
        ("Julie", "Julien"),
        ("red", "red/green"),
        ("red", "the folder that stood on the top shelf by the door was red"),
        ("red", ""),
        ("12 Mar 2025", "12 Apr 2025"),
        ("12 Mar 2025", "12 2025"),
        ("due by 12 March", "due by 12 May"),
        ("am 3. Juni um 9", "am 3. Juli um 9"),
        ("Train times for Monday", "Train times for Friday"),
        ("Train times for Monday", "Train times"),
        (
            "staff meet every Monday outside the old north gate",
            "staff meet every Friday outside the old north gate",
        ),
        ("north loading dock", "south loading dock"),
        ("14 working days", "14 calendar days"),
        ("30 days before delivery", "30 days after delivery"),
        ("Anna Maria Okoro", "Anna Maria Halden"),
    ],
)
def test_overlap_does_not_make_a_wrong_answer_right(gold, answer):
    assert not is_same_answer(answer, gold)


@pytest.mark.parametrize("answer", ["loading dock", "north loading dock (south loading dock)"])
def test_an_answer_must_tell_the_gold_from_its_rivals(answer):
    assert is_same_answer(answer, "north loading dock")
    assert not is_same_answer(answer, "north loading dock", rivals=["south loading dock"])


def test_a_screenshot_s_answer_is_needed_whole():
    assert is_same_answer("Quarterly report", "Quarterly report draft")
    assert not is_same_answer("Quarterly report", "Quarterly report draft", whole=True)
    assert is_same_answer("14", "14 days", whole=True)


def test_every_grader_can_be_imported_from_the_package():
    assert [getattr(graders, name).__name__ for name in graders.__all__] == graders.__all__


def test_the_words_of_the_question_may_be_repeated():
    asked = "Who is the site manager of depot 7?"
    for answer in ("Mara Okoro, Site Manager", "Depot 7 is run by Mara Okoro"):
        assert is_same_answer(answer, "Mara Okoro", asked=asked)
        assert not is_same_answer(answer, "Mara Okoro")


@given(st.text(), st.integers(0, 10**7), st.integers(1, 999))
def test_no_text_makes_another_number_right(text, number, off):
    assert not is_same_answer(f"{number + off} days; {text}", f"{number} days")


@pytest.mark.parametrize(
    ("gold", "reply", "verdict"),
    [
        ("3", {"answer": 3}, "right"),
        ("yes", {"answer": True}, "right"),
        ("none", {"answer": "None"}, "right"),
        ("grey", {"answer": "gray"}, "right"),
        ("3", {"answer": "4"}, "wrong"),
        ("3", {"answer": [3, 4]}, "wrong"),
        ("3", {"answer": None}, "missed"),
        (None, {"answer": None}, "empty"),
        (None, {"answer": "Not stated."}, "empty"),
        (None, {"answer": "not stated, but probably 3"}, "invented"),
        (None, {"answer": 0}, "invented"),
        (None, {}, "unparsable"),
        (None, "null", "unparsable"),
        (None, "There is none.", "unparsable"),
        (None, Reply('{"answer": null}', finish_reason="length"), "unparsable"),
    ],
)
def test_verdicts_of_a_short_answer(gold, reply, verdict):
    row = graded_by(partial(assert_short_answer, gold=gold, also=["gray"]), reply)
    assert row["grades"][0]["verdict"] == verdict
    assert row["score"] == (verdict in ("right", "empty"))


@pytest.mark.parametrize(
    ("answer", "passage", "score"),
    [
        ("14 days", "P3", 1),
        ("14 days [P3]", "[p3]", 1),
        ("14 days", "Passage 3", 1),
        ("14 days", 3, 1),
        ("14 days", "P13", 0.7),
        ("14 days", "P3, P4", 0.7),
        ("14 days", ["P3", "P4"], 0.7),
        ("14 days", None, 0.7),
        ("30 days", "P3", 0.3),
        ("14 days, 3 days", "P3", 0.3),
        ("14 days, 3 days", 3, 0.3),
        ("30 days", "P4", 0),
        (None, "P3", 0),
    ],
)
def test_a_cited_answer_is_weighted(answer, passage, score):
    grade = partial(assert_cited_answer, answer="14 days", passage="P3")
    assert graded_by(grade, {"answer": answer, "passage": passage})["score"] == score


def test_an_answer_without_its_passage_is_no_gold():
    with pytest.raises(ValueError, match="both"):
        assert_cited_answer("{}", "14 days", None)


@pytest.mark.parametrize(
    ("old", "new", "verdicts"),
    [
        ("€4,200", "EUR 4800", ["right", "right"]),
        (4200, 4800, ["right", "right"]),
        ("€4,800", "€4,200", ["wrong", "wrong"]),
        ("€4,200", "€4,800 or €5,100", ["right", "wrong"]),
        ("€4,200", ["€4,800", "€5,100"], ["right", "wrong"]),
        ("€4,200 to €4,800", "€4,200 to €4,800", ["wrong", "wrong"]),
        (None, "€4,800", ["missed", "right"]),
    ],
)
def test_a_change_needs_the_one_old_and_the_one_new_value(old, new, verdicts):
    grade = partial(assert_change, old="€4,200", new="€4,800")
    row = graded_by(grade, {"old_value": old, "new_value": new})
    assert list(row["grades"][0]["values"].values()) == verdicts
    assert row["score"] == (verdicts == ["right", "right"])
