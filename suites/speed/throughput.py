"""Many clients at once, each sending its next request as soon as it has a reply."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Iterable

from benchproof.core.chat import ChatRequest
from benchproof.core.errors import BackendDown, CallFailed
from benchproof.core.json_types import JsonObject, derive_seed
from benchproof.core.pricing import PRICES
from benchproof.core.settings import ModelSettings
from benchproof.core.suite import Report
from benchproof.core.terminal import table
from benchproof.graders import record_facts
from benchproof.stats.metric import Metric, Metrics
from benchproof.stats.timings import is_cached, is_noisy, quiet, retries, samples, sound
from benchproof.suites.speed import prose
from benchproof.suites.speed.cases import REPLY_TOKENS, SweepCase
from benchproof.suites.speed.figures import (
    Rows,
    doubts,
    median,
    p95,
    short_replies,
    shown,
    usual_figures,
)
from benchproof.suites.speed.rig import WARM_UP_REPLY_TOKENS, Rig

_TURNS_TO_SEND = 8
_COLUMNS = {
    "output_tokens_per_s": ("output/s", ",.1f"),
    "total_tokens_per_s": ("total/s", ",.1f"),
    "ttft_p50_ms": ("first token p50 ms", ",.0f"),
    "ttft_p95_ms": ("p95 ms", ",.0f"),
    "errors": ("errors", "d"),
    "dollars_per_million_tokens": ("$ a million", ".4f"),
}


async def measure(rig: Rig, case: SweepCase) -> None:
    record_facts(
        benchmark=case.id,
        clients=case.at_once,
        reply_tokens=rig.reply_tokens,
        slots=_slots(rig),
        prices={name: getattr(rig.settings, name) for name in PRICES},
    )
    size = await rig.pieces_for(case)
    # This opens every connection, and shows the server a batch of the size to come.
    with rig.warming_up():
        greetings = [
            prose.request(prose.prompt(), WARM_UP_REPLY_TOKENS) for _ in range(case.at_once)
        ]
        await _send_all(rig, greetings, case.at_once)
    passages = (prose.passage(derive_seed(case.seed, n), size) for n in range(case.turns))
    requests = [prose.request(prose.prompt(each), REPLY_TOKENS) for each in passages]
    started = time.perf_counter()
    await _send_all(rig, requests, case.at_once)
    record_facts(seconds=round(time.perf_counter() - started, 6))
    await rig.model.look_back()


async def _send_all(rig: Rig, requests: Iterable[ChatRequest], clients: int) -> None:
    waiting = iter(requests)

    async def client() -> None:
        for request in waiting:
            try:
                await rig.model.send(request)
            except BackendDown:
                raise
            except CallFailed:
                # It is in the row, which it makes an error. Going on shows how many fail.
                continue

    async with asyncio.TaskGroup() as group:
        for _ in range(clients):
            group.create_task(client())
            # Else the clocks of all would run while this process sends the first. A backend that
            # batches must get them all together.
            for _ in range(0 if rig.model.backend.batches else _TURNS_TO_SEND):
                await asyncio.sleep(0)


def _slots(rig: Rig) -> int | None:
    backend = rig.model.backend
    slots: int | None = ((backend.server or {}).get("observed", {}) | backend.observed()).get(
        "slots"
    )
    return slots


def report(rows: Rows) -> Report:
    levels = defaultdict(list)
    for row in rows:
        if "facts" in row and row["outcome"] != "unsupported":
            levels[row["facts"]["clients"]].append(row)
    fewest = min(levels, default=1)
    # The table counts retries, and a burst keeps them.
    metrics, warnings = doubts(rows, unsaid="retried_calls")
    metrics |= usual_figures(sound(levels.get(fewest, [])), fewest)
    lines = [["at once", "requests", *(heading for heading, _ in _COLUMNS.values()), ""]]
    for clients, own in sorted(levels.items()):
        figures = _figures(own)
        for name, metric in figures.items():
            metrics[f"{name}_at_{clients}"] = metric | {"concurrency": clients}
        slots = own[0]["facts"]["slots"] or clients
        remarks = [figures["total_tokens_per_s"].get("why")]
        remarks += [f"queued, as the server has {slots} slots"] * (slots < clients)
        cells = [shown(figures[name], style) for name, (_, style) in _COLUMNS.items()]
        remark = "; ".join(filter(None, remarks))
        lines.append([str(clients), str(len(samples(own))), *cells, remark])
    return Report(metrics, [*table(lines), *warnings, *short_replies(rows)] if levels else [])


def _figures(rows: Rows) -> Metrics:
    """A burst counts whole or not at all: its requests share the machine."""
    calls = [call for row in rows for call in row["calls"]]
    failed, retried = sum("error" in call for call in calls), sum(map(retries, calls))
    errors = {"value": failed + retried, "failed": failed, "retried": retried, "n": len(calls)}
    used = quiet(rows)
    timed, why = samples(used), _why_no_rate(rows)
    # A request that had to be sent again waited longer than its last try shows.
    waits = [math.inf if retries(call) else call.get("ttft_ms") for call in timed]
    is_skewed = any(row["outcome"] == "error" for row in rows) or any(map(is_cached, timed))
    waits = [] if is_skewed else waits
    figures = {"ttft_p50_ms": median(waits), "ttft_p95_ms": p95(waits), "errors": errors}
    if why:
        names = ("output_tokens_per_s", "total_tokens_per_s", "dollars_per_million_tokens")
        return figures | {name: {"value": None, "n": 0, "why": why} for name in names}
    seconds = math.fsum(row["facts"]["seconds"] for row in used)
    read, written = (sum(c[name] for c in timed) for name in ("prompt_tokens", "output_tokens"))
    n = {"n": len(timed)}
    return figures | {
        "output_tokens_per_s": {"value": written / seconds} | n,
        "total_tokens_per_s": {"value": (read + written) / seconds} | n,
        "dollars_per_million_tokens": _dollars(used[0]["facts"]["prices"], read, written, seconds)
        | n,
    }


def _why_no_rate(rows: Rows) -> str | None:
    calls = samples(quiet(rows))
    causes = {
        # Those that were turned away left more of the machine to the others.
        "no rate, as requests failed": any(row["outcome"] == "error" for row in rows),
        "no rate, as the machine was busy": all(map(is_noisy, rows)),
        "no rate, as the prompt cache answered": any(map(is_cached, calls)),
        "no rate, as the backend does not count tokens": not all(
            call.get("prompt_tokens") and "output_tokens" in call for call in calls
        ),
    }
    return next((cause for cause, applies in causes.items() if applies), None)


def _dollars(prices: JsonObject, read: int, written: int, seconds: float) -> Metric:
    """For a million tokens at this mix of prompt and reply. Of two prices, the hourly one leads."""
    hourly = prices["hourly_price"]
    spent = {
        "by_hourly_price": None if hourly is None else hourly * seconds / 3600,
        "by_token_prices": ModelSettings(**prices).cost(read, written),
    }
    each = {by: cost / (read + written) * 1e6 for by, cost in spent.items() if cost is not None}
    return {"value": next(iter(each.values()), None), **each}
