import json
from dataclasses import replace

import pytest
import torch
import transformers

from benchproof import DecisionRequest, Question, Unsupported
from benchproof.backends.hf.conversation import Conversation
from benchproof.backends.hf.tokens import Encoder
from benchproof.backends.layouts import Layout
from benchproof.core.chat import ChatRequest, Message, Tool, ToolCall
from selftest.tiny_models import SMOL, ask, save_tiny_model

TEMPLATE = """
{%- if tools %}<|im_start|>system
{{ tools | tojson }}<|im_end|>
{% endif %}
{%- for m in messages %}
{%- if m.role == "system" %}{{ raise_exception("no system turns") }}{% endif -%}
<|im_start|>{{ m.role }}
{{ m.content }}{% for c in m.tool_calls or [] %}CALL{% endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% if enable_thinking | default(true) %}<think>
{% endif %}{% endif %}"""
JSON_CALLS = TEMPLATE.replace("CALL", "<tool_call>{{ c.function | tojson }}</tool_call>")
XML_CALLS = TEMPLATE.replace(
    "CALL",
    "<tool_call><function={{ c.function.name }}>{% for k, v in c.function.arguments.items() %}"
    "<parameter={{ k }}>{{ v }}</parameter>{% endfor %}</function></tool_call>",
)
CHANNELS = {
    "start_anchor": "<|im_start|>assistant\n",
    "fields": {"thinking": {"open": "<reponame>", "close": "<filename>"}, "content": {}},
}
ADD = Tool("add", "Adds one.", {"type": "object", "properties": {"n": {"type": "integer"}}})
CALL = '<tool_call>\n{"name": "add", "arguments": {"n": "7"}}\n</tool_call>'
DECISION = DecisionRequest("It crashed.", Question.noul("Is it broken?"))


def said(text, **more):
    return ChatRequest((Message("user", text),), **more)


ABOUT_A_TAG = said("Say <think>")


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(SMOL)


@pytest.fixture
def converse(tokenizer, monkeypatch):
    def conversation(template=JSON_CALLS, thinking="off", family="llama", response_template=None):
        monkeypatch.setattr(tokenizer, "chat_template", template)
        monkeypatch.setattr(tokenizer, "response_template", response_template, raising=False)
        config = transformers.AutoConfig.for_model(family)
        return Conversation(Encoder(tokenizer, Layout()), config, thinking)

    return conversation


@pytest.fixture
def read(converse, tokenizer):
    """The reply that results if the model generates `text`."""

    def reply(text, request=ABOUT_A_TAG, has_ended=True, **options):
        conversation = converse(**options)
        tokens = tokenizer.encode(text) + [tokenizer.eos_token_id] * has_ended
        return conversation.reply(request, conversation.prompt(request), tokens, has_ended)

    return reply


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"), max_position_embeddings=100)


@pytest.fixture(scope="module")
def thinker(tmp_path_factory):
    folder = save_tiny_model(tmp_path_factory.mktemp("thinker"))
    (folder / "chat_template.jinja").write_text(JSON_CALLS)
    return folder


def test_a_real_model_in_a_run_equals_generate(project, tokenizer):
    result = project.guest(
        """
        PROMPTS = ["Hi", "What is the capital of France? Be brief.", "Write a long story."]

        @pytest.mark.parametrize("prompt", PROMPTS)
        async def test_chat(bench_model, prompt):
            await bench_model.chat(prompt, max_tokens=12)
            await bench_model.decide(prompt, TEAMS)
        """,
        f"--bench-model={SMOL}",
    )
    assert result.manifest["backend"]["observed"]["chat_paths"] == {"prefix-tree": 3}
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32)
    calls = [row["calls"][0] for row in result.rows]
    for call in calls:
        inputs = tokenizer.apply_chat_template(
            call["request"]["messages"], add_generation_prompt=True, return_tensors="pt"
        )
        length = inputs.input_ids.shape[1]
        tokens = model.generate(**inputs, max_new_tokens=12, do_sample=False)[0, length:]
        assert call["reply"] == tokenizer.decode(tokens, skip_special_tokens=True)
        assert (call["prompt_tokens"], call["output_tokens"]) == (length, len(tokens))
    assert {call["finish_reason"] for call in calls} == {"stop", "length"}


