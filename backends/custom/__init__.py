"""A model of the user's own: `--backend=package.module:factory`."""

from benchproof.backends.base import Backend
from benchproof.backends.custom.backend import Custom
from benchproof.core.settings import ModelSettings


def create(settings: ModelSettings) -> Backend:
    return Custom(settings)
