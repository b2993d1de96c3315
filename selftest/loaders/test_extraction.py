import csv
import io
from datetime import date

import openpyxl
import pytest

from benchproof.core.cases import DecisionCase
from benchproof.core.errors import BadInput
from benchproof.loaders.tabular import read_table
from selftest.loaders.papers import pdf, saved, sheet

CSV = """file,vendor,issued,total
a.txt,Müller GmbH,2026-03-04,1234.5
b.txt,Acme,2026-01-25,-20
"""
GOLD = [
    {"vendor": "Müller GmbH", "issued": "2026-03-04", "total": 1234.5},
    {"vendor": "Acme", "issued": "2026-01-25", "total": -20},
]
AS_SAVED = {
    "a.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "title.csv": "File\nInvoices of March,,,\n\n" + CSV.replace("\nb", "\n,,,\nb"),
    "spaces.csv": CSV.replace(",", " , ").replace("file", " FILE"),
    "joined.csv": CSV.replace("\nb", "\nfile,vendor,issued,total\nb"),
    "pandas.csv": "," + CSV.replace("\na", "\n0,a").replace("\nb", "\n1,b"),
    "tabs.txt": CSV.replace(",", "\t"),
    "german.csv": "file;vendor;issued;total\na.txt;Müller GmbH;04.03.2026;1.234,50\n"
    "b.txt;Acme;25.01.2026;20,00-\n",
    "american.csv": 'file,vendor,issued,total\na.txt,Müller GmbH,3/4/26,"1,234.50"\n'
    "b.txt,Acme,1/25/26,(20.00)\n",
}


