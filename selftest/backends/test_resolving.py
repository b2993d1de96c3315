from argparse import ArgumentParser
from pathlib import Path

import pytest

from benchproof import BadInput
from benchproof.backends.naming import needs_managed_server
from benchproof.backends.resolving import resolve_models
from benchproof.core.masking import masked_record, shown_arguments
from benchproof.core.options import add_options, recorded
from benchproof.core.settings import ModelSettings
from benchproof.registry import BackendSpec, backends, model_table

URL = "http://127.0.0.1:8080/v1"


@pytest.fixture
def resolve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BENCH_URL", raising=False)

    def resolve(*words, profiles=None, start=tmp_path):
        if profiles:
            (tmp_path / "benchproof.toml").write_text(profiles)
        parser = ArgumentParser()
        add_options(parser.add_argument, model_table())
        return resolve_models(parser.parse_args(words), start)

    return resolve


@pytest.mark.parametrize(
    ("words", "backend", "managed"),
    [
        (["--model=org/name"], "hf", False),
        (["--model=x.GGUF"], "openai", True),
        (["--model=org/name:x.gguf"], "openai", True),
        (["--model=x.gguf", "--backend=systemone"], "systemone", True),
        (["--model=x.gguf", f"--base-url={URL}"], "openai", False),
        (["--model=x.onnx"], "onnx", False),
        (["--model=x.raw"], "replay", False),
    ],
)
def test_the_backend_follows_from_the_model(resolve, words, backend, managed):
    [model] = resolve(*words)
    assert (model.backend, needs_managed_server(model)) == (backend, managed)


def test_the_environments_url_serves_names_but_not_local_models(resolve, monkeypatch):
    monkeypatch.setenv("BENCH_URL", URL)
    Path("checkpoint").mkdir()
    models = resolve("--model=qwen", "--model=checkpoint", "--model=x.gguf") + resolve(
        "--backend=mock"
    )
    assert [model.base_url for model in models] == [URL, None, None, None]
    assert resolve() == []


def test_a_profile_gives_defaults_and_paths_relative_to_its_file(resolve, tmp_path):
    (tmp_path / "m.gguf").touch()
    profiles = """
        [profiles.big]
        model = "m.gguf"
        mmproj = "~/p.gguf"
        server_args = ["-ngl", 99]
        server_env = {GGML_VK_VISIBLE_DEVICES = 0}
        thinking = true
        top-k = 20
        temperature = 1
        input_price = 0.5
    """
    words = ["--model=big", "--temperature=0", "--server-arg=--mlock"]
    [model] = resolve(*words, profiles=profiles, start=tmp_path / "sub")
    assert model == model_table()(
        profile="big",
        backend="openai",
        model=str(tmp_path / "m.gguf"),
        mmproj=str(Path.home() / "p.gguf"),
        server_arg=("-ngl", "99", "--mlock"),
        server_env={"GGML_VK_VISIBLE_DEVICES": "0"},
        thinking="on",
        top_k=20,
        temperature=0,
        input_price=0.5,
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("temprature = 1", "Did you mean temperature?"),
        ("top_p = 95", "top_p needs a number from 0 to 1"),
        ("temperature = nan", "temperature needs a number"),
        ("server_args = '-ngl 99'", "needs a list"),
        ("dtype = 'int4'", "one of float32"),
        ("[profiles.a.sampling]\ntop_k = 1", "not nested"),
        ("[profile.b]", r"\[profiles.NAME\]"),
        ("top_k = twenty", "line 3"),
    ],
)
def test_a_fault_in_a_profile_is_named(resolve, line, cause):
    with pytest.raises(BadInput, match=cause):
        resolve("--model=a", profiles=f"[profiles.a]\nmodel = 'x'\n{line}")


def test_a_glob_leaves_out_projectors_and_later_parts(resolve):
    for name in ("b-00001-of-00002", "b-00002-of-00002", "mmproj-f16", "a"):
        Path(f"{name}.gguf").touch()
    assert [model.name for model in resolve("--model=*.gguf")] == [
        "a.gguf",
        "b-00001-of-00002.gguf",
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--model=*.nothing"], "no file, folder or profile matches"),
        (["--backend=mock", "--model=gpt"], "takes no --model"),
        (["--backend=hf", "--model=x", f"--base-url={URL}"], "not for hf"),
        (["--base-url=localhost:8080"], "needs an address"),
        (["--base-url=http://me:hunter2@127.0.0.1/v1"], "^(?!.*hunter2).*BENCH_KEY"),
        (["--model=org/name", "--server-arg=-ngl"], "a server that benchproof starts"),
    ],
)
def test_options_that_contradict_are_refused(resolve, words, cause):
    with pytest.raises(BadInput, match=cause):
        resolve(*words)


@pytest.mark.parametrize(
    "words",
    [
        ["--api-key", "CANARY"],
        ["--api-key=CANARY"],
        ["--hf-token CANARY"],
        ["--server-arg=--api-key", "--server-arg=CANARY"],
        ["--server-arg=--api-key=CANARY"],
        ["--server-arg=--api-key CANARY"],
        ["--server-arg=--api-key", "--server-arg", "CANARY"],
        ["-hft", "CANARY"],
    ],
)
def test_a_key_among_arguments_is_neither_shown_nor_stored(words):
    passed_on = words if "--server-arg" in words[0] else [f"--server-arg={w}" for w in words]
    shown = shown_arguments([*passed_on, "--max-tokens=5", "--top-k", "3"])
    stored = masked_record(recorded(ModelSettings(server_arg=tuple(words)), "settings"))
    assert "CANARY" not in f"{shown}{stored}"
    assert shown[-3:] == ["--max-tokens=5", "--top-k", "3"]


@pytest.mark.parametrize("option", ["--calibrated", "--image-option=max_pixels=9", "--dialect=von"])
def test_an_option_that_no_models_backend_reads_is_refused(resolve, option):
    with pytest.raises(BadInput, match=f"{option.partition('=')[0]} is for the .* openai would"):
        resolve("--model=x.gguf", option)
    assert resolve("--backend=own:factory", option)


def test_an_option_need_be_for_only_one_of_the_models(resolve):
    assert len(resolve("--model=x.gguf", "--model=org/name", "--image-option=max_pixels=9")) == 2


def test_a_plug_in_gets_the_files_that_it_reads_unless_a_built_in_one_does(resolve, monkeypatch):
    own = BackendSpec("own:load", reads=lambda path: path.suffix in (".joblib", ".onnx"))
    monkeypatch.setitem(backends(), "own", own)
    models = resolve("--model=x.joblib", "--model=x.onnx", "--model=org/name")
    assert [model.backend for model in models] == ["own", "onnx", "hf"]
