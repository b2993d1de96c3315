TESTS = """
    @pytest.fixture(scope="module")
    def primed(bench_model):
        return asyncio.run(bench_model.decide("crash", TEAMS)).answer

    @pytest.fixture
    def own(bench_model):
        return asyncio.run(bench_model.decide("refund", TEAMS))

    @pytest.mark.scored
    @pytest.mark.parametrize("n", range(2))
    def test_it(bench_model, primed, own, n):
        assert primed == "tech"
        assert_choice(own, "billing")
"""


def test_a_shared_fixtures_call_is_kept_but_charged_to_no_case(project):
    result = project.guest(TESTS, "--bench-backend=mock")
    assert [[call["request"]["state"] for call in row["calls"]] for row in result.rows] == [
        ["refund"],
        ["refund"],
    ]
    assert [call["answer"] for call in result.rows[0]["facts"]["fixture_calls"]] == ["tech"]
    regraded = project.benchproof("regrade", result.bundle.run_id, "--tests=test_own.py")
    assert (regraded.code, "0 of 2 verdicts changed" in regraded.output) == (0, True)
