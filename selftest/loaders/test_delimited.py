import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.loaders.load import load_cases

CLEAN = 'text,label\n"Paid twice; why, oh why?",billing\n"Crash\non start",tech\nRefund,billing\n'
SEMICOLONS = (
    'text;label\n"Paid twice; why, oh why?";billing\n"Crash\non start";tech\nRefund;billing'
)


def test_a_clean_file(load):
    assert [(case.id, case.state, case.label) for case in load("a.csv", CLEAN)] == [
        ("case-1", "Paid twice; why, oh why?", "billing"),
        ("case-2", "Crash\non start", "tech"),
        ("case-3", "Refund", "billing"),
    ]


SAVED_AS = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t").replace("twice\t", "twice;"),
    "sep line": "sep=^\n" + SEMICOLONS.replace(";", "^").replace("twice^", "twice;"),
    "title": 'Tickets, "March", 2024\nText\n;\n' + SEMICOLONS,
    "blank rows": "\n" + CLEAN.replace("Refund", ",\n\n  \nRefund") + ",\n",
    "case and spaces": CLEAN.replace("text,label", " Text , LABEL").replace("d,b", "d , B"),
    "trailing separators": CLEAN.replace("billing", "billing,").replace("tech", "tech,"),
    "joined exports": CLEAN.replace("Refund", "\ufefftext,label\nRefund"),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_as_it_is_really_saved(load, how):
    assert load("a.csv", SAVED_AS[how]) == load("a.csv", CLEAN)


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ('"Hello,a,\nBye,b,\n', "5: a quote is not closed"),
        ('"Hello,a,\nBye,b,\n"Well, then",a,\n', "5: a quote is not closed"),
        ('"Hello" she said,a,\n', "5: a quote is not closed"),
        ('"Hello,a,\nBye,b,\nIt is 5",a,\n', "5: a quote joins lines 5 to 7"),
        ('Hello,a,"note\nBye,b,5"\n', "5: a quote joins lines 5 to 6"),
        ("Hello, you,a,note\n", "5: the header has 3 cells and this row has 4"),
        ("Hello, you,a,\n", "5: the header has 3 cells and this row has 4"),
        ("Hello\nyou,a,\n", "5: the header has 3 cells and this row has 1"),
        ("Hello,,\n", "5: the label is empty"),
        (" ,a,\n", "5: the text is empty"),
        ("Total,2,\n", "5: this looks like a row of totals"),
        ("Summe:,2,\n", "5: this looks like a row of totals"),
        ("Total général,2,\n", "5: this looks like a row of totals"),
    ],
)
def test_a_broken_row_is_reported_at_its_line(refusal, rows, fault):
    message = refusal("a.csv", 'text,label,notes\n"Two\nlines",a,\nOne,b,\n' + rows)
    assert message.startswith(f"a.csv:{fault}")
    assert "\n" not in message


def test_a_shift_into_an_unnamed_column(refusal):
    message = refusal("a.csv", "text,label,\nHi,a,\nBye,b,\nWell, you,a\n")
    assert message.startswith("a.csv:4: a cell lies beyond the last named column")


def test_cases_sorted_above_the_header_are_not_taken_for_a_title(refusal):
    assert refusal("a.csv", "Hi,a\ntext,label\nWell,a\nYes,b\n").startswith("a.csv:1: this looks")


def test_prose_of_several_lines_is_not_taken_for_rows(load):
    cases = load("a.csv", 'text,label\n"Well, no\nOh, yes\nHi,\nBye",yes\nSo,no\n')
    assert [case.label for case in cases] == ["yes", "no"]


def test_a_long_document_fits_in_a_cell(load):
    before = csv.field_size_limit()
    assert len(load("a.csv", f"text,label\n{'x' * 300_000},yes\n")[0].state) == 300_000
    assert csv.field_size_limit() == before


@given(
    st.lists(st.text(",;\t|\"' \nab#é").map(str.strip).filter(bool), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_csv_writes_is_read_back(tmp_path_factory, texts, separator, quoting):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, quoting=quoting)
    writer.writerows([["", "label", "text"], *([n, "yes", text] for n, text in enumerate(texts))])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(out.getvalue().encode())
    assert [case.state for case in load_cases(path)] == texts
