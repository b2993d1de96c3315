import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.thinking import split_thinking

MARKERS = [
    ("<think>", "</think>"),
    ("<THINKING>", "</THINKING>"),
    ("[THINK]", "[/THINK]"),
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]
DRAFTS = [
    "It's 5.",
    'A 5" pipe',
    'He said "five',
    "```python\nx = 5\n",
    "```\nx\n```",
    "Use `x",
    "the dogs' 5",
]
ANSWERS = [
    "It's 6.",
    'It is 6" long.',
    '{"a": "b"}',
    "```\nx = 6\n```",
    "Strip `</think>` first.",
    "Models write a <think> tag first.",
    "Look between the <think> and </think> tags.",
    '{"open": "<think>", "close": "a \\" </think> b"}',
    "def f(s):\n    return re.sub(r'<think>.*?</think>', '', s)",
    '```python\ndef f(s):\n    """Drops all up to </think>."""\n    return s  # no <think>\n```',
    "```\n<think>\nan example\n</think>\n```",
]


@pytest.mark.parametrize(("opening", "closing"), MARKERS)
def test_only_what_follows_the_thinking_is_the_answer(opening, closing):
    for draft in DRAFTS:
        for answer in ANSWERS:
            for start, gap in [(opening, ""), (opening, "\n"), ("", "\n")]:
                reply = f"{start}{draft}{gap}{closing}{gap}{answer}"
                assert split_thinking(reply) == (draft.strip(), answer), reply


@pytest.mark.parametrize("answer", ANSWERS)
def test_a_quoted_tag_is_text(answer):
    assert split_thinking(answer) == ("", answer)


@given(
    st.sampled_from(MARKERS),
    st.sampled_from(["", "Sure. ", "<think>a</think>5\n"]),
    st.sampled_from(DRAFTS + ANSWERS),
)
def test_thinking_that_never_closes_leaves_no_answer(markers, before, draft):
    assert split_thinking(f"{before}{markers[0]}\n{draft}")[1] == ""


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>a</think>5<think>b</think>6", "6"),
        ("a</think>5</think>6", "6"),
        ("<think></think>\n    return 6", "    return 6"),
        ("analysisWe need 5.assistantfinal6", "6"),
        ("analysisWe need 5.", ""),
        ("<|channel|>final<|message|>6<|return|>", "6"),
        ("5?[BEGIN FINAL RESPONSE]\n6[END FINAL RESPONSE]", "6"),
    ],
)
def test_other_layouts(reply, answer):
    assert split_thinking(reply)[1] == answer
