"""The opening check of tools, and thinking in a tool loop."""

import pytest

from benchproof import CallFailed, ChatRequest, Message, Unsupported
from selftest.backends.openai.chat_server import (
    CHAT,
    MARK,
    TOOLS,
    asked,
    chat,
    delta,
    play,
    refusal,
    run,
    says,
    usual,
    words_in,
)

CALL = delta(tool_calls=[{"index": 0, "id": "c", "function": {"name": "f", "arguments": "{}"}}])
HERMES = '<tool_call>\n{"name": "get_weather", "arguments": {"city": "Oslo"}}\n</tool_call>'


def with_tools(answer):
    """A server whose reply to a request with tools is `answer(body)`: pieces, or an error."""

    def check(body):
        step = answer(body) if "tools" in body else usual(body)
        if isinstance(step, tuple):
            return says(step[0], finish=step[1], prompt=words_in(body, "tools"))
        return step

    return check


@pytest.mark.parametrize(
    "text",
    [
        HERMES,
        "<function=get_weather><parameter=city>Oslo</parameter></function>",
        '[TOOL_CALLS]get_weather[ARGS]{"city": "Oslo"}',
        '[get_weather(city="Oslo")]',
        '{"name": "get_weather", "parameters": {"city": "Oslo"}}',
        "get_weather\n<arg_key>city</arg_key>\n<arg_value>Oslo</arg_value>",
        'functionget_weather\n```json\n{"city":"Oslo"}\n```',
        '<|DSML|invoke name="get_weather">\n<|DSML|parameter name="city" string="true">Oslo',
        'functions.get_weather:0{"city":"Oslo"}',
        "call:get_weather{city:Oslo}",
        'Let me check.get_weather{"city": "Oslo"}',
        '<|python_start|>[get_weather(city="Oslo")]<|python_end|>',
        'Action: get_weather\nAction Input: {"city": "Oslo"}',
        '<|tools_prefix|>[{"get_weather": {"city": "Oslo"}}]<|tools_suffix|>',
        "<get_weather>\n<city>Oslo</city>\n</get_weather>",
        "{'name': 'get_weather', 'arguments': {'city': 'Oslo'}}",
    ],
)
def test_calls_left_as_text_fail_the_opening_check(server, text):
    play(server, check=with_tools(lambda body: (text, "stop")), owned_by="sglang")
    backend, refused, plain = run(server.url, chat(tools=TOOLS), chat())
    assert (type(refused), plain.text) == (Unsupported, "Hello")
    assert backend.remarks()[-1].endswith("text; start it with --tool-call-parser")


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_the_check_waits_for_a_model_that_thinks_first(server, opening):
    def thinker(body):
        is_roomy = body["max_tokens"] > 500
        return (f"{opening}Hm.</think>{HERMES}", "stop") if is_roomy else (f"{opening}Hm", "length")

    play(server, check=with_tools(thinker))
    assert isinstance(run(server.url, chat(tools=TOOLS))[1], Unsupported)


@pytest.mark.parametrize(
    "steps",
    [
        [(HERMES, "stop"), (CALL, "tool_calls")],
        [(HERMES.replace("}}", "}"), "stop")] * 2,
        [("I could use get_weather for Oslo.", "stop")] * 2,
        [('I would call get_weather with city="Oslo".', "stop")] * 2,
        [refusal("error parsing tool call: raw='{'", 500)],
    ],
    ids=["one slip", "broken calls", "no call", "talk of a call", "rejected call"],
)
def test_a_model_that_calls_badly_is_not_excused(server, steps):
    steps = iter(steps)
    play(server, check=with_tools(lambda body: next(steps)))
    assert run(server.url, chat(tools=TOOLS))[1].text == "Hello"


def test_calls_left_as_text_only_after_the_check_stop_the_run(server, project):
    def shy(body):
        name = body["tools"][0]["function"]["name"]
        return (
            "Sunny, I guess." if len(body["messages"]) == 1 else HERMES.replace("get_weather", name)
        )

    play(server, check=with_tools(lambda body: (shy(body), "stop")))
    result = project.run("--suite=agent", f"--base-url={server.url}")
    assert result.manifest["status"] == "incomplete"
    assert "tool-call parser" in result.manifest["status_reason"]


def test_tools_that_need_thinking_off_are_said_to(server, project):
    def answer(body):
        is_off = body.get("reasoning_effort") == "none"
        return (CALL, "tool_calls") if is_off else refusal("Function tools are not supported")

    play(server, check=with_tools(answer))
    result = project.run("--suite=agent", "-k", "chained", f"--base-url={server.url}")
    assert set(result.outcomes.values()) == {"unsupported"}
    assert "give --thinking=off" in result.output
    assert run(server.url, chat(tools=TOOLS), thinking="off")[1].text == "Hello"


def test_any_other_refusal_of_tools_is_quoted_only_in_the_terminal(server, project):
    words = "tool choice for org-acme requires --enable-auto-tool-choice and --tool-call-parser"
    play(server, check=with_tools(lambda body: refusal(words)))
    summary = project.folder / "summary.md"
    options = [f"--base-url={server.url}", f"--job-summary={summary}"]
    result = project.run("--suite=agent", "-k", "chained", *options)
    assert words in result.output
    for public in (str(result.manifest), summary.read_text()):
        assert "and names --enable-auto-tool-choice and --tool-call-parser" in public
        assert "org-acme" not in public


