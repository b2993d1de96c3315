import json
from datetime import date
from decimal import Decimal

import pytest
from jsonschema import Draft202012Validator

from benchproof.core.chat import Reply
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.core.extraction import KINDS, Field, fields_schema
from benchproof.graders import assert_fields, reply
from benchproof.stats import summarize

FIELDS = [Field("total", "amount"), Field("due_date", "date"), Field("po", "code")]
GOLD = {"total": 12.5, "due_date": "2026-04-03", "po": None}


@pytest.fixture
def grade(monkeypatch):
    grades = []

    def conclude(grader, wrong, **facts):
        score = wrong.score if wrong else 1
        grades.append({"grader": grader, "correct": not wrong, "score": score, **facts})

    monkeypatch.setattr(reply, "conclude", conclude)

    def grade(answer, gold=GOLD, fields=FIELDS, **keywords):
        text = answer if isinstance(answer, str | Reply) else json.dumps(answer)
        assert_fields(text, gold, fields, **keywords)
        return json.loads(json.dumps(grades[-1]))

    return grade


@pytest.mark.parametrize(
    ("kind", "gold", "verdicts"),
    [
        ("amount", 1234.56, {"right": [1234.57, 1234.55, "1.234,56 €", [1234.56]]}),
        ("amount", 1234.56, {"wrong": [1234.58, -1234.56, "1234.56 or 9", [1234.56, 9], {}]}),
        ("amount", 1, {"wrong": [True], "missed": [None, "", "N/A", []]}),
        ("amount", None, {"invented": [0, False, "0.00", {}], "empty": [None, "n/a", "-", []]}),
        ("number", Decimal("0.19"), {"right": [0.19, "0,19"], "wrong": [0.2, 19]}),
        ("date", date(2026, 4, 3), {"right": ["2026-04-03", "3 avril 2026", "03.04.2026"]}),
        ("date", "2026-04-03", {"wrong": ["03/04/2026", "04/03/2026", "2026-03-04", "April 2026"]}),
        ("code", "00123", {"right": ["#00123", "00 123"], "wrong": [123, "O0123"]}),
        ("code", "A-1-23", {"right": ["a\u20131\u201323"], "wrong": ["A-12-3"]}),
        ("text", "Acme, Inc.", {"right": ["ACME  inc", "Acme"], "wrong": ["Acme Inc. or Bolt"]}),
        ("text", "NA", {"right": ["NA"], "missed": [None, "N/A"]}),
        ("text", "v1.5", {"wrong": ["v15", "v1 5"]}),
        ("free", "p q r s t", {"right": ["T s r"], "wrong": ["p q r s x", "p q"]}),
        (
            "free",
            "p q r s t u v w x z",
            {
                "right": ["p q r s t", "p q r s t u v w x z f"],
                "wrong": ["p q r s", "p q f s t u v w x z"],
            },
        ),
        ("free", "State of New York", {"right": ["New York"], "wrong": ["State of New Jersey"]}),
        ("boolean", False, {"right": [False, "No", 0], "wrong": [True, "maybe"], "missed": [None]}),
        ("boolean", None, {"invented": [False]}),
        ("names", [], {"empty": [None, [], ["N/A"]], "invented": [["Acme"]]}),
        (
            "names",
            ["Acme Ltd", "Bolt & Sons S.A."],
            {
                "right": [
                    ["bolt and sons SA", 'Acme Ltd. (the "Buyer")'],
                    ["Acme", "Bolt & Sons", "acme"],
                    "Acme Ltd; Bolt & Sons S.A.",
                ],
                "wrong": [
                    ["Acme Ltd", "Acme Ltd"],
                    ["Acme Inc", "Bolt & Sons S.A."],
                    ["Acme Holdings Ltd", "Bolt & Sons S.A."],
                    ["Acme Ltd and Bolt & Sons S.A."],
                    ["Acme", "Bolt & Sons", "X"],
                ],
            },
        ),
        ("names", ["Acme Ltd", "Acme Inc"], {"wrong": [["Acme"], ["Acme", "acme"]]}),
    ],
)
def test_worked_examples(grade, kind, gold, verdicts):
    for verdict, answers in verdicts.items():
        found = [grade({"x": a}, {"x": gold}, [Field("x", kind)])["fields"]["x"] for a in answers]
        assert found == [verdict] * len(answers), answers


