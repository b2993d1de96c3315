"""Runs that are cut short and continued, against a server that counts what it is asked."""

import json
import random
import re
import resource
import shlex
import signal
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchproof.records.bundle import Bundle
from selftest.project import read_raw, ticket

CONCURRENCY = 4


class Server(ThreadingHTTPServer):
    """A System One server whose answer follows from the state alone."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.asked, self.failing, self.stalling, self.model = Counter(), set(), set(), "m-1"
        self.released = threading.Event()

    def handle_error(self, request, address):
        """A killed client breaks its connections."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        state = str(request["state"])
        if state.startswith("case"):
            server.asked[state] += 1
        if state in server.stalling:
            server.released.wait(60)
        answers = {name: answer(state, question) for name, question in request["questions"].items()}
        usage = {"input_tokens": 1000, "output_tokens": 0}
        body = json.dumps({"model": server.model, "answers": answers, "usage": usage}).encode()
        self.send_response(400 if state in server.failing else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def answer(state, question):
    first = random.Random(state).random()
    if question["type"] == "noul":
        return {"type": "noul", "noul": first}
    names = list(question["criteria"])
    probabilities = dict.fromkeys(names, (1 - first) / (len(names) - 1)) | {names[0]: first}
    choice = max(probabilities, key=probabilities.get)
    return {"type": "choice", "choice": choice, "probabilities": probabilities, "confidence": 0.5}


@pytest.fixture
def server():
    server = Server()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def command(project, server):
    def command(count=40):
        project.write_rows("t.jsonl", [ticket(f"t{n}", f"case {n}") for n in range(count)])
        url = f"--base-url=http://127.0.0.1:{server.server_port}"
        return [
            "--cases=t.jsonl",
            "--backend=systemone",
            url,
            "--model=m",
            f"--concurrency={CONCURRENCY}",
        ]

    return command


def substance(result):
    rows = sorted(
        (r["id"], r["sample"], r["outcome"], json.dumps(r["grades"])) for r in result.rows
    )
    metrics = {name: m for name, m in result.suite["metrics"].items() if not name.endswith("_ms")}
    return rows, metrics, result.suite["counts"], result.manifest["status"]


def stored_rows(project):
    return [row for b in Bundle.all_in(project.folder / "results") for row in read_raw(b.raw_path)]


def wait_until(condition, process):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None, process.stdout.read()
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_kill_9_at_twenty_random_moments_loses_no_finished_row(project, server, command):
    arguments, rng, finished = command(1500), random.Random(0), set()
    for kill in range(20):
        before = server.asked.copy()
        enough = before.total() + rng.randint(1, 30)
        with project.start("run", *arguments, *["--resume"] * bool(kill)) as process:
            wait_until(lambda: server.asked.total() >= enough, process)  # noqa: B023
            time.sleep(rng.random() / 500)
            process.kill()
        asked_now = set(server.asked - before)
        assert not asked_now & finished
        stored = {row["calls"][0]["request"]["state"] for row in stored_rows(project)}
        assert stored >= finished
        finished = stored
    resumed = project.run(*arguments, "--resume")
    assert server.asked.total() <= 1500 + 20 * CONCURRENCY
    assert (resumed.code, len(resumed.manifest["resumed"])) == (0, 20)
    assert substance(resumed) == substance(project.run(*arguments))


def test_only_failed_cases_and_a_torn_last_line_run_again(project, server, command):
    arguments = [*command(), "--samples=2"]
    whole = project.run(*arguments)
    server.failing = {"case 3", "case 7"}
    broken = project.run(*arguments)
    assert (broken.code, broken.suite["counts"]["error"]) == (1, 4)
    torn = broken.rows[-1]["calls"][0]["request"]["state"]
    broken.bundle.raw_path.write_bytes(broken.bundle.raw_path.read_bytes()[:-20])
    server.failing, server.asked = set(), Counter()
    printed = shlex.split(re.search("to resume: (.*)", broken.output)[1])
    resumed = project.benchproof(*printed[printed.index("run") :], "--junitxml=out.xml")
    assert server.asked == {"case 3": 2, "case 7": 2, torn: 1}
    assert (resumed.bundle, substance(resumed)) == (broken.bundle, substance(whole))
    assert resumed.manifest["raw_sha256"] == resumed.bundle.raw_sha256()
    assert (project.folder / "out.xml").read_text().count("<testcase ") == 80


def test_a_full_disk_stops_the_run_and_loses_no_finished_row(project, server, command):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    arguments = command(300)
    project.env["PYTHONDONTWRITEBYTECODE"] = "1"
    full = project.run(*arguments, preexec_fn=small_disk)
    assert (full.code, full.manifest["status"]) == (1, "incomplete")
    assert "cannot write the evidence" in full.output
    assert 20 < len(full.rows) >= server.asked.total() - CONCURRENCY
    resumed = project.run(*arguments, "--resume")
    assert server.asked.total() <= 300 + CONCURRENCY
    assert substance(resumed) == substance(project.run(*arguments))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_prints_its_resume_command_and_cannot_be_joined(
    project, server, command, stop
):
    server.stalling = {"case 39"}
    with project.start("run", *command()) as process:
        wait_until(lambda: len(stored_rows(project)) == 39, process)
        assert "still going" in project.run(*command(), "--resume").output
        process.send_signal(stop)
        output = process.communicate(timeout=60)[0]
    [bundle] = Bundle.all_in(project.folder / "results")
    assert (process.returncode, bundle.read_manifest()["status"]) == (2, "incomplete")
    assert f"--concurrency=4 --resume={bundle.run_id}" in output


@pytest.mark.parametrize(
    ("option", "named"),
    [
        ("--seed=5", "seed was 0 and is now 5"),
        ("-kt1", "other cases are selected"),
        ("--label=data", "its data differs"),
        ("--label=model", "was 'm-1' and is now 'm-2'"),
    ],
)
def test_a_difference_is_refused_by_name_and_changes_nothing(
    project, server, command, option, named
):
    server.failing = {"case 3"}
    arguments = command()
    bundle = project.run(*arguments).bundle
    before = (bundle.raw_path.read_bytes(), bundle.manifest_path.read_bytes())
    if "data" in option:
        command(41)
    if "model" in option:
        server.model = "m-2"
    refused = project.run(*arguments, option, f"--resume={bundle.run_id}")
    assert (refused.code, named in refused.output) == (4, True), refused.output
    assert (bundle.raw_path.read_bytes(), bundle.manifest_path.read_bytes()) == before


def test_max_time_drops_a_stalled_call_and_can_be_resumed(project, server, command):
    server.stalling = {"case 10"}
    stopped = project.run(*command(), "--max-time=4")
    assert (stopped.code, "--max-time was reached" in stopped.output) == (1, True)
    assert "t10" not in stopped.outcomes
    server.stalling = set()
    assert len(project.run(*command(), "--resume").rows) == 40


def test_max_cost_stops_once_it_is_spent(project, server, command):
    priced = [*command(), "--input-price=10", "--output-price=0"]
    assert "needs --input-price" in project.run(*command(), "--max-cost=1").output
    stopped = project.run(*priced, "--max-cost=0.095")
    assert stopped.code == 1
    assert 10 <= len(stopped.rows) == server.asked.total() < 10 + CONCURRENCY
    left = 40 - len(stopped.rows)
    assert re.search(rf"\nt +{left} +0 +{left} ", project.run(*priced, "--resume", "--plan").output)
    assert project.run(*priced, "--resume").metric("cost") == pytest.approx(0.4)


def test_plan_prints_calls_tokens_and_cost_and_makes_no_call(project, server, command):
    options = ["--samples=3", "--rotate-options", "--input-price=1000", "--output-price=0"]
    planned = project.run(*command(), *options, "--plan")
    tokens, cost = re.search(
        r"\nt +120 +0 +240 +about ([\d,]+) +240 +\$([\d.]+)", planned.output
    ).groups()
    assert float(cost) == pytest.approx(int(tokens.replace(",", "")) / 1000)
    assert (planned.code, planned.bundles, server.asked) == (0, [], {})


def test_an_edited_bundle_gets_no_new_hash(project):
    arguments = ["--suite=triage", "--backend=mock"]
    raw = project.run(*arguments).bundle.raw_path
    raw.write_text(raw.read_text().replace('"outcome":"wrong"', '"outcome":"correct"', 1))
    refused = project.run(*arguments, "--resume")
    assert (refused.code, "was changed after the run" in refused.output) == (4, True)


def test_the_data_in_a_plain_object_is_part_of_its_case(project):
    tests = """
        class Row:
            def __init__(self, text): self.text = text

        @pytest.mark.parametrize("row", [Row("{}")])
        async def test_it(bench_model, row): assert_true(True)
    """
    project.guest(tests.format("old"), "--bench-backend=mock")
    refused = project.guest(tests.format("new"), "--bench-backend=mock", "--bench-resume")
    assert (refused.code, "its data differs" in refused.output) == (4, True)


def test_a_bare_resume_finds_the_run_of_these_suites(project):
    first = project.run("--suite=triage", "--backend=mock")
    project.run("--suite=numeric", "--backend=mock")
    assert project.run("--suite=triage", "--backend=mock", "--resume").bundle == first.bundle


def test_the_environments_url_is_enough_and_a_key_in_a_profile_is_not_kept(
    project, server, command
):
    url = command()[2].partition("=")[2]
    project.write(
        "benchproof.toml",
        f"""
        [profiles.p]
        backend = "systemone"
        base_url = "{url}"
        extra_body = {{ api_key = "sk-CANARY", mode = "me" }}
        """,
    )
    result = project.run("--cases=t.jsonl", "--model=p")
    assert result.manifest["settings"]["extra_body"] == {"api_key": "***", "mode": "me"}
    assert "CANARY" not in result.bundle.raw_path.read_text()
    project.env["BENCH_URL"] = url
    assert project.run("--cases=t.jsonl").output.count(url) > 0
