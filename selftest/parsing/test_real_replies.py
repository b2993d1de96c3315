"""Real models' replies. The verdicts on the hard ones are model-labelled."""

import json
from fractions import Fraction

from benchproof.parsing.choice import read_choice
from benchproof.parsing.number import read_number


def passes(row):
    if row["kind"] == "choice":
        return read_choice(row["reply"], row["options"]) == row["gold"]
    return read_number(row["reply"]) == Fraction(row["gold"].replace(",", ""))


def rows_of(folder, pattern="*"):
    paths = sorted(folder.glob(f"replies/{pattern}.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def test_the_hard_replies_are_graded_as_labelled(public_data):
    hard = [row for row in rows_of(public_data) if "right_verdict" in row]
    misgraded = [row for row in hard if passes(row) != row["right_verdict"]]
    assert len(hard) == 229
    assert len(misgraded) <= 10, [row["id"] for row in misgraded]
    assert [row["id"] for row in misgraded if passes(row)] == []


def test_no_is_read_as_often_as_yes(public_data):
    rows = [row for row in rows_of(public_data, "mathvista-choice") if len(row["reply"]) < 10]
    for label, text in (("A", "(a) yes"), ("B", "(b) no")):
        said = [row for row in rows if row["reply"].lower().rstrip(".") == text]
        assert {read_choice(row["reply"], row["options"]) for row in said} == {label}
