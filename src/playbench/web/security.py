"""What every request must get past: where it comes from, rate limits and security headers."""

import re
import threading
import time
from collections import OrderedDict
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import urlsplit

import sqlalchemy as sql
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from playbench.server.database import Database
from playbench.server.errors import TooOftenError
from playbench.server.schema import rate_counts
from playbench.server.text import digest

_UNKNOWN_ADDRESS = "unknown"
"""The address that all visitors share whose proxy does not give theirs in X-Forwarded-For."""

_OWN_ADDRESSES = ("127.0.0.1", "::1")
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.[0-9]+){3}|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_PROXY_HEADER = re.compile(
    r"forwarded|^via$|-ip(v6)?$|clientip|prox(y|ied)"
    r"|^(x-)?(amzn|appengine|arr|azure|cdn|cf|cloudfront|envoy|fastly|fly|ngrok|original|real|tailscale|varnish)(-|$)"
)
_MAX_TRACKED = 100_000

_MAX_BODY_BYTES = 65_536
PAGE_HEADER = "x-playbench-page"
"""A header that our pages send. Another site's cannot without a preflight, which this server never grants."""

_LAB_CLIENT = ("/lab/game-data/", "/lab/websocket/", "/lab/admin/getSvg.jsp", "/lab/GetImage", "/lab/GetBookletPage")
"""The routes of the Rule Game client, which another site serves. No cookie counts on them."""
POLICY = b"default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_HEADERS = {
    b"content-security-policy": POLICY,
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"private, no-cache",
}


# Where a request comes from


def _is_loopback_host(host: str) -> bool:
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
        and _is_loopback_host(headers.get("host", ""))
        and scope.get("http_version") != "1.0"
        and not any(_PROXY_HEADER.search(name) for name in headers)
    )


def remote_address(scope: Scope) -> str | None:
    """Return the address against which a request is counted, or None if it is local."""
    if (client := _client(scope)) in _OWN_ADDRESSES:
        return None if is_local(scope) else _UNKNOWN_ADDRESS
    try:
        is_ipv6 = ip_address(client).version == 6 and not client.startswith("::ffff:")
    except ValueError:
        return client
    return str(ip_network((client, 64), strict=False)) if is_ipv6 else client  # a household has a whole /64


def _client(scope: Scope) -> str:
    """uvicorn has put the address from X-Forwarded-For here, if a proxy on this machine sent one."""
    return str((scope.get("client") or [_UNKNOWN_ADDRESS])[0])


# Rate limits


class Limit(NamedTuple):
    """A rate limit, with what it counts in words."""

    what: str
    per_minute: int


REQUESTS = Limit("requests", 1200)
_LAB_REQUESTS = Limit("requests", 20_000)  # a whole class may share one address
NEW_PLAYERS = Limit("registrations", 1200)
NEW_USERS = Limit("new guests and accounts", 30)
NEW_TABLES = Limit("new tables", 30)
PASSWORDS = Limit("tries of a password", 10)
CHAT = Limit("lines of chat", 30)


class RateLimiter:
    """Rate limits by GCRA: a minute's allowance may be spent at once, and comes back evenly.

    No request waits for the database. Servers `share` what was spent afterwards, and what was overspent is a debt.
    """

    def __init__(self) -> None:
        self._recovered_at: OrderedDict[str, float] = OrderedDict()
        self._unshared: dict[str, tuple[float, float]] = {}
        """When each key was first used since the last sharing, and how many seconds of its allowance."""
        self._lock = threading.Lock()

    def check_rate(self, limit: Limit, who: object) -> None:
        """Count one use against `who`, or raise `TooOftenError`. Nothing is counted against None."""
        if who is None:
            return
        key, cost = digest(repr((*limit, who)))[:24], 60 / limit.per_minute
        with self._lock:
            now = time.time()
            recovered_at = max(now, self._recovered_at.get(key, now)) + cost
            if recovered_at > now + 60.001:
                why = " All visitors share it until the proxy sets X-Forwarded-For." if who == _UNKNOWN_ADDRESS else ""
                raise TooOftenError(f"Slow down: the limit is {limit.per_minute:,} {limit.what} a minute.{why}")
            self._note(key, recovered_at)
            since, spent = self._unshared.get(key, (now, 0.0))
            self._unshared[key] = since, spent + cost

    def share(self, database: Database) -> None:
        """Add what was spent here to the counts in the database, and take over those of all servers."""
        with self._lock:
            unshared, self._unshared = self._unshared, {}
        now, stored = time.time(), rate_counts.c.recovered_at
        if unshared:
            since, spent = sql.bindparam("since", type_=sql.Double), sql.bindparam("spent", type_=sql.Double)
            later = {"recovered_at": sql.case((stored > since, stored), else_=since) + spent}
            insert = database.upsert(rate_counts).values(key=sql.bindparam("name"), recovered_at=since + spent)
            uses = [{"name": key, "since": use[0], "spent": use[1]} for key, use in sorted(unshared.items())]
            with database.writing() as connection:
                connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_=later), uses)
            database.write(rate_counts.delete().where(stored < now - 60))
        counts = database.rows(rate_counts.select().where(stored > now))
        with self._lock:
            for key, recovered_at in counts:
                self._note(key, max(recovered_at, self._recovered_at.get(key, now)))

    def _note(self, key: str, recovered_at: float) -> None:
        self._recovered_at[key] = recovered_at
        self._recovered_at.move_to_end(key)
        if len(self._recovered_at) > _MAX_TRACKED:
            self._recovered_at.popitem(last=False)


class SecurityMiddleware:
    """ASGI middleware that checks each request's host, origin, rate and size, and adds the security headers."""

    def __init__(self, app: ASGIApp, url: str, is_private: bool, limiter: RateLimiter) -> None:
        self._app, self._url, self._is_private, self._limiter = app, url, is_private, limiter
        self._own_host = urlsplit(url).netloc

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        refusal = self._refusal(scope, Headers(scope=scope))
        if scope["type"] == "websocket":
            return await (send({"type": "websocket.close"}) if refusal else self._app(scope, receive, send))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                given = {name for name, _ in message["headers"]}
                message["headers"] = [*message["headers"], *(pair for pair in _HEADERS.items() if pair[0] not in given)]
            await send(message)

        body, has_more = b"", True
        while has_more and not refusal:
            message = await receive()
            has_more = message.get("more_body", False)
            if message["type"] == "http.disconnect":
                return None
            if len(body := body + message["body"]) > _MAX_BODY_BYTES:
                refusal = 413, f"A request's body may have up to {_MAX_BODY_BYTES:,} bytes."
        if refusal:
            return await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send_with_headers)
        unread = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A site whose name has been pointed at this machine would otherwise count as the same origin.
        if self._is_private and not _is_loopback_host(host) and host != self._own_host:
            return 421, "This server does not go by that name. Behind a proxy, give it --url."
        is_lab_client = scope["path"].startswith(_LAB_CLIENT)
        is_safe = is_lab_client or scope.get("method") in ("GET", "HEAD")
        if not is_safe and origin is not None and origin != self._url and origin.partition("://")[2] != host:
            return 403, "Requests from other sites are refused."
        try:
            self._limiter.check_rate(_LAB_REQUESTS if is_lab_client else REQUESTS, remote_address(scope))
        except TooOftenError as error:
            return 429, str(error)
        return None
