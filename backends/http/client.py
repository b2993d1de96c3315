"""Calls to one server, each within a deadline and a bounded number of tries."""

import asyncio
import io
import json
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import aiohttp
from yarl import URL

from benchproof.backends.http.events import Events
from benchproof.backends.http.faults import (
    Broken,
    ErrorInReply,
    Refused,
    Stalled,
    explain,
    holds_error,
    parsed,
    stop,
)
from benchproof.backends.http.keys import Key
from benchproof.backends.http.proxies import Proxy, proxy_for
from benchproof.backends.http.watch import Watch
from benchproof.core.errors import BackendDown, BadInput, BenchError, CallFailed, Unsupported
from benchproof.core.json_types import Json, JsonObject
from benchproof.core.notices import notice
from benchproof.core.settings import ModelSettings
from benchproof.version import __version__

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

LARGEST_REPLY = 128 * 2**20
FAILURES_IN_A_ROW = 20
TIMEOUTS_IN_A_ROW = 3
FIRST_WAIT_S = 0.5
# A limit that lets nothing through for this long is a quota, and no matter of pace.
RATE_LIMIT_S = 300.0
_LONGEST_WAIT_S = 30
_TRIES_AS_ASKED = 4
_CONNECT_S = 10
_LOOK_S = 15
# Under the five seconds after which llama-server and uvicorn hang up an idle connection.
_KEEP_ALIVE_S = 3
# It hangs up after a stream although it promises not to, and the next call would race with that.
_CLOSES_AFTER_STREAMS = "llama.cpp"
_AZURE = (".azure.com", ".azure.us", ".azure.cn", ".api.cognitive.microsoft.com")
_NO_CONNECTION = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
)

_encode = json.JSONEncoder(separators=(",", ":")).encode


@dataclass(frozen=True)
class Answer(Generic[T]):
    body: T
    headers: Mapping[str, str] = field(repr=False)
    # For `Trace.attempts`, which keeps retried calls out of latency figures.
    attempts: int = 1


class Reader(Protocol[T_co]):
    """Takes one try's events. It may raise `ErrorInReply`, `Broken` or `CallFailed`."""

    def feed(self, event: bytes, now: float) -> None:
        """`now` is when it arrived, by `time.perf_counter`."""

    def ended_by(self, error: Json) -> bool:
        """Whether this error reply is how the model's answer ended. If so, it is not retried."""

    def finish(self) -> T_co: ...


class _Unreachable(Broken):
    pass


