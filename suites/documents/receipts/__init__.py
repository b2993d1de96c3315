"""How long a small document takes: receipts in images, one after another."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence

from benchproof.core.extraction import Field
from benchproof.records import Call, Metric, Remark, Row
from benchproof.stats.intervals import t_95
from benchproof.stats.rows import GRADED
from benchproof.stats.timings import is_noisy, retries
from benchproof.suite import Loaded, Report
from benchproof.suites.documents.case import DocumentCase, item_rng
from benchproof.suites.documents.figures import field_report
from benchproof.suites.documents.forms import Form
from benchproof.suites.documents.pictures.cache import cached_image, pixel_facts
from benchproof.suites.documents.pictures.wear import random_wear
from benchproof.suites.documents.receipts.till import (
    RETURN_WITHIN,
    SHOPS,
    draw_receipt,
    make_receipt,
)
from benchproof.suites.documents.scanned_invoices.sheet import Type
from benchproof.suites.documents.suite import DocumentsSettings

NAME = "receipts"
SIZE = 100
TYPES = (Type("mono", 16), Type("mono", 17), Type("mono", 16, bold=True), Type("sans", 17))
FIELDS = (
    Field("merchant", "text", "The shop's name, in full"),
    Field("date", "date", "The day of the purchase"),
    Field("total", "amount", "What the purchase cost, with tax"),
)
FORM = Form("receipt", FIELDS, "Extract its fields.")
make_case = FORM.make_case
# Why a row's time is left out. The first that applies is counted.
_LEFT_OUT = {
    "failed": "with a failed or retried call",
    "untimed": "not timed (no model, or replayed)",
    "unread": "with no field right",
    "noisy": "timed on a busy machine",
}


def load(settings: DocumentsSettings) -> Loaded:
    cases = [_case(settings, n) for n in range(SIZE * settings.documents_size)]
    return Loaded(cases, facts=pixel_facts(cases))


def _case(settings: DocumentsSettings, n: int) -> DocumentCase:
    rng, shop = item_rng(settings, NAME, n), list(SHOPS)[n % len(SHOPS)]
    receipt = make_receipt(rng, shop)
    return make_case(
        [cached_image(draw_receipt, receipt, rng.choice(TYPES), random_wear(rng))],
        receipt.gold(),
        id=f"{NAME}-{n:03}",
        suite=NAME,
        slices={"task": shop.lower()},
        slips=[{"date": str(receipt.day + RETURN_WITHIN)}],
    )


def report(rows: Sequence[Row]) -> Report:
    """The mean time of the documents that were answered, over all the calls that each one took."""
    asked = [row for row in rows if row.outcome != "unsupported"]
    seconds = [_seconds(row) for row in asked if not _fault(row)]
    counts = Counter(map(_fault, asked))
    left_out = ", ".join(f"{counts[key]} {why}" for key, why in _LEFT_OUT.items() if counts[key])
    # A few that went well must not speak for a run that mostly did not.
    if 2 * len(seconds) <= len(asked):
        why = f"of {len(asked)} receipts, {left_out}" if asked else "no receipt was attempted"
        speed = Metric.of(value=None, unit="s", n=len(seconds), why=why)
        finding = Remark(f"speed not measured: {why}", "not valid")
    else:
        speed = _mean(seconds)
        finding = Remark(
            f"{speed.value:.2f} s a document over {len(seconds)} "
            f"(median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s)"
            + (f"; left out: {left_out}" if left_out else "")
        )
    lost = {
        f"{k}_documents": Metric(value=counts[k], unit="count", n=len(asked)) for k in _LEFT_OUT
    }
    fields = field_report(rows)
    metrics = {"seconds_per_document": speed, **lost, **fields.metrics}
    return Report(metrics, [finding, *fields.findings])


def _answered(row: Row) -> list[Call]:
    """A graded row may hold a call that was refused, if a layer found a way round it."""
    return [call for call in row.calls if call.error is None]


def _seconds(row: Row) -> float:
    """A timed case's calls take turns, so even a backend that batches had one at a time."""
    return math.fsum(call.latency_ms or 0 for call in _answered(row)) / 1000


def _fault(row: Row) -> str | None:
    calls = _answered(row)
    # A retry's time holds the wait before it.
    if row.outcome not in GRADED or any(retries(call) > 0 for call in calls):
        return "failed"
    if not calls or any(c.latency_ms is None or (c.extra or {}).get("replayed") for c in calls):
        return "untimed"
    # An empty or constant reply comes quickly, and is no document read.
    if not row.score:
        return "unread"
    return "noisy" if is_noisy(row) else None


def _mean(seconds: Sequence[float]) -> Metric:
    n, mean = len(seconds), statistics.fmean(seconds)
    if n == 1:
        return Metric(value=mean, unit="s", n=n)
    reach = t_95(n - 1) * statistics.stdev(seconds) / math.sqrt(n)
    return Metric(value=mean, unit="s", low=max(mean - reach, 0), high=mean + reach, n=n)
