"""What is checked and learnt before the first case."""

from urllib.parse import parse_qs

import pytest

from benchproof import BadInput, Image, Unsupported
from benchproof.core.errors import BackendDown
from selftest.backends.openai.chat_server import (
    CHAT,
    TOOLS,
    asked,
    chat,
    decision,
    delta,
    play,
    refusal,
    refusing,
    run,
    says,
    usual,
    words_in,
)
from selftest.scripted_server import ScriptedServer

IMAGES = (Image(b"pixels"),)


def play_llama(server, folder="/models", slots=2, reply=usual):
    play(server, reply, models=[f"{folder}/Qwen3-4B-Q8_0.gguf"], owned_by="llamacpp")
    props = {"default_generation_settings": {"n_ctx": 1024 // slots}, "total_slots": slots}
    server.on("GET /props", props | {"model_path": f"{folder}/Qwen3-4B-Q8_0.gguf"})


def test_without_an_address_it_says_what_to_give():
    with pytest.raises(BadInput, match="--base-url"):
        run(None)


def test_an_address_where_nothing_listens(server):
    server.stop()
    with pytest.raises(BadInput, match=f"cannot reach {server.url}"):
        run(server.url)


def test_an_address_that_is_no_chat_server(server):
    with pytest.raises(BadInput, match=f"{CHAT}: the server answered 404"):
        run(server.url, model="m")


def test_a_missing_key_is_named_as_the_cause(server):
    server.otherwise = refusal("no", 401)
    with pytest.raises(BadInput, match="BENCH_KEY"):
        run(server.url)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", CHAT])
@pytest.mark.parametrize("is_listing", [True, False])
def test_the_base_url_may_or_may_not_end_in_v1(server, path, is_listing):
    play(server)
    if not is_listing:
        server.on("GET /v1/models", refusal("no", 404))
    assert run(server.url + path, chat(), model="m")[1].text == "Hello"


def test_a_base_that_has_no_v1_and_prefixes_its_names(server):
    server.on("GET /v1beta/openai/models", {"data": [{"id": "models/g"}, {"id": "models/h"}]})
    server.on("POST /v1beta/openai/chat/completions", says("Hi"))
    assert run(f"{server.url}/v1beta/openai/", chat(), model="g")[1].text == "Hi"


def test_with_no_name_only_a_sole_model_is_taken(server):
    play(server)
    assert run(server.url)[0].model == "m"
    play(server, models=["a", "b"])
    with pytest.raises(BadInput, match=r"give --model\. Use a or b"):
        run(server.url)


def test_an_unlisted_name_stands_only_where_wrong_names_are_refused(server):
    def strict(body):
        return usual(body) if body["model"] == "alias" else refusal("no such model", 404)

    play(server, check=strict, models=["qwen3", "gemma"])
    assert run(server.url, model="alias")[0].model == "alias"
    with pytest.raises(BadInput, match=r"(?s)no such model.*Did you mean qwen3"):
        run(server.url, model="qwen4")
    play(server, models=["qwen3", "gemma"])
    with pytest.raises(BadInput, match="would answer with another model"):
        run(server.url, model="alias")


def test_part_of_the_sole_models_name_finds_it(server):
    play_llama(server)
    assert run(server.url, model="org/qwen3-4b")[0].model == "/models/Qwen3-4B-Q8_0.gguf"
    for other in ("qwen3-14b", "qwen", "Qwen3-4B-Q4_0.gguf"):
        with pytest.raises(BadInput, match="or leave --model out"):
            run(server.url, model=other)


def test_identity_holds_nothing_that_differs_between_equal_runs(server):
    play_llama(server)
    first, *_ = run(server.url, chat())
    with ScriptedServer() as other:
        play_llama(other, "/tmp/elsewhere", slots=4)
        second, *_ = run(other.url, chat())
    assert first.identity() == second.identity()
    assert first.identity()["served_by"]["model"] == "Qwen3-4B-Q8_0.gguf"
    assert (first.concurrency, second.concurrency) == (2, 4)
    assert second.observed()["context_tokens"] == 256


def test_what_is_learnt_after_opening_leaves_the_identity_alone(server):
    play(server)
    [opened] = run(server.url)
    used, answer = run(server.url, decision(["a", "b"]), foreseen=False)
    assert (answer.answer, used.observed()["decide_by"]) == ("a", "logprobs")
    assert used.identity() == opened.identity()
    assert opened.remarks() == []


def test_a_router_is_asked_about_the_model_once_it_is_loaded(server):
    def props(request):
        assert parse_qs(request.query) == {"model": ["org/b"], "autoload": ["false"]}
        loaded = {"default_generation_settings": {"n_ctx": 777}}
        return loaded if server.bodies(CHAT) else refusal("not loaded")

    play(server, models=["a", "org/b"], owned_by="llamacpp")
    server.on("GET /props", props)
    assert run(server.url, model="org/b")[0].capabilities.context_tokens == 777


def test_a_llama_server_that_comes_back_with_other_weights_ends_the_run(server):
    play_llama(server)
    server.on(f"POST {CHAT}", says({"model": "a"}, "Hi"), says({"model": "b"}, "Hi"))
    assert isinstance(run(server.url, chat())[1], BackendDown)


@pytest.mark.parametrize("text", ["Unknown name {}", "bad request"])
def test_refused_fields_are_dropped_and_recorded(server, text):
    picky = refusing("top_k", "seed", "chat_template_kwargs", text=text)
    play(server, picky, picky)
    backend, reply = run(server.url, chat(), top_k=20, thinking="off")
    assert backend.identity()["dropped_fields"] == ["chat_template_kwargs", "seed", "top_k"]
    assert {"temperature", "min_p", "reasoning_effort"} <= reply.trace.sent.keys()
    assert backend.remarks() == ["thinking off", "top_k not applied"]
    assert len(asked(server)) == 1


def test_the_other_name_of_the_token_limit_is_used_on_request(server):
    picky = refusing("max_tokens", text="Use 'max_completion_tokens' instead.")
    play(server, picky, picky)
    assert run(server.url, chat())[1].trace.sent["max_completion_tokens"] == 4096


def test_extra_body_is_never_dropped_and_cannot_replace_the_request(server):
    play(server, check=refusing("top_k"))
    with pytest.raises(BadInput, match="Unknown name top_k"):
        run(server.url, extra_body={"top_k": 5})
    with pytest.raises(BadInput, match="cannot set messages"):
        run(server.url, extra_body={"messages": []})


def test_ollama_is_known_by_its_own_routes(server):
    play(server, models=["m:latest", "n:latest"])
    server.on("GET /api/version", {"version": "0.24.0"})
    server.on("GET /api/ps", {"models": [{"name": "m:latest", "context_length": 512}]})
    server.on("POST /api/show", {"capabilities": ["completion"]})
    sampling = {"temperature": 1.0, "min_p": 0.1}
    backend, reply, seen = run(server.url, chat(), chat(images=IMAGES), model="m", **sampling)
    assert (backend.concurrency, backend.capabilities.context_tokens) == (1, 512)
    assert (seen.reason, "min_p" in reply.trace.sent) == ("image", False)
    assert "the server applies min_p 0" in backend.remarks()


def test_sglang_spells_no_limit_its_own_way(server):
    play(server, owned_by="sglang")
    assert run(server.url, chat())[1].trace.sent["top_k"] == -1


@pytest.mark.parametrize("foreseen", [True, False])
@pytest.mark.parametrize(
    "check", [refusing("tools"), lambda body: says("Hi", prompt=words_in(body))]
)
def test_tools_that_are_refused_or_dropped_are_unsupported(server, check, foreseen):
    play(server, check=check)
    _, with_tools, plain = run(server.url, chat(tools=TOOLS), chat(), foreseen=foreseen)
    assert (type(with_tools), with_tools.reason, plain.text) == (Unsupported, "type", "Hello")


@pytest.mark.parametrize("check", [usual, says("A count that never moves proves nothing")])
def test_tools_that_reach_the_model_are_sent(server, check):
    play(server, check=check)
    _, reply = run(server.url, chat(tools=TOOLS))
    assert asked(server)[0]["tools"] == [TOOLS[0].wire()]
    assert "tools" not in reply.trace.sent


@pytest.mark.parametrize("status", [500, 501])
def test_a_failing_server_is_not_taken_for_a_missing_feature(server, status):
    crash = refusal("oops in the tool parser", status)
    play(server, check=lambda body: crash if "tools" in body else usual(body))
    with pytest.raises(BadInput, match="oops"):
        run(server.url, chat(tools=TOOLS))


@pytest.mark.parametrize(("tokens", "is_seen"), [(5, False), (256, True)])
def test_an_image_must_take_room_in_the_prompt(server, tokens, is_seen):
    def counting(body):
        content = body["messages"][0]["content"]
        has_image = isinstance(content, list)
        text = content[-1]["text"] if has_image else content
        return says("Blue", prompt=len(text.split()) + tokens * has_image)

    play(server, check=counting)
    _, reply = run(server.url, chat(images=IMAGES))
    if is_seen:
        [image, _] = asked(server)[0]["messages"][0]["content"]
        assert image["image_url"]["url"] == "data:image/png;base64,cGl4ZWxz"
        assert "cGl4ZWxz" not in str(reply.trace)
    else:
        assert (reply.reason, asked(server)) == ("image", [])


@pytest.mark.parametrize(
    ("check", "support"),
    [
        (says('{"word"'), "enforced"),
        (usual, "ignored"),
        (refusing("response_format"), "refused"),
        (says(delta(reasoning="hm"), finish="length"), "unknown"),
    ],
)
def test_a_schema_that_is_not_enforced_is_told(server, check, support):
    play(server, check=check)
    backend, _ = run(server.url, chat(schema={"type": "array"}))
    assert backend.observed()["schema"] == support
    assert ("schema not enforced" in backend.remarks()) == (support in ("ignored", "refused"))
    sent = asked(server)[0].get("response_format")
    assert (sent and sent["json_schema"]["schema"]) == (
        None if support == "refused" else {"type": "array"}
    )
