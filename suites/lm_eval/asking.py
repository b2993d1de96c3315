"""lm-eval's requests as ours."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from benchproof.core.chat import Message
from benchproof.core.completions import CompletionRequest, LikelihoodRequest, Prompt, RawRequest
from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject

# In lm-eval's order of precedence.
_LENGTHS = ("max_gen_toks", "max_new_tokens", "max_tokens", "max_completion_tokens")
_DEFAULT_LENGTH = 256


class Asked(NamedTuple):
    request: RawRequest
    # Which of the document's instances it answers.
    places: tuple[int, ...]


class _Generation(msgspec.Struct, forbid_unknown_fields=True):
    """Every setting that can be honoured. Any other could change the reply."""

    until: str | list[str] | None = None
    do_sample: bool | None = None
    temperature: float | None = None
    top_p: float = 1.0
    top_k: int = 0
    min_p: float = 0.0
    num_beams: int = 1


def as_messages(turns: Sequence[JsonObject], add_generation_prompt: bool = True) -> Prompt:
    """Stands where a chat template would, since the backend applies the model's own."""
    return tuple(Message(turn["role"], turn["content"]) for turn in turns)


def changes(given: Sequence[str]) -> JsonObject:
    """What `--gen-kwargs` says."""
    found = {}
    for name, _, text in (each.partition("=") for each in given):
        try:
            value = msgspec.json.decode(text.lower())
        except msgspec.DecodeError:
            value = None
        if not isinstance(value, int | float):
            raise BadInput(f"--gen-kwargs takes NAME=NUMBER or do_sample=true, not {name}={text}")
        found[_LENGTHS[0] if name.strip() in _LENGTHS else name.strip()] = value
    # Or a greedy task would pass over it.
    return {"do_sample": True} | found if found.get("temperature") else found


def calls_for(instances: Sequence[Any], changed: JsonObject) -> tuple[Asked, ...]:
    """Continuations of one context share a call, and each of a task's `repeats` is one."""
    calls, by_context = [], defaultdict(list)
    for place, instance in enumerate(instances):
        if instance.request_type == "generate_until":
            prompt, own = instance.args
            request = _completion(prompt, own | changed)
            calls += [Asked(request, (place,))] * (instance.repeats or 1)
        else:
            is_whole = instance.request_type == "loglikelihood_rolling"
            context, text = (None, *instance.args) if is_whole else instance.args
            if not isinstance(text, str):
                raise BadInput(f"it asks how likely {text!r:.40} is, which is no text")
            by_context[context].append((place, text))
    for context, rated in by_context.items():
        places, texts = zip(*rated, strict=True)
        calls.append(Asked(LikelihoodRequest(context, texts), places))
    return tuple(calls)


def _completion(prompt: Prompt, settings: JsonObject) -> CompletionRequest:
    lengths = [length for name in _LENGTHS if (length := settings.pop(name, None)) is not None]
    try:
        own = msgspec.convert(settings, _Generation, strict=False)
    except msgspec.ValidationError as fault:
        raise BadInput(f"a generation setting cannot be honoured: {fault}") from None
    if own.num_beams != 1:
        raise BadInput("no backend has beam search: --gen-kwargs=num_beams=1 runs it without")
    length = int([*lengths, _DEFAULT_LENGTH][0])
    temperature = float(bool(own.do_sample)) if own.temperature is None else own.temperature
    if length < 1 or min(temperature, own.top_k, own.min_p) < 0 or not 0 < own.top_p <= 1:
        raise BadInput("a generation setting is out of its range")
    stop = tuple(filter(None, [own.until] if isinstance(own.until, str) else own.until or ()))
    temperature = 0.0 if own.do_sample is False else temperature
    return CompletionRequest(prompt, stop, length, temperature, own.top_p, own.top_k, own.min_p)
