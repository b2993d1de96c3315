"""How much of a score rests on answers that the reply did not mark, or that were not read."""

from collections.abc import Sequence

from benchproof.stats.metric import Metrics, mean
from benchproof.stats.rows import Row, graded


def reading_rates(rows: Sequence[Row]) -> Metrics:
    scored = graded(rows)
    if not any(row.readings for row in scored):
        return {}
    return {
        f"{reading}_rate": mean(reading in row.readings for row in scored)
        for reading in ("unread", "inferred")
    }
