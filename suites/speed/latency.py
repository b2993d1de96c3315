"""One call at a time: the cold start, and the steady state after it."""

from benchproof.core.json_types import JsonObject
from benchproof.core.suite import Report
from benchproof.core.terminal import table
from benchproof.graders import record_facts
from benchproof.stats.metric import Metrics
from benchproof.stats.timings import is_cached, is_noisy, quiet, retries, samples, sound
from benchproof.suites.speed.cases import LatencyCase, Stock
from benchproof.suites.speed.figures import Rows, doubts, field, median, shown, usual_figures
from benchproof.suites.speed.rig import Rig

_KINDS = {"decision": "decide", "chat": "chat"}


async def measure(rig: Rig, case: LatencyCase) -> None:
    can = rig.model.backend.capabilities
    with rig.warming_up():
        for _ in range(case.turns - case.repeats):
            await rig.ask(case.request(can))
    for _ in range(case.repeats):
        await rig.model.settle_again()
        await rig.ask(case.request(can))
    await rig.model.look_back()
    record_facts(benchmark=case.name, same_prompt=not isinstance(case.work, Stock))
    if start := rig.cold_start:
        own = {"calls": rig.attempt.calls, "contention": rig.attempt.contention or {}}
        first_call_ms = _first_call_ms(start.first_row or own)
        record_facts(open_ms=round(start.open_ms, 3), first_call_ms=first_call_ms)


def _first_call_ms(row: JsonObject) -> float | None:
    """None unless the model had that call to itself."""
    call = row["calls"][0]
    is_alone = call.get("concurrency") == 1 and not (call.get("batched") or is_noisy(row))
    return call.get("latency_ms") if is_alone and not retries(call) else None


def report(rows: Rows) -> Report:
    calls, measured = sound(rows), [row for row in rows if row["outcome"] == "measured"]
    kinds = [kind for kind, verb in _KINDS.items() if _of(samples(measured), verb)]
    by_kind = {kind: usual_figures(_of(calls, _KINDS[kind])) for kind in kinds}
    # The two kinds take such different times that a percentile of both would describe neither.
    metrics = by_kind.get("chat", usual_figures([])) | _cold_start(rows)
    lines = [["", "samples", "p50 ms (95% interval)", "p95 ms (95% interval)", ""]]
    for kind, figures in by_kind.items():
        p50, p95 = figures["latency_p50_ms"], figures["latency_p95_ms"]
        metrics = metrics | {f"{kind}_latency_p50_ms": p50, f"{kind}_latency_p95_ms": p95}
        if kind == kinds[0]:
            metrics |= {"latency_p50_ms": p50 | {"of": kind}, "latency_p95_ms": p95 | {"of": kind}}
        lines.append([kind, str(p50["n"]), shown(p50), shown(p95), ""])
    counts, warnings = doubts(rows)
    if not measured:
        return Report(metrics | counts)
    if cached := list(filter(is_cached, samples(quiet(rows)))):
        metrics["cached_latency_p50_ms"] = median(field(cached, "latency_ms"))
        warnings.append(f"from the cache, p50 was {shown(metrics['cached_latency_p50_ms'])} ms")
    if counts["cache_unknown_calls"]["value"] and measured[0]["facts"]["same_prompt"]:
        warnings.append("these prompts are repeated, so a prompt cache MAY have been timed")
    opening, first = shown(metrics["open_ms"], ",.0f"), shown(metrics["first_call_ms"])
    cold = f"cold start, in ms: opening {opening}, first call {first}"
    return Report(metrics | counts, [*table(lines), cold, *warnings])


def _of(calls: Rows, verb: str) -> Rows:
    return [call for call in calls if call["verb"] == verb]


def _cold_start(rows: Rows) -> Metrics:
    """The rows of one process all tell of the same start; a resumed run has had several."""
    facts = [row["facts"] for row in quiet(rows) if "open_ms" in row["facts"]]
    starts = [*{each["open_ms"]: each for each in facts}.values()]
    # Each start began with another case, and a decision's time says nothing of a reply's.
    first_calls = field(starts, "first_call_ms") if len(starts) == 1 else []
    return {"open_ms": median(field(starts, "open_ms")), "first_call_ms": median(first_calls)}
