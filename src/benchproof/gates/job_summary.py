"""A run's gates and scores as Markdown, for the summary page of a CI job."""

import os
from pathlib import Path

from benchproof.errors import BadInput
from benchproof.markdown import escape, table
from benchproof.plain import JsonObject
from benchproof.scoreboard import gate_name, score_rows, title

_DETAILS_SHOWN = 50


def append_job_summary(
    given: str | None, folder: Path, manifest: JsonObject | None, name: str, gates: list[JsonObject]
) -> None:
    """To the file that is given, or if there are gates to GitHub's."""
    if path := given or (gates and os.environ.get("GITHUB_STEP_SUMMARY")):
        try:
            with (folder / Path(path).expanduser()).open("a", encoding="utf-8") as file:
                file.write(job_summary(manifest, name, gates))
        except OSError as fault:
            raise BadInput(f"cannot write the job summary {path}: {fault.strerror}") from None


def job_summary(manifest: JsonObject | None, name: str, gates: list[JsonObject]) -> str:
    """`manifest` is None for a run that left no evidence."""
    lines = [f"## benchproof: {escape(title(manifest['backend']) if manifest else name)}"]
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
        lines += ["", escape(f"Run {manifest['run_id']} is {manifest['status']}.")]
    return "\n".join(lines) + "\n\n"
