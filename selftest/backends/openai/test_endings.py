"""How a reply ends, and whose doing that is."""

import pytest

from benchproof import CallFailed, Unsupported, WrongAnswer
from benchproof.core.errors import BackendDown
from benchproof.graders import assert_tool_calls
from selftest.backends.openai.chat_server import (
    TOOLS,
    asked,
    chat,
    decision,
    delta,
    likeliest,
    play,
    refusal,
    run,
    says,
    usage,
)
from selftest.project import ticket
from selftest.scripted_server import HANG_UP, Response, Stream

GROQ = {"message": "Failed to call a function.", "code": "tool_use_failed", "status_code": 400}


def ending(step, server, request=None, **settings):
    play(server, step)
    return run(server.url, request or chat(), **settings)


def natively(finish, native):
    return {"choices": [{"delta": {}, "finish_reason": finish, "native_finish_reason": native}]}


@pytest.mark.parametrize("word", ["stop", "STOP", "eos", "eos_token", "end_turn", "stop_sequence"])
def test_words_for_a_finished_reply(server, word):
    _, reply = ending(says("42", finish=word), server)
    assert (reply.text, reply.finish_reason, reply.cut_off) == ("42", "stop", False)


@pytest.mark.parametrize(
    ("word", "is_context"),
    [("MAX_TOKENS", False), ("model_length", True), ("model_context_window_exceeded", True)],
)
def test_words_for_a_reply_that_was_cut_off(server, word, is_context):
    backend, reply = ending(says("42", finish=word), server, max_tokens=3)
    assert (reply.finish_reason, reply.trace.extra["given_finish_reason"]) == ("length", word)
    assert ("context ran out in 1 reply" in backend.describe().get("remarks", [])) == is_context
    _, decided = ending(says("A", finish=word), server, decision(), decide_by="label")
    assert (decided.cut_off, decided.answer) == (True, None)


@pytest.mark.parametrize("how", ["chat", "label", "logprobs"])
@pytest.mark.parametrize(
    ("word", "fault", "tries"),
    [
        ("insufficient_system_resource", CallFailed, 4),
        ("network_error", CallFailed, 4),
        ("never_heard_of", CallFailed, 1),
        ("content_filter", Unsupported, 1),
        ("content_filter: RECITATION", Unsupported, 1),
    ],
)
def test_no_other_reply_is_graded(server, how, word, fault, tries):
    step = says("A", finish=word)
    if how == "logprobs":
        step = likeliest({"A": 0.9, "B": 0.05, "C": 0.05})
        step["choices"][0]["finish_reason"] = word
    settings = {} if how == "chat" else {"decide_by": how}
    _, result = ending(step, server, chat() if how == "chat" else decision(), **settings)
    assert isinstance(result, fault)
    assert (word in str(result), len(asked(server))) == (True, tries)


@pytest.mark.parametrize(
    ("events", "finish"),
    [
        ([delta("max_tokens"), delta("stop")], "length"),
        ([delta("stop"), delta("length")], "length"),
        ([delta(""), delta("null"), delta("stop")], "stop"),
        ([natively("stop", "MAX_TOKENS")], "length"),
        ([natively("length", "stop")], "length"),
        ([natively("stop", "a word of its own")], "stop"),
    ],
)
def test_the_worse_of_two_finish_reasons_holds(server, events, finish):
    assert ending(Stream([delta(content="42"), *events]), server)[1].finish_reason == finish


@pytest.mark.parametrize(
    "step",
    [
        Response({"error": {"message": "The prompt was filtered", "code": "content_filter"}}, 400),
        refusal("a/b requires moderation on Acme. Your input was flagged", 403),
        Stream([delta(content="4"), {"error": {"code": "data_inspection_failed"}}]),
    ],
)
def test_a_filter_that_answers_with_an_error(server, step):
    assert ending(step, server)[1].reason == "filtered"


@pytest.mark.parametrize(
    "step",
    [
        Stream([delta(role="assistant"), {"error": GROQ}]),
        Response({"error": GROQ}, 400),
        refusal("error parsing tool call: raw='{context length', err=invalid character", 500),
        Stream([{"error": {"code": 500, "message": "Failed to parse input at pos 9: <tool"}}]),
        refusal("Upstream error from Groq: tool call validation failed: no such tool", 200),
        Stream([delta("function_call_filter: MALFORMED_FUNCTION_CALL"), usage(10, 0)]),
        Stream([natively("error", "MALFORMED_FUNCTION_CALL")]),
    ],
)
def test_a_call_that_the_server_rejects_is_wrong_and_gets_no_second_try(server, step):
    steps = iter([step, says(delta(tool_calls=[{"function": {"name": "f"}}]))])
    backend, reply = ending(lambda body: next(steps), server, chat(tools=TOOLS))
    with pytest.raises(WrongAnswer, match="malformed") as wrong:
        assert_tool_calls(reply, [("f", {})])
    assert (wrong.value.reason, len(asked(server))) == ("invalid", 1)
    assert "1 rejected as malformed" in backend.describe().get("remarks", [])


@pytest.mark.parametrize("word", ["tool_calls", "function_call"])
def test_a_call_that_is_announced_and_never_sent_is_not_charged_to_the_model(server, word):
    step = says(delta(function_call={"name": "f", "arguments": "{}"}), finish=word)
    assert isinstance(ending(step, server, chat(tools=TOOLS))[1], CallFailed)


def test_many_rejected_calls_do_not_stop_the_run(server):
    play(server, refusal("error parsing tool call: raw='{'", 500))
    replies = run(server.url, *[chat(tools=TOOLS)] * 25)[1:]
    assert {reply.finish_reason for reply in replies} == {"malformed"}


