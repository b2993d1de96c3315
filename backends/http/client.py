"""Calls to one server, each within a deadline and a bounded number of tries."""

import asyncio
import io
import json
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, Protocol, TypeVar

import aiohttp
from yarl import URL

from benchproof.backends.http.events import Events
from benchproof.backends.http.faults import (
    Broken,
    ErrorInReply,
    Refused,
    explain,
    holds_error,
    parsed,
)
from benchproof.backends.http.keys import Key
from benchproof.errors import BackendDown, BadInput, BenchError, CallFailed, Unsupported
from benchproof.plain import Json, JsonObject
from benchproof.settings import ModelSettings
from benchproof.version import __version__

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

LARGEST_REPLY = 128 * 2**20
FAILURES_IN_A_ROW = 20
TIMEOUTS_IN_A_ROW = 3
FIRST_WAIT_S = 0.5
_LONGEST_WAIT_S = 30
_CONNECT_S = 10
_LOOK_S = 15
# Under the five seconds after which llama-server and uvicorn hang up an idle connection.
_KEEP_ALIVE_S = 3
# It hangs up after a stream although it promises not to, and the next call would race with that.
_CLOSES_AFTER_STREAMS = "llama.cpp"

_encode = json.JSONEncoder(separators=(",", ":")).encode


@dataclass(frozen=True)
class Answer(Generic[T]):
    body: T
    headers: Mapping[str, str] = field(repr=False)
    # For `Trace.attempts`, which keeps retried calls out of latency figures.
    attempts: int = 1


class Reader(Protocol[T_co]):
    """Takes one try's events. Either method may raise `ErrorInReply`, `Broken` or `CallFailed`."""

    def feed(self, event: bytes, now: float) -> None:
        """`now` is when it arrived, by `time.perf_counter`."""

    def finish(self) -> T_co: ...


class _Unreachable(Broken):
    pass


