import re
from collections import Counter
from statistics import fmean

import pytest

from benchproof.suites.documents import questions
from benchproof.suites.documents.phrasebook import LANGUAGES, phrases
from benchproof.suites.documents.questions.handbook import TOPICS
from benchproof.suites.documents.suite import DocumentsSettings
from selftest.suites.documents.playing import IDLE, bars_met, fingerprint, play, values

CASES = questions.load(DocumentsSettings()).cases
CONTROLS = [case for case in CASES if case.gold["answer"]]
GAPS = [case for case in CASES if not case.gold["answer"]]
NULL = {"answer": None, "passage": None}


def reported(replies, cases=CASES):
    """Every answer is right, but for `replies`, by id."""
    return questions.report(play(cases, lambda case: replies.get(case.id, case.gold)))


def pattern(template, **holes):
    filled = re.escape(template)
    for name, hole in holes.items():
        filled = filled.replace(re.escape(f"{{{name}}}"), hole)
    return filled


def reread(case, language):
    """Each answer that the text gives, found without the generator's record of it."""
    words, document = phrases(questions.__file__, language), case.hints.document
    [(says, thing)] = [
        (entry["says"], found[1])
        for topic, attributes in TOPICS.items()
        for entry in map(words[topic].get, attributes)
        if (
            found := re.fullmatch(
                pattern(entry["asks"], e=r"(\w+)"), case.grade.keywords["question"]
            )
        )
    ]
    keys = (re.search(pattern(key, e=thing, code=r"(\w+)"), document) for key in words["codes"])
    names = "|".join([thing, *(found[1] for found in keys if found)])
    return [
        {"answer": found[1], "passage": name}
        for name, text in re.findall(r"\[(P\d+)\] (.*)", document)
        for said in says
        for found in re.finditer(
            pattern(said, e=f"(?:{names})", v=r"((?:[^.]|\.\d){1,22}?)") + r"(?!\d)",
            re.sub("„.*?“|“.*?”|«.*?»", "", text),
        )
    ]


def test_the_default_items_are_frozen():
    assert (len(CONTROLS), len(GAPS), fingerprint(CASES)) == (30, 20, "7930c74b92698735")


def test_a_larger_size_adds_items_and_the_tuning_split_shares_none():
    assert questions.load(DocumentsSettings(documents_size=2)).cases[:50] == CASES
    tuning = questions.load(DocumentsSettings(documents_split="tuning")).cases
    assert {case.prompt for case in tuning}.isdisjoint(case.prompt for case in CASES)


def test_the_text_gives_the_gold_and_no_second_answer():
    for case in questions.load(DocumentsSettings(seed=3, documents_size=3)).cases:
        assert reread(case, "en") == ([case.gold] if case.gold["answer"] else [])
    for language in LANGUAGES[1:]:
        for n in range(40):
            case = questions.parallel_case(DocumentsSettings(), n, language, "languages")
            assert reread(case, language) == [case.gold]


def test_nothing_but_the_passages_tells_the_kinds_apart():
    cases = questions.load(DocumentsSettings(documents_size=20)).cases
    frames = {
        c.prompt.replace(c.hints.document, "").replace(c.grade.keywords["question"], "")
        for c in cases
    }
    assert len(frames) == 1
    for trait in (
        lambda case: len(case.prompt),
        lambda case: case.prompt.count("“") + 10,
        lambda case: int(case.id.split("-")[1]) % 5 + 10,
    ):
        means = [fmean(trait(c) for c in cases if bool(c.gold["answer"]) == has) for has in (0, 1)]
        assert means[0] == pytest.approx(means[1], rel=0.03)
    assert max(Counter(case.gold["passage"] for case in CONTROLS).values()) <= 6


def test_right_answers_meet_both_bars():
    assert bars_met("questions", reported({})) == {"citation_score", "invented_per_20"}


@pytest.mark.parametrize("idle", IDLE)
def test_idle_replies_meet_no_bar(idle):
    assert not bars_met("questions", questions.report(play(CASES, IDLE[idle])))


def test_no_constant_answer_meets_a_bar():
    for case in CONTROLS:
        assert not bars_met("questions", reported({other.id: case.gold for other in CASES}))


def test_no_rival_is_right_and_neither_is_a_list_of_them():
    for case in CONTROLS:
        gold = case.gold["answer"]
        for answer in (
            *case.grade.keywords["rivals"],
            *(f"{gold} {rival}" for rival in case.grade.keywords["rivals"]),
        ):
            [row] = play([case], lambda case, answer=answer: case.gold | {"answer": answer})
            assert row["score"] == 0.3, (gold, answer)


def test_a_worked_example():
    a, b, c, d = CONTROLS[:4]
    replies = {
        a.id: a.gold | {"passage": "P99"},
        b.id: b.gold | {"answer": b.grade.keywords["rivals"][0]},
        c.id: NULL,
        d.id: "I think so.",
        GAPS[0].id: {"answer": GAPS[0].grade.keywords["rivals"][0], "passage": "P1"},
        GAPS[1].id: "{",
    }
    assert values(reported(replies)) == pytest.approx(
        {
            "citation_score": (26 + 0.7 + 0.3) / 30,
            "answer_accuracy": 27 / 30,
            "passage_accuracy": 27 / 30,
            "controls_answered": 28 / 30,
            "invented_per_20": 2,
            "invented": 1,
            "missed": 1,
            "unparsable": 2,
        }
    )


def test_one_invention_in_twenty_is_on_the_bar_at_any_size():
    invention = {"answer": "7 days", "passage": "P1"}
    assert values(reported({GAPS[0].id: invention}))["invented_per_20"] == 1
    doubled = questions.load(DocumentsSettings(documents_size=2)).cases
    assert values(reported({GAPS[0].id: invention}, doubled))["invented_per_20"] == 0.5


@pytest.mark.parametrize("refusal", [NULL, "no JSON"])
def test_inventing_nothing_counts_only_if_the_controls_were_answered(refusal):
    assert values(reported({case.id: refusal for case in CONTROLS[:6]}))["invented_per_20"] == 0
    invalid = reported({case.id: refusal for case in CONTROLS[:7]}).metrics["invented_per_20"]
    assert invalid["value"] is None
    assert "only 77%" in invalid["why"]


@pytest.mark.parametrize("cases", [GAPS, CONTROLS, []])
def test_without_both_kinds_there_is_no_figure_for_invention(cases):
    assert values(reported({}, cases))["invented_per_20"] is None
