"""Every figure of a run, as a pure function of its rows. docs/metrics.md defines each one."""

from collections.abc import Iterable

from benchproof.core.json_types import JsonObject
from benchproof.records import Row, as_row


def summarize(rows: Iterable[Row | JsonObject]) -> dict[str, JsonObject]:
    """Each suite's counts, metrics, slices and reasons, as a manifest has them."""
    from benchproof.stats.summary import standard_figures

    return {name: each.to_json() for name, each in standard_figures(map(as_row, rows)).items()}
