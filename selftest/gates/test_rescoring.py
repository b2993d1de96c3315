"""Edits to cases of each kind, judged in this process."""

import pytest

from benchproof.core.cases import DecisionCase
from benchproof.core.json_types import digest
from benchproof.core.questions import Question
from benchproof.gates.aligning import Identity, aligned
from benchproof.gates.judging import judge
from selftest.gates import judged
from selftest.gates.judged import accepted, gates
from selftest.stats.builders import call, decided, row


def case(n, terms, **rest):
    return {"item_sha256": digest([n, terms]), "subject": digest(n)[:12]} | rest


def decision(n, odds, gold="a"):
    question = {"type": "choice", "criteria": dict.fromkeys(odds)}
    made = call(request={"question": question}, answer=max(odds, key=odds.get), probabilities=odds)
    return decided(n, odds, gold, **case(n, [gold, [*odds]], calls=[made]))


def reply(n, said, gold, grader="number", score=None, **facts):
    grade = {"grader": grader, "correct": said == gold, "answer": said, "gold": gold} | facts
    made = call(verb="chat", reply=f"So {said}")
    scored = {"score": score} if score else {}
    return row(n, said == gold, grades=[grade], **case(n, [gold, facts], calls=[made]), **scored)


def label_set(n, chosen, gold, among="abc"):
    grade = {"grader": "label_set", "correct": chosen == gold, "gold": [*gold], "answer": [*chosen]}
    calls = [call(answer="yes" if each in chosen else "no", confidence=0.9) for each in among]
    score = len({*gold} & {*chosen}) / len({*gold, *chosen})
    more = case(n, [gold, among], calls=calls, score=score)
    return row(n, chosen == gold, grades=[grade | {"among": [*among]}], **more)


SURE = {"a": 0.9, "b": 0.1}
OTHERS = [decision(n, SURE) for n in range(1, 100)]


@pytest.mark.parametrize(
    ("then", "now", "gained"),
    [
        (decision(0, SURE, "a"), decision(0, SURE, "b"), 0),
        (decision(0, SURE, "b"), decision(0, {"a": 0.1, "b": 0.9}, "a"), -1),
        (reply(0, "123456", "7"), reply(0, "7", "123456"), -1),
        (reply(0, "8", "8"), reply(0, "7", "7"), 1),
        (reply(0, "A", "B", "option"), reply(0, "B", "A", "option"), -1),
        (label_set(0, "ab", "a"), label_set(0, "a", "ab"), -1),
        (label_set(0, "ab", "ab"), label_set(0, "ab", "ab", "abcd"), 0),
        (reply(0, "{}", "x", "json"), reply(0, "{}", "{}", "json"), 0),
        # The baseline keeps too little to grade these again.
        (reply(0, "{}", "x", "json"), reply(0, "y", "y", "json"), None),
        (reply(0, "12345.6", "1"), reply(0, "12345", "12345", tolerance="1"), None),
    ],
)
def test_a_stored_answer_is_graded_by_todays_gold(tmp_path, then, now, gained):
    [gate] = gates(tmp_path, [now, *OTHERS], accepted(tmp_path, [then, *OTHERS]), margin=20)
    assert (gate["verdict"], gate["n"]) == ("pass", 99 if gained is None else 100)
    assert gate["value"] == pytest.approx((gained or 0) / 100)
    assert any("NOT JUDGED: 1" in note for note in gate["notes"]) == (gained is None)


@pytest.mark.parametrize(
    ("odds", "verdict", "is_held"),
    [
        ({"a": 0.9, "b": 0.1, "c": 0.0}, "pass", True),
        ({"a": 0.8, "b": 0.2, "c": 0.0}, "fail", True),
        ({"a": 0.7, "b": 0.1, "c": 0.2}, "pass", False),
        ({"a": 0.2, "b": 0.1, "c": 0.7}, "fail", False),
    ],
)
def test_parity_with_a_further_option(tmp_path, odds, verdict, is_held):
    [gate] = gates(tmp_path, [decision(0, odds)], accepted(tmp_path, [decision(0, SURE)]))
    assert gate["verdict"] == verdict
    assert any("PROBABILITIES NOT HELD" in note for note in gate["notes"]) != is_held


