"""A stored run as a Python object."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchproof.audit.stored import current_manifest
from benchproof.core.errors import BadInput, BenchError
from benchproof.core.json_types import JsonObject
from benchproof.records import Manifest, Metrics, Row
from benchproof.records.bundle import Bundle
from benchproof.render.scoreboard import run_parts, title
from benchproof.render.table import Part, as_html, as_terminal


@dataclass(frozen=True, repr=False)
class RunResult:
    manifest: Manifest
    bundle: Bundle

    @property
    def id(self) -> str:
        return self.manifest.run_id

    @property
    def passed(self) -> bool:
        """It is complete, and every gate says `pass`."""
        return self.manifest.is_complete and all(g.verdict == "pass" for g in self.manifest.gates)

    @property
    def metrics(self) -> Metrics:
        """By name, or by `suite/name` where several suites ran.

        An incomplete run has none, as a figure over the cases that worked would pass for its score.
        """
        manifest, suites = self.manifest, self.manifest.suites
        if not manifest.is_complete:
            first = next((row.message for row in self.rows if row.outcome == "error"), None)
            raise BenchError(
                f"{self.id} is not complete ({manifest.status_reason or manifest.status}), so it "
                "has no score: resume it, or find the figures so far in .manifest.suites"
                + (f"\nThe first error: {first}" if first else "")
            )
        return {
            f"{suite}/{name}" if len(suites) > 1 else name: metric
            for suite, result in suites.items()
            for name, metric in result.metrics.items()
        }

    def labels(self, task: str | None = None) -> dict[str, Metrics]:
        """Each label's `precision`, `recall` and `f1`. Among several questions, name a `task`."""
        from benchproof.stats.f1 import label_scores
        from benchproof.stats.labels import Questions

        _ = self.metrics  # An incomplete run has no score.
        rows = (row for row in self.rows if task in (None, row.slices.get("task")))
        if len(found := Questions(rows).found()) != 1:
            tasks = ", ".join(sorted({each.task for each in found})) or "none"
            raise BadInput(f"labels() takes one question with shared labels. Such tasks: {tasks}")
        return label_scores(found[0].labelled())

    @cached_property
    def rows(self) -> list[Row]:
        """One for each sample of each case, in the order in which they ended."""
        return list(self.bundle.rows())

    def to_pandas(self) -> Any:
        """A DataFrame with a line for each row. It needs pandas."""
        import pandas

        return pandas.DataFrame([*map(_line, self.rows)], columns=None if self.rows else ["id"])

    def __repr__(self) -> str:
        return as_terminal(self._parts())

    def _repr_html_(self) -> str:
        return as_html(self._parts())

    def _parts(self) -> list[Part]:
        return [f"{title(self.manifest.backend)}: {self.id}", *run_parts(self.manifest)]


def read_run(run: str | Path, results_dir: str | Path = "results") -> RunResult:
    """`run` is a run's id or the start of one, its label, or the path of either of its files."""
    bundle = Bundle.find(str(run), Path(results_dir).expanduser())
    # The caller may change folders before it asks for the rows.
    return RunResult(current_manifest(bundle), Bundle(bundle.folder.absolute(), bundle.run_id))


def _line(row: Row) -> JsonObject:
    """A case that was graded or asked several times has no one answer to show."""
    grade = row.grades[0] if len(row.grades) == 1 else None
    call = calls[0] if len(calls := row.own_calls) == 1 else None
    return {
        **{name: getattr(row, name) for name in ("suite", "id", "sample", "outcome", "score")},
        "state": call and call.request.get("state"),
        "reply": call and call.reply,
        **{n: getattr(grade, n, None) for n in ("gold", "answer", "confidence", "probabilities")},
        **{name: getattr(row, name) for name in ("reason", "message", "group", "wall_ms")},
        "cost": row.cost if isinstance(row.cost, int | float) else None,
        **{f"slices.{name}": value for name, value in row.slices.items()},
    }
