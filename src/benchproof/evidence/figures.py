"""A manifest's `suites`, from the plan and the rows."""

import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from types import NoneType

from benchproof.masking import scrubbed
from benchproof.plain import JsonObject, encodable, storable
from benchproof.suite import Reporter, built_in_suites
from benchproof.verdicts import OUTCOMES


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
    metrics = storable(dict(report.metrics))
    for name, metric in metrics.items():
        ends = (
            [metric.get(key) for key in ("value", "low", "high")]
            if isinstance(metric, dict)
            else ()
        )
        if not (ends and "value" in metric and {*map(type, ends)} <= {int, float, NoneType}):
            raise TypeError(f'the metric {name} must be {{"value": a number or None}}: {metric!r}')
        if ends[1:].count(None) == 1:
            metrics[name] = {k: v for k, v in metric.items() if k not in ("low", "high")}
    findings = [report.findings] if isinstance(report.findings, str) else report.findings
    return metrics, [encodable(str(each)) for each in findings]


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
