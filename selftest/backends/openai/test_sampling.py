"""Sampling that a server applies unasked."""

import pytest

from selftest.backends.openai.chat_server import (
    asked,
    chat,
    play,
    refusal,
    refusing,
    run,
    says,
)

SPELLINGS = {"repeat_penalty", "repetition_penalty"}


@pytest.mark.parametrize(
    ("owner", "spelt"),
    [
        ("llamacpp", {"repeat_penalty"}),
        ("vllm", {"repetition_penalty"}),
        ("sglang", {"repetition_penalty"}),
        ("me", SPELLINGS),
    ],
)
def test_penalties_are_switched_off_in_each_servers_spelling(server, owner, spelt):
    play(server, owned_by=owner)
    backend, _ = run(server.url, chat())
    penalties = {name: value for name, value in asked(server)[0].items() if "penalty" in name}
    assert penalties == dict.fromkeys(spelt, 1) | {"presence_penalty": 0, "frequency_penalty": 0}
    assert backend.remarks() == ["no thinking seen"]


def test_a_penalty_of_the_users_own_is_not_undone_by_its_other_spelling(server):
    play(server)
    sent = run(server.url, chat(), extra_body={"repeat_penalty": 1.2})[1].trace.sent
    assert (sent["repeat_penalty"], "repetition_penalty" in sent) == (1.2, False)


@pytest.mark.parametrize("text", ["Unrecognized request argument supplied: {}", "bad request"])
def test_a_strict_server_gets_none_that_it_refuses(server, text):
    strict = refusing("top_k", "min_p", *SPELLINGS, text=text)
    play(server, strict, strict)
    backend, reply = run(server.url, chat())
    assert (reply.text, reply.trace.sent["frequency_penalty"]) == ("Hello", 0)
    assert backend.identity()["dropped_fields"] == ["min_p", "top_k"]
    assert backend.remarks() == ["no thinking seen"]
    assert run(server.url, chat(), temperature=0.7)[0].remarks()[1:] == ["top_k left to the server"]


def test_a_server_that_takes_no_penalty_keeps_its_own(server):
    strict = refusing("presence_penalty", "frequency_penalty", *SPELLINGS)
    play(server, strict, strict)
    assert run(server.url, chat())[0].remarks()[1:] == ["penalties left to the server"]


@pytest.mark.parametrize(
    ("build", "parameters", "settings", "applied"),
    [
        ("0.24.0", None, {}, ["repeat_penalty 1.1"]),
        ("0.24.0", None, {"extra_body": {"repeat_penalty": 1}}, ["repeat_penalty 1.1"]),
        ("0.24.0", 'stop  "<|end|>"\nrepeat_penalty     1', {}, []),
        ("0.32.10", None, {}, []),
        ("0.33.0-rc1", "repeat_penalty 1.05", {}, ["repeat_penalty 1.05"]),
        ("0.33.0", None, {"temperature": 0.7}, ["top_k 40"]),
        ("0.33.0", "top_k 20", {"temperature": 0.7, "top_k": 20}, []),
    ],
)
def test_what_ollama_applies_stands_beside_the_score(server, build, parameters, settings, applied):
    play(server)
    server.on("GET /api/version", {"version": build})
    server.on("POST /api/show", {"parameters": parameters})
    backend, _ = run(server.url, chat(), **settings)
    assert backend.remarks()[1:] == [f"the server applies {each}" for each in applied]


def test_a_gateway_confirms_the_sampling_only_if_it_is_required_to(server):
    def gateway(body):
        if "provider" in body and "repetition_penalty" in body:
            return refusal("No endpoints found that can handle the requested parameters.", 404)
        return says({"provider": "Acme"}, "Hi")

    play(server, gateway, gateway)
    assert "providers may ignore sampling fields" in run(server.url, chat())[0].remarks()
    backend, reply = run(server.url, chat(), extra_body={"provider": {"require_parameters": True}})
    assert ("top_k" in reply.trace.sent, backend.describe().get("remarks", [])[1:]) == (
        True,
        ["1 via Acme"],
    )
