"""The request fields by which a timed call skips the prompt cache, and runs on to its limit."""

import secrets
from dataclasses import replace

from benchproof.backends.openai.connecting import greeting
from benchproof.backends.openai.discovery import OLLAMA, SGLANG, VLLM
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.fields import unless_refused
from benchproof.core.json_types import JsonObject
from benchproof.core.workload import afresh

_KNOWN = {
    VLLM: ("cache_salt", "ignore_eos", "min_tokens"),
    SGLANG: ("ignore_eos", "min_tokens"),
    OLLAMA: (),
}
# Those of llama-server, which is behind many a server that does not say what it is.
_USUAL = ("cache_prompt", "ignore_eos")


async def for_timing(endpoint: Endpoint, ask: Ask, *, runs_on: bool = False) -> Ask:
    if not (afresh.get() or runs_on):
        return ask
    if endpoint.switches is None:
        names = _KNOWN.get(endpoint.server.kind or "", _USUAL)
        endpoint.switches = {name for name in names if await _is_taken(endpoint, name)}
    wanted = _switches(ask, uncached=afresh.get(), runs_on=runs_on)
    taken = {name: value for name, value in wanted.items() if name in endpoint.switches}
    return replace(ask, optional=ask.optional | taken)


def reusing_its_prompt(ask: Ask) -> Ask:
    """For the further calls of one decision, which never have to read the prompt again."""
    return replace(ask, optional={k: v for k, v in ask.optional.items() if k != "cache_prompt"})


def _switches(ask: Ask, *, uncached: bool, runs_on: bool) -> JsonObject:
    cache = {"cache_prompt": False, "cache_salt": secrets.token_hex(16)}
    # An end token that is merely ignored has no text, so its time would be missing from the rate.
    length = {"ignore_eos": True, "min_tokens": ask.max_tokens}
    return {**(cache if uncached else {}), **(length if runs_on else {})}


async def _is_taken(endpoint: Endpoint, name: str) -> bool:
    """Not by `negotiate`: what that drops is part of the model's identity, and these are not."""
    ask = replace(greeting(endpoint), max_tokens=2)
    switch = {name: _switches(ask, uncached=True, runs_on=True)[name]}
    trial = replace(ask, optional=ask.optional | switch)
    return await unless_refused(endpoint.complete(trial)) is not None
