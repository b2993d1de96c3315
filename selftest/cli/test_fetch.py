import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from benchproof import registry

FILES = {file.name: file for suite in registry.suites() for file in suite.files}


@pytest.fixture
def mirror(tmp_path_factory):
    """A loopback server, and a function that puts a file at its upstream path there."""
    root = tmp_path_factory.mktemp("mirror")
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def publish(name, content):
        path = root / urlsplit(FILES[name].url).path.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    yield f"--mirror=http://127.0.0.1:{server.server_port}", publish
    server.shutdown()
    server.server_close()


def test_fetched_data_is_checked_and_then_runs(project, public_data, mirror):
    option, publish = mirror
    for name in ("jabr/v1.toml", "jabr/v2.toml", "jevbench/easy.jsonl", "jevbench/original.jsonl"):
        # The pinned commit of v2 differs from the published hash's in this comment.
        publish(name, (public_data / name).read_bytes().replace(b"# Unlocked", b"# Locked"))
    project.write("data/jabr/v1.toml", "damaged")
    assert project.benchproof("fetch", "jabr", option).output.count("downloaded") == 2
    everything = project.benchproof("fetch", "jabr,jevbench", option)
    assert everything.output.count("already here") == 2
    assert (everything.code, "hard.jsonl: cannot fetch" in everything.output) == (1, True)
    suites = project.run("--suite=jabr,jevbench", "--backend=mock").manifest["suites"]
    assert [suite["counts"]["total"] for suite in suites.values()] == [78, 866, 120]
    assert suites["jevbench"]["notes"] == ["MISSING TIER: hard"]


def test_the_intent_sets_match_their_pins(project, public_data, mirror):
    option, publish = mirror
    for name in ("banking77/test.csv", "banking77/train.csv", "clinc150/data_full.json"):
        publish(name, (public_data / name).read_bytes())
    result = project.benchproof("fetch", "banking77,clinc150", option)
    assert (result.code, result.output.count("downloaded")) == (0, 3)


def test_a_download_that_differs_is_not_kept(project, public_data, mirror):
    option, publish = mirror
    original = (public_data / "jabr/v1.toml").read_bytes()
    publish("jabr/v1.toml", original.replace(b'expected = "billing"', b'expected = "tech"', 1))
    publish("jabr/v2.toml", b"<html>Sign in</html>")
    result = project.benchproof("fetch", "jabr", option)
    assert (result.code, result.output.count("does not match its pinned hash")) == (1, 2)
    assert list((project.folder / "data/jabr").iterdir()) == []
