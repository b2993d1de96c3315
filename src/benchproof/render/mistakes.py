"""A run's wrong answers, the most confident first: where a label is likeliest to be wrong."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from benchproof.core.json_types import Json, as_text
from benchproof.core.terminal import broken, one_line, terminal_width
from benchproof.records import Call, Grade, Row
from benchproof.render.table import Figures, Table

SHOWN = 20
_INDENT = " " * 7


class Mistake(NamedTuple):
    suite: str
    id: str
    line: int | None
    confidence: float | None
    label: str
    answer: str
    text: str


def mistakes_of(rows: Iterable[Row]) -> list[Mistake]:
    """One for each case, from its most confident sample. Those with no confidence come last."""
    found = []
    for row in rows:
        grade = next((each for each in row.grades if not each.correct), None)
        if grade and row.outcome == "wrong":
            calls, confidence = row.own_calls, grade.facts.get("surest_miss", grade.confidence)
            label, answer = (named(each, grade, calls) for each in (grade.gold, grade.answer))
            found.append(
                Mistake(row.suite, row.id, row.line, confidence, label, answer, case_text(calls))
            )
    found.sort(key=lambda each: (-(each.confidence or 0), each.suite, each.line or 0, each.id))
    surest: dict[tuple[str, str], Mistake] = {}
    for each in found:
        surest.setdefault((each.suite, each.id), each)
    return [*surest.values()]


def mistake_table(mistakes: Iterable[Mistake]) -> Table:
    numbers = ("line", "confidence")
    return Table([Figures(name) if name in numbers else name for name in Mistake._fields], mistakes)


def mistake_lines(mistakes: list[Mistake]) -> Iterator[str]:
    has_confidence = any(each.confidence is not None for each in mistakes)
    order = "the most confident first" if has_confidence else "none with a confidence"
    yield f"mistakes: {len(mistakes):,}, {order}" if mistakes else "mistakes: none"
    has_suites = len({each.suite for each in mistakes}) > 1
    for each in mistakes[:SHOWN]:
        where = f"{each.suite} " * has_suites + (f"line {each.line}" if each.line else each.id)
        odds = "-" if each.confidence is None else f"{each.confidence:.3f}"
        verdict = f"{where}: labelled {each.label or '-'}, answered {each.answer or '-'}"
        yield from _wrapped(verdict, f"{odds:>5}  ")
        yield from _wrapped(each.text, _INDENT)
    if len(mistakes) > SHOWN:
        yield f"and {len(mistakes) - SHOWN:,} more: --csv=FILE writes them all"


def _wrapped(text: str, start: str) -> list[str]:
    """At most three lines, of which the last may say that there is more."""
    width = terminal_width()
    lines = (
        list(broken(start + one_line(text[: 4 * width]), width, _INDENT)) if text.strip() else []
    )
    return lines if len(lines) <= 3 else [*lines[:2], f"{_INDENT}[...]"]


def named(value: Json, grade: Grade, calls: list[Call]) -> str:
    """As the user's file has it: a score's level by its name, and not by its position."""
    if grade.grader == "label_set":
        return ", ".join(value)
    if grade.type == "score" and value is not None and len(calls) == 1:
        value = calls[0].request["question"]["criteria"][int(value)] or value
    return "" if value is None else as_text(value)


def case_text(calls: list[Call]) -> str:
    request = calls[0].request if calls else {}
    if "messages" not in request:
        return as_text(request.get("state", request.get("prompt", "")))
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)