class Client:
    """Make it in a backend's `open`, and close it in `close`.

    A `path` is put after `root`, which starts as the base URL; one that begins with "/" is put
    after the URL's origin. No call can leave that origin, and no redirect is followed.

    A call raises `Unsupported` for a prompt over the context or an image that is not taken,
    `BackendDown` once no call can succeed, `Refused` for any other error reply (also one under
    status 200), and else `CallFailed`. All are `BenchError`s; in `open`, make them `BadInput`.
    """

    def __init__(
        self,
        settings: ModelSettings,
        *,
        is_managed: bool = False,
        fallback_keys: Mapping[str, str] | None = None,
    ) -> None:
        """A server that benchproof started (`backend.server` is set) gets a key only by `key_env`.

        `fallback_keys` is like {"api.example.com": "EXAMPLE_API_KEY"}; BENCH_KEY outranks it.
        """
        if not settings.base_url:
            raise BadInput(
                f"the {settings.backend} backend needs a server: give --base-url=URL (or set "
                "BENCH_URL) for one that is running, or --model=FILE.gguf to start one"
            )
        wants_key = settings.key_env or not is_managed
        self.key = Key.find(settings, fallback_keys or {}) if wants_key else Key()
        try:
            base = URL(settings.base_url)
        except ValueError as fault:
            raise BadInput(f"--base-url is not an address: {fault}") from None
        self.origin = str(base.origin())
        self.root = base.raw_path.rstrip("/")
        self._settings = settings
        self._has_answered = False
        self._software: str | None = None
        self._failures = self._timeouts = 0
        self._down: str | None = None
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_S),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_S),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"benchproof/{__version__}", **self.key.headers()},
        )

    async def close(self) -> None:
        await self._session.close()

    def url(self, path: str) -> str:
        return self.origin + (path if path.startswith("/") else f"{self.root}/{path}")

    async def post(self, path: str, body: JsonObject) -> Answer[Json]:
        """The reply's JSON object or list, with the key scrubbed from it."""
        return await self._call(partial(self._try, path, body, self._read_json))

    async def stream(
        self, path: str, body: JsonObject, new_reader: Callable[[], Reader[T]]
    ) -> Answer[T]:
        """What a reader makes of the events. Each try gets a new one, just before it is sent.

        A reply that is not a stream is one event. The reader scrubs its text with `key.scrub`.
        """
        must_close = body.get("stream") and self._software == _CLOSES_AFTER_STREAMS
        headers = {"Connection": "close"} if must_close else None
        return await self._call(
            lambda: self._try(path, body, partial(self._read_events, new_reader()), headers)
        )

    async def look(self, path: str, body: JsonObject | None = None) -> JsonObject | None:
        """One short try at a route that the server may lack: GET, or POST if there is a body.

        None unless it gives a JSON object. Raises `BackendDown` only if the server has never
        answered and does not now, so a first look finds a wrong address within seconds.
        """
        seconds = min(_LOOK_S, self._settings.timeout)
        try:
            async with asyncio.timeout(seconds):
                found, _ = await self._try(path, body, self._read_json)
            return found if isinstance(found, dict) else None
        except TimeoutError:
            cause = f"no answer from {self.url(path)} within {seconds:g} s"
        except BenchError as fault:
            cause = str(fault)
        if self._has_answered:
            return None
        raise BackendDown(f"{cause}. Check that the server is running, and --base-url")

    async def _call(
        self, try_once: Callable[[], Awaitable[tuple[T, Mapping[str, str]]]]
    ) -> Answer[T]:
        if self._down:
            raise BackendDown(self._down)
        try:
            async with asyncio.timeout(self._settings.timeout):
                answer = await self._with_retries(try_once)
        except TimeoutError:
            self._timeouts += 1
            late = f"no whole answer within {self._settings.timeout:g} s (--timeout)"
            fault: BenchError = self._counted(CallFailed(late))
        except Unsupported as refusal:
            self._failures = self._timeouts = 0
            fault = refusal
        except CallFailed as failed:
            fault = self._counted(failed)
        else:
            self._failures = self._timeouts = 0
            return answer
        # The frames that it came through hold what the server said, which may be the key.
        fault.__context__ = None
        raise fault.with_traceback(None)

    def _counted(self, fault: CallFailed) -> CallFailed:
        # A server that finds fault with one request is well, and may take the next suite's.
        self._failures += not (isinstance(fault, Refused) and fault.status in (400, 413, 422, 501))
        if isinstance(fault, BackendDown):
            self._down = str(fault)
        elif isinstance(fault, _Unreachable):
            self._down = f"{fault}. Check that the server is running, and --base-url"
        elif self._failures >= FAILURES_IN_A_ROW or self._timeouts >= TIMEOUTS_IN_A_ROW:
            self._down = f"{self._failures} calls in a row failed; the last: {fault}"
        return BackendDown(self._down) if self._down else fault

    async def _with_retries(
        self, try_once: Callable[[], Awaitable[tuple[T, Mapping[str, str]]]]
    ) -> Answer[T]:
        deadline = time.monotonic() + self._settings.timeout
        attempts = 0
        while True:
            attempts += 1
            try:
                return Answer(*await try_once(), attempts)
            except (Refused, Broken) as fault:
                # An address that has never answered is wrong, not busy.
                may_pass = fault.may_pass if isinstance(fault, Refused) else self._has_answered
                wait = fault.wait if isinstance(fault, Refused) else None
                if wait is None:
                    wait = min(FIRST_WAIT_S * 2 ** min(attempts - 1, 10), _LONGEST_WAIT_S)
                    wait *= random.uniform(0.75, 1)
                is_spent = attempts > self._settings.retries or time.monotonic() + wait >= deadline
                if not may_pass or is_spent or self._down:
                    raise
            await asyncio.sleep(wait)

    async def _try(
        self,
        path: str,
        body: JsonObject | None,
        read: Callable[[aiohttp.ClientResponse], Awaitable[T]],
        headers: Mapping[str, str] | None = None,
    ) -> tuple[T, Mapping[str, str]]:
        url = self.url(path)
        method = "GET" if body is None else "POST"
        data = None if body is None else _payload(body)
        fault: BenchError
        try:
            async with self._session.request(
                method, url, data=data, headers=headers, allow_redirects=False
            ) as response:
                self._has_answered, self._software = True, response.headers.get("Server")
                if response.status < 300:
                    return await read(response), response.headers
                raise ErrorInReply(parsed(await _whole(response)))
        except ErrorInReply as error:
            fault = explain(response.status, response.headers, error.body, self.key)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            fault = _Unreachable(f"cannot reach {self.origin}: {error}")
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            cause = self.key.scrub_error(str(error)) or type(error).__name__
            fault = Broken(f"the connection to {self.origin} broke: {cause}")
        raise fault

    async def _read_json(self, response: aiohttp.ClientResponse) -> Json:
        body = self.key.scrub(parsed(await _whole(response)))
        if holds_error(body):
            raise ErrorInReply(body)
        if not isinstance(body, dict | list):
            start = " ".join(self.key.scrub_error(str(body)).split())[:200]
            raise CallFailed(f"the reply from {response.url} is not JSON data: {start!r}")
        return body

    async def _read_events(self, reader: Reader[T], response: aiohttp.ClientResponse) -> T:
        if "event-stream" not in response.headers.get("Content-Type", ""):
            reader.feed(_encode(await self._read_json(response)).encode(), time.perf_counter())
            return reader.finish()
        events = Events()
        async for piece in _pieces(response):
            now = time.perf_counter()
            for event in events.feed(piece):
                reader.feed(event, now)
        for event in events.end():
            reader.feed(event, time.perf_counter())
        return reader.finish()


def _payload(body: JsonObject) -> aiohttp.BytesIOPayload | aiohttp.BytesPayload:
    data = _encode(body).encode()
    # aiohttp warns of more than a megabyte unless it comes as a file.
    if len(data) > 2**20:
        return aiohttp.BytesIOPayload(io.BytesIO(data), content_type="application/json")
    return aiohttp.BytesPayload(data, content_type="application/json")


async def _pieces(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    size = 0
    while piece := await response.content.readany():
        size += len(piece)
        if size > LARGEST_REPLY:
            raise CallFailed(f"the reply is over {LARGEST_REPLY // 2**20} MiB, so it was dropped")
        yield piece


async def _whole(response: aiohttp.ClientResponse) -> bytes:
    return b"".join([piece async for piece in _pieces(response)])
