import io
import re
import zipfile

import openpyxl

ROWS = [["id", "text", "label"], [1, "Two\nlines", True], [2.0, 404, False]]


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_the_sheet_with_the_cases_equals_its_csv(load):
    clean = load("a.csv", 'id,text,label\n1,"Two\nlines",yes\n2,404,no\n')
    titled = [["Export"], [], *([None, *row] for row in ROWS)]
    titled[3][2] = "Two_x000D_\nlines"
    book = workbook(hidden=["old"], notes=[["Read", "me"]], old=ROWS, data=titled)
    assert load("a.xlsx", book) == clean


def test_rows_beyond_the_stated_range_are_read(load):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(data=ROWS))) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(b'ref="A1:C3"', b'ref="A1:C2"', old.read(name)))
    assert len(load("a.xlsx", out.getvalue())) == 2


def test_a_fault_has_the_number_of_its_row(refusal):
    book = workbook(data=[*ROWS, [], [3, "No label"], [4, "Never calculated", "=C2"]])
    assert refusal("a.xlsx", book).startswith(
        "a.xlsx:5: the label is empty\na.xlsx:6: C6 is a formula with no stored value"
    )


def test_a_formula_that_gave_empty_text_is_a_blank(load):
    book, out = workbook(data=[[*ROWS[0], "note"], [*ROWS[1], '=""'], ROWS[2]]), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<c r="D2"', b'<c r="D2" t="str"'))
    assert len(load("a.xlsx", out.getvalue())) == 2


def test_workbooks_that_cannot_be_used(refusal):
    assert "several sheets (march, april)" in refusal("a.xlsx", workbook(march=ROWS, april=ROWS))
    assert refusal("a.xlsx", workbook()) == "a.xlsx holds no cases"
    assert refusal("a.xlsx", "text,label\n").startswith("cannot read a.xlsx as a workbook")
