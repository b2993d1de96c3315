"""What calls cost: by the token, or by the hour of the machine that served them."""

import math
from collections.abc import Iterable, Sequence

from benchproof.core.settings import ModelSettings
from benchproof.records.rows import Call

PRICES = ("input_price", "cached_input_price", "output_price", "hourly_price")
_MS_AN_HOUR = 3_600_000


def is_priced(model: ModelSettings) -> bool:
    return any(getattr(model, price) is not None for price in PRICES)


def cost_of(model: ModelSettings, calls: Sequence[Call]) -> float | None:
    """Dollars for a row's calls, or None if any part is unknown. An hourly price comes first."""
    answered = [call for call in calls if call.error is None]
    if model.hourly_price is None:
        return _sum(model.cost(c.prompt_tokens, c.output_tokens, c.cached_tokens) for c in answered)
    hours = _sum(machine_hours(c.machine_ms, c.latency_ms, c.concurrency or 1) for c in answered)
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
