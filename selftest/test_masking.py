import json

import pytest

from benchproof.core.masking import (
    masked_record,
    masked_run,
    masked_table,
    masked_words,
    secrets_in,
    shown_arguments,
)
from selftest.bundles import command, item, store

KEY = "FAKEKEY-000000001"


def hiding_places(key):
    return [
        {"extra_body": {"fallbacks": [{"model": "x", "pass": key}]}},
        {"extra_body": {"extra_headers": {"X-Tenant": f"Basic {key}"}}},
        {"extra_body": {"ids": [[key]], "routing_key": key}},
        {"extra_body": {"hook": f"https://example.org/hooks/{key}?a=1"}},
        {"extra_body": {"metadata": json.dumps({"login": key})}},
        {"base_url": f"https://example.org/v1/{key}/openai"},
        {"router": [f"http://127.0.0.1:1/?sig={key}"]},
        {"model": f"postgres://127.0.0.1/db?pw={key}"},
        {"server_arg": ["--licence", key]},
        {"server_arg": [f"--licence={key}"]},
        {"server_arg": ["--allowed", "1", key]},
        {"server_arg": ["--kwargs", json.dumps({"login": key})]},
        {"server_command": ["docker", "run", "-e", f"LICENCE={key}"]},
        {"server_command": ["sh", "-c", f"serve --port {{port}} --x {key}"]},
        {"server_command": ["serve.sh", key]},
        {"layer": [f"mine.py:judge:{key}"]},
        {"image_option": [f"login={key}"]},
    ]


@pytest.mark.parametrize(
    ("one", "other"), list(zip(hiding_places(KEY), hiding_places(KEY[:-1] + "2"), strict=True))
)
def test_an_unknown_value_is_masked_and_still_tells_runs_apart(one, other):
    stored = masked_record(one)
    assert "FAKEKEY" not in str(stored)
    assert stored != masked_record(other)
    assert masked_record(stored) == stored


@pytest.mark.parametrize("name", ["api_key", "accessToken", "Helicone-Auth", "password", "key"])
@pytest.mark.parametrize("value", ["swordfish", "low", 1234, "/a/b"])
def test_a_credential_leaves_no_hash_so_it_can_be_renewed(name, value):
    assert masked_table({"a": [{name: value}]}) == {"a": [{name: "***"}]}


@pytest.mark.parametrize(
    "words",
    [["--api-key", "-abc"], ["--api-key", "a1", "-c", "1"], ["--x", "c2VjcmV0cGFzcw=="], ["abc"]],
)
def test_a_key_is_not_taken_for_an_option_or_a_variable(words):
    secret = words[min(1, len(words) - 1)]
    assert secret.rstrip("=") not in " ".join(masked_words(words))
    assert secrets_in(words) == [secret]


@pytest.mark.parametrize(
    "settings",
    [
        {"extra_body": {"cache_prompt": False, "repeat_penalty": 1.0, "keep_alive": "10m"}},
        {"extra_body": {"reasoning": {"effort": "high"}, "stop": ["</s>", "\n\n"], "seed": 2**40}},
        {"extra_body": {"provider": {"order": ["DeepInfra"], "quantizations": ["fp8"]}}},
        {"base_url": "https://a.example.org/openai/deployments/gpt-4o?api-version=2024-10-21"},
        {"model": "hf_model_checkpoint_2024/Meta-Llama-3.1-8B-Instruct-Q4_K_M.gguf"},
        {"server_arg": ["-ngl", "99", "-fa", "on", "-ctk", "q8_0", "-ts", "3,1", "--jinja"]},
        {"server_arg": ["--chat-template-kwargs", '{"enable_thinking":false}', "--x=a.jinja"]},
        {"server_command": ["vllm", "serve", "Qwen/Qwen3-8B", "--tool-call-parser", "hermes"]},
        {"server_command": ["python", "-m", "sglang.launch_server", "--port", "{port}"]},
        {"layer": ["vote:5", "mine.py:translate:de"], "suite": ["triage"]},
        {"image_option": ["do_image_splitting=false"]},
    ],
)
def test_what_is_plainly_harmless_stays_readable(settings):
    assert masked_record(settings) == settings


def test_a_backends_own_account_loses_its_keys_and_keeps_its_hashes():
    own = {"weights": "ab12" * 16, "options": {"token": "abc", "at": "https://me:abc@example.org"}}
    own["header"] = "Bearer abcdefgh12"
    stored = masked_run({"backend": own})["backend"]
    assert stored["weights"] == own["weights"]
    assert "abc" not in str(stored["options"]) + stored["header"]


def test_the_resume_command_hides_only_what_is_passed_on():
    own = ["benchproof", "run", "--cases=Private-123456789.csv", "-k", "slow_ones", "--top-k", "3"]
    passed = ["--server-arg=--licence", "--server-arg", KEY, f"--layer=a.py:b:{KEY}"]
    hidden = ["--server-arg=--licence", "--server-arg", "***", "--layer=a.py:b:***"]
    assert shown_arguments([*own, *passed]) == [*own, *hidden]


def test_a_key_that_an_older_manifest_holds_goes_no_further(tmp_path, capsys):
    bundle = store(tmp_path, "m", [item(1), item(2)])
    manifest = bundle.read_manifest()
    manifest["settings"]["extra_body"] = {"fallbacks": [{"pass": KEY}]}
    bundle.manifest_path.write_text(json.dumps(manifest))
    path, baseline, page = bundle.manifest_path, tmp_path / "b.jsonl", tmp_path / "r.html"
    assert command(capsys, "accept", path, "--reason=r", f"--output={baseline}")[0] == 0
    assert command(capsys, "report", path, "-o", page)[0] == 0
    assert KEY not in baseline.read_text() + page.read_text()


def test_runs_that_differ_in_a_masked_setting_are_not_pooled(tmp_path, capsys):
    for tenant in ("tenant-one", "tenant-two"):
        store(tmp_path, "m", [item(1), item(2)], settings={"extra_body": {"tenant": tenant}})
    code, said = command(capsys, "compare", "m", f"--results-dir={tmp_path}/results")
    assert (code, "extra_body.tenant" in said, "tenant-one" in said) == (0, True, False)
