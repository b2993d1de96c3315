"""The report of a test whose replies are graded by `assert_fields`."""

from collections.abc import Iterable

from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Report
from benchproof.stats.fields import accuracy, field_findings, field_metrics, read_fields
from benchproof.stats.metric import Metric


def field_accuracy(rows: Iterable[JsonObject]) -> Metric:
    return accuracy(read_fields(rows))


def field_report(rows: Iterable[JsonObject]) -> Report:
    fields = read_fields(rows)
    return Report(field_metrics(fields), field_findings(fields))
