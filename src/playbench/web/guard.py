"""What every request must get past, and the headers that every reply gets."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from playbench.server.errors import TooOftenError
from playbench.web.origin import is_loopback_host, stranger
from playbench.web.rates import LAB_REQUESTS, REQUESTS, Rates

MOST_BODY_BYTES = 65_536
PAGE_HEADER = "x-playbench-page"
"""Our pages send it. Another site's cannot without a preflight, which this server never grants."""

_LAB_CLIENT = ("/lab/game-data/", "/lab/websocket/", "/lab/admin/getSvg.jsp", "/lab/GetImage", "/lab/GetBookletPage")
"""The labs' client is served by another site. No cookie counts on the routes that it calls."""
POLICY = b"default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_HEADERS = {
    b"content-security-policy": POLICY,
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"private, no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, url: str, is_private: bool, rates: Rates) -> None:
        self._app, self._url, self._is_private, self._rates = app, url, is_private, rates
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
                message["headers"] = [*message["headers"], *(one for one in _HEADERS.items() if one[0] not in given)]
            await send(message)

        body, has_more = b"", True
        while has_more and not refusal:
            message = await receive()
            has_more = message.get("more_body", False)
            if message["type"] == "http.disconnect":
                return None
            if len(body := body + message["body"]) > MOST_BODY_BYTES:
                refusal = 413, f"A request's body may have up to {MOST_BODY_BYTES:,} bytes."
        if refusal:
            return await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send_with_headers)
        unread = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A site whose name has been pointed at this machine would otherwise count as the same origin.
        if self._is_private and not is_loopback_host(host) and host != self._own_host:
            return 421, "This server does not go by that name. Behind a proxy, give it --url."
        is_lab_client = scope["path"].startswith(_LAB_CLIENT)
        is_safe = is_lab_client or scope.get("method") in ("GET", "HEAD")
        if not is_safe and origin is not None and origin != self._url and origin.partition("://")[2] != host:
            return 403, "Requests from other sites are refused."
        try:
            self._rates.spend(LAB_REQUESTS if is_lab_client else REQUESTS, stranger(scope))
        except TooOftenError as error:
            return 429, str(error)
        return None
