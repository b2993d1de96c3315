"""Top lists along given token ids, by the routes of llama-server and of vLLM."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from benchproof.backends.http import Refused
from benchproof.backends.openai.discovery import LLAMA
from benchproof.backends.openai.endpoint import Ask, Endpoint
from benchproof.backends.openai.fields import NEUTRAL
from benchproof.backends.openai.listing import ranked
from benchproof.backends.openai.rating import forcing, one_step
from benchproof.backends.openai.switches import for_timing
from benchproof.backends.openai.tokenizing import Tokenizer
from benchproof.backends.spans import Tokens
from benchproof.core.errors import CallFailed, Unsupported
from benchproof.core.predictions import USUAL_LIST, PredictionRequest, Predictions, Step
from benchproof.core.trace import Trace
from benchproof.core.workload import afresh

# How llama-server spells a control token, as a rule and when it is told to show them.
_CONTROL = re.compile(r"|<.+>|\[.+\]")
_ID = "token_id:"


@dataclass
class _Walk:
    steps: list[Step] = field(default_factory=list)
    has_ended: bool = False
    spellings: dict[int, str] = field(default_factory=dict)


async def predict_by_ids(
    endpoint: Endpoint, tokenizer: Tokenizer, request: PredictionRequest
) -> Predictions:
    rendered = "" if request.context else await tokenizer.text_of(request.prompt)
    context = request.context or await tokenizer.prompt_tokens(rendered)
    if not request.length:
        return Predictions(context=context, rendered=rendered)
    needed, limit = len(context) + request.length, endpoint.server.context
    if limit and needed >= limit:
        raise Unsupported("context", f"it has {needed} tokens; the server takes {limit - 1}")
    walk_by = _by_steps if endpoint.server.kind == LLAMA else _by_echo
    try:
        walk = await walk_by(endpoint, tokenizer, request, context)
    except Refused as fault:
        if "invalid tokens" not in fault.text and "out of vocabulary" not in fault.text:
            raise
        raise Unsupported("type", "a token is not in the model's vocabulary") from None
    written = tuple(int(step.token) for step in walk.steps)
    return Predictions(
        text=None if request.held else await tokenizer.decode(written[: -walk.has_ended or None]),
        has_ended=walk.has_ended,
        steps=tuple(walk.steps),
        context=context,
        rendered=rendered,
        spellings=walk.spellings,
        trace=Trace(prompt_tokens=len(context), output_tokens=len(written)),
    )


async def _by_steps(
    endpoint: Endpoint, tokenizer: Tokenizer, request: PredictionRequest, before: Tokens
) -> _Walk:
    """One call a position. Writing goes the same way, so that both round alike."""
    walk, slot = _Walk(), dict[str, int]()
    while len(walk.steps) < request.length and not walk.has_ended:
        may_reuse = bool(walk.steps) or not afresh.get()
        # It fails where it has to write half a character, so it is made to write a whole one.
        fields = {"n_probs": request.listed, "cache_prompt": may_reuse} | forcing(
            tokenizer.plain_token
        )
        step = await one_step(endpoint, before, fields | slot)
        listed = ranked((each.id, each.logprob) for each in step.listed if each.id is not None)
        if not listed:
            raise Unsupported("type", "the server lists no probabilities")
        token = request.held[len(walk.steps)] if request.held else int(next(iter(listed)))
        walk.steps.append(Step(token, listed))
        walk.spellings |= {e.id: e.token for e in step.listed[:USUAL_LIST] if e.id is not None}
        # Another slot may hold the same tokens, read under other conditions.
        slot = {"id_slot": step.id_slot}
        may_end = not request.held and _CONTROL.fullmatch(walk.spellings[token])
        if may_end and await tokenizer.is_whole(token):
            ending = await one_step(endpoint, before, forcing(token) | slot | {"ignore_eos": False})
            walk.has_ended = ending.stop_type == "eos"
        before += (token,)
    return walk


async def _by_echo(
    endpoint: Endpoint, tokenizer: Tokenizer, request: PredictionRequest, context: Tokens
) -> _Walk:
    """vLLM lists along its own reply, or along a prompt that it echoes, and then writes one."""
    held, prompt = request.held, context + request.held
    asked = {"prompt": prompt, "echo": bool(held), "logprobs": min(request.listed, USUAL_LIST)}
    greedy = endpoint.fields.optional(NEUTRAL | {"temperature": 0.0}, None, 0)
    ask = Ask(asked | {"return_tokens_as_token_ids": True}, 1 if held else request.length, greedy)
    done = await endpoint.complete(await for_timing(endpoint, ask))
    if done.prompt_tokens != len(prompt):
        raise Unsupported(
            "context", f"the server read {done.prompt_tokens} of {len(prompt)} tokens"
        )
    wanted = slice(len(context), len(prompt)) if held else slice(None)
    tokens = _ids(((done.logprobs and done.logprobs.tokens) or [])[wanted])
    tops = [top or {} for top in ((done.logprobs and done.logprobs.top_logprobs) or [])[wanted]]
    if not (tokens and all(tops) and len(tops) == len(tokens) and held in ((), tokens)):
        raise CallFailed("the server's log-probabilities are not those of the tokens asked about")
    walk = _Walk(has_ended=not held and done.finish_reason == "stop")
    for token, top in zip(tokens, tops, strict=True):
        # The prompt's own token is listed too, however far down it lies.
        listed = ranked(zip(_ids(top), top.values(), strict=True))
        walk.steps.append(Step(token, dict(islice(listed.items(), USUAL_LIST))))
        for each in () if held else map(int, listed):
            walk.spellings[each] = await tokenizer.spelling(each)
    return walk


def _ids(names: Iterable[str]) -> Tokens:
    names = list(names)
    if not all(name.startswith(_ID) and name.removeprefix(_ID).isdecimal() for name in names):
        raise Unsupported("type", "the server does not name tokens by their ids")
    return tuple(int(name.removeprefix(_ID)) for name in names)
