from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.chat import Reply
from benchproof.core.errors import BadInput, Unsupported, WrongAnswer
from benchproof.core.trace import Trace
from benchproof.graders import assert_point
from benchproof.graders.point import COORDINATES, point_instruction
from benchproof.parsing.point import read_point
from benchproof.suites.screenspot.suite import ScreenspotSettings

BOX, SIZE = (910, 78, 44, 34), (960, 540)


def verdict(reply, coordinates="pixels"):
    try:
        assert_point(reply, BOX, SIZE, coordinates)
    except WrongAnswer as wrong:
        return wrong.reason
    return "correct"


@pytest.mark.parametrize(
    "text",
    [
        "(120, 45)",
        " (120,45).",
        "[120, 45]",
        "[[120, 45]]",
        "120, 45",
        "120 45\n",
        "**(120px, 45px)**",
        "\uff08120\uff0c45\uff09",
        "x=120, y=45",
        "X: 120\nY: 45",
        "The x-coordinate is 120 and the y-coordinate is 45.",
        '{"y": 45, "x": 120}',
        '```json\n{\n  "x": 120.0,\n  "y": "45"\n}\n```',
        '```json\n[\n  {"point_2d": [120, 45], "label": "tab 2"}\n]\n```',
        '{\n  "point": [\n    120,\n    45\n  ]\n}',
        '<tool_call>{"arguments": {"action": "left_click", "coordinate": [120, 45]}}</tool_call>',
        "click(120, 45)",
        "pyautogui.click(x=120, y=45)",
        "Thought: the bar is at (9, 9).\nAction: click(start_box='(120,45)')",
        "Action: click(point='<point>120 45</point>')",
        "<point>[[120, 45]]</point>",
        '<point x="120" y="45" alt="close">close</point>',
        '<points x1="120" y1="45" alt="close">close</points>',
        "<click>120, 45</click>",
        "[100, 30, 140, 60]",
        '{"bbox_2d": [100, 30, 140, 60]}',
        '{"bbox_2d": [\n  100,\n  30,\n  140,\n  60\n]}',
        "<|box_start|>(100,30),(140,60)<|box_end|>",
        "<box>(100, 30), (140, 60)</box>",
        "<bbox>100 30 140 60</bbox>",
        '{"x1": 100, "y1": 30, "x2": 140, "y2": 60}',
        '{"x": 100, "y": 30, "width": 40, "height": 30}',
        "It spans (100, 30) to (150, 70), so click (120, 45).",
        "Answer: the box is [100, 30, 150, 70] and the point is (120, 45).",
        "With the origin at (0, 0), the button is at (120, 45).",
        "The menu is at (20, 45) and Help at (300, 45). So click (120, 45).",
        "Click (120, 45), not (300, 45).",
        "Final answer: 120, 45",
        "Final answer: (120, 45). The logo at (20, 45) does nothing.",
        "Answer: (300, 45). Wait, no, it's (120, 45).",
        r"\boxed{(120, 45)}",
        "(120, 45) (120, 45)",
        "The gear is in the toolbar.\n\n120, 45",
        "Coordinates: 120, 45",
        "The row is at y=45. The icon is at x=120. It is at (120, 45).",
        "Home is at (20, 45) and the gear is beside it.\n\n**(120, 45)**",
        "(120, 45)\n\nThis is the gear, next to the bell at (80, 45).",
        "(120, 45)" + "\n" * 5000,
    ],
    ids=lambda text: text[:50],
)
def test_reply_shapes(text):
    assert read_point(text) == (120, 45)


