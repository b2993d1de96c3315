"""What format 1 recorded in another way is no difference from a run of today."""

import json
import shutil
from pathlib import Path

from selftest.bundles import command

RELEASED = Path(__file__).parents[1] / "evidence/format-1/project"


def test_the_same_command_differs_only_in_its_scorer(project, monkeypatch, capsys):
    shutil.copytree(RELEASED, project.folder, dirs_exist_ok=True)
    monkeypatch.chdir(project.folder)
    words = ["--cases=tickets.jsonl", "--backend=clerk:Clerk", "--model=9", "--label=today"]
    today = project.run(*words, "--baseline=tickets.baseline.jsonl")
    assert (today.code, "differs from the baseline" in today.output) == (0, False)

    said = command(capsys, "compare", "accepted", "today", "--format=json")[1]
    kinds = {line["kind"] for line in json.loads(said)["differences"]}
    assert kinds - {"hardware", "software"} == {"scorer"}
