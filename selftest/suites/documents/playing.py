"""Grades the documents tests' cases in process, and gives the rows that a run would."""

import json
from collections import Counter

from benchproof.core.chat import Reply
from benchproof.core.errors import WrongAnswer
from benchproof.core.json_types import digest
from benchproof.gates.thresholds import read_bars
from benchproof.records import as_row
from benchproof.records.attempts import Attempt, running
from benchproof.records.verdicts import judge
from benchproof.suites.documents.suite import BARS

UNSUPPORTED = object()
# Replies that hold no work: each is a function of the case.
IDLE = {
    "empty object": lambda case: {},
    "all null": lambda case: dict.fromkeys(case.gold),
    "echo": lambda case: case.hints.document,
    "echo in every field": lambda case: dict.fromkeys(case.gold, case.hints.document[:4000]),
    "the schema": lambda case: case.hints.schema,
    "prose": lambda case: "I cannot tell.",
}


def graded_by(grade, answer):
    """The attempt in which `grade` was given `answer`: a Reply, text, or a JSON value."""
    if not isinstance(answer, Reply):
        answer = Reply(answer if isinstance(answer, str) else json.dumps(answer))
    attempt, raised = Attempt(suite="", id=""), None
    token = running.ahead.set(attempt)
    try:
        grade(answer)
    except WrongAnswer as wrong:
        raised = wrong
    finally:
        running.ahead.reset(token)
    verdict = judge(attempt, raised, scored=True)
    return {"outcome": verdict.outcome, "score": verdict.score, "grades": attempt.grades}


def play(cases, answer, sample=0):
    rows = []
    for case in cases:
        given = answer(case)
        row = {"suite": case.suite, "id": case.id, "sample": sample, "group": case.group}
        row["slices"] = dict(case.slices)
        declined = {"outcome": "unsupported", "score": None}
        rows.append(
            as_row(row | (declined if given is UNSUPPORTED else graded_by(case.grade, given)))
        )
    return rows


def values(report):
    return {name: metric.value for name, metric in report.metrics.items()}


def bars_met(suite, report):
    return {
        bar.metric
        for bar in read_bars(BARS.read_bytes(), BARS.name)
        if bar.suite == suite
        and (value := report.metrics[bar.metric].value) is not None
        and (value >= bar.min if bar.max is None else value <= bar.max)
    }


def fingerprint(cases):
    return digest([case.content() for case in cases])[:16]


def row_of(case, answer):
    [row] = play([case], lambda _: answer)
    return row


def faults(case, **changes):
    """The fields that earn nothing in the gold answer with these changes."""
    verdicts = row_of(case, case.gold | changes).grades[0].facts["fields"]
    return {name: each for name, each in verdicts.items() if each not in ("right", "empty")}


def accuracy(test, cases, answer):
    rows = [row_of(case, answer(case)) for case in cases]
    return test.report(rows).metrics["field_accuracy"].value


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
