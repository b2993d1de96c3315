import shlex
import subprocess
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.terminal import width_of, with_command, wrapped
from benchproof.render.fitting import Column, fitted
from benchproof.render.table import Figures, Table, as_parts, as_terminal

WORDS = st.text("abc-/.1", min_size=2, max_size=16)
TEXTS = st.lists(WORDS, min_size=1, max_size=12).map(" ".join)
TITLES = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)
FIGURES = st.floats(0, 1e6).map("{:,.3f}".format)


@pytest.fixture(autouse=True)
def narrow(wide_terminal, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 3))
    kinds = draw(st.lists(st.booleans(), min_size=1, max_size=12))
    return [
        Column([draw(TITLES), *(draw(FIGURES if kind else TEXTS) for _ in range(rows))], kind)
        for kind in kinds
    ]


@given(tables(), st.integers(40, 120))
def test_any_table_fits_with_every_word_and_figure_whole(columns, width):
    lines = fitted(columns, width)
    assert max(map(len, lines)) <= width
    printed = Counter(word.removesuffix(":") for line in lines for word in line.split())
    assert Counter(word for c in columns for cell in c.cells for word in cell.split()) <= printed


def test_a_divided_table_names_its_rows_in_each_part():
    columns = [Figures(f"metric_{n}", ".4f") for n in range(12)]
    table = Table(["model", *columns], [["big", *range(12)], ["small", *range(100, 112)]])
    found = {}
    for part in as_terminal([table]).split("\n\n"):
        (_, *titles), *rows = map(str.split, part.splitlines())
        for name, *cells in rows:
            found |= {(name, title): float(c) for title, c in zip(titles, cells, strict=True)}
    starts = {"big": 0, "small": 100}
    assert found == {
        (name, f"metric_{n}"): at + n for name, at in starts.items() for n in range(12)
    }


def test_a_stored_table_is_fitted_like_the_one_that_it_was():
    table = Table(["player", Figures("n"), Figures("agrees with rule", ".1%"), ""])
    table.add("rubric rule, text", 8, 0.144, "")
    table.add("random", 400, None, "seeds 0-7, with fifty episodes for each of those eight seeds")
    stored = [*table.lines(), "and a sentence"]
    assert max(map(len, stored)) > 80
    assert as_terminal(as_parts(stored)).splitlines() == [*table.fitted(), "and a sentence"]


def test_wide_characters_take_two_columns():
    lines = as_terminal([Table(["id", Figures("n")], [["請求書", 1], ["abc", 22]]), "請求" * 50])
    assert [width_of(line) for line in lines.splitlines()] == [10, 10, 10, 80, 80, 44]


def test_wrapping_keeps_a_path_and_a_short_command_whole():
    path = "folder/" * 14
    assert wrapped(f"see {path} first").splitlines() == ["see", f"  {path}", "  first"]
    assert wrapped("a " * 35 + "`benchproof fetch jabr`").endswith("\n  `benchproof fetch jabr`")


def test_wrapping_cannot_bring_a_ci_command_to_the_start_of_a_line():
    text = "a" * 75 + " ::error::forged"
    for shown in (as_terminal([text]), as_terminal([Table(["id", ""], [["x", text]])])):
        assert "forged" in shown
        assert not [line for line in shown.splitlines() if line.lstrip().startswith("::")]


def test_a_long_command_can_be_pasted():
    words = [f"--option-{n}=two words" for n in range(9)] + ["x" * 90, "--last"]
    _, command = wrapped(with_command("type:", ["printf", "%s\\n", *words])).split("\n", 1)
    assert [line for line in command.splitlines() if len(line) > 80] == [f"    {'x' * 90} \\"]
    pasted = subprocess.run(["sh", "-c", command], capture_output=True, text=True, check=True)
    assert pasted.stdout.splitlines() == words
    assert with_command("type:", words[:1]) == f"type: {shlex.join(words[:1])}"


def test_a_failed_gate_is_given_once_and_still_counted(project):
    project.write("t.toml", '[[threshold]]\nmetric = "accuracy"\nmin = 1\n')
    result = project.run("--suite=triage", "--backend=decoy", "--limit=3", "--thresholds=t.toml")
    assert result.output.count(result.manifest["gates"][0]["summary"]) == 1
    assert (result.code, "1 failed" in result.output) == (1, True)
