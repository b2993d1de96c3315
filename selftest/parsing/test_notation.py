"""Typography changes no reading, and a notation that is not known is unread."""

import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchproof.parsing.choice import read_choice
from benchproof.parsing.markup import to_text, without_markup
from benchproof.parsing.number import read_number

CITIES = {"A": "Oslo", "B": "Bern", "C": "Rome"}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("1\N{SOFT HYPHEN}000", 1000),
        ("5\N{LEFT-TO-RIGHT MARK}000", 5000),
        ("-\N{RIGHT-TO-LEFT MARK}7", -7),
        (r"\binom{5}{2}", None),
        ("1.2 trn", None),
        ("3 cientos", None),
    ],
)
def test_a_number_is_itself_or_unread(written, value):
    assert read_number(f"Final answer: {written}") == value


@pytest.mark.parametrize(
    ("written", "option"), [("«B»", "B"), ("« Bern »", "B"), ("Bern (B)", "B"), ("Bern (A)", None)]
)
def test_a_choice_is_itself_or_unread(written, option):
    assert read_choice(f"Final answer: {written}", CITIES) == option


@settings(max_examples=1000)
@given(st.text(string.punctuation + "aIk15 \n", max_size=6))
def test_text_that_passes_for_plain_has_no_markup(passage):
    assert to_text(passage) == without_markup(passage)
