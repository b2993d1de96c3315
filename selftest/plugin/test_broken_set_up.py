import pytest

TESTS = """
    @pytest.fixture(scope="{scope}")
    def database(request):
        if {fails}:
            raise ConnectionError("no database for canary")

    @pytest.mark.scored
    @pytest.mark.parametrize("n", range(60))
    async def test_it(bench_model, {fixture}, n):
        assert_choice(await bench_model.decide("refund", TEAMS), "billing")
"""


def run(project, *options, scope="function", fails="True", fixture="database"):
    tests = TESTS.format(scope=scope, fails=fails, fixture=fixture)
    return project.guest(tests, "--bench-backend=mock", "--tb=no", *options)


@pytest.mark.parametrize(
    ("options", "keywords", "cause"),
    [
        ((), {}, "ConnectionError: no database for canary"),
        (("-pxdist", "-n1"), {"scope": "session"}, "ConnectionError: no database for canary"),
        ((), {"fixture": "databse"}, "there is no fixture 'databse'"),
    ],
)
def test_a_set_up_error_that_repeats_stops_the_run(project, options, keywords, cause):
    result = run(project, *options, **keywords)
    said = "the set-up of 10 cases in a row failed with the same error"
    assert result.code == 1
    assert f"{said}: {cause}" in result.output
    assert result.suite["counts"]["total"] == result.suite["counts"]["error"] == 10
    assert said in result.manifest["status_reason"]
    assert "canary" not in result.manifest["status_reason"]


def test_a_fixture_that_fails_for_some_cases_costs_only_those(project):
    result = run(project, fails="request.node.callspec.params['n'] % 10")
    assert (result.suite["counts"]["error"], result.suite["counts"]["correct"]) == (54, 6)
