"""Rows against the cases that they are about, where those are at hand."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from benchproof import registry
from benchproof.audit.row_checks import exact
from benchproof.core.cases import Case, DecisionCase, LabelSetCase
from benchproof.core.chat_cases import NumberCase, TextChoiceCase
from benchproof.core.errors import BenchError
from benchproof.core.json_types import digest, encodable, storable
from benchproof.core.settings import RunSettings
from benchproof.records import Grade, Manifest, Row
from benchproof.suite import Suite


@dataclass(frozen=True)
class SuiteData:
    """One suite of a run, as it is here and now."""

    # None for a project's own tests.
    suite: Suite | None
    cases: Mapping[str, Case]
    hashes: Mapping[str, str]
    # Why it is not the very data that the run had, if it is not.
    doubt: str | None


def load_data(name: str, manifest: Manifest, settings: RunSettings) -> SuiteData:
    installed = registry.suites([name])
    suite = next((s for s in installed if s.name == name and not s.reads_user_file), None)
    # A file's suite has the file's name. Any other beside it times the same cases.
    if settings.cases and not (suite and len(manifest.suites) > 1):
        suite = next(each for each in installed if each.reads_user_file)
    if suite is None:
        return SuiteData(None, {}, {}, "it is not an installed suite")
    try:
        loaded = suite.load(settings)
    except BenchError as fault:
        own = settings.own_data
        advice = f"; name the run's files and their options with --{own}" if own else ""
        return SuiteData(suite, {}, {}, f"{str(fault).splitlines()[0]}{advice}")
    if storable(loaded.facts.get("shots")) != manifest.suites[name].facts.get("shots"):
        return SuiteData(suite, {}, {}, "the shots here differ")
    cases = {encodable(case.id): case for case in loaded.cases}
    hashes = {item: digest(case.content()) for item, case in cases.items()}
    is_same = digest(hashes) == manifest.suites[name].data_sha256
    return SuiteData(suite, cases, hashes, None if is_same else "the data here differs")


def mismatches(row: Row, case: Case) -> Iterator[str]:
    """For a row that has the content hash of `case`."""
    grades, calls = row.grades, row.own_calls
    for grade in grades:
        if not _has_gold(grade, case):
            yield f"it was graded against {grade.gold!r}, which is not the case's answer"
    if isinstance(case, DecisionCase):
        if calls and digest(calls[0].request) != digest(case.first_request().record()):
            yield "its request is not the case's"
        if case.label is not None and row.outcome == "measured":
            yield "the case has a label, but the row has no grade"
    has_one_call = isinstance(case, DecisionCase | NumberCase | TextChoiceCase)
    if has_one_call and row.outcome == "unsupported" and calls == row.calls != []:
        yield "it is unsupported, but the model answered it"


def regrouping(row: Row, case: Case) -> Iterator[str]:
    """Groups set the intervals and tasks the macro accuracy, but neither is in an item's hash."""
    slices = {name: str(value) for name, value in case.slices.items() if value is not None}
    if [row.group, row.slices] != storable([str(case.group) if case.group else None, slices]):
        yield "its group or slices are not the case's"


def _has_gold(grade: Grade, case: Case) -> bool:
    if grade.grader == "choice" and isinstance(case, DecisionCase):
        same_odds = grade.gold_probabilities == (case.gold_probabilities or None)
        return bool(grade.gold == case.label and same_odds)
    if grade.grader == "label_set" and isinstance(case, LabelSetCase):
        return bool(grade.gold == [*case.labels])
    if grade.grader == "option" and isinstance(case, TextChoiceCase):
        return bool(grade.gold == case.answer)
    if grade.grader == "number" and isinstance(case, NumberCase):
        stored = [exact(grade.gold), exact(grade.facts["tolerance"])]
        return stored == [Fraction(str(each)) for each in (case.answer, case.tolerance)]
    return True
