"""The proxy that the environment names for an address."""

import base64
import ipaddress
from contextlib import suppress
from dataclasses import dataclass, field
from urllib import request

from yarl import URL

from benchproof.backends.http.keys import Hidden
from benchproof.core.errors import BadInput


@dataclass(frozen=True)
class Proxy:
    variable: str
    # Without the login, as aiohttp shows this address in its errors.
    url: URL
    headers: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)


def proxy_for(server: URL) -> Proxy | None:
    """Not by aiohttp's `trust_env`, which also sends the logins in ~/.netrc, and on every call."""
    named = request.getproxies_environment()
    if server.scheme not in named or _is_reached_directly(server, named.get("no", "")):
        return None
    return _parsed(f"{server.scheme.upper()}_PROXY", Hidden(named[server.scheme].strip()))


def _parsed(variable: str, address: str) -> Proxy:
    url = URL()
    with suppress(ValueError):
        url = URL(address if "://" in address else f"http://{address}")
    if url.scheme not in ("http", "https") or not url.host:
        raise BadInput(
            f"{variable} needs an address such as http://proxy.example.com:3128, with any / or # "
            "in a password percent-encoded. To do without it, put the server in NO_PROXY"
        )
    if url.user is None and url.password is None:
        return Proxy(variable, url.origin(), {}, ())
    token = base64.b64encode(f"{url.user or ''}:{url.password or ''}".encode()).decode()
    secrets = tuple(map(Hidden, (token, url.password or url.user or token)))
    return Proxy(variable, url.origin(), {"Proxy-Authorization": Hidden(f"Basic {token}")}, secrets)


def _is_reached_directly(server: URL, no_proxy: str) -> bool:
    """This machine always is: to a proxy, its addresses would mean the proxy's own."""
    host = server.host or ""
    entries = [*no_proxy.replace(",", " ").lower().split(), "localhost"]
    if "*" in entries:
        return True
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        if address.is_loopback or address.is_unspecified:
            return True
        for entry in entries:
            with suppress(ValueError):
                if address in ipaddress.ip_network(entry.strip("[]"), strict=False):
                    return True
    names = [entry.lstrip("*.") for entry in entries]
    return any(
        f".{own}".endswith(f".{n}") for own in (host, f"{host}:{server.port}") for n in names
    )
