import csv
import io
import re
from html import unescape

import pytest
from markupsafe import Markup

from benchproof.render.table import Figures, Table, as_html, as_terminal

COLUMNS = ["suite", Figures("n", ","), Figures("accuracy", ".1%"), ""]
SCORES = Table(COLUMNS, [["triage", 1200, 0.87654, "PARTIAL"], ["x\ny", 3, None, ""]])


def test_figures_align_right_and_text_left():
    assert SCORES.lines() == [
        "suite       n  accuracy",
        "triage  1,200     87.7%  PARTIAL",
        "x y         3         -",
    ]
    assert SCORES.markdown()[1:] == [
        "| --- | --: | --: | --- |",
        "| triage | 1,200 | 87.7% | PARTIAL |",
        r"| x y | 3 | \- |  |",
    ]
    assert '<td>triage</td><td class="number">1,200</td>' in SCORES.html()


def test_csv_has_the_numbers_whole():
    assert SCORES.csv().splitlines()[1] == '"triage",1200,0.87654,"PARTIAL"'


@pytest.mark.parametrize("text", ["=1+1", " +a", "-a", "@SUM(A1)"])
def test_no_text_becomes_a_formula(text):
    written = Table([text, Figures("n")], [[text, -1]]).csv()
    assert list(csv.reader(io.StringIO(written))) == [[f"'{text}", "n"], [f"'{text}", "-1"]]


def test_no_text_becomes_markup():
    text = '<img src=x onerror="a">&lt;'
    page = as_html([text, Table([text], [[text]])])
    assert "<img" not in page
    assert [unescape(each) for each in re.findall(r"<(?:pre|th|td)>(.*?)</", page)] == [text] * 3
    assert "<td><b>a</b></td>" in Table([""], [[Markup("<b>a</b>")]]).html()


@pytest.mark.parametrize("text", ["::error::x", "a\n  ::error::x", "##[error]x", "\x1b[2J"])
def test_no_text_becomes_a_command(text):
    shown = as_terminal([text, Table([text], [[text]])])
    assert not re.search(r"^ *::|##\[|\x1b", shown, re.MULTILINE)


def test_a_row_with_a_cell_too_few_is_refused():
    with pytest.raises(ValueError, match="zip"):
        Table(COLUMNS, [["triage"]]).lines()
