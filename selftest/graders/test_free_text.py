"""The graders of free text, as a user's test calls them."""

import json
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.chat import Reply, ToolCall
from benchproof.core.errors import BadInput, WrongAnswer
from benchproof.graders import assert_json, assert_number, assert_option, assert_tool_calls
from benchproof.graders.reply import answer_text

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
GRADERS = {
    "Final answer: 7": lambda reply: assert_number(reply, 7),
    "Final answer: B": lambda reply: assert_option(reply, ["A", "B"], "B"),
    '{"n": 7}': lambda reply: assert_json(reply, SCHEMA, {"n": 7}),
    "No tool is needed.": lambda reply: assert_tool_calls(reply, []),
}


def wrong(grade, *arguments, **keywords):
    with pytest.raises(WrongAnswer) as caught:
        grade(*arguments, **keywords)
    return caught.value.reason, str(caught.value)


def calling(*calls, text=""):
    made = (ToolCall(name, a if isinstance(a, str) else json.dumps(a)) for name, a in calls)
    return Reply(text, tool_calls=tuple(made), finish_reason="tool_calls")


@pytest.mark.parametrize(("right", "grade"), GRADERS.items())
def test_only_a_finished_answer_after_the_thinking_counts(right, grade):
    grade(right)
    grade(Reply(f"<think>Hmm.</think>{right}"))
    assert wrong(grade, Reply(right, finish_reason="length"))[0] == "cut off"
    for reply in ("", f"<think>{right}", f"{right}</think>", Reply(" ", reasoning=right)):
        assert wrong(grade, reply)[0] == "no answer"
    with pytest.raises(TypeError, match="await"):
        grade(None)


def test_answer_text_says_why_there_is_none():
    assert answer_text("<think>a</think>\nb") == "b"
    assert wrong(answer_text, "<think>a") == ("no answer", "the reply holds only thinking")


def test_a_wrong_number_shows_expected_extracted_and_why():
    assert wrong(assert_number, "Answer: 6.9", 6.6667, 0.01) == (
        "mismatch",
        "expected 6.6667 ± 0.01, extracted 6.9: it is off by 0.2333",
    )
    assert wrong(assert_number, "1 or 2", Fraction(1, 3)) == (
        "no answer",
        "expected 1/3, extracted nothing: the reply commits to no one number; it ends '1 or 2'",
    )


@given(st.integers(-(10**30), 10**30), st.integers(0, 99), st.sampled_from([-1, 1]))
def test_the_tolerance_is_exact_and_includes_its_ends(cents, slack, side):
    answer, tolerance = Decimal(f"{cents}e-2"), slack / 100
    assert_number(f"Answer: {cents + side * slack}e-2", answer, tolerance)
    beyond = f"Answer: {(cents + side * slack) * 10**9 + side}e-11"
    assert wrong(assert_number, beyond, answer, tolerance)[0] == "mismatch"


@pytest.mark.parametrize(
    "grade",
    [
        lambda: assert_number("1", float("nan")),
        lambda: assert_number("1", 1, float("inf")),
        lambda: assert_number("1", 1, -1),
        lambda: assert_number("1", True),
        lambda: assert_number("1", None),
        lambda: assert_option("A", ["A", "B"], "C"),
        lambda: assert_option("A", "A, B", "A"),
        lambda: assert_json("{}", {"type": "thing"}),
        lambda: assert_json("{}", SCHEMA, {"n": "7"}),
        lambda: assert_json("{}", expected={1, 2}),
    ],
)
def test_a_bad_answer_key_is_an_error_and_not_a_wrong_answer(grade):
    with pytest.raises(BadInput):
        grade()


