import json
import re

import pytest

from selftest.project import ticket

# The mock, made to take time, with a log of what was in flight.
SLOW_MOCK = """
    import asyncio, json, pathlib, pytest, random
    from benchproof.backends.batching import Batcher
    from benchproof.backends.mock import Mock

    log, answer = {"calls": [], "peak": 0, "now": 0, "batches": []}, Mock.decide

    def compute(states):
        log["batches"].append(list(states))
        yield dict.fromkeys(range(len(states)))

    batcher = Batcher(compute)

    async def decide(self, request):
        log["calls"].append(request.state)
        log["now"] += 1
        log["peak"] = max(log["peak"], log["now"])
        delay = random.random() / 200
        await (batcher.submit(request.state) if Mock.batches else asyncio.sleep(delay))
        log["now"] -= 1
        return await answer(self, request)

    Mock.decide = decide

    @pytest.fixture(scope="session")
    def calls():
        return log

    def pytest_unconfigure():
        pathlib.Path("log.json").write_text(json.dumps(log))
"""
BATCHING_MOCK = SLOW_MOCK + "\n    Mock.batches = True\n"
TICKETS = """
    @pytest.mark.scored
    @pytest.mark.parametrize("case", load_cases("t.jsonl"))
    async def test_routing(bench_model, case):
        assert_choice(await bench_model.decide(case.state, case.question), case.label)
"""


@pytest.fixture
def run(project):
    states = [f"{'crash' if n % 3 else 'refund'} {n}" for n in range(30)]
    project.write_rows("t.jsonl", [ticket(f"t{n}", state) for n, state in enumerate(states)])

    def run(tests, *arguments, conftest=SLOW_MOCK, concurrency=8):
        options = ["--bench-backend=mock", f"--bench-concurrency={concurrency}", *arguments]
        result = project.guest(tests, *options, conftest=conftest)
        return result, json.loads((project.folder / "log.json").read_text())

    return run


def test_on_and_off_give_the_same_answers_and_figures(run):
    (ahead, busy), (in_turn, quiet) = run(TICKETS), run(TICKETS, concurrency=1)
    assert (busy["peak"], quiet["peak"]) == (8, 1)
    assert sorted(busy["calls"]) == sorted(quiet["calls"])
    assert {id: row["grades"] for id, row in ahead.by_id.items()} == {
        id: row["grades"] for id, row in in_turn.by_id.items()
    }
    assert ahead.suite == in_turn.suite
    assert max(row["calls"][0]["concurrency"] for row in ahead.rows) == 8


ONE_AT_A_TIME = """
    import json, pathlib, threading
    from benchproof.backends.mock import Mock
    from benchproof.plugin import lookahead
    from benchproof.records.attempts import running

    Mock.concurrency, lookahead._TURN_S, log, answer = 1, 60, [], Mock.decide

    async def decide(self, request):
        print("asked", request.state)
        thread = threading.Thread(target=lambda: log.append(running.attempt().id))
        thread.start(), thread.join()
        if request.state in ("crash 20", "crash 25"):
            raise ValueError("broken")
        return await answer(self, request)

    Mock.decide = decide

    def pytest_fixture_setup(fixturedef):
        log.extend(["set-up"] * (fixturedef.argname == "case"))

    def pytest_unconfigure():
        pathlib.Path("log.json").write_text(json.dumps(log))
"""


def test_quick_cases_of_a_model_that_takes_one_call_follow_on_until_one_fails(run, project):
    ids = [f"t{n}" for n in range(30)]
    result = project.guest(TICKETS, "--bench-backend=mock", conftest=ONE_AT_A_TIME)
    log = json.loads((project.folder / "log.json").read_text())
    assert log[:23] == ["set-up", *ids[:21], "set-up"]
    assert [each for each in log if each != "set-up"] == [row["id"] for row in result.rows] == ids
    assert "asked crash 25" in result.output
    in_turn, log = run(TICKETS, conftest=ONE_AT_A_TIME, concurrency=1)
    assert log == [each for id in ids for each in ("set-up", id)]
    assert in_turn.suite == result.suite


