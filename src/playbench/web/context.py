"""What a route is given: the host, and who is calling."""

from typing import Annotated, Any

from fastapi import Depends, Response
from fastapi.requests import HTTPConnection
from pydantic_core import to_json

from playbench.server.accounts import LOGIN_LASTS, User
from playbench.server.errors import ForbiddenError, UnknownUserError
from playbench.tables.host import Host
from playbench.tables.model import Table
from playbench.web.security import PAGE_HEADER, Limit, Rates, stranger

_COOKIE = "playbench"


class RequestContext:
    """A script sends a bearer token. A page never sees its token, which lives in a cookie."""

    def __init__(self, connection: HTTPConnection) -> None:
        self.host: Host = connection.app.state.host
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
        return stranger(self.connection.scope)

    def anyone(self) -> User | None:
        """None for a passer-by, which is also what a stale cookie makes of its bearer."""
        if (token := self.token) is None:
            return None
        try:
            user = self.host.accounts.holder_of(token)
        except UnknownUserError:
            if self._bearer is not None:
                raise
            return None
        if self._bearer is None and self.connection.scope.get("method", "GET") != "GET" and not self._is_from_page:
            raise ForbiddenError("The cookie counts only on this server's own pages. Send a bearer token.")
        return user

    def user(self) -> User:
        if (user := self.anyone()) is None:
            raise UnknownUserError("Say who you are first: POST /api/guests gives a bearer token.")
        return user

    def spend(self, limit: Limit, who: object) -> None:
        rates: Rates = self.connection.app.state.rates
        rates.spend(limit, who)

    def show(self, table: Table, user: User) -> Response:
        return reply(self.host.views.view(table, user))

    def welcome(self, user: User) -> Response:
        """The reply that logs them in."""
        token = self.host.accounts.log_in(user)
        if not self._is_from_page:
            return reply({"token": token, "name": user.name})
        response = reply({"name": user.name})
        is_secure = self.connection.url.scheme == "https" or self.host.settings.url.startswith("https:")
        response.set_cookie(_COOKIE, token, LOGIN_LASTS, httponly=True, samesite="lax", secure=is_secure)
        return response

    def farewell(self) -> Response:
        self.user()
        self.host.accounts.log_out(self.token or "")
        response = reply({})
        response.delete_cookie(_COOKIE)
        return response

    @property
    def _is_from_page(self) -> bool:
        return PAGE_HEADER in self.connection.headers


async def _visit(connection: HTTPConnection) -> RequestContext:
    """It is `async` so as to need no thread of its own. The route's thread does any looking up."""
    return RequestContext(connection)


Visiting = Annotated[RequestContext, Depends(_visit)]


def reply(data: Any) -> Response:
    return Response(to_json(data, inf_nan_mode="null"), media_type="application/json")
