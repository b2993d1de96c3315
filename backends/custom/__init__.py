"""A model of the user's own: `--backend=package.module:factory`."""

import sys

from benchproof.backends.base import Backend
from benchproof.backends.custom.backend import CustomBackend
from benchproof.backends.custom.loading import find_target, source_identity
from benchproof.core.settings import ModelSettings


def create(settings: ModelSettings) -> Backend:
    module, target = find_target(str(settings.backend))
    code = source_identity(module)
    if version := getattr(sys.modules.get(module.__name__.partition(".")[0]), "__version__", None):
        code["package_version"] = str(version)
    return CustomBackend(target, settings, code)
