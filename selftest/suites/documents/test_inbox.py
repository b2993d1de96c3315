import re
from collections import Counter, defaultdict
from datetime import datetime
from itertools import product

import pytest

from benchproof.suites.documents import inbox
from benchproof.suites.documents.inbox.policy import CATEGORIES, POLICY, Facts, Policy
from benchproof.suites.documents.phrasebook import phrases
from benchproof.suites.documents.suite import DocumentsSettings
from selftest.suites.documents.playing import IDLE, bars_met, fingerprint, play, values
from selftest.suites.reports import texts

CASES = inbox.load(DocumentsSettings()).cases
WORDS = phrases(inbox.__file__, "en")


def search(templates, text):
    patterns = (re.sub(r"\\\{\w+\\\}", r"([\\w ]+)", re.escape(each)) for each in templates)
    return next(filter(None, (re.search(pattern, text) for pattern in patterns)), None)


def reread(email):
    """The facts of the newest message, from the text alone."""
    newest = re.split(r"\nOn .* wrote:|-----Original", email)[0]
    [category] = [name for name in CATEGORIES if search(WORDS[name]["requests"], newest)]
    dates = (search(["Date: {date}"], newest), search(WORDS["deadline"]["holds"], newest))
    sent, due = (found and datetime.strptime(found[1], "%d %B %Y") for found in dates)
    signals = ("standstill", "unanswered", "lawyer", "platinum")
    holding = {name: bool(search(WORDS[name]["holds"], newest)) for name in signals}
    return Facts(category=category, deadline=due and (due - sent).days, **holding)


def test_the_default_items_are_frozen():
    assert (len(CASES), fingerprint(CASES)) == (100, "146c28ee27ad0dad")


def test_a_larger_size_adds_items_and_the_tuning_split_shares_none():
    assert inbox.load(DocumentsSettings(documents_size=2)).cases[:100] == CASES
    tuning = inbox.load(DocumentsSettings(documents_split="tuning")).cases
    assert {case.prompt for case in tuning}.isdisjoint(case.prompt for case in CASES)


def test_the_text_gives_the_gold():
    for case in CASES:
        assert reread(case.hints.document).labels() == case.gold


@pytest.mark.parametrize(
    ("facts", "urgency", "department"),
    [
        (Facts(category="return"), "low", "logistics"),
        (Facts(category="billing", deadline=2), "high", "finance"),
        (Facts(category="quote", deadline=3), "medium", "sales"),
        (Facts(category="fault", deadline=8), "low", "support"),
        (Facts(category="fault", deadline=20, unanswered=True), "medium", "support"),
        (Facts(category="delivery", standstill=True, platinum=True), "high", "key_accounts"),
        (Facts(category="cancellation", lawyer=True, platinum=True), "low", "legal"),
        (Facts(category="privacy", platinum=True), "low", "legal"),
    ],
)
def test_the_policy_by_example(facts, urgency, department):
    assert list(facts.labels().values()) == [facts.category, urgency, department]


@pytest.mark.parametrize("name", ["urgency", "department"])
def test_the_category_does_not_settle_the_rest(name):
    seen = defaultdict(Counter)
    for case in CASES:
        seen[case.gold["category"]][case.gold[name]] += 1
    assert sum(max(counts.values()) for counts in seen.values()) <= 76
    assert {case.gold[name] for case in CASES} == set(POLICY.options[name])


def test_no_email_is_both_settled_and_unanswered():
    for case in inbox.load(DocumentsSettings(documents_size=4)).cases:
        email = case.hints.document
        assert not (search(WORDS["settled"], email) and reread(email).unanswered)


def test_a_date_that_is_no_deadline_does_not_say_so():
    assert not re.search(r"\b(no|not|but)\b", " ".join(WORDS["deadline"]["decoys"]))


@pytest.mark.parametrize(
    ("language", "asking"),
    [
        ("en", "please|do not send"),
        ("de", "bitte (?!nicht)|schicken sie"),
        ("es", "por favor|no nos "),
        ("fr", "merci de|veuillez"),
    ],
)
def test_a_denial_makes_no_request_of_its_own(language, asking):
    words = phrases(inbox.__file__, language)
    denials = [denial for name in CATEGORIES for denial in words[name]["denials"]]
    assert [denial for denial in denials if re.search(asking, denial.lower())] == []


def test_no_single_word_gives_a_category_away():
    words = [set(re.findall(r"[a-z]+", case.hints.document.lower())) for case in CASES]
    for word, category in product(set().union(*words), CATEGORIES):
        having = [c.gold["category"] for c, own in zip(CASES, words, strict=True) if word in own]
        assert 2 * having.count(category) / (len(having) + 14) < 0.7, (word, category)


def test_right_answers_meet_the_bar():
    assert values(inbox.report(play(CASES, lambda case: case.gold)))["routing_score"] == 1


@pytest.mark.parametrize("idle", IDLE)
def test_idle_replies_earn_nothing(idle):
    assert values(inbox.report(play(CASES[:21], IDLE[idle])))["routing_score"] == 0


def test_no_constant_answer_meets_the_bar():
    """The score is a sum, so the best constant has the best label under each name."""
    best = {
        name: Counter(case.gold[name] for case in CASES).most_common(1)[0][0]
        for name in POLICY.options
    }
    report = inbox.report(play(CASES, lambda case: best))
    assert values(report)["routing_score"] < 0.25
    assert not bars_met("inbox", report)


def test_a_worked_example_on_a_policy_of_ones_own():
    options = {"category": ("a", "b"), "urgency": ("now", "later"), "department": ("x", "y")}
    golds = ["a now x", "a now x", "a now x", "b later y"]
    answers = ["a now x", "a later x", "b later x", "b later x"]

    def labels(text):
        return dict(zip(options, text.split(), strict=True))

    policy = Policy("Guess.", options)
    cases = [inbox.make_case(str(n), "Hi", labels(g), policy=policy) for n, g in enumerate(golds)]
    report = inbox.report(play(cases, lambda case: labels(answers[int(case.id)])))
    macro_f1 = (4 / 5 + 2 / 3) / 2
    assert values(report) == pytest.approx(
        {
            "routing_score": 0.6 * macro_f1 + 0.2 * 0.5 + 0.2 * 0.75,
            "category_macro_f1": macro_f1,
            "urgency_accuracy": 0.5,
            "department_accuracy": 0.75,
        }
    )
    assert texts(report.findings)[-1] == "most often misfiled: a as b (1)"
