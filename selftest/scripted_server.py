"""A loopback HTTP server that plays a script, for in-process tests and for whole runs.

    with ScriptedServer() as server:
        server.on("POST /v1/things", Response({"error": "busy"}, 503), {"ok": True})
        server.on("GET /health", lambda request: {"saw": request.headers["Authorization"]})
        ...  # call server.url
        assert server.bodies("/v1/things") == [...]

Tests under selftest/backends/ have one as the fixture `server`; others import that.
"""

import contextlib
import json
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchproof.backends.http import client

# As a step or as an event: close the connection without another byte.
HANG_UP = object()


@dataclass
class Request:
    method: str
    path: str
    query: str
    headers: Message
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw) if self.raw else None


@dataclass
class Response:
    """`body` is JSON data, or text or bytes to send as they are."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Stream:
    """An event is JSON data or text (sent as `data:`), raw bytes, seconds to wait, or HANG_UP."""

    events: Iterable
    content_type: str = "text/event-stream"


class ScriptedServer:
    """`url` has no path. A route without a script answers as `otherwise` says."""

    def __init__(self):
        self.requests = []
        self.otherwise = Response("404 page not found", 404)
        self._scripts = {}
        self._lock = threading.Lock()
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.is_stopped = False
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def on(self, route, *steps):
        """Answer "METHOD /path" with these steps in turn; the last one repeats.

        A step is a `Response`, a `Stream`, HANG_UP, JSON data, or a function from the `Request`
        to one of those. Functions run on threads of their own, so they may sleep.
        """
        self._scripts[route] = list(steps)

    def bodies(self, path):
        return [request.body for request in self.requests if request.path == path]

    def stop(self):
        """From now on connections are refused, and open ones hang up. A step may call this."""
        self.is_stopped = True
        self._http.shutdown()
        self._http.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            steps = self._scripts.get(f"{request.method} {request.path}", [self.otherwise])
            step = steps.pop(0) if len(steps) > 1 else steps[0]
        if self.is_stopped:
            return HANG_UP
        return step(request) if callable(step) else step


@pytest.fixture
def server(monkeypatch):
    """In this process, a client sends it no key and does not linger between tries."""
    monkeypatch.setattr(client, "FIRST_WAIT_S", 0.001)
    monkeypatch.setattr(client, "RATE_LIMIT_S", 3)
    monkeypatch.delenv("BENCH_KEY", raising=False)
    with ScriptedServer() as scripted:
        yield scripted


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        path, _, query = self.path.partition("?")
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        step = self.server.script.answer(Request(self.command, path, query, self.headers, raw))
        if step is HANG_UP:
            self.close_connection = True
        elif isinstance(step, Stream):
            self._stream(step)
        else:
            self._respond(step if isinstance(step, Response) else Response(step))

    do_GET = do_CONNECT = do_POST

    def _respond(self, response):
        is_text = isinstance(response.body, str | bytes)
        body = response.body if is_text else json.dumps(response.body)
        body = body.encode() if isinstance(body, str) else body
        kind = "text/plain" if is_text else "application/json"
        headers = {"Content-Type": kind, "Content-Length": len(body)} | response.headers
        self._begin(response.status, headers)
        self.wfile.write(body)

    def _stream(self, stream):
        self._begin(200, {"Content-Type": stream.content_type, "Transfer-Encoding": "chunked"})
        for event in stream.events:
            if event is HANG_UP or self.server.script.is_stopped:
                self.close_connection = True
                return
            if isinstance(event, int | float):
                time.sleep(event)
                continue
            if not isinstance(event, bytes):
                text = event if isinstance(event, str) else json.dumps(event)
                event = f"data: {text}\n\n".encode()
            self.wfile.write(b"%x\r\n%b\r\n" % (len(event), event))
        self.wfile.write(b"0\r\n\r\n")

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
