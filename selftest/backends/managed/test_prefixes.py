"""Prompt tokens that a real llama-server evaluates where cases begin alike."""

import re
from pathlib import Path

import pytest

from benchproof.backends.managed.plan import plan_launch
from benchproof.backends.managed.slot_files import with_slot_folder
from benchproof.core.settings import ModelSettings
from selftest.gguf_model import llama_server_binary, smol_gguf

SHOTS = "".join(f"What is {n} plus {n}? It is {2 * n}.\n" for n in range(30))


def test_a_shared_prefix_is_read_once_and_the_replies_stay_the_same(project):
    llama_server_binary()
    project.env["LLAMA_ARG_THREADS"] = "1"
    rows = [{"id": str(n), "prompt": f"{SHOTS}What is {n} plus 1?", "answer": 0} for n in range(6)]
    project.write_rows("sums.jsonl", rows)

    def run(*more):
        model = f"--model={smol_gguf(layers=1)}"
        result = project.run(model, "--cases=sums.jsonl", "--max-tokens=3", *more)
        log = result.bundle.raw_path.with_suffix(".log").read_text()
        read = sum(map(int, re.findall(r"prompt eval time = .*?/ *(\d+) tokens", log)))
        return read, {row["id"]: row["calls"][0]["reply"] for row in result.rows}

    # An option about the cache leaves the server to itself.
    apart, expected = run("--concurrency=6", "--server-arg=--cache-prompt")
    shared, replies = run("--concurrency=6")
    assert shared < apart / 3
    assert replies == expected


@pytest.mark.parametrize(
    ("arguments", "is_given"),
    [((), True), (("-ngl", "9"), True), (("-md", "d.gguf"), False), (("--lora", "a"), False)],
)
def test_the_folder_is_given_only_to_a_plain_server_and_is_removed(tmp_path, arguments, is_given):
    llama_server_binary()
    settings = ModelSettings(model=str(smol_gguf(layers=1)), server_arg=arguments)
    with with_slot_folder(plan_launch(settings, tmp_path, concurrency=2)) as launch:
        assert ("--slot-save-path" in launch.command) == is_given
        folder = Path(launch.command[-1])
        assert folder.is_dir() == is_given
    assert not folder.exists()