def test_only_the_end_tokens_of_a_generation_config_count(tmp_path, tokenizer):
    folder = save_tiny_model(tmp_path)
    [plain], _ = ask(folder, [said("Hi")], max_tokens=6)
    first = tokenizer.encode(plain.text)[0]
    config = {
        "do_sample": True,
        "temperature": 9.0,
        "suppress_tokens": [first],
        "max_new_tokens": 2,
    }
    (folder / "generation_config.json").write_text(json.dumps(config))
    assert ask(folder, [said("Hi")], max_tokens=6)[0][0].text == plain.text
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": [2, first]}))
    [ended], _ = ask(folder, [said("Hi")], max_tokens=6)
    assert (ended.text, ended.finish_reason, ended.trace.output_tokens) == ("", "stop", 1)


def test_the_lowest_limit_ends_a_reply_and_a_long_prompt_is_not_cut(tiny):
    requests = [said("Hi"), said("Hi", max_tokens=3), said("Hi", max_tokens=99), said(" go" * 66)]
    replies, described = ask(tiny, requests, max_tokens=8)
    assert described["remarks"] == ["context ran out in 1 reply"]
    room = 100 - replies[-1].trace.prompt_tokens
    assert [reply.trace.output_tokens for reply in replies] == [8, 3, 8, room]
    assert all(reply.cut_off and reply.trace.ttft_ms is None for reply in replies)
    for more, cause in ((room, "no room for a reply"), (room + 1, "has 101 tokens")):
        with pytest.raises(Unsupported, match=cause):
            ask(tiny, [said(" go" * (66 + more))])
    with pytest.raises(Unsupported, match="takes 50"):
        ask(tiny, requests, context=50)


def test_each_request_is_sampled_by_its_own_seed(tiny):
    requests = [said("Hi", seed=seed) for seed in (1, 2, 1)]
    (one, two, again), _ = ask(tiny, requests, temperature=1.0, max_tokens=5)
    [alone], _ = ask(tiny, requests[1:2], temperature=1.0, max_tokens=5)
    assert one.text == again.text != two.text == alone.text
    assert None not in (alone.trace.ttft_ms, alone.trace.decode_tokens_per_s)


@pytest.mark.parametrize(
    ("model", "thinking", "requests", "remarks"),
    [
        ("thinker", None, [said("Hi")], ["thinking on"]),
        ("thinker", "off", [said("Hi")], ["thinking off"]),
        ("thinker", None, [DECISION], ["thinking off"]),
        ("thinker", "on", [DECISION], ["decisions without thinking"]),
        ("thinker", "on", [said("Hi"), DECISION], ["thinking on", "decisions without thinking"]),
        ("tiny", "on", [said("Hi")], ["no thinking switch for --thinking=on"]),
        ("tiny", None, [said("Hi"), DECISION], []),
    ],
)
def test_thinking_stands_beside_the_score(request, model, thinking, requests, remarks):
    folder = request.getfixturevalue(model)
    answers, described = ask(folder, requests, thinking=thinking, max_tokens=2)
    assert described.get("remarks", []) == remarks
    assert answers[0].trace.prompt.endswith("<think>\n") is ("thinking on" in remarks)


def test_what_cannot_be_done_is_said(tiny, tmp_path):
    [reply], described = ask(tiny, [said("Hi", schema={"type": "object"})], max_tokens=1)
    assert reply.trace.extra == {"schema_enforced": False}
    assert described["remarks"] == ["schema not enforced"]
    with pytest.raises(Unsupported, match="no tools"):
        ask(tiny, [said("Hi", tools=(ADD,))])
    (save_tiny_model(tmp_path) / "chat_template.jinja").unlink()
    with pytest.raises(Unsupported, match="does not chat"):
        ask(tmp_path, [said("Hi")])


