"""Which model answered, and how it was set up, as far as that can explain a difference."""

from pathlib import PurePath
from typing import Self

from msgspec import Struct

from benchproof.backends.base import Backend
from benchproof.core.json_types import as_text, digest, storable
from benchproof.core.masking import masked_record

# Rare words, so that two vocabularies number them differently, but with nothing that a broken
# pre-tokenizer would split in another way.
VOCABULARY_SAMPLE = (
    "The reluctant archaeologist measured twelve porcelain lanterns beneath a derelict "
    "observatory while Herbstwetter Bibliothèque pájaro библиотека наблюдение 图书馆 天文台 "
    "ひまわり continued"
)
_SHARED_IDS = 0.8
_UNQUANTISED = ("F32", "F16", "BF16", "float32", "float16", "bfloat16")
_OF_WEIGHTS = ("weights_sha256", "revision", "adapter", "quantisation")


class Origin(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    # The ids of the sample, where the backend tells ids.
    vocabulary: tuple[int, ...] = ()
    # A hash that follows from the weights. A server that benchproof did not start tells less:
    weights: str | None = None
    file_name_and_size: str | None = None
    width: int | None = None
    # Its weights are known to have 16 bits or more.
    is_unquantised: bool = False
    setup: dict[str, str] = {}

    @classmethod
    def of(cls, name: str, backend: Backend, vocabulary: tuple[int, ...]) -> Self:
        described = backend.describe()
        identity = masked_record(storable(described.identity))
        server, served = identity.get("server") or {}, identity.get("served_by") or {}
        told = served.get("weights") or {}
        loaded = {key: identity[key] for key in _OF_WEIGHTS if identity.get(key)}
        weights = server.get("gguf_sha256") or told.get("digest") or loaded
        words = (server.get(key, ()) for key in ("arguments", "environment", "variables"))
        setup = {
            "engine": served.get("kind") or backend.name,
            "build": served.get("build"),
            "arguments": " ".join(word for each in words for word in each),
            **{key: identity.get(key) for key in ("dtype", "device", "gpu")},
        }
        return cls(
            # A reference is committed, and a folder would mean nothing on another machine.
            name=PurePath(name).name or name,
            vocabulary=vocabulary,
            weights=digest(weights) if weights else None,
            file_name_and_size=digest(told) if told.keys() >= {"file", "bytes"} else None,
            width=width if type(width := described.observed.get("width")) is int else None,
            is_unquantised=(server.get("quantisation") or identity.get("dtype")) in _UNQUANTISED,
            setup={key: as_text(value) for key, value in setup.items() if value},
        )

    def has_another_vocabulary(self, other: "Origin") -> bool:
        ours, theirs = set(self.vocabulary), set(other.vocabulary)
        return bool(ours and theirs) and len(ours & theirs) < _SHARED_IDS * len(ours)

    def sameness(self, other: "Origin") -> str | None:
        """What shows that both have the same weights, if anything does."""
        if self.weights and other.weights:
            return "the weights are the same" if self.weights == other.weights else None
        is_alike = self.file_name_and_size and self.file_name_and_size == other.file_name_and_size
        return "the model file has the same name and size" if is_alike else None
