import subprocess
import sys

import pytest

from benchproof.core.errors import BadInput
from benchproof.loaders.files import MAX_BYTES
from benchproof.loaders.load import load_cases

CSV = "text,label\nhello,a\nbye,b\n"


def test_the_suite_is_named_after_the_file(load):
    assert {case.suite for case in load("Tickets.CSV", CSV)} == {"Tickets"}
    assert {case.suite for case in load("tickets.csv", CSV, suite="mine")} == {"mine"}


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(BadInput, match=r"none\.csv does not exist"):
        load_cases(tmp_path / "none.csv")
    with pytest.raises(BadInput, match="is a folder"):
        load_cases(tmp_path)


def test_an_unknown_extension_lists_the_known_ones(refusal):
    assert "unknown extension: save it as one of .csv, .tsv, .xlsx" in refusal("a.xls", CSV)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.toml"])
class TestEveryTextFormat:
    @pytest.mark.parametrize("content", ["", "\ufeff\r\n\r\n"])
    def test_an_empty_file(self, refusal, name, content):
        assert refusal(name, content) == f"{name} holds no cases"

    @pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
    def test_another_encoding(self, refusal, name, encoding):
        assert refusal(name, "café\n".encode(encoding)).endswith("save it as UTF-8")

    def test_a_huge_file_is_refused_unread(self, tmp_path, name):
        with (tmp_path / name).open("wb") as file:
            file.truncate(MAX_BYTES + 1)
        with pytest.raises(BadInput, match="limit of 512 MB"):
            load_cases(tmp_path / name)


@pytest.mark.parametrize("name", ["a.jsonl", "a.toml"])
def test_spreadsheet_options_are_not_ignored_for_other_files(refusal, name):
    message = refusal(name, "", question="Why?", question_type="noul")
    assert message.endswith("leave out --question, --question-type")


def test_the_first_twenty_faults_are_listed_in_order_with_a_count(refusal):
    lines = refusal("a.csv", CSV + "no label,\nshort\n" * 15).splitlines()
    assert [line.split(":")[1] for line in lines[:-1]] == [str(n) for n in range(4, 24)]
    assert lines[-1] == "... and 10 more (30 in all)"


def test_a_long_value_is_cut_from_its_message(refusal):
    message = refusal("a.csv", CSV + f"hi,{'x' * 9000}\n", options=["a", "b"])
    assert len(message) < 500
    assert message.endswith("name it in --options")


def test_heavy_libraries_are_not_imported():
    code = (
        "import sys, benchproof.loaders; assert not {'openpyxl', 'PIL', 'numpy'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
