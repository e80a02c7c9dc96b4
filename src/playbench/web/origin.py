"""Where a request comes from: this machine, or some other, perhaps through a proxy."""

import re
from ipaddress import ip_address, ip_network

from starlette.datastructures import Headers
from starlette.types import Scope

UNKNOWN = "unknown"
"""The address that all visitors share whose proxy does not give theirs in X-Forwarded-For."""

_OWN_ADDRESSES = ("127.0.0.1", "::1")
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.[0-9]+){3}|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_PROXY_HEADER = re.compile(
    r"forwarded|^via$|-ip(v6)?$|clientip|prox(y|ied)"
    r"|^(x-)?(amzn|appengine|arr|azure|cdn|cf|cloudfront|envoy|fastly|fly|ngrok|original|real|tailscale|varnish)(-|$)"
)


def is_loopback_host(host: str) -> bool:
    """Return whether a Host header names this machine in a way that no other can."""
    return _LOOPBACK_HOST.fullmatch(host) is not None


def is_local(scope: Scope) -> bool:
    """Return whether a request or a WebSocket comes straight from this machine.

    A proxy here connects from loopback too. It shows by a header of its own, by the visitor's Host, or by speaking
    HTTP/1.0, as nginx may and no browser does.
    """
    headers = Headers(scope=scope)
    return (
        _client(scope) in _OWN_ADDRESSES
        and is_loopback_host(headers.get("host", ""))
        and scope.get("http_version") != "1.0"
        and not any(_PROXY_HEADER.search(name) for name in headers)
    )


def stranger(scope: Scope) -> str | None:
    """Return the address against which a request is counted, or None if it is local."""
    if (client := _client(scope)) in _OWN_ADDRESSES:
        return None if is_local(scope) else UNKNOWN
    try:
        is_ipv6 = ip_address(client).version == 6 and not client.startswith("::ffff:")
    except ValueError:
        return client
    return str(ip_network((client, 64), strict=False)) if is_ipv6 else client  # a household has a whole /64


def _client(scope: Scope) -> str:
    """uvicorn has put the address from X-Forwarded-For here, if a proxy on this machine sent one."""
    return str((scope.get("client") or [UNKNOWN])[0])
