import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.questions import Rules
from benchproof.loaders.jabr import lock_digest
from benchproof.loaders.load import load_cases
from benchproof.loaders.toml import read_toml

SUITE = """\
[[task]]
id = "team"
type = "choice"
question = { instructions = "Team?", criteria = { tech = "bugs", billing = "pay" } }

[[task.cases]]  # it's { the first
state = '''
[[task.cases]]
{ "not": "a table" }'''
expected = "billing"

[[task.cases]]
state = { subject = "Crash", tags = [{}] }
expected = "tech"

[[task]]
id = "urgent"
type = "noul"
question.instructions = "Urgent?"
cases = [
    { state = "Fire! \\" {", expected = true },
    { state = "Later", expected = false },
]

[[task]]
id = "team_v2"
extends = "team"
cases = [{ state = "Refund", expected = "billing" }]
"""


def test_cases(load):
    cases = load("a.toml", SUITE)
    assert [(case.id, case.state, case.label) for case in cases] == [
        ("team-0", '[[task.cases]]\n{ "not": "a table" }', "billing"),
        ("team-1", {"subject": "Crash", "tags": [{}]}, "tech"),
        ("urgent-0", 'Fire! " {', "yes"),
        ("urgent-1", "Later", "no"),
        ("team_v2-0", "Refund", "billing"),
    ]
    assert cases[0].question.options == ("tech", "billing")
    assert cases[0].question.rules == Rules(name="jabr", needs_distribution=False)
    assert cases[4].question == cases[0].question
    assert cases[4].slices == {"task": "team_v2", "type": "choice"}
    assert load("a.toml", "\ufeff" + SUITE.replace("\n", "\r\n")) == cases


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('expected = "tech"', 'expected = "sales"', "12: 'sales' is not one of the options"),
        ("expected = false", "expected = 2", "22: 2 is not one of the options"),
        ("expected = false", "expect = false", "22: unknown key `expect`"),
        ('"Crash"', "2024-01-01", "12: 2024-01-01 is not a JSON value"),
        ('"Crash"', "[" * 70 + "]" * 70, "12: values are nested"),
        ('id = "urgent"', 'id = "team"', "16: the task id 'team' is already used on line 1"),
        ('type = "noul"', "", "16: `type` must be choice, noul or score"),
        ("\n\n[[task.cases]]\n", "\n\n[[task.case]]\n", "12: unknown table `case`"),
        ("\n\n[[task.cases]]\n", "\n\n[[tasks.cases]]\n", "12: unknown table `tasks`"),
        ('[[task]]\nid = "urgent"', '[[tasks]]\nid = "urgent"', "16: unknown table `tasks`"),
        ('extends = "team"', 'extends = "other"', "25: a task needs a `question`"),
        ('type = "noul"', 'type = "noul"\nextends = "team"', "16: the question differs"),
        ('"Later"', '"Later', "22: not valid TOML"),
    ],
)
def test_a_fault_has_its_line(refusal, old, new, fault):
    assert refusal("a.toml", SUITE.replace(old, new)).startswith(f"a.toml:{fault}")


def test_nesting_past_the_parser(refusal):
    assert "nested more than 64 deep" in refusal("a.toml", "a = " + "[" * 100_000)


@given(st.lists(st.lists(st.sampled_from([*"\"'\\{}#\n,a", "[[t]]"])).map("".join), min_size=1))
def test_line_numbers_never_change_the_data(tmp_path_factory, texts):
    text, lines = "", []
    for value in texts:
        lines.append(text.count("\n") + 1)
        escaped = value.replace("\\", "\\\\").replace('"""', '""\\"')
        literal = value.replace("'''", "")
        text += f'[[t]] # {value!r}\na = {{ b = {json.dumps(value)} }}\nc = """{escaped}"""\n'
        text += f"d = '''{literal}'''\n"
    path = tmp_path_factory.getbasetemp() / "lines.toml"
    path.write_text(text)
    assert read_toml(path) == tomllib.loads(text)
    assert [table.line for table in read_toml(path)["t"]] == lines


def test_the_digest_follows_content_and_not_layout(tmp_path):
    def digest(text):
        (tmp_path / "a.toml").write_text(text)
        return lock_digest(tmp_path / "a.toml", "v1")

    assert digest("# Locked\n" + SUITE) == digest(SUITE)
    assert digest(SUITE.replace("expected = false", "expected = true")) != digest(SUITE)


def test_the_public_files(public_data):
    cases = []
    for name, locked in json.loads((public_data / "jabr/hashes.json").read_text()).items():
        assert lock_digest(public_data / f"jabr/{name}.toml", name) == locked["sha256"]
        cases += load_cases(public_data / f"jabr/{name}.toml")
    assert len(cases) == 944
    assert sum(case.question.type == "choice" for case in cases) == 387
    assert (cases[0].id, cases[0].label) == ("support_department-0", "billing")
