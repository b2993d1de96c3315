"""Items that are asked as raw text."""

from collections.abc import Collection
from dataclasses import dataclass

from benchproof.core.cases import Case
from benchproof.core.completions import CompletionRequest, LikelihoodRequest


@dataclass(frozen=True, kw_only=True, slots=True)
class RawCase(Case):
    """Only `--backend=oracle` and `--backend=decoy` call these. None says that there is no gold."""

    def gold_completion(self, request: CompletionRequest) -> str | None:
        return None

    def gold_continuations(self, request: LikelihoodRequest) -> Collection[int] | None:
        """The places of the right ones, of which this request may have none."""
        return None