class Client:
    """Make it in a backend's `open`, and close it in `close`.

    A `path` is put after `root`, which starts as the base URL; one that begins with "/" is put
    after the URL's origin. No call can leave that origin, and no redirect is followed.
    The base URL's query, which only Azure has, goes with every call.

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
        self.query = base.raw_query_string
        self.is_azure = "api-version" in base.query or (base.host or "").endswith(_AZURE)
        # Not the session's, which aiohttp also sends to a proxy.
        self._headers = self.key.headers(is_azure=self.is_azure)
        self._route: dict[str, Any] = {}
        self._name, self._advice = self.origin, "Check that the server is running, and --base-url"
        if proxy := proxy_for(base):
            self._go_through(proxy)
        self._settings = settings
        self._has_answered = self._is_rate_limited = False
        self._software: str | None = None
        self._failures = self._timeouts = 0
        self._succeeded_at = 0.0
        self._down: BackendDown | None = None
        self._watch = Watch(self._name, settings.timeout)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_S),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_S),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"benchproof/{__version__}"},
        )

    def _go_through(self, proxy: Proxy) -> None:
        self._route = {"proxy": proxy.url, "proxy_headers": proxy.headers}
        # Inside a tunnel, a request's own headers would reach the server.
        if self.origin.startswith("http:"):
            self._headers |= proxy.headers
        self.key.other_secrets = proxy.secrets
        self._name += f" (through {proxy.variable})"
        self._advice += f"; then {proxy.variable}, or put the server in NO_PROXY"

    async def close(self) -> None:
        self._watch.close()
        await self._session.close()

    def url(self, path: str) -> str:
        url = self.origin + (path if path.startswith("/") else f"{self.root}/{path}")
        return f"{url}{'&' if '?' in path else '?'}{self.query}" if self.query else url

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
        headers = self._headers | {"Connection": "close"} if must_close else None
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
                try_once = partial(self._try, path, body, self._read_json)
                found = (await self._with_retries(try_once, 0, seconds)).body
            return found if isinstance(found, dict) else None
        except TimeoutError:
            cause = f"no answer from {self.url(path)} within {seconds:g} s"
        except BenchError as fault:
            cause = str(fault)
        if self._has_answered:
            return None
        raise BackendDown(f"{cause}. {self._advice}", summary=f"cannot reach {self._name}")

    async def _call(
        self, try_once: Callable[[], Awaitable[tuple[T, Mapping[str, str]]]]
    ) -> Answer[T]:
        if self._down:
            raise copy(self._down)
        retries, seconds = self._settings.retries, self._settings.timeout
        try:
            with self._watch:
                async with asyncio.timeout(seconds):
                    answer = await self._with_retries(try_once, retries, seconds)
        except TimeoutError:
            self._timeouts += 1
            late = f"no whole answer within {seconds:g} s (--timeout)"
            fault: BenchError = self._counted(CallFailed(late, summary=late))
        except Unsupported as refusal:
            self._failures = self._timeouts = 0
            fault = refusal
        except CallFailed as failed:
            self._timeouts += isinstance(failed, Stalled)
            fault = self._counted(failed)
        else:
            self._failures = self._timeouts = 0
            self._succeeded_at = time.monotonic()
            return answer
        # The frames that it came through hold what the server said, which may be the key.
        fault.__context__ = None
        raise fault.with_traceback(None)

    def _counted(self, fault: CallFailed) -> CallFailed:
        # A server that finds fault with one request is well, and may take the next suite's.
        self._failures += not (isinstance(fault, Refused) and fault.status in (400, 413, 422, 501))
        if isinstance(fault, BackendDown):
            self._down = copy(fault)
        elif isinstance(fault, _Unreachable):
            self._down = BackendDown(f"{fault}. {self._advice}", summary=fault.summary)
        elif self._failures >= FAILURES_IN_A_ROW or self._timeouts >= TIMEOUTS_IN_A_ROW:
            cause = f"{self._failures} calls in a row failed"
            self._down = BackendDown(f"{cause}; the last: {fault}", summary=cause)
        return copy(self._down) if self._down else fault

    async def _with_retries(
        self,
        try_once: Callable[[], Awaitable[tuple[T, Mapping[str, str]]]],
        retries: int,
        seconds: float,
    ) -> Answer[T]:
        """A call that waits keeps its place among those in flight, which slows the run down."""
        started = time.monotonic()
        attempts = failures = 0
        while True:
            attempts += 1
            try:
                return Answer(*await try_once(), attempts)
            except (Refused, Broken) as fault:
                # An address that has never answered is wrong, not busy.
                may_pass = fault.may_pass if isinstance(fault, Refused) else self._has_answered
                if isinstance(fault, Refused) and fault.status == 429 and self._settings.retries:
                    self._bear_rate_limit(fault, started)
                else:
                    failures += 1
                wait = _wait_after(fault, attempts)
                is_spent = failures > retries or time.monotonic() + wait >= started + seconds
                if not may_pass or is_spent or self._down:
                    raise
                self._watch.obstacle = f"is to be tried again ({fault.summary or 'a reply broke'})"
            await asyncio.sleep(wait)

    def _bear_rate_limit(self, refusal: Refused, started: float) -> None:
        if time.monotonic() - max(started, self._succeeded_at) > RATE_LIMIT_S:
            cause = f"a rate limit has let no call through for {RATE_LIMIT_S:g} s"
            raise stop(cause, refusal.text, "--resume when it is lifted")
        if not self._is_rate_limited:
            self._is_rate_limited = True
            notice(f"{self._name} limits the rate of calls, so the run slows down")

    async def _try(
        self,
        path: str,
        body: JsonObject | None,
        read: Callable[[aiohttp.ClientResponse, int], Awaitable[T]],
        headers: Mapping[str, str] | None = None,
    ) -> tuple[T, Mapping[str, str]]:
        sent = "" if body is None else _encode(body)
        method, data = ("POST", _payload(sent.encode())) if sent else ("GET", None)
        fault: BenchError
        try:
            async with self._session.request(
                method,
                self.url(path),
                data=data,
                headers=headers or self._headers,
                allow_redirects=False,
                **self._route,
            ) as response:
                self._has_answered, self._software = True, response.headers.get("Server")
                return await read(response, len(sent)), response.headers
        except ErrorInReply as error:
            fault = explain(response.status, response.headers, error.body, self.key, sent)
        except _NO_CONNECTION as error:
            cause = f"cannot reach {self._name}"
            fault = _Unreachable(f"{cause}: {self.key.scrub_error(str(error))}", summary=cause)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            cause = self.key.scrub_error(str(error)) or type(error).__name__
            fault = Broken(f"the connection to {self._name} broke: {cause}")
        raise fault

    async def _read_json(self, response: aiohttp.ClientResponse, _sent: int = 0) -> Json:
        body = self.key.scrub(parsed(await _whole(response)))
        if response.status >= 300 or holds_error(body):
            raise ErrorInReply(body)
        if not isinstance(body, dict | list):
            start = " ".join(self.key.scrub_error(str(body)).split())[:200]
            raise CallFailed(f"the reply from {response.url} is not JSON data: {start!r}")
        return body

    async def _read_events(
        self, reader: Reader[T], response: aiohttp.ClientResponse, sent: int
    ) -> T:
        if response.status < 300 and "event-stream" in response.headers.get("Content-Type", ""):
            await self._read_stream(reader, response, sent)
            return reader.finish()
        try:
            reader.feed(_encode(await self._read_json(response)).encode(), time.perf_counter())
        except ErrorInReply as error:
            if not reader.ended_by(error.body):
                raise
        return reader.finish()

    async def _read_stream(
        self, reader: Reader[T], response: aiohttp.ClientResponse, sent: int
    ) -> None:
        events, watch, content = Events(), self._watch, response.content
        watch.streams[content] = sent
        try:
            async for piece in _pieces(response):
                now = time.perf_counter()
                for event in events.feed(piece):
                    watch.streams[content] = watch.silent_s = 0
                    reader.feed(event, now)
        finally:
            del watch.streams[content]
        for event in events.end():
            reader.feed(event, time.perf_counter())


def _wait_after(fault: Refused | Broken, attempts: int) -> float:
    """As long as the server asks; but one that asks for no wait time and again is not hammered."""
    doubled: float = min(FIRST_WAIT_S * 2 ** min(attempts - 1, 10), _LONGEST_WAIT_S)
    doubled *= random.uniform(0.75, 1)
    if isinstance(fault, Broken) or fault.wait is None:
        return doubled
    return fault.wait if attempts <= _TRIES_AS_ASKED else max(fault.wait, doubled / 8)


def _payload(data: bytes) -> aiohttp.BytesIOPayload | aiohttp.BytesPayload:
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
