"""The same cases, in each form in which files are published."""

import gzip
import io
import json
import sys
from fractions import Fraction

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchproof.core.errors import BadInput
from benchproof.loaders.files import MB, check_file
from selftest.project import ticket

TEXTS = [{"text": "Café", "label": "food"}, {"text": "Crash", "label": "tech"}]
SHEET = "text,label\nCafé,food\nCrash,tech\n"
QUIZ = {"question": "Capital?", "choices": ["Oslo", "Bern", "Riga"]}


def parquet(rows, schema=None, **metadata):
    table = pa.Table.from_pylist(rows, schema).replace_schema_metadata(metadata)
    pq.write_table(table, out := io.BytesIO())
    return out.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.create_sheet("Empty", 0)
    book.save(out := io.BytesIO())
    return out.getvalue()


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


RECORDS = {
    "a.json": json.dumps,
    "a.JSON": lambda rows: json.dumps({"version": 2, "examples": rows}, indent=1),
    "lines.json": lines,
    "a.jsonl.gz": lambda rows: gzip.compress(lines(rows).encode()),
    "a.json.gz": lambda rows: gzip.compress(json.dumps(rows).encode()),
    "a.parquet": parquet,
}


@pytest.mark.parametrize("name", RECORDS)
@pytest.mark.parametrize(
    "rows",
    [
        TEXTS,
        [ticket("a"), ticket("b")],
        [{"problem": "1 / 10?", "answer": 0.1}, {"problem": "1 / 4?", "answer": 0.25}],
        [QUIZ | {"answer": "Bern"}] * 2,
        [{"prompt": "Read it.", "fields": {"total": 7.5}}] * 2,
    ],
)
def test_every_format_gives_the_cases_of_json_lines(load, name, rows):
    cases = load(name, RECORDS[name](rows), suite="a")
    assert cases == load("a.jsonl", rows)
    assert [case.read_from.line for case in cases] == [1, 2]


@pytest.mark.parametrize(
    ("name", "content", "keywords"),
    [
        ("a.csv.gz", gzip.compress(SHEET.encode()), {}),
        ("a.csv", SHEET.encode("cp1252"), {"encoding": "cp1252"}),
        ("a.txt", SHEET.replace(",", "\t").encode("utf-16"), {"encoding": "utf-16"}),
        ("a.csv", "\ufeff" + SHEET, {"encoding": "utf8"}),
        ("a.csv", "Café;food\nCrash;tech\n", {"columns": "text,label"}),
        ("a.csv", "Café;food;\nCrash;tech;\n", {"columns": "text,label"}),
        ("a.csv", SHEET, {"columns": "text,label"}),
        ("a", "food\tCafé\ntech\tCrash\n", {"columns": ["label", "text"]}),
        ("a.xlsx", workbook([["Café", "food"], ["Crash", "tech"]]), {"columns": "text,label"}),
        ("a.csv", "v1,v2\nfood,Café\nv1,v2\ntech,Crash\n", {"columns": "V1=label,v2=text"}),
        ("a.csv", SHEET.replace("text,label", "utterance,intent"), {}),
        ("a.jsonl", lines(TEXTS).replace("text", "query"), {}),
        ("a.jsonl", lines(TEXTS).replace("text", "mail"), {"text_column": "mail"}),
        ("a.jsonl", lines(TEXTS).replace("label", "gold"), {"options": ["food", "tech"]}),
        (
            "a.parquet",
            parquet([{"m": t["text"], "label": t["label"]} for t in TEXTS]),
            {"columns": "m=text"},
        ),
        (
            "a.json",
            json.dumps({"a": [["Café", "food"]], "train": [["x", "y"]], "b": [["Crash", "tech"]]}),
            {"split": "a,b", "columns": "text,label"},
        ),
    ],
    ids=lambda each: "" if isinstance(each, bytes) else None,
)
def test_labelled_texts_in_any_form(load, name, content, keywords):
    assert load(name, content, **keywords) == load("a.csv", SHEET)


