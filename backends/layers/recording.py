"""A test's request on its way through the layers, and what the row keeps of that."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from benchproof.backends.base import Backend
from benchproof.backends.layers.layer import through
from benchproof.core.chat import Reply
from benchproof.core.decisions import Decision
from benchproof.core.workload import Request
from benchproof.records.attempts import Attempt
from benchproof.records.rows import LAYERED, Call

# Makes one call to the backend, and fills in the record that it is given.
RecordedCall = Callable[[Request, Call], Awaitable[Any]]


async def layered_answer(
    backend: Backend, attempt: Attempt, request: Request, call_model: RecordedCall
) -> Decision | Reply:
    """The model's calls go into the row's `calls`, and what the test is given goes beside them."""
    calls, given = list[Call](), Call.of(request)

    async def send(inner: Request, step: str) -> Any:
        calls.append(call := Call.of(inner, step))
        return await call_model(inner, call)

    try:
        answer: Decision | Reply = await through(backend.layers, backend, send, attempt, request)
    finally:
        for call in calls:
            if not call.is_answered and call.error is None:
                call.error = "its layer did not wait for it"
    for call in calls:
        call.recovered = attempt.fault is None and call.error is not None
    if sizes := (answer.trace.extra or {}).get("image_sizes"):
        given.extra = {"image_sizes": sizes}
    given.keep(answer.record())
    answered = [call for call in calls if call.error is None]
    given.prompt_tokens = _sum([call.prompt_tokens for call in answered])
    given.output_tokens = _sum([call.output_tokens for call in answered])
    given.reasoning_tokens = _sum([call.reasoning_tokens for call in answered])
    attempt.facts.setdefault(LAYERED, []).append(given.to_json())
    return answer


def _sum(counts: Sequence[float | None]) -> float | None:
    """None unless every call has its count."""
    return sum(filter(None, counts)) if counts and None not in counts else None
