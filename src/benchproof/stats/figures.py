"""Each suite's figures, with what its own report adds to them."""

import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import cast

from benchproof import registry
from benchproof.core.json_types import Json, encodable, storable
from benchproof.core.masking import scrubbed
from benchproof.records import Figures, Metric, Metrics, Remark, Row
from benchproof.records.record import RecordDict
from benchproof.stats.rows import attempted
from benchproof.suite import Report, Reporter, Suite

# Among a metric's facts: it counts every case of one slice or gold label, as a recall does.
OF_A_KIND = "of_a_kind"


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
    rows.sort(key=lambda row: row.key)
    own, whole = _metrics(report := _report(reporter, rows)), []
    kinds = _kinds(rows, {metric.n for metric in own.values()})
    for kind in kinds:
        # An `n` may equal a kind's size by chance. Then the report finds fewer in that kind alone.
        with suppress(Exception):
            alone = _metrics(_report(reporter, kind))
            whole += [k for k in own.keys() & alone if own[k].n == alone[k].n == len(kind)]
    for name in whole:
        own[name].facts[OF_A_KIND] = True
    if kinds:
        # What a report writes to a file of its own must be of all the rows.
        _report(reporter, rows)
    said = [report.findings] if isinstance(report.findings, str | Remark) else report.findings
    findings = list(map(Remark.of, said))
    return figures.replace(metrics=figures.metrics | own, findings=findings, has_report=True)


def _report(reporter: Reporter, rows: list[Row]) -> Report:
    """A user's report may treat rows as dictionaries. Ours read fields, and are spared the copy."""
    is_ours = str(getattr(reporter, "func", reporter).__module__).startswith("benchproof.")
    return reporter(rows if is_ours else cast(list[Row], list(map(RecordDict, rows))))


def _kinds(rows: list[Row], sizes: set[int | None]) -> list[list[Row]]:
    """The rows of each gold label and slice, and one for each of its cases, if of such a size."""
    # A suite with a `left_out` says for itself what its metrics cover.
    installed = (suite for suite in registry.suites() if suite.name == rows[0].suite)
    if any(suite.left_out is not Suite.left_out for suite in installed):
        return []
    kinds: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in (counted := attempted(rows)):
        labels = [(str(grade.gold),) for grade in row.grades if grade.options]
        for kind in {(), *labels, *row.slices.items()}:
            kinds[kind].append(row)
    firsts = ([*{row.id: row for row in kind}.values()] for kind in kinds.values())
    found = {tuple(row.key for row in kind): kind for kind in (*kinds.values(), *firsts)}
    return [kind for kind in found.values() if len(kind) in sizes - {len(counted)}]


def _metrics(report: Report) -> Metrics:
    return {encodable(str(name)): _checked(name, m) for name, m in dict(report.metrics).items()}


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
