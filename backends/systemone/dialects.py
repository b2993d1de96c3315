"""The kinds of System One server, and how they differ."""

from dataclasses import dataclass, replace
from typing import Literal

from benchproof.backends.base import Capabilities
from benchproof.core.errors import BadInput, suggestion

# "assets" is the official form; the next two fill `images`; the last is a question's `image`.
ImageForm = Literal["assets", "data-urls", "base64", "in-question"]


@dataclass(frozen=True)
class Dialect:
    name: str
    max_options: int | None = None
    max_levels: int | None = None
    image_forms: tuple[ImageForm, ...] = ()
    # The only options that it takes, in the only order.
    labels: tuple[str, ...] | None = None
    # Options go as a list of texts, and the answers come under `results`, keyed by those texts.
    lists_options: bool = False
    # Instructions and descriptions may be objects and lists, not only text.
    takes_structure: bool = False
    confidence_is_probability: bool = False
    # It refuses or flags a state that is too long, and never cuts one in silence.
    admits_overflow: bool = False
    # The tokens after which it is known to cut in silence.
    window: int | None = None

    @property
    def capabilities(self) -> Capabilities:
        can = Capabilities(
            max_options=self.max_options,
            max_levels=self.max_levels,
            images=bool(self.image_forms),
            context_tokens=self.window,
        )
        return replace(can, types=("choice",), labels=self.labels) if self.labels else can


GENERIC = Dialect("generic", image_forms=("assets", "data-urls", "base64"))
BETTER_JEV = Dialect(
    "better-jev", image_forms=("in-question",), lists_options=True, confidence_is_probability=True
)
BETTER_JEV_ENCODER = replace(
    BETTER_JEV,
    name="better-jev-encoder",
    image_forms=(),
    labels=("entailment", "neutral", "contradiction"),
    window=256,
)
DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("typesafe", 255, 10, ("assets",), takes_structure=True, admits_overflow=True),
        Dialect("openrouter", image_forms=("assets",), takes_structure=True),
        Dialect("llama-server", None, 10, ("data-urls",)),
        Dialect("ollama", 26, 10, ("base64",)),
        Dialect("vllm", None, 10, ("data-urls",)),
        Dialect("sglang", 255, 10, ("data-urls",)),
        Dialect("von", admits_overflow=True),
        Dialect("laya", 100, 32, admits_overflow=True),
        Dialect("opendecider", 256, confidence_is_probability=True, admits_overflow=True),
        BETTER_JEV,
        BETTER_JEV_ENCODER,
        GENERIC,
    )
}


def dialect_named(name: str) -> Dialect:
    if name not in DIALECTS:
        raise BadInput(
            f"there is no dialect {name!r}. {suggestion(name, DIALECTS)}"
            f"Dialects: {', '.join(DIALECTS)}"
        )
    return DIALECTS[name]