def second_turn(server, pieces, tools=TOOLS, then=usual):
    """The backend, its first reply, and what came of sending that back."""
    play(server, says(*pieces))
    _, first = run(server.url, chat(tools=tools))
    turns = (Message("user", MARK), first.message(), Message("tool", "1", tool_call_id="c"))
    play(server, then)
    backend, *later = run(server.url, *[ChatRequest(turns, tools)] * 2)
    return backend, first, later[0]


def detail(kind, **fields):
    return {"type": f"reasoning.{kind}", "index": 0, **fields}


def thinking_part(text):
    return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}


@pytest.mark.parametrize(
    ("pieces", "fields"),
    [
        ([delta(reasoning_content="h"), delta(reasoning_content="m")], {"reasoning_content": "hm"}),
        ([delta(reasoning="hm", reasoning_content=None)], {"reasoning": "hm"}),
        (
            [
                delta(reasoning_details=[detail("text", text="h", signature="")]),
                delta(reasoning_details=[detail("text", text="m")]),
                delta(reasoning_details=[detail("text", signature="s")]),
                delta(reasoning_details=[detail("encrypted", data="a")]),
                delta(reasoning_details=[detail("encrypted", data="b")]),
            ],
            {
                "reasoning_details": [
                    detail("text", text="hm", signature="s"),
                    detail("encrypted", data="a"),
                    detail("encrypted", data="b"),
                ]
            },
        ),
        (
            [
                delta(thinking_blocks=[{"type": "thinking", "thinking": "hm"}]),
                delta(thinking_blocks=[{"type": "thinking", "thinking": "", "signature": "s"}]),
            ],
            {"thinking_blocks": [{"type": "thinking", "thinking": "hm", "signature": "s"}]},
        ),
        (
            [delta(reasoning="hm", extra_content={"google": {"thought_signature": "s"}})],
            {"reasoning": "hm", "extra_content": {"google": {"thought_signature": "s"}}},
        ),
        (["<think>hm</think>\n", "Wait."], {"content": "<think>hm</think>\nWait."}),
        (
            [delta(content=[thinking_part("h")]), delta(content=[thinking_part("m")]), "Wait."],
            {"content": [thinking_part("hm"), {"type": "text", "text": "Wait."}]},
        ),
    ],
)
def test_thinking_goes_back_in_the_form_that_it_came_in(server, pieces, fields):
    _, first, _ = second_turn(server, [*pieces, CALL])
    turn = asked(server)[-1]["messages"][1]
    assert first.reasoning == "hm"
    assert turn.pop("tool_calls")[0]["id"] == "c"
    assert turn == {"role": "assistant", "content": ""} | fields


def test_empty_thinking_goes_back_too(server):
    second_turn(server, [delta(reasoning_content=""), CALL])
    assert asked(server)[-1]["messages"][1]["reasoning_content"] == ""


def test_thinking_goes_back_only_where_there_are_tools(server):
    pieces = [delta(reasoning_content="hm"), "Hi"]
    second_turn(server, pieces)
    assert asked(server)[-1]["messages"][1]["reasoning_content"] == "hm"
    second_turn(server, pieces, tools=())
    assert asked(server)[-1]["messages"][1] == {"role": "assistant", "content": "Hi"}


def test_a_server_that_refuses_its_own_thinking_is_asked_without(server):
    def strict(body):
        return refusal("extra inputs", 422) if "reasoning" in body["messages"][1] else usual(body)

    backend, _, reply = second_turn(server, [delta(reasoning="hm"), CALL], then=strict)
    assert (reply.text, backend.remarks()[-1]) == ("Hello", "thinking not taken back")
    assert ["reasoning" in body["messages"][1] for body in asked(server)[1:]] == [
        True,
        False,
        False,
    ]


def test_a_refusal_for_another_cause_is_not_blamed_on_the_thinking(server):
    backend, _, fault = second_turn(server, [delta(reasoning="hm"), CALL], then=refusal("no"))
    assert isinstance(fault, CallFailed)
    assert "thinking not taken back" not in backend.remarks()


def test_a_tool_loop_with_thinking_is_graded_and_can_be_graded_again(server, project):
    def deepseek(body):
        earlier = [turn for turn in body["messages"] if turn.get("tool_calls")]
        if any("reasoning_content" not in turn for turn in earlier):
            return refusal("The `reasoning_content` in the thinking mode must be passed back")
        if earlier:
            return "Final answer: 42", "stop"
        tool = body["tools"][0]["function"]
        call = {
            "name": tool["name"],
            "arguments": dict.fromkeys(tool["parameters"]["required"], "x"),
        }
        return delta(reasoning_content="hm", tool_calls=[{"function": call}]), "tool_calls"

    play(server, check=with_tools(deepseek))
    result = project.run("--suite=agent", "-k", "chained", f"--base-url={server.url}")
    assert set(result.outcomes.values()) == {"wrong"}, result.output
    assert any(len(body["messages"]) > 2 for body in server.bodies(CHAT))
    again = project.run(
        "--suite=agent", "-k", "chained", "--backend=replay", f"--model={result.bundle.raw_path}"
    )
    assert again.outcomes == result.outcomes
