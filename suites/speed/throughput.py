"""Many clients at once, each sending its next request as soon as it has a reply."""

import asyncio
import math
import time
from collections.abc import Iterable, Sequence

from benchproof.core.chat import ChatRequest
from benchproof.core.errors import BackendDown, CallFailed
from benchproof.core.json_types import JsonObject, derive_seed
from benchproof.core.settings import ModelSettings
from benchproof.graders import record_facts
from benchproof.records import Metric, Metrics, Row
from benchproof.records.pricing import PRICES
from benchproof.render.table import Figures, Table
from benchproof.stats.timings import is_cached, is_noisy, quiet, retries, samples, sound
from benchproof.suite import Report
from benchproof.suites.speed import prose
from benchproof.suites.speed.cases import REPLY_TOKENS, SweepCase
from benchproof.suites.speed.figures import (
    by_level,
    doubtful_calls,
    median,
    p95,
    short_replies,
    shown,
    usual_figures,
    with_facts,
)
from benchproof.suites.speed.harness import WARM_UP_REPLY_TOKENS, Harness

_TURNS_TO_SEND = 8
_COLUMNS = {
    "output_tokens_per_s": Figures("output/s", ",.1f"),
    "total_tokens_per_s": Figures("total/s", ",.1f"),
    "ttft_p50_ms": Figures("first token p50 ms", ",.0f"),
    "ttft_p95_ms": Figures("p95 ms", ",.0f"),
    "errors": Figures("errors", "d"),
    "dollars_per_million_tokens": Figures("$ a million", ".4f"),
}


async def measure(harness: Harness, case: SweepCase) -> None:
    record_facts(
        benchmark=case.id,
        clients=case.at_once,
        reply_tokens=harness.reply_tokens,
        slots=_slots(harness),
        prices={name: getattr(harness.settings, name) for name in PRICES},
    )
    size = await harness.pieces_for(case)
    # This opens every connection, and shows the server a batch of the size to come.
    with harness.warming_up():
        greetings = [
            prose.request(prose.prompt(), WARM_UP_REPLY_TOKENS) for _ in range(case.at_once)
        ]
        await _send_all(harness, greetings, case.at_once)
    passages = (prose.passage(derive_seed(case.seed, n), size) for n in range(case.turns))
    requests = [prose.request(prose.prompt(each), REPLY_TOKENS) for each in passages]
    started = time.perf_counter()
    await _send_all(harness, requests, case.at_once)
    record_facts(seconds=round(time.perf_counter() - started, 6))
    await harness.model.look_back()


async def _send_all(harness: Harness, requests: Iterable[ChatRequest], clients: int) -> None:
    waiting = iter(requests)

    async def client() -> None:
        for request in waiting:
            try:
                await harness.model.send(request)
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
            for _ in range(0 if harness.model.backend.batches else _TURNS_TO_SEND):
                await asyncio.sleep(0)


def _slots(harness: Harness) -> int | None:
    backend = harness.model.backend
    observed = (backend.server or {}).get("observed", {}) | backend.observed()
    slots: int | None = observed.get("slots")
    return slots


def report(rows: Sequence[Row]) -> Report:
    levels = by_level(row for row in rows if row.outcome != "unsupported")
    fewest = min(levels, default=1)
    metrics, remarks = doubtful_calls(rows)
    # The table counts retries, and a burst keeps them.
    remarks = [remark for remark in remarks if remark.kind != "retried_calls"]
    metrics |= usual_figures(sound(levels.get(fewest, [])), fewest)
    table = Table(["at once", Figures("requests"), *_COLUMNS.values(), ""])
    for clients, own in levels.items():
        found = with_facts(_figures(own), concurrency=clients)
        metrics |= {f"{name}_at_{clients}": metric for name, metric in found.items()}
        slots = own[0].facts["slots"] or clients
        said = [_why_no_rate(own), f"queued, as the server has {slots} slots" * (slots < clients)]
        cells = [shown(found[name], column.format) for name, column in _COLUMNS.items()]
        table.add(clients, len(samples(own)), *cells, "; ".join(filter(None, said)))
    return Report(metrics, [*table.lines(), *remarks, *short_replies(rows)] if levels else [])


def _figures(rows: Sequence[Row]) -> Metrics:
    """A burst counts whole or not at all: its requests share the machine."""
    calls = [call for row in rows for call in row.calls]
    failed, retried = sum(call.error is not None for call in calls), sum(map(retries, calls))
    causes = {"failed": failed, "retried": retried}
    errors = Metric(value=failed + retried, unit="count", n=len(calls), facts=causes)
    used = quiet(rows)
    timed = samples(used)
    # A request that had to be sent again waited longer than its last try shows.
    waits = [math.inf if retries(call) else call.ttft_ms for call in timed]
    is_skewed = any(row.outcome == "error" for row in rows) or any(map(is_cached, timed))
    waits = [] if is_skewed else waits
    found = {"ttft_p50_ms": median(waits), "ttft_p95_ms": p95(waits), "errors": errors}
    if why := _why_no_rate(rows):
        rate = Metric.of(value=None, unit="tokens/s", n=0, why=why)
        output, total, dollars = rate, rate, rate.replace(unit="dollars")
    else:
        seconds = math.fsum(row.facts["seconds"] for row in used)
        read = sum(call.prompt_tokens or 0 for call in timed)
        written = sum(call.output_tokens or 0 for call in timed)
        output = Metric(value=written / seconds, unit="tokens/s", n=len(timed))
        total = output.replace(value=(read + written) / seconds)
        dollars = _dollars(used[0].facts["prices"], read, written, seconds).replace(n=len(timed))
    rates = {"output_tokens_per_s": output, "total_tokens_per_s": total}
    return found | rates | {"dollars_per_million_tokens": dollars}


def _why_no_rate(rows: Sequence[Row]) -> str | None:
    calls = samples(quiet(rows))
    causes = {
        # Those that were turned away left more of the machine to the others.
        "no rate, as requests failed": any(row.outcome == "error" for row in rows),
        "no rate, as the machine was busy": all(map(is_noisy, rows)),
        "no rate, as the prompt cache answered": any(map(is_cached, calls)),
        "no rate, as the backend does not count tokens": not all(
            call.prompt_tokens and call.output_tokens is not None for call in calls
        ),
    }
    return next((cause for cause, applies in causes.items() if applies), None)


def _dollars(prices: JsonObject, read: float, written: float, seconds: float) -> Metric:
    """For a million tokens at this mix of prompt and reply. Of two prices, the hourly one leads."""
    hourly = prices["hourly_price"]
    spent = {
        "by_hourly_price": None if hourly is None else hourly * seconds / 3600,
        "by_token_prices": ModelSettings(**prices).cost(round(read), round(written)),
    }
    each = {by: cost / (read + written) * 1e6 for by, cost in spent.items() if cost is not None}
    return Metric.of(value=next(iter(each.values()), None), unit="dollars", **each)
