"""The report of a test whose replies are graded by `assert_fields`."""

from collections.abc import Iterable

from benchproof.plain import JsonObject
from benchproof.stats.fields import accuracy, field_findings, field_metrics, read_fields
from benchproof.stats.metric import Metric
from benchproof.suite import Report


def field_accuracy(rows: Iterable[JsonObject]) -> Metric:
    return accuracy(read_fields(rows))


def field_report(rows: Iterable[JsonObject]) -> Report:
    fields = read_fields(rows)
    return Report(field_metrics(fields), field_findings(fields))
