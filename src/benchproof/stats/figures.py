"""A manifest's `suites`, from the plan and the rows."""

import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from benchproof.core.json_types import Json, JsonObject, encodable, storable
from benchproof.core.masking import scrubbed
from benchproof.core.suite import Reporter, built_in_suites
from benchproof.core.verdicts import OUTCOMES


@cache
def built_in_reporters() -> Mapping[str, Reporter]:
    return {suite.name: suite.report for suite in built_in_suites() if suite.report}


def figures_of(
    rows: Iterable[JsonObject],
    reporters: Mapping[str, Reporter],
    failed: dict[str, str] | None = None,
) -> JsonObject:
    """Each suite's counts and metrics, with those of its own where it has a reporter.

    Given `failed`, a reporter that raises costs only its own figures, and its traceback goes there.
    """
    from benchproof.stats import summarize

    kept = defaultdict(list)

    def keeping() -> Iterator[JsonObject]:
        for row in rows:
            if row["suite"] in reporters:
                kept[row["suite"]].append(row)
            yield row

    figures = summarize(keeping())
    for name, own in kept.items():
        try:
            metrics, findings = _own_figures(reporters[name], own)
        except KeyboardInterrupt:
            raise
        except BaseException:
            if failed is None:
                raise
            failed[name] = scrubbed(traceback.format_exc())
        else:
            figures[name]["metrics"] |= metrics
            figures[name]["findings"] = findings
    return figures


def report_faults(failed: Iterable[str]) -> list[str]:
    """Without what was raised, which may quote a case."""
    return [f"the report function of the suite {name} failed" for name in failed]


def _own_figures(reporter: Reporter, rows: list[JsonObject]) -> tuple[JsonObject, list[str]]:
    report = reporter(sorted(rows, key=lambda row: (row["id"], row["sample"])))
    metrics = {name: _checked(name, each) for name, each in storable(dict(report.metrics)).items()}
    findings = [report.findings] if isinstance(report.findings, str) else report.findings
    return metrics, [encodable(str(each)) for each in findings]


def _checked(name: str, metric: Json) -> JsonObject:
    ends = ("value", "low", "high")
    has_value = isinstance(metric, dict) and "value" in metric
    if not (has_value and all(isinstance(metric.get(end), int | float | None) for end in ends)):
        raise TypeError(f'the metric {name} must be {{"value": a number or None}}, not {metric!r}')
    # Half an interval is none.
    if (metric.get("low") is None) != (metric.get("high") is None):
        metric = {key: each for key, each in metric.items() if key not in ends[1:]}
    return {k: int(v) if k in ends and isinstance(v, bool) else v for k, v in metric.items()}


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
