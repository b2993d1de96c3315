"""A manifest's `suites`, from the plan and the rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from benchproof.plain import JsonObject
from benchproof.suite import Reporter, built_in_suites
from benchproof.verdicts import OUTCOMES


@cache
def built_in_reporters() -> Mapping[str, Reporter]:
    return {suite.name: suite.report for suite in built_in_suites() if suite.report}


def figures_of(rows: Iterable[JsonObject], reporters: Mapping[str, Reporter]) -> JsonObject:
    """Each suite's counts and metrics, with those of its own where it has a reporter."""
    from benchproof.stats import summarize

    kept = defaultdict(list)

    def keeping() -> Iterator[JsonObject]:
        for row in rows:
            if row["suite"] in reporters:
                kept[row["suite"]].append(row)
            yield row

    figures = summarize(keeping())
    for name, own in kept.items():
        report = reporters[name](sorted(own, key=lambda row: (row["id"], row["sample"])))
        figures[name]["metrics"] |= report.metrics
        figures[name]["findings"] = list(report.findings)
    return figures


def with_figures(plans: JsonObject, figures: JsonObject) -> JsonObject:
    """What was planned for each suite, and what its rows came to."""
    nothing = {
        "counts": dict.fromkeys(("total", *OUTCOMES), 0),
        "metrics": {"accuracy": {"value": None}},
    }
    suites = {}
    for name, plan in plans.items():
        result = figures.get(name, nothing)
        suites[name] = plan | {"partial": result["counts"]["total"] < plan["available"]} | result
    return suites
