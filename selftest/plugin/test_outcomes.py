import re
import xml.etree.ElementTree as ET

import pytest

from selftest.project import TEAMS, ticket

MOCK = "--bench-backend=mock"


@pytest.fixture
def mixed(project):
    """One case of each kind that a file and a replay can make."""
    project.write_rows("t.jsonl", [ticket(id) for id in ("right", "lost", "wrong", "broken")])
    project.write_rows(
        "answers.jsonl",
        [
            {"id": "right", "probabilities": {"billing": 0.9, "tech": 0.1}},
            {"id": "wrong", "probabilities": {"billing": 0.2, "tech": 0.8}},
            {"id": "broken", "probabilities": {"billing": 0.9, "tech": 0.9}},
        ],
    )
    return ["--cases=t.jsonl", "--model=answers.jsonl"]


def test_an_error_is_out_of_the_score_and_makes_the_run_incomplete(project, mixed):
    result = project.run(*mixed)
    assert result.code == 1
    assert result.outcomes == {
        "right": "correct",
        "lost": "error",
        "wrong": "wrong",
        "broken": "wrong",
    }
    assert result.by_id["broken"]["reason"] == "invalid"
    assert result.manifest["status"] == "incomplete"
    assert result.metric("accuracy") == pytest.approx(1 / 3)
    assert result.metric("brier") == pytest.approx((0.02 + 1.28) / 2)
    assert "INCOMPLETE: 1 of 4 cases ended in an error" in result.output


def test_wrong_answers_of_a_scored_suite_exit_zero(project, mixed):
    result = project.run(*mixed, "-k", "not lost")
    assert (result.code, result.manifest["status"]) == (0, "complete")
    assert "1 passed" in result.output
    assert "2 wrong" in result.output
    assert "PARTIAL: 3 of 4" in result.output
    assert result.manifest["selection"]["keyword"] == "not lost"


def test_junit_shows_no_wrong_answer_as_a_pass_and_marks_a_non_model(project, mixed):
    project.run(*mixed, "--junitxml=out.xml")
    tree = ET.parse(project.folder / "out.xml")
    cases = {case.get("name"): [child.tag for child in case] for case in tree.iter("testcase")}
    assert cases == {
        "test_case[right]": [],
        "test_case[lost]": ["failure"],
        "test_case[wrong]": ["skipped"],
        "test_case[broken]": ["skipped"],
    }
    assert "wrong (mismatch): expected 'billing', got 'tech'" in next(tree.iter("skipped")).get(
        "message"
    )
    assert "NOT A MODEL" in next(tree.iter("property")).get("value")


def test_last_failed_reruns_wrong_answers_and_errors(project, mixed):
    project.run(*mixed)
    again = project.run(*mixed, "--lf")
    assert set(again.outcomes) == {"lost", "wrong", "broken"}
    assert again.manifest["selection"]["last_failed"]
    assert again.suite["partial"]


def test_exit_first_stops_at_an_error_and_not_at_a_wrong_answer(project, mixed):
    assert list(project.run(*mixed, "-x").outcomes) == ["right", "lost"]
    assert len(project.run(*mixed, "-x", "-k", "not lost").rows) == 3


def test_pdb_opens_at_an_error_only(project, mixed):
    result = project.run(*mixed, "--pdb", "--concurrency=8", stdin="c\n")
    assert result.output.count("entering PDB") == 1
    assert result.manifest["invocation"]["concurrency"] == 1


