"""A run's gates and scores as Markdown, for the summary page of a CI job."""

import os
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.outputs import check_appendable
from benchproof.core.settings import RunSettings
from benchproof.records import Gate, Manifest
from benchproof.records.bundle import Bundle
from benchproof.render.gate_cases import Reviews, case_lines, reviews
from benchproof.render.scoreboard import score_table, title, why_incomplete, with_warnings
from benchproof.render.table import Table
from benchproof.render.table import escape_markdown as escape

_DETAILS_SHOWN = 50
NOT_GATED = "a shard is NOT GATED; `benchproof merge` judges the whole run"


def awaits_merge(manifest: Manifest | None) -> bool:
    """Whether it is a shard of a run whose margin or thresholds only the whole can meet."""
    gating = manifest.gating if manifest and manifest.shard else None
    return bool(gating and (gating.margin is not None or gating.thresholds))


def append_job_summary(
    settings: RunSettings,
    folder: Path,
    run: tuple[Bundle, Manifest] | None,
    name: str,
    gates: list[Gate],
) -> None:
    """To the file that is given, or if there are gates to GitHub's."""
    given, (bundle, manifest) = settings.job_summary, run or (None, None)
    is_gated = gates or awaits_merge(manifest)
    if given:
        check_appendable(folder / Path(given).expanduser())
    if path := given or (is_gated and os.environ.get("GITHUB_STEP_SUMMARY")):
        shown = (
            reviews(bundle, gates, _DETAILS_SHOWN) if bundle and settings.job_summary_text else {}
        )
        try:
            with (folder / Path(path).expanduser()).open("a", encoding="utf-8") as file:
                file.write(job_summary(manifest, name, gates, shown))
        except OSError as fault:
            raise BadInput(f"cannot write the job summary {path}: {fault.strerror}") from None


def job_summary(manifest: Manifest | None, name: str, gates: list[Gate], shown: Reviews) -> str:
    """`manifest` is None for a run that left no evidence."""
    lines = [f"## benchproof: {escape(title(manifest.backend) if manifest else name)}"]
    if manifest and (shard := manifest.shard):
        part = f"This is shard {shard.index} of {shard.count}, and its figures are of a part"
        lines += ["", f"**{part}{f': {NOT_GATED}' * awaits_merge(manifest)}.**"]
    if gates:
        rows = [[gate.title(), gate.verdict.upper(), gate.summary] for gate in gates]
        lines += ["", *Table(["gate", "verdict", ""], rows).markdown()]
    for gate in gates:
        if said := [
            *([note.text] for note in gate.notes),
            *case_lines(gate, _DETAILS_SHOWN, shown),
        ]:
            lines += ["", f"### {escape(gate.title())}", ""]
            for first, *more in said:
                lines += [f"- {escape(first)}", *(f"  - {escape(each)}" for each in more)]
    if manifest:
        results = {name: with_warnings(result) for name, result in manifest.suites.items()}
        lines += ["", *score_table(results).markdown()]
        for suite, why in manifest.skipped.items():
            lines += ["", escape(f"Skipped {suite}: {why}")]
        reason = "" if manifest.is_complete else f": {why_incomplete(manifest)}"
        lines += ["", escape(f"Run {manifest.run_id} is {manifest.status}{reason}.")]
    return "\n".join(lines) + "\n\n"