def test_the_plugins_that_come_with_benchproof_leave_the_fast_path_on(run):
    plugins = ("_hypothesis_pytestplugin", "anyio.pytest_plugin", "pytest_asyncio.plugin")
    plugins += ("huggingface_hub._pytest_plugin",)
    tests = TICKETS.replace("@pytest.mark.scored", "@pytest.mark.scored\n    @pytest.mark.asyncio")
    conftest = ONE_AT_A_TIME.replace("raise ValueError", "print")
    result, log = run(tests, *(f"-p{name}" for name in plugins), conftest=conftest)
    assert (result.code, len(result.rows)) == (0, 30)
    assert log.count("set-up") < 10


def test_a_case_that_follows_on_has_its_own_time_and_may_end_the_run(run, project):
    tests = """
        @pytest.mark.parametrize("n", range(6))
        async def test_it(bench_model, n):
            await asyncio.sleep(n == 1)
            if n == 3:
                pytest.exit("enough")
            await bench_model.decide(f"text {n}", Question.noul("Is it?"))
    """
    result = project.guest(tests, "--bench-backend=mock", "--durations=1", conftest=ONE_AT_A_TIME)
    assert [row["id"] for row in result.rows] == [f"test_it[{n}]" for n in range(3)]
    assert re.search(r"s call +test_own.py::test_it\[1\]", result.output)


def test_random_answers_follow_the_seed_and_not_the_schedule(project):
    def answers(*options):
        result = project.run("--suite=triage", "--backend=random", *options)
        return {id: row["calls"][0]["probabilities"] for id, row in result.by_id.items()}

    assert answers() == answers("--concurrency=16") != answers("--seed=1")


def test_batches_follow_collection_order_whenever_the_calls_arrive(run):
    tests = """
        import random

        @pytest.mark.parametrize("n", range(10))
        async def test_two_turns(bench_model, n):
            for turn in "ab"[: 1 + n % 2]:
                await asyncio.sleep(random.random() / 50)
                await bench_model.decide(f"{turn}{n}", TEAMS)
    """
    _, log = run(tests, conftest=BATCHING_MOCK, concurrency=4)
    assert [" ".join(batch) for batch in log["batches"]] == [
        *("a0 a1 a2 a3", "b1 b3", "a4 a5 a6 a7", "b5 b7", "a8 a9", "b9")
    ]


def test_cases_behind_a_lock_do_not_stall_a_batch_for_ever(run):
    tests = """
        lock = asyncio.Lock()

        @pytest.mark.parametrize("n", range(20))
        async def test_locked(bench_model, n):
            async with lock:
                await bench_model.decide(str(n), TEAMS)
    """
    result, log = run(tests, conftest=BATCHING_MOCK)
    assert (result.code, len(log["batches"])) == (0, 20)


@pytest.mark.parametrize(
    "fixture",
    [
        "@pytest.fixture(autouse=True)\n    def fresh(): yield",
        "@pytest.fixture\n    def new(): yield\n    pytestmark = pytest.mark.usefixtures('new')",
    ],
)
def test_a_function_scoped_fixture_makes_cases_run_in_turn(run, fixture):
    result, log = run(f"\n    {fixture}\n{TICKETS}")
    assert (len(result.rows), log["peak"]) == (30, 1)


def test_an_early_body_gets_its_own_parameters_and_wider_fixtures(run):
    tests = """
        @pytest.fixture(scope="module", params=["x", "y"])
        def variant(request):
            return request.param

        class TestIt:
            @pytest.mark.parametrize("n", range(5))
            async def test_it(self, bench_model, variant, n):
                assert not vars(self)
                self.used = True
                await bench_model.decide(f"{variant}{n}", TEAMS)
    """
    result, log = run(tests)
    assert (result.code, log["peak"]) == (0, 5)
    assert log["calls"] == [f"{variant}{n}" for variant in "xy" for n in range(5)]


def test_no_skipped_case_is_started_and_no_call_overlaps_another_test(run):
    tests = """
        marks = {2: pytest.mark.skip, 4: pytest.mark.skipif(True, reason="-"), 6: pytest.mark.slow,
                 8: pytest.mark.xfail(run=False)}

        @pytest.mark.parametrize("n", [pytest.param(n, marks=marks.get(n, ())) for n in range(10)])
        async def test_first(bench_model, n):
            await bench_model.decide(str(n), TEAMS)

        def test_between(calls):
            assert (calls["now"], len(calls["calls"])) == (0, 6)

        async def test_last(bench_model):
            await bench_model.decide("last", TEAMS)
    """
    skip_slow = """
    def pytest_runtest_setup(item):
        if item.get_closest_marker("slow"):
            pytest.skip("slow")
    """
    result, log = run(tests, conftest=SLOW_MOCK + skip_slow)
    assert log["calls"] == ["0", "1", "3", "5", "7", "9", "last"]
    assert (result.code, result.manifest["status"]) == (0, "complete")


