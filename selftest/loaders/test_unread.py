"""Every key and column is used, refused by name, or named as spare."""

import json

import openpyxl
import pytest
from openpyxl.drawing.image import Image as Picture

from benchproof.core.chat_cases import NumberCase
from benchproof.core.errors import BadInput
from benchproof.loaders.load import load_cases
from benchproof.suites.documents.own.load import load_own
from benchproof.suites.documents.suite import DocumentsSettings
from selftest.loaders.papers import pdf, sheet
from selftest.project import TEAMS, ticket

SUM = {"prompt": "What is 2 + 2?", "answer": 4}
PICK = {"prompt": "Which?", "options": ["red", "blue"], "answer": "red"}
CODE = {"prompt": "Write f.", "tests": "assert f() == 1"}
FIELDS = {"prompt": "Read it.", "fields": {"total": 5}}
JEV = {"state": "Hi", "question": TEAMS, "labels": ["billing", "tech"], "expected": "tech"}
CHAT_ROWS = [SUM, PICK, CODE, FIELDS]
TURNS = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
TASK = '[[task]]\nid = "t"\ntype = "noul"\nquestion.instructions = "Urgent?"\n'


@pytest.fixture(autouse=True)
def files(tmp_path):
    sheet(1).save(tmp_path / "a.png")
    (tmp_path / "a.txt").write_text("The notes.")
    (tmp_path / "a.pdf").write_bytes(pdf([(["The notes."], 0)]))


def said(case):
    return [(turn.role, turn.content) for turn in case.first_request().messages]


@pytest.mark.parametrize("row", CHAT_ROWS)
def test_what_frames_a_prompt_is_sent_and_changes_the_hash(load, row):
    frames = [{}, {"system": "Be brief."}, {"messages": TURNS}, {"context": ["One.", "Two."]}]
    bare, system, turns, context, image = cases = load(
        "a.jsonl", [row | frame for frame in [*frames, {"images": ["a.png"]}]]
    )
    asked = ("user", bare.prompt)
    assert said(system) == [("system", "Be brief."), asked]
    assert said(turns) == [("user", "Hi"), ("assistant", "Hello"), asked]
    assert said(context) == [("user", f"One.\n\nTwo.\n\n{bare.prompt}")]
    assert len(image.first_request().images) == 1
    assert len({json.dumps(case.content()) for case in cases}) == len(cases)


@pytest.mark.parametrize("row", [SUM, PICK])
def test_a_file_is_read_as_a_document(load, row):
    rows = [row | {"file": name} for name in ("a.txt", "a.pdf", "a.png")]
    text, layer, picture = load("a.jsonl", rows, pdf="text")
    assert text.prompt == layer.prompt
    assert text.prompt.startswith(f"<document>\nThe notes.\n</document>\n\n{row['prompt']}")
    assert (len(picture.images), picture.group) == (1, "a.png")


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [*TURNS, {"role": "user", "content": SUM["prompt"]}]},
        {
            "prompt": [
                *TURNS,
                {"role": "user", "content": [{"type": "text", "text": SUM["prompt"]}]},
            ]
        },
        {"messages": [*TURNS, {"role": "user", "content": SUM["prompt"]}], **SUM},
        {"messages": TURNS, "question": SUM["prompt"]},
    ],
)
def test_the_prompt_may_be_the_last_message_or_a_question(load, row):
    usual, other = load("a.jsonl", [SUM | {"messages": TURNS}, row | {"answer": 4}])
    assert said(other) == said(usual)


@pytest.mark.parametrize(
    ("more", "fault"),
    [
        ({"messages": "Hi"}, "must be a list"),
        ({"messages": [{"role": "tool", "content": "1"}]}, "not 'tool'"),
        ({"messages": [TURNS[1] | {"tool_calls": [1]}]}, "not `tool_calls`"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, "in `images`"),
        ({"messages": TURNS, "prompt": None}, "must end in the user's question"),
        ({"messages": TURNS, "prompt": "Hi"}, "already answers the `prompt`"),
        ({"messages": [{"role": "system", "content": "A"}], "system": "B"}, "keep one"),
        ({"images": ["https://example.com/a.png"]}, "is not a file"),
        ({"image": "a.txt"}, "is not an image"),
        ({"file": "b.txt"}, "does not exist"),
        ({"file": "a.pdf"}, "--pdf=text"),
    ],
)
def test_a_frame_that_cannot_be_sent_is_refused(refusal, more, fault):
    assert fault in refusal("a.jsonl", [SUM | more])


