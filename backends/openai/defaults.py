"""Sampling that a server applies unasked: it is switched off, or else told beside the score."""

import re

from benchproof.backends.openai.discovery import LLAMA, OLLAMA, SGLANG, VLLM, Server
from benchproof.core.json_types import JsonObject

_USUAL: JsonObject = {"presence_penalty": 0.0, "frequency_penalty": 0.0}
# One setting, as llama.cpp spells it and as transformers does.
_REPETITION: JsonObject = {"repeat_penalty": 1.0, "repetition_penalty": 1.0}
_BY_KIND: dict[str | None, JsonObject] = {
    # Its command line can turn these on, and so can a GGUF's own metadata.
    LLAMA: {"repeat_penalty": 1.0, "dry_multiplier": 0.0, "xtc_probability": 0.0, "mirostat": 0}
    | {"typical_p": 1.0, "top_n_sigma": -1.0, "dynatemp_range": 0.0},
    VLLM: {"repetition_penalty": 1.0},
    SGLANG: {"repetition_penalty": 1.0},
    OLLAMA: {},
}
_OLLAMA_NEUTRAL = {"repeat_penalty": 1.0, "top_k": 0.0, "min_p": 0.0, "typical_p": 1.0}
_OLLAMA_WITHOUT_PENALTY = (0, 32, 10)
_PARAMETER = re.compile(r"(?m)^\s*(\w+)\s+(-?\d+(?:\.\d+)?(?:e-?\d+)?)\s*$")


def switched_off(kind: str | None, extra_body: JsonObject) -> JsonObject:
    """A server that does not say what it is gets both spellings, unless the user gave one."""
    spellings = {} if extra_body.keys() & _REPETITION.keys() else _REPETITION
    return _USUAL | _BY_KIND.get(kind, spellings)


def ollama_remarks(server: Server, wanted: JsonObject) -> list[str]:
    """What no request to its chat route can change, where that changes the run's replies."""
    version = tuple(map(int, re.findall(r"\d+", server.build or "")[:3]))
    penalty = 1.1 if version < _OLLAMA_WITHOUT_PENALTY else 1.0
    applied = _OLLAMA_NEUTRAL | {"repeat_penalty": penalty, "top_k": 40.0}
    applied |= {name: float(value) for name, value in _PARAMETER.findall(server.parameters)}
    return [
        f"the server applies {name} {applied[name]:g}"
        for name in (_OLLAMA_NEUTRAL if wanted["temperature"] else ["repeat_penalty"])
        if max(applied[name], 0) != wanted.get(name, _OLLAMA_NEUTRAL[name])
    ]