def test_an_interrupt_keeps_finished_rows_and_marks_the_run(run):
    tests = """
        @pytest.mark.parametrize("n", range(100))
        async def test_it(bench_model, n):
            await bench_model.decide(str(n), TEAMS)
            if n == 20:
                raise KeyboardInterrupt
    """
    result, _ = run(tests)
    assert (result.code, result.manifest["status"]) == (2, "incomplete")
    assert 10 < len(result.rows) < 60
    assert set(result.outcomes.values()) == {"measured"}
    assert "never retrieved" not in result.output


HOST = """
    @pytest.fixture
    def model():
        return "the host's"

    def pytest_addoption(parser):
        for name in ("--seed", "--backend", "--model", "--base-url"):
            parser.addoption(name)
"""
ASYNCIO = ["-p", "pytest_asyncio.plugin", "-o", "asyncio_default_fixture_loop_scope=function"]
ANYIO = ["-p", "anyio.pytest_plugin"]
TWO_LOOPS = """
    @pytest.fixture(scope="module", params=["asyncio", ("asyncio", {"debug": True})])
    def anyio_backend(request):
        return request.param
"""


@pytest.mark.parametrize(
    ("arguments", "mark", "fixture"),
    [
        (ASYNCIO, "pytestmark = pytest.mark.asyncio", "__import__('pytest_asyncio').fixture"),
        ([*ASYNCIO, "--asyncio-mode=auto"], "", "pytest.fixture"),
        (ANYIO, "pytestmark = pytest.mark.anyio", "pytest.fixture"),
        ([*ANYIO, "-o", "anyio_mode=auto"], "", "pytest.fixture"),
    ],
    ids=["asyncio-strict", "asyncio-auto", "anyio", "anyio-auto"],
)
def test_as_a_guest_each_case_makes_one_call(run, arguments, mark, fixture):
    tests = f"""
    {mark}

    async def test_of_the_host(model, pytestconfig):
        assert (model, pytestconfig.getoption("seed")) == ("the host's", "7")

    @{fixture}
    async def loop():
        return asyncio.get_running_loop()

    async def test_with_a_fixture_on_the_hosts_loop(bench_model, loop):
        assert loop is asyncio.get_running_loop()
        assert_choice(await bench_model.decide("refund", TEAMS), "billing")
    {TICKETS}"""
    conftest = SLOW_MOCK + HOST + TWO_LOOPS
    result, log = run(tests, *arguments, "--seed=7", "-W", "error", conftest=conftest)
    assert result.code == 0, result.output
    assert (len(log["calls"]), len(result.rows), log["peak"]) == (31, 31, 8)
    assert result.manifest["settings"]["seed"] == 0


def test_a_guest_with_no_model_skips_and_writes_nothing(project):
    project.write_rows("t.jsonl", [ticket("a")])
    result = project.guest(
        TICKETS + "\n    def test_other(): pass", *ASYNCIO, "--asyncio-mode=auto"
    )
    assert (result.code, "1 passed, 1 skipped" in result.output) == (0, True)
    assert not (project.folder / "results").exists()


def test_progress_shows_a_running_score_and_the_time_left(run):
    hurry = "\n    import benchproof.plugin.progress as progress\n    progress.EVERY_S = 0\n"
    result, _ = run(TICKETS, conftest=SLOW_MOCK + hurry, concurrency=1)
    assert re.search(r"6/30 cases, about \d+ s left, NOT A MODEL: t 33.3% of 6\n", result.output)


