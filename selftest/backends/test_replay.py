import pytest

from selftest.project import ticket


def test_a_raw_file_replays_to_the_same_figures(project):
    options = ["--suite=triage", "--rotate-options"]
    first = project.run(*options, "--backend=random")
    again = project.run(*options, f"--model={first.bundle.raw_path}")
    assert again.suite == first.suite
    assert again.manifest["backend"]["file_sha256"] == first.manifest["raw_sha256"]


def test_a_stored_answer_is_not_given_to_a_changed_case(project):
    project.write_rows("t.jsonl", [ticket("a"), ticket("b")])
    first = project.run("--cases=t.jsonl", "--backend=mock")
    project.write_rows("t.jsonl", [ticket("a", label="tech"), ticket("b", "other text")])
    again = project.run("--cases=t.jsonl", f"--model={first.bundle.raw_path}")
    assert again.outcomes == {"a": "wrong", "b": "error"}


def test_one_answer_a_case_cannot_stand_in_for_rotations(project):
    project.write_rows("t.jsonl", [ticket("a")])
    project.write_rows("answers.jsonl", [{"id": "a", "choice": "billing"}])
    result = project.run("--cases=t.jsonl", "--model=answers.jsonl", "--rotate-options")
    assert result.outcomes == {"a": "error"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"id": "a", "noul": 0.5}, "twice"),
        ({"choice": "x"}, "no `id`"),
        ({"id": "b", "answer": "x"}, "none of reply"),
        ({"id": "b", "probabilities": [1, 0]}, "map each option"),
    ],
)
def test_a_bad_row_is_named(project, row, cause):
    project.write_rows("answers.jsonl", [{"id": "a", "choice": "billing"}, row])
    result = project.run("--suite=triage", "--model=answers.jsonl")
    assert (result.code, "answers.jsonl:2:" in result.output, cause in result.output) == (
        4,
        True,
        True,
    )
