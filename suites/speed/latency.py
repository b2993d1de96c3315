"""One call at a time: the cold start, and the steady state after it."""

from collections.abc import Sequence

from benchproof.graders import record_facts
from benchproof.records import Metrics, Remark, Row
from benchproof.records.attempts import Attempt
from benchproof.render.table import Table, figures
from benchproof.stats.timings import is_cached, quiet, retries, samples, sound
from benchproof.suite import Report
from benchproof.suites.speed.cases import LatencyCase, Stock
from benchproof.suites.speed.figures import (
    VERBS,
    doubtful_calls,
    median,
    shown,
    usual_figures,
    with_facts,
)
from benchproof.suites.speed.harness import Harness


async def measure(harness: Harness, case: LatencyCase) -> None:
    can = harness.model.backend.capabilities
    with harness.warming_up():
        for _ in range(case.turns - case.repeats):
            await harness.ask(case.request(can))
    for _ in range(case.repeats):
        await harness.model.settle_again()
        await harness.ask(case.request(can))
    await harness.model.look_back()
    record_facts(benchmark=case.name, same_prompt=not isinstance(case.work, Stock))
    if start := harness.cold_start:
        first_call_ms = _first_call_ms(start.first_row or harness.attempt)
        record_facts(open_ms=round(start.open_ms, 3), first_call_ms=first_call_ms)


def _first_call_ms(case: Row | Attempt) -> float | None:
    """None unless the model had that call to itself."""
    call, is_busy = case.calls[0], case.contention and case.contention.noisy
    is_alone = call.concurrency == 1 and not (call.batched or is_busy)
    return call.latency_ms if is_alone and not retries(call) else None


def report(rows: Sequence[Row]) -> Report:
    measured = [row for row in rows if row.outcome == "measured"]
    by_kind = {
        kind: usual_figures([call for call in sound(rows) if call.verb == verb])
        for kind, verb in VERBS.items()
        if any(call.verb == verb for call in samples(measured))
    }
    counts, remarks = doubtful_calls(rows)
    # The two kinds take such different times that a percentile of both would describe neither.
    metrics = by_kind.get("chat", usual_figures([])) | _cold_start(rows)
    table = Table(["", *figures("samples", "p50 ms (95% interval)", "p95 ms (95% interval)")])
    for kind, found in by_kind.items():
        latency = {name: found[name] for name in ("latency_p50_ms", "latency_p95_ms")}
        metrics |= {f"{kind}_{name}": metric for name, metric in latency.items()}
        if not table.rows:
            metrics |= with_facts(latency, of=kind)
        table.add(kind, found["latency_p50_ms"].n, *map(shown, latency.values()))
    if not measured:
        return Report(metrics | counts)
    if cached := list(filter(is_cached, samples(quiet(rows)))):
        metrics["cached_latency_p50_ms"] = p50 = median(call.latency_ms for call in cached)
        remarks.append(Remark(f"from the cache, p50 was {shown(p50)} ms"))
    if counts["cache_unknown_calls"].value and measured[0].facts["same_prompt"]:
        text = "these prompts are repeated, so a prompt cache MAY have been timed"
        remarks.append(Remark.warning(text, "repeated prompts"))
    opening, first = shown(metrics["open_ms"], ",.0f"), shown(metrics["first_call_ms"])
    cold = f"cold start, in ms: opening {opening}, first call {first}"
    return Report(metrics | counts, [*table.lines(), cold, *remarks])


def _cold_start(rows: Sequence[Row]) -> Metrics:
    """The rows of one process all tell of the same start; a resumed run has had several."""
    facts = [row.facts for row in quiet(rows) if "open_ms" in row.facts]
    starts = {each["open_ms"]: each.get("first_call_ms") for each in facts}
    # Each start began with another case, and a decision's time says nothing of a reply's.
    first_calls = list(starts.values()) if len(starts) == 1 else []
    return {"open_ms": median(starts), "first_call_ms": median(first_calls)}
