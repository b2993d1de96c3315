"""Who answers. A backend is a `BackendSpec` that an entry point names, or a user's own factory."""

import pkgutil
from dataclasses import replace

from benchproof.backends.base import Backend, Capabilities
from benchproof.backends.naming import backend_name, kind_of
from benchproof.core.errors import BadInput
from benchproof.core.options import option
from benchproof.core.settings import ModelSettings
from benchproof.registry import BackendSpec

__all__ = ["Backend", "BackendSpec", "Capabilities", "ModelSettings", "create_backend", "option"]


def create_backend(settings: ModelSettings) -> Backend:
    """The backend that the settings name or imply. It has loaded no weights yet."""
    name, spec = backend_name(settings), kind_of(settings)
    if not isinstance(settings, spec.settings):
        settings = spec.settings(**vars(settings))
    factory, given = spec.factory, settings
    if name == factory or not factory.startswith("benchproof."):
        # Others' code has its answers checked, its calls timed out and its source hashed.
        factory, given = "benchproof.backends.custom:create", replace(settings, backend=factory)
    try:
        backend: Backend = pkgutil.resolve_name(factory)(given)
    except ModuleNotFoundError as missing:
        if spec.install is None:
            raise
        raise BadInput(f"the {name} backend needs {missing.name}: {spec.install}") from None
    if given is not settings:
        backend.name = name
    return with_layers(backend, settings)


def with_layers(backend: Backend, settings: ModelSettings) -> Backend:
    if settings.layer:
        from benchproof.backends.layers.choosing import layers_for

        backend.layers = layers_for(settings)
    return backend