@pytest.fixture(autouse=True)
def documents(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(f"Invoice {name}")


def column(*cells):
    text = io.StringIO()
    rows = [(f"{name}.txt", "k", cell) for name, cell in zip("abc", cells, strict=False)]
    csv.writer(text).writerows([("file", "other", "x"), *rows])
    return text.getvalue()


def workbook(rows, formats=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, form in formats:
        book.active[cell].number_format = form
    book.save(file)
    return file.getvalue()


def test_a_sheet_of_documents_asks_for_every_field_and_shows_no_gold(load):
    first, second = load("a.csv", CSV, question="Read this invoice.")
    assert [first.gold, second.gold] == GOLD
    assert (first.id, first.group, first.slices["source"]) == ("a.txt", "a.txt", "text")
    request = first.first_request()
    assert (request.hints.document, request.schema) == ("Invoice a", None)
    assert request.hints.schema["required"] == ["vendor", "issued", "total"]
    assert first.prompt.startswith("Read this invoice.\n\n<document>\nInvoice a\n</document>")
    assert first.prompt.replace("Invoice a", "Invoice b") == second.prompt


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_sheet_as_people_save_it_gives_the_clean_files_cases(load, name):
    assert load(name, AS_SAVED[name], suite="s") == load("clean.csv", CSV, suite="s")


@pytest.mark.parametrize(("name", "encoding"), [("u.txt", "utf-16"), ("u.csv", "cp1252")])
def test_excels_other_encodings_are_named(refusal, name, encoding):
    assert '"CSV UTF-8"' in refusal(name, CSV.encode(encoding))


def test_a_workbooks_cells_are_read_as_it_shows_them(load, refusal):
    rows = [
        ["Invoices"],
        ["File", "day", "kg", "sum", "vat", "zip", "paid"],
        ["a.txt", date(2026, 3, 4), 1.234, 0.1 + 0.2, 0.19, 123, True],
    ]
    [case] = load("a.xlsx", workbook(rows, [("E3", "0%"), ("F3", "00000")]))
    assert [*case.gold.values()] == ["2026-03-04", 1.234, 0.3, 19, "00123", True]
    assert "15 digits" in refusal("b.xlsx", workbook([["file", "n"], ["a.txt", 4111111111111110]]))


@pytest.mark.parametrize(
    ("cells", "stated", "kind", "gold"),
    [
        (["$1,200", "$5"], {}, "amount", [1200, 5]),
        (["1,234", "2,5"], {}, "number", [1.234, 2.5]),
        (["1,234", "2.5"], {}, "number", [1234, 2.5]),
        (["1.23456E+03"], {}, "number", [1234.56]),
        (["007", "12"], {}, "code", ["007", "12"]),
        (["Ja", "nein"], {}, "boolean", [True, False]),
        (["03/04/2026", "25/04/2026"], {}, "date", ["2026-04-03", "2026-04-25"]),
        (["03/04/2026"], {"date_order": "mdy"}, "date", ["2026-03-04"]),
        (["A; B", "C"], {"field_types": ["X=names"]}, "names", [["A", "B"], ["C"]]),
        (["DE", "NA"], {"field_types": {"x": "text"}}, "text", ["DE", "NA"]),
        (["5", "", "N/A"], {"blank": "absent"}, "number", [5, None, None]),
    ],
)
def test_types_and_forms_are_stated_or_follow_from_the_cells(load, cells, stated, kind, gold):
    cases = load("s.csv", column(*cells), **stated)
    assert (cases[0].fields[1].kind, [case.gold["x"] for case in cases]) == (kind, gold)


@pytest.mark.parametrize(
    ("cells", "stated", "line", "advice"),
    [
        (["5", ""], {}, 3, "--blank=absent"),
        (["03/04/2026"], {}, 2, "2026-04-03 or 2026-03-04: say --date-order=dmy"),
        (["25/04/2026", "04/25/2026", "03/04/2026"], {}, 4, "--date-order=dmy"),
        (["25/04/2026"], {"date_order": "mdy"}, 2, "not in the order of --date-order=mdy"),
        (["5", "1.234"], {}, 3, "write it as 1234 or as 1.2340"),
        (["5", "6", "about 7"], {}, 4, "--field-types=x=number or --field-types=x=text"),
        (["46085"], {}, 2, "may be a date"),
        (["A; B"], {}, 2, "--field-types=x=names"),
        (["word " * 13], {}, 2, "--field-types=x=free"),
        (["DE", "NA"], {"blank": "absent"}, 3, "may be a value, or stand for a blank"),
        (["4.00638E+12"], {}, 2, "has cut its digits"),
        (["#REF!"], {}, 2, "a formula failed"),
        (["soon"], {"field_types": ["x=date"]}, 2, "write it as YYYY-MM-DD"),
    ],
)
def test_what_is_open_is_named_and_not_guessed(refusal, cells, stated, line, advice):
    message = refusal("s.csv", column(*cells), **stated)
    assert message.startswith(f"s.csv:{line}: `x`")
    assert advice in message


def test_an_unknown_blank_is_asked_for_and_a_skipped_column_is_not(load, refusal):
    cases = load("s.csv", column("5", ""), blank="unknown")
    assert (cases[1].gold, cases[1].unscored) == ({"other": "k"}, ["x"])
    [case] = load("s.csv", column("5"), field_types=["other=skip"])
    assert "other" not in case.prompt
    assert "no field has a value" in refusal("s.csv", "file,x\na.txt,\n", blank="unknown")


def test_options_that_fit_nothing_are_refused(refusal):
    assert "Did you mean total?" in refusal("a.csv", CSV, field_types=["totl=amount"])
    assert "as total=amount" in refusal("a.csv", CSV, field_types=["total"])
    assert "leave out --options" in refusal("a.csv", CSV, options=["a", "b"])
    assert "no column `file`" in refusal("a.csv", "text,label\nhi,a\n", blank="absent")
    assert "leave out --pdf" in refusal("a.jsonl", [{"prompt": "1?", "answer": 1}], pdf="text")


def test_a_file_column_beside_a_text_and_a_label_is_a_note(load):
    cases = load("s.csv", "file,text,label\na.txt,hi,x\nb.txt,bye,y\n")
    assert {type(case) for case in cases} == {DecisionCase}


def test_every_bad_document_is_named_at_once(refusal, tmp_path):
    (tmp_path / "bad.png").write_bytes(b"no picture")
    assert refusal("s.csv", "file,x\ngone.pdf,1\nbad.png,2\n,3\n").splitlines() == [
        "s.csv:2: gone.pdf does not exist",
        "s.csv:3: bad.png is not a PNG or JPEG image",
        "s.csv:4: the row names no file",
    ]


def test_stray_quotes_and_rows_above_the_header_lose_no_document(refusal):
    assert "joins lines 2 to 3" in refusal("s.csv", 'file,x\na.txt,"one\nb.txt,two"\nc.txt,3\n')
    assert "move it below the header" in refusal("s.csv", "a.txt,1\nfile,x\nb.txt,2\n")


def test_extraction_rows_share_types_and_keep_their_place(load, tmp_path):
    (tmp_path / "a.tif").write_bytes(saved([sheet(1), sheet(2)], "tiff"))
    first, number, last = load(
        "a.jsonl",
        [
            {"id": 1, "prompt": "Bill of 5", "fields": {"total": None, "who": ["A", "B"]}},
            {"prompt": "1 + 1?", "answer": 2},
            {"prompt": "Read it.", "images": ["a.tif"], "fields": {"total": 1.234}},
        ],
    )
    assert (first.group, last.group) == (None, "a.tif")
    assert [first.id, number.id, last.id] == ["1", "line-2", "line-3"]
    assert [field.kind for field in first.fields] == ["number", "names"]
    assert (first.gold, first.hints.document) == ({"total": None, "who": ["A", "B"]}, "Bill of 5")
    assert (last.gold, len(last.first_request().images)) == ({"total": 1.234}, 2)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"fields": {}}, "no field has a value"),
        ({"fields": ["a"]}, "must be an object"),
        ({"fields": {"a": [{"b": 1}, 2]}}, "a list of objects throughout"),
        ({"fields": {"a": [[1]]}}, "--field-types=a=skip"),
        ({"fields": {"a": 1e300}}, "too many digits"),
        ({"feilds": {"a": 1}}, "did you mean `fields`"),
        ({"fields": {"a": 1}, "images": ["a.txt"]}, "give that as `file`"),
    ],
)
def test_bad_extraction_rows(refusal, row, cause):
    assert cause in refusal("a.jsonl", [{"prompt": "Read it.", **row}])


