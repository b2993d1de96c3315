"""Each suite's figures, with what its own report adds to them."""

import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from benchproof.core.json_types import Json, encodable, storable
from benchproof.core.masking import scrubbed
from benchproof.records import Figures, Metric, Remark, Row
from benchproof.suite import Reporter


def figures_of(
    rows: Iterable[Row], reporters: Mapping[str, Reporter], failed: dict[str, str] | None = None
) -> dict[str, Figures]:
    """With `failed`, to hold its traceback, a reporter that raises costs only its own figures."""
    from benchproof.stats.summary import standard_figures

    kept = defaultdict(list)

    def keeping() -> Iterator[Row]:
        for row in rows:
            if row.suite in reporters:
                kept[row.suite].append(row)
            yield row

    figures = standard_figures(keeping())
    for name, own in kept.items():
        try:
            figures[name] = _with_report(figures[name], reporters[name], own)
        except KeyboardInterrupt:
            raise
        except BaseException:
            if failed is None:
                raise
            failed[name] = scrubbed(traceback.format_exc())
    return figures


def report_faults(failed: Iterable[str]) -> list[str]:
    """Without what was raised, which may quote a case."""
    return [f"the report function of the suite {name} failed" for name in failed]


def _with_report(figures: Figures, reporter: Reporter, rows: list[Row]) -> Figures:
    report = reporter(sorted(rows, key=lambda row: row.key))
    own = {encodable(str(name)): _checked(name, m) for name, m in dict(report.metrics).items()}
    said = [report.findings] if isinstance(report.findings, str | Remark) else report.findings
    findings = list(map(Remark.of, said))
    return figures.replace(metrics=figures.metrics | own, findings=findings, has_report=True)


def _checked(name: str, given: Json) -> Metric:
    """A user's report may give a dictionary, with numpy's numbers in it."""
    metric = storable(given.to_json() if isinstance(given, Metric) else given)
    ends = ("value", "low", "high")
    has_value = isinstance(metric, dict) and "value" in metric
    if not (has_value and all(isinstance(metric.get(end), int | float | None) for end in ends)):
        raise TypeError(f'the metric {name} must be {{"value": a number or None}}, not {metric!r}')
    # Half an interval is none.
    if (metric.get("low") is None) != (metric.get("high") is None):
        metric = {key: each for key, each in metric.items() if key not in ends[1:]}
    return Metric.from_json(
        metric | {k: int(metric[k]) for k in ends if type(metric.get(k)) is bool}
    )
