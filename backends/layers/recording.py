"""A test's request on its way through the layers, and what the row keeps of that."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from benchproof.backends.base import Backend, verb_of
from benchproof.backends.layers.layer import through
from benchproof.core.attempts import LAYERED, Attempt
from benchproof.core.chat import Reply
from benchproof.core.decisions import Decision
from benchproof.core.json_types import JsonObject
from benchproof.core.workload import Request
from benchproof.stats.usage import TOKEN_COUNTS

# Makes one call to the backend, and fills in the record that it is given.
RecordedCall = Callable[[Request, JsonObject], Awaitable[Any]]


async def layered_answer(
    backend: Backend, attempt: Attempt, request: Request, call_model: RecordedCall
) -> Decision | Reply:
    """The model's calls go into the row's `calls`, and what the test is given goes beside them."""
    calls = list[JsonObject]()
    given: JsonObject = {"verb": verb_of(request), "request": request.record()}

    async def send(inner: Request, step: str) -> Any:
        calls.append(call := {"step": step})
        return await call_model(inner, call)

    try:
        answer: Decision | Reply = await through(backend.layers, backend, send, attempt, request)
    finally:
        for call in calls:
            if "reply" not in call and "answer" not in call:
                call.setdefault("error", "its layer did not wait for it")
    if attempt.fault is None:
        for call in calls:
            call |= {"recovered": True} if "error" in call else {}
    if sizes := (answer.trace.extra or {}).get("image_sizes"):
        given["extra"] = {"image_sizes": sizes}
    attempt.facts.setdefault(LAYERED, []).append(given | answer.record() | _tokens(calls))
    return answer


def _tokens(calls: Sequence[JsonObject]) -> JsonObject:
    """Sums, where every call that was answered has the count."""
    answered = [call for call in calls if "error" not in call]
    return {
        name: sum(call[name] for call in answered)
        for name in TOKEN_COUNTS
        if answered and all(name in call for call in answered)
    }