def test_json_is_returned_and_its_faults_are_placed():
    assert assert_json('So: {"n": 7.0, "m": [1]}', SCHEMA, {"m": (1,), "n": 7})["m"] == [1]
    assert assert_json("null", expected=None) is None
    assert wrong(assert_json, '{"n": "7"}', SCHEMA) == (
        "invalid",
        'expected JSON that follows the schema, extracted {"n": "7"}: '
        "at $.n, '7' is not of type 'integer'",
    )
    for reply, why in [
        ('{"a": [true]}', "$.a[0] is true, not 1"),
        ('{"a": ["1"]}', '$.a[0] is "1", not 1'),
        ('{"a": [1, 1]}', "$.a has 2 items, not 1"),
        ('{"a": [1], "b": null}', "$.b is not expected"),
        ("{}", "$.a is missing"),
    ]:
        reason, message = wrong(assert_json, reply, expected={"a": [1]})
        assert (reason, message.rpartition(": ")[2]) == ("mismatch", why)
    assert wrong(assert_json, "0", expected=None)[0] == "mismatch"


CALLS = st.lists(
    st.tuples(st.sampled_from(["get", "put"]), st.fixed_dictionaries({"n": st.integers(0, 2)})),
    min_size=1,
    max_size=5,
)


@given(CALLS, st.data())
def test_calls_match_one_to_one_in_any_order(calls, data):
    shuffled = data.draw(st.permutations(calls))
    assert_tool_calls(calling(*shuffled), calls)
    assert_tool_calls(calling(*calls), calls, ordered=True)
    if shuffled != calls:
        assert "wrong order" in wrong(assert_tool_calls, calling(*shuffled), calls, ordered=True)[1]
    assert "not expected" in wrong(assert_tool_calls, calling(*calls, calls[0]), calls)[1]
    assert "is missing" in wrong(assert_tool_calls, calling(*calls), [*calls, calls[0]])[1]


def test_wrong_calls_say_what_is_wrong():
    expected = [("get", {"n": 1})]
    assert wrong(assert_tool_calls, calling(("get", {"n": True})), expected) == (
        "mismatch",
        'expected get({"n": 1}), extracted get({"n": true}): get.n is true, not 1',
    )
    for arguments in ('{"n": 1', "[1]", '{"n": 0, "n": 1}'):
        assert wrong(assert_tool_calls, calling(("get", arguments)), expected)[0] == "invalid"
    assert wrong(assert_tool_calls, "I would use get for it.", expected)[0] == "mismatch"
    assert wrong(assert_tool_calls, calling(*expected, text="Done."), [])[0] == "mismatch"
    assert_tool_calls(calling(("now", "")), [("now", {})])
    assert_tool_calls('<think><tool_call>?</think>It is {"name": "Ada"}.', [])


@pytest.mark.parametrize("expected", [[], [("get", {"n": 1})]])
@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>\n{"name": "get"',
        "<function=get>\n<parameter=n>1</parameter>",
        '[TOOL_CALLS]get[ARGS]{"n": 1}',
        "<|python_tag|>get(n=1)",
        'Sure.\n```json\n{"name": "get", "parameters": {"n": 1}}\n```',
        "[get(n=1)]",
        "<|channel|>analysis<|message|>Use it.<|end|><|start|>assistant<|channel|>commentary"
        ' to=functions.get<|message|>{"n": 1}',
    ],
)
def test_a_call_left_in_the_text_is_a_parsing_fault(text, expected):
    reason, message = wrong(assert_tool_calls, text, expected)
    assert (reason, "parsing fault" in message) == ("invalid", True)


PIECES = [
    *"{}[]\"'`\\\n *_$:,.-/^()0179AB\ud800²½٣\0",
    *("Final answer: ", "the answer is ", "\\boxed{", "\\frac", "<think>", "</think>", "```"),
    *(" or ", "e", "Wait, ", "twenty", " million", "I was wrong", '"n": '),
]


@pytest.mark.parametrize("grade", GRADERS.values())
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_reply_gets_a_verdict_that_can_be_stored(grade, reply):
    try:
        grade(reply)
        message = ""
    except WrongAnswer as why:
        message = str(why)
    assert len(message.encode()) < 2000
