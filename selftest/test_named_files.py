import shutil
from pathlib import Path

import pytest

from benchproof.core import downloads as data
from benchproof.core.settings import ModelSettings
from benchproof.records.model_files import named_files
from benchproof.records.sources import code_sha256


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.folder / ".cache"))
    for name in ("config.json", "model.safetensors", "tokenizer.json", "pool/weights.npy"):
        project.write(f"ckpt/{name}", "1")


def hashes(**settings):
    return named_files(ModelSettings(**settings), Path("results"))


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "ckpt", "backend": "mine:load"},
        {"model": "ckpt/model.safetensors", "backend": "mine:load"},
        {"model": ".", "backend": "mine:load"},
        {"model": "ckpt", "backend": "openai", "base_url": "http://127.0.0.1:1"},
        {"server_command": ("vllm", "serve", "ckpt")},
        {"server_arg": ("--lora-modules=a=ckpt",)},
        {"server_env": {"MODEL": "ckpt"}},
    ],
)
def test_other_weights_under_one_name_are_seen_and_by_products_are_not(project, settings):
    before = hashes(**settings)
    for name in ("optimizer.pt", "train.log", "checkpoint-9/model.safetensors", ".git/HEAD"):
        project.write(f"ckpt/{name}", "2")
    project.write("results/config.json", "2")
    project.write("junit.xml", "2")
    assert hashes(**settings) == before
    project.write("ckpt/model.safetensors", "2")
    assert hashes(**settings) != before


def test_a_folder_is_its_content_wherever_it_lies(project):
    shutil.copytree("ckpt", "copy")
    Path("copy/pool/loop").symlink_to("..")
    assert hashes(model="copy") == hashes(model="ckpt")
    project.write("copy/pool/weights.npy", "2")
    assert hashes(model="copy") != hashes(model="ckpt")


def test_a_servers_name_is_not_taken_for_a_folder_that_holds_no_model(project):
    project.write("small/notes.txt", "1")
    assert hashes(model="small", backend="openai", base_url="http://127.0.0.1:1") == {}


def test_a_big_file_is_read_once(project, monkeypatch):
    project.write("big.bin", "1" * 2**21)
    before = hashes(model="big.bin")
    monkeypatch.delattr(data, "file_sha256")
    assert hashes(model="big.bin") == before


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        *((name, True) for name in ("mine.py", "pack/__init__.py", "pack/a.py", "pack/b.py")),
        *((name, True) for name in ("head.pkl", "system_prompt.txt", "words.txt")),
        *((name, False) for name in ("pack/unused.py", "calls.txt")),
    ],
)
def test_code_is_hashed_with_what_it_imports_and_loads(project, name, counts):
    project.write("mine.py", "import json, numpy\ndef f():\n from pack import a; open('head.pkl')")
    project.write("pack/a.py", "from .b import c\nA = 'system_prompt.txt', 'calls.txt'")
    for other in ("pack/__init__.py", "pack/b.py", "pack/unused.py", "head.pkl", "calls.txt"):
        project.write(other, "")
    project.write("system_prompt.txt", "")
    project.write("words.txt", "")
    before = hashes(layer=("mine.py:f:words.txt",))
    with Path(name).open("a") as file:
        file.write("\n# edited")
    assert (hashes(layer=("mine.py:f:words.txt",)) != before) == counts


def test_code_has_one_hash_in_every_checkout(project):
    paths = [project.write(f"{place}/test_a.py", "import b") for place in ("one", "two")]
    for path in paths:
        path.with_name("b.py").write_text("B = 1")
    assert len({code_sha256([path], path.parent) for path in paths}) == 1
