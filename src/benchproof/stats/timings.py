"""Which calls of a row that exists only to be timed may stand in a figure."""

from collections.abc import Iterable

from benchproof.core.json_types import JsonObject

# In the `extra` of a call that only prepares for the timed ones.
WARM_UP = "warm_up"
# A chat template's opening is the same for every prompt, and some servers cannot be kept from
# reusing it. No more than this is put down to it.
_TEMPLATE_TOKENS, _TEMPLATE_SHARE = 48, 0.2


def is_timing(row: JsonObject) -> bool:
    return bool(row.get("timed")) and row["outcome"] == "measured"


def is_noisy(row: JsonObject) -> bool:
    return bool(row.get("contention", {}).get("noisy"))


def quiet(rows: Iterable[JsonObject]) -> list[JsonObject]:
    """Those that were measured, and not on a machine known to be busy."""
    return [row for row in rows if row["outcome"] == "measured" and not is_noisy(row)]


def samples(rows: Iterable[JsonObject]) -> list[JsonObject]:
    return [call for row in rows for call in row["calls"] if WARM_UP not in call.get("extra", ())]


def is_cached(call: JsonObject) -> bool:
    template = min(_TEMPLATE_TOKENS, _TEMPLATE_SHARE * call.get("prompt_tokens", 0))
    return bool(call.get("cached_tokens", 0) > template)


def is_unrepresentative(call: JsonObject) -> bool:
    return WARM_UP in call.get("extra", ()) or is_cached(call)


def retries(call: JsonObject) -> int:
    """A retried call's timings are those of its last try alone."""
    return int(call.get("attempts", 1) - 1)


def sound(rows: Iterable[JsonObject]) -> list[JsonObject]:
    return [call for call in samples(quiet(rows)) if not (is_cached(call) or retries(call))]
