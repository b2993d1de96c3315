"""The one base model that stays loaded between runs, so that adapters on it load it once."""

from typing import Any

_kept: dict[str, Any] = {}


def take(key: str) -> Any:
    """The kept model, which is then the caller's alone. Any other is freed, to make room."""
    model = _kept.pop(key, None)
    release()
    return model


def keep(key: str, model: Any) -> None:
    release()
    _kept[key] = model


def release() -> None:
    """Frees the kept model. Where there is none it costs nothing, and imports no torch."""
    while _kept:
        free(_kept.popitem()[1])


def free(model: Any) -> None:
    """Drops the weights now: a model has reference cycles, and may be frozen out of collection."""
    import torch

    for layer in list(model.modules()):
        vars(layer).clear()
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
    elif torch.backends.mps.is_available():
        torch.mps.empty_cache()