@pytest.mark.parametrize(
    ("name", "content", "keywords", "fault"),
    [
        ("a.json", '[\n{"a": 1}\n{"a": 2}]', {}, "a.json:3: not valid JSON"),
        ("a.json", '[{"a": 1, "a": 2}]', {}, "the key `a` appears twice"),
        ("a.json", json.dumps([*TEXTS, {"text": "x"}]), {}, "a.json: record 3: the label is empty"),
        ("a.json", json.dumps([*TEXTS, 5]), {}, "record 3: a case is an object"),
        ("a.json", json.dumps({"a": TEXTS, "b": TEXTS}), {}, "under a, b: choose"),
        ("a.json", json.dumps({"a": TEXTS}), {"split": "b"}, "under a: choose"),
        ("a.json", json.dumps({"system": "Be brief.", "a": TEXTS}), {}, "`system` would not"),
        ("a.json", '{"text": {"0": "Hi"}, "label": {"0": "a"}}', {}, 'orient="records"'),
        ("a.json", '[["Hi", "a"]]', {}, "as in --columns=text,label"),
        ("a.json", "[]", {}, "holds no cases"),
        ("a.json", json.dumps(TEXTS), {"columns": "a,b"}, "its values have names"),
        ("a.json", json.dumps(TEXTS), {"columns": "text=label"}, "two keys one name"),
        ("a.json", json.dumps(TEXTS), {"columns": "txt=context"}, "renames `txt`"),
        ("a.csv", SHEET, {"columns": "txt=context"}, "renames `txt`"),
        ("a.csv", SHEET, {"columns": "text,a=label"}, "names each column once"),
        ("a.csv", SHEET, {"columns": "question,answer"}, ":1: this looks like a header"),
        ("a.csv", "Hi,a\nBye,b\n", {}, "If the file has no header"),
        ("a.csv", "Hi,a\nOh, bye,b\n", {"columns": "text,label"}, ":2: the header has 2"),
        ("a.csv", SHEET, {"split": "test"}, "leave out --split"),
        ("a.csv", SHEET.encode("cp1252"), {}, "--encoding=cp1252"),
        ("a.csv", SHEET, {"encoding": "cp1252"}, "is UTF-8 text: leave out --encoding"),
        ("a.csv", SHEET, {"encoding": "hex"}, "--encoding=hex is unknown"),
        ("a.csv.gz", SHEET, {}, "not a whole gzip file"),
        ("a.csv.gz", gzip.compress(SHEET.encode())[:-9], {}, "not a whole gzip file"),
        ("a.parquet", SHEET, {}, "cannot read a.parquet as Parquet"),
        ("a.parquet", parquet(TEXTS), {"encoding": "cp1252"}, "leave out --encoding"),
        ("a.parquet", parquet([{"image": b"\x89PNG", "label": "a"}]), {}, "it holds files"),
        ("a.jsonl", [{"input": "1?", "gold": 1, "target": 2}], {}, "gold or target could be"),
        ("a.jsonl", [{"question": "1?", "input": "x", "answer": 1}], {}, "`input` would not"),
        ("a.jsonl", [ticket("a")], {"question": "Why?"}, "leave out --question"),
    ],
    ids=lambda each: "" if isinstance(each, bytes) else None,
)
def test_a_file_or_an_option_that_does_not_fit(refusal, name, content, keywords, fault):
    assert fault in refusal(name, content, **keywords)


def test_the_limit_is_on_the_unpacked_size(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(bytes(3 * MB)))
    with pytest.raises(BadInput, match="limit of 2 MB"):
        check_file(tmp_path / "a.csv.gz", 2 * MB)


def test_parquet_without_its_extra(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install '.[parquet]'" in refusal("a.parquet", b"")


def test_parquet_gives_labels_their_names_and_floats_their_digits(load, refusal):
    features = {"label": {"names": ["tech", "food"], "_type": "ClassLabel"}}
    named = {"huggingface": json.dumps({"info": {"features": features}})}
    rows = [{"text": "Café", "label": 1}, {"text": "Crash", "label": 0}]
    assert load("a.parquet", parquet(rows, **named)) == load("a.csv", SHEET)
    unlabelled = parquet([*rows, {"text": "Hi", "label": -1}], **named)
    assert "record 3: the label is empty" in refusal("a.parquet", unlabelled)
    short = pa.schema({"question": pa.string(), "answer": pa.float32()})
    [case] = load("a.parquet", parquet([{"question": "?", "answer": 0.1}], short))
    assert case.answer == Fraction(1, 10)


@pytest.mark.parametrize(
    "texts",
    [
        ['"Hello" she said', "Bye"],
        ['"Open', "Bye"],
        ['"Open', "Between", 'It is 5"'],
        ['a "b"', "c"],
    ],
)
def test_tab_separated_text_may_have_bare_quotes(load, texts):
    rows = "".join(f"{text}\tkind {n}\n" for n, text in enumerate(texts))
    assert [case.state for case in load("a.tsv", f"text\tlabel\n{rows}")] == texts
    assert [case.state for case in load("a.tsv", rows, columns="text,label")] == texts


def test_a_stray_quote_among_quoted_cells_is_still_a_fault(refusal):
    text = 'text\tlabel\n"Say ""hi"""\ta\nSo\tb\n"Open\tb\n'
    assert ":4: a quote is not closed" in refusal("a.tsv", text)


@pytest.mark.parametrize(
    ("row", "form"),
    [
        (QUIZ | {"answer": 1}, "0-based"),
        (QUIZ | {"answer": "2"}, "1-based"),
        (QUIZ | {"answer": "B"}, None),
        ({"query": "Capital?", "options": QUIZ["choices"], "gold": 1.0}, "0-based"),
        ({"question": "Capital?", "A": "Oslo", "B": "Bern", "C": "Riga", "label": 1}, "0-based"),
        (QUIZ | {"choices": {"text": QUIZ["choices"], "label": [*"ABC"]}, "answerKey": "B"}, None),
    ],
)
def test_an_answer_by_its_place(load, row, form):
    [case] = load("a.jsonl", [row], answer_form=form)
    assert (case.choices, case.answer) == ({"A": "Oslo", "B": "Bern", "C": "Riga"}, "B")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", [{"question": "1 + 1?", "choices": [2, 3, 4], "answer": 2}]),
        ("a.csv", "question,choices,answer\n1 + 1?,2;3;4,2\n"),
    ],
)
def test_a_number_beside_choices_is_never_guessed(load, refusal, name, content):
    assert refusal(name, content).endswith("--answer-form=0-based or 1-based or text")
    golds = [load(name, content, answer_form=f)[0].answer for f in ("0-based", "1-based", "text")]
    assert golds == ["C", "B", "2"]


