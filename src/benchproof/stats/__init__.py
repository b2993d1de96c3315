"""Every figure of a run, as a pure function of its rows. docs/metrics.md defines each one."""

from collections.abc import Iterable, Iterator

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.records import Row, as_row
from benchproof.records.sharing import unpacked


def summarize(rows: Iterable[Row | JsonObject]) -> dict[str, JsonObject]:
    """Each suite's counts, metrics, slices and reasons, as a manifest has them."""
    from benchproof.stats.summary import standard_figures

    return {name: each.to_json() for name, each in standard_figures(_typed(rows)).items()}


def _typed(rows: Iterable[Row | JsonObject]) -> Iterator[Row]:
    """A `.raw` file's lines may come in any order, so those that share values wait for the rest."""
    shared: JsonObject = {}
    waiting = []
    for row in rows:
        if isinstance(row, dict) and isinstance(row.get("shared"), dict):
            shared |= row["shared"]
            waiting.append(row)
        else:
            yield as_row(row)
    for row in waiting:
        try:
            yield as_row(unpacked(dict(row), shared))
        except ValueError:
            raise BadInput(
                f"the row for {row.get('id')!r} shares a value with a line that was not given: "
                "choose among benchproof.read_run(RUN_ID).rows instead"
            ) from None
