"""A threshold goes by a metric's unit, and never by its name."""

import pytest

from benchproof.records import Metric
from benchproof.suite import Report
from selftest.gates.judged import gates, thresholds
from selftest.stats.builders import row


def judged(folder, metric, **bar):
    reporters = {"s": lambda rows: Report({"token_rate": metric})}
    bars = thresholds({"metric": "token_rate"} | bar)
    return gates(folder, [row(0)], reporters=reporters, thresholds=bars)[0]


def test_a_rate_with_no_unit_is_a_plain_number(tmp_path):
    gate = judged(tmp_path, {"value": 42, "n": 1}, min=40)
    assert (gate["verdict"], gate["summary"]) == ("pass", "42 against a floor of 40")


@pytest.mark.parametrize("metric", [Metric(value=0.9, unit="share"), {"value": 1, "unit": "0-1"}])
def test_a_percentage_is_no_ceiling_on_a_share(tmp_path, metric):
    gate = judged(tmp_path, metric, max=85)
    assert (gate["verdict"], "85% is written 0.85" in gate["summary"]) == ("invalid", True)
    assert judged(tmp_path, metric, max=0.85)["verdict"] == "fail"


@pytest.mark.parametrize(("unit", "verdict"), [("share", "pass"), ("dollars", "invalid")])
def test_only_a_share_is_pooled(tmp_path, unit, verdict):
    metric = Metric(value=0.5, unit=unit, n=1)
    assert judged(tmp_path, metric, min=0.1, pooled=["s"])["verdict"] == verdict
