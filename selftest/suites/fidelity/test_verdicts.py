"""Each cause, and each way of comparing, on simulated servers."""

import pytest

from selftest.backends.openai.test_raw_text import vllm
from selftest.project import Project
from selftest.scripted_server import ScriptedServer
from selftest.suites.fidelity.toy import Toy

FEW = ("--limit=12", "--long-prompts=1000,1100")
SAME = '[[threshold]]\nmetric = "verdict"\nmax = 0\n'


def ask(project, toy, *options):
    with ScriptedServer() as server:
        return project.run("--suite=fidelity", toy.serve(server), *options)


def verdict(result):
    facts = result.suite["metrics"]["verdict"]
    return facts.get("name"), facts["causes"]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reference"))
    assert ask(project, Toy(), *FEW, "--save-reference=toy").code == 0
    return f"--reference={project.folder / 'toy'}"


@pytest.mark.parametrize(
    ("toy", "name", "cause"),
    [
        (Toy(), "the same", None),
        (Toy(longest_list=5), "the same", None),
        (Toy(drift=0.3), "drifted", "weights"),
        (Toy(weights=1), "another model", "weights"),
        (Toy(if_long=0.5), "drifted", "long prompts"),
        (Toy(if_busy=0.5), "drifted", "concurrency"),
        (Toy(if_cached=0.5), "drifted", "prompt cache"),
        (Toy(penalty=2), "drifted", "sampling"),
        (Toy(weights=1, template_tokens=9), "drifted", "template"),
        (Toy(weights=1, characters_a_token=2), "another model", "tokenizer"),
        (Toy(longest_list=0), "the same", None),
        (Toy(longest_list=0, drift=0.5), "drifted", "weights"),
        (Toy(longest_list=0, weights=1), "another model", "weights"),
        (Toy(longest_list=0, penalty=2), "drifted", "sampling"),
    ],
)
def test_the_verdict_names_its_cause_and_gates(project, reference, toy, name, cause):
    project.write("same.toml", SAME)
    result = ask(project, toy, reference, "--thresholds=same.toml")
    assert verdict(result) == (name, [cause] if cause else []), result.output
    assert f"against openai: {name}" in result.output
    assert [gate["verdict"] for gate in result.manifest["gates"]] == ["fail" if cause else "pass"]
    assert (result.metric("kl") is None) == (not toy.longest_list or cause == "tokenizer")


def test_a_distance_counts_only_beyond_the_references_own_noise(project):
    ask(project, Toy(jitter=0.1), *FEW, "--save-reference=noisy")
    again = ask(project, Toy(jitter=0.1, drift=0.02), "--reference=noisy")
    assert again.metric("kl") > 0.001
    assert verdict(again) == ("the same", [])
    assert verdict(ask(project, Toy(drift=0.6), "--reference=noisy"))[0] == "drifted"


def test_a_reference_that_never_repeats_itself_vouches_for_nothing(project):
    ask(project, Toy(jitter=3, longest_list=0), *FEW, "--save-reference=wild")
    assert ask(project, Toy(weights=1), "--reference=wild").metric("verdict") is None


def test_a_default_penalty_that_the_reference_had_too_is_no_drift(project):
    for toy in (Toy(penalty=2), Toy(penalty=2, longest_list=0)):
        ask(project, toy, *FEW, "--save-reference=penalised")
        assert verdict(ask(project, toy, "--reference=penalised")) == ("the same", [])


def test_vllm_is_held_to_every_token_by_an_echo(project):
    project.write("own.txt", "one\ntwo\nthree\n")

    def at_vllm(toy, *options):
        with ScriptedServer() as server:
            vllm(server, toy.by_ids)
            return project.run("--suite=fidelity", f"--base-url={server.url}/v1", *options)

    at_vllm(Toy(), "--prompts=own.txt", "--save-reference=own")
    same, moved = (at_vllm(Toy(drift=drift), "--reference=own") for drift in (0, 0.5))
    assert (verdict(same), same.metric("kl")) == (("the same", []), 0)
    assert verdict(moved) == ("drifted", ["weights"])
    assert moved.suite["metrics"]["kl"]["n"] == 3 * 32
    assert moved.metric("top_token_agreement") < 1
