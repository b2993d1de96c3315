"""Who answers. A backend is a module here with a `create(settings)` function."""

import importlib

from benchproof.backends.base import Backend, Capabilities
from benchproof.backends.naming import BACKENDS, backend_name
from benchproof.core.errors import BadInput
from benchproof.core.settings import ModelSettings

__all__ = ["Backend", "Capabilities", "create_backend"]


def create_backend(settings: ModelSettings) -> Backend:
    """The backend that the settings name or imply. It has loaded no weights yet."""
    name = backend_name(settings)
    try:
        backend: Backend = importlib.import_module(f"benchproof.backends.{name}").create(settings)
    except ModuleNotFoundError as missing:
        if (extra := BACKENDS[name].extra) is None:
            raise
        raise BadInput(
            f"the {name} backend needs {missing.name}: in benchproof's folder, "
            f"run pip install '.[{extra}]'"
        ) from None
    if settings.layer:
        from benchproof.backends.layers.choosing import layers_for

        backend.layers = layers_for(settings)
    return backend
