"""The suite: its cases, a metric of its own, and the test that asks and grades."""

from pathlib import Path

import pytest

from benchproof import load_cases
from benchproof.graders import assert_choice
from benchproof.suite import Loaded, Report, Suite


def load(settings):
    path = Path(__file__).with_name("tickets.csv")
    cases = load_cases(path, suite="routing", question="Which team should handle this ticket?")
    return Loaded(cases, notes=("model-labelled",))


def report(rows):
    """A security ticket in the wrong queue costs more than any other mistake."""
    grades = [grade for row in rows for grade in row.get("grades", [])]
    urgent = [grade["correct"] for grade in grades if grade["gold"] == "security"]
    missed = {"value": urgent.count(False) if urgent else None, "n": len(urgent)}
    finding = f"{sum(urgent)} of {len(urgent)} security tickets reached their team"
    return Report({"security_missed": missed}, [finding])


ROUTING = Suite(name="routing", about="support tickets, by team", load=load, report=report)


@pytest.mark.scored
@pytest.mark.cases(ROUTING)
async def test_routing(bench_model, case):
    assert_choice(await bench_model.decide(case.state, case.question), case.label)
