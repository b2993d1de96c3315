"""Whether a row agrees with itself: its outcome with its grades, and those with its calls."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import product

from msgspec import UNSET

from benchproof.core.decisions import Decision
from benchproof.core.errors import BadInput
from benchproof.core.json_types import Json
from benchproof.core.questions import Question, Rules
from benchproof.core.thinking import split_thinking
from benchproof.records import Call, Grade, Parity, Row

# A row does not say whose rules read it. Without its case, any one of them will do.
_ANY_RULES = [
    Rules("any", *each)  # type: ignore[arg-type]
    for each in product(("first", "alphabetical"), (True, False), (True, False), (0.005, 0))
]
REREAD = ("choice", "number", "option", "label_set")


def is_close(stored: Json, worked_out: Json) -> bool:
    """Equal, but for the last digits of floats, which differ between machines."""
    if stored == worked_out:
        return True
    if isinstance(stored, dict) and isinstance(worked_out, dict):
        keys = stored.keys()
        return keys == worked_out.keys() and all(is_close(stored[k], worked_out[k]) for k in keys)
    are_numbers = all(type(each) in (int, float) for each in (stored, worked_out))
    return are_numbers and math.isclose(stored, worked_out, rel_tol=1e-9, abs_tol=1e-12)


def differences(
    stored: Json, worked_out: Json, path: str, ignored: Collection[str] = ()
) -> Iterator[str]:
    """`ignored` are keys whose values may differ, unless they hold further keys."""
    if isinstance(stored, dict) and isinstance(worked_out, dict):
        for key in stored | worked_out:
            was, now = stored.get(key), worked_out.get(key)
            if key not in ignored or isinstance(was, dict) or isinstance(now, dict):
                yield from differences(was, now, f"{path} {key}", ignored)
    elif not is_close(stored, worked_out):
        yield f"{path} is {stored!r:.200}, but the rows give {worked_out!r:.200}"


def exact(numeral: str) -> Fraction:
    """A number as a grade holds it. `Fraction` itself refuses thousands of digits."""
    if "e" in numeral.lower():
        raise ValueError("a grade's numbers have no exponent")
    top, _, bottom = numeral.partition("/")
    return Fraction(Decimal(top)) / Fraction(Decimal(bottom or 1))


def _misses(row: Row) -> list[tuple[object, object]]:
    """The score and the reason of each wrong grade."""
    return [(g.score, g.reason) for g in row.grades if not g.correct]


def contradictions(row: Row, rules: Rules | None) -> Iterator[str]:
    """What no test could have written, whatever it does between its calls and its graders."""
    outcome, score, grades = row.outcome, row.score, row.grades
    if outcome in ("unsupported", "error"):
        if score is not None:
            yield f"it is {outcome}, but has a score"
    elif row.has_failed_call:
        yield f"it is {outcome}, but a call failed"
    elif outcome == "correct" and not (grades and not _misses(row) and score == 1):
        yield "it is correct, but a grade or its score is not"
    elif outcome == "wrong" and (score is None or row.reason is None):
        yield "it is wrong, but has no score or no reason"
    elif outcome == "measured" and grades:
        yield "it is measured, but was graded"
    for grade in grades:
        if grade.grader in REREAD and grade.correct != _is_right(grade):
            said = "correct" if grade.correct else "wrong"
            yield f"the answer {grade.answer!r} is graded {said} against {grade.gold!r}"
    if any(call.recovered and call.step is None for call in row.calls):
        yield "a failed call is called recovered, but no layer made it"
    taken = Counter(call.step.rpartition("/")[2] for call in row.calls if call.step)
    if taken - Counter(row.steps):
        yield "it has calls that its steps do not count"
    for call in (*row.calls, *row.layered):
        answers = (decision.answer for decision in _readings(call, rules))
        if call.answer is not UNSET and call.answer not in answers:
            yield f"the answer {call.answer!r} does not follow from what the model gave"
    if (parity := row.parity) and parity.matches != _matches(parity):
        yield "its parity verdict does not follow from the two answers"
    if row.wall_ms is not None:
        spent = math.fsum(call.latency_ms or 0 for call in row.calls)
        if abs(spent - row.wall_ms) > 0.002:
            yield f"wall_ms is {row.wall_ms}, but its calls took {spent:.3f}"


def departures(row: Row, rules: Rules | None) -> Iterator[str]:
    """Where grades are not those of the stored answer as it stands.

    A test of one's own may vote, or cut a reply down, before it grades; then this is no fault.
    """
    grades, calls = row.grades, row.own_calls
    if row.outcome == "unsupported" and _misses(row):
        yield "it is unsupported, but was answered and graded wrong"
    if row.outcome == "wrong" and (row.score, row.reason) not in _misses(row):
        yield "it is wrong, but its grades say otherwise"
    for grade in grades:
        if grade.grader == "choice":
            decided = (call for call in calls if call.verb == "decide")
            if not any(_is_grade_of(grade, d) for call in decided for d in _readings(call, rules)):
                yield "its grade does not hold the answer and probabilities that the model gave"
        elif grade.grader == "label_set":
            pairs = zip(grade.facts["among"], calls, strict=False)
            if grade.answer != [label for label, call in pairs if call.chosen == "yes"]:
                yield "its grade does not hold the labels that the model chose"
    parity, answers = row.parity, [call.chosen for call in calls]
    if parity and not isinstance(parity.expected, float) and parity.answer not in answers:
        yield "its parity verdict is not about the answer that the model gave"


def misreadings(row: Row, options: Collection[str] | None) -> Iterator[str]:
    """Where today's readers find another answer in the reply. An option needs the `options`."""
    for grade in row.grades:
        if grade.grader == "number" or (grade.grader == "option" and options):
            wanted = options if grade.grader == "option" else None
            read = [_read(call, wanted) for call in row.own_calls if call.reply is not None]
            if grade.answer not in read:
                yield f"the answer {grade.answer!r} was graded, but the reply gives {read}"


