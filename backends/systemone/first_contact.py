"""The requests before a run: do the address, route and model work, and in which dialect?"""

from benchproof.backends.http import Refused
from benchproof.backends.systemone.answers import read_reply
from benchproof.backends.systemone.bodies import TRIAL, request_body
from benchproof.backends.systemone.dialects import (
    BETTER_JEV,
    BETTER_JEV_ENCODER,
    DIALECTS,
    GENERIC,
    Dialect,
)
from benchproof.backends.systemone.endpoint import DEFAULT_MODEL, ROUTE, Endpoint
from benchproof.backends.systemone.values import part
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.errors import BackendDown, BadInput, BenchError, CallFailed
from benchproof.core.json_types import Json
from benchproof.core.questions import Question

# What a server answers to a body of another dialect.
_MISUNDERSTOOD = (400, 422, 501)
_MODELS_SHOWN = 10
# Some servers show their kind only in their answers to these two types.
_TELLING_QUESTIONS = {
    "noul": {"type": "noul", "instructions": "Is something broken?"},
    "score": {"type": "score", "instructions": "How urgent is it?", "criteria": ["low", "high"]},
}


async def first_contact(endpoint: Endpoint, named: Dialect | None) -> tuple[Dialect, Decision]:
    """The dialect, and a trial question's answer in it. Raises `BadInput` with the cause."""
    models: list[Json] = []
    try:
        # It also tells a dead address, at once, from a model that is slow to load.
        listing = await endpoint.client.look("models")
        listed = part(listing, "data") or part(listing, "models")
        models = listed if isinstance(listed, list) else []
        dialect, trial = await _first_understood(endpoint, named)
        if named is None and dialect is GENERIC:
            dialect = await _recognised(endpoint, models)
    except BackendDown as fault:
        raise BadInput(str(fault)) from None
    except BenchError as fault:
        raise BadInput(
            f"a trial question to {endpoint.client.url(ROUTE)} failed: {fault}. "
            + _advice(endpoint, named, fault, models)
        ) from None
    return dialect, trial


async def _first_understood(endpoint: Endpoint, named: Dialect | None) -> tuple[Dialect, Decision]:
    """The path is the same for all, so only a body can tell the dialects apart."""
    candidates = [GENERIC, BETTER_JEV, BETTER_JEV_ENCODER]
    if named is not None:
        candidates = [named, BETTER_JEV_ENCODER] if named is BETTER_JEV else [named]
    faults: list[CallFailed] = []
    for dialect in candidates:
        request = TRIAL
        if dialect.labels:
            state = "Premise: The lift is stuck.\nHypothesis: The lift works."
            request = DecisionRequest(state, Question.choice("", dialect.labels))
        try:
            answer = await endpoint.post(request_body(request, dialect), dialect)
        except Refused as refusal:
            if refusal.status not in _MISUNDERSTOOD:
                raise
            faults.append(refusal)
            continue
        try:
            return dialect, read_reply(answer.body, request.question, dialect, answer.headers)
        except CallFailed as fault:
            faults.append(fault)
    raise faults[0]


async def _recognised(endpoint: Endpoint, models: list[Json]) -> Dialect:
    body = {"state": TRIAL.state, "questions": _TELLING_QUESTIONS}
    try:
        answer = await endpoint.post(body, GENERIC)
    except Refused as refusal:
        if refusal.status not in _MISUNDERSTOOD:
            raise
        return GENERIC
    reply, noul = answer.body, part(answer.body, "answers", "noul")
    marks = {
        "openrouter": part(reply, "provider"),
        "von": part(noul, "noul_raw"),
        "laya": part(noul, "answer_confidence"),
        "opendecider": part(reply, "answers", "score", "level"),
        "vllm": part(reply, "diagnostics", "noul", "label_mass"),
        "sglang": part(noul, "x_label_mass"),
        # Last of these, as a compatible server may imitate the header.
        "typesafe": answer.headers.get("x-typesafe-request-id"),
        "llama-server": any(part(model, "owned_by") == "llamacpp" for model in models) or None,
    }
    for name, mark in marks.items():
        if mark is not None:
            return DIALECTS[name]
    is_ollama = part(await endpoint.client.look("/api/version"), "version")
    return DIALECTS["ollama"] if is_ollama else GENERIC


def _advice(
    endpoint: Endpoint, named: Dialect | None, fault: BenchError, models: list[Json]
) -> str:
    status, text = (fault.status, fault.text) if isinstance(fault, Refused) else (None, "")
    chat = "for a chat model, use --backend=openai"
    if status == 501:
        return f"The server needs a decision model; {chat}"
    if "model" in text.lower():
        names = [str(part(model, "id") or part(model, "name")) for model in models]
        listed = f"; the server lists {', '.join(names[:_MODELS_SHOWN])}" if names else ""
        asked = endpoint.settings.model or f"{DEFAULT_MODEL}, the default"
        return f"Check --model ({asked}){listed}"
    if status in (404, 405):
        return f"Check --base-url, and that this version of the server has the route; {chat}"
    if named is not None:
        return f"Check --dialect={named.name}, or leave it out to have it found"
    return "Check that --base-url is a System One server, and see its log"