def test_a_table_is_the_same_in_every_format(tmp_path):
    files = {
        "t.csv": b"Title\n\n FILE ;Gold_Answer;Note\na.txt; 5 ;\n",
        "t.xlsx": workbook([["Title"], [], ["File", "gold answer", "Note"], ["a.txt", 5]]),
        "t.jsonl": b'\n\n\n{"File": "a.txt", "gold-answer": "5", "Note": ""}\n',
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        table = read_table(tmp_path / name, ["file"], ["gold_answer", "id"])
        assert table.rows == [(4, {"file": "a.txt", "gold_answer": "5", "Note": ""})]
        with pytest.raises(BadInput, match=rf"{name}:\d: .*`question`"):
            read_table(tmp_path / name, ["file", "question"])


def test_a_run_scores_fields_and_records_how_each_file_was_read(project):
    (project.folder / "b.pdf").write_bytes(pdf([(["Invoice b"], 0)]))
    (project.folder / "c.jpg").write_bytes(saved([sheet(1)], "jpeg"))
    project.write(
        "bills.csv",
        "file,total,due,who,terms,paid,no\n"
        "a.txt,5.25,03/04/2026,A;B,net 30,yes,007\nb.pdf,,,,,,\n"
        "c.jpg,$7,1 May 2026,C,none,no,X-1\n",
    )
    options = ["--cases=bills.csv", "--blank=absent", "--date-order=dmy", "--pdf=text"]
    options.append("--field-types=who=names,terms=free")

    oracle = project.run(*options, "--backend=oracle")
    assert (oracle.metric("field_accuracy"), oracle.metric("fields_empty")) == (1, 6)
    assert [row["slices"]["source"] for row in oracle.rows] == ["text", "pdf-text", "image"]
    assert "field types: total=amount, due=date, who=names," in oracle.output

    decoy = project.run(*options, "--backend=decoy")
    assert "field accuracy 0.0%" in decoy.output
    assert [decoy.metric(f"fields_{n}") for n in ("wrong", "missed", "invented")] == [8, 4, 6]
    assert project.benchproof("verify", decoy.bundle.manifest_path).code == 0


@pytest.mark.parametrize(
    "spelt", ["März\\Ä.txt", ".\\märz\\ä.TXT", "März//Ä.txt", "Ma\u0308rz/A\u0308.txt"]
)
def test_a_file_has_one_name_however_it_is_spelt(load, refusal, tmp_path, spelt):
    (tmp_path / "März").mkdir()
    (tmp_path / "März/Ä.txt").write_text("Invoice")
    [case] = load("s.csv", f"file,x\n{spelt},1\n")
    assert (case.id, case.group) == ("März/Ä.txt", "März/Ä.txt")
    [case] = load("s.jsonl", [{"prompt": "Read.", "file": spelt, "fields": {"x": 1}}])
    assert case.group == "März/Ä.txt"
    assert refusal("s.csv", f"file,x\nMärz/Ä.txt,1\n{spelt},1\n").startswith("s.csv:3:")


def test_files_that_differ_only_in_case_stay_apart(load, refusal, tmp_path):
    for name in ("ab.txt", "AB.txt"):
        (tmp_path / name).write_text(f"Invoice {name}")
    cases = load("s.csv", "file,x\nab.txt,1\nAB.txt,2\n")
    assert [case.hints.document for case in cases] == ["Invoice ab.txt", "Invoice AB.txt"]
    assert "Ab.txt does not exist" in refusal("s.csv", "file,x\nAb.txt,1\n")


@pytest.mark.parametrize("path", ["C:\\Users\\me\\a.txt", "\\\\office\\scans\\a.txt"])
def test_a_path_on_a_windows_drive_is_refused_with_advice(refusal, path):
    assert f"{path} is on a drive that is not here" in refusal("s.csv", f"file,x\n{path},1\n")


@pytest.mark.parametrize(
    ("form", "number", "shown"),
    [
        ('"RE-"0000', 417, "RE-0417"),
        ("\\R\\E\\-0", 2026001, "RE-2026001"),
        ('0000"/"00', 202607, "2026/07"),
        ("000-000", 1234567, "1234-567"),
        ('0" pcs"', 12, "12"),
    ],
)
def test_a_number_that_is_formatted_as_a_code_is_read_as_shown(tmp_path, form, number, shown):
    book = openpyxl.Workbook()
    book.active.append(["file", "x"])
    book.active.append(["a.txt", number])
    book.active["B2"].number_format = form
    book.save(tmp_path / "s.xlsx")
    assert read_table(tmp_path / "s.xlsx", ["file"]).rows[0][1]["x"] == shown


def test_names_that_may_be_several_need_a_semicolon(load, refusal):
    types = {"field_types": {"x": "names"}}
    for cell in ("A GmbH, B AG", "A Ltd and B Ltd"):
        assert "may be several names" in refusal("s.csv", column(cell), **types)
    [case] = load("s.csv", column("Acme, Inc.;"), **types)
    assert case.gold["x"] == ["Acme, Inc."]
