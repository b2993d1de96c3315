"""One long prompt at a time: how fast it is read, and how fast a reply follows it."""

from collections import defaultdict

from benchproof.core.errors import Unsupported
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.suite import Report
from benchproof.core.terminal import table
from benchproof.graders import record_facts
from benchproof.stats.metric import Metric, Metrics
from benchproof.stats.timings import quiet, sound
from benchproof.suites.speed import prose
from benchproof.suites.speed.cases import REPLY_TOKENS, EngineCase
from benchproof.suites.speed.figures import (
    Rows,
    doubts,
    field,
    median,
    short_replies,
    shown,
    usual_figures,
)
from benchproof.suites.speed.memory import memory_in_use
from benchproof.suites.speed.rig import Rig

# With less, the server cut the prompt without saying so, and the figures are of another length.
_LEAST_SHARE_READ = 0.8
_COLUMNS = {
    "prompt_tokens": ("prompt", ",.0f"),
    "output_tokens": ("output", ",.0f"),
    "prefill_tokens_per_s": ("prefill/s", ",.1f"),
    "server_prefill_tokens_per_s": ("server's", ",.1f"),
    "decode_tokens_per_s": ("decode/s", ",.1f"),
    "server_decode_tokens_per_s": ("server's", ",.1f"),
    "ttft_p50_ms": ("first token ms", ",.0f"),
    "first_answer_p50_ms": ("first answer ms", ",.0f"),
    "memory_mib": ("RAM MiB", ",.0f"),
    "gpu_memory_mib": ("GPU MiB", ",.0f"),
}


async def measure(rig: Rig, case: EngineCase, managed_url: str | None) -> None:
    record_facts(benchmark=str(case.length), length=case.length, reply_tokens=rig.reply_tokens)
    passage = prose.passage(case.seed, await rig.pieces_for(case))
    reply = await rig.model.send(prose.request(prose.prompt(passage), REPLY_TOKENS))
    read = reply.trace.prompt_tokens
    rig.check_room(read or 0)
    if read and read < case.length * _LEAST_SHARE_READ:
        raise Unsupported(
            "context", f"the server read {read} of about {case.length} tokens: raise its context"
        )
    record_facts(**memory_in_use(rig, managed_url))
    await rig.model.look_back()


def report(rows: Rows) -> Report:
    by_length = defaultdict(list)
    for row in rows:
        if "facts" in row:
            by_length[row["facts"]["length"]].append(row)
    figures = {length: _figures(by_length[length]) for length in sorted(by_length)}
    metrics, warnings = doubts(rows)
    # The plain names stand for the shortest prompt, as a median over lengths describes none.
    shortest = min(figures, default=None)
    plain = figures[shortest] if shortest else _figures([])
    metrics |= {name: metric | {"length": shortest} for name, metric in plain.items()}
    lines = [["length", "samples", *(heading for heading, _ in _COLUMNS.values()), ""]]
    for length, own in figures.items():
        metrics |= {f"{name}_at_{length}": own[name] for name in _COLUMNS}
        cells = [shown({"value": own[name]["value"]}, s) for name, (_, s) in _COLUMNS.items()]
        refusals = {row["reason"] for row in by_length[length] if row["outcome"] == "unsupported"}
        remark = f"unsupported ({', '.join(sorted(refusals))})" if refusals else ""
        lines.append([str(length), str(own["latency_p50_ms"]["n"]), *cells, remark])
    return Report(metrics, [*table(lines), *warnings, *short_replies(rows)] if figures else [])


def _figures(rows: Rows) -> Metrics:
    calls, facts = sound(rows), [row["facts"] for row in quiet(rows)]
    timings = [call.get("extra", {}).get("server_timings", {}) for call in calls]
    return usual_figures(calls) | {
        "prompt_tokens": median(field(calls, "prompt_tokens")),
        "output_tokens": median(field(calls, "output_tokens")),
        "prefill_tokens_per_s": _rate([_prefill(call) for call in calls]),
        "decode_tokens_per_s": _rate(field(calls, "decode_tokens_per_s")),
        "server_prefill_tokens_per_s": _rate([_own(each, "prompt") for each in timings]),
        # The first token comes with the prompt. Older servers' own rate forgets that.
        "server_decode_tokens_per_s": _rate([_own(each, "predicted", 1) for each in timings]),
        "memory_mib": _most(field(facts, "memory_mib")),
        "gpu_memory_mib": _most(field(facts, "gpu_memory_mib")),
    }


def _prefill(call: JsonObject) -> float | None:
    """None where the wait for the first token holds more than the reading of the prompt."""
    thought_unseen = call.get("reasoning_tokens") and not call.get("reasoning")
    came_together = call.get("output_tokens") != 1 and "decode_tokens_per_s" not in call
    if thought_unseen or came_together or not (call.get("prompt_tokens") and call.get("ttft_ms")):
        return None
    return float((call["prompt_tokens"] - call.get("cached_tokens", 0)) / call["ttft_ms"] * 1000)


def _own(timings: JsonObject, phase: str, free: int = 0) -> float | None:
    tokens, ms = _number(timings.get(f"{phase}_n")), _number(timings.get(f"{phase}_ms"))
    return (tokens - free) / ms * 1000 if tokens > free and ms > 0 else None


def _number(value: Json) -> float:
    return value if isinstance(value, int | float) else 0


def _rate(values: list[float | None]) -> Metric:
    """Under six samples a median has no interval, so their range is given too."""
    known = [value for value in values if value is not None]
    return median(known) | {"least": min(known, default=None), "most": max(known, default=None)}


def _most(values: list[float | None]) -> Metric:
    known = [value for value in values if value is not None]
    return {"value": max(known, default=None), "n": len(known)}
