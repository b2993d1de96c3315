"""Huge and hostile replies. A reader whose time grew with the square of these would never end."""

from fractions import Fraction
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchproof.core.errors import WrongAnswer
from benchproof.core.thinking import split_thinking
from benchproof.graders import assert_json, assert_number, assert_option, assert_tool_calls
from benchproof.parsing.choice import read_choice
from benchproof.parsing.code import read_code
from benchproof.parsing.number import read_number
from benchproof.parsing.point import read_point

MB = 1_000_000
CODE = "def f():\n    return 7"


def filled(unit, size):
    return unit * (size // len(unit))


def test_the_answer_after_ten_megabytes_is_found():
    working = filled('Of 3 rows {a}, the answer is 5 or [B], as it\'s "so".\n', 10 * MB)
    assert_number(f"{working}Final answer: 7", 7)
    assert_option(f"{working}Final answer: A", ["A", "B"], "A")
    assert_json(f'{working}{{"n": 7}}', expected={"n": 7})
    assert_tool_calls(working, [])
    assert read_code(f"{working}```python\n{CODE}\n```", "f") == CODE
    assert split_thinking(f"<think>{working}</think>7")[1] == "7"


def test_the_answer_before_megabytes_of_padding_is_found():
    assert_number("It comes to 7." + filled(" So it goes.", MB), 7)
    assert_number("Final answer:" + " " * MB + "7" + "\n" * MB, 7)
    assert_option("Answer: A\n" + filled("So it goes. ", MB), ["A", "B"], "A")


GRADERS = {
    "number": lambda reply: assert_number(reply, 7),
    "option": lambda reply: assert_option(reply, ["A", "B"], "A"),
    "json": lambda reply: assert_json(reply, expected={"n": 7}),
    "tools": lambda reply: assert_tool_calls(reply, [("f", {})]),
}
HOSTILE = {
    "number": [
        ("Final answer: ", "7"), ("Final answer: 7.", "0"), ("Final answer: 7e", "9"), ("", "7,"),
        ("", "\\boxed{"), ("\\boxed{", "\\frac{"), ("", "Answer: "), ("Answer: ", "9^"),
        ("", "```py\n"), ("", "~~<a>"),
    ],
    "option": [("", "A or B or "), ("Answer: ", "("), ("", "Wait, "), ("", "*"), ("", " ")],
    "json": [
        ("", "["), ("", '{"n":'), ("", "{ "), ("", "[x"), ('{"n": ', "7"), ('{"', '\\"'),
        ("", "``` "), ("", "```\n[1, x]\n"), ('{"n": ', "[],"),
    ],
    "tools": [
        ("", "<think>"), ("", "</think>"), ("<think>", ">```\n"), ("<think>", ' \\"'),
        ("<think>", "```a\n"), ("", '"name": '), ("", "<a"), ("", " \n"),
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("grader", "start", "unit"), [(name, *each) for name in HOSTILE for each in HOSTILE[name]]
)
def test_a_hostile_reply_is_wrong_with_a_short_message(grader, start, unit):
    with pytest.raises(WrongAnswer) as caught:
        GRADERS[grader](start + filled(unit, MB) + "1 or 2")
    assert len(str(caught.value)) < 1100


@pytest.mark.parametrize(
    "unit", ["(", "-", "```a\n", ":~~~", '\\"""\n', "def g(", "@a\n", "a, ", " "]
)
def test_hostile_code_hides_no_earlier_solution(unit):
    assert read_code(f"```python\n{CODE}\n```\n```python\n{filled(unit, MB // 2)}", "f") == CODE
    assert read_code(f"{CODE}\nSo:\n{filled(unit, MB // 2)}", "f") == CODE


PIECES = st.sampled_from(
    [
        *(
            "Answer: ",
            "Final answer",
            "the answer is ",
            "\\boxed{",
            "Wait, ",
            "\nQ: ",
            "\nNow ",
            "?",
        ),
        *("A", "B", "(B)", "Bern", "No", " or ", " and ", "not ", "7", "1,250", "2.5", " million"),
        *(
            "万",
            "€",
            "$",
            "%",
            "=",
            "-",
            "/",
            "^",
            "e",
            "x",
            ".",
            ",",
            ":",
            "(",
            ")",
            "{",
            "}",
            "*",
        ),
        *(" ", "\n", '"', "\\", "<", ">", "는", "は", "İ", "\ud800", "٣", "²", "cannot ", "data "),
    ]
)
READERS = (read_number, read_point, partial(read_choice, options={"A": "Bern", "B": "No"}))


@settings(max_examples=300)
@given(st.lists(PIECES | st.text(max_size=3), max_size=14).map("".join))
def test_no_text_makes_a_reader_raise(text):
    number, point, choice = (read(text) for read in READERS)
    assert isinstance(number, Fraction | None)
    assert point is None or len(point) == 2
    assert choice in ("A", "B", None)


@settings(max_examples=8)
@given(st.lists(PIECES, min_size=1, max_size=4).map("".join))
def test_no_repeated_text_hides_the_answer_after_it(unit):
    reply = filled(unit.replace("Q: ", "").replace("?", ""), MB // 5)
    assert read_number(f"{reply}.\n\nFinal answer: 7") == 7
    assert READERS[2](f"{reply}.\n\nFinal answer: B") == "B"
