"""Which documents a test's own metric is meant to speak for."""

import re
from collections import Counter
from collections.abc import Iterable

from benchproof.core.json_types import JsonObject

# Each is of one kind of question, length or language, and takes every document of that kind.
_OF_A_KIND = re.compile(
    r"citation_score|(answer|passage|trap_field)_accuracy|controls_answered|largest_drop"
    r"|(invented|missed)(_per_\d+)?|(found|drop|score|english)_.+"
)


def left_out(
    metric: str, result: JsonObject, _: Iterable[JsonObject]
) -> Counter[str | None] | None:
    metrics = result["metrics"]
    if metric == "seconds_per_document":
        why = {"failed": "failed or retried", "unread": "with no field right"}
        kinds = ("failed", "untimed", "unread", "noisy")
        lost: dict[str | None, int] = {
            why.get(kind, kind): metrics[f"{kind}_documents"]["value"] for kind in kinds
        }
        return Counter({None: metrics[metric]["n"], **lost})
    return Counter({None: metrics[metric]["n"]}) if _OF_A_KIND.fullmatch(metric) else None
