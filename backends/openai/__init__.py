"""Models behind an OpenAI-compatible chat server."""

from benchproof.backends.base import Backend
from benchproof.backends.openai.backend import ChatServerModel
from benchproof.core.settings import ModelSettings


def create(settings: ModelSettings) -> Backend:
    return ChatServerModel(settings)
