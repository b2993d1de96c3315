"""A resume or a merge must not put two prompts, or two models, into one score."""

import shutil

import pytest

from benchproof.records.bundle import Bundle
from selftest.bundles import command
from selftest.project import Project

BACKEND = """
    import os
    from helper import STEP

    def load(model):
        def chat(messages):
            with open("asked", "a") as file:
                file.write(messages[-1].content + "\\n")
            if os.environ.get("DOWN") and "3" in messages[0].content:
                raise RuntimeError("down")
            return "Final answer: 1"
        return chat
"""
TESTS = """
    import os, uuid

    @pytest.fixture(scope="module")
    def greeting(bench_model):
        return asyncio.run(bench_model.chat(os.environ.get("GREETING", "Hello"))).text

    @pytest.mark.scored
    @pytest.mark.parametrize("n", range(4))
    async def test_it(bench_model, greeting, n):
        first = await bench_model.chat(f"Case {n}, {greeting}")
        more = os.environ.get("SECOND", "Sure?") if n == 2 else uuid.uuid4().hex * (n == 9)
        reply = await bench_model.chat(f"{first.text} {more}")
        open("graded", "a").write("x")
        assert_number(reply, 1)
"""
OPTIONS = ("--bench-backend=mine:load", "--bench-model=weights")


def prepare(project):
    project.write("mine.py", BACKEND)
    project.write("helper.py", "STEP = 1")
    project.write("weights/head.dat", "1")
    project.env["PYTHONDONTWRITEBYTECODE"] = "1"
    return project


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    project = prepare(Project(tmp_path_factory.mktemp("first")))
    project.env["DOWN"] = "1"
    result = project.guest(TESTS, *OPTIONS, "--bench-label=nightly")
    assert result.suite["counts"]["error"] == 1
    for name in ("asked", "graded"):
        project.write(name, "")
    return project.folder


@pytest.fixture
def unfinished(first, project):
    shutil.copytree(first, project.folder, dirs_exist_ok=True)
    return prepare(project)


def evidence(project):
    return {path.name: path.read_bytes() for path in (project.folder / "results").iterdir()}


def test_a_resume_by_label_keeps_it_and_neither_asks_nor_grades_again(unfinished):
    result = unfinished.guest(TESTS, *OPTIONS, "--bench-resume=nightly", "--pdb")
    assert (result.code, result.manifest["invocation"]["label"]) == (0, "nightly"), result.output
    asked = (unfinished.folder / "asked").read_text()
    assert (asked.count("Case"), (unfinished.folder / "graded").read_text()) == (1, "x")


def test_a_test_may_be_edited_if_it_asks_and_grades_as_before(unfinished):
    result = unfinished.guest(f"{TESTS}\n    # mended", *OPTIONS, "--bench-resume", "-x")
    assert (result.code, result.suite["counts"]["correct"]) == (0, 4), result.output


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"SECOND": "Really?"}, "test_it[2] now sends another request"),
        ({"GREETING": "Hi"}, "test_it[0] now fails before its first request"),
        (("assert_number(reply, 1)", "await bench_model.chat('more')"), "sends another request"),
        (("(reply, 1)", "(reply, 2)"), "is now graded in another way"),
        ("weights/head.dat", "the model's files_sha256 model was"),
        ("helper.py", "the model's files_sha256 code was"),
    ],
)
def test_a_change_is_refused_before_anything_is_asked_or_written(unfinished, change, said):
    before, tests = evidence(unfinished), TESTS
    if isinstance(change, dict):
        unfinished.env |= change
    elif isinstance(change, tuple):
        tests = TESTS.replace(*change)
    else:
        unfinished.write(change, "STEP = 2")
    result = unfinished.guest(tests, *OPTIONS, "--bench-resume")
    assert (result.code, said in result.output) == (4, True), result.output
    assert (evidence(unfinished), (unfinished.folder / "asked").read_text()) == (before, "")


def test_a_prompt_with_a_random_value_can_be_resumed_while_its_code_is_the_same(project):
    tests = TESTS.replace("n == 9", "n == 1")
    prepare(project).guest(tests, *OPTIONS)
    assert project.guest(tests, *OPTIONS, "--bench-resume").code == 0


def test_a_built_in_suites_stored_request_is_compared_too(project):
    arguments = ["--suite=numeric", "--limit=5", "--backend=mock"]
    bundle = project.run(*arguments).bundle
    *kept, last = bundle.raw_path.read_text().splitlines(keepends=True)
    bundle.raw_path.write_text("".join(kept) + last.replace('"content":"', '"content":"Old. '))
    bundle.write_manifest(bundle.read_manifest() | {"raw_sha256": None})
    result = project.run(*arguments, "--resume")
    assert (result.code, "now sends another request" in result.output) == (4, True)


def test_the_lock_is_taken_before_the_rows_are_read(unfinished):
    [bundle] = Bundle.all_in(unfinished.folder / "results")
    with bundle.claimed():
        bundle.raw_path.write_text("half written\n")
        result = unfinished.guest(TESTS, *OPTIONS, "--bench-resume")
    assert (result.code, "still going" in result.output) == (4, True)


def test_shards_of_other_prompts_or_weights_are_not_merged(project, capsys):
    prepare(project).guest(TESTS, *OPTIONS, "--bench-shard=1/2")
    project.write("weights/head.dat", "2")
    project.guest(TESTS.replace("Case", "Item"), *OPTIONS, "--bench-shard=2/2")
    results = project.folder / "results"
    code, said = command(capsys, "merge", results, f"--results-dir={results}")
    assert (code, "its tests' code" in said, "files_sha256 model" in said) == (4, True, True)
