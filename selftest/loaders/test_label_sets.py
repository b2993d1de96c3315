"""Texts with several labels."""

import json

import pytest

from benchproof.core.errors import BadInput
from benchproof.loaders.load import load_cases


@pytest.fixture
def load(tmp_path):
    def load(*cells, **options):
        quoted = (cell.replace('"', '""') for cell in cells)
        rows = [f'text {n},"{cell}"' for n, cell in enumerate(quoted)]
        (tmp_path / "cases.csv").write_text("\n".join(["text,label", *rows]))
        return load_cases(tmp_path / "cases.csv", **options)

    return load


@pytest.mark.parametrize("joined", ["a,b", "a, b", "c;d", "c | d", "a/b", "a+b", "a b"])
def test_joined_labels_never_become_a_class_unasked(load, joined):
    with pytest.raises(BadInput, match="may be several labels: give --label-separator"):
        load("a", "b", joined)
    assert load("a", "b", joined, label_separator="none")[2].label == joined


def test_names_that_only_hold_such_a_sign_stay_whole(load):
    names = ["HIV/AIDS", "A+", "R&D", "lost card", "card"]
    assert [case.label for case in load(*names)] == names


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["b, a", "B", "", "a,a,", "b"], ","),
        (["b a", "b", "", "a", "b"], " "),
        (['["b", "a"]', "['b']", "[]", '["a"]', '["b"]'], None),
    ],
)
def test_every_way_to_write_them_gives_the_same_cases(load, cells, separator):
    cases = load(*cells, label_separator=separator)
    assert [case.labels for case in cases] == [("a", "b"), ("b",), (), ("a",), ("b",)]
    assert [question.label for question in cases[0].questions] == ["a", "b"]


def test_json_lists_need_no_option(tmp_path):
    rows = [{"text": "one", "labels": [7, 2]}, {"text": "two", "labels": []}]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert [case.labels for case in load_cases(tmp_path / "cases.jsonl")] == [("2", "7"), ()]


@pytest.mark.parametrize(
    ("cells", "options", "said"),
    [
        (['["a", "b"]', "a"], {}, "some labels are lists"),
        (['["a", "b"]', ""], {}, r"write \[\] if no label applies"),
        (["[0, 1, 1]", "[1, 0, 0]"], {}, "rows of 0 and 1"),
        (["a,b", "a;b"], {"label_separator": ","}, "part them by ','"),
        (["a,b", "n/a"], {"label_separator": ","}, "marks a missing label"),
        (["a,b", "c"], {"label_separator": ",", "options": ["a", "b"]}, ":3: 'c' is not one of"),
        (["a,b"], {"label_separator": ",", "question_type": "score"}, "give no type"),
    ],
)
def test_what_is_doubtful_is_refused(load, cells, options, said):
    with pytest.raises(BadInput, match=said):
        load(*cells, **options)