def test_replies_without_counts_leave_the_mean_tokens_of_the_others(server, project):
    steps = [says("42"), refusal("error parsing tool call", 500), says("42", completion=5)]
    steps += [refusal("prediction aborted, token repeat limit reached", 500)]
    play(server, lambda body: steps.pop())
    project.write_rows("c.jsonl", [{"id": n, "prompt": f"zebra {n}", "answer": 42} for n in "abcd"])
    result = project.run("--cases=c.jsonl", f"--base-url={server.url}")
    mean = result.suite["metrics"]["mean_output_tokens"]
    assert (mean["value"], mean["n"]) == (4, 2)


def test_an_error_that_only_quotes_those_words_stays_an_error(server):
    _, fault = ending(refusal("bad input: 'error parsing tool call'"), server, chat(tools=TOOLS))
    assert isinstance(fault, CallFailed)


def test_plain_text_that_llama_server_cannot_parse_is_not_charged_to_the_model(server):
    play(server, refusal("Failed to parse input at pos 0: Hello", 500), owned_by="llamacpp")
    assert isinstance(run(server.url, chat())[1], CallFailed)


@pytest.mark.parametrize(
    "step",
    [
        Stream([delta(content="0."), *[delta(content="3")] * 31, "[DONE]"]),
        Stream([*[delta(content="", reasoning="3")] * 31]),
        Stream([delta(content="4"), *[delta(content="\n"), delta(content=" ")] * 16]),
        refusal("prediction aborted, token repeat limit reached", 500),
    ],
)
def test_a_loop_that_the_server_breaks_off_is_cut_off(server, step):
    backend, reply = ending(step, server)
    assert (reply.cut_off, len(asked(server))) == (True, 1)
    assert backend.describe().get("remarks", [])[1:] == ["1 cut off for looping"]


@pytest.mark.parametrize(
    "events", [[delta(content="3")] * 9, [delta(content="3")] * 40 + [HANG_UP]]
)
def test_any_other_stream_that_breaks_off_is_an_error(server, events):
    assert isinstance(ending(Stream(events), server)[1], CallFailed)


@pytest.mark.parametrize("owner", ["vllm", "anyone"])
def test_a_server_that_names_another_model_stops_the_run(server, owner):
    first, later = says({"model": "m-0601"}, "Hi"), says({"model": "m-0901"}, "Hi")
    steps = iter([first, says("Nameless"), later])
    play(server, lambda body: next(steps), first, owned_by=owner)
    _, same, nameless, other = run(server.url, chat(), chat(), chat())
    assert (same.text, nameless.text, type(other)) == ("Hi", "Nameless", BackendDown)
    assert "answers as m-0901, not m-0601" in str(other)


def test_a_gateway_may_spell_the_name_otherwise_outside_a_stream(server):
    def named(version):
        whole = likeliest({"A": 0.9, "B": 0.1}) | {"model": version}
        return lambda body: says({"model": "m"}, "Hi") if body.get("stream") else whole

    play(server, named("m-0601"), named("m-0601"))
    assert run(server.url, decision(["a", "b"]))[1].answer == "a"
    play(server, named("m-0901"), named("m-0601"))
    assert isinstance(run(server.url, decision(["a", "b"]))[1], BackendDown)


def test_a_server_that_echoes_the_name_has_not_changed_its_model(server):
    def echo(body):
        return says({"model": body["model"]}, "Hi")

    play(server, echo, echo, models=["Qwen3-4B-Q8_0"])
    assert run(server.url, chat(), model="qwen3-4b")[1].text == "Hi"


def test_the_provider_behind_a_gateway_is_recorded(server):
    decided = likeliest({"A": 0.9, "B": 0.1}) | {"provider": "Acme"}
    steps = iter([says({"provider": "Acme"}, "Hi"), says({"provider": "Bolt"}, "Hi"), decided])
    play(server, lambda body: next(steps))
    backend, *answers = run(server.url, chat(), chat(), decision(["a", "b"]))
    assert [each.trace.extra["provider"] for each in answers] == ["Acme", "Bolt", "Acme"]
    assert {"2 via Acme", "1 via Bolt"} <= set(backend.describe().get("remarks", []))


WORDS = {
    "end_turn": ("correct", None),
    "max_tokens": ("wrong", "cut off"),
    "content_filter": ("unsupported", "filtered"),
    "aborted": ("error", None),
    "never_heard_of": ("error", None),
}
OWN_MODEL = """
    from benchproof import Reply

    class Model:
        def chat(self, messages):
            return Reply("Final answer: 42", finish_reason=messages[-1].content.split()[0])

        def decide(self, state, question):
            return {"choice": "billing", "finish_reason": state}
"""


@pytest.mark.parametrize("backend", ["own:Model", "replay"])
def test_every_backend_is_held_to_the_same_finish_reasons(project, backend):
    cases, answers = [], []
    for word in WORDS:
        cases += [{"id": f"chat-{word}", "prompt": f"{word} 6 * 7?", "answer": 42}]
        cases += [ticket(f"decide-{word}", word)]
        answers += [{"id": f"chat-{word}", "reply": "Final answer: 42", "finish_reason": word}]
        answers += [{"id": f"decide-{word}", "reply": "billing", "finish_reason": word}]
    project.write("own.py", OWN_MODEL)
    project.write_rows("cases.jsonl", cases)
    project.write_rows("answers.jsonl", answers)
    model = ["--model=answers.jsonl"] * (backend == "replay")
    result = project.run("--cases=cases.jsonl", f"--backend={backend}", *model)
    outcomes = {id: (row["outcome"], row.get("reason")) for id, row in result.by_id.items()}
    assert outcomes == {f"{verb}-{w}": WORDS[w] for w in WORDS for verb in ("chat", "decide")}
    assert result.metric("cut_off_rate") == 0.5
    assert "2 FILTERED" in result.output
