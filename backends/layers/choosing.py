"""From `--layer` to the layers."""

import re
from collections.abc import Callable

from benchproof.backends.layers.chunk import Chunk
from benchproof.backends.layers.enlarge import Enlarge
from benchproof.backends.layers.guided import Guided
from benchproof.backends.layers.layer import Layer
from benchproof.backends.layers.locate import Locate
from benchproof.backends.layers.own import Own
from benchproof.backends.layers.vote import Vote
from benchproof.core.errors import BadInput, suggestion
from benchproof.core.settings import ModelSettings

SHIPPED: dict[str, Callable[[str | None, ModelSettings], Layer]] = {
    layer.name: layer for layer in (Guided, Vote, Chunk, Enlarge, Locate)
}
_MOST_LAYERS = 8
_OWN = re.compile(r"(.+?\.py|[\w.]+):((?!\d)[\w.]+)(?::(.*))?", re.DOTALL)


def layers_for(settings: ModelSettings) -> tuple[Layer, ...]:
    """Outermost first."""
    if len(settings.layer) > _MOST_LAYERS:
        raise BadInput(f"at most {_MOST_LAYERS} layers can wrap a model: their calls multiply")
    return tuple(_layer(spec, settings) for spec in settings.layer)


def enlarged_side(settings: ModelSettings) -> int:
    """The longest side that an image is scaled up to, or 0. It loads no layer of the user's."""
    shipped = (_layer(s, settings) for s in settings.layer if s.partition(":")[0] in SHIPPED)
    return max((layer.long_side for layer in shipped if isinstance(layer, Enlarge)), default=0)


def _layer(spec: str, settings: ModelSettings) -> Layer:
    name, colon, argument = spec.partition(":")
    if name in SHIPPED:
        return SHIPPED[name](argument if colon else None, settings)
    if own := _OWN.fullmatch(spec):
        return Own(own[1], own[2], own[3])
    hint = "Repeat --layer for each. " if "," in spec else suggestion(name, SHIPPED)
    raise BadInput(
        f"there is no layer {name!r}. {hint}"
        f"Layers: {', '.join(SHIPPED)}, or your own as file.py:name or package.module:name"
    )
