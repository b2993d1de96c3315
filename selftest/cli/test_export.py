import csv
import json
import re
import shlex

import openpyxl
import PIL.Image
import PIL.PngImagePlugin
import pytest

from benchproof import BadInput, CallFailed, Image, Unsupported
from benchproof.export.answers import Answers
from benchproof.export.prompts import Prompt
from benchproof.export.writing import write_export
from selftest.project import ticket

FORMULA, LONG, BELL = (Prompt(text, ()) for text in ("=1+1", "word " * 7000, "ring \a it"))


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def fill_in(path, reply_to):
    book = openpyxl.load_workbook(path)
    for row in book.active.iter_rows(min_row=2):
        row[-1].value = reply_to(row[-2].value)
    book.save(path)


def scoring(said, template):
    return re.search(f"to score {template}: benchproof (.*)", said)[1]


def test_one_prompt_is_counted_as_one_and_its_jsonl_has_a_command_too(project):
    project.write_rows("t.jsonl", [ticket("a")])
    said = project.benchproof("export", "--cases=t.jsonl").output
    instructions = (project.folder / "export/README.txt").read_text()
    assert ("1 prompt in" in said, instructions.startswith("1 prompt to")) == (True, True)
    command = scoring(said, "answers.jsonl")
    assert command == scoring(instructions, "answers.jsonl")
    [row] = lines_of(project.folder / "export/answers.jsonl")
    project.write_rows("export/answers.jsonl", [row | {"reply": "billing"}])
    assert project.benchproof(*shlex.split(command)).outcomes == {"a": "correct"}
    layered = project.benchproof(*shlex.split(command), "--layer=guided")
    assert (layered.code, "leave out --layer" in layered.output) == (4, True)


def test_answers_from_a_spreadsheet_are_scored_as_a_model_s_but_not_timed(project):
    states = {"right": "refund", "twin": "refund", "wrong": "crash", "blank": "hum", "mute": "hm"}
    rows = [ticket(f"secret-{id}", f"<{state}>") for id, state in states.items()]
    project.write_rows("t.jsonl", rows)
    exported = project.benchproof("export", "--cases=t.jsonl")
    assert "4 different prompts" in exported.output
    for path in (project.folder / "export").rglob("*"):
        assert "secret" not in path.name
        assert path.is_dir() or b"secret" not in path.read_bytes()
    replies = {"refund": "I would say **Billing**.", "crash": "tech", "hm": "(No answer)"}
    sheet = project.folder / "export/answers.xlsx"
    fill_in(sheet, lambda prompt: replies.get(re.search("<(.*)>", prompt)[1]))

    result = project.benchproof(*shlex.split(scoring(exported.output, "answers.xlsx")))
    outcomes = ["correct", "correct", "wrong", "error", "wrong"]
    assert [result.outcomes[row["id"]] for row in rows] == outcomes
    assert "the reply is blank" in result.by_id["secret-blank"]["message"]
    assert (result.manifest["status"], result.metric("latency_p50_ms")) == ("incomplete", None)
    assert "speed not measured" in result.output
    assert "NOT A MODEL" not in result.output

    project.write_rows("t.jsonl", [ticket("secret-right", "another text")])
    changed = project.run("--cases=t.jsonl", f"--model={sheet}")
    assert (changed.code, "answers none of these prompts" in changed.output) == (4, True)


