from argparse import Namespace

import pytest

from benchproof.backends.resolving import resolve_models
from benchproof.plugin.slips import mended
from selftest.project import ROOT, ticket


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("-m model.gguf -x", "--model=model.gguf -x"),
        ("-m org/name", "--model=org/name"),
        ("-m local", "--model=local"),
        ("-m a.gguf b.gguf", "--model=a.gguf --model=b.gguf"),
        ("--model a.gguf b.GGUF -x", "--model=a.gguf --model=b.GGUF -x"),
        ("--server-arg -ngl 99", "--server-arg=-ngl --server-arg=99"),
        ("--server-arg -ngl --server-arg 99", "--server-arg=-ngl --server-arg 99"),
        ("--server-arg=-ngl -1 -x", "--server-arg=-ngl --server-arg=-1 -x"),
        ("--server_arg --mlock --limit=2", "--server-arg=--mlock --limit=2"),
        ("--max_tokens 9 --top_p=0.5", "--max-tokens 9 --top-p=0.5"),
    ],
)
def test_a_slip_is_mended(project, monkeypatch, typed, meant):
    project.write("benchproof.toml", '[profiles.local]\nmodel = "m.gguf"')
    monkeypatch.chdir(project.folder)
    assert mended(typed.split()) == meant.split()


@pytest.mark.parametrize(
    "typed",
    [
        *("-m timed", "-m", "--model", "--model a.gguf -k b.gguf", "--model a.gguf tests"),
        *("--server-arg=--mlock .", "--server-arg=--mlock test_a.py::test_b", "--no_such=1"),
        *("--label=a_b", "--server-arg=-ngl --server-arg=99", "--server-arg=--some_flag"),
    ],
)
def test_a_sound_command_is_left_alone(typed):
    assert mended(typed.split()) == typed.split()


def test_run_does_what_was_meant_and_pytest_says_what_to_write(project):
    project.write_rows("t.jsonl", [ticket("a")])
    project.write_rows("in/answers.jsonl", [{"id": "a", "choice": "billing"}])
    result = project.run("--cases=t.jsonl", "-m", "in/answers.jsonl", "--max_tokens", "9")
    assert (result.metric("accuracy"), result.manifest["settings"]["max_tokens"]) == (1, 9)
    refused = project._python("-m", "pytest", ROOT / "suites", "--server-arg", "-ngl", "99")
    assert refused.code == 4
    assert (
        "write --server-arg=-ngl --server-arg=99 in place of --server-arg -ngl 99" in refused.output
    )
    named = project.run("--cases=t.jsonl", "--backend=mock", "-m", "llama3")
    assert (named.code, named.bundles) == (4, [])
    assert "for a model, give --model=llama3" in named.output


def test_a_folder_of_gguf_files_is_each_of_its_models(project):
    for name in ("b.gguf", "a.gguf", "mmproj-a.gguf", "config.json"):
        project.write(f"my [1]/{name}", "")
    folder = project.folder / "my [1]"

    def models():
        found = resolve_models(Namespace(bench_model=[str(folder)]), project.folder)
        return [(each.backend, each.model) for each in found]

    assert models() == [("openai", f"{folder}/a.gguf"), ("openai", f"{folder}/b.gguf")]
    project.write("my [1]/model.safetensors", "")
    assert models() == [("hf", str(folder))]
