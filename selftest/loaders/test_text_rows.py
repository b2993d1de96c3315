from fractions import Fraction

import pytest

from benchproof.core.chat_cases import NumberCase, TextChoiceCase
from benchproof.graders.number import NUMBER_INSTRUCTION
from selftest.project import ticket

SUM = {"id": "sum", "prompt": "What is 2 + 2?", "answer": 4}
PICK = {"id": "pick", "prompt": "Which?", "options": ["A", "B", "C"], "answer": "B"}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("73000000000000000001", 73000000000000000001),
        ("1.00000000000000000001", Fraction("1.00000000000000000001")),
        ("0.1", Fraction(1, 10)),
        ("1e400", 10**400),
        ("0", 0),
        ('"1,200"', 1200),
        ('" $1,200.50 "', Fraction("1200.5")),
        ('"-3/8"', Fraction(-3, 8)),
        ('"25%"', 25),
        ('"1.200"', Fraction("1.2")),
        ('"1.234,5 €"', Fraction("1234.5")),
        ('"-€5"', -5),
        ('"\\\\frac{1}{2}"', Fraction(1, 2)),
        ('"2 * 9 = 18\\n#### 18"', 18),
    ],
)
def test_answers_are_exact(load, written, value):
    row = f'{{"prompt": "How many?", "answer": {written}, "tolerance": 1e-9}}'
    [case] = load("sums.jsonl", f"\ufeff# Sums\r\n\r\n{row}\r\n")
    assert (case.id, case.answer, case.tolerance) == ("line-3", value, Fraction(1, 10**9))
    assert case.prompt == f"How many?\n\n{NUMBER_INSTRUCTION}"


def test_options_are_shown_and_may_be_numbers_or_described(load):
    numbered, described, unused = load(
        "picks.jsonl",
        [
            PICK | {"options": [1, 2.5, 12], "answer": 12},
            PICK | {"id": "b", "options": {"A": "Oslo", "B": "Bern"}, "answer": "b"},
            SUM | {"options": None, "tolerance": None},
        ],
    )
    assert (numbered.options, numbered.answer) == (("1", "2.5", "12"), "12")
    assert (type(described), described.answer) == (TextChoiceCase, "B")
    assert "\n- A: Oslo\n- B: Bern\n" in described.prompt
    assert (type(unused), unused.tolerance) == (NumberCase, 0)


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (SUM | {"answer": "N/A"}, "fill it in"),
        (SUM | {"answer": "12 or 13"}, "must be one number"),
        (SUM | {"answer": "54 m"}, "with no unit"),
        (SUM | {"answer": "1e999999999"}, "must be one number"),
        *(
            (SUM | {"answer": doubtful}, "no unit, letter or decimal comma")
            for doubtful in ("2k", "-2,1", "0,125", "1234,567", "1,2,3", "3,5/2", "5 lakh", "e5")
        ),
        (SUM | {"answer": None}, "must be one number"),
        (SUM | {"tolerance": -1}, "0 or more"),
        (SUM | {"tolerance": "5%"}, "absolute"),
        (SUM | {"tolerence": 1}, "did you mean `tolerance`?"),
        (SUM | {"option": [3, 4]}, "did you mean `options`?"),
        (SUM | {"choices": [3, 5]}, "write it as one of 3, 5"),
        (SUM | {"prompt": " "}, "`prompt` must be text"),
        (PICK | {"answer": 7}, "write it as one of A, B, C"),
        (PICK | {"options": "A, B"}, "must be a list of 2 to"),
        (PICK | {"options": ["B", "B"]}, "given twice"),
        (PICK | {"options": ["B", None]}, "must be text or a number"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(refusal, row, fault):
    message = refusal("rows.jsonl", [row])
    assert "rows.jsonl:1: " in message
    assert fault in message


ROWS = [
    ticket("ticket"),
    SUM,
    SUM | {"id": "third", "answer": "1/3", "tolerance": 5},
    PICK,
    PICK | {"id": "words", "options": ["valid", "not valid"], "answer": "valid"},
    {
        "id": "code",
        "prompt": "Write f.",
        "tests": "assert f() == 1",
        "solution": "def f(): return 1",
    },
    {
        "task_id": "HumanEval/0",
        "prompt": 'def f():\n    """One."""\n',
        "canonical_solution": "    return 1\n",
        "test": "def check(candidate):\n    assert candidate() == 1\n",
        "entry_point": "f",
    },
]


@pytest.mark.parametrize(("backend", "outcome"), [("oracle", "correct"), ("decoy", "wrong")])
def test_every_kind_of_row_runs_from_one_file(project, backend, outcome):
    result = project.run(
        f"--cases={project.write_rows('mixed.jsonl', ROWS)}", f"--backend={backend}"
    )
    assert result.code == 0, result.output
    assert list(result.outcomes.values()) == [outcome] * len(ROWS), result.output


def test_stored_replies_are_graded_with_their_reasons(project):
    replies = {
        "right": {"reply": "<think>A?</think>Answer: **B**"},
        "other": {"reply": "Answer: C"},
        "hedge": {"reply": "Answer: B or C"},
        "cut": {"reply": "Answer: B", "finish_reason": "length"},
    }
    project.write_rows("picks.jsonl", [PICK | {"id": id} for id in replies])
    project.write_rows("replies.jsonl", [{"id": id, **reply} for id, reply in replies.items()])
    result = project.run("--cases=picks.jsonl", "--backend=replay", "--model=replies.jsonl")
    reasons = {id: row.get("reason") for id, row in result.by_id.items()}
    assert reasons == {"right": None, "other": "mismatch", "hedge": "no answer", "cut": "cut off"}
    assert (result.metric("accuracy"), result.metric("chance")) == (0.25, pytest.approx(1 / 3))
    assert "skipped" not in result.output
