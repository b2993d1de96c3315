"""Tests that `--dist` holds together run on a worker too, where a crash costs one of them."""

import pytest

WORKERS = ("-p", "xdist", "-n2", "--bench-backend=mock")
CASES = """
    import os
    def note(name):
        with open("ran.log", "a") as log:
            log.write(f"{name} {os.getpid()}\\n")

    @pytest.mark.scored
    @pytest.mark.xdist_group("gpu")
    @pytest.mark.parametrize("n", range(8))
    async def test_case(bench_model, n):
        note(n)
        if n == 2:
            os._exit(3)
        assert_choice(await bench_model.decide("refund", TEAMS), "billing")

    @pytest.mark.xdist_group("gpu")
    def test_of_the_group():
        note("host")

    def test_that_crashes():
        os._exit(3)
"""


@pytest.mark.parametrize("dist", ["loadgroup", "loadscope"])
def test_a_crash_costs_one_test_and_the_rest_of_its_group_stays_together(project, dist):
    result = project.guest(CASES, *WORKERS, f"--dist={dist}")
    errors = [id for id, outcome in result.outcomes.items() if outcome != "correct"]
    assert (result.code, len(result.rows), errors) == (1, 8, ["test_case[2]"]), result.output
    assert "2 failed, 8 passed" in result.output
    processes = dict(map(str.split, (project.folder / "ran.log").read_text().splitlines()))
    together = [*"34567", *["host"] * (dist == "loadgroup")]
    assert len({processes[name] for name in together}) == 1


def test_a_crash_as_fixtures_end_fails_the_run(project):
    tests = """
        import os
        @pytest.fixture(scope="session")
        def native():
            yield
            os._exit(3)

        @pytest.mark.xdist_group("gpu")
        async def test_case(bench_model, native):
            assert_choice(await bench_model.decide("refund", TEAMS), "billing")
    """
    result = project.guest(tests, *WORKERS, "--dist=loadgroup")
    assert (result.code, result.manifest["status"], len(result.rows)) == (1, "incomplete", 1)
    assert "crashed while fixtures were torn down" in result.output
