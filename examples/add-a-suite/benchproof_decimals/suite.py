"""The suite: its cases, which come from the run's seed, and a metric of its own."""

from random import Random

from benchproof import DecisionCase, Question
from benchproof.suite import Loaded, Report, Suite


def load(settings):
    draw = Random(settings.seed)
    cases = []
    for whole in range(40):
        pair = [f"{whole}.{draw.randint(1, 9)}", f"{whole}.{draw.randint(1, 8)}5"]
        draw.shuffle(pair)
        case = DecisionCase(
            id=f"pair-{whole}",
            suite="decimals",
            state=" or ".join(pair),
            question=Question.choice("Which number is larger?", pair),
            label=max(pair, key=float),
        )
        cases.append(case)
    return Loaded(cases)


def report(rows):
    """A model may take the number with more digits for the larger one."""
    grades = [grade for row in rows for grade in row.grades]
    fooled = sum(len(grade.answer or "") > len(grade.gold) for grade in grades)
    return Report(
        {"fooled": {"value": fooled if grades else None}},
        [f"fooled by more digits in {fooled} of {len(grades)} cases"],
    )


DECIMALS = Suite(name="decimals", about="the larger of two decimals", load=load, report=report)
SUITES = (DECIMALS,)
