import hashlib
import json
import os
import re
import sys

import pytest

from benchproof.backends.managed.identity import server_identity
from benchproof.backends.managed.plan import plan_launch
from benchproof.core.errors import BadInput
from benchproof.core.settings import ModelSettings
from selftest.backends.managed.parts import write_gguf
from selftest.gguf_model import llama_server_binary


@pytest.fixture
def plan(tmp_path, monkeypatch):
    llama_server_binary()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.startswith("LLAMA_")]:
        monkeypatch.delenv(name)
    write_gguf(tmp_path / "m.gguf", context=16384)

    def plan(concurrency=None, model="m.gguf", **settings):
        settings = ModelSettings(model=model, **settings)
        return plan_launch(settings, tmp_path, concurrency=concurrency)

    return plan


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("given", "words", "context", "slots"),
    [
        ({}, "--ctx-size 32768 --parallel 4", 8192, 4),
        ({"context": 1024, "concurrency": 8}, "--ctx-size 8192 --parallel 8", 1024, 8),
        ({"max_tokens": 32768}, "--ctx-size 32768 --parallel 2", 16384, 2),
        ({"context": 99999, "concurrency": 1}, "--ctx-size 16384 --parallel 1", 16384, 1),
        ({"server_arg": ("-np", "3"), "concurrency": 8}, "--ctx-size 24576 -np 3", 8192, 3),
        # The user's own pool is not split into slots that are too small for the cases.
        ({"server_arg": ("-c", "9000")}, "--parallel 1 -c 9000", 9000, 1),
        ({"server_arg": ("--ctx_size", "0")}, "--parallel 2 --ctx_size 0", 8192, 2),
        ({"server_env": {"LLAMA_ARG_N_PARALLEL": "1"}}, "--ctx-size 8192", 8192, 1),
    ],
)
def test_context_and_slots(plan, given, words, context, slots):
    launch = plan(**given)
    assert launch.command[3:7] == ("--host", "127.0.0.1", "--port", str(launch.port))
    assert (" ".join(launch.command[7:]), launch.context, launch.slots) == (words, context, slots)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"server_arg": ("--host", "127.0.0.1")}, "leave out --host"),
        ({"server_arg": ("--port=1",)}, "leave out --port"),
        ({"server_env": {"LLAMA_ARG_PORT": "1"}}, "leave out LLAMA_ARG_PORT"),
        ({"server_arg": ("-m", "other.gguf")}, "leave out -m"),
        ({"server_arg": ("-ngl 99",)}, "--server-arg=-ngl --server-arg=VALUE"),
        ({"server_arg": ("-c",)}, "--ctx-size needs a whole number"),
        ({"server_env": {"LLAMA_SERVER": "nowhere"}}, "LLAMA_SERVER names nowhere"),
        ({"server_env": {"PATH": "nowhere"}}, "not on PATH: run `"),
        ({"model": "absent.gguf"}, "there is no file"),
        ({"mmproj": "absent.gguf"}, "there is no file"),
        ({"server_command": ("sh",)}, "needs {port}"),
        ({"server_command": ("sh", "{prot}")}, "Did you mean port?"),
        ({"server_command": ("sh", "{port}", "{mmproj}")}, "sets no mmproj"),
        ({"server_command": ("sh", "{port}"), "mmproj": "m.gguf"}, "would not be loaded"),
        ({"server_command": ("no-such-server", "{port}")}, "'no-such-server', is no program"),
    ],
)
def test_what_cannot_work_is_refused_with_the_remedy(plan, given, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        plan(**given)


def test_another_servers_command_is_filled_in_and_other_braces_are_left(plan):
    kept = ('{"a": {"b": 1}}', "${home}", "{{x}}")
    launch = plan(
        model="org/a {port}",
        server_command=(sys.executable, "{model}", "--len={context}", *kept),
        server_env={"ADDRESS": "{host}:{port}"},
    )
    assert launch.command[1:] == ("org/a {port}", "--len=8192", *kept)
    assert launch.environment["ADDRESS"] == f"127.0.0.1:{launch.port}"
    assert launch.slots is None


def test_the_server_gets_neither_the_key_nor_the_shells_choice_of_model(plan, monkeypatch):
    withheld = {"BENCH_KEY", "MY_KEY", "LLAMA_API_KEY", "LLAMA_ARG_HF_REPO"}
    for name in (*withheld, "LLAMA_ARG_THREADS"):
        monkeypatch.setenv(name, "1")
    environment = plan(key_env="MY_KEY").environment
    assert not environment.keys() & withheld
    assert environment["LLAMA_ARG_THREADS"] == "1"


def test_identity_is_content_and_holds_no_path_port_or_key(plan, tmp_path, monkeypatch):
    parts = [write_gguf(tmp_path / f"s-0000{n}-of-00002.gguf", name=str(n)) for n in (1, 2)]
    projector, adapter = (write_gguf(tmp_path / f"{n}.gguf", name=n) for n in ("eye", "lora"))
    monkeypatch.setenv("LLAMA_ARG_CACHE_TYPE_K", "q8_0")
    monkeypatch.setenv("LLAMA_ARG_SSL_KEY", "canary-1")
    words = ("--lora-scaled", f"{adapter}:0.5", "--api-key", "canary-2")
    given = {"model": str(parts[1]), "mmproj": "eye.gguf", "server_arg": words}
    one, other = (server_identity(plan(concurrency, **given)) for concurrency in (1, 3))

    assert (one.pop("observed")["slots"], other.pop("observed")["slots"]) == (1, 3)
    assert one == other
    assert re.match(r"\d+ \(\w+\)", one.pop("build"))
    assert one == {
        "program": "llama-server",
        "gguf_sha256": [sha256(part) for part in parts],
        "quantisation": "Q4_K_M",
        "mmproj_sha256": sha256(projector),
        "arguments": ["--lora-scaled", f"sha256:{sha256(adapter)}:0.5", "--api-key", "***"],
        "environment": ["LLAMA_ARG_CACHE_TYPE_K=q8_0", "LLAMA_ARG_SSL_KEY=***"],
    }
    assert "canary" not in json.dumps(other) + repr(plan(**given))

    parts[0].unlink()
    with pytest.raises(BadInput, match=r"no file .*s-00001-of-00002"):
        plan(**given)
