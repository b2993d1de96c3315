"""Grades replies to extraction cases in process, into rows as a run would write them."""

import json
from collections import Counter
from contextlib import suppress

from benchproof.attempts import Attempt, running
from benchproof.chat import Reply
from benchproof.errors import WrongAnswer
from benchproof.verdicts import judge


def row_of(case, answer):
    attempt = Attempt(suite=case.suite, id=case.id, case=case)
    token = running.ahead.set(attempt)
    try:
        with suppress(WrongAnswer):
            case.grade(Reply(answer if isinstance(answer, str) else json.dumps(answer)))
    finally:
        running.ahead.reset(token)
    verdict = judge(attempt, None, scored=True)
    row = {"id": case.id, "sample": 0, "slices": dict(case.slices), "calls": [{}]}
    return row | {"outcome": verdict.outcome, "score": verdict.score, "grades": attempt.grades}


def faults(case, **changes):
    """The fields that earn nothing in the gold answer with these changes."""
    verdicts = row_of(case, case.gold | changes)["grades"][0]["fields"]
    return {name: each for name, each in verdicts.items() if each not in ("right", "empty")}


def accuracy(test, cases, answer):
    rows = [row_of(case, answer(case)) for case in cases]
    return test.report(rows).metrics["field_accuracy"]["value"]


def best_constant(cases):
    """Each field's commonest value, which no other constant answer beats."""
    counts = {name: Counter(json.dumps(c.gold[name]) for c in cases) for name in cases[0].gold}
    return {name: json.loads(count.most_common(1)[0][0]) for name, count in counts.items()}


def check_only_reading_scores(test, cases, ceiling):
    constant, nulls = best_constant(cases), dict.fromkeys(cases[0].gold)
    assert accuracy(test, cases, lambda case: case.right[0].text) == 1
    assert accuracy(test, cases, lambda case: constant) < ceiling
    assert accuracy(test, cases, lambda case: nulls) < ceiling
    assert accuracy(test, cases, lambda case: {}) == 0
    assert accuracy(test, cases, lambda case: case.hints.document or case.prompt) == 0
    for case in cases:
        assert {row_of(case, reply.text)["outcome"] for [reply] in case.wrong} == {"wrong"}


def check_nothing_collides(sheet, height):
    for n, words in enumerate(sheet.words):
        left, top, right, bottom = words.box
        assert min(left, top, sheet.width - right, height - bottom) >= 10, words
        for other in sheet.words[:n]:
            # Words on one line need a gap to be told apart.
            is_beside = other.box[2] + 6 <= left or right + 6 <= other.box[0]
            assert is_beside or other.box[3] <= top or bottom <= other.box[1], (words, other)