@pytest.mark.parametrize(
    "text",
    [
        "Top right.",
        "(x, y)",
        "120",
        "(120, 45",
        "(120, 45, 7)",
        "(1,024, 2,300)",
        "(50%, 20%)",
        "x=50%, y=20%",
        "x=50, y=20%",
        "x=120, y=45 or 60",
        "x=120, y=45-60",
        "(1e3, 45)",
        "(120, 45) or (300, 45)",
        "120, 45\n300, 45",
        "Click (120, 45) or maybe click (300, 45).",
        "Final answer: (120, 45) or (300, 45)",
        "Final answer: (120, 45), (300, 45)",
        "Final answer: (120, 45), but it could be (300, 45).",
        "[[120, 45], [300, 60]]",
        "click(120, 45)\nclick(300, 45)",
        "x=120, y=45; x=300, y=45",
        "1. (120, 45)\n2. (300, 45)",
        'Answer: [{"point": [120, 45], "label": "a"}, {"point": [300, 45], "label": "b"}]',
        "File is at (120, 45). Edit is at (300, 45).",
        "[140, 60, 40, 30]",
        "(120, 45)\nIt could also be (300, 45).",
        "(120, 45)\nWait, that is the bell. The gear is at (300, 45), I think, or (310, 45).",
        "It is one of these:\n(120, 45)\nfor the gear, and\n(300, 45)\nfor the menu.",
        "720.",
        "It is not at (120, 45).",
        "Near (120, 45).\nFinal answer: unknown",
        "I cannot see an image, but a point looks like (120, 45).",
        f"({'9' * 5000}, 45)",
    ],
    ids=lambda text: text[:50],
)
def test_replies_with_no_one_point(text):
    assert read_point(text) is None


def test_fractions_are_exact():
    assert read_point("(0.1, .25)") == (Fraction(1, 10), Fraction(1, 4))
    assert read_point("(-3, 0)") == (-3, 0)


@pytest.mark.parametrize("filler", ["(", "(1, ", "x=1, ", "1 ", "Answer: (1,2) or ", " "])
def test_a_huge_reply_is_read(filler):
    assert read_point(filler * 200_000 + "\nFinal answer: (120, 45)") == (120, 45)


PIECES = ["(", ")", "[", "]", ",", " ", "\n", "1", "20", ".", "-", "x=", "y=", "Answer:", " to "]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gets_a_verdict(text):
    assert verdict(text) in ("mismatch", "no answer")


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("(910, 78)", "correct"),
        ("(954, 112)", "correct"),
        ("(909.9, 78)", "mismatch"),
        ("(954, 112.1)", "mismatch"),
        # Inside, had the box been read as two corners.
        ("(500, 50)", "mismatch"),
        ("<think>(930, 90)</think>(5, 5)", "mismatch"),
        ("(5, 5)</think>(930, 90)", "correct"),
        ("<think>(930, 90)", "no answer"),
        (Reply("(930, 90)", finish_reason="length"), "cut off"),
    ],
)
def test_verdicts(text, outcome):
    assert verdict(text) == outcome


def test_a_point_counts_in_its_own_convention_only():
    written = {
        "pixels": "(932, 95)",
        "resized": "(1864, 285)",
        "0-1000": "(971, 176)",
        "0-100": "(97.1, 17.6)",
        "0-1": "(0.971, 0.176)",
    }
    trace = Trace(extra={"image_sizes": [[1920, 1620]]})
    for meant, text in written.items():
        hits = [
            each for each in COORDINATES if verdict(Reply(text, trace=trace), each) == "correct"
        ]
        assert hits == [meant]
    assert (
        ScreenspotSettings.__dataclass_fields__["coordinates"].metadata["spec"]["choices"]
        == COORDINATES
    )


def test_a_resize_that_is_unknown_is_not_guessed():
    with pytest.raises(Unsupported, match="what size"):
        assert_point("(932, 95)", BOX, SIZE, "resized")


def test_the_instruction_states_the_convention():
    assert "960 pixels wide and 540 high" in point_instruction(SIZE)
    assert "from 0 to 1000" in point_instruction(SIZE, "0-1000")
    assert "960" not in point_instruction(SIZE, "resized")


@pytest.mark.parametrize("box", [(910, 78, 954, 112), (10, 10, 0, 5), (1, 2, 3)])
def test_a_bad_box_is_no_verdict(box):
    with pytest.raises(BadInput, match="left, top, width and height"):
        assert_point("(930, 90)", box, SIZE)
