"""What a route is given: the table service, and who is calling."""

from typing import Annotated, Any

from fastapi import Depends, Response
from fastapi.requests import HTTPConnection
from pydantic_core import to_json

from playbench.server.accounts import LOGIN_LIFETIME, User
from playbench.server.errors import ForbiddenError, UnknownUserError
from playbench.tables.model import Table
from playbench.tables.service import TableService
from playbench.web.security import PAGE_HEADER, Limit, RateLimiter, remote_address

_COOKIE = "playbench"


class RequestContext:
    """A request's caller. A script sends a bearer token; a page never sees its token, which lives in a cookie."""

    def __init__(self, connection: HTTPConnection) -> None:
        self.service: TableService = connection.app.state.service
        self.connection = connection
        self._bearer = connection.headers.get("authorization")

    @property
    def token(self) -> str | None:
        if self._bearer is None:
            return self.connection.cookies.get(_COOKIE)
        scheme, _, token = self._bearer.partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""

    @property
    def address(self) -> str | None:
        return remote_address(self.connection.scope)

    def optional_user(self) -> User | None:
        """Return the caller, or None if they have no token or a stale cookie."""
        if (token := self.token) is None:
            return None
        try:
            user = self.service.accounts.find_by_token(token)
        except UnknownUserError:
            if self._bearer is not None:
                raise
            return None
        if self._bearer is None and self.connection.scope.get("method", "GET") != "GET" and not self._is_from_page:
            raise ForbiddenError("The cookie counts only on this server's own pages. Send a bearer token.")
        return user

    def user(self) -> User:
        if (user := self.optional_user()) is None:
            raise UnknownUserError("Say who you are first: POST /api/guests gives a bearer token.")
        return user

    def check_rate(self, limit: Limit, who: object) -> None:
        limiter: RateLimiter = self.connection.app.state.limiter
        limiter.check_rate(limit, who)

    def show(self, table: Table, user: User) -> Response:
        return reply(self.service.views.view(table, user))

    def log_in(self, user: User) -> Response:
        """Log a user in, and return the reply with their token or cookie."""
        token = self.service.accounts.log_in(user)
        if not self._is_from_page:
            return reply({"token": token, "name": user.name})
        response = reply({"name": user.name})
        is_secure = self.connection.url.scheme == "https" or self.service.settings.url.startswith("https:")
        response.set_cookie(_COOKIE, token, LOGIN_LIFETIME, httponly=True, samesite="lax", secure=is_secure)
        return response

    def log_out(self) -> Response:
        self.user()
        self.service.accounts.log_out(self.token or "")
        response = reply({})
        response.delete_cookie(_COOKIE)
        return response

    @property
    def _is_from_page(self) -> bool:
        return PAGE_HEADER in self.connection.headers


async def _make_context(connection: HTTPConnection) -> RequestContext:
    """Make the context. This is `async` so as to need no thread; the route's thread does any looking up."""
    return RequestContext(connection)


Context = Annotated[RequestContext, Depends(_make_context)]


def reply(data: Any) -> Response:
    return Response(to_json(data, inf_nan_mode="null"), media_type="application/json")