def test_an_export_holds_the_cases_of_the_same_run_and_names_those_left_out(project):
    selection = ["--suite=numeric,agent,fabrication", "--limit=3", "--seed=5"]
    exported = project.benchproof("export", *selection)
    assert "not exported from agent, as it" in exported.output
    prompts = lines_of(project.folder / "export/prompts.jsonl")
    order = [(row["suite"], row["id"]) for row in prompts]
    assert (len(order), order) == (6, sorted(order))
    assert sum(len(row["images"]) for row in prompts) == 3
    project.write_rows("a.jsonl", [{"id": row["id"], "reply": "Hm."} for row in prompts])
    result = project.run(*selection, "--model=a.jsonl")
    assert {(row["suite"], row["outcome"]) for row in result.rows} == {
        ("numeric", "wrong"),
        ("fabrication", "wrong"),
        ("agent", "unsupported"),
        ("long-context", "unsupported"),
    }
    assert all(row["id"] in exported.output for row in result.rows if row["suite"] == "agent")
    assert "may hold answers" in project.benchproof("export", *selection).output


def test_text_stays_text_in_the_spreadsheet_or_else_is_in_a_file(tmp_path):
    write_export(tmp_path, dict.fromkeys([FORMULA, LONG, BELL], "s"), {})
    sheet = openpyxl.load_workbook(tmp_path / "answers.xlsx").active
    rows = {row[0].value: row for row in sheet.iter_rows()}
    assert (rows[FORMULA.id][3].value, rows[FORMULA.id][3].data_type) == ("=1+1", "s")
    assert rows[FORMULA.id][4].number_format == "@"
    for prompt in (LONG, BELL):
        name = re.search(r"prompts/\S+txt", rows[prompt.id][3].value)[0]
        assert (tmp_path / name).read_text() == prompt.text
    with pytest.raises(BadInput, match="no reply filled in"):
        Answers(tmp_path / "answers.xlsx")
    fill_in(tmp_path / "answers.xlsx", lambda _: "007\nsecond line")
    answers = Answers(tmp_path / "answers.xlsx")
    assert {answers.reply_to(each) for each in (FORMULA, LONG, BELL)} == {"007\nsecond line"}


def test_an_image_keeps_its_pixels_and_loses_its_metadata(tmp_path):
    notes = PIL.PngImagePlugin.PngInfo()
    notes.add_text("Description", "a green square")
    PIL.Image.new("RGB", (8, 8), "green").save(tmp_path / "in.png", pnginfo=notes)
    image = Image.load(tmp_path / "in.png")
    write_export(tmp_path / "out", {Prompt("Colour?", (image,)): "s"}, {})
    [written] = (tmp_path / "out/images").iterdir()
    assert b"green" not in written.read_bytes()
    assert Image.load(written).picture().tobytes() == image.picture().tobytes()


def saved(tmp_path, *rows):
    """As Excel saves CSV UTF-8 where the decimal sign is a comma."""
    with (path := tmp_path / "a.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["ID", "Prompt", "Reply"], *rows])
    return path


def test_a_reply_of_several_lines_and_quotes_comes_back_from_csv(tmp_path):
    reply = '{\n  "name": "Müller; Söhne"\n}'
    assert Answers(saved(tmp_path, [FORMULA.id, "=1+1", reply])).reply_to(FORMULA) == reply


@pytest.mark.parametrize(
    ("row", "fault", "said"),
    [
        ([FORMULA.id, "", " "], CallFailed, "a.csv:3: the reply is blank"),
        ([FORMULA.id, "ring it", "2"], CallFailed, "prompt was edited"),
        ([LONG.id, "", "2"], CallFailed, "has no row"),
        ([FORMULA.id, "", "(too long)"], Unsupported, "too long"),
        ([FORMULA.id, "", "#NAME?"], BadInput, "format the cell as text"),
        ([FORMULA.id, "", "x" * 32_767], BadInput, "it was cut"),
        ([BELL.id, "", "2"], BadInput, "on line 2 too"),
        (["", "", "second line"], BadInput, "spilled"),
        (["invoice-1", "", "2"], BadInput, "not an id"),
    ],
)
def test_a_row_that_is_no_answer_to_its_prompt_is_never_graded(tmp_path, row, fault, said):
    with pytest.raises(fault, match=said):
        Answers(saved(tmp_path, [BELL.id, "", "fine"], row)).reply_to(FORMULA)
