"""What a month's volume would cost: by the token, or on machines that are paid for while idle."""

import math
from collections.abc import Iterator, Mapping, Sequence

from benchproof.audit.compare.candidates import Side
from benchproof.audit.compare.effort import attempted_samples, mean_of_all
from benchproof.audit.compare.pairing import is_attempted
from benchproof.audit.compare.runs import Sample
from benchproof.core.json_types import JsonObject
from benchproof.core.pricing import machine_hours

HOURS_A_MONTH = 730


def monthly(
    suite: str, sides: Sequence[Side], volume: int, hourly: Mapping[str, float]
) -> Iterator[JsonObject]:
    """A line for each side; for a hosted one, a line against each side that has token prices."""
    hourly = _recorded_hourly_prices(sides) | dict(hourly)
    common = _attempted_by_all(suite, sides)
    samples = {s: attempted_samples([s.items(suite)[item] for item in common]) for s in sides}
    prices = {
        side: mean_of_all([sample.cost for sample in samples[side]], len(samples[side]))
        for side in sides
        if side.name not in hourly
    }
    priced = {side.name: price for side, price in prices.items() if price is not None}
    for side in sides:
        line = {"suite": suite, "run": side.name, "items": len(common), "volume": volume}
        if not common:
            found = [{"note": "no item was attempted by every side, with its rows at hand"}]
        elif any(sample.speed_row for sample in samples[side]):
            found = [{"note": "a speed suite's cases are repeats of a call, and no unit of work"}]
        elif side.name in hourly:
            is_model = all(run.manifest["backend"]["is_model"] for run in side.runs)
            hours = _hours_a_case(samples[side]) if is_model else None
            found = list(_hosted(hours, hourly[side.name], volume, priced))
        elif side.name in priced:
            found = [_by_token(priced[side.name], volume)]
        else:
            ways = f"run it with token prices, or give --hourly={side.name}=DOLLARS"
            found = [{"note": f"a price or a token count is unknown: {ways}"}]
        for each in found:
            note = "; ".join(filter(None, [each.get("note"), *side.marks(suite)]))
            yield line | each | {"note": note}


def _attempted_by_all(suite: str, sides: Sequence[Side]) -> list[str]:
    if not all(side.has_rows for side in sides):
        return []
    attempted = [
        {(item, each[0].item_sha256) for item, each in s.items(suite).items() if is_attempted(each)}
        for s in sides
    ]
    return [item for item, _ in set.intersection(*attempted)]


def _recorded_hourly_prices(sides: Sequence[Side]) -> dict[str, float]:
    prices = {side.name: side.runs[0].manifest["settings"].get("hourly_price") for side in sides}
    return {name: price for name, price in prices.items() if price is not None}


def _hours_a_case(samples: Sequence[Sample]) -> float | None:
    quiet = [sample for sample in samples if not sample.is_noisy]
    calls = [call for sample in quiet for call in sample.calls]
    shares = [machine_hours(call.machine_ms, call.latency_ms, call.concurrency) for call in calls]
    return mean_of_all(shares, len(quiet)) or None


def _by_token(price: float, volume: int) -> JsonObject:
    return {"paid_by": "token", "dollars": price * volume}


def _hosted(
    hours_a_case: float | None, price: float, volume: int, priced: Mapping[str, float]
) -> Iterator[JsonObject]:
    if hours_a_case is None:
        yield {
            "paid_by": "hour",
            "note": "it has no undisturbed timings of a model to size a machine by",
        }
        return
    busy = hours_a_case * volume
    machines = math.ceil(busy / HOURS_A_MONTH)
    line = {
        "paid_by": "hour",
        "dollars": machines * HOURS_A_MONTH * price,
        "machines": machines,
        "busy_hours": busy,
        "idle_hours": machines * HOURS_A_MONTH - busy,
    }
    if not priced:
        yield line
    for name, per_case in priced.items():
        if per_case > price * hours_a_case:
            even = math.ceil(round(HOURS_A_MONTH * price / per_case, 6))
            yield line | {"against": name, "break_even": even}
        else:
            yield line | {"against": name, "note": "never breaks even, not even when always busy"}
