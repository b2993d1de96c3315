"""llama-server and `transformers serve`, with a real model."""

import json
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from benchproof import BadInput, ChatRequest, Image, Message, Tool, ToolCall
from benchproof.backends.openai.logprobs import OptionScorer
from selftest.backends.openai.chat_server import chat, decision, run
from selftest.gguf_model import SMOL, WITH_TOOLS, llama_server, llama_server_binary, smol_gguf

# The largest difference in any option's probability; docs/servers.md states it.
TOLERANCE = 0.01
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = Tool("weather", "The weather in a city.", CITY)
CAPITAL = ChatRequest((Message("user", "What is the capital of France?"),), max_tokens=12)


@pytest.fixture(scope="module")
def llama():
    with llama_server("-c", "1024", "--parallel", "2") as url:
        yield url


@pytest.fixture(scope="module")
def transformers_serve(tmp_path_factory):
    pytest.importorskip("uvicorn", reason="needs transformers[serving]")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("serve") / "log"
    command = [Path(sys.executable).with_name("transformers"), "serve", SMOL, "--device=cpu"]
    command += ["--dtype=float32", "--host=127.0.0.1", f"--port={port}"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 300
            while True:
                with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/health", timeout=5):
                    break
                if server.poll() is not None or time.monotonic() > deadline:
                    pytest.fail(f"transformers serve did not start:\n{log.read_text()[-3000:]}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def test_llama_server_streams_and_keeps_to_a_schema(llama):
    schema = {"type": "object", "properties": {"city": {"enum": ["Paris"]}}, "required": ["city"]}
    structured = replace(CAPITAL, schema=schema, max_tokens=40)
    backend, plain, data = run(llama.removesuffix("/v1"), CAPITAL, structured)
    assert "Paris" in plain.text
    assert json.loads(data.text) == {"city": "Paris"}
    trace = plain.trace
    assert trace.output_tokens == trace.extra["server_timings"]["predicted_n"]
    assert trace.ttft_ms == trace.first_answer_ms < trace.latency_ms
    assert (backend.model, backend.concurrency) == (smol_gguf().name, 2)
    assert backend.observed() == {
        "context_tokens": 512,
        "slots": 2,
        "schema": "enforced",
        "width": 576,
    }
    assert backend.identity()["served_by"]["kind"] == "llama-server"


def test_llama_server_ignores_a_wrong_name_and_benchproof_does_not(llama):
    with pytest.raises(BadInput, match=f"Use {smol_gguf().name}"):
        run(llama, model="gemma")


def test_what_llama_server_cannot_take_is_unsupported(llama):
    requests = chat("word " * 600), chat(tools=(WEATHER,)), chat(images=(Image(b"x"),))
    assert [fault.reason for fault in run(llama, *requests)[1:]] == ["context", "type", "image"]


def test_a_reply_that_fills_a_slot_is_told_from_one_at_the_limit(llama):
    _, full, limited = run(llama, chat("a " * 470), CAPITAL, extra_body={"ignore_eos": True})
    assert (full.cut_off, full.trace.extra["context_full"]) == (True, True)
    assert (limited.cut_off, "context_full" in limited.trace.extra) == (True, False)


def test_options_scored_directly_get_what_a_long_list_gives_them(llama, monkeypatch):
    request = decision([f"team {number}" for number in range(28)])
    ask = OptionScorer.ask

    def with_list_of(length):
        def listing(*arguments):
            usual = ask(*arguments)
            return replace(usual, required=usual.required | {"top_logprobs": length})

        monkeypatch.setattr(OptionScorer, "ask", listing)
        # The second time the prompt is cached, as it is for every direct score.
        return run(llama, request, request, decide_by="logprobs")[2]

    listed, forced = with_list_of(20_000), with_list_of(2)
    assert "scored_directly" not in listed.trace.extra
    assert len(forced.trace.extra["scored_directly"]) >= 26
    assert forced.distribution == pytest.approx(listed.distribution, rel=0.05)


def test_llama_server_calls_a_tool_where_the_template_has_them():
    turns = []
    for city in ("Rome", "Lima", "Oslo"):
        call = ToolCall("weather", json.dumps({"city": city}), city)
        turns += [Message("user", f"Weather in {city}?"), Message("assistant", tool_calls=(call,))]
    request = ChatRequest((*turns, Message("user", "Weather in Paris?")), (WEATHER,), max_tokens=60)
    with llama_server("-c", "1024", "--chat-template-file", WITH_TOOLS) as url:
        _, reply = run(url, request, extra_body={"tool_choice": "required"})
    call = reply.tool_calls[0]
    assert (call.name, json.loads(call.arguments)) == ("weather", {"city": "Paris"})


def test_jabr_through_llama_server_agrees_with_hf(project_with_data):
    llama_server_binary()
    served = project_with_data.run("--suite=jabr-v1", f"--model={smol_gguf('F32')}")
    local = project_with_data.run("--suite=jabr-v1", f"--model={SMOL}", "--device=cpu")
    assert (served.code, local.code, len(served.rows)) == (0, 0, 78), served.output
    for id, row in served.by_id.items():
        [ours], [theirs] = row["calls"], local.by_id[id]["calls"]
        assert ours["prompt"] in theirs["prompt"]
        assert ours["prompt_tokens"] == theirs["prompt_tokens"]
        assert ours["probabilities"] == pytest.approx(theirs["probabilities"], abs=TOLERANCE)
        assert ours["option_mass"] == pytest.approx(theirs["option_mass"], abs=TOLERANCE)


def test_transformers_serve(transformers_serve):
    structured = replace(CAPITAL, schema=CITY)
    requests = CAPITAL, structured, replace(CAPITAL, tools=(WEATHER,)), decision()
    backend, plain, _, with_tools, decided = run(transformers_serve, *requests, max_tokens=12)
    assert "Paris" in plain.text
    assert (plain.trace.prompt_tokens, plain.trace.reasoning_tokens) == (37, None)
    assert with_tools.reason == "type"
    assert (decided.trace.extra["decided_by"], decided.distribution) == ("label", None)
    assert "top_k" in backend.identity()["dropped_fields"]
    assert "schema not enforced" in backend.remarks()
    with pytest.raises(BadInput, match=f"Use {SMOL}"):
        run(transformers_serve, model="other")