def test_what_each_kind_of_body_becomes(project):
    result = project.guest(
        """
        pytestmark = pytest.mark.scored

        async def test_bare_assert(bench_model):
            assert (await bench_model.decide("crash", TEAMS)).answer == "billing"

        async def test_no_grader(bench_model):
            await bench_model.decide("crash", TEAMS)

        async def test_bad_label(bench_model):
            assert_choice(await bench_model.decide("crash", TEAMS), "sales")

        async def test_exits(bench_model):
            raise SystemExit(0)

        async def test_cancelled(bench_model):
            raise asyncio.CancelledError

        async def test_partial_credit(bench_model):
            assert_true(False, "half of it", score=0.5)

        async def test_measured(bench_model):
            record_score(12.5)

        async def test_swallows_a_refusal(bench_model):
            try:
                await bench_model.decide("crash", TEAMS, [Image(b"")])
            except Unsupported:
                assert_true(True)

        async def test_swallows_a_verdict(bench_model):
            with pytest.raises(WrongAnswer):
                assert_true(False)

        async def test_skips(bench_model):
            pytest.skip("not today")

        @pytest.fixture
        def broken():
            raise RuntimeError("no database")

        async def test_broken_fixture(bench_model, broken):
            pass

        def test_plain_def(bench_model):
            assert_choice(asyncio.run(bench_model.decide("crash", TEAMS)), "tech")
        """,
        MOCK,
    )
    assert {id: (row["outcome"], row["score"]) for id, row in result.by_id.items()} == {
        "test_bare_assert": ("error", None),
        "test_no_grader": ("error", None),
        "test_bad_label": ("error", None),
        "test_exits": ("error", None),
        "test_cancelled": ("error", None),
        "test_partial_credit": ("wrong", 0.5),
        "test_measured": ("measured", 12.5),
        "test_swallows_a_refusal": ("unsupported", None),
        "test_swallows_a_verdict": ("wrong", 0.0),
        "test_broken_fixture": ("error", None),
        "test_plain_def": ("correct", 1.0),
    }
    assert len(result.by_id["test_plain_def"]["calls"]) == 1
    assert "5 failed, 2 passed, 1 skipped, 1 error" in result.output


def test_a_wrong_answer_fails_a_test_that_is_not_scored(project):
    body = """
        async def test_it(bench_model):
            assert_choice(await bench_model.decide("crash", TEAMS), "billing")
    """
    result = project.guest(body, MOCK)
    assert (result.code, result.manifest["status"]) == (1, "complete")
    assert "expected 'billing', got 'tech'" in result.output


def test_an_xfail_mark_cannot_hide_an_error(project):
    body = """
        @pytest.mark.xfail
        async def test_it(bench_model):
            raise RuntimeError
    """
    assert project.guest(body, MOCK).code == 1


def test_with_nothing_attempted_there_is_no_score(project):
    from PIL import Image

    Image.new("RGB", (4, 4)).save(project.folder / "a.png")
    project.write_rows("t.jsonl", [ticket("a", images=["a.png"])])
    result = project.run("--cases=t.jsonl", "--backend=mock")
    assert result.code == 0
    assert result.suite["reasons"]["unsupported"] == {"image": 1}
    assert result.metric("accuracy") is None


def test_thousands_of_failures_are_counted_but_not_listed(project):
    project.write_rows("t.jsonl", [ticket(f"t{n}") for n in range(2000)])
    project.write_rows("answers.jsonl", [{"id": "t0", "choice": "billing"}])
    result = project.run("--cases=t.jsonl", "--model=answers.jsonl")
    assert "1999 failed, 1 passed" in result.output
    assert result.output.count("_ test_") == 20
    assert "and 1979 more failed cases" in result.output


def test_a_pinned_answer_that_changes_fails_and_is_no_part_of_accuracy(project):
    rows = [
        ticket("same", label=None, expected={"team": "billing"}, model="mock"),
        ticket("changed", expected={"team": "tech"}),
        ticket("for-another", label=None, expected={"team": "tech"}, model="laya"),
    ]
    project.write_rows("t.jsonl", rows)
    result = project.run("--cases=t.jsonl", "--backend=mock")
    assert result.code == 1
    assert result.outcomes == {"same": "measured", "changed": "correct"}
    assert "the pinned answer is 'tech', but the model gave 'billing'" in result.output
    assert (result.metric("accuracy"), result.metric("parity_agreement")) == (1, 0.5)


