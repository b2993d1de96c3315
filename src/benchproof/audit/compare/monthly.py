"""What a month's volume would cost: by the token, or on machines that are paid for while idle."""

import math
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from benchproof.audit.compare.candidates import Candidate
from benchproof.audit.compare.results import Month
from benchproof.audit.compare.runs import is_speed_row
from benchproof.records import Row
from benchproof.records.pricing import machine_hours
from benchproof.stats import usage
from benchproof.stats.rows import attempted
from benchproof.stats.timings import is_noisy

HOURS_A_MONTH = 730


def monthly(
    suite: str, candidates: Sequence[Candidate], volume: int, hourly: Mapping[str, float]
) -> Iterator[Month]:
    """A line for each candidate; for a hosted one, a line against each that has token prices."""
    recorded = {c.name: c.runs[0].manifest.settings.get("hourly_price") for c in candidates}
    hourly = {name: price for name, price in recorded.items() if price is not None} | dict(hourly)
    common = _attempted_by_all(suite, candidates)
    samples = {c: attempted([r for i in common for r in c.items(suite)[i]]) for c in candidates}
    priced = {
        each.name: price
        for each, rows in samples.items()
        if each.name not in hourly
        and (price := usage.cost(rows)["cost_per_item"].value) is not None
    }
    for candidate, rows in samples.items():
        name = candidate.name
        found = [line := Month(suite=suite, run=name, items=len(common), volume=volume)]
        if not common:
            line.note = "no case was attempted by every side, with its rows at hand"
        elif any(map(is_speed_row, rows)):
            line.note = "a speed suite's cases are repeats of a call, and no unit of work"
        elif name in hourly:
            is_model = all(run.manifest.backend.is_model for run in candidate.runs)
            found = _hosted(line, _hours_a_case(rows) if is_model else None, hourly[name], priced)
        elif name in priced:
            line.paid_by, line.dollars = "token", priced[name] * volume
        else:
            ways = f"run it with token prices, or give --hourly={name}=DOLLARS"
            line.note = f"a price or a token count is unknown: {ways}"
        for each in found:
            yield replace(each, note="; ".join(filter(None, [each.note, *candidate.marks(suite)])))


def _attempted_by_all(suite: str, candidates: Sequence[Candidate]) -> list[str]:
    if not all(candidate.has_rows for candidate in candidates):
        return []
    each = [
        {(item, rows[0].item_sha256) for item, rows in c.items(suite).items() if attempted(rows)}
        for c in candidates
    ]
    return [item for item, _ in set.intersection(*each)]


def _hours_a_case(rows: Sequence[Row]) -> float | None:
    quiet = [row for row in rows if not is_noisy(row)]
    calls = [call for row in quiet for call in row.calls]
    hours = usage.total_of(
        [machine_hours(c.machine_ms, c.latency_ms, c.concurrency or 1) for c in calls]
    )
    return hours / len(quiet) if hours else None


def _hosted(
    line: Month, hours_a_case: float | None, price: float, priced: Mapping[str, float]
) -> list[Month]:
    line.paid_by = "hour"
    if hours_a_case is None:
        return [replace(line, note="it has no undisturbed timings of a model to size a machine by")]
    line.busy_hours = hours_a_case * line.volume
    line.machines = math.ceil(line.busy_hours / HOURS_A_MONTH)
    line.dollars = line.machines * HOURS_A_MONTH * price
    line.idle_hours = line.machines * HOURS_A_MONTH - line.busy_hours
    return [
        replace(
            line, against=name, break_even=math.ceil(round(HOURS_A_MONTH * price / per_case, 6))
        )
        if per_case > price * hours_a_case
        else replace(line, against=name, note="never breaks even, not even when always busy")
        for name, per_case in priced.items()
    ] or [line]
