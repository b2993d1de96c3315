"""Grades the cases of the reading tests in process, and gives the rows that a run would."""

import json

from benchproof.attempts import Attempt, running
from benchproof.chat import Reply
from benchproof.errors import WrongAnswer
from benchproof.gates.thresholds import read_bars
from benchproof.plain import digest
from benchproof.suites.documents.suite import BARS
from benchproof.verdicts import judge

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
        row = {"id": case.id, "sample": sample, "group": case.group, "slices": dict(case.slices)}
        declined = {"outcome": "unsupported", "score": None}
        rows.append(row | (declined if given is UNSUPPORTED else graded_by(case.grade, given)))
    return rows


def values(report):
    return {name: metric["value"] for name, metric in report.metrics.items()}


def bars_met(suite, report):
    return {
        bar.metric
        for bar in read_bars(BARS.read_bytes(), BARS.name)
        if bar.suite == suite
        and (value := report.metrics[bar.metric]["value"]) is not None
        and (value >= bar.min if bar.max is None else value <= bar.max)
    }


def fingerprint(cases):
    return digest([case.content() for case in cases])[:16]
