"""Who answers. A backend is a module here with a `create(settings)` function."""

import importlib
from difflib import get_close_matches

from benchproof.backends.base import Backend, Capabilities
from benchproof.errors import BadInput
from benchproof.settings import ModelSettings

__all__ = ["Backend", "Capabilities", "create_backend"]

# Each backend, with the extra that installs what it needs.
_EXTRAS = {"mock": None, "random": None, "oracle": None, "replay": None, "hf": "hf"}


def create_backend(settings: ModelSettings) -> Backend:
    """The backend that the settings name or imply. It has loaded no weights yet."""
    name = settings.backend or _implied_backend(settings)
    if name not in _EXTRAS:
        close = get_close_matches(name.lower(), _EXTRAS, n=1)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise BadInput(f"there is no backend {name!r}. {hint}Backends: {', '.join(_EXTRAS)}")
    try:
        backend: Backend = importlib.import_module(f"benchproof.backends.{name}").create(settings)
    except ModuleNotFoundError as missing:
        if _EXTRAS[name] is None:
            raise
        raise BadInput(
            f"the {name} backend needs {missing.name}: in benchproof's folder, "
            f"run pip install '.[{_EXTRAS[name]}]'"
        ) from None
    return backend


def _implied_backend(settings: ModelSettings) -> str:
    return "replay" if (settings.model or "").endswith((".raw", ".jsonl")) else "hf"