@pytest.mark.parametrize(
    "answer",
    ["{}", "I cannot read it.", "[]", '{"po": null', Reply('{"po": null}', finish_reason="length")],
)
def test_saying_nothing_does_not_earn_the_empty_fields(grade, answer):
    found = grade(answer)
    assert (found["score"], set(found["fields"].values())) == (0, {"missed"})
    assert (found["gold"], found["format_valid"]) == (GOLD, False)


def test_a_partly_right_reply_names_each_fault():
    with pytest.raises(WrongAnswer) as caught:
        assert_fields('{"total": 12.5, "due_date": "03/04/2026", "po": "7"}', GOLD, FIELDS)
    assert caught.value.score == pytest.approx(1 / 3)
    assert "it could be 2026-04-03 or 2026-03-04" in str(caught.value)
    assert 'po is invented ("7", not null)' in str(caught.value)


def test_a_key_may_be_spelt_otherwise_but_only_once(grade):
    once = grade({"Total": 12.5, "Due date": "2026-04-03", "PO": None})
    assert (once["score"], once["format_valid"]) == (1, False)
    assert grade({"Total": 12.5, "TOTAL": 13})["fields"]["total"] == "missed"


def test_an_unscored_field_is_in_the_schema_only(grade):
    found = grade(GOLD | {"po": "7"}, {"total": 12.5}, unscored=["due_date", "po"])
    assert (found["fields"], found["format_valid"]) == ({"total": "right"}, True)


@pytest.mark.parametrize(
    "change",
    [
        *({"total": value} for value in ("a lot", True, float("nan"))),
        *({"due_date": "03/04/2026"}, {"po": ""}, {"po": ["a", "b"]}, {"other": 1}),
    ],
)
def test_a_key_that_breaks_its_own_types_is_refused(change):
    with pytest.raises(ValueError, match="gold"):
        assert_fields("{}", GOLD | change, FIELDS)


def test_bad_fields_are_refused():
    with pytest.raises(ValueError, match="at least one field"):
        assert_fields("{}", {}, [])
    with pytest.raises(BadInput, match="Did you mean amount"):
        Field("total", "amuont")


def test_the_schema_takes_null_for_every_kind_but_no_missing_key():
    validator = Draft202012Validator(fields_schema([Field(kind, kind) for kind in KINDS]))
    assert validator.is_valid(dict.fromkeys(KINDS))
    assert not validator.is_valid({})


def test_figures_count_fields_and_cluster_by_document(grade):
    def row(n, answer):
        return {"suite": "s", "id": str(n), "outcome": "wrong", "grades": [grade(answer)]}

    answers = [GOLD, {"total": 9, "due_date": None, "po": "7"}, dict.fromkeys(GOLD)]
    rows = [row(n, answer) for n, answer in enumerate(answers)]
    figures = summarize([*rows, rows[0] | {"id": "failed", "outcome": "error"}])["s"]
    values = {name: metric["value"] for name, metric in figures["metrics"].items()}
    assert values["field_accuracy"] == pytest.approx(4 / 9)
    assert values["filled_field_accuracy"] == pytest.approx(2 / 6)
    assert figures["findings"][0].endswith("2 right, 2 rightly null, 1 wrong, 3 missed, 1 invented")

    all_or_nothing = [row(n, GOLD if n % 2 else {}) for n in range(100)]
    score = summarize(all_or_nothing)["s"]["metrics"]["field_accuracy"]
    assert score["high"] - score["low"] > 0.18  # As for 100 trials; 300 would give 0.11.
