"""Models behind an OpenAI-compatible chat server."""

from benchproof.backends.base import Backend
from benchproof.core.settings import ModelSettings


def create(settings: ModelSettings) -> Backend:
    # Every run reads `spec`, and few need aiohttp.
    from benchproof.backends.openai.backend import ChatServerModel

    return ChatServerModel(settings)
