"""Which calls may stand in a timing."""

from collections.abc import Iterable

from benchproof.records import Call, Row

# In the `extra` of a call that only prepares for the timed ones.
WARM_UP = "warm_up"
# A chat template's opening is the same for every prompt, and some servers cannot be kept from
# reusing it. No more than this is put down to it.
_TEMPLATE_TOKENS, _TEMPLATE_SHARE = 48, 0.2


def is_timing(row: Row) -> bool:
    """Whether it exists only to be timed."""
    return row.timed and row.outcome == "measured"


def is_noisy(row: Row) -> bool:
    return row.contention is not None and row.contention.noisy


def quiet(rows: Iterable[Row]) -> list[Row]:
    """Those that were measured, and not on a machine known to be busy."""
    return [row for row in rows if row.outcome == "measured" and not is_noisy(row)]


def samples(rows: Iterable[Row]) -> list[Call]:
    return [call for row in rows for call in row.calls if WARM_UP not in (call.extra or ())]


def is_cached(call: Call) -> bool:
    template = min(_TEMPLATE_TOKENS, _TEMPLATE_SHARE * (call.prompt_tokens or 0))
    return (call.cached_tokens or 0) > template


def is_unrepresentative(call: Call) -> bool:
    return WARM_UP in (call.extra or ()) or is_cached(call)


def retries(call: Call) -> int:
    """A retried call's timings are those of its last try alone."""
    return (call.attempts or 1) - 1


def sound(rows: Iterable[Row]) -> list[Call]:
    return [call for call in samples(quiet(rows)) if not (is_cached(call) or retries(call))]


def is_timed(row: Row, call: Call) -> bool:
    """False where its timings hold a wait for a batch or a retry."""
    is_spoilt = row.timed and is_timing(row) and is_unrepresentative(call)
    return not (call.batched or is_spoilt or (call.attempts and retries(call)))
