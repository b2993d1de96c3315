"""`--reuse`: answers from earlier runs of the very same model, to the very same requests."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import cast

from benchproof.backends.replay import Replay
from benchproof.core.cases import DecisionCase
from benchproof.core.json_types import Json, JsonObject, digest
from benchproof.core.workload import Answer, Request
from benchproof.records import Call, Remark, Row
from benchproof.records.attempts import Attempt

# What measured the earlier call, and says nothing of this run.
_TIMINGS = ("latency_ms", "machine_ms", "ttft_ms", "first_answer_ms", "decode_tokens_per_s")


class EarlierAnswers:
    """Where replies are sampled, a call's seed is part of what it asks."""

    def __init__(self, runs: Iterable[tuple[str, Iterable[Row]]], *, is_sampled: bool) -> None:
        self._is_sampled = is_sampled
        self._calls: dict[str, Call] = {}
        self._used = Counter[str | None]()
        for run_id, rows in runs:
            for row in rows:
                for place, call in enumerate(row.calls):
                    # A server wants its thinking back with a tool's result, in a form not stored.
                    if call.is_answered and not (
                        call.error or (call.tool_calls and call.reasoning)
                    ):
                        key = self._key(row.sample, row.calls[:place], call)
                        self._calls.setdefault(key, _as_reused(call, run_id))

    def _key(self, sample: int, before: list[Call], call: Call) -> str:
        """A request that a case repeats is to get an answer of its own each time."""
        repeats = sum(each.request == call.request for each in before)
        # A request on raw text may have a temperature of its own.
        draw: Json = call.seed if call.request.get("temperature", self._is_sampled) else None
        # As text, because equal objects can hold their options in different orders.
        return digest([call.verb, json.dumps(call.request), sample, repeats, draw])

    async def answer(self, attempt: Attempt, request: Request, call: Call) -> Answer | None:
        """Fills in `call`, the attempt's latest. Timed and pinned cases always ask the model."""
        is_pinned = isinstance(attempt.case, DecisionCase) and attempt.case.expected is not None
        stored = self._calls.get(self._key(attempt.sample, attempt.calls[:-1], call))
        # A prediction is asked in order to see whether the model has changed.
        if stored is None or attempt.is_timed or is_pinned or request.verb == "predict":
            return None
        own = {"step": call.step, "seed": call.seed, "rotation": call.rotation}
        call.keep({name: getattr(stored, name) for name in Call.__struct_fields__} | own)
        self._used[call.reused_from] += 1
        return cast(Answer, await getattr(_One(stored), request.verb)(request))

    def remarks(self) -> list[Remark]:
        return [
            Remark.counting(f"{{n}} reused from {run_id}", "reused", n=count)
            for run_id, count in self._used.items()
        ]


class _One(Replay):
    def __init__(self, call: Call) -> None:
        self._call = call

    def find(self, attempt: Attempt, request: Request) -> JsonObject:
        return self._call.to_json()


def _as_reused(call: Call, run_id: str) -> Call:
    untimed = dict.fromkeys([*_TIMINGS, "concurrency", "attempts"])
    return call.replace(**untimed, batched=False, reused_from=call.reused_from or run_id)
