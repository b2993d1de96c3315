"""What a reply holds, on a real llama-server and a real Ollama."""

from dataclasses import replace

import pytest

from benchproof import ChatRequest, Message, ToolCall, Unsupported
from selftest.backends.openai.chat_server import TOOLS, chat, run
from selftest.gguf_model import WITH_TOOLS, llama_server
from selftest.real_ollama import MODEL, ollama

CAT = ChatRequest(
    (Message("user", "Repeat this five times: the cat sat on the mat."),), max_tokens=9
)
TURNS = "{%- for message in messages %}"
# After these, even this small model calls the tool of the opening check.
EXAMPLES = """{%- for city in ["Rome", "Lima", "Paris"] if tools %}<|im_start|>user
What is the weather in {{ city }}?<|im_end|>
<|im_start|>assistant
<tool_call>
{"name": "get_weather", "arguments": {"city": "{{ city }}"}}
</tool_call><|im_end|>
{% endfor %}"""


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    text = WITH_TOOLS.read_text().replace(TURNS, EXAMPLES + TURNS)
    thought = '{{ message.reasoning_content or "" }}'
    path = tmp_path_factory.mktemp("template") / "chat.jinja"
    path.write_text(text.replace("{{ message.content }}", thought + "{{ message.content }}"))
    return path


@pytest.fixture(scope="module")
def llama(template):
    penalties = "--repeat-penalty", "1.8", "--presence-penalty", "1.5"
    with llama_server(
        "-c", "1024", "-np", "1", "--chat-template-file", template, *penalties
    ) as url:
        yield url


def test_penalties_on_llama_servers_command_line_are_switched_off(llama):
    assert run(llama, CAT)[1].text == "The cat sat on the mat."
    assert (
        "cat"
        not in run(llama, CAT, extra_body={"repeat_penalty": 1.8, "presence_penalty": 1.5})[1].text
    )


def test_thinking_that_is_sent_back_reaches_llama_servers_prompt(llama):
    called = Message("assistant", tool_calls=(ToolCall("f", "{}", "c"),))
    requests = [
        ChatRequest(
            (Message("user", "Go."), turn, Message("tool", "1", tool_call_id="c")),
            TOOLS,
            max_tokens=1,
        )
        for turn in (called, replace(called, thinking={"reasoning_content": "word " * 20}))
    ]
    _, bare, thoughtful = run(llama, *requests)
    assert thoughtful.trace.prompt_tokens > bare.trace.prompt_tokens + 15


def test_a_llama_server_that_parses_no_calls_fails_the_opening_check(template):
    with llama_server("-c", "1024", "--chat-template-file", template, "--skip-chat-parsing") as url:
        backend, refused = run(url, chat(tools=TOOLS))
    assert isinstance(refused, Unsupported)
    assert "leaves tool calls in the reply's text" in backend.remarks()[-1]


def test_a_loop_on_ollama_is_cut_off_and_its_own_penalty_is_told():
    with ollama(context=256) as url:
        requests = replace(CAT, max_tokens=200), chat("ab1," * 100, max_tokens=200)
        backend, reply, too_long = run(
            url, *requests, model=MODEL, extra_body={"frequency_penalty": -20}
        )
    assert (reply.cut_off, reply.trace.attempts) == (True, 1)
    assert too_long.reason == "context"
    assert backend.describe().get("remarks", [])[1:] == [
        "the server applies repeat_penalty 1.1",
        "1 cut off for looping",
    ]


def test_a_call_that_ollama_rejects_is_malformed_also_where_its_stream_hides_that():
    def copying(opening):
        turns = []
        for city in ("Rome", "Lima", "Oslo"):
            said = f"{opening}<tool_call>{city}</tool_call>"
            turns += [Message("user", city), Message("assistant", said)]
        return ChatRequest((*turns, Message("user", "Paris")), max_tokens=20)

    with ollama(parser="qwen3-coder") as url:
        _, told, hidden = run(url, copying(""), copying("Sure. "), model=MODEL)
    assert (told.finish_reason, told.trace.attempts) == ("malformed", 1)
    assert (hidden.finish_reason, hidden.trace.extra["server_said"]) == ("malformed", "EOF")
