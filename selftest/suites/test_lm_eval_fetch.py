"""`fetch` downloads a task's data and whatever its code wants, and a run never does."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from selftest.lm_eval_tasks import write_task

DOCS = b'{"q": "Say 1", "a": "Final answer: 1"}\n{"q": "Say 2", "a": "3"}\n'
COMMIT = "c" * 40
ASKS = {"doc_to_text": "q", "doc_to_target": "a"}
# As IFEval's does, it goes on without its download.
MODULE = """
import contextlib, pathlib, urllib.request
if not pathlib.Path("words").exists():
    with contextlib.suppress(OSError):
        pathlib.Path("words").write_bytes(urllib.request.urlopen("{url}/words").read())
def same(docs):
    return docs
"""


class Hub(BaseHTTPRequestHandler):
    """As much of the hub's interface as one data set of one file needs."""

    def do_GET(self):
        self.server.asked.append(self.path)
        path, status = self.path.partition("?")[0], 200
        file = {"type": "file", "path": "test.jsonl", "size": len(DOCS), "oid": COMMIT}
        if path.endswith(("/test.jsonl", "/words")):
            body = DOCS
        elif path.endswith(f"/tree/{COMMIT}"):
            body = json.dumps([file]).encode()
        elif path.startswith("/api/datasets/some/set") and "/tree/" not in path:
            info = {"id": "some/set", "sha": COMMIT, "siblings": [{"rfilename": "test.jsonl"}]}
            body = json.dumps([file] if "paths-info" in path else info).encode()
        else:
            body, status = b"", 404
        self.send_response(status)
        if status == 404:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    do_HEAD = do_POST = do_GET

    def log_message(self, *_): ...


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_only_fetch_downloads(project, hub):
    project.env = {k: v for k, v in project.env.items() if not k.startswith("HF_")}
    project.env |= {"HF_HOME": str(project.folder / "hf"), "HF_ENDPOINT": hub.url}
    folder = project.folder / "tasks"
    write_task(folder, "on_hub", dataset_path="some/set", **ASKS)
    # Under another name, or it would be taken for a file of the hub.
    files = {"data_files": {"test": f"http://localhost:{hub.server_port}/test.jsonl"}}
    write_task(folder, "at_url", dataset_path="json", dataset_kwargs=files, **ASKS)
    project.write("tasks/wants.py", MODULE.format(url=hub.url))
    code = "process_docs: !function wants.same"
    write_task(folder, "imports", None, {"test": [{"q": "Say 1", "a": "2"}]}, code, **ASKS)
    names = "lm-eval:on_hub,lm-eval:at_url,lm-eval:imports"
    options = ["--backend=mock", "--tasks-dir=tasks", f"--suite={names}"]

    before = project.run(*options)
    assert (before.code, hub.asked) == (1, []), before.output
    assert ["benchproof fetch" in why for why in before.manifest["skipped"].values()] == [True] * 3

    del project.env["HF_ENDPOINT"]
    fetched = project.benchproof("fetch", names, "--tasks-dir=tasks", f"--mirror={hub.url}")
    assert fetched.code == 0, fetched.output
    assert (project.folder / "words").exists()

    hub.asked.clear()
    project.env["HF_ENDPOINT"] = hub.url
    after = project.run(*options)
    assert (after.code, hub.asked) == (0, []), after.output
    assert list(after.outcomes.values()).count("correct") == 2
    assert len(after.rows) == 5
