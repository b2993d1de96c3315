"""A long contract file in which exactly one agreed value has changed."""

from collections.abc import Sequence

from benchproof.core.json_types import JsonObject
from benchproof.core.settings import RunSettings
from benchproof.core.suite import Loaded, Report
from benchproof.stats.metric import Metric
from benchproof.suites.agent.logbook import estimate_tokens
from benchproof.suites.documents.case import dice
from benchproof.suites.documents.figures import graded, share
from benchproof.suites.documents.long_document.case import make_case, prompt_for
from benchproof.suites.documents.long_document.contract_file import write_file

__all__ = ["length_of", "load", "make_case", "report"]

WINDOWS = {"32k": 32_768, "64k": 65_536, "128k": 131_072}
# Left free in the window, for a chat template and the reply.
ROOM = 1024
# A user's document counts as 32k only if it fills this much of that window.
_LEAST_32K = 24_576
# How deep into the file each item's old value and new value lie.
_DEPTHS = ((0.03, 0.5), (0.1, 0.22), (0.25, 0.96), (0.45, 0.62), (0.72, 0.86))


def load(settings: RunSettings) -> Loaded:
    cases = []
    for length, window in WINDOWS.items():
        tokens = window - ROOM - estimate_tokens(prompt_for(""))
        for n in range(len(_DEPTHS) * settings.documents_size):
            rng = dice(settings, "long-document", length, n)
            changed = write_file(rng, tokens, *_DEPTHS[n % len(_DEPTHS)])
            cases.append(make_case(f"long-document-{length}-{n}", changed, length=length))
    return Loaded(cases)


def length_of(document: str) -> str:
    """The smallest window that a user's document fits, or else "short" or "longer"."""
    tokens = estimate_tokens(prompt_for(document)) + ROOM
    if tokens < _LEAST_32K:
        return "short"
    return next((length for length, window in WINDOWS.items() if tokens <= window), "longer")


def report(rows: Sequence[JsonObject]) -> Report:
    metrics, said = {}, []
    for length in ("short", *WINDOWS, "longer"):
        own = [row for row in rows if row["slices"]["task"] == length]
        if not own and length not in WINDOWS:
            continue
        metrics[f"found_{length}"] = found = _found(own)
        if found["value"] is not None:
            count = sum(row["outcome"] == "correct" for row in own)
            said.append(f"{length}: the change was found in {count} of {found['n']}")
        elif own:
            said.append(f"{length}: no figure, as {found['why']}")
    return Report(metrics, said)


def _found(rows: Sequence[JsonObject]) -> Metric:
    """A length is passed whole: a figure for only the documents that fit would claim too much."""
    attempted = len(graded(rows))
    if unsupported := sum(row["outcome"] == "unsupported" for row in rows):
        why = f"the model could not take {unsupported} of the {len(rows)} documents"
    elif not attempted:
        why = "no document of this length was attempted"
    else:
        return share(rows, lambda row: [row["outcome"] == "correct"])
    return {"value": None, "n": attempted, "why": why}
