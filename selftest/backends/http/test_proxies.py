"""A scripted server plays the proxy. Names that end in .invalid are never looked up."""

import base64
import os
import traceback
from types import SimpleNamespace

import pytest
from yarl import URL

from benchproof.backends.http.proxies import proxy_for
from benchproof.core.errors import BackendDown, BadInput
from selftest.backends.http.test_client import CANARY, OK, outcome, outcomes
from selftest.scripted_server import Response, ScriptedServer

PASSWORD = "pa/ss-7f3a"
TOKEN = base64.b64encode(f"jo:{PASSWORD}".encode()).decode()


@pytest.fixture
def proxy(monkeypatch, server, tmp_path):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    (tmp_path / "netrc").write_text("default login someone password from-netrc\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with ScriptedServer() as played:
        address = played.url.replace("//", "//jo:pa%2Fss-7f3a@")
        monkeypatch.setenv("HTTP_PROXY", address)
        monkeypatch.setenv("https_proxy", address.removeprefix("http://"))
        yield played


def call(url):
    return outcomes(SimpleNamespace(url=url), 1)[0]


def test_a_plain_request_goes_through_the_proxy_with_its_login_alone(proxy):
    proxy.on("POST http://model.invalid/v1/x", OK)
    assert call("http://model.invalid").body == OK
    [request] = proxy.requests
    assert request.headers["Proxy-Authorization"] == f"Basic {TOKEN}"
    assert "Authorization" not in request.headers


def test_a_tunnel_is_asked_for_without_the_servers_key(proxy, monkeypatch):
    monkeypatch.setenv("BENCH_KEY", CANARY)
    proxy.otherwise = Response("", 407)
    fault = call("https://model.invalid")
    [request] = proxy.requests
    assert (request.method, request.path) == ("CONNECT", "model.invalid:443")
    assert request.headers["Proxy-Authorization"] == f"Basic {TOKEN}"
    assert CANARY not in str(request.headers)
    assert isinstance(fault, BackendDown)
    assert "(through HTTPS_PROXY): 407" in str(fault)


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("status", [403, 407, None])
def test_the_proxys_login_is_in_no_message_or_frame(proxy, scheme, status):
    proxy.otherwise = Response(f"you sent Basic {TOKEN}, which is {PASSWORD}", status)
    if status is None:
        proxy.stop()
    fault = call(f"{scheme}://model.invalid")
    shown = traceback.TracebackException.from_exception(fault, capture_locals=True).format()
    text = "".join(shown) + str(fault.summary)
    assert (TOKEN in text, "ss-7f3a" in text) == (False, False)


@pytest.mark.parametrize("is_managed", [False, True])
def test_a_server_on_this_machine_is_reached_directly(proxy, server, is_managed):
    assert outcome(server, OK, is_managed=is_managed).body == OK
    assert not proxy.requests
    assert "uthorization" not in str(server.requests[0].headers)


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        (
            "",
            ["localhost:80", "a.localhost", "[::1]", "0.0.0.0", "127.0.0.2"],
            ["localhost.invalid"],
        ),
        ("a.invalid, .B.invalid", ["a.invalid", "x.a.invalid", "b.invalid"], ["aa.invalid"]),
        ("*.a.invalid,,c.invalid:81", ["x.a.invalid", "c.invalid:81"], ["c.invalid"]),
        ("192.0.2.0/25,[2001:db8::1]", ["192.0.2.7", "[2001:db8::1]:81"], ["192.0.2.200"]),
        ("x,*", ["a.invalid"], []),
    ],
)
def test_no_proxy(proxy, monkeypatch, no_proxy, direct, proxied):
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert [host for host in direct + proxied if proxy_for(URL(f"http://{host}"))] == proxied


@pytest.mark.parametrize(
    "address", ["socks5://jo:hunter2@x.invalid", "http://jo:hunter2/@x.invalid"]
)
def test_a_proxy_that_cannot_be_used_is_refused_by_name(proxy, monkeypatch, address):
    monkeypatch.setenv("HTTP_PROXY", address)
    with pytest.raises(BadInput, match="HTTP_PROXY needs an address") as raised:
        proxy_for(URL("http://model.invalid"))
    assert "hunter2" not in str(raised.value)
