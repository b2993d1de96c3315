"""examples/spam-plug-in, installed with no network, under every command."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from selftest.project import ROOT
from selftest.test_packaging import install

EXAMPLE = ROOT / "examples/spam-plug-in"
RUN = ("--suite=spam", "--backend=wordlist", "--spam-words=5")


@pytest.fixture
def upstream():
    handler = partial(SimpleHTTPRequestHandler, directory=EXAMPLE / "upstream")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def stored(result):
    return json.loads(result.bundle.manifest_path.read_text())


def false_alarms(result):
    return stored(result)["suites"]["spam"]["metrics"]["false_alarms"]["value"]


def test_every_command_handles_an_installed_package(project, upstream, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("plug-in")
    site = install(shutil.copytree(EXAMPLE, scratch / "source"), scratch / "site")
    project.env["PYTHONPATH"] = str(site)

    assert "run `benchproof fetch spam`" in project.benchproof("list", "--suite=spam").output
    assert "downloaded" in project.benchproof("fetch", "spam", f"--mirror={upstream}").output
    assert "12  short messages" in project.benchproof("list", "--suite=spam").output

    whole = project.run(*RUN)
    assert (whole.code, false_alarms(whole)) == (0, 1 / 6), whole.output
    assert "1 of 6 wanted messages were lost" in whole.output
    manifest, run_id = stored(whole), whole.bundle.run_id
    assert manifest["suites"]["spam"]["counts"]["correct"] == 7
    assert manifest["backend"]["name"] == "wordlist"
    assert manifest["backend"]["package_version"] == "1.0"
    assert (manifest["settings"]["spam_words"], manifest["settings"]["wordlist_hits"]) == (5, 1)

    resume = f"--resume={run_id}"
    changed = project.run(*RUN[:2], "--spam-words=6", "--wordlist-hits=2", resume)
    assert (changed.code, changed.bundles) == (4, [])
    assert "spam_words was 5 and is now 6" in changed.output
    assert "wordlist_hits was 1 and is now 2" in changed.output
    assert project.run(*RUN, resume).code == 0

    shards = [project.run(*RUN, f"--shard={index}/2").bundle.run_id for index in (1, 2)]
    merged = project.benchproof("merge", *shards)
    assert (merged.code, false_alarms(merged)) == (0, 1 / 6), merged.output

    # Both load the cases again, which only the recorded --spam-words makes the same.
    verified = project.benchproof("verify", merged.bundle.run_id)
    assert (verified.code, "plan, data" in verified.output) == (0, True), verified.output
    regraded = project.benchproof("regrade", run_id)
    assert "0 of 12 verdicts changed" in regraded.output
    assert (false_alarms(regraded), stored(regraded)["settings"]["spam_words"]) == (1 / 6, 5)

    assert project.benchproof("report", run_id, "--out=spam.html").code == 0
    assert "1 of 6 wanted messages were lost" in (project.folder / "spam.html").read_text()