@pytest.mark.parametrize(("chosen", "verdict"), [("ab", "pass"), ("abd", "fail")])
def test_parity_with_a_further_label_among_several(tmp_path, chosen, verdict):
    baseline = accepted(tmp_path, [label_set(n, "ab", "ab") for n in range(3)])
    [gate] = gates(tmp_path, [label_set(n, chosen, "ab", "dabc") for n in range(3)], baseline)
    assert gate["verdict"] == verdict
    assert all({*each["after"].split(", ")} == {*chosen} for each in gate.get("cases", ()))


@pytest.mark.parametrize("gating", [{}, {"margin": 90}])
@pytest.mark.parametrize(
    ("held", "left", "verdict"), [(99, 90, "pass"), (99, 89, "invalid"), (9, 7, "invalid")]
)
def test_a_suite_may_lose_a_tenth(tmp_path, gating, held, left, verdict):
    [gate] = gates(tmp_path, OTHERS[:left], accepted(tmp_path, OTHERS[:held]), **gating)
    assert (gate["verdict"], gate["counts"]) == (verdict, {"vanished": held - left})


def test_a_renamed_label_does_not_make_the_baseline_easy_to_beat(tmp_path):
    renamed = [decision(n, {"c": n % 2, "b": 1 - n % 2}, "c") for n in range(1, 100)]
    [gate] = gates(tmp_path, renamed, accepted(tmp_path, OTHERS), margin=5)
    assert (gate["verdict"], gate["summary"][:12]) == ("invalid", "99 of the 99")


def test_a_suite_of_one_case_may_not_vanish(tmp_path):
    baseline = accepted(tmp_path, OTHERS)
    baseline.suites["t"] = accepted(tmp_path, [decision(0, SURE)]).suites["s"]
    assert gates(tmp_path, OTHERS, baseline)[0]["verdict"] == "invalid"


def test_dropping_a_whole_label_is_named(tmp_path):
    baseline = accepted(tmp_path, [decision(0, SURE, "b"), *OTHERS])
    assert "DROPPED every case of 'b'" in gates(tmp_path, OTHERS, baseline)[0]["notes"]


def test_the_rules_before_edits_still_give_their_verdict(tmp_path, monkeypatch):
    baseline = accepted(tmp_path, [decision(0, SURE, "b"), *OTHERS])
    monkeypatch.setattr(judged, "judge", lambda *given: judge(*given, rules=3))
    rows = [decision(0, SURE), *OTHERS]
    assert gates(tmp_path, rows, baseline)[0]["verdict"] == "fail"
    assert gates(tmp_path, rows, baseline, margin=50)[0]["verdict"] == "invalid"


def test_a_gate_lists_every_case_however_many(tmp_path):
    baseline = accepted(tmp_path, [decision(n, SURE) for n in range(600)])
    [gate] = gates(tmp_path, [decision(n, {"a": 0.1, "b": 0.9}) for n in range(600)], baseline)
    assert [each["id"] for each in gate["cases"]] == list(map(str, range(600)))
    assert gate["details"][-1] == "and 100 more"


def test_twins_are_told_apart_by_id_and_then_by_order():
    twin, relabelled = Identity("item", "text"), Identity("other", "text")
    before = {"case-9": twin, "case-10": twin}
    assert aligned(before, {"case-10": twin}) == {"case-10": "case-10"}
    assert aligned(before, {"case-99": twin, "case-100": relabelled}) == {
        "case-9": "case-99",
        "case-10": "case-100",
    }
    assert aligned({"a": Identity("old", None)}, {"a": Identity("new", None)}) == {}


def test_a_score_with_other_levels_is_another_case():
    """Its answers are places on the scale, which a new level shifts."""

    def subject(question):
        made = DecisionCase(id="a", suite="s", state="text", question=question)
        return made.subject(made.content())

    few, more = ["2", "3"], ["1", "2", "3"]
    assert subject(Question.choice("?", few)) == subject(Question.choice("?", more))
    assert subject(Question.score("?", few)) != subject(Question.score("?", more))
