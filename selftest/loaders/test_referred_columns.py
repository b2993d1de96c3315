"""A spare column that the prompt refers to is part of the question, whatever its name."""

import pytest

from benchproof.core.errors import BadInput
from benchproof.loaders.load import load_cases

STORY = "Ana had three pears and ate one."


def quiz(tmp_path, column, prompt):
    path = tmp_path / "quiz.csv"
    path.write_text(f"{column},question,A,B,answer\n{STORY},{prompt},two,four,A\n")
    return load_cases(path)


@pytest.mark.parametrize(
    ("column", "prompt"),
    [
        ("story", "How many are left in the story?"),
        ("Case Study", "See the case study above. How many are left?"),
        ("ctx", "How many are left?"),
    ],
)
def test_it_is_refused(tmp_path, column, prompt):
    with pytest.raises(BadInput, match=f"`{column}` would not reach the model"):
        quiz(tmp_path, column, prompt)


@pytest.mark.parametrize(
    ("column", "prompt"),
    [
        ("story", f"{STORY} How many are left in the story?"),
        ("solution", "How much salt is in the solution?"),
        ("source", "Which is a source of sugar?"),
    ],
)
def test_a_note_is_only_named(tmp_path, column, prompt):
    assert quiz(tmp_path, column, prompt).unread == f"not read from quiz.csv: {column}"
