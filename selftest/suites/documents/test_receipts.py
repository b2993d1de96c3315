from random import Random

import pytest

from benchproof.core.json_types import digest
from benchproof.records import Metric
from benchproof.suites.documents import receipts
from benchproof.suites.documents.receipts.till import SHOPS, make_receipt, set_receipt
from benchproof.suites.documents.suite import DocumentsSettings
from selftest.suites.documents.playing import (
    check_nothing_collides,
    check_only_reading_scores,
    row_of,
)
from selftest.suites.documents.test_invoices import amounts_in, dates_in
from selftest.suites.reports import row_with, texts

GOLD = {"merchant": "Corner Cafe", "date": "2024-03-14", "total": 7.5}


@pytest.fixture(scope="module")
def cases():
    return receipts.load(DocumentsSettings()).cases


def timed(*seconds, answer=GOLD, call=None, **more):
    row = row_of(receipts.make_case("a receipt", GOLD, id="a", suite="receipts"), answer)
    calls = [{"latency_ms": each * 1000, **(call or {})} for each in seconds]
    return row_with(**row | {"calls": calls} | more)


def speed(*rows):
    return receipts.report(rows).metrics["seconds_per_document"]


def test_the_gold_of_the_default_seed_is_frozen(cases):
    assert len({case.images[0].sha256 for case in cases}) == 100
    assert digest([case.gold for case in cases])[:16] == "7f95f47282f692ec"


def test_only_reading_scores(cases):
    check_only_reading_scores(receipts, cases, ceiling=0.05)


def test_a_receipt_shows_its_gold_and_adds_up():
    for n in range(300):
        receipt = make_receipt(Random(n), list(SHOPS)[n % len(SHOPS)])
        sheet, height = set_receipt(receipt, receipts.TYPES[n % len(receipts.TYPES)])
        check_nothing_collides(sheet, height)
        assert sheet.words[0].text == receipt.merchant
        assert min(dates_in("\n".join(words.text for words in sheet.words))) == receipt.day
        added = 0
        for label, amount in (row for row in receipt.rows if len(row) == 2):
            if " x " in label or label in ("Sales tax", "Member saving"):
                added += amounts_in(amount).pop() * (-1 if "-" in amount else 1)
            elif label in ("TOTAL", "Total due", "Amount due"):
                assert amounts_in(amount) == {added}
        assert added == receipt.total


def test_the_speed_is_the_mean_of_all_calls_of_each_document():
    found = speed(timed(1), timed(2), timed(1, 0.5, 1.5))
    # Student's t with 2 degrees of freedom is 4.303, and the standard error is 0.577.
    assert found.to_json() == pytest.approx(
        {"value": 2, "unit": "s", "low": 0, "high": 4.484, "n": 3}, abs=0.001
    )
    assert speed(timed(2, call={"batched": True})) == Metric(value=2, unit="s", n=1)
    assert speed(timed(calls=[{"error": "too long"}, {"latency_ms": 500}]))["value"] == 0.5


@pytest.mark.parametrize(
    ("why", "odd"),
    [
        ("noisy", {"contention": {"noisy": True}}),
        ("failed", {"outcome": "error", "score": None}),
        ("failed", {"call": {"attempts": 2}}),
        ("unread", {"answer": ""}),
        ("unread", {"answer": {}}),
        ("unread", {"answer": dict.fromkeys(GOLD)}),
        ("untimed", {"call": {"extra": {"replayed": True}}}),
    ],
)
def test_what_would_mislead_is_left_out_and_counted(why, odd):
    partly_right = timed(3, answer=GOLD | {"total": 1}, contention={"noisy": False})
    report = receipts.report([timed(1), partly_right, timed(50, **odd)])
    assert report.metrics["seconds_per_document"]["value"] == 2
    assert report.metrics[f"{why}_documents"] == Metric(value=1, unit="count", n=3)
    assert "left out: 1 " in texts(report.findings)[0]
    assert texts(report.findings)[1].startswith("field accuracy")


def test_a_few_good_replies_give_no_speed():
    found = speed(timed(1), timed(0.1, answer={}))
    assert (found["value"], found["why"]) == (None, "of 2 receipts, 1 with no field right")
    assert speed(timed(outcome="unsupported"))["why"] == "no receipt was attempted"


def test_a_backend_that_is_no_model_has_no_speed(project):
    result = project.run("--suite=receipts", "--backend=oracle", "--limit=2")
    assert all(row["timed"] for row in result.rows)
    assert (result.metric("field_accuracy"), result.metric("seconds_per_document")) == (1, None)
    assert "no model" in result.suite["metrics"]["seconds_per_document"]["why"]


def test_a_model_is_timed_over_every_call_of_its_layer(project, cases):
    golds = {case.images[0].sha256: case.gold for case in cases}
    project.write(
        "reader.py",
        f"""
        import json

        class Reader:
            capabilities = {{"images": True}}

            def chat(self, messages):
                return json.dumps({golds!r}[messages[0].images[0].sha256])
        """,
    )
    result = project.run("--suite=receipts", "--backend=reader:Reader", "--layer=vote", "--limit=3")
    calls = [call for row in result.rows for call in row["calls"]]
    assert len(calls) > 3
    assert result.metric("field_accuracy") == 1
    quiet = [row for row in result.rows if not row.get("contention", {}).get("noisy")]
    spent = sum(call["latency_ms"] for row in quiet for call in row["calls"]) / 1000
    expected = pytest.approx(spent / len(quiet)) if len(quiet) > 1 else None
    assert result.metric("seconds_per_document") == expected
