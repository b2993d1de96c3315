import pytest

from benchproof.backends.hf.replies import split_reply


@pytest.mark.parametrize(
    ("prompt", "thinking", "rest", "answer"),
    [
        ("", "", "Four.", "Four."),
        ("", "<think>Hm.</think>\n", "Four.", "Four."),
        ("", "<think>Hm.</think>", "Four.<|end|>", "Four."),
        ("", "<think>Hm.</think>", "end<|end|>\n", "end"),
        ("", "<think>Hm.</think>", "<|return|>", ""),
        ("", "<think>Hm.</think>", "", ""),
        ("", "<think>Hm, and", "", ""),
        ("Q<think>\n", "Hm.</think>", "Four.[END FINAL RESPONSE]", "Four."),
    ],
)
def test_an_end_marker_after_the_answer_is_not_thinking(prompt, thinking, rest, answer):
    parts = split_reply(prompt, thinking + rest, None)
    assert (parts.thinking_length, parts.answer) == (len(thinking), answer)