def _is_right(grade: Grade) -> bool:
    if grade.grader == "label_set" and grade.reason in ("invalid", "cut off"):
        return False
    if grade.grader != "number" or grade.answer is None:
        return bool(grade.answer == grade.gold)
    return abs(exact(grade.answer) - exact(grade.gold)) <= exact(grade.facts["tolerance"])


def _matches(parity: Parity) -> bool:
    expected, answer = parity.expected, parity.answer
    if isinstance(expected, float) and answer is not None:
        return bool(abs(answer - expected) <= 1e-6)
    return bool(answer == expected)


def _readings(call: Call, rules: Rules | None) -> Iterator[Decision]:
    try:
        question = Question.from_wire(call.request["question"])
    except BadInput:
        # `Question.noul("")` can be asked, though no file may hold it.
        question = Question.noul("")
    given = (call.probabilities, call.choice, call.confidence)
    for each in [rules] if rules else _ANY_RULES:
        # Older evidence called other labels invalid, and has no such key.
        used = replace(each, other_labels=each.other_labels and call.other_labels)
        yield Decision(replace(question, rules=used), *given, cut_off=call.cut_off)


def _is_grade_of(grade: Grade, decision: Decision) -> bool:
    distribution = decision.distribution if decision.answer is not None else None
    return (
        grade.answer == decision.answer
        and grade.type == decision.question.type
        and sorted(grade.options or ()) == sorted(decision.question.options)
        and is_close(grade.probabilities, distribution)
        and is_close(grade.confidence, decision.certainty)
    )


def _read(call: Call, options: Collection[str] | None) -> str | None:
    from benchproof.parsing.choice import read_choice
    from benchproof.parsing.number import read_number
    from benchproof.parsing.numerals import as_numeral

    text = split_thinking(call.reply or "")[1]
    if call.finish_reason == "length" or not text.strip():
        return None
    if options:
        return read_choice(text, options)
    number = read_number(text)
    return None if number is None else as_numeral(number)
