"""What calls cost: by the token, or by the hour of the machine that served them."""

import math
from collections.abc import Iterable, Sequence

from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings

PRICES = ("input_price", "cached_input_price", "output_price", "hourly_price")
_COUNTS = ("prompt_tokens", "output_tokens", "cached_tokens")
_MS_AN_HOUR = 3_600_000


def is_priced(model: ModelSettings) -> bool:
    return any(getattr(model, price) is not None for price in PRICES)


def cost_of(model: ModelSettings, calls: Sequence[JsonObject]) -> float | None:
    """Dollars for a row's calls, or None if any part is unknown. An hourly price comes first."""
    answered = [call for call in calls if "error" not in call]
    if model.hourly_price is None:
        return _sum(model.cost(*map(call.get, _COUNTS)) for call in answered)
    hours = _sum(
        machine_hours(call.get("machine_ms"), call.get("latency_ms"), call.get("concurrency", 1))
        for call in answered
    )
    return None if hours is None else hours * model.hourly_price


def machine_hours(
    machine_ms: float | None, latency_ms: float | None, concurrency: int
) -> float | None:
    """A call's share of the machine. Calls in flight together divide the time between them.

    Where a row does not hold that share, it is estimated from the call's latency.
    """
    if machine_ms is None and latency_ms is not None:
        machine_ms = latency_ms / max(concurrency, 1)
    return None if machine_ms is None else machine_ms / _MS_AN_HOUR


def _sum(parts: Iterable[float | None]) -> float | None:
    every = list(parts)
    return None if None in every else math.fsum(part or 0 for part in every)