@pytest.mark.parametrize("row", [*CHAT_ROWS, ticket("t") | {"id": None}, JEV])
@pytest.mark.parametrize(
    "more",
    [
        {"pattern": "4"},
        {"icontains": ["4"]},
        {"systemPrompt": "Be brief."},
        {"retrieved_contexts": ["One."]},
        {"image_url": "https://example.com/a"},
        {"max_tokens": 5},
        {"log": TURNS},
        {"scan": "a.png"},
    ],
    ids=lambda more: next(iter(more)),
)
def test_a_key_that_matters_is_refused_once_unless_marked_as_a_note(load, refusal, row, more):
    [(key, value)] = more.items()
    message = refusal("a.jsonl", [row | {key: None}, row | more, row | more])
    assert message.startswith(f"a.jsonl:2: `{key}` would not reach")
    assert "\n" not in message
    assert load("a.jsonl", [row | {f"_{key}": value}]).unread == f"not read from a.jsonl: _{key}"


@pytest.mark.parametrize(
    ("name", "content", "key"),
    [
        ("a.jsonl", [ticket("t", system="Be brief.")], "system"),
        ("a.jsonl", [ticket("t", context="More.")], "context"),
        ("a.jsonl", [JEV | {"images": ["a.png"]}], "images"),
        ("a.jsonl", [SUM | {"tests": "assert 1"}], "tests"),
        ("a.jsonl", [SUM | {"input": "2 and 2"}], "input"),
        ("a.jsonl", [SUM | {"prompt": "How far is {{ city }}?", "city": "Bern"}], "city"),
        ("a.jsonl", [PICK | {"tolerance": 1}], "tolerance"),
        ("a.toml", f'system = "x"\n{TASK}cases = [{{state = "a", expected = true}}]', "system"),
        ("a.toml", f'{TASK}context = "x"\ncases = [{{state = "a", expected = true}}]', "context"),
        ("a.toml", f'{TASK}cases = [{{state = "a", expected = true, image = "a"}}]', "image"),
        ("a.csv", "text,System,label\nHi,Be brief.,yes\n", "System"),
        ("a.csv", "text,text_b,label\nHi,Ho,yes\n", "text_b"),
        ("a.csv", "prompt,response,label\nHi,Go away,no\n", "response"),
        ("a.csv", "text,answer,label\nHi,Go away,no\n", "answer"),
        ("a.csv", "text,file,label\nHi,a.png,yes\n", "file"),
        ("a.csv", "prompt,A,B,hint,answer\nHi,x,y,Think.,A\n", "hint"),
        ("a.csv", "file,Prompt,total\na.txt,Read it.,5\n", "Prompt"),
    ],
)
def test_every_format_refuses_by_name(refusal, name, content, key):
    assert f"`{key}` would not reach" in refusal(name, content)


@pytest.mark.parametrize(
    ("name", "content", "spare"),
    [
        ("a.jsonl", [SUM | {"level": 1, "hint": ""}, SUM | {"level": 2, "by": "x"}], "level, by"),
        ("a.jsonl", [SUM | {"prompt": r"\frac{n}{2} = x^{n}", "n": 1}], "n"),
        ("a.jsonl", [SUM | {"a": 4, "b": 0, "response": "4"}], "a, b, response"),
        ("a.csv", "question,A,B,category,answer\nQ,x,y,maths,A\n", "category"),
        ("a.toml", f'{TASK}by = "x"\ncases = [{{state = "a", expected = true, n = 1}}]', "by, n"),
        ("a.csv", ",text,operating system,,label\n0,Hi,BSD,x,yes\n", "operating system, column 4"),
        ("a.csv", "text,question_id,has_image,State,label\nHi,1,no,TX,yes\n", "question_id, has"),
    ],
)
def test_spare_names_are_listed_once(load, name, content, spare):
    assert load(name, content).unread.startswith(f"not read from {name}: {spare}")


def test_spare_names_are_shown_before_the_first_case(project):
    project.write_rows("t.jsonl", [SUM | {"source": "x"}] * 2)
    tests = """
        @pytest.mark.parametrize("case", load_cases("t.jsonl"))
        async def test_sum(bench_model, case):
            assert_number(await bench_model.chat(case.messages), case.answer)
    """
    runs = (
        project.run("--cases=t.jsonl", "--backend=oracle"),
        project.guest(tests, "--bench-backend=oracle"),
    )
    for result in runs:
        assert result.metric("accuracy") == 1
        assert result.output.split("accuracy")[0].count("not read from t.jsonl: source") == 1