@pytest.mark.parametrize(
    ("rows", "form", "fault"),
    [
        ([QUIZ | {"answer": 3}], "0-based", "`answer` is 3, but 0-based means 0 to 2"),
        ([QUIZ | {"answer": 0}], "1-based", "1-based means 1 to 3"),
        ([QUIZ | {"answer": True}], "0-based", "`answer` is True"),
        ([QUIZ | {"choices": ["B", "A"], "answer": "A"}], None, "letter or text"),
        ([{"question": "?", "answer": 2}], "0-based", "leave out --answer-form"),
        ([{"question": "?", "answer": 1.234}], "whole", "means a whole number"),
        ([{"question": "?", "answer": "1,23"}], "whole", "means a whole number"),
    ],
)
def test_an_answer_that_is_not_in_its_form(refusal, rows, form, fault):
    assert fault in refusal("a.jsonl", rows, answer_form=form)


def test_whole_answers_may_group_their_thousands(load):
    cases = load("a.tsv", "a\t1,200\nb\t1.200\n", columns="question,answer", answer_form="whole")
    assert [case.answer for case in cases] == [1200, 1200]


def test_choosing_among_answers_does_not_make_them_labels(load):
    text = "question,answer,gold\n1 + 1?,3,2\n"
    assert load("a.csv", text, label_column="gold")[0].answer == 2


def test_a_request_goes_before_the_prompt_in_any_format(load):
    [row] = load("a.json", '[{"input": "1 + 1?", "target": "2"}]', question="Add.")
    [cells] = load("a.csv", "question,answer\n1 + 1?,2\n", question="Add.")
    assert row.prompt == cells.prompt
    assert row.prompt.startswith("Add.\n\n1 + 1?")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,label,Desk\nx,a,North\ny,b,north\nz,b,\n"),
        ("a.csv", "question,answer,Desk\nx,1,North\ny,2,north\nz,3,\n"),
        ("a.jsonl", [ticket("x", desk="North"), ticket("y", desk="north"), ticket("z")]),
    ],
)
def test_slices_by_a_column(load, refusal, name, content):
    cases, plain = load(name, content, slice_by="desk"), load(name, content)
    assert [case.slices["desk"] for case in cases] == ["north", "north", "(blank)"]
    assert [case.content() for case in cases] == [case.content() for case in plain]
    assert (cases.unread, "desk" in plain.unread.lower()) == (None, True)
    assert "--slice-by=dusk is not among the columns" in refusal(name, content, slice_by="dusk")


def test_a_column_that_cannot_slice(refusal):
    many = "text,label\n" + "".join(f"t{n},{'ab'[n % 2]}\n" for n in range(501))
    assert "501 slices" in refusal("a.csv", many, slice_by="text")
    assert "several values" in refusal("a.jsonl", [ticket("x", tags=["a"])], slice_by="tags")


def test_a_run_keeps_how_its_file_is_read(project):
    path = project.folder / "a.tsv.gz"
    path.write_bytes(gzip.compress("Où?\tx;y\t1\tn\nQui?\tx;y\t0\ts\n".encode("cp1252")))
    how = ("--columns=question,choices,answer,desk", "--answer-form=0-based", "--encoding=cp1252")
    result = project.run("--cases=a.tsv.gz", *how, "--slice-by=desk", "--backend=oracle")
    assert (result.metric("accuracy"), [*result.suite["slices"]["desk"]]) == (1, ["n", "s"])
    run = result.manifest["run_id"]
    verified = project.benchproof("verify", run)
    assert (verified.code, "not checked: a: item" in verified.output) == (0, False), verified.output
    assert project.benchproof("regrade", run).suite["slices"].keys() >= {"desk"}
