"""Finds the API under a base URL, and makes sure that the model named is the one that answers."""

import re

from benchproof.backends.http import Client, Refused
from benchproof.backends.openai.discovery import (
    LLAMA,
    describe_server,
    file_name,
    find_listed,
    listed_models,
    possible_roots,
)
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.stream import Completion
from benchproof.core.errors import BackendDown, BadInput, CallFailed, suggestion
from benchproof.core.json_types import JsonObject
from benchproof.core.settings import ModelSettings

_NO_SUCH_MODEL = "benchproof-no-such-model"
_NAMES_SHOWN = 8
PROBE_TOKENS = 16


def greeting(endpoint: Endpoint, text: str = "Say hello.", **more: object) -> Ask:
    """A short request with the run's own sampling."""
    said: JsonObject = {"messages": [{"role": "user", "content": text}]}
    required = (said if endpoint.can_chat else {"prompt": text}) | more
    return endpoint.streamed(required, PROBE_TOKENS, endpoint.settings.thinking)


async def connect(
    client: Client, settings: ModelSettings, *, is_managed: bool, needs_chat: bool = True
) -> tuple[Endpoint, Completion]:
    """The endpoint, and its reply to a first real request."""
    roots, models = possible_roots(client, settings.model), []
    for root in roots:
        if (found := await listed_models(client, root)) is not None:
            roots, models = [root], found
            break
    name = _name_to_ask(settings.model, models, is_managed)
    try:
        endpoint, hello = await _greet(client, settings, name, models, roots)
    except BadInput as fault:
        if needs_chat:
            raise
        try:
            endpoint, hello = await _greet(client, settings, name, models, roots, can_chat=False)
        except BadInput:
            raise fault from None
    # The model may have been loaded only by that request.
    models = await listed_models(client, client.root) or models
    endpoint.server = await describe_server(client, name, models)
    if name and models and not is_managed and not find_listed(name, models):
        await _check_unlisted(endpoint, name, models)
    endpoint.answers_as, endpoint.greeting_tokens = hello.model, hello.prompt_tokens
    endpoint.can_tokenize = await endpoint.tokenize("hello") is not None
    return endpoint, hello


def _name_to_ask(given: str | None, models: list[JsonObject], is_managed: bool) -> str | None:
    if len(models) == 1 and (is_managed or not given):
        return str(models[0]["id"])
    if models and not given:
        raise BadInput(f"the server has several models, so give --model. {_offer(None, models)}")
    return given


async def _greet(
    client: Client,
    settings: ModelSettings,
    name: str | None,
    models: list[JsonObject],
    roots: list[str],
    *,
    can_chat: bool = True,
) -> tuple[Endpoint, Completion]:
    causes = []
    for root in roots:
        client.root = root
        endpoint = Endpoint(client, settings, name, await describe_server(client, name, models))
        endpoint.can_chat = can_chat
        try:
            return endpoint, await endpoint.negotiate(greeting(endpoint))
        except BackendDown:
            raise
        except CallFailed as fault:
            causes.append(f"{client.url('chat/completions')}: {fault}")
            if isinstance(fault, Refused) and fault.status not in (404, 405):
                break
    if "/openai/deployments/" in client.root and not client.query:
        causes.append("An Azure deployment's address must end in ?api-version=VERSION")
    elif name and models and not find_listed(name, models):
        causes.append(f"The server does not list {name}. {_offer(name, models)}")
    elif not models:
        causes.append("The server lists no models. Check --base-url and --model")
    raise BadInput("\n".join(causes))


async def _check_unlisted(endpoint: Endpoint, name: str, models: list[JsonObject]) -> None:
    """An unlisted name is a real alias only if the server would have refused a made-up one."""
    if endpoint.server.kind != LLAMA:
        endpoint.name = _NO_SUCH_MODEL
        try:
            await endpoint.complete(greeting(endpoint))
        except Refused as fault:
            if fault.status in (408, 429):
                raise
            return
        finally:
            endpoint.name = name
    if len(models) > 1 or f" {_words(name)} " not in f" {_words(models[0]['id'])} ":
        raise BadInput(
            f"the server does not list {name}, and would answer with another model. "
            f"{_offer(name, models)}{', or leave --model out' if len(models) == 1 else ''}"
        )
    endpoint.name = models[0]["id"]


def _words(name: str) -> str:
    """So that org/Qwen3-4B is found in /models/qwen3-4b-Q8_0.gguf, but not in qwen3-14b."""
    return " ".join(re.findall(r"[a-z0-9.]+", file_name(name).lower().removesuffix(".gguf")))


def _offer(name: str | None, models: list[JsonObject]) -> str:
    names = [model["id"] for model in models]
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    near = suggestion(name, names) if name and len(names) > 1 else ""
    return f"{near}Use {' or '.join(names[:_NAMES_SHOWN])}{more}"
