"""A run's gates and scores as Markdown, for the summary page of a CI job."""

import os
from pathlib import Path

from benchproof.core.errors import BadInput
from benchproof.core.json_types import JsonObject
from benchproof.core.outputs import check_appendable
from benchproof.render.markdown import escape, table
from benchproof.render.scoreboard import gate_name, score_rows, title, why_incomplete

_DETAILS_SHOWN = 50
NOT_GATED = "a shard is NOT GATED; `benchproof merge` judges the whole run"


def awaits_merge(manifest: JsonObject | None) -> bool:
    """Whether it is a shard of a run whose margin or thresholds only the whole can meet."""
    gating = manifest.get("gating", {}) if manifest and "shard" in manifest else {}
    return "margin" in gating or "thresholds" in gating


def append_job_summary(
    given: str | None, folder: Path, manifest: JsonObject | None, name: str, gates: list[JsonObject]
) -> None:
    """To the file that is given, or if there are gates to GitHub's."""
    is_gated = gates or awaits_merge(manifest)
    if given:
        check_appendable(folder / Path(given).expanduser())
    if path := given or (is_gated and os.environ.get("GITHUB_STEP_SUMMARY")):
        try:
            with (folder / Path(path).expanduser()).open("a", encoding="utf-8") as file:
                file.write(job_summary(manifest, name, gates))
        except OSError as fault:
            raise BadInput(f"cannot write the job summary {path}: {fault.strerror}") from None


def job_summary(manifest: JsonObject | None, name: str, gates: list[JsonObject]) -> str:
    """`manifest` is None for a run that left no evidence."""
    lines = [f"## benchproof: {escape(title(manifest['backend']) if manifest else name)}"]
    if manifest and (shard := manifest.get("shard")):
        part = f"This is shard {shard['index']} of {shard['count']}, and its figures are of a part"
        lines += ["", f"**{part}{f': {NOT_GATED}' * awaits_merge(manifest)}.**"]
    if gates:
        rows = [[gate_name(gate), gate["verdict"].upper(), gate["summary"]] for gate in gates]
        lines += ["", *table([["gate", "verdict", ""], *rows], text_columns=2)]
    for gate in gates:
        remarks = gate["notes"] + gate["details"][:_DETAILS_SHOWN]
        if len(gate["details"]) > _DETAILS_SHOWN:
            remarks.append("and more, in the manifest")
        if remarks:
            lines += ["", f"### {escape(gate_name(gate))}", ""]
            lines += [f"- {escape(remark)}" for remark in remarks]
    if manifest:
        lines += ["", *table(score_rows(manifest["suites"].items()))]
        for suite, why in manifest["skipped"].items():
            lines += ["", escape(f"Skipped {suite}: {why}")]
        why = "" if manifest["status"] == "complete" else f": {why_incomplete(manifest)}"
        lines += ["", escape(f"Run {manifest['run_id']} is {manifest['status']}{why}.")]
    return "\n".join(lines) + "\n\n"
