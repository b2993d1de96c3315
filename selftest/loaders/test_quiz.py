import pytest

CITIES = {"A": "Oslo", "B": "Bern", "C": "Riga"}
ROW = {"prompt": "Capital?", "options": CITIES, "answer": "C"}


@pytest.mark.parametrize(
    ("header", "answer"),
    [
        ("prompt,A,B,C,answer", "C"),
        ("Question,a,b,c,Correct answer", "c"),
        ("question,Option A,Option B,Option C,label", "(C)"),
        ("text,A),B),C),answer", "C. Riga"),
        ("question,choice_1,choice_2,choice_3,answer", "3"),
        ("question,option0,option1,option2,gold", "2"),
        ("question,answer_a,answer_b,answer_c,correct", "riga"),
        ("question,optionA,optionB,optionC,answer", "optionC"),
    ],
)
def test_a_quiz_is_asked_as_its_choice_row_is(load, header, answer):
    [usual] = load("a.jsonl", [ROW])
    cells = ["Capital?", *CITIES.values(), answer]
    [case] = load("a.csv", f"{header}\n{','.join(cells)}\n")
    assert (case.content(), case.choices) == (usual.content(), CITIES)


def test_json_rows_may_hold_their_options_as_keys(load):
    rows = [ROW, ROW | CITIES | {"options": None}, ROW | CITIES | {"options": [*CITIES]}]
    usual, *others = load("a.jsonl", rows)
    assert [case.content() for case in others] == [usual.content()] * 2


@pytest.mark.parametrize("cell", ["['Oslo', 'Bern']", '[""Oslo"", ""Bern""]', "Oslo; Bern"])
def test_a_cell_may_list_the_options(load, cell):
    [case] = load("a.csv", f'question,choices,answer\nCapital?,"{cell}",Bern\n')
    assert (case.options, case.answer) == (("Oslo", "Bern"), "Bern")


def test_the_other_rows_say_whether_an_answer_is_a_mark_or_a_text(load, refusal):
    head = "prompt,option1,option2,option3,answer\n1 + 1?,2,3,,2\n"
    assert load("a.csv", f"{head}Sum?,7,8,9,9\n")[0].answer == "A"
    assert load("a.csv", f"{head}Sum?,7,8,9,3\n")[0].answer == "B"
    assert ":2: `answer` is '2', which may be the option B" in refusal("a.csv", head)


@pytest.mark.parametrize(
    ("text", "keywords", "fault"),
    [
        ("prompt,A,B,C,answer\nQ,x,y,,C\n", {}, "write one of A, B, or one option's text"),
        ("prompt,A,B,C,answer\nQ,x,y,z,A;B\n", {}, "write one of A, B, C"),
        ("prompt,A,B,answer\nQ,x,y,1\n", {}, "write one of A, B"),
        ("prompt,A,B,answer\nQ,x,y,\n", {}, "`answer` is empty"),
        ("prompt,A,B,answer\nQ,x,,A\n", {}, "at least two of A, B"),
        ("prompt,A,B,answer\nQ,x,y,A\nQ,,,3\n", {}, "at least two of A, B"),
        ("prompt,A,B,D,answer\nQ,x,y,z,A\n", {}, "`D` would not reach"),
        ("prompt,B,C,answer\nQ,x,y,B\nQ,x,y,C\n", {}, "`B` would not reach"),
        ("prompt,A,B,answer\nQ,x,y,A\n", {"options": ["A", "B"]}, "leave out --options"),
        ("question,choices,answer\nQ,x;y,0\n", {}, "fits --answer-form=0-based"),
        ("question,choices,answer\nQ,['x' 'y'],x\n", {}, "is not a list"),
    ],
)
def test_a_quiz_in_doubt_is_refused(refusal, text, keywords, fault):
    assert fault in refusal("a.csv", text, **keywords)


@pytest.mark.parametrize(
    ("prompt", "choices"),
    [
        ("Capital?\nA: Oslo\nB: Bern\nThink first.", {"A": "Oslo", "B": "Bern"}),
        ("Is it?\nOptions:\n(A) Yes\n(B) No", {"A": "Yes", "B": "No"}),
        ("Capital? (A) Oslo, (B) Bern", {"A": "Oslo", "B": "Bern"}),
        ("One?\nA. x\nB. y\nTwo?\nA. y\nB. x", ("A", "B")),
        ("Which?\nA) x\nand more\nB) y", ("A", "B")),
        ("A. Smith or B. Jones?", ("A", "B")),
    ],
)
def test_option_texts_are_taken_from_the_prompt_where_they_are_plain(load, prompt, choices):
    [case] = load("a.jsonl", [{"prompt": prompt, "options": ["A", "B"], "answer": "A"}])
    assert case.choices == choices
