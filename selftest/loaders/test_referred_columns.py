"""A column that the prompt or the gold refers to is part of the question, whatever its name."""

import json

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


@pytest.mark.parametrize(
    ("columns", "cells", "golds"),
    [
        ("Antwort A,Antwort B", "12,15", "AB"),
        ("选项A,选项B", "奥斯陆,伯尔尼", "AB"),
        ("ans_a,ans_b", "Oslo,Bern", "AB"),
        ("sol1,sol2", "Oslo,Bern", "01"),
        ("ending0,ending1", "Oslo,Bern", "01"),
    ],
)
def test_options_under_any_heading_are_never_dropped(tmp_path, columns, cells, golds):
    path = tmp_path / "quiz.csv"
    path.write_text(f"prompt,{columns},answer\n" + "".join(f"q{g},{cells},{g}\n" for g in golds))
    with pytest.raises(BadInput, match="head the options of a quiz A, B"):
        load_cases(path)


@pytest.mark.parametrize(
    ("columns", "cells", "golds"), [("prob_0,prob_1", "0.2,0.8", "01"), ("data,date", "x,y", "AB")]
)
def test_a_series_of_notes_is_only_named(tmp_path, columns, cells, golds):
    path = tmp_path / "texts.csv"
    path.write_text(f"text,{columns},label\n" + "".join(f"t{g},{cells},{g}\n" for g in golds))
    assert load_cases(path).unread == f"not read from texts.csv: {columns.replace(',', ', ')}"


def test_the_texts_of_bare_letters_are_never_dropped(tmp_path):
    path = tmp_path / "quiz.jsonl"
    row = {"prompt": "q", "options": ["A", "B"], "endings": ["Oslo", "Bern"], "answer": "B"}
    path.write_text(json.dumps(row))
    with pytest.raises(BadInput, match="`endings` would not reach the model"):
        load_cases(path)
    path.write_text(json.dumps(row | {"prompt": "Which? A: Oslo, B: Bern"}))
    assert load_cases(path).unread == "not read from quiz.jsonl: endings"
