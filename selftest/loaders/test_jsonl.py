import pytest

from benchproof.core.errors import BadInput
from benchproof.loaders.jsonl import read_rows


def rows(tmp_path, text):
    (tmp_path / "a.jsonl").write_bytes(text.encode())
    return list(read_rows(tmp_path / "a.jsonl"))


def test_rows_come_with_their_lines(tmp_path):
    text = '\ufeff# note\r\n{"a": "x\u2028y"}\r\n\r\n  # more\n {"b": "\\ud83d\\ude00"} '
    assert rows(tmp_path, text) == [(2, {"a": "x\u2028y"}), (5, {"b": "😀"})]


def test_many_brackets_are_not_deep_nesting(tmp_path):
    assert rows(tmp_path, '{"a": [' + "[]," * 99 + "[]]}") == [(1, {"a": [[]] * 100})]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        pytest.param('{"a": 1', "not valid JSON at column 8", id="cut off"),
        pytest.param('{"a": 1}{"a": 2}', "not valid JSON at column 9", id="two"),
        pytest.param('[{"a": 1}]', "not a JSON object", id="list"),
        pytest.param('{"a": {"b": 1, "b": 2}}', "the key `b` appears twice", id="key twice"),
        pytest.param('{"a": NaN}', "NaN is not a JSON value", id="nan"),
        pytest.param('{"a": "\\ud83d"}', ".* is half of a character", id="surrogate"),
        pytest.param('{"a": ' + "9" * 5000 + "}", "a number has too many", id="digits"),
        pytest.param('{"a": ' + "[" * 64 + "]" * 64 + "}", "values are nested", id="deep"),
        pytest.param('{"a": ' + "[" * 100_000, "values are nested", id="very deep"),
    ],
)
def test_a_bad_line(tmp_path, line, cause):
    with pytest.raises(BadInput, match=rf"a\.jsonl:2: {cause}"):
        rows(tmp_path, f"{{}}\n{line}\n{{}}\n")


def test_a_missing_file(tmp_path):
    with pytest.raises(BadInput, match="does not exist"):
        list(read_rows(tmp_path / "none.jsonl"))
