"""Decision models behind `POST /v1/systemone`."""

from benchproof.backends.base import Backend
from benchproof.backends.systemone.spec import SystemOneSettings


def create(settings: SystemOneSettings) -> Backend:
    # In-process models share this package's bodies and answers, and need no aiohttp.
    from benchproof.backends.systemone.served import SystemOne

    return SystemOne(settings)