def test_a_sheet_gives_its_context_question_and_images(load, refusal):
    [case] = load("a.csv", "text,question,Context,image,label\nHi,Polite?,A shop.,a.png,yes\n")
    assert (case.state, case.question.instructions) == ("Context: A shop.\n\ntext: Hi", "Polite?")
    assert len(case.images) == 1
    assert ":3: the question is empty" in refusal("a.csv", "text,question,label\na,b,y\nc,,n\n")


def test_several_text_columns_are_all_read(load, refusal):
    pairs = "premise,hypothesis,label\nIt rains.,It is wet.,yes\n"
    assert "`hypothesis` would not reach" in refusal("a.csv", pairs, text_column="premise")
    [case] = load("a.csv", pairs, text_column=["premise", "hypothesis"])
    assert case.state == "premise: It rains.\n\nhypothesis: It is wet."


def test_json_lines_of_a_text_and_a_label_are_a_sheet(load, refusal):
    rows = [{"text": "Refund", "label": "billing"}, {"label": "tech", "text": "Crash", "id": 7}]
    as_sheet = load("a.csv", "text,label,id\nRefund,billing,\nCrash,tech,7\n", question="Who?")
    assert load("a.jsonl", rows, question="Who?") == as_sheet
    assert ":1: the label is empty" in refusal("a.jsonl", [{"text": "Hi"}, *rows])
    assert "must be one label" in refusal("a.jsonl", [*rows, {"text": "Hi", "label": {"a": 1}}])
    assert "no kind of row has the keys" in refusal("a.jsonl", [{"text": "2+2", "target": "4"}])


def test_a_sheet_of_questions_and_numbers_is_number_rows(load, refusal):
    [case] = load("a.csv", "Question;Answer;tolerance\n20 / 3?;6.67;0.01\n")
    assert (type(case), float(case.answer), float(case.tolerance)) == (NumberCase, 6.67, 0.01)
    assert "may group thousands" in refusal("a.csv", "question;answer\nFar?;1.200\n")
    assert load("a.csv", 'question,answer\nFar?,"1,200"\nNear?,2.5\n')[0].answer == 1200
    assert load("a.csv", "question,answer\nCapital?,Riga\n")[0].checks == {"answer": ["Riga"]}


def test_a_picture_pasted_beside_a_case_is_refused_and_a_logo_is_not(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Tickets"], ["text", "label"], ["Is it red?", "yes"]):
        book.active.append(row)
    book.active.add_image(Picture(tmp_path / "a.png"), "D1")
    book.save(tmp_path / "a.xlsx")
    assert len(load_cases(tmp_path / "a.xlsx")) == 1
    book.active.add_image(Picture(tmp_path / "a.png"), "D3")
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(BadInput, match=":3: a picture in the workbook"):
        load_cases(tmp_path / "a.xlsx")


def own(folder, test, gold):
    (folder / "gold.csv").write_text(gold)
    return load_own(
        test, folder / "gold.csv", DocumentsSettings(documents=str(folder / "gold.csv"))
    )


@pytest.mark.parametrize(
    ("test", "gold", "key"),
    [
        ("screenshots", "file,question,answer,context\na.png,How many?,3,A shop.\n", "context"),
        ("moderation", "file,text,label\na.png,Buy now,allowed\n", "text"),
        ("receipts", "file,text,total\na.png,Total 5,5\n", "text"),
        ("invoices", "file,system,total_amount\na.txt,Be brief.,5\n", "system"),
        ("languages", "item,language,text,category,hint\n1,en,A,order,x\n1,de,B,order,\n", "hint"),
    ],
)
def test_own_documents_refuse_by_name(tmp_path, test, gold, key):
    with pytest.raises(BadInput, match=f"`{key}` would not reach"):
        own(tmp_path, test, gold)


def test_own_documents_name_the_spare_columns_of_gold_and_policy(tmp_path):
    (tmp_path / "moderation-policy.csv").write_text("label,meaning,owner\nok,fine,x\nbad,not,y\n")
    assert own(tmp_path, "moderation", "file,label,seen by\na.png,ok,x\n").intro.splitlines() == [
        "not read from gold.csv: seen by",
        "not read from moderation-policy.csv: owner",
    ]
