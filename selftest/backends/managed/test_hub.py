"""Downloads, against a loopback stand-in for the hub and its file host."""

import hashlib
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from benchproof.backends.managed.hub import HubFile
from benchproof.core.errors import BadInput

COMMIT = "c" * 40
CONTENT = random.Random(0).randbytes(50_000)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.asked.append(self.path)
        name = self.path.split("/", 5)[5]
        if name not in hub.files:
            return self.answer(404, {"X-Error-Code": "EntryNotFound"})
        return self.answer(
            302,
            {
                "X-Repo-Commit": COMMIT,
                "X-Linked-Etag": hashlib.sha256(hub.files[name]).hexdigest(),
                "X-Linked-Size": len(hub.files[name]),
                "Location": f"{hub.file_host}/files/{name}?signature=canary",
            },
        )

    def do_GET(self):
        if not self.path.startswith("/files/"):
            return self.do_HEAD()
        hub = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        if start and hub.breaks_at:
            return self.answer(403, {})
        hub.starts.append(start)
        content = hub.damage(hub.files[self.path[7:].partition("?")[0]])[start:]
        self.answer(206 if start else 200, {"Content-Length": len(content)})
        return self.wfile.write(content[: hub.breaks_at])

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in ({"Content-Length": 0} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub, file_host = (ThreadingHTTPServer(("127.0.0.1", 0), Hub) for _ in range(2))
    hub.files, hub.asked, hub.starts, hub.breaks_at = {"m.gguf": CONTENT}, [], [], None
    hub.damage, hub.url = bytes, f"http://127.0.0.1:{hub.server_port}"
    hub.file_host = f"http://127.0.0.1:{file_host.server_port}"
    file_host.RequestHandlerClass = lambda request, address, _: Hub(request, address, hub)
    for server in (hub, file_host):
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name, value in {
        "ENDPOINT": hub.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": False,
        "DOWNLOAD_CHUNK_SIZE": 1000,
    }.items():
        monkeypatch.setattr(constants, name, value)
    yield hub
    for server in (hub, file_host):
        server.shutdown()
        server.server_close()


def fetch(name="m.gguf"):
    return HubFile.parse(f"org/repo:{name}").fetch()


def test_names():
    assert HubFile.parse("org/r-1.5:q4/m.gguf") == HubFile("org/r-1.5", "main", "q4/m.gguf")
    assert HubFile.parse("org/r@v2:m.gguf") == HubFile("org/r", "v2", "m.gguf")
    assert HubFile.parse("models/m.gguf") is HubFile.parse("./a:b.gguf") is None


def test_a_file_is_downloaded_once_and_then_works_offline(hub, monkeypatch):
    assert fetch().read_bytes() == fetch().read_bytes() == CONTENT
    assert hub.starts == [0]

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.asked.clear()
    assert fetch().read_bytes() == CONTENT
    with pytest.raises(BadInput, match="not downloaded, and HF_HUB_OFFLINE is set"):
        fetch("other.gguf")
    assert hub.asked == []


def test_every_part_of_a_split_file_comes_from_one_commit(hub):
    hub.files = {f"q4/m-0000{n}-of-00002.gguf": bytes([n]) * 99 for n in (1, 2)}
    first = fetch("q4/m-00002-of-00002.gguf")
    assert first.name == "m-00001-of-00002.gguf"
    assert {f"q4/{part.name}": part.read_bytes() for part in first.parent.iterdir()} == hub.files
    assert {path.split("/")[4] for path in hub.asked if "00002-of" in path} == {COMMIT}


def test_a_broken_download_continues_on_the_next_run(hub):
    hub.breaks_at = 20_000
    with pytest.raises(BadInput, match=r"cannot download m\.gguf from org/repo") as raised:
        fetch()
    assert "canary" not in str(raised.value)
    hub.breaks_at = None
    assert fetch().read_bytes() == CONTENT
    assert hub.starts == [0, 20_000]


def test_a_damaged_download_is_not_kept(hub):
    hub.damage = lambda content: content[::-1]
    with pytest.raises(BadInput, match="does not match the hub's sha256: try again"):
        fetch()
    hub.damage = bytes
    assert fetch().read_bytes() == CONTENT


@pytest.mark.parametrize("offline", [False, True])
def test_a_cached_file_that_was_changed_is_refused_and_left(hub, monkeypatch, offline):
    path = fetch()
    path.write_bytes(b"edited")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
    with pytest.raises(BadInput, match="does not match the hub's sha256: delete"):
        fetch()
    assert path.read_bytes() == b"edited"
    path.resolve().unlink()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert fetch().read_bytes() == CONTENT


def test_a_wrong_name(hub):
    with pytest.raises(BadInput, match=r"cannot download typo\.gguf from org/repo: 404"):
        fetch("typo.gguf")


def test_the_command_downloads_and_print_does_not(hub, project, tmp_path):
    project.env |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "0"}
    project.env["HF_HUB_CACHE"] = str(tmp_path / "hub")
    project.write(
        "benchproof.toml",
        """
        [profiles.p]
        model = "org/repo:m.gguf"
        server_command = ["wc", "-c", "{model}"]
        server_env = {PORT = "{port}"}
        """,
    )
    hub.files = {"m.gguf": b"GGUF" + bytes(1230)}
    printed = project.benchproof("serve", "p", "--print")
    assert (printed.code, hub.asked) == (0, [])
    assert "org/repo:m.gguf is not downloaded yet" in printed.output
    assert f"1234 {tmp_path}/hub/" in project.benchproof("serve", "p").output
