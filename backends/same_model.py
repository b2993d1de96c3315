"""Who answers: always the same model, though a gateway may change its provider."""

from collections import Counter

from benchproof.backends.base import counted_remarks
from benchproof.core.errors import BackendDown
from benchproof.records import Remark


class SameModel:
    def __init__(self) -> None:
        self._first: dict[str, object] = {}

    def check(self, named: object, route: str = "") -> None:
        """Each `route` is held to its own first name, as a gateway may spell it in two ways."""
        if named and (first := self._first.setdefault(route, named)) != named:
            cause = (
                f"the server now answers as {named!s:.200}, not {first!s:.200}, and one score "
                "cannot mix two models: have it serve the first again, then --resume"
            )
            raise BackendDown(cause, summary=cause)


def provider_remarks(calls: Counter[str]) -> list[Remark]:
    return counted_remarks((count, f"via {provider}") for provider, count in sorted(calls.items()))