ASK = 'assert_choice(await bench_model.decide({state}, TEAMS), "{label}")'
FOUR = '@pytest.mark.parametrize("n", range(4))'
TRAPS = {
    "a fixture parametrized by each test": f"""
        @pytest.fixture(scope="session")
        def text(request): return request.param

        @pytest.mark.parametrize("text", ["refund"], indirect=True)
        async def test_a(bench_model, text): {ASK.format(state="text", label="billing")}

        @pytest.mark.parametrize("text", ["crash"], indirect=True)
        async def test_b(bench_model, text): {ASK.format(state="text", label="tech")}
    """,
    "a class's fixture outside a class": f"""
        @pytest.fixture(scope="class")
        def seen(): return []

        {FOUR}
        async def test_it(bench_model, seen, n):
            seen.append(n)
            assert_true(seen == [n])
    """,
    "a patch": f"""
        from unittest import mock
        import string

        {FOUR}
        @mock.patch("string.digits", "patched")
        async def test_it(bench_model, n):
            await bench_model.decide("x", TEAMS)
            assert_true(string.digits == "patched")

        def test_after(): assert string.digits != "patched"
    """,
    "a grader in a thread": f"""
        {FOUR}
        async def test_it(bench_model, n):
            decision = await bench_model.decide("crash", TEAMS)
            await asyncio.get_running_loop().run_in_executor(None, assert_choice, decision, "tech")
    """,
    "a call from a thread": f"""
        {FOUR}
        async def test_it(bench_model, n):
            decision = await asyncio.to_thread(asyncio.run, bench_model.decide("crash", TEAMS))
            assert_choice(decision, "tech")
    """,
}


@pytest.mark.parametrize("trap", TRAPS)
def test_what_passes_in_turn_passes_with_look_ahead(run, trap):
    result, _ = run(TRAPS[trap])
    assert (result.code, set(result.outcomes.values())) == (0, {"correct"}), result.output


def test_a_case_that_a_hook_skips_is_never_asked(run):
    hook = """
    def pytest_runtest_setup(item):
        if "t3" in item.name:
            pytest.skip("not this one")
    """
    result, log = run(TICKETS, conftest=SLOW_MOCK + hook)
    assert (len(log["calls"]), len(result.rows), "t3" in result.outcomes) == (29, 29, False)
    assert "look-ahead is off, as conftest" in result.output


def test_a_verdict_from_a_task_group_or_a_gather_counts(run):
    tests = """
        async def ask(bench_model, label):
            assert_choice(await bench_model.decide("crash", TEAMS), label)

        @pytest.mark.scored
        async def test_group(bench_model):
            async with asyncio.TaskGroup() as group:
                group.create_task(ask(bench_model, "billing"))

        @pytest.mark.scored
        async def test_gather(bench_model):
            asks = (ask(bench_model, label) for label in ("billing", "tech"))
            await asyncio.gather(*asks, return_exceptions=True)
    """
    result, _ = run(tests)
    assert (result.code, result.outcomes) == (0, {"test_group": "wrong", "test_gather": "wrong"})


def test_a_row_holds_the_state_as_it_was_sent(run):
    tests = """
        async def test_it(bench_model):
            state = {"turns": ["a"]}
            await bench_model.decide(state, TEAMS)
            state["turns"].append("b")
    """
    assert run(tests)[0].rows[0]["calls"][0]["request"]["state"] == {"turns": ["a"]}


def test_ctrl_c_ends_a_plain_test_that_waits_for_the_model(run):
    stall = """
    async def stall(self, request):
        __import__("os").kill(__import__("os").getpid(), 2)
        await asyncio.sleep(600)

    Mock.decide = stall
    """
    tests = """
        def test_it(bench_model):
            asyncio.run(bench_model.decide("x", TEAMS))
    """
    result, _ = run(tests, conftest=SLOW_MOCK + stall)
    assert (result.code, result.manifest["status"], result.rows) == (2, "incomplete", [])


def test_a_body_that_blocks_on_its_own_call_is_an_error_and_no_hang(run):
    hurry = "\n    import benchproof.backends.recording as r\n    r.BLOCKED_LOOP_S = 0.1\n"
    tests = """
        async def test_it(bench_model):
            with __import__("concurrent.futures").futures.ThreadPoolExecutor() as pool:
                pool.submit(asyncio.run, bench_model.decide("x", TEAMS)).result()
    """
    assert "await it instead" in run(tests, conftest=SLOW_MOCK + hurry)[0].rows[0]["message"]
