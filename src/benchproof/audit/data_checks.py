"""Rows against the cases that they are about, where those are at hand."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from benchproof.audit.row_checks import exact
from benchproof.core.cases import Case, DecisionCase
from benchproof.core.chat_cases import NumberCase, TextChoiceCase
from benchproof.core.errors import BenchError
from benchproof.core.json_types import JsonObject, digest, encodable, storable
from benchproof.core.settings import RunSettings
from benchproof.core.suite import Suite, built_in_suites
from benchproof.records.calls import own_calls


@dataclass(frozen=True)
class Data:
    """One suite of a run, as it is here and now."""

    # None for a project's own tests.
    suite: Suite | None
    cases: Mapping[str, Case]
    hashes: Mapping[str, str]
    # Why it is not the very data that the run had, if it is not.
    doubt: str | None


def load_data(manifest: JsonObject, settings: RunSettings) -> dict[str, Data]:
    suites = built_in_suites()
    found = {}
    for name, stored in manifest["suites"].items():
        named = [s for s in suites if s.name == name and not s.reads_user_file]
        # With --repeats, a built-in suite times the file's cases.
        if settings.cases and not (named and settings.repeats and len(manifest["suites"]) > 1):
            suite = next(suite for suite in suites if suite.reads_user_file)
        elif named:
            suite = named[0]
        else:
            found[name] = Data(None, {}, {}, "it is not a built-in suite")
            continue
        try:
            cases = {encodable(case.id): case for case in suite.load(settings).cases}
        except BenchError as fault:
            advice = "; name the run's file and its options with --cases" if settings.cases else ""
            advice += "; name the run's documents with --documents" * bool(settings.documents)
            found[name] = Data(suite, {}, {}, f"{str(fault).splitlines()[0]}{advice}")
            continue
        hashes = {item: digest(case.content()) for item, case in cases.items()}
        is_same = digest(hashes) == stored["data_sha256"]
        found[name] = Data(suite, cases, hashes, None if is_same else "the data here differs")
    return found


def mismatches(row: JsonObject, case: Case) -> Iterator[str]:
    """For a row that has the content hash of `case`."""
    grades, calls = row.get("grades", ()), own_calls(row)
    for grade in grades:
        if not _has_gold(grade, case):
            yield f"it was graded against {grade['gold']!r}, which is not the case's answer"
    if isinstance(case, DecisionCase):
        if calls and digest(calls[0]["request"]) != digest(case.first_request().record()):
            yield "its request is not the case's"
        if case.label is not None and row["outcome"] == "measured":
            yield "the case has a label, but the row has no grade"
    has_one_call = isinstance(case, DecisionCase | NumberCase | TextChoiceCase)
    if has_one_call and row["outcome"] == "unsupported" and calls == row["calls"] != []:
        yield "it is unsupported, but the model answered it"


def regrouping(row: JsonObject, case: Case) -> Iterator[str]:
    """Groups set the intervals and tasks the macro accuracy, but neither is in an item's hash."""
    if [row.get("group"), row.get("slices", {})] != storable(
        [case.group or None, dict(case.slices)]
    ):
        yield "its group or slices are not the case's"


def _has_gold(grade: JsonObject, case: Case) -> bool:
    if grade["grader"] == "choice" and isinstance(case, DecisionCase):
        same_odds = grade.get("gold_probabilities") == (case.gold_probabilities or None)
        return bool(grade["gold"] == case.label and same_odds)
    if grade["grader"] == "option" and isinstance(case, TextChoiceCase):
        return bool(grade["gold"] == case.answer)
    if grade["grader"] == "number" and isinstance(case, NumberCase):
        stored = [exact(grade[key]) for key in ("gold", "tolerance")]
        return stored == [Fraction(str(each)) for each in (case.answer, case.tolerance)]
    return True