def test_text_from_a_file_cannot_drive_the_terminal(project):
    question = TEAMS | {"criteria": {"\x1b[2Jbilling": None, "tech": "crash"}}
    row = {"id": "\x1b]0;x\x07", "state": "crash", "questions": {"q": question}}
    project.write_rows("t.jsonl", [row | {"labels": {"q": "\x1b[2Jbilling"}}])
    run = project.run("--cases=t.jsonl", "--backend=mock", "-vv")
    shown = project.benchproof("show", "--misses")
    assert "x1b[2Jbilling" in shown.output
    assert "\x1b" not in run.output + shown.output


def test_a_key_in_the_text_of_an_error_is_masked(project):
    project.env["VENDOR_API_KEY"] = "sk-CANARY-0123456789"
    project.write(
        "own.py",
        """
        import os

        class Own:
            def decide(self, state, question):
                raise RuntimeError("refused " + os.environ["VENDOR_API_KEY"])
        """,
    )
    result = project.run("--suite=triage", "--limit=1", "--backend=own:Own", "-p", "no:junitxml")
    assert "refused ***" in result.output
    assert "CANARY" not in result.output + result.bundle.raw_path.read_text()


BREAKS_AT_ITS_END = """
    import os

    @pytest.fixture(scope="session")
    def shared():
        yield
        assert os.path.exists("mended")

    async def test_case(bench_model, shared):
        await bench_model.chat("hello")
"""


@pytest.mark.parametrize(
    ("after", "words"),
    [("", []), ("\n    def test_plain(): pass", []), ("", ["-pxdist", "-n2"])],
    ids=["last", "before a plain test", "in a worker"],
)
def test_a_failed_teardown_makes_the_run_incomplete_until_it_is_resumed(project, after, words):
    result = project.guest(BREAKS_AT_ITS_END + after, MOCK, *words)
    assert (result.code, result.manifest["status"]) == (1, "incomplete"), result.output
    assert "INCOMPLETE: a fixture failed in its teardown" in result.output
    assert (len(result.rows), result.suite["counts"]["error"]) == (1, 0)
    project.write("mended", "")
    resumed = project.guest(BREAKS_AT_ITS_END + after, MOCK, "--bench-resume")
    assert (resumed.code, resumed.manifest["status"]) == (0, "complete"), resumed.output


def test_the_teardown_of_an_earlier_plain_test_is_no_fault_of_the_run(project):
    plain = """
    @pytest.fixture
    def own():
        yield
        raise OSError

    def test_plain(own): pass
    """
    project.write("mended", "")
    result = project.guest(plain + BREAKS_AT_ITS_END, MOCK)
    assert (result.code, result.manifest["status"]) == (1, "complete"), result.output


def test_a_model_that_cannot_start_is_a_usage_error(project):
    result = project.run("--suite=triage", "--backend=replay", "--model=gone.jsonl")
    assert (result.code, result.bundles) == (4, [])
    assert "ERROR: gone.jsonl does not exist" in result.output
    assert "Exit" not in result.output


def many_tickets(project, wrong):
    rows = [ticket(f"t{n}", label="tech" if n in wrong else "billing") for n in range(60)]
    return f"--cases={project.write_rows('many.jsonl', rows)}", "--backend=mock"


def test_cases_that_are_only_counted_are_still_remembered_each(project):
    assert "40 passed, 20 wrong" in project.run(*many_tickets(project, range(20))).output
    assert "50 passed, 10 wrong" in project.run(*many_tickets(project, range(15, 25))).output
    again = project.run(*many_tickets(project, ()), "--lf")
    assert set(again.outcomes) == {f"t{n}" for n in range(15, 25)}


@pytest.mark.parametrize("asking", [["-rp"], ["--durations=0", "--durations-min=0"], ["-plister"]])
def test_whatever_lists_cases_gets_each_of_them(project, asking):
    lister = """
        def pytest_terminal_summary(terminalreporter):
            for report in terminalreporter.stats["passed"]:
                terminalreporter.line(report.nodeid)
    """
    project.write("lister.py", lister)
    output = project.run(*many_tickets(project, ()), *asking).output
    assert set(re.findall(r"test_case\[t(\d+)\]", output)) == set(map(str, range(60)))
