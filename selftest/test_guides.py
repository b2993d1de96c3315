"""Follows each guide as a reader would, in a copy of its folder in examples/."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from selftest.gguf_model import llama_server_binary, smol_gguf
from selftest.project import ROOT


def steps(guide):
    """Each command of the `console` blocks, with the lines shown under it."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", guide.read_text())
    for step in re.split(r"(?m)^\$ ", "".join(blocks))[1:]:
        command, *shown = re.split(r"(?<!\\)\n", step)
        yield command, [line for line in shown if line.strip()]


def pattern(line):
    return ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))


@pytest.mark.parametrize("guide", sorted(ROOT.glob("docs/guides/*.md")), ids=lambda g: g.stem)
def test_a_guide_prints_what_it_shows(guide, project_with_data):
    folder, env = project_with_data.folder, project_with_data.env
    shutil.copytree(ROOT / "examples" / guide.stem, folder, dirs_exist_ok=True)
    env |= {"PATH": f"{Path(sys.executable).parent}:{env['PATH']}", "COLUMNS": "80"}
    # What a guide installs stays in its folder, with no network. To pip, 0 turns isolation off.
    env |= {"PIP_TARGET": f"{folder}/site", "PIP_NO_BUILD_ISOLATION": "0"}
    env |= {"PIP_NO_DEPS": "1", "PIP_NO_INDEX": "1"}
    env["PYTHONPATH"] = ":".join(filter(None, [env["PIP_TARGET"], env.get("PYTHONPATH")]))
    for name, quantisation in set(re.findall(r"=(smol-(\w+)\.gguf)", guide.read_text())):
        llama_server_binary()
        (folder / name).symlink_to(smol_gguf(quantisation))
    assert list(steps(guide))
    for command, shown in steps(guide):
        done = subprocess.run(
            command, shell=True, cwd=folder, env=env, capture_output=True, text=True, timeout=600
        )
        output = done.stdout + done.stderr
        # A guide may show a gate that fails, but then it shows what is printed.
        assert shown or done.returncode == 0, f"{command}\n{output}"
        printed = "\n".join(" ".join(line.split()) for line in output.splitlines())
        missing = [line for line in shown if not re.search(pattern(line), printed)]
        assert not missing, f"{command}\n{output}"
