"""Real engines. Most of these run SmolLM2's first two layers, which are quick."""

import json
from itertools import groupby

import pytest

from benchproof.suites.fidelity.report import report
from selftest.gguf_model import SMOL, llama_server, llama_server_binary, smol_gguf
from selftest.project import Project
from selftest.real_ollama import MODEL, ollama
from selftest.tiny_models import SST2, tiny_model

NO_SYSTEM_PROMPT = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)
PROMPTS = "Why are there two high tides a day?\nName three metals, and one use of each metal.\n"


def metrics_of(bundle):
    return bundle.manifest().suites["fidelity"].metrics


def verdict(metrics):
    return metrics["verdict"].facts["name"], metrics["verdict"].facts["causes"]


def project_in(folder):
    llama_server_binary()
    project = Project(folder)
    project.env["LLAMA_ARG_THREADS"] = "1"
    project.write("own.txt", PROMPTS)
    return project


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    """The metrics of each, from one run in which the first is the reference."""
    project, model = project_in(tmp_path_factory.mktemp("profiles")), smol_gguf("F32", 2)
    project.write("bare.jinja", NO_SYSTEM_PROMPT)
    served = {
        "first": (model, []),
        "template": (model, ["--chat-template-file", "bare.jinja"]),
        "penalty": (model, ["--repeat-penalty", "1.3"]),
        "cache": (model, ["-ctk", "q4_0", "-ctv", "q4_0", "-fa", "on"]),
        "rope": (model, ["--rope-freq-base", "10000"]),
        "quantised": (smol_gguf("Q8_0", 2), []),
        "other": (smol_gguf("F32", 1), []),
    }
    project.write(
        "benchproof.toml",
        "".join(
            f'[profiles.{name}]\nmodel = "{file}"\nserver_args = {json.dumps(arguments)}\n'
            for name, (file, arguments) in served.items()
        ),
    )
    models = (f"--model={name}" for name in served)
    result = project.run("--suite=fidelity", "--prompts=own.txt", *models)
    assert result.code == 0, result.output
    return {b.manifest().invocation["profile"]: metrics_of(b) for b in result.bundles}


@pytest.mark.parametrize(
    ("profile", "name", "causes"),
    [
        ("first", "the reference", []),
        ("template", "drifted", ["template"]),
        ("penalty", "drifted", ["sampling"]),
        ("cache", "drifted", ["kv cache"]),
        ("rope", "drifted", ["engine"]),
        ("quantised", "drifted", ["weights"]),
        ("other", "another model", ["weights"]),
    ],
)
def test_each_fault_is_caught_and_named(profiles, profile, name, causes):
    assert verdict(profiles[profile]) == (name, causes)


def test_neither_a_template_nor_a_penalty_is_charged_to_the_weights(profiles):
    assert [profiles[name]["kl"].value for name in ("template", "penalty")] == [0, 0]
    assert profiles["template"]["kl_template"].value > 0.001


def test_no_prediction_is_reused(tmp_path):
    project = project_in(tmp_path)
    asking = (
        "--suite=fidelity",
        f"--model={smol_gguf('Q8_0', 1)}",
        "--prompts=own.txt",
        "--limit=1",
    )
    project.run(*asking)
    [row] = project.run(*asking, "--reuse").rows
    assert row["facts"]["gaps"]["alone"]["way"] == "held"
    assert not any("reused_from" in call for call in row["calls"])


def test_the_same_model_is_not_flagged_in_twenty_reruns(tmp_path):
    project = project_in(tmp_path)
    with llama_server("-c", "512", "--parallel", "2", model=smol_gguf("Q8_0", 1)) as url:
        asking = ("--suite=fidelity", f"--base-url={url}")
        project.run(*asking, "--prompts=own.txt", "--limit=1", "--save-reference=own")
        result = project.run(*asking, "--reference=own", "--samples=20")
    reruns = groupby(result.bundle.rows(), lambda row: row.sample)
    assert [verdict(report([*rows]).metrics) for _, rows in reruns] == [("the same", [])] * 20


@pytest.fixture(scope="module")
def whole_model(tmp_path_factory):
    """A project whose file `f32` is a reference of all the layers."""
    project = project_in(tmp_path_factory.mktemp("whole"))
    saving = ("--prompts=own.txt", "--save-reference=f32", "--concurrency=1")
    assert project.run("--suite=fidelity", f"--model={smol_gguf('F32')}", *saving).code == 0
    return project


def test_a_reply_may_end_or_hold_half_a_character(whole_model):
    whole_model.write_rows(
        "odd.jsonl", [{"prompt": "Say only: yes"}, {"text": "東京 大阪 東京 大阪"}]
    )
    asking = ("--suite=fidelity", f"--model={smol_gguf()}", "--prompts=odd.jsonl")
    first = whole_model.run(*asking, "--concurrency=1")
    ended, split = (row["facts"]["answer"] for row in first.rows)
    assert (ended["has_ended"], ended["tokens"][-1]) == (True, 2)
    assert split["text"].startswith(" 東京")


def test_hf_in_float32_is_the_same_as_the_f32_file_and_another_tokenizer_is_named(whole_model):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(
        SST2, eos_token="[SEP]", chat_template=NO_SYSTEM_PROMPT
    )
    for part in (tokenizer, tiny_model("llama", len(tokenizer))):
        part.save_pretrained(whole_model.folder / "other")
    models = (f"--model={SMOL}", "--model=./other")
    result = whole_model.run("--suite=fidelity", "--reference=f32", *models)
    found = {b.manifest().backend.model: metrics_of(b) for b in result.bundles}
    assert verdict(found[SMOL]) == ("the same", [])
    assert found[SMOL]["kl"].n == 64
    assert found.pop(SMOL)["kl_batched"].value < 1e-4
    [other] = found.values()
    assert (verdict(other), other["kl"].value) == (("another model", ["tokenizer"]), None)


def test_ollama_is_followed_by_the_text_of_its_tokens(whole_model):
    system = (
        "<|im_start|>system\nYou are a helpful AI assistant named SmolLM, trained by Hugging Face"
    )
    turns = "<|im_end|>\n<|im_start|>user\n{{ .Prompt }}<|im_end|>\n<|im_start|>assistant\n"
    with ollama(template=system + turns) as url:
        served = (f"--base-url={url}", f"--model={MODEL}")
        result = whole_model.run("--suite=fidelity", "--reference=f32", *served)
    metrics = metrics_of(result.bundle)
    # It serves the Q8_0 file, and this version has a penalty that no request can switch off.
    assert verdict(metrics) == ("drifted", ["weights", "sampling"]), result.output
    assert 1e-4 < metrics["kl"].value < 0.02
