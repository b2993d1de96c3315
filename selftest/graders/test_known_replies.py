"""Replies that other harnesses misread."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from benchproof.core.errors import WrongAnswer
from benchproof.core.thinking import split_thinking
from benchproof.graders import assert_json, assert_number
from benchproof.parsing.choice import read_choice
from benchproof.parsing.code import read_code
from benchproof.parsing.number import read_number


@pytest.fixture
def known():
    path = Path(__file__).with_name("grader-cases.jsonl")

    def of(grader):
        rows = [
            row
            for row in map(json.loads, path.read_bytes().splitlines())
            if row["grader"] == grader
        ]
        assert rows
        return [(row, split_thinking(row["reply"])[1]) for row in rows]

    return of


def test_numbers(known):
    for row, text in known("number"):
        expected = None if row["expect"] is None else Fraction(str(row["expect"]))
        assert read_number(text) == expected, row["id"]
        if row["passes"]:
            assert_number(row["reply"], row["answer"], row["tolerance"])
        else:
            with pytest.raises(WrongAnswer):
                assert_number(row["reply"], row["answer"], row["tolerance"])


def test_choices(known):
    for row, text in known("choice"):
        assert read_choice(text, row["options"]) == row["expect"], row["id"]


def test_json(known):
    for row, _ in known("json"):
        if row["expect"] is None:
            with pytest.raises(WrongAnswer):
                assert_json(row["reply"])
        else:
            assert repr(assert_json(row["reply"])) == repr(row["expect"]), row["id"]


def test_code(known):
    for row, text in known("code"):
        entry_point = row["tests"].removeprefix("assert ").partition("(")[0]
        assert read_code(text) == read_code(text, entry_point) == row["expect"], row["id"]
