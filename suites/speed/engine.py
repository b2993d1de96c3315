"""One long prompt at a time: how fast it is read, and how fast a reply follows it."""

from collections.abc import Iterable, Sequence

from benchproof.core.errors import Unsupported
from benchproof.core.json_types import Json, JsonObject
from benchproof.graders import record_facts
from benchproof.records import Call, Metric, Metrics, Row
from benchproof.render.table import Figures, Table
from benchproof.stats.timings import quiet, sound
from benchproof.suite import Report
from benchproof.suites.speed import prose
from benchproof.suites.speed.cases import REPLY_TOKENS, EngineCase
from benchproof.suites.speed.figures import (
    by_level,
    doubtful_calls,
    median,
    short_replies,
    usual_figures,
    with_facts,
)
from benchproof.suites.speed.harness import Harness
from benchproof.suites.speed.memory import memory_in_use

# With less, the server cut the prompt without saying so, and the figures are of another length.
_LEAST_SHARE_READ = 0.8
_COLUMNS = {
    "prompt_tokens": Figures("prompt", ",.0f"),
    "output_tokens": Figures("output", ",.0f"),
    "prefill_tokens_per_s": Figures("prefill/s", ",.1f"),
    "server_prefill_tokens_per_s": Figures("server's", ",.1f"),
    "decode_tokens_per_s": Figures("decode/s", ",.1f"),
    "server_decode_tokens_per_s": Figures("server's", ",.1f"),
    "ttft_p50_ms": Figures("first token ms", ",.0f"),
    "first_answer_p50_ms": Figures("first answer ms", ",.0f"),
    "memory_mib": Figures("RAM MiB", ",.0f"),
    "gpu_memory_mib": Figures("GPU MiB", ",.0f"),
}


async def measure(harness: Harness, case: EngineCase, managed_url: str | None) -> None:
    record_facts(benchmark=str(case.length), length=case.length, reply_tokens=harness.reply_tokens)
    passage = prose.passage(case.seed, await harness.pieces_for(case))
    reply = await harness.model.send(prose.request(prose.prompt(passage), REPLY_TOKENS))
    read = reply.trace.prompt_tokens
    harness.check_room(read or 0)
    if read and read < case.length * _LEAST_SHARE_READ:
        raise Unsupported(
            "context", f"the server read {read} of about {case.length} tokens: raise its context"
        )
    record_facts(**memory_in_use(harness, managed_url))
    await harness.model.look_back()


def report(rows: Sequence[Row]) -> Report:
    lengths = by_level(rows)
    metrics, remarks = doubtful_calls(rows)
    # The plain names stand for the shortest prompt, as a median over lengths describes none.
    shortest = min(lengths, default=None)
    metrics |= with_facts(_figures(lengths[shortest] if shortest else []), length=shortest)
    table = Table(["length", Figures("samples"), *_COLUMNS.values(), ""])
    for length, own in lengths.items():
        found = _figures(own)
        metrics |= {f"{name}_at_{length}": found[name] for name in _COLUMNS}
        refusals = sorted({row.reason or "" for row in own if row.outcome == "unsupported"})
        remark = f"unsupported ({', '.join(refusals)})" if refusals else ""
        table.add(length, found["latency_p50_ms"].n, *(found[n].value for n in _COLUMNS), remark)
    return Report(metrics, [*table.lines(), *remarks, *short_replies(rows)] if lengths else [])


def _figures(rows: Sequence[Row]) -> Metrics:
    calls = sound(rows)
    timings = [(call.extra or {}).get("server_timings", {}) for call in calls]
    return usual_figures(calls) | {
        "prompt_tokens": median((call.prompt_tokens for call in calls), "tokens"),
        "output_tokens": median((call.output_tokens for call in calls), "tokens"),
        "prefill_tokens_per_s": _rate(map(_prefill, calls)),
        "decode_tokens_per_s": _rate(call.decode_tokens_per_s for call in calls),
        "server_prefill_tokens_per_s": _rate(_servers_rate(each, "prompt") for each in timings),
        # The first token comes with the prompt. Older servers' own rate forgets that.
        "server_decode_tokens_per_s": _rate(
            _servers_rate(each, "predicted", 1) for each in timings
        ),
        **{name: _most(quiet(rows), name) for name in ("memory_mib", "gpu_memory_mib")},
    }


def _prefill(call: Call) -> float | None:
    """None where the wait for the first token holds more than the reading of the prompt."""
    thought_unseen = call.reasoning_tokens and not call.reasoning
    came_together = call.output_tokens != 1 and call.decode_tokens_per_s is None
    if thought_unseen or came_together or not (call.prompt_tokens and call.ttft_ms):
        return None
    return (call.prompt_tokens - (call.cached_tokens or 0)) / call.ttft_ms * 1000


def _servers_rate(timings: JsonObject, phase: str, free: int = 0) -> float | None:
    tokens, ms = _number(timings.get(f"{phase}_n")), _number(timings.get(f"{phase}_ms"))
    return (tokens - free) / ms * 1000 if tokens > free and ms > 0 else None


def _number(value: Json) -> float:
    return value if isinstance(value, int | float) else 0


def _rate(values: Iterable[float | None]) -> Metric:
    """Under six samples a median has no interval, so their range is given too."""
    known = [value for value in values if value is not None]
    rate = median(known, "tokens/s")
    ends = {"least": min(known, default=None), "most": max(known, default=None)}
    return rate.replace(facts=rate.facts | ends)


def _most(rows: Sequence[Row], reading: str) -> Metric:
    known = [row.facts[reading] for row in rows if row.facts.get(reading) is not None]
    return Metric(value=max(known, default=None), unit="MiB", n=len(known))