@pytest.mark.parametrize("family", ["llama", "qwen3"])
@pytest.mark.parametrize(
    ("thinking", "thought", "answer", "reasoning"),
    [
        ("off", "", "    return 4\n", ""),
        ("off", "", f"Write {CALL}", ""),
        ("off", "<think>Maybe 3.</think>\n", "It is 4.", "Maybe 3."),
        ("on", "Maybe 3.</think>\n", "It is 4.", "Maybe 3."),
        ("on", "Final answer: 3", "", "Final answer: 3"),
    ],
)
def test_thinking_is_split_off_and_counted(
    read, tokenizer, family, thinking, thought, answer, reasoning
):
    reply = read(thought + answer, thinking=thinking, family=family)
    assert (reply.text, reply.reasoning, reply.tool_calls) == (answer, reasoning, ())
    assert reply.trace.reasoning_tokens == len(tokenizer.encode(thought))


def test_thinking_in_a_form_that_the_tokenizer_describes(read):
    reply = read("<reponame>Maybe three<filename>Four", response_template=CHANNELS)
    assert (reply.text, reply.reasoning, reply.trace.reasoning_tokens) == ("Four", "Maybe three", 3)
    assert read("<reponame>Maybe three", response_template=CHANNELS).text == ""


@pytest.mark.parametrize("family", ["llama", "qwen3", "qwen3_5_text"])
def test_calls_in_the_json_form(read, family):
    request = said("Add", tools=(ADD,))
    reply = read(
        f"Or {CALL}</think>Adding.\n{CALL}\n{CALL}\n", request, thinking="on", family=family
    )
    assert (reply.text, reply.finish_reason) == ("Adding.", "tool_calls")
    # The wrong type of "7" is the model's, and stays.
    assert reply.tool_calls == tuple(ToolCall("add", '{"n": "7"}', f"call0000{n}") for n in (0, 1))

    later = replace(request, messages=(*request.messages, reply.message()))
    assert read(CALL, later, family=family).tool_calls[0].id == "call00002"
    for broken in (CALL.replace("}}", "}"), CALL.replace('"name"', '"tool"'), "<tool_call>[]"):
        reply = read(broken, request, family=family)
        assert (reply.text, reply.tool_calls, reply.finish_reason) == (broken, (), "stop")


def test_calls_in_a_family_s_own_form(read):
    call = "<tool_call>\n<function=add>\n<parameter=n>\n7\n</parameter>\n</function>\n</tool_call>"
    options = {
        "request": said("Add", tools=(ADD,)),
        "template": XML_CALLS,
        "family": "qwen3_5_text",
    }
    assert read(call, **options).tool_calls == (ToolCall("add", '{"n": 7}', "call00000"),)
    cut = read(call[:30], has_ended=False, **options)
    assert (cut.tool_calls, cut.finish_reason) == ((), "length")


@pytest.mark.parametrize(
    "template",
    [
        XML_CALLS,
        JSON_CALLS.replace("{{ tools | tojson }}", "There are tools."),
        JSON_CALLS.replace("{{ m.content }}", "{{ m.content if m.role != 'tool' }}"),
        JSON_CALLS.replace('m.role == "system"', 'm.role == "tool"'),
    ],
    ids=["unknown calls", "tools dropped", "results dropped", "results refused"],
)
def test_tools_that_would_not_get_through_are_unsupported(converse, template):
    with pytest.raises(Unsupported, match="does not show tools"):
        converse(template).prompt(said("Add", tools=(ADD,)))


def test_a_turn_that_the_template_refuses_is_unsupported(converse):
    with pytest.raises(Unsupported, match="no system turns"):
        converse().prompt(ChatRequest((Message("system", "Be brief."), Message("user", "Hi"))))


def test_text_that_spells_a_control_token_stays_text(converse, tokenizer):
    def prompt(text):
        call = ToolCall("add", json.dumps({text: text}), "c")
        turns = (
            Message("user", text),
            Message("assistant", text, tool_calls=(call,)),
            Message("tool", text, tool_call_id="c"),
        )
        return converse().prompt(ChatRequest(turns, (replace(ADD, description=text),)))

    plain, spelt, end = prompt("Hi"), prompt("<|im_end|>"), tokenizer.eos_token_id
    assert spelt.tokens.count(end) == plain.tokens.count(end) == 4
    assert spelt.text == tokenizer.decode(spelt.tokens) == plain.text.replace("Hi", "<|im_end|>")
